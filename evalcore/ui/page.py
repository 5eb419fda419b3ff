"""The opening that all analysis pages share: the question, what is in force, and what to do when data is lacking."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, NoReturn, TypeVar

import streamlit as st

from evalcore.analysis.common.scored import ScoredItems, scored_items
from evalcore.report.common.in_force import in_force
from evalcore.study.data import Study
from evalcore.study.notes import InputError
from evalcore.ui import text
from evalcore.ui.places import page_path
from evalcore.ui.samples import samples
from evalcore.ui.visitors import workspace
from evalcore.ui.wording import as_control

T = TypeVar("T")

_LACKING = {
    "annotators": "This page needs the labels of two or more people on the same items. Upload them as people's labels.",
    "models": "This page needs a model's predictions, and gold or people's labels to score them against.",
    "gold": "This page needs gold or people's labels.",
    "tokens": "This page needs files with a token and a tag on each line: gold, and a tagger's output.",
}


def begin(question: str, *, needs: str, quietly: bool = False) -> Study:
    """Return the study, and unless `quietly` draw the question and what is in force. Stops if it lacks `needs`."""
    if not quietly:
        st.title(question, anchor=False)
    with explained():
        study = workspace().study()
    if study is None or not has(study, needs):
        lacking(_LACKING[needs], sample_with="models" if needs == "gold" else needs)
    if not quietly:
        st.html(text.block("aside ev-in-force", in_force(study, with_gold=needs != "annotators")))
    return study


def has(study: Study, needs: str) -> bool:
    has_gold = study.gold is not None or len(study.judgments) > 0
    n_models = len(study.predictions) + len(study.undecided)
    return {
        "annotators": study.judgments.annotator is None or len(study.annotators) + len(study.undecided) > 1,
        "gold": has_gold or bool(study.undecided),
        "models": n_models > 0 if has_gold else bool(study.undecided) and n_models > 1,
        "tokens": study.tokens is not None,
    }[needs]


def lacking(what: str, *, sample_with: str) -> NoReturn:
    """Say what to upload, offer a sample that has it, and stop."""
    text.info(what)
    sample, mine = next(sample for sample in samples() if sample_with in sample.has), workspace()
    with st.container(horizontal=True, vertical_alignment="center"):
        st.page_link(page_path("data"), label="Add files", icon=":material/upload:")
        label, place = f"Open the sample: {sample.title}", st.container(width="content")
        if not mine.is_empty():
            place, label = place.popover(label), "Replace my files"
            place.caption("The sample takes the place of your files and adjudications. Save the study to keep them.")
        place.button(label, on_click=sample.open_in, args=(mine,), key="offered sample")
    st.stop()


@contextmanager
def explained() -> Iterator[None]:
    """Show an InputError as a plain message, and stop the page."""
    try:
        yield
    except InputError as error:
        text.error(error.note.worded(as_control))
        st.page_link(page_path("data"), label="Check the files on the Data page", icon=":material/table_view:")
        st.stop()


def answer(analysis: Callable[..., T], study: Study, *arguments: Hashable, **options: Hashable) -> T:
    """`analysis(study, ...)` under the choices as they stand now, computed once for this data."""
    choices = workspace().choices
    numbers_from = replace(choices, skip_slides=(), slide_notes=())
    key = (analysis.__module__, analysis.__qualname__, numbers_from, arguments, tuple(options.items()))

    def work() -> Any:
        with st.spinner("Computing…", show_time=True):
            return analysis(study.under(choices), *arguments, **options)

    with explained():
        found: T = study.remember(key, work)
    return found


def scored(study: Study, *, need_models: bool = True) -> ScoredItems:
    """The scored items under the choices as they stand now."""
    with explained():
        return scored_items(study.under(workspace().choices), need_models=need_models)
