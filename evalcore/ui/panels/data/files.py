"""How each file was read, and the controls that overrule it."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd
import streamlit as st

from evalcore.phrases import counted, quoted
from evalcore.reading.detect.files import detect_file
from evalcore.reading.file import FileReading
from evalcore.reading.formats.decoding import ENCODINGS
from evalcore.reading.formats.separators import SEPARATORS
from evalcore.reading.load import read_files
from evalcore.reading.recipe import Upload
from evalcore.study.notes import InputError
from evalcore.ui import controls, text
from evalcore.ui.panels.data.widgets import mirror, paged, with_pair
from evalcore.ui.workspace import Workspace

ROLE_TITLES = {
    "item": "Item id",
    "gold": "Gold",
    "model": "Model",
    "annotator": "Annotator",
    "who": "Who judged",
    "label": "Label",
    "count": "Count of votes",
    "probability": "Probability",
    "text": "Text",
    "token": "Token",
    "sentence": "Sentence",
    "group": "Group",
    "fold": "Fold",
    "repeat": "Repeat",
    "slice": "Slice to filter by",
    "ignore": "Ignored",
}
_LAYOUTS = {
    "wide": "a row for each item",
    "long": "a row for each judgment",
    "counts": "counts of votes",
    "tokens": "a row for each token",
    "label names": "names for the labels",
    "training": "training words",
}
_CONTENTS = {
    "": "What its names and its zone say",
    "annotator": "People's labels",
    "gold": "Gold",
    "model": "A model's predictions",
    "training": "A tagger's training words",
}
_PREVIEW_ROWS, _PREVIEW_COLUMNS, _PREVIEW_CHARACTERS = 6, 60, 200


def files(mine: Workspace) -> None:
    """Each file is one click away; an unreadable one comes first."""
    names = sorted((upload.name for upload in mine.recipe.uploads), key=lambda name: name not in mine.outcome().refused)
    with st.container(horizontal=True, vertical_alignment="center"):
        name = controls.pick("File", names, "file in view", label_visibility="collapsed", width=300)
        upload = mine.upload_named(name)
        if upload is None:
            return
        reading = _reading(mine, upload)
        with controls.options_popover("Change how it is read"), st.container(width=340):
            _dialect(mine, upload, reading)
        if upload != _as_dropped(upload):
            undo = partial(_undo, mine, name)
            st.button("Undo my changes to this file", type="tertiary", icon=":material/undo:", on_click=undo)
    if reading is None:
        text.aside("This file could not be read. Try another encoding, separator or header row, or remove it.")
        return
    text.say(_description(reading))
    roles = {column.name: column.role for column in reading.plan.columns}
    # Where names or the zone settle whose labels a column holds, the preview says so.
    kinds = {source.key: source.kind for source in reading.sources if "who" not in roles.values()}
    settled = {name: (role == "label" and kinds.get(name)) or role for name, role in roles.items()}
    st.dataframe(_preview(reading, settled), hide_index=True, placeholder="")
    fold = st.expander("Each column's role: see why, or change it", key="roles open", on_change="rerun")
    if fold.open:
        with fold:
            _roles(mine, upload, reading, settled)


def change(mine: Workspace, name: str, **settings: Any) -> None:
    """Overrule something about a file, unless another tab has removed it meanwhile."""
    if upload := mine.upload_named(name):
        mine.put(replace(upload, **settings))


def _undo(mine: Workspace, name: str) -> None:
    if upload := mine.upload_named(name):
        mine.put(_as_dropped(upload))


def _as_dropped(upload: Upload) -> Upload:
    return Upload(upload.name, upload.blob, zone=upload.zone)


def _reading(mine: Workspace, upload: Upload) -> FileReading | None:
    """As the study reads it, since the other files have a say in which column is the id; else on its own."""
    with suppress(InputError):
        for reading in mine.view(read_files):
            if reading.name == upload.name:
                return reading
    with suppress(InputError):
        return detect_file(upload, mine.recipe)
    return None


def _description(reading: FileReading) -> str:
    dialect = reading.plan.dialect
    parts = [reading.table.kind, counted(reading.n_rows, "row"), _LAYOUTS.get(reading.layout, reading.layout)]
    if dialect.sheet is not None:
        parts.append(f"sheet {quoted(dialect.sheet)}")
    if dialect.encoding is not None:
        parts.append(dialect.encoding)
    if dialect.separator is not None:
        parts.append(f"separator: {SEPARATORS.get(dialect.separator, quoted(dialect.separator))}")
    if dialect.header_row is not None:
        parts.append(f"header in row {dialect.header_row}" if dialect.header_row else "no header")
    return " · ".join(parts)


def _role_title(role: str) -> str:
    kind, _, model = role.partition(":")
    return f"{ROLE_TITLES[kind]} from {model}" if model else ROLE_TITLES.get(role, role)


def _preview(reading: FileReading, roles: dict[str, str]) -> pd.DataFrame:
    """The first rows, with each column's role above its header."""
    rows = reading.table.head(_PREVIEW_ROWS).iloc[:, :_PREVIEW_COLUMNS]
    shown = rows.map(lambda cell: cell[:_PREVIEW_CHARACTERS] if isinstance(cell, str) else cell)
    shown.columns = pd.MultiIndex.from_tuples([(_role_title(roles.get(name, "ignore")), name) for name in rows.columns])
    return shown


