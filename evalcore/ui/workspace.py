"""One visitor's work: their files, how they are read, and the choices in force."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

from evalcore.phrases import first_few
from evalcore.reading.detect.files import detect_file
from evalcore.reading.load import read_study
from evalcore.reading.recipe import Blob, Recipe, Upload
from evalcore.storage.archive import pack
from evalcore.study.data import Study
from evalcore.study.notes import InputError, Note
from evalcore.study.options import Settings
from evalcore.ui.wording import as_control

T = TypeVar("T")


@dataclass(frozen=True)
class Outcome:
    """What came of reading a recipe."""

    asked: Recipe
    readable: Recipe
    """The recipe without the files that cannot be read."""
    refused: dict[str, str]
    """Why each of those files cannot be read, by name."""
    study: Study | None = None
    problem: str | None = None
    """Why the readable files make no study."""
    views: dict[Callable[[Recipe], Any], Any] = field(default_factory=dict)


@dataclass(eq=False)
class Workspace:
    """It lives on the server, so it outlasts a reload. Widgets only mirror it."""

    recipe: Recipe = field(default_factory=Recipe)
    choices: Settings = field(default_factory=Settings)
    kept: dict[str, Any] = field(default_factory=dict)
    """What a page must find again after a reload, such as a finished retraining."""
    waiting: tuple[Upload, ...] = ()
    """Dropped files that wait for the answer to a question."""
    sample: str | None = None
    """The name of the sample that is open, until the visitor's own files join it."""
    _saved: frozenset[tuple[str, tuple[str, ...]]] = frozenset()
    _outcome: Outcome | None = None
    _reading: threading.Lock = field(default_factory=threading.Lock)

    def outcome(self) -> Outcome:
        """Read the files, once for each recipe."""
        with self._reading:
            if self._outcome is None or self._outcome.asked != self.recipe:
                self._outcome = None  # Frees the old study before the new one takes its memory.
                self._outcome = _read(self.recipe)
                if self._outcome.study is not None:
                    self.choices = _still_valid(self.choices, self._outcome.study)
            return self._outcome

    def study(self) -> Study | None:
        """None without files. Raises InputError if the files do not make one."""
        outcome = self.outcome()
        if outcome.problem is not None:
            raise InputError(outcome.problem)
        return outcome.study

    def view(self, describe: Callable[[Recipe], T]) -> T:
        """`describe` of the readable files, computed once."""
        outcome = self.outcome()
        if describe not in outcome.views:
            outcome.views[describe] = describe(outcome.readable)
        found: T = outcome.views[describe]
        return found

    def choose(self, **options: Any) -> None:
        """Set choices; None returns one to its default."""
        defaults = {name: getattr(Settings(), name) for name, value in options.items() if value is None}
        self.choices = replace(self.choices.changed(**options), **defaults)

    def without_settings(self) -> Settings:
        """The default choices, with the visitor's adjudications and notes."""
        return Settings(decisions=self.choices.decisions, slide_notes=self.choices.slide_notes)

    def open(self, recipe: Recipe, choices: Settings | None = None, *, sample: str | None = None) -> None:
        """Put another study in the place of this one."""
        self.recipe, self.choices, self.sample = recipe, choices or Settings(), sample
        self.kept, self._outcome = {}, None
        self.mark_saved()

    def clear(self) -> None:
        self.open(Recipe())
        self.waiting = ()

    def fork(self) -> Workspace:
        """Another visitor's copy. It shares only what never changes."""
        return replace(self, kept={}, _reading=threading.Lock())

    def upload_named(self, name: str) -> Upload | None:
        return next((upload for upload in self.recipe.uploads if upload.name == name), None)

    def put(self, upload: Upload) -> None:
        """Add a file, in the place of the one with its name if there is one."""
        uploads = {one.name: one for one in self.recipe.uploads} | {upload.name: upload}
        self.read_with(uploads=tuple(uploads.values()))

    def remove(self, name: str) -> None:
        """The last file takes every choice with it, so that none reaches the next, unrelated study."""
        if uploads := tuple(upload for upload in self.recipe.uploads if upload.name != name):
            self.read_with(uploads=uploads)
        else:
            self.open(Recipe())

    def read_with(self, **options: Any) -> None:
        self.recipe = replace(self.recipe, **options)

    def unsaved(self) -> int:
        """How many items' adjudications differ from those last saved or opened."""
        return len({item for item, _ in self._saved.symmetric_difference(self.choices.decisions)})

    def mark_saved(self) -> None:
        self._saved = frozenset(self.choices.decisions)

    def packed(self) -> bytes:
        """The saved study. Unreadable files stay out, so that every command can open it."""
        return pack(self.outcome().readable, self.choices)

    def held(self) -> Iterator[bytes]:
        return (upload.blob.data for upload in (*self.recipe.uploads, *self.waiting))

    def is_empty(self) -> bool:
        return not self.kept and not self.choices.decisions and (self.sample is not None or not any(self.held()))

    def rest(self) -> None:
        """Keep the files and the choices, and let go of all that was parsed and computed from them."""
        bare = (replace(one, blob=Blob(one.blob.data, one.blob.digest)) for one in self.recipe.uploads)
        self.recipe, self._outcome = replace(self.recipe, uploads=tuple(bare)), None


def fault_of(upload: Upload, recipe: Recipe) -> str | None:
    """Why a file cannot be read, if it cannot."""
    try:
        fault = detect_file(upload, recipe).plan.fault
    except InputError as error:
        return error.note.worded(as_control)
    return None if fault is None else fault.note().worded(as_control)


def _read(recipe: Recipe) -> Outcome:
    refused = {upload.name: fault for upload in recipe.uploads if (fault := fault_of(upload, recipe))}
    readable = replace(recipe, uploads=tuple(upload for upload in recipe.uploads if upload.name not in refused))
    if not readable.uploads:
        return Outcome(recipe, readable, refused, problem=next(iter(refused.values()), None))
    try:
        study = read_study(readable)
    except InputError as error:
        return Outcome(recipe, readable, refused, problem=error.note.worded(as_control))
    if refused:
        note = Note.warning(
            f"These numbers leave out {first_few(refused)}, which could not be read: see the Data page."
        )
        study = replace(study, notes=(note, *study.notes))
    return Outcome(recipe, readable, refused, study)


def _still_valid(choices: Settings, study: Study) -> Settings:
    """Drop the choices that the files no longer allow. Adjudications are work, so they always stay."""
    slices = {name: column.names for name, column in study.slices.items()}
    where = ((name, tuple(v for v in values if v in slices.get(name, ()))) for name, values in choices.where)
    without = tuple(name for name in choices.without if name in study.annotators)
    has_votes = len(study.judgments) > 0
    ordered = study.space.is_ordered
    return replace(
        choices,
        where=tuple((name, values) for name, values in where if values),
        without=without if len(without) < len(study.annotators) else (),
        exclude=tuple(label for label in choices.exclude if label in study.labels),
        fill_gaps=choices.fill_gaps and has_votes,
        prefer_votes=choices.prefer_votes and has_votes,
        scale=choices.scale if ordered else Settings.scale,
        weights=choices.weights if ordered else None,
        split=None if choices.split == "grouped" and not (study.group or study.tokens) else choices.split,
    )
