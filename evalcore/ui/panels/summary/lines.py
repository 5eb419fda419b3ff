"""A line of the summary: its sentence, a small picture, and the way to its page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from html import escape
from pathlib import Path

import streamlit as st

from evalcore.analysis.summary.answers import Answer
from evalcore.analysis.summary.brief import doubts_reading
from evalcore.report.summary.line import Bar, Line
from evalcore.report.summary.lines import line_of
from evalcore.study.data import Study
from evalcore.study.notes import Note
from evalcore.ui import text
from evalcore.ui.pages import PAGES
from evalcore.ui.places import page_path

STYLES = Path(__file__).with_suffix(".css")


def draw(name: str, answer: Answer | None, study: Study) -> None:
    if answer is None or not answer.payload():
        return
    line = line_of(answer, study)
    with st.container(key=f"line-{name}", horizontal=True, vertical_alignment="center", gap="xsmall"):
        said = f"<h2>{escape(line.question)}</h2>{text.block('answer', line.sentence)}"
        st.html(f'<div class="ev-summary"><div class="ev-said ev-{line.tone}">{said}</div>{_picture(line)}</div>')
        with st.container(width=135, gap=None):
            for page in line.pages:
                st.page_link(page_path(page), label=PAGES[page].title)


def doubts(study: Study, notes: Sequence[Note]) -> None:
    """Signs that a file was misread stand above the lines, which they would make wrong."""
    text.notes(replace(note, level="warning") for note in notes if doubts_reading(study, note))


def other_notes(study: Study, notes: Sequence[Note]) -> None:
    text.notes((note for note in notes if not doubts_reading(study, note)), most_in_view=0)


def _picture(line: Line) -> str:
    ends = [end for bar in line.bars for end in (bar.estimate.value, bar.estimate.low, bar.estimate.high) if end]
    first, last = min([0, *ends]), max([1, *ends])
    return f'<div class="ev-bars">{"".join(_bar(bar, first, last) for bar in line.bars)}</div>'


def _bar(bar: Bar, first: float, last: float) -> str:
    """The thin rule is the 95% interval."""

    def stretch(start: float, end: float) -> str:
        return f"left:{(min(start, end) - first) / (last - first):.1%};width:{abs(end - start) / (last - first):.1%}"

    found, label = bar.estimate, escape(bar.label)
    marks = f'<i style="{stretch(0, found.value or 0)};background:{bar.colour}"></i>'
    if found.low is not None and found.high is not None:
        marks += f'<i style="{stretch(found.low, found.high)}"></i>'
    hint = "" if found.low is None else "The thin line is the 95% interval."
    track = f'<div class="ev-track" title="{hint}">{marks}</div>'
    return f'<span title="{label}">{label}</span>{track}<b>{escape(bar.text)}</b>'
