"""Choose, upload or edit the mapping from taggers' tags to gold's."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from evalcore.analysis.tokens.detail import TagsetView, tagset_view
from evalcore.analysis.tokens.diagnosis import TokenResult
from evalcore.reading.build.tagsets import LEARNED, OTHERS_BY_PENN, PENN, read_map
from evalcore.reading.plan import Pairs
from evalcore.report.common import tables
from evalcore.report.tokens import overview as report
from evalcore.study.data import Study
from evalcore.study.notes import InputError
from evalcore.ui import exhibits, page, text
from evalcore.ui.panels.tokens.lists import listing
from evalcore.ui.visitors import workspace

_IN_FORCE = {
    None: "No mapping is in force.",
    PENN: "In force: Penn to universal tags, with word-level rules.",
    LEARNED: "In force: a table learned from this data, across folds.",
}
_SUGGESTED = (
    "Suggestions are the gold tag that each tag meets most often; they have seen the answers, so they flatter the "
    "tagger a little."
)
_WITH_RULES = (
    "It shows what each tag most often becomes. The word-level rules go on for every tag that you leave alone."
)


def _use(mapping: str | Pairs | None) -> None:
    workspace().read_with(map=mapping)


def offers(study: Study, model: str, *, key: str) -> None:
    """Buttons for the built-in mappings that suit a tagger."""
    view, now = page.answer(tagset_view, study, model), workspace().recipe.map
    if view.is_penn and now != PENN:
        st.button("Map Penn tags to universal tags", on_click=_use, args=(PENN,), type="primary", key=f"{key} penn")
    if view.has_own_tagset and now != LEARNED:
        how = "Each fifth of the sentences is mapped by what the other four teach, so no token sees its own answer."
        st.button("Learn a mapping from this data", on_click=_use, args=(LEARNED,), help=how, key=f"{key} learned")


def tagset(study: Study, result: TokenResult, model: str) -> None:
    view, now = page.answer(tagset_view, study, model), workspace().recipe.map
    text.say(report.ceiling_sentence(result, view, model))
    with st.container(horizontal=True, vertical_alignment="center"):
        offers(study, model, key="tagset")
        with st.popover("Upload a table", icon=":material/upload:"):
            _upload()
        if now is not None:
            st.button("Remove the mapping", on_click=_use, args=(None,), type="tertiary")
    in_force = "In force: a table." if isinstance(now, tuple) else _IN_FORCE[now]
    if isinstance(now, tuple) and OTHERS_BY_PENN in now:
        in_force = "In force: your changes, and for all other tags Penn to universal, with word-level rules."
    text.aside(f"{in_force} One mapping serves all taggers, and leaves alone those that use gold's tagset.")
    if view.mapping and not view.losses.frame.empty:
        text.heading("What the mapping loses")
        listing(study, model, view.losses, "Mapping errors")
    text.heading("Edit a table")
    _editor(view, model)


def _upload() -> None:
    file = st.file_uploader("On each line, a tagger's tag and gold's", key="mapping file")
    if file is not None:
        try:
            pairs = read_map(file.name, file.getvalue())
        except InputError as error:
            text.refusal(error)
        else:
            st.button("Use this file", on_click=_use, args=(pairs,), type="primary")


def _editor(view: TagsetView, model: str) -> None:
    now = workspace().recipe.map
    with_rules = now == PENN or (isinstance(now, tuple) and OTHERS_BY_PENN in now)
    text.aside(f"Change the last column, then use the table. {_WITH_RULES if with_rules else _SUGGESTED}")
    shown = tables.readable(view.tags)
    columns = {
        "Share": st.column_config.NumberColumn("Share with that gold tag", format="percent"),
        "Maps to": st.column_config.SelectboxColumn(options=view.gold_tags),
    }
    key = f"mapping editor {hash((model, now, *view.tags['tag']))}"
    edited = st.data_editor(shown, hide_index=True, column_config=columns, disabled=list(shown)[:-1], key=key)
    table = dict(zip(edited["Tag"], edited["Maps to"].fillna(""), strict=True))
    if with_rules:
        table = {tag: gold for (tag, gold), old in zip(table.items(), view.tags["maps_to"], strict=True) if gold != old}
        table = dict([OTHERS_BY_PENN]) | table
    # Other taggers' entries stay.
    pairs = tuple((tag, gold) for tag, gold in (dict(now if isinstance(now, tuple) else ()) | table).items() if gold)
    file = pd.DataFrame(pairs, columns=["Tag", "Maps to"]) if with_rules else edited[["Tag", "Maps to"]]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button("Use this table", on_click=_use, args=(PENN if pairs == (OTHERS_BY_PENN,) else pairs or None,))
        exhibits.download("Download the table", lambda: tables.to_csv(file), "tag-map.csv", type="tertiary")
