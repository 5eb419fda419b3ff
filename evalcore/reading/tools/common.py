"""What the readers of tools' exports share."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from evalcore.phrases import counted, first_few, quoted
from evalcore.reading import words
from evalcore.reading.cells import Cells
from evalcore.reading.profile import Profile
from evalcore.reading.table import Table
from evalcore.study.notes import InputError, Note, Step
from evalcore.study.spelling import as_text

Record = dict[str, Any]
SPANS = re.compile(r'\[\s*\{.*"(start|startOffset|start_offset|x|left|points)"\s*:', re.S)
_REMARKS = frozenset({"comment", "comments", "feedback", "note", "notes", "reason", "time", "confidence"})


@dataclass
class Rows:
    kind: str
    name: str
    records: Iterable[Record] = ()
    roles: dict[str, str] = field(default_factory=dict)
    questions: dict[str, None] = field(default_factory=dict)
    """The keys that hold answers, in order; known once the records have been read."""
    left_out: Counter[str] = field(default_factory=Counter)

    def known(self, headers: Sequence[str]) -> dict[str, tuple[str, str]]:
        roles = self.roles | {key: "ignore" if at else "label" for at, key in enumerate(self.questions)}
        return {key: (role, f"That is its meaning in {self.kind}.") for key, role in roles.items() if key in headers}

    def notes(self) -> list[Note]:
        notes = [
            Note.info(f"Left out {counted(n, what)} in {quoted(self.name)}.", code="rows-left-out")
            for what, n in self.left_out.items()
        ]
        return notes + other_questions(self.name, list(self.questions))


def other_questions(name: str, questions: Sequence[str]) -> list[Note]:
    if len(questions) < 2:
        return []
    first, *others = questions
    text = f"{quoted(name)} answers several questions: {quoted(first)} was read, and not {first_few(others)}."
    return [Note.warning(text, Step("To read another, use {}.", role="NAME=label"), code="other-questions")]


def spans_refused(name: str, tool: str) -> InputError:
    return InputError(
        f"{quoted(name)} is a {tool} export of text spans or regions, which is not read yet. Export the spans as "
        "CoNLL (a token and its BIO tag on each line), or bring a classification task.",
        code="spans-not-read",
    )


def dicts(value: Any) -> list[Record]:
    return [member for member in value if isinstance(member, dict)] if isinstance(value, list) else []


def keys_of(records: Iterable[Record]) -> set[str]:
    return {key for record in records for key in record}


def headers_of(table: Table) -> dict[str, str]:
    """Each header, under its spelling without case and spaces."""
    return {re.sub(r"\s", "", name).casefold(): name for name in table.columns}


def starting(table: Table, prefix: str) -> list[str]:
    return [name for name in table.columns if name.casefold().startswith(prefix)]


def profile_of(table: Table, name: str) -> Profile:
    return Profile(name, table.columns[name], named=True, separator=None)


def with_answers(table: Table, tool: str, roles: Mapping[str, str], answers: Sequence[str]) -> Table:
    """The label is the fullest of the answers that have few values."""
    profiles = [profile for name in answers if (profile := profile_of(table, name)).texts]
    spans = [profile for profile in profiles if profile.share(SPANS.match) > 0.3]
    usable = [
        column
        for column in profiles
        if column not in spans and column.categorical and not words.has(column.name, _REMARKS)
    ]
    if spans and not usable:
        raise spans_refused(table.name, tool)
    usable = sorted(
        usable or profiles,
        key=lambda column: (
            len(column.texts) < 2,
            -round(column.texts.total() / len(column.sample), 1),
            not words.has(column.name, words.LABEL),
        ),
    )
    roles = dict.fromkeys(answers, "ignore") | {column.name: "label" for column in usable[:1]} | dict(roles)
    known = {name: (role, f"That is its meaning in {tool}.") for name, role in roles.items() if name in table.columns}
    questions = [column.name for column in usable if len(column.texts) > 1 or column is usable[0]]
    return replace(table, kind=tool, known=known).noting(*other_questions(table.name, questions))


def without(table: Table, column: str | None, values: Sequence[str], what: str) -> Table:
    if column is None:
        return table
    spellings = (spelling for value in values for spelling in (value, value.upper(), value.title()))
    gone = table.columns[column].where(*spellings)
    text = f"Left out {counted(int(gone.sum()), 'row')} of {what} in {quoted(table.name)}."
    return table.keep(~gone, Note.info(text, code="rows-left-out")).with_rows()


def input_roles(table: Table, names: Sequence[str]) -> dict[str, str]:
    """The task's own columns: its longest text is the text, and those with few values are slices."""
    profiles = [profile_of(table, name) for name in names]
    roles = {
        column.name: "slice" if 1 < len(column.texts) <= 30 and column.variety < 0.1 else "ignore"
        for column in profiles
    }
    roles |= {column.name: "gold" for column in profiles if words.has(column.name, words.GOLD) and column.categorical}
    texts = [
        column
        for column in profiles
        if not column.numeric and roles[column.name] == "ignore" and not words.has(column.name, words.ID)
    ]
    return roles | {
        column.name: "text" for column in sorted(texts, key=lambda column: -sum(map(len, column.texts)))[:1]
    }


def split_at(table: Table, name: str, mark: str) -> Table:
    """The tool joins an answer's several choices with this mark."""
    column = table.columns[name].distinct
    if not column.names.str.contains(mark, regex=False).any():
        return table
    lists = pd.Series([*(as_text(text.split(mark)) for text in column.names), ""])
    cells = Cells.of(lists.tolist()).take(np.where(column.codes < 0, len(column.names), column.codes))
    text = f"{quoted(name)} in {quoted(table.name)} holds multiple choices, and was read as sets of labels."
    return replace(table, columns={**table.columns, name: cells}).noting(Note.info(text, code="multiple-choices"))


def with_control_gold(table: Table, column: str, reason: str) -> Table:
    text = f"{quoted(column)} in {quoted(table.name)} gives gold for the control tasks only."
    note = Note.info(text, Step("To take the rest from the votes, use {}.", fill_gaps=True), code="control-gold")
    return replace(table, known={**table.known, column: ("gold", reason)}).noting(note)
