"""Where two readings remain, a question with a button for each."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import streamlit as st

from evalcore.reading.load import read_files
from evalcore.reading.plan import Answer
from evalcore.study.notes import Note
from evalcore.ui import text
from evalcore.ui.panels.data.widgets import with_pair
from evalcore.ui.workspace import Workspace

_MOST_ASKED = 4
_ON_THE_STUDY = ("wordy-replies", "names-alike")


def ask(mine: Workspace) -> set[Note]:
    """Returns the notes that were put as questions."""
    files, study = mine.view(read_files), mine.current
    doubts = [(file.name, note) for file in files for note in file.notes if note.level == "warning"]
    doubts = [(name, note) for name, note in doubts if note.fields.get("answers")][:_MOST_ASKED]
    for at, (name, note) in enumerate(doubts):
        buttons = {"Yes, keep this reading": partial(_confirm, mine, name, note.code)}
        buttons |= {_title(other): partial(_take, mine, name, other) for other in note.fields["answers"]}
        _question(f"{note.cause} Is that right?", buttons.items(), f"doubt {at}")
    others = {note.code: note for note in (study.notes if study else ()) if note.code in _ON_THE_STUDY}
    if found := others.get("wordy-replies"):
        take = partial(mine.read_with, extract=found.fields["extract"])
        _question(found.cause, [("Take the label from each reply", take)], found.code)
    if found := others.get("names-alike"):
        _question(found.cause, [("They are one person", partial(_join_names, mine, found.fields["names"]))], found.code)
    return {*(note for _, note in doubts), *others.values()}


def _question(question: str, buttons: Iterable[tuple[str, partial[None]]], key: str) -> None:
    with st.container(border=True, gap="xsmall"):
        text.warning(question)
        with st.container(horizontal=True):
            for at, (title, act) in enumerate(buttons):
                st.button(title, key=f"{key} answer {at}", on_click=act)


def _title(answer: Answer) -> str:
    """A button reads Markdown, and what a title quotes is the user's text."""
    first, last = answer.title.find("'"), answer.title.rfind("'")
    if first == last:
        return answer.title
    return answer.title[:first] + text.literal(answer.title[first : last + 1]) + answer.title[last + 1 :]


def _confirm(mine: Workspace, file: str, code: str) -> None:
    if upload := mine.upload_named(file):
        mine.put(replace(upload, confirmed=(*upload.confirmed, code)))


def _take(mine: Workspace, file: str, answer: Answer) -> None:
    if (upload := mine.upload_named(file)) is None:
        return
    columns = next(reading.table.columns for reading in mine.view(read_files) if reading.name == file)
    roles, kinds = upload.roles, upload.kinds
    for name, role in answer.roles:
        roles = with_pair(roles, name, role) if name in columns else roles
        kinds = with_pair(kinds, name, None if name in columns else role)
    mine.put(replace(upload, roles=roles, kinds=kinds, shape=answer.shape or upload.shape))
    mine.read_with(rename=mine.recipe.rename + answer.rename)


def _join_names(mine: Workspace, spellings: list[list[str]]) -> None:
    meant = {name: names[0] for names in spellings for name in names[1:]}
    for file in mine.view(read_files):
        new = {source.key: meant[source.name] for source in file.sources if source.name in meant}
        if new and (upload := mine.upload_named(file.name)):
            mine.put(replace(upload, names=tuple((dict(upload.names) | new).items())))
