"""The workspaces of all visitors, with an expiry and a bound on their size."""

from __future__ import annotations

import gc
import math
import os
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

import pyarrow as pa

from evalcore.phrases import quoted
from evalcore.study.notes import InputError
from evalcore.ui.workspace import Workspace

_HOUR = 3600.0
_MB = 2**20


@dataclass(frozen=True)
class Bounds:
    expiry: float = 72 * _HOUR
    """Seconds without a visit after which the work is deleted."""
    rest: float = 0.5 * _HOUR
    """Seconds without a visit after which only the files and choices are kept; the rest can be made again."""
    most_bytes: int = 2000 * _MB
    """Of all visitors' files together."""
    most_visitors: int = 1000

    @classmethod
    def from_environment(cls) -> Bounds:
        return cls(
            expiry=_positive("EVALCORE_EXPIRY_HOURS", cls.expiry / _HOUR) * _HOUR,
            most_bytes=int(_positive("EVALCORE_STORE_MB", cls.most_bytes / _MB) * _MB),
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
    start: Callable[[], Workspace] = Workspace
    """Makes the workspace of a new visitor."""
    # The wall clock, because a monotonic one may stand still while a laptop sleeps.
    clock: Callable[[], float] = time.time
    _visits: dict[str, _Visit] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def __len__(self) -> int:
        return len(self._visits)

    def workspace_of(self, token: str) -> Workspace:
        with self._lock:
            visit = self._visits.pop(token, None)
            if visit is None:
                self._make_room_for_a_visitor()
            found = self.start() if visit is None else visit.workspace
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
        now, freed = self.clock(), False
        with self._lock:
            for token, visit in list(self._visits.items()):
                if now - visit.seen >= self.bounds.expiry:
                    # Emptied as well as forgotten, because the callbacks of an open tab still point to it.
                    self._visits.pop(token).workspace.clear()
                    freed = True
                elif now - visit.seen >= self.bounds.rest and not visit.resting:
                    visit.workspace.rest()
                    visit.resting = freed = True
        if freed:
            gc.collect()
            pa.default_memory_pool().release_unused()

    def _make_room_for_a_visitor(self) -> None:
        """Forget the visitor who has been away longest, among those with nothing to lose if there are any."""
        if len(self._visits) >= self.bounds.most_visitors:
            empty = (token for token, visit in self._visits.items() if visit.workspace.is_empty())
            self._visits.pop(next(empty, next(iter(self._visits)))).workspace.clear()


def _positive(variable: str, default: float) -> float:
    given = os.environ.get(variable)
    try:
        number = float(given) if given else default
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise InputError(f"{variable} cannot be {quoted(given)}. Set it to a number above 0.")
    return number
