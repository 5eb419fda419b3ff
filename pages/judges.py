"""Can this model stand in for people, and what is the true rate?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from evalcore.analysis.judges.prevalence import MOST_CLASSES, estimate_prevalence, has_unlabelled
from evalcore.analysis.judges.replacement import judge_replacement
from evalcore.analysis.summary.answers import judge_in_focus
from evalcore.phrases import named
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
    focus = judge_in_focus(study, page.options(), result)
    model = controls.pick("Model", result.ranking, "judges model", default=focus, width=260)

test = result.tests[model]
tested = len(test.annotators) > 0
partly_labelled = page.answer(has_unlabelled, study)
has_rates = not study.space.has_spans and (result.rated or len(study.labels) <= MOST_CLASSES)
rates_lead = not tested and (partly_labelled or has_rates)
parts: dict[str, Callable[[], object]] = {}
if rates_lead:
    found = page.answer(estimate_prevalence, study)
    untested = f"Whether {named(model)} can stand in for people cannot be tested on these files."
    text.headline(f"{untested} {rates_report.headline(found, model)}", terms=("alt_test", "corrected_rate", "interval"))
    text.aside(f"Why not: {test.reason}.")
    text.notes(found.notes)
    exhibits.chart(rates_report.rates_chart(found, model, rates_report.telling_label(found, model)), "Corrected rates")
else:
    evidence = report.evidence_sentence(result, model)
    second = rates_report.headline(page.answer(estimate_prevalence, study), model) if partly_labelled else evidence
    terms = ("alt_test", "allowance", "corrected_rate", "interval")
    text.headline(f"{report.answer_sentence(result, model)} {second}".strip(), terms=terms)
    text.notes(result.notes)
    if tested:
        with top:
            sections.allowance()
        exhibits.chart(report.contests_chart(result), "Models against annotators")
        text.aside(f"{report.contests_caption(result)} {evidence if partly_labelled else ''}")
        parts["Each annotator"] = partial(sections.annotators, study, result, model)

parts["True rate"] = partial(rates.section, study, model, leads=rates_lead)
parts["Habits"] = partial(sections.habits, study, result, model)
if result.people and not result.measured:
    parts["Agreement beside people"] = partial(people.section, study, result, model)
controls.sections(parts, "judges sections")
