"""A line of the summary with its small picture, for the page, the slides and the web report."""

from __future__ import annotations

from html import escape
from pathlib import Path

from evalcore.report.common.names import short_names
from evalcore.report.summary.line import Bar, Line

STYLES = Path(__file__).with_suffix(".css")
_LONGEST_LABEL = 19
Stretch = tuple[float, float]
"""Where a mark starts and how long it is, as shares of the track."""


def marks_of(line: Line, bar: Bar) -> tuple[Stretch, Stretch | None]:
    """The bar and its 95% interval, on a track that the line's bars share."""
    ends = [end for each in line.bars for end in (each.estimate.value, each.estimate.low, each.estimate.high) if end]
    first, last = min([0, *ends]), max([1, *ends])

    def stretch(start: float, end: float) -> Stretch:
        return (min(start, end) - first) / (last - first), abs(end - start) / (last - first)

    found = bar.estimate
    interval = None if found.low is None or found.high is None else stretch(found.low, found.high)
    return stretch(0, found.value or 0), interval


def as_html(line: Line) -> str:
    said = f'<h2>{escape(line.question)}</h2><p class="ev-answer">{escape(line.sentence)}</p>'
    short = short_names((bar.label for bar in line.bars), _LONGEST_LABEL)
    bars = "".join(_bar(line, bar, short[bar.label]) for bar in line.bars)
    picture = f'<div class="ev-bars">{bars}</div>'
    return f'<div class="ev-summary"><div class="ev-said ev-{line.tone}">{said}</div>{picture}</div>'


def _bar(line: Line, bar: Bar, label: str) -> str:
    (start, length), interval = marks_of(line, bar)
    marks, hint = f'<i style="left:{start:.1%};width:{length:.1%};background:{bar.colour}"></i>', ""
    if interval:
        marks += f'<i style="left:{interval[0]:.1%};width:{interval[1]:.1%}"></i>'
        hint = "The thin line is the 95% interval."
    track = f'<div class="ev-track" title="{hint}">{marks}</div>'
    return f'<span title="{escape(bar.label)}">{escape(label)}</span>{track}<b>{escape(bar.text)}</b>'
