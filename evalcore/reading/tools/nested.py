"""Annotation tools whose JSON is nested: Label Studio, Prodigy and doccano. Each becomes one record a judgment."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from evalcore.phrases import counted, first_few, quoted
from evalcore.study.notes import InputError, Note

Record = dict[str, Any]
_CLASSIFYING = ("choices", "rating", "number", "taxonomy", "selected")


@dataclass
class Rows:
    kind: str
    records: Iterable[Record]
    name: str = ""
    roles: dict[str, str] = field(default_factory=dict)
    questions: dict[str, None] = field(default_factory=dict)
    """The keys that hold answers, in order; known once the records have been read."""
    left_out: Counter[str] = field(default_factory=Counter)

    def known(self, headers: Sequence[str]) -> dict[str, tuple[str, str]]:
        roles = self.roles | {key: "ignore" if at else "label" for at, key in enumerate(self.questions)}
        return {key: (role, f"That is its meaning in {self.kind}.") for key, role in roles.items() if key in headers}

    def notes(self) -> list[Note]:
        notes = [Note.info(f"Left out {counted(n, what)} in {quoted(self.name)}.") for what, n in self.left_out.items()]
        return notes + other_questions(self.name, list(self.questions))


def other_questions(name: str, questions: Sequence[str]) -> list[Note]:
    if len(questions) < 2:
        return []
    text = f"{quoted(name)} answers several questions: {quoted(questions[0])} was read, and not "
    text += f"{first_few(questions[1:])}. "
    return [Note.warning(text + "To read another, use --role NAME=label or the Data page.")]


def spans_refused(name: str, tool: str) -> InputError:
    return InputError(
        f"{quoted(name)} is a {tool} export of text spans or regions, which is not read yet. Export the spans as "
        "CoNLL (a token and its BIO tag on each line), or bring a classification task."
    )


def export_rows(name: str, first: Sequence[Record], records: Iterable[Record]) -> Rows | None:
    """The judgments of a tool that the first records show; None for any other JSON."""
    keys = {key for record in first for key in record}
    if "data" in keys and keys & {"annotations", "completions"}:
        rows = Rows("Label Studio JSON", (), name, {"id": "item", "annotator": "who"})
        rows.records = _label_studio(records, rows)
    elif "answer" in keys and keys & {"_input_hash", "_task_hash", "_annotator_id", "_session_id", "_view_id"}:
        rows = Rows(
            "Prodigy JSON Lines", (), name, {"item": "item", "annotator": "who", "proposed": "slice"}, {"label": None}
        )
        rows.records = _prodigy(records, rows)
    elif (
        "text" in keys
        and any(
            _has_spans(record.get(key))
            for record in first
            for key in ("label", "labels", "entities", "spans", "annotations")
        )
        and not _has_class(first)
    ):
        raise spans_refused(name, "doccano or Label Studio")
    elif "text" in keys and any("user" in one for record in first for one in _dicts(record.get("annotations"))):
        rows = Rows("doccano JSON Lines", (), name, {"id": "item", "annotator": "who"}, {"label": None})
        rows.records = _old_doccano(records)
    else:
        return None
    return rows


def _dicts(value: Any) -> list[Record]:
    return [one for one in value if isinstance(one, dict)] if isinstance(value, list) else []


def _has_spans(value: Any) -> bool:
    if not isinstance(value, list) or not value:
        return False
    first = value[0]
    if isinstance(first, dict):
        return bool(first.keys() & {"start", "start_offset", "x", "points"})
    return isinstance(first, list) and len(first) == 3 and str(first[0]).isdigit()


def _has_class(records: Sequence[Record]) -> bool:
    return any(
        isinstance(record.get(key), str) or (key == "cats" and record.get(key))
        for record in records
        for key in ("label", "cats")
    )


def _label_studio(tasks: Iterable[Record], rows: Rows) -> Iterator[Record]:
    regions = False
    for number, task in enumerate(tasks, 1):
        data = task["data"] if isinstance(task.get("data"), dict) else {}
        about = {"id": task.get("id", str(number))} | {
            f"data {key}" if key in ("id", "annotator") else key: value for key, value in data.items()
        }
        judgments = [(_author(one), one) for one in _dicts(task.get("annotations") or task.get("completions"))]
        judgments += [
            (f"model {one.get('model_version') or ''}".strip(), one) for one in _dicts(task.get("predictions"))
        ]
        for who, judgment in judgments:
            if judgment.get("was_cancelled") or judgment.get("skipped"):
                rows.left_out["cancelled annotation"] += 1
                continue
            answers = {}
            for result in _dicts(judgment.get("result")):
                value = result["value"] if isinstance(result.get("value"), dict) else {}
                if value.keys() & {"start", "x", "points", "rle"}:
                    regions = True
                elif kind := next((kind for kind in _CLASSIFYING if kind in value), None):
                    question = str(result.get("from_name", "label"))
                    question += " (answer)" * (question in about or question == "annotator")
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
            f"{quoted(rows.name)} is a Label Studio export without choices or ratings. Export a project that has some."
        )


def _author(annotation: Record) -> str:
    who = annotation.get("completed_by")
    return str(who.get("email") or who.get("id")) if isinstance(who, dict) else str(who or "")


def _prodigy(tasks: Iterable[Record], rows: Rows) -> Iterator[Record]:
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


def _old_doccano(examples: Iterable[Record]) -> Iterator[Record]:
    """Early versions list every user's labels under one example."""
    for example in examples:
        by_user: dict[str, list[Any]] = {}
        for annotation in _dicts(example.get("annotations")):
            by_user.setdefault(str(annotation.get("user")), []).append(annotation.get("label"))
        for user, labels in by_user.items():
            yield {"id": example.get("id"), "text": example.get("text"), "annotator": user, "label": labels}
