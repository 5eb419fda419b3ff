"""Flat exports of annotation tools, known by their headers: MTurk, Toloka, CrowdFlower, Label Studio, doccano."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from evalcore.phrases import counted, first_few, quoted
from evalcore.reading import words
from evalcore.reading.cells import Cells, strings
from evalcore.reading.detect.profile import Profile, joint_codes
from evalcore.reading.table import Table
from evalcore.reading.tools.nested import other_questions, spans_refused
from evalcore.study.notes import Note
from evalcore.study.spelling import as_text

_SPANS = re.compile(r'\[\s*\{.*"(start|startOffset|start_offset|x|left|points)"\s*:', re.S)
_REMARKS = frozenset({"comment", "comments", "feedback", "note", "notes", "reason", "time", "confidence"})
_STUDIO = ("annotation_id", "created_at", "updated_at", "lead_time", "agreement")


def recognised(table: Table) -> Table:
    """The table with the roles that its tool gives its columns; any other table as it is."""
    if table.known:
        return table
    headers = {re.sub(r"\s", "", name).casefold(): name for name in table.columns}
    if {"hitid", "workerid"} <= headers.keys() and (answers := _starting(table, "answer.")):
        return _mturk(table, headers, answers)
    if (inputs := _starting(table, "input:")) and (outputs := _starting(table, "output:")):
        return _toloka(table, headers, inputs, outputs)
    if {"_unit_id", "_worker_id"} <= headers.keys():
        return _crowdflower(table, headers)
    if {"annotation_id", "annotator"} <= headers.keys() and headers.keys() & {"lead_time", "created_at", "id"}:
        return _label_studio(table, headers)
    if {"id", "label", "Comments"} <= table.columns.keys() and headers.keys() & {"text", "data", "filename"}:
        return _doccano(table)
    return table


def _starting(table: Table, prefix: str) -> list[str]:
    return [name for name in table.columns if name.casefold().startswith(prefix)]


def _profile(table: Table, name: str) -> Profile:
    return Profile(name, table.columns[name], named=True, separator=None)


def _finished(table: Table, tool: str, roles: Mapping[str, str], answers: Sequence[str]) -> Table:
    """The label is the fullest of the answers that have few values."""
    profiles = [profile for name in answers if (profile := _profile(table, name)).texts]
    spans = [profile for profile in profiles if profile.share(_SPANS.match) > 0.3]
    usable = [one for one in profiles if one not in spans and one.categorical and not words.has(one.name, _REMARKS)]
    if spans and not usable:
        raise spans_refused(table.name, tool.split(" (")[0])
    usable = sorted(
        usable or profiles,
        key=lambda one: (
            len(one.texts) < 2,
            -round(one.texts.total() / len(one.sample), 1),
            not words.has(one.name, words.LABEL),
        ),
    )
    roles = dict.fromkeys(answers, "ignore") | {one.name: "label" for one in usable[:1]} | dict(roles)
    known = {name: (role, f"That is its meaning in {tool}.") for name, role in roles.items() if name in table.columns}
    questions = [one.name for one in usable if len(one.texts) > 1 or one is usable[0]]
    return replace(table, kind=tool, known=known).noting(*other_questions(table.name, questions))


def _without(table: Table, column: str | None, values: Sequence[str], what: str) -> Table:
    if column is None:
        return table
    spellings = (spelling for value in values for spelling in (value, value.upper(), value.title()))
    gone = table.columns[column].where(*spellings)
    return table.keep(
        ~gone, Note.info(f"Left out {counted(int(gone.sum()), 'row')} of {what} in {quoted(table.name)}.")
    )


def _inputs(table: Table, names: Sequence[str]) -> dict[str, str]:
    """The task's own columns: its longest text is the text, and those with few values are slices."""
    profiles = [_profile(table, name) for name in names]
    roles = {one.name: "slice" if 1 < len(one.texts) <= 30 and one.variety < 0.1 else "ignore" for one in profiles}
    roles |= {one.name: "gold" for one in profiles if words.has(one.name, words.GOLD) and one.categorical}
    texts = [
        one for one in profiles if not one.numeric and roles[one.name] == "ignore" and not words.has(one.name, words.ID)
    ]
    return roles | {one.name: "text" for one in sorted(texts, key=lambda one: -sum(map(len, one.texts)))[:1]}


