"""Label Studio's JSON, JSON-MIN and CSV."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from evalcore.phrases import quoted
from evalcore.reading import words
from evalcore.reading.cells import Cells
from evalcore.reading.span_cells import holds_spans
from evalcore.reading.table import Record, Table
from evalcore.reading.tools.common import (
    GROUND_TRUTH,
    SPANS,
    Rows,
    dicts,
    free_name,
    headers_of,
    keys_of,
    own_id,
    parsed,
    profile_of,
    regions_refused,
    rewritten,
    task_data,
    varies_within,
    with_answers,
    with_questions,
    with_roles,
    without,
)
from evalcore.study.notes import InputError, Note, Step
from evalcore.study.spelling import as_text

_VALUES = ("choices", "rating", "number", "taxonomy", "selected")
_REGION = frozenset({"start", "x", "points", "rle"})
_SPANS = "spans"
_STUDIO = ("annotation_id", "created_at", "updated_at", "lead_time", "agreement", "was_cancelled", "ground_truth")


def recognises_table(table: Table) -> bool:
    headers = headers_of(table).keys()
    return {"annotation_id", "annotator"} <= headers and bool(headers & {"lead_time", "created_at", "id"})


def read_table(table: Table) -> Table:
    """CSV and JSON-MIN do not say which columns are answers: those that differ within a task are."""
    headers = headers_of(table)
    kind = "Label Studio JSON-MIN" if table.kind == "JSON" else "Label Studio CSV"
    table = without(table, headers.get("was_cancelled"), ["true"], "cancelled annotations")
    roles = {headers[key]: "ignore" for key in _STUDIO if key in headers} | {headers["annotator"]: "who"}
    rest = [profile_of(table, name) for name in table.columns if name not in roles and name != headers.get("id")]
    spans = [column.name for column in rest if column.share(SPANS.match) > 0.3]
    roles |= dict.fromkeys(spans, "ignore")
    names = [column.name for column in rest if column.name not in spans]
    controls = [column.name for column in rest if column.name in names and column.share(_value_in_cell) > 0]
    table = table.adding(
        {name: rewritten(table.columns[name], lambda text: _value_in_cell(text) or text) for name in controls}
    )
    answers = [
        name for name in names if name in controls or ("id" in headers and varies_within(table, name, headers["id"]))
    ]
    likely = (
        column.categorical and column.variety < 0.6 and words.is_generic(column.name)
        for column in rest
        if column.name in names
    )
    if spans and not answers and not any(likely):
        if not (of_text := [name for name in spans if holds_spans(table.columns[name])]):
            raise regions_refused(table.name, "Label Studio")
        answers = of_text
    data = [name for name in names if name not in answers]
    if "id" in headers:
        roles |= {headers["id"]: "ignore"} | {own_id(table, headers["id"], data): "item"}
    if "ground_truth" in headers:
        right = table.columns[headers["ground_truth"]].where("true", "True", "TRUE")
        who = np.where(right, GROUND_TRUTH, table.columns[headers["annotator"]].texts())
        table = replace(table.adding({headers["annotator"]: Cells.of(who.tolist())}), kinds={GROUND_TRUTH: "gold"})
    if answers and set(answers) <= set(spans):
        return with_questions(table, kind, task_data(table, data, answers) | roles, answers)
    if not any(profile_of(table, name).categorical or name in controls for name in answers):
        return _without_overlap(with_roles(table, kind, roles | dict.fromkeys(answers, "ignore")), data)
    return with_answers(table, kind, task_data(table, data, answers) | roles, answers)


def _without_overlap(table: Table, names: Sequence[str]) -> Table:
    """Where no task has two answers, `label` beside a column of the same labels is likeliest to be the imported one."""
    if "label" not in names or "label" in table.known:
        return table
    label, others = profile_of(table, "label"), (profile_of(table, name) for name in names if name != "label")
    rival = next(
        (column.name for column in others if not words.kind_named(column.name) and column.within([label]) > 0.8), None
    )
    if rival is None:
        return table
    order = list(table.columns)
    answer, old = rival, "label"
    if table.kind.endswith("MIN") and order.index(rival) < order.index("label"):  # There the task's data comes first.
        answer, old = old, answer
    text = f"In {quoted(table.name)}, {quoted(answer)} was taken for the answer, and {quoted(old)} for task data."
    note = Note.warning(text, Step("If it is the other way round, use {}.", role=f"{old}=label"), code="answer-guessed")
    known = {answer: ("label", "It seems to be the control."), old: ("ignore", "It seems to have come with the task.")}
    return replace(table, known={**table.known, **known}).noting(note)


def _value_in_cell(cell: str) -> str:
    """`[{"rating": 3}]` and its like as the value that they hold; empty for any other cell."""
    found = parsed(cell)
    entries = [found] if isinstance(found, dict) else dicts(found)
    value = _value(entries[0]) if len(entries) == 1 and not entries[0].keys() & _REGION else None
    return as_text(value)


def _value(entry: Record) -> Any:
    kind = next((kind for kind in _VALUES if kind in entry), "")
    if kind == "taxonomy" and isinstance(entry[kind], list):
        return [" > ".join(map(str, path)) if isinstance(path, list) else path for path in entry[kind]]
    return entry.get(kind)


def recognises_tasks(first: Sequence[Record]) -> bool:
    has_data = any(isinstance(task.get("data"), dict) for task in first)
    predicted = any("result" in prediction for task in first for prediction in dicts(task.get("predictions")))
    return has_data and (predicted or bool(keys_of(first) & {"annotations", "completions"}))


def read_tasks(name: str, tasks: Iterable[Record]) -> Table:
    rows = Rows(name)
    table = rows.table("Label Studio JSON", _judgments(tasks, rows))
    data = [name for name in table.columns if name not in (*rows.questions, "id", "annotator", "item index", _SPANS)]
    item = own_id(table, "id", data)
    if "data id" in data and not any(varies_within(table, name, "data id") for name in data):
        # The user's other files call their id `id`, so it takes that header. One item may be imported as several tasks.
        item, table = (
            "id",
            table.adding({"id": table.columns["data id"], "task id": table.columns["id"]}, instead_of=["data id"]),
        )
        data.remove("data id")
    roles = task_data(table, data, list(rows.questions)) | {"id": "ignore", "task id": "ignore", _SPANS: "ignore"}
    return with_questions(
        table, table.kind, roles | {item: "item", "item index": "item", "annotator": "who"}, rows.questions
    )


def _judgments(tasks: Iterable[Record], rows: Rows) -> Iterator[Record]:
    regions = has_spans = False
    for number, task in enumerate(tasks, 1):
        data = task["data"] if isinstance(task.get("data"), dict) else {}
        about = {"id": task.get("id", str(number))} | {
            f"data {key}" if key in ("id", "annotator", _SPANS) else key: value for key, value in data.items()
        }
        for who, results in _authored(task, rows):
            answers: dict[Any, Record] = {}
            spans = [result["value"] for result in results if _is_text_span(result)]
            has_spans = has_spans or bool(spans)
            if n_relations := sum(result.get("type") == "relation" for result in results):
                rows.left_out["relation"] += n_relations
            for result in results:
                entry = result["value"] if isinstance(result.get("value"), dict) else {}
                if entry.keys() & _REGION:
                    regions = True
                elif (value := _value(entry)) is not None:
                    question = free_name(str(result.get("from_name", "label")), (*about, "annotator"))
                    answers.setdefault(result.get("item_index"), {})[question] = value
                    rows.questions[question] = None
            for index, values in (answers or {None: {}}).items():
                yield (
                    about
                    | ({} if index is None else {"item index": index})
                    | {"annotator": who}
                    | values
                    | ({_SPANS: spans} if spans else {})
                )
    if not rows.questions and has_spans:
        rows.questions[_SPANS] = None
    if not rows.questions and regions:
        raise regions_refused(rows.name, "Label Studio")
    if not rows.questions:
        raise InputError(
            f"{quoted(rows.name)} is a Label Studio export without choices, ratings or spans. Export one with some.",
            code="no-answers",
        )


def _is_text_span(result: Record) -> bool:
    """Stretches of sound have the same shape, in seconds and with the length of the recording."""
    value = result.get("value")
    if not isinstance(value, dict) or "original_length" in result or "channel" in value:
        return False
    return "labels" in value and all(str(value.get(edge)).lstrip("-").isdigit() for edge in ("start", "end"))


def _authored(task: Record, rows: Rows) -> Iterator[tuple[str, list[Record]]]:
    """Whose each of a task's annotations and predictions is, and its results."""
    for annotation in dicts(task.get("annotations") or task.get("completions")):
        who = annotation.get("completed_by")
        if annotation.get("was_cancelled") or annotation.get("skipped"):
            rows.left_out["cancelled annotation"] += 1
        elif annotation.get("ground_truth"):
            rows.kinds[GROUND_TRUTH] = "gold"
            yield GROUND_TRUTH, dicts(annotation.get("result"))
        else:
            who = who.get("email") or who.get("id") if isinstance(who, dict) else who
            yield str(who or ""), dicts(annotation.get("result"))
    for prediction in dicts(task.get("predictions")):
        model = str(prediction.get("model_version") or "").strip()
        # Annotators are numbers, so a version that is one would be taken for a person.
        model = f"model {model}".strip() if not model or model.replace(".", "").isdigit() else model
        rows.kinds[model] = "model"
        yield model, dicts(prediction.get("result"))
