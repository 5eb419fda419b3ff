"""Prodigy's JSON Lines."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from evalcore.reading.tools.common import (
    Record,
    Rows,
    keys_of,
    spans_refused,
)


def recognises(first: Sequence[Record]) -> bool:
    keys = keys_of(first)
    return "answer" in keys and bool(keys & {"_input_hash", "_task_hash", "_annotator_id", "_session_id", "_view_id"})


def read(name: str, tasks: Iterable[Record]) -> Rows:
    roles = {"item": "item", "annotator": "who", "proposed": "slice"}
    rows = Rows("Prodigy JSON Lines", name, roles=roles, questions={"label": None})
    rows.records = _judgments(tasks, rows)
    return rows


def _judgments(tasks: Iterable[Record], rows: Rows) -> Iterator[Record]:
    """A choice is the label. In a binary task the answer is, and the proposed label is part of the question."""
    for task in tasks:
        answer, chooses = task.get("answer"), "options" in task or "accept" in task
        if not chooses and "spans" in task and (task.get("_view_id") != "classification" or "label" not in task):
            raise spans_refused(rows.name, "Prodigy")
        if answer == "ignore" or (chooses and answer != "accept"):
            rows.left_out["ignored or rejected task" if chooses else "ignored task"] += 1
            continue
        item = str(task.get("_input_hash") or task.get("_task_hash") or task.get("text") or task.get("image") or "")
        row: Record = {"item": item if chooses or "label" not in task else f"{item}|{task['label']}"}
        if who := task.get("_annotator_id") or task.get("_session_id"):
            row["annotator"] = who
        row |= {"label": task.get("accept", []) if chooses else answer}
        row |= {key: task[key] for key in ("text", "meta") if key in task}
        yield row | ({"proposed": task.get("label")} if "label" in task and not chooses else {})
