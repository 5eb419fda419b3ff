"""The workspaces of all visitors, with an expiry and a bound on their size."""

from __future__ import annotations

import gc
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import pyarrow as pa

from evalcore.ui.autosave import Autosave, Keeping
from evalcore.ui.environment import number_in
from evalcore.ui.workspace import Workspace

_HOUR = 3600.0
_MB = 2**20


@dataclass(frozen=True)
class Bounds:
    expiry: float = 72 * _HOUR
    """Seconds without a visit after which the work leaves memory, and is gone unless it is kept on disk."""
    rest: float = 0.5 * _HOUR
    """Seconds without a visit after which only the files and choices are kept; the rest can be made again."""
    most_bytes: int = 2000 * _MB
    """Of all visitors' files together."""
    most_visitors: int = 1000

    @classmethod
    def from_environment(cls) -> Bounds:
        return cls(
            expiry=(number_in("EVALCORE_EXPIRY_HOURS") or cls.expiry / _HOUR) * _HOUR,
            most_bytes=int((number_in("EVALCORE_STORE_MB") or cls.most_bytes / _MB) * _MB),
        )


@dataclass
class _Visit:
    workspace: Workspace
    seen: float
    resting: bool = False


@dataclass
class Store:
    """When it is full it refuses new files: one visitor's upload never costs another their work."""

    bounds: Bounds = field(default_factory=Bounds)
    keeping: Keeping = field(default_factory=Keeping)
    start: Callable[[], Workspace] = Workspace
    """Makes the workspace of a new visitor."""
    started_with: str = ""
    """Tells one such start from another; empty if it has no files."""
    # The wall clock, because a monotonic one may stand still while a laptop sleeps.
    clock: Callable[[], float] = time.time
    _visits: dict[str, _Visit] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def __len__(self) -> int:
        return len(self._visits)

    def workspace_of(self, token: str, *, local: bool = False, lasting: bool = True) -> Workspace:
        """`local`: the visitor sits at this computer. `lasting`: the browser will bring this token again."""
        with self._lock:
            visit = self._visits.pop(token, None)
            if visit is None:
                self._make_room_for_a_visitor()
                visit = _Visit(self.start(), 0)
                if lasting and (shelf := self.keeping.shelf_of(token, local=local)):
                    visit.workspace.resume(Autosave(shelf, token, self.started_with))
            found = visit.workspace
            self._visits[token] = _Visit(found, self.clock())
            return found

    def room(self) -> int:
        """How many more bytes of files may be kept. Bytes that visitors share count once."""
        with self._lock:
            workspaces = [visit.workspace for visit in self._visits.values()]
        sizes = {id(data): len(data) for workspace in workspaces for data in workspace.held()}
        return self.bounds.most_bytes - sum(sizes.values())

    def sweep(self) -> None:
        """Delete expired work, and free what can be computed again for visitors who are away."""
        now, freed, away = self.clock(), False, []
        self.keeping.expire()
        with self._lock:
            for token, visit in list(self._visits.items()):
                if now - visit.seen >= self.bounds.expiry:
                    # Emptied as well as forgotten, because the callbacks of an open tab still point to it.
                    self._visits.pop(token).workspace.clear()
                    freed = True
                elif now - visit.seen >= self.bounds.rest and not visit.resting:
                    away.append(visit.workspace)
                    visit.resting = freed = True
        for workspace in away:
            workspace.rest()
        if freed:
            gc.collect()
            pa.default_memory_pool().release_unused()

    def _make_room_for_a_visitor(self) -> None:
        """Forget the visitor who has been away longest, among those with nothing to lose if there are any."""
        if len(self._visits) >= self.bounds.most_visitors:
            empty = (token for token, visit in self._visits.items() if not visit.workspace.has_much_to_lose())
            self._visits.pop(next(empty, next(iter(self._visits)))).workspace.clear()
