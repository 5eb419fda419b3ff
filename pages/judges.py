"""Can this model stand in for people, and what is the true rate?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from evalcore.analysis.judges.prevalence import estimate_prevalence, has_unlabelled
from evalcore.analysis.judges.replacement import judge_replacement
from evalcore.report.judges import prevalence as rates_report
from evalcore.report.judges import replacement as report
from evalcore.ui import controls, exhibits, page, scale, text
from evalcore.ui.panels.judges import people, rates, sections

study = page.begin("judges")
top = st.container(horizontal=True, vertical_alignment="bottom")
first = top.container(width="content")
scale.draw(study, top)
result = page.answer(judge_replacement, study)
with first:
    model = controls.pick("Model", result.ranking, "judges model", width=260)

test = result.tests[model]
tested = len(test.annotators) > 0
partly_labelled = page.answer(has_unlabelled, study)
rates_lead = partly_labelled and not tested
parts: dict[str, Callable[[], object]] = {}
if rates_lead:
    found = page.answer(estimate_prevalence, study)
    text.headline(rates_report.headline(found, model))
    text.notes(found.notes)
    exhibits.chart(rates_report.rates_chart(found, model, rates_report.telling_label(found, model)), "Corrected rates")
    text.aside(report.answer_sentence(result, model))
else:
    text.headline(report.answer_sentence(result, model))
    if evidence := report.evidence_sentence(result, model):
        text.say(evidence)
    if partly_labelled:
        text.say(rates_report.headline(page.answer(estimate_prevalence, study), model))
    if tested:
        with top:
            sections.allowance()
        text.figures(report.figures(result, model))
    text.notes(result.notes)
    if tested:
        exhibits.chart(report.contests_chart(result), "Models against annotators")
        text.aside(report.contests_caption(result))
        parts["Each annotator"] = partial(sections.annotators, study, result, model)

parts["True rate"] = partial(rates.section, study, model, leads=rates_lead)
parts["Habits"] = partial(sections.habits, study, result, model)
if result.people and not result.measured:
    parts["Agreement beside people"] = partial(people.section, study, result, model)
controls.sections(parts, "judges sections")
