"""The state that the rules for roles work on: which columns have a role so far, and why."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from evalcore.phrases import quoted
from evalcore.reading.detect.profile import Profile
from evalcore.reading.table import Table
from evalcore.study.data import SourceKind
from evalcore.study.notes import Note

LABEL_ROLES = ("gold", "model", "annotator", "label")


@dataclass(frozen=True)
class ColumnReading:
    name: str
    role: str
    """One of `ROLES`, or `probability:MODEL`. Without a `who` column, `label` leaves open whose labels they are."""
    reason: str
    given: bool = False

    @property
    def kind(self) -> str:
        return self.role.partition(":")[0]


@dataclass
class Guess:
    table: Table
    columns: list[Profile]
    mapped: bool = False
    """A tagset mapping is in force, so columns of tags need not share any."""
    preferred_id: str | None = None
    """A header that other files use as their id."""
    alone: bool = True
    """No other file can bring gold."""
    owner: SourceKind | None = None
    """Whose labels the file's name or its zone says that it holds."""
    readings: dict[str, ColumnReading] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)

    def open(self, test: Callable[[Profile], object] = bool) -> list[Profile]:
        """The columns without a role that pass a test."""
        return [column for column in self.columns if column.name not in self.readings and test(column)]

    def having(self, *roles: str) -> list[Profile]:
        return [one for one in self.columns if one.name in self.readings and self.readings[one.name].kind in roles]

    @property
    def label_columns(self) -> list[Profile]:
        return self.having(*LABEL_ROLES)

    def assign(self, columns: Iterable[Profile], role: str, reason: str) -> None:
        for column in columns:
            self.readings[column.name] = ColumnReading(column.name, role, reason)

    def doubt(self, text: str, flag: str) -> None:
        """Another reading is plausible: say what was chosen, and how to choose otherwise."""
        self.notes.append(Note.warning(f"In {quoted(self.table.name)}, {text} use --role {flag} or the Data page."))