def _mturk(table: Table, headers: Mapping[str, str], answers: list[str]) -> Table:
    table = _without(table, headers.get("assignmentstatus"), ["rejected"], "rejected work")
    if "reject" in headers and len(table):
        marked = ~table.columns[headers["reject"]].where("")
        text = f"Left out {counted(int(marked.sum()), 'row')} marked in the Reject column of {quoted(table.name)}."
        table = table.keep(~marked, Note.info(text))
    if not len(table):
        return table
    table, answers = _ticked(table, answers)
    inputs = _starting(table, "input.")
    roles = {name: "ignore" for name in table.columns if name not in answers} | _inputs(table, inputs)
    hit = table.columns[headers["hitid"]]
    own_ids = [
        name
        for name in inputs
        if words.words_in(name)[-1] == "id"
        and joint_codes([hit, table.columns[name]])[1]
        == len(hit.distinct.names)
        == len(table.columns[name].distinct.names)
    ]
    roles |= {next(iter(own_ids), headers["hitid"]): "item", headers["workerid"]: "who"}
    table = _finished(table, "MTurk batch results", roles, answers)
    label = next((name for name, (role, _) in table.known.items() if role == "label"), None)
    return table if label is None else _split_at(table, label, "|")


def _ticked(table: Table, answers: list[str]) -> tuple[Table, list[str]]:
    """Radio buttons and boxes come as a true or false column for each option: gather them into one."""
    flags = [
        name
        for name in answers
        if name.count(".") > 1
        and table.columns[name].where("true", "false", "TRUE", "FALSE", "True", "False", "").all()
    ]
    groups: dict[str, list[str]] = {}
    for name in flags:
        groups.setdefault("Answer" if name.endswith(".on") else name.rpartition(".")[0], []).append(name)
    for question, names in groups.items():
        if len(names) > 1 and question not in table.columns:
            options = np.array([name.removesuffix(".on").rpartition(".")[2] for name in names])
            ticks = np.column_stack([table.columns[name].where("true", "TRUE", "True") for name in names])
            patterns, codes = np.unique(ticks, axis=0, return_inverse=True)
            cells = Cells.of([as_text(options[row].tolist()) for row in patterns]).take(codes.ravel())
            table = replace(table, columns={**table.columns, question: cells})
            answers = [question, *(name for name in answers if name not in names)]
    return table, answers


def _split_at(table: Table, name: str, mark: str) -> Table:
    """The tool joins an answer's several choices with this mark."""
    column = table.columns[name].distinct
    if not column.names.str.contains(mark, regex=False).any():
        return table
    lists = pd.Series([*(as_text(text.split(mark)) for text in column.names), ""])
    cells = Cells.of(lists.tolist()).take(np.where(column.codes < 0, len(column.names), column.codes))
    text = f"{quoted(name)} in {quoted(table.name)} holds multiple choices, and was read as sets of labels."
    return replace(table, columns={**table.columns, name: cells}).noting(Note.info(text))


def _toloka(table: Table, headers: Mapping[str, str], inputs: list[str], outputs: list[str]) -> Table:
    """Control tasks stay, and their known answers are gold."""
    table = _without(
        table, headers.get("assignment:status"), ["rejected", "skipped", "expired"], "rejected or unfinished work"
    )
    if not len(table):
        return table
    who = next(
        (
            headers[key]
            for key in ("assignment:worker_id", "assignment:user_id", "assignment:toloker_id")
            if key in headers
        ),
        None,
    )
    roles = {name: "ignore" for name in table.columns if name not in outputs} | dict.fromkeys(inputs, "item")
    table = _finished(table, "Toloka results", roles | ({who: "who"} if who else {}), outputs)
    golden = [
        headers.get(re.sub(r"\s", "", "golden" + name[6:]).casefold())
        for name, (role, _) in table.known.items()
        if role == "label"
    ]
    gold = {
        name: ("gold", "It holds the control tasks' answers.")
        for name in golden
        if name and _profile(table, name).texts
    }
    return _with_control_gold(table, gold)


