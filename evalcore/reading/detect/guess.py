"""The state that the rules for roles work on: which columns have a role so far, and why."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field

from evalcore.phrases import first_few, listed, quoted
from evalcore.reading.plan import LABEL_ROLES, Answer, ColumnPlan
from evalcore.reading.profile import Profile
from evalcore.reading.table import Table
from evalcore.study.data import SourceKind
from evalcore.study.notes import Note, Step


@dataclass
class Guess:
    table: Table
    columns: list[Profile]
    mapped: bool = False
    """A tagset mapping is in force, so columns of tags need not share any."""
    preferred_id: str | None = None
    """A header that other files use as their id."""
    extracting: bool = False
    """Labels are to be taken out of models' replies."""
    owner: SourceKind | None = None
    """Whose labels the file's zone or else its name says that it holds."""
    readings: dict[str, ColumnPlan] = field(default_factory=dict)
    notes: list[Note] = field(default_factory=list)

    def open(self, test: Callable[[Profile], object] = bool) -> list[Profile]:
        """The columns without a role that pass a test."""
        return [column for column in self.columns if column.name not in self.readings and test(column)]

    def having(self, *roles: str) -> list[Profile]:
        chosen = {name for name, reading in self.readings.items() if reading.plain_role in roles}
        return [column for column in self.columns if column.name in chosen]

    def is_given(self, column: Profile) -> bool:
        return column.name in self.readings and self.readings[column.name].set_by == "user"

    @property
    def label_columns(self) -> list[Profile]:
        return self.having(*LABEL_ROLES)

    def assign(self, columns: Iterable[Profile], role: str, reason: str) -> None:
        """No rule can undo what the user said."""
        for column in columns:
            if not self.is_given(column):
                self.readings[column.name] = ColumnPlan(column.name, role, reason, "guess")

    def tell(self, code: str, text: str, otherwise: Answer) -> None:
        """A safe guess that the user should know of."""
        cause = f"In {quoted(self.table.name)}, {text}."
        self.notes.append(Note.info(cause, step_to(otherwise), code=code, answers=(otherwise,)))

    def doubt(self, code: str, text: str, *answers: Answer) -> None:
        """Another reading is plausible: say what was chosen, and offer the others."""
        cause = f"In {quoted(self.table.name)}, {text}."
        self.notes.append(Note.warning(cause, step_to(answers[0]), code=code, answers=answers))

    def settle(self, column: Profile) -> None:
        """Take back the doubts that offered to read this column alone as labels."""

        def offers_it(note: Note) -> bool:
            offered = (
                [name for name, role in other.roles if role == "label"] for other in note.fields.get("answers", ())
            )
            return [column.name] in offered

        self.notes = [note for note in self.notes if not offers_it(note)]

    def warn(self, code: str, text: str, step: Step | None = None) -> None:
        self.notes.append(Note.warning(f"{quoted(self.table.name)} {text}.", step, code=code))


def names(columns: Iterable[Profile]) -> str:
    return first_few(column.name for column in columns)


def answer(title: str, **roles: Iterable[Profile]) -> Answer:
    """`answer("Take it for gold", gold=[column])`."""
    return Answer(title, tuple((column.name, role) for role, columns in roles.items() for column in columns))


def step_to(other: Answer) -> Step:
    """An answer as the option that gives it."""
    goal = f"To {other.title[0].lower()}{other.title[1:]}"
    if other.shape:
        return Step(f"{goal}, use {{}}.", shape=other.shape)
    if other.rename:
        return Step(f"{goal}, rename each, using {{}}.", rename="=".join(other.rename[0]))
    roles = dict.fromkeys(role for _, role in other.roles)
    changes = (f"{first_few(name for name, its in other.roles if its == role)} the role {role}" for role in roles)
    how = f"give {listed(changes)}, using" if len(other.roles) > 1 else "use"
    return Step(f"{goal}, {how} {{}}.", role="=".join(other.roles[0]))
