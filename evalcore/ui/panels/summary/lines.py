"""A line of the summary: its sentence, a small picture, and the way to its page."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import streamlit as st

from evalcore.analysis.summary.brief import Answer, doubts_reading
from evalcore.report.summary import drawing
from evalcore.report.summary.lines import line_of, with_short_names
from evalcore.study.data import Study
from evalcore.study.notes import Note
from evalcore.ui import text
from evalcore.ui.pages import PAGES
from evalcore.ui.places import page_path

STYLES = f"<style>{drawing.STYLES.read_text('utf-8')}{Path(__file__).with_suffix('.css').read_text('utf-8')}</style>"


def draw(name: str, answer: Answer | None, study: Study) -> None:
    if answer is None or not answer.payload():
        return
    with with_short_names(study):
        line = line_of(answer, study)
    with st.container(key=f"line-{name}", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.html(drawing.as_html(line))
        with st.container(width=122, gap=None):
            for page, tab, model in line.links:
                opens = {name: value for name, value in (("tab", tab), ("model", model)) if value}
                st.page_link(page_path(page), label=PAGES[page].title, query_params=opens)


def doubts(study: Study, notes: Sequence[Note]) -> None:
    """Signs that a file was misread stand above the lines, which they would make wrong."""
    text.notes(replace(note, level="warning") for note in notes if doubts_reading(study, note))


def other_notes(study: Study, notes: Sequence[Note]) -> None:
    text.notes((note for note in notes if not doubts_reading(study, note)), most_in_view=0)
