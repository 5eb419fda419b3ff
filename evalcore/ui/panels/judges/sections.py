"""The Judges page's sections on the test and on a judge's habits."""

from __future__ import annotations

from functools import partial

import streamlit as st

from evalcore.analysis.judges.answers import describe_answers, describe_judged
from evalcore.analysis.judges.habits import judge_habits
from evalcore.analysis.judges.replacement import Replacement, lost_items
from evalcore.phrases import named
from evalcore.report.common import glossary
from evalcore.report.judges import habits as habits_report
from evalcore.report.judges import replacement as report
from evalcore.study.data import Study
from evalcore.ui import controls, exhibits, page, text


def allowance() -> None:
    hint, link = glossary.meaning("allowance"), controls.bound("epsilon")
    st.number_input("Allowance for cost", 0.0, 1.0, step=0.05, format="%g", help=hint, width=180, **link)


def annotators(study: Study, result: Replacement, model: str) -> None:
    text.say(glossary.meaning("alt_test"))
    text.say(report.advantage_sentence(result, model))
    rows = result.tests[model].annotators
    text.aside("The adjusted p is Benjamini and Yekutieli's. Select a row for the items that the annotator won.")
    if (row := exhibits.table(rows, "The test by annotator", selectable=True)) is not None:
        annotator = rows["annotator"][row]
        text.heading(f"Where {named(annotator)} is closer to the others than {named(model)} is")
        found = page.answer(lost_items, study, model, annotator)
        exhibits.items(found, partial(describe_judged, study, page.options()), "Items that the model lost")
    if len(result.tests) > 1:
        text.heading("All models")
        exhibits.table(result.verdicts, "The test of each model")


def habits(study: Study, result: Replacement, model: str) -> None:
    found = page.answer(judge_habits, study, model)
    text.figures(habits_report.figures(found))
    text.say(habits_report.answers_sentence(found))
    if len(found.answers):
        exhibits.chart(habits_report.answers_chart(found, list(result.tests)), "Use of each answer")
        with st.expander("As a table", type="compact"):
            exhibits.table(found.answers, "Use of each answer, as a table")
    lists = {
        "furthest": ("Furthest from people", habits_report.furthest_sentence(found), found.furthest),
        "unsteady": ("Changes between runs", habits_report.consistency_sentence(found), found.unsteady),
        "unread": ("Unread replies", habits_report.unread_sentence(found), found.unread),
    }
    titles = {key: title for key, (title, _, _) in lists.items()}
    title, sentence, items = lists[controls.switch("List", titles, "judges list")]
    text.say(sentence)
    if len(items):
        exhibits.items(items, partial(describe_answers, study, page.options()), title)
