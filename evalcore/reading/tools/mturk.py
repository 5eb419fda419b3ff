"""Amazon Mechanical Turk's batch results."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from evalcore.phrases import counted, quoted
from evalcore.reading import words
from evalcore.reading.cells import Cells
from evalcore.reading.profile import joint_codes
from evalcore.reading.table import Table
from evalcore.reading.tools.common import (
    headers_of,
    input_roles,
    split_at,
    starting,
    with_answers,
    without,
)
from evalcore.study.notes import Note
from evalcore.study.spelling import as_text


def recognises(table: Table) -> bool:
    return {"hitid", "workerid"} <= headers_of(table).keys() and bool(starting(table, "answer."))


def read(table: Table) -> Table:
    headers, answers = headers_of(table), starting(table, "answer.")
    table = without(table, headers.get("assignmentstatus"), ["rejected"], "rejected work")
    if "reject" in headers:
        marked = ~table.columns[headers["reject"]].where("")
        text = f"Left out {counted(int(marked.sum()), 'row')} marked in the Reject column of {quoted(table.name)}."
        table = table.keep(~marked, Note.info(text, code="rows-left-out")).with_rows()
    table, answers = _ticked(table, answers)
    inputs = starting(table, "input.")
    roles = {name: "ignore" for name in table.columns if name not in answers} | input_roles(table, inputs)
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
    table = with_answers(table, "MTurk batch results", roles, answers)
    label = next((name for name, (role, _) in table.known.items() if role == "label"), None)
    return table if label is None else split_at(table, label, "|")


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
