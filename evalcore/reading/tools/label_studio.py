"""Label Studio's JSON, JSON-MIN and CSV."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from evalcore.phrases import quoted
from evalcore.reading import words
from evalcore.reading.table import Table
from evalcore.reading.tools.common import (
    SPANS,
    Record,
    Rows,
    dicts,
    headers_of,
    keys_of,
    profile_of,
    spans_refused,
    without,
)
from evalcore.study.notes import InputError

_CLASSIFYING = ("choices", "rating", "number", "taxonomy", "selected")
_STUDIO = ("annotation_id", "created_at", "updated_at", "lead_time", "agreement")


def recognises_table(table: Table) -> bool:
    headers = headers_of(table).keys()
    return {"annotation_id", "annotator"} <= headers and bool(headers & {"lead_time", "created_at", "id"})


def read_table(table: Table) -> Table:
    """CSV and JSON-MIN do not say which columns are answers, so the usual rules find the label among them."""
    headers = headers_of(table)
    table = without(table, headers.get("was_cancelled"), ["true"], "cancelled annotations")
    roles = {headers[key]: "ignore" for key in (*_STUDIO, "was_cancelled") if key in headers}
    roles |= {headers["annotator"]: "who"} | ({headers["id"]: "item"} if "id" in headers else {})
    rest = [profile_of(table, name) for name in table.columns if name not in roles]
    spans = [column for column in rest if column.share(SPANS.match) > 0.3]
    if spans and not any(
        column.categorical and column.variety < 0.6 and column not in spans and words.is_generic(column.name)
        for column in rest
    ):
        raise spans_refused(table.name, "Label Studio")
    roles |= {column.name: "ignore" for column in spans}
    known = {name: (role, "That is its meaning in Label Studio.") for name, role in roles.items()}
    return replace(table, kind="Label Studio JSON-MIN" if table.kind == "JSON" else "Label Studio CSV", known=known)


def recognises_tasks(first: Sequence[Record]) -> bool:
    keys = keys_of(first)
    return "data" in keys and bool(keys & {"annotations", "completions"})


def read_tasks(name: str, tasks: Iterable[Record]) -> Rows:
    rows = Rows("Label Studio JSON", name, roles={"id": "item", "annotator": "who"})
    rows.records = _judgments(tasks, rows)
    return rows


def _judgments(tasks: Iterable[Record], rows: Rows) -> Iterator[Record]:
    regions = False
    for number, task in enumerate(tasks, 1):
        data = task["data"] if isinstance(task.get("data"), dict) else {}
        about = {"id": task.get("id", str(number))} | {
            f"data {key}" if key in ("id", "annotator") else key: value for key, value in data.items()
        }
        judgments = [(_author(entry), entry) for entry in dicts(task.get("annotations") or task.get("completions"))]
        judgments += [
            (f"model {entry.get('model_version') or ''}".strip(), entry) for entry in dicts(task.get("predictions"))
        ]
        for who, judgment in judgments:
            if judgment.get("was_cancelled") or judgment.get("skipped"):
                rows.left_out["cancelled annotation"] += 1
                continue
            answers = {}
            for result in dicts(judgment.get("result")):
                value = result["value"] if isinstance(result.get("value"), dict) else {}
                if value.keys() & {"start", "x", "points", "rle"}:
                    regions = True
                elif kind := next((kind for kind in _CLASSIFYING if kind in value), None):
                    question = str(result.get("from_name", "label"))
                    if question in about or question == "annotator":
                        question += " (answer)"
                    paths = value[kind] if kind == "taxonomy" and isinstance(value[kind], list) else None
                    answers[question] = (
                        [" > ".join(map(str, path)) if isinstance(path, list) else path for path in paths]
                        if paths
                        else value[kind]
                    )
                    rows.questions[question] = None
            yield about | {"annotator": who} | answers
    if not rows.questions and regions:
        raise spans_refused(rows.name, "Label Studio")
    if not rows.questions:
        raise InputError(
            f"{quoted(rows.name)} is a Label Studio export without choices or ratings. Export a project that has some.",
            code="no-answers",
        )


def _author(annotation: Record) -> str:
    who = annotation.get("completed_by")
    return str(who.get("email") or who.get("id")) if isinstance(who, dict) else str(who or "")
