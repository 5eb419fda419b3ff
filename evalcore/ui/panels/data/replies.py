"""Taking a model's label from its reply, and the replies that gave none."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from evalcore.ui import exhibits, text
from evalcore.ui.panels.data.widgets import mirror
from evalcore.ui.workspace import Workspace

_WAYS = {
    "": "The label itself",
    "label": "A sentence with one of the known labels in it",
    "json": "JSON, with the label under a key",
    "regex": "Text to search with a regular expression",
}
_ARGUMENTS = {
    "json": ("The key", "label"),
    "regex": ("The pattern; its first group is the label", r"(?i)label:\s*(\w+)"),
}


def extraction(mine: Workspace) -> None:
    study = mine.current
    if study is not None and not (study.models or study.undecided or mine.recipe.extract):
        return
    way, _, argument = (mine.recipe.extract or "").partition(":")

    def choose(new: str, given: str = "") -> None:
        mine.read_with(extract=f"{new}:{given or _ARGUMENTS[new][1]}" if new in _ARGUMENTS else new or None)

    link = mirror("way to extract", way if way in _WAYS else "", choose)
    st.selectbox("A model's reply is", list(_WAYS), format_func=_WAYS.__getitem__, **link)
    if way in _ARGUMENTS:
        st.text_input(_ARGUMENTS[way][0], **mirror("what to extract", argument, lambda given: choose(way, given)))


def unread(mine: Workspace) -> None:
    study = mine.current
    notes = [note.fields for note in (study.notes if study else ()) if note.code == "unread-replies"]
    rows = [(note["source"], reply, times) for note in notes for reply, times in note["unread"].items()]
    if rows:
        text.aside("These replies gave no single label, and are scored as wrong.")
        exhibits.table(pd.DataFrame(rows, columns=["Model", "Reply", "Times"]), "Unread replies", as_is=True)
