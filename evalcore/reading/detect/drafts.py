"""A file that may hold several questions or rounds. Its roles are guessed as those of a file with one of each."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from msgspec.structs import replace

from evalcore.reading import words
from evalcore.reading.detect.answers import Answer, may_answer
from evalcore.reading.detect.files import guess_file
from evalcore.reading.file import FileReading, checked_role, column_called
from evalcore.reading.plan import KINDS, LABEL_ROLES, ColumnPlan, Remark, SourcePlan
from evalcore.reading.profile import Profile
from evalcore.reading.recipe import Recipe, Upload
from evalcore.reading.table import Table
from evalcore.study.notes import Note

_REASONS = {
    "question": "It says which question each row answers.",
    "round": "It says in which round each row was labelled.",
}
_ON_ONE_QUESTION = frozenset({"other-question", "which-labels", "pooled-questions"})
"""Doubts that reading every question settles."""


@dataclass(eq=False)
class Draft:
    upload: Upload
    recipe: Recipe
    whole: FileReading
    """As it was guessed to be with one question and one round."""
    part: FileReading
    """The same, or where `splits` has columns, the rows of its largest question and round."""
    splits: dict[str, str] = field(default_factory=dict)
    """The columns that tell the rows of questions and rounds apart, and their roles."""
    answers: dict[str, Answer] = field(default_factory=dict)
    about_items: list[str] = field(default_factory=list)
    """Columns that look like answers, but came with the items."""
    remarks: list[str] = field(default_factory=list)
    round: str = ""
    notes: list[Note] = field(default_factory=list)

    @cached_property
    def given(self) -> dict[str, str]:
        """The roles that the user gave to its columns."""
        named = ((column_called(self.whole.table, name), role) for name, role in self.recipe.role + self.upload.roles)
        return {column: checked_role(column, role) for column, role in named if column is not None}

    def profile(self, name: str) -> Profile:
        table = self.part.table
        return Profile(
            name, table.columns[name], named=name not in table.unnamed, separator=self.recipe.label_separator
        )

    def candidates(self) -> list[Profile]:
        """The columns that could hold answers, in order."""
        taken = ("item", "who", "fold", "repeat")
        names = [column.name for column in self.part.plan.columns if column.role not in taken]
        names = [name for name in names if self.given.get(name, "label") in LABEL_ROLES]
        names = [name for name in names if self.part.table.known.get(name, ("label",))[0] in LABEL_ROLES]
        return [column for column in map(self.profile, names) if column.name in self.given or may_answer(column)]

    def guessed(self, table: Table, planned: Mapping[str, str]) -> FileReading:
        ids = list(self.whole.having("item"))
        preferred = words.slug(ids[0]) if len(ids) == 1 and ids[0] in table.columns and not self.splits else None
        planned = {name: role for name, role in planned.items() if name in table.columns}
        return guess_file(self.upload, table, self.recipe, planned, preferred)

    def reading(self) -> FileReading:
        """The file under its questions and rounds."""
        file = self._guessed_again() if self.splits or self.answers else self.whole
        if not (self.round or self.notes):
            return file
        sources = tuple(map(self._without_round, file.plan.sources))
        notes = (*file.plan.notes, *map(Remark.of, self.notes))
        return FileReading(replace(file.plan, round=self.round, sources=sources, notes=notes), file.table)

    def _without_round(self, source: SourcePlan) -> SourcePlan:
        if self.round and source.named_by_file:
            return replace(source, name=words.without_round(source.name) or source.name)
        return source

    def _guessed_again(self) -> FileReading:
        """With one column for each source, under that source's name; its other columns then follow that one."""
        table, leads = self.whole.table, self._leads()
        apart = {*self.splits, *self.answers, *self.remarks}
        kept = [name for name in table.columns if name not in apart]
        shown = {name: name for name in kept}
        for owner, name in leads.items():
            header = owner or "label"
            shown[name] = name if header in shown.values() else header
        columns = {shown[name]: cells for name, cells in table.columns.items() if name in shown}
        known = {shown[name]: role for name, role in table.known.items() if name in shown}
        known |= {shown[name]: ("label", "It holds answers.") for name in leads.values() if name in table.known}
        narrow = dataclasses.replace(table, columns=columns, known=known)

        settled = ("item", "who", "text") if self.answers else ("item", "who", *LABEL_ROLES)
        earlier = {col.name: col for col in self.part.plan.columns if col.role in settled and col.name in kept}
        planned = {name: column.role for name, column in earlier.items()} | dict.fromkeys(self.about_items, "slice")
        chosen = {shown[leads[answer.owner]]: self.given.get(name) for name, answer in self.answers.items()}
        planned |= {header: role for header, role in chosen.items() if role in KINDS}
        plan = self.guessed(narrow, planned).plan
        roles = {column.name: column.role for column in plan.columns}
        missed = [shown[name] for name in leads.values() if roles[shown[name]] not in LABEL_ROLES]
        if missed := [header for header in missed if roles[header] != "ignore" or len(missed) == len(leads)]:
            plan = self.guessed(narrow, planned | dict.fromkeys(missed, "label")).plan

        real = {header: name for name, header in shown.items()}
        found = {real[column.name]: replace(column, name=real[column.name]) for column in plan.columns}
        found |= {name: replace(column, also=found[name].also) for name, column in earlier.items()}
        found |= {name: self._column(name, "slice", "Every source has the same in it.") for name in self.about_items}
        found |= {name: self._column(name, "ignore", "It holds each coder's remarks.") for name in self.remarks}
        found |= {name: self._column(name, role, _REASONS[role]) for name, role in self.splits.items()}
        for name, (question, owner) in self.answers.items():
            if (lead := found[leads[owner]]).role in LABEL_ROLES:
                column = self._column(name, lead.role, "It answers one of several questions.")
                found[name] = replace(column, question=question, source=None if name == lead.name else lead.name)
            else:
                found[name] = replace(lead, name=name)

        def restored(source: SourcePlan) -> SourcePlan:
            source = replace(source, column=real.get(source.column or ""))
            if self.answers or not (same := [old for old in self.part.plan.sources if old.key == source.key]):
                return source
            return same[0]

        plan = replace(
            plan,
            shape=self.whole.plan.shape,
            columns=tuple(found[name] for name in table.columns),
            sources=tuple(map(restored, plan.sources)),
            newcomer=plan.newcomer and restored(plan.newcomer),
            notes=self._still_open(plan.notes if self.answers else self.part.plan.notes),
        )
        return FileReading(plan, table)

    def _leads(self) -> dict[str, str]:
        """One column for each owner, if it can be of a question that all answer and whose answers vary."""
        owners = Counter(answer.question for answer in self.answers.values())

        def rank(name: str) -> tuple[int, bool]:
            return -owners[self.answers[name].question], len(self.whole.table.columns[name].distinct.names) < 2

        leads: dict[str, str] = {}
        for name in sorted(self.answers, key=rank):
            leads.setdefault(self.answers[name].owner, name)
        return leads

    def _column(self, name: str, role: str, reason: str) -> ColumnPlan:
        if name in self.given:
            return ColumnPlan(name, role, "You chose this.", "user")
        return ColumnPlan(name, role, reason, "format" if name in self.whole.table.known else "guess")

    def _still_open(self, remarks: Iterable[Remark]) -> tuple[Remark, ...]:
        return tuple(remark for remark in remarks if not self.answers or remark.code not in _ON_ONE_QUESTION)
