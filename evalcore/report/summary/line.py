"""One line of a summary, as plain data."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from evalcore.report.common import style
from evalcore.study.result import Estimate

MOST_BARS = 3
Tone = Literal["good", "open", "bad", "plain"]


@dataclass(frozen=True)
class Bar:
    label: str
    estimate: Estimate
    text: str
    colour: str = style.ACCENT


class Link(NamedTuple):
    page: str
    tab: str = ""
    model: str = ""
    """For a page that shows one at a time."""


@dataclass(frozen=True)
class Line:
    question: str
    sentence: str
    links: tuple[Link, ...]
    """Where the detail is."""
    bars: tuple[Bar, ...] = ()
    tone: Tone = "plain"
