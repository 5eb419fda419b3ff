"""Work is written to disk after each click, and found again after a restart."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import platformdirs

from evalcore.phrases import counted, listed, listed_at_most
from evalcore.reading.plan import ReadPlan
from evalcore.storage.recent import Desk, Shelf, Stamp, hashed
from evalcore.study.data import Study
from evalcore.ui.environment import number_in
from evalcore.ui.history import State, new_key

_DAY = 24 * 3600.0


@dataclass(frozen=True)
class Keeping:
    """Where work is kept, and for whom. The default keeps nothing."""

    own: Path | None = None
    """For the person at this computer."""
    shared: Path | None = None
    """With a folder in it for each visitor."""
    days: float = 0
    """How long visitors' studies are kept."""

    @classmethod
    def from_environment(cls) -> Keeping:
        named, days = os.environ.get("EVALCORE_DATA_DIR"), number_in("EVALCORE_KEEP_DAYS", zero=True)
        if days == 0:
            return cls()
        folder = Path(named).expanduser().absolute() if named else platformdirs.user_data_path("evalcore", False)
        if days is None:
            return cls(own=folder)
        return cls(shared=folder / "visitors", days=days) if named else cls()

    def shelf_of(self, token: str, *, local: bool) -> Shelf | None:
        if self.shared is not None:
            return Shelf(self.shared / hashed(token))
        return Shelf(self.own) if self.own is not None and local else None

    def expire(self) -> None:
        for folder in self.shared.glob("*") if self.shared is not None else ():
            with suppress(OSError):  # The next sweep tries again.
                Shelf(folder).expire(time.time() - self.days * _DAY)


@dataclass(eq=False)
class Autosave:
    """Keeps one browser's work on a shelf."""

    shelf: Shelf
    browser: str
    started_with: str = ""
    failure: str | None = None
    """Why the present state is not on disk."""
    _saved: State | None = None
    _desk: Desk = field(default_factory=Desk)
    _places: dict[str, tuple[str, Stamp | None]] = field(default_factory=dict)
    """For each study that has been open: its key on the shelf, and the stamp that it had when last read or written."""

    def place_of(self, state: State) -> str:
        return self._places.get(state.key, (state.key, None))[0]

    def last_desk(self) -> Desk:
        """A server that was started with other files begins with those."""
        self._desk = self.shelf.desk(self.browser)
        return self._desk if self.started_with in ("", self._desk.started_with) else Desk()

    def read(self, key: str) -> State:
        """Raises InputError."""
        stamp = self.shelf.stamp(key)
        known = next((known for known, kept in self._places.items() if kept == (key, stamp)), new_key())
        state = State(*self.shelf.read(key), key=known)
        self.shelf.touch(key)
        self._leave(key)
        self._places[state.key], self._saved = (key, stamp), state
        return state

    def keys_at(self, place: str) -> list[str]:
        """The keys by which the history knows a study on the shelf."""
        return [key for key, (kept, _) in self._places.items() if kept == place]

    def save(self, state: State, plan: ReadPlan | None, study: Study | None, views: Mapping[str, Any]) -> None:
        """Never raises: what cannot be written now is tried again at the next click."""
        try:
            if state != self._saved:
                if state.recipe.uploads:
                    self._write(state, plan, study)
                self._leave(self.place_of(state))
                self._saved = state
            desk = Desk(self.place_of(state) if state.recipe.uploads else None, self.started_with, dict(views))
            if desk != self._desk:
                self.shelf.write_desk(self.browser, desk)
                self._desk = desk
        except OSError as error:
            self.failure = error.strerror or str(error)
        except UnicodeError:
            self.failure = "a name or a note holds a broken character"
        else:
            self.failure = None

    def stay(self, state: State) -> None:
        """A study that is open does not expire, and is written again if its folder has gone."""
        self.shelf.touch(self.place_of(state))
        if state == self._saved and self.shelf.stamp(self.place_of(state)) is None:
            self._saved = None

    def release(self, state: State) -> None:
        """Hold the present state by this equal copy, and no other."""
        self.shelf.release()
        if self._saved == state:
            self._saved = state

    def _write(self, state: State, plan: ReadPlan | None, study: Study | None) -> None:
        place, stamp = self._places.get(state.key, (state.key, None))
        if self.shelf.stamp(place) not in (None, stamp):
            place = new_key()  # Another browser has changed it since, so each keeps its own.
        names = listed_at_most([upload.name for upload in state.recipe.uploads])
        title = f"Sample: {state.sample.replace('_', ' ')}" if state.sample else names
        recipe = replace(state.recipe, plan=plan or state.recipe.plan)
        try:
            self.shelf.write(place, recipe, state.asked, title=title, about=_about(state, study), sample=state.sample)
        finally:
            self._places[state.key] = place, self.shelf.stamp(place)

    def _leave(self, place: str) -> None:
        """A sample that was only looked at does not stay in the list."""
        left = self._saved
        if left is None or not left.is_plain_sample:
            return
        was, stamp = self._places.get(left.key, (place, None))
        if was != place and self.shelf.stamp(was) == stamp and not self.shelf.is_named(was):
            self.shelf.delete(was)


def _about(state: State, study: Study | None) -> str:
    if study is None:
        return "The files make no study yet"
    sizes = {"item": study.items, "annotator": study.annotators, "model": study.models}
    parts = [counted(len(things), noun) for noun, things in sizes.items() if len(things)]
    if state.asked.decisions:
        parts.append(counted(len(state.asked.decisions), "adjudication"))
    return listed(parts)
