"""The question and the round that every page is about."""

from __future__ import annotations

import streamlit as st

from evalcore.study.data import Study
from evalcore.ui.workspace import Workspace

VIEWS = {"agreement": "agreement view", "scores": "scores view"}
"""The switches by which pages show `all` questions, or `one`."""
_QUESTION, _ROUND = "question in force", "round in force"


def draw(mine: Workspace, study: Study) -> None:
    if len(study.questions) > 1:
        st.session_state[_QUESTION] = study.question
        st.selectbox(
            "Question",
            study.questions,
            format_func="Question: {}".format,
            key=_QUESTION,
            on_change=lambda: turn_to(mine, st.session_state[_QUESTION]),
            label_visibility="collapsed",
            width=250,
        )
    if len(study.rounds) > 1:
        st.session_state[_ROUND] = study.round
        st.selectbox(
            "Round",
            study.rounds,
            format_func="Round {}".format,
            key=_ROUND,
            on_change=lambda: _choose_round(mine, study, st.session_state[_ROUND]),
            label_visibility="collapsed",
            width=140,
        )


def turn_to(mine: Workspace, question: str) -> None:
    mine.turn_to(question)
    for key in VIEWS.values():
        st.session_state[key] = mine.views[key] = "one"


def _choose_round(mine: Workspace, study: Study, name: str) -> None:
    """The latest is the default, under which each question has its own latest, and a new round takes over."""
    assert study.project is not None
    mine.choose(round=None if name == study.project.studies[study.question].round else name)
