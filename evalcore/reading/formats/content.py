"""A file on its way to a table."""

from __future__ import annotations

import re
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

from evalcore.phrases import quoted
from evalcore.reading import limits
from evalcore.study.notes import InputError

T = TypeVar("T")
_LONGEST_LINE = 16 * limits.MEGABYTE


@dataclass(frozen=True, eq=False)
class Content:
    name: str
    data: bytes
    label_separator: str | None = None
    """What the user says joins several labels in a cell, and so is less likely to separate cells."""
    _done: dict[Hashable, Any] = field(default_factory=dict, init=False)

    def once(self, work: Callable[..., T], *arguments: Hashable) -> T:
        """`work(self, *arguments)`, kept, so that reading does not repeat what sniffing had to do."""
        if (work, arguments) not in self._done:
            self._done[work, arguments] = work(self, *arguments)
        outcome: T = self._done[work, arguments]
        return outcome

    @cached_property
    def sample(self) -> str:
        """The first whole lines: enough to show the table's form, even when it is very wide."""
        data, size = self.data, 1 << 17
        while size < min(len(data), 4 * limits.MEGABYTE) and data.count(b"\n", 0, size) < 60:
            size *= 2
        end = len(data) if size >= len(data) else data.rfind(b"\n", 0, size) + 1 or size
        return data[:end].decode(errors="ignore")

    def line_at(self, offset: int) -> int:
        return self.data.count(b"\n", 0, offset) + 1

    def check_rows(self) -> None:
        """Refuse too many rows of text before any of it is decoded."""
        data = self.data
        if len(data) <= limits.MOST_ROWS or (lines := data.count(b"\n")) <= limits.MOST_ROWS:
            return
        if re.match(rb"\W{0,4}[\[{]\s*\n", data):  # Indented JSON has several lines for each record.
            rows = data.count(b"},")
        else:
            blank = b"\n\r\n" if b"\r\n" in data[:100_000] else b"\n\n"
            rows = max(lines - 1 - (data.count(blank) if blank in data[: limits.MEGABYTE] else 0), (lines - 1) // 2)
        limits.check_shape(self.name, rows, 0)

    def check_lines(self) -> None:
        """Refuse a line that no table within the limits would have, without parsing."""
        name, data = self.name, self.data
        for start in range(0, len(data) - _LONGEST_LINE, _LONGEST_LINE):
            if data.find(b"\n", start, start + _LONGEST_LINE) < 0:
                limits.check_shape(name, 0, max(data.count(mark, start, start + _LONGEST_LINE) for mark in b",;\t|"))
                raise limits.cell_too_long(name, f"line {self.line_at(start):,}")


@contextmanager
def undamaged(name: str, what: str) -> Iterator[None]:
    """Turn whatever a library raises on a file into a refusal."""
    try:
        yield
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException:  # A panic in a Rust reader is not an Exception.
        cause = f"{quoted(name)} is a damaged or password-protected {what}. Open it, and save it again."
        raise InputError(cause, code="damaged-file") from None