def _with_control_gold(table: Table, gold: Mapping[str, tuple[str, str]]) -> Table:
    text = (
        f"{first_few(gold)} in {quoted(table.name)} gives gold for the control tasks only. To take the rest from the "
        "votes, use --fill-gaps or the Gold standard page."
    )
    return replace(table, known={**table.known, **gold}).noting(*[Note.info(text)] * bool(gold))


def _crowdflower(table: Table, headers: Mapping[str, str]) -> Table:
    """The full report. Answers vary within a unit; the uploaded data does not."""
    table = _without(table, headers.get("_tainted"), ["true"], "untrusted (tainted) judgments")
    if not len(table):
        return table
    unit = table.columns[headers["_unit_id"]]
    own = [
        name for name in table.columns if not name.startswith("_") and not re.search(r"_gold(_reason)?$|^orig_", name)
    ]
    varying = [name for name in own if joint_codes([unit, table.columns[name]])[1] > len(unit.distinct.names)]
    answers = [name for name in own if f"{name}_gold" in table.columns or name in varying] or own[:1]
    roles = {name: "ignore" for name in table.columns if name not in answers} | _inputs(
        table, [name for name in own if name not in answers]
    )
    table = _finished(
        table, "CrowdFlower full report", roles | {headers["_unit_id"]: "item", headers["_worker_id"]: "who"}, answers
    )
    for label in [name for name, (role, _) in table.known.items() if role == "label"]:
        table, gold = _split_at(table, label, "\n"), f"{label}_gold"
        # A test question may accept several answers, and then says nothing about which is right.
        if gold in table.columns and (texts := _profile(table, gold).texts) and not any("\n" in text for text in texts):
            table = _with_control_gold(table, {gold: ("gold", "It holds the test questions' answers.")})
    return table


def _label_studio(table: Table, headers: Mapping[str, str]) -> Table:
    """CSV and JSON-MIN do not say which columns are answers, so the usual rules find the label among them."""
    table = _without(table, headers.get("was_cancelled"), ["true"], "cancelled annotations")
    roles = {headers[key]: "ignore" for key in (*_STUDIO, "was_cancelled") if key in headers}
    roles |= {headers["annotator"]: "who"} | ({headers["id"]: "item"} if "id" in headers else {})
    rest = [_profile(table, name) for name in table.columns if name not in roles] if len(table) else []
    spans = [one for one in rest if one.share(_SPANS.match) > 0.3]
    if spans and not any(
        one.categorical and one.variety < 0.6 and one not in spans and words.is_generic(one.name) for one in rest
    ):
        raise spans_refused(table.name, "Label Studio")
    roles |= {one.name: "ignore" for one in spans}
    known = {name: (role, "That is its meaning in Label Studio.") for name, role in roles.items()}
    return replace(table, kind="Label Studio JSON-MIN" if table.kind == "JSON" else "Label Studio CSV", known=known)


def _doccano(table: Table) -> Table:
    """Each annotator's file lists every example, so an empty list is no label. In CSV, `#` joins several."""
    if table.kind != "JSON":
        sharp = table.columns["label"].distinct.names.str.contains("^#|##|#$").any()
        return table if sharp or not table.columns["Comments"].where("[]").any() else _split_at(table, "label", "#")
    cells = table.columns["label"]
    values = ["" if text == "[]" else text for text in cells.values.to_pylist()]
    return replace(table, columns={**table.columns, "label": Cells(strings(values), cells.codes)})
