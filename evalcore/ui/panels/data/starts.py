"""Ways to start without files of one's own: samples and templates."""

from __future__ import annotations

from functools import partial

import pandas as pd
import streamlit as st

from evalcore.report.common.tables import to_csv
from evalcore.ui import exhibits, text
from evalcore.ui.panels.data.landing import open_sample
from evalcore.ui.panels.data.zones import closing_warning
from evalcore.ui.samples import samples
from evalcore.ui.workspace import Workspace

_TEXTS = ["Loved it", "Never again", "Not for me"]
TEMPLATES = {
    "annotators-wide.csv": (
        "A column for each annotator",
        "Leave a cell empty where someone skipped the item. The text is optional.",
        {
            "id": ["a1", "a2", "a3"],
            "text": _TEXTS,
            "annotator_1": ["positive", "negative", "negative"],
            "annotator_2": ["positive", "negative", ""],
            "annotator_3": ["positive", "negative", "positive"],
        },
    ),
    "annotators-long.csv": (
        "A row for each judgment",
        "Best for a crowd, where each person labels only some of the items.",
        {
            "id": ["a1", "a1", "a2", "a2", "a3", "a3"],
            "annotator": ["A", "B", "A", "C", "B", "C"],
            "label": ["positive", "positive", "negative", "negative", "negative", "positive"],
        },
    ),
    "gold.csv": (
        "Gold",
        "Without it, gold is the annotators' majority.",
        {"id": ["a1", "a2", "a3"], "gold": ["positive", "negative", "negative"]},
    ),
    "predictions.csv": (
        "A column for each model",
        "Or a file for each. Rows are joined by id, so their order does not matter.",
        {
            "id": ["a1", "a2", "a3"],
            "model_a": ["positive", "negative", "positive"],
            "model_b": ["positive", "negative", "negative"],
        },
    ),
}


def sample_cards(mine: Workspace) -> None:
    closing_warning(mine, "Opening a sample")
    for start in range(0, len(samples()), 3):
        for column, sample in zip(st.columns(3), samples()[start : start + 3], strict=False):
            with column, st.container(border=True, gap="xsmall", height="stretch"):
                key, icon = f"sample {sample.name}", ":material/play_arrow:"
                st.button(sample.title, icon=icon, key=key, on_click=open_sample, args=(mine, sample))
                text.say(sample.summary)
                with st.expander("Where it comes from", type="compact"):
                    text.aside(sample.origin)


def templates() -> None:
    text.say(
        "Most files work as they are: CSV, Excel, JSON, CoNLL, and the exports of MTurk, Toloka, Label Studio, "
        "Prodigy and doccano. To start afresh, fill in one of these."
    )
    cells = [*st.columns(2), *st.columns(2)]
    for cell, (name, (title, hint, columns)) in zip(cells, TEMPLATES.items(), strict=True):
        with cell, st.container(border=True, gap="xsmall", height="stretch"):
            st.html(f"<b>{title}</b>{text.block('aside', hint)}")
            st.dataframe(pd.DataFrame(columns).head(3), hide_index=True)
            exhibits.download(name, partial(to_csv, pd.DataFrame(columns)), name, type="tertiary")
