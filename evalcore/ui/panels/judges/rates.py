"""The Judges page's section on corrected rates."""

from __future__ import annotations

from functools import partial

import streamlit as st

from evalcore.analysis.common.slicing import slice_columns
from evalcore.analysis.judges.answers import describe_answers
from evalcore.analysis.judges.prevalence import Prevalence, corrected_items, estimate_prevalence
from evalcore.phrases import named
from evalcore.report.common import glossary
from evalcore.report.judges import prevalence as report
from evalcore.study.data import Study
from evalcore.ui import controls, exhibits, page, text

_MEAN = "(the mean rating)"
_NO_SLICES = "(none)"


def section(study: Study, model: str, *, leads: bool) -> None:
    """`leads` says that the page has already opened with its sentence, notes and chart."""
    result = page.answer(estimate_prevalence, study)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        label = _pick_label(result, model)
        hint = "From one end of the 95% interval to the other: 0.05 is 5 points of a share."
        link = controls.bound("width", default=result.whole.rates[model][label].width)
        st.number_input("Width to reach", 0.001, step=0.01, format="%g", help=hint, width=170, **link)
        columns = slice_columns(study)
        by = controls.pick("By slice", [_NO_SLICES, *columns], "judges slice", width=220) if columns else None
    if not leads or label != report.telling_label(result, model):
        text.say(report.rate_sentence(result, model, label))
        exhibits.chart(report.rates_chart(result, model, label), "The rate, three ways")
    text.say(report.width_sentence(result, model, label))
    text.aside(glossary.defined("corrected_rate"))
    if by and by != _NO_SLICES:
        result = page.answer(estimate_prevalence, study, by)
    if not leads or result.by:
        text.notes(note for note in result.notes if note not in study.notes)
    if result.slices:
        exhibits.chart(report.slices_chart(result, model, label), "Corrected rates by slice")
    with st.expander("As tables", type="compact"):
        exhibits.table(result.rates, "Corrected rates of each model")
        if result.slices:
            exhibits.table(result.by_slice, "Corrected rates of each slice")
    text.heading(f"Where people and {named(model)} differ" + ("" if label is None else f" about {named(label)}"))
    found = page.answer(corrected_items, study, model, label)
    exhibits.items(found, partial(describe_answers, study, page.options()), "Items behind the correction")


def _pick_label(result: Prevalence, model: str) -> str | None:
    first = report.telling_label(result, model)
    labels = {_MEAN if label is None else label: label for label in (first, *result.labels)}
    return labels[controls.pick("Estimate", list(labels), "judges label", width=240)]