def _dialect(mine: Workspace, upload: Upload, reading: FileReading | None) -> None:
    file = upload.name

    def select(label: str, setting: str, titles: dict[str, str]) -> None:
        given = getattr(upload, setting)
        titles = {"": "Detect"} | ({given: given} if given else {}) | titles
        link = mirror(f"{setting} of file", given or "", lambda new: change(mine, file, **{setting: new or None}))
        st.selectbox(label, list(titles), format_func=titles.__getitem__, **link)

    def hold(content: str) -> None:
        training = content == "training"
        change(mine, file, training=training, kind=None if training else content or None)

    link = mirror("content of file", "training" if upload.training else upload.kind or "", hold)
    st.selectbox("The file holds", list(_CONTENTS), format_func=_CONTENTS.__getitem__, **link)
    dialect = None if reading is None else reading.plan.dialect
    if upload.sheet or (reading and reading.table.sheets):
        select("Sheet", "sheet", {sheet: sheet for sheet in (reading.table.sheets if reading else ())})
    if dialect is None or dialect.encoding is not None:
        select("Encoding", "encoding", {encoding: encoding for encoding in ENCODINGS})
    if dialect is None or dialect.separator is not None:
        select("Separator", "separator", {character: word.capitalize() for character, word in SEPARATORS.items()})
    if dialect is None or dialect.header_row is not None:
        link = mirror("header of file", upload.header_row, lambda row: change(mine, file, header_row=row))
        st.number_input("Header row (0 for none)", min_value=0, step=1, value=None, placeholder="Detect", **link)


def _roles(mine: Workspace, upload: Upload, reading: FileReading, roles: dict[str, str]) -> None:
    models = [name for name, role in roles.items() if role == "model"]
    of_models = [f"probability:{model}" for model in models[:20]] if len(models) > 1 else []
    reasons = {source.key: source.reason for source in reading.sources}

    for column in paged(reading.plan.columns, lambda column: column.name, "column"):
        header, control, reason = st.columns([3, 3, 5], vertical_alignment="center")
        with header:
            text.say(column.name)
        control.selectbox(
            f"Role of {text.literal(column.name)}",
            list(dict.fromkeys([*ROLE_TITLES, *of_models, roles[column.name]])),
            format_func=_role_title,
            label_visibility="collapsed",
            **mirror(f"role of {column.name}", roles[column.name], partial(_give_role, mine, upload.name, column.name)),
        )
        with reason:
            whose = reasons.get(column.name, "") if roles[column.name] != column.role else ""
            text.aside("Set by you." if column.name in dict(upload.roles) else f"{column.reason} {whose}")


def _give_role(mine: Workspace, file: str, column: str, role: str) -> None:
    if upload := mine.upload_named(file):
        change(mine, file, roles=with_pair(upload.roles, column, role), kinds=with_pair(upload.kinds, column, None))
