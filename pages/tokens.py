"""Is it the tokenizer, the tagset or the tagger?"""

from collections.abc import Callable

import streamlit as st

from evalcore.analysis.common.sources import supports
from evalcore.analysis.tokens.causes import scored_tokens
from evalcore.analysis.tokens.diagnosis import diagnose_tokens
from evalcore.report.tokens import overview as report
from evalcore.ui import controls, exhibits, page, text
from evalcore.ui.panels.tokens import lists as tokens_lists
from evalcore.ui.panels.tokens import tagset as tokens_tagset

study = page.begin("tokens")
if not supports(study, "models"):
    text.notes(study.notes)
    page.lacking("This page needs a tagger's output beside gold: a token and a tag on each line.", sample_with="tokens")
with page.explained():
    scored = scored_tokens(study, page.options())
model = controls.pick("Tagger", scored.study.models, "model", width=320, label_visibility="collapsed")

result = page.answer(diagnose_tokens, study)
text.headline(report.headline(result, model))
if model in result.unmapped:
    with st.container(horizontal=True):
        tokens_tagset.offers(study, model, key="top")
text.figures([text.figure("Accuracy", result.accuracy[model], share=True), *report.cards(result, model)])
text.notes(result.notes)

exhibits.chart(report.losses_chart(result), "Lost accuracy")
several = " The detail below is of the first repeat." if len(scored.study.repeats_of(model)) > 1 else ""
text.aside(report.RULE + several)

parts: dict[str, Callable[[], object]] = {"Sentences": lambda: tokens_lists.sentences(study, model)}
if result.entity_f1:
    parts["Entities"] = lambda: tokens_lists.entities(study, model)
parts |= {
    "Splits and merges": lambda: tokens_lists.differences(study, model),
    "Mistagged words": lambda: tokens_lists.mistagged(study, model),
    "Tagset": lambda: tokens_tagset.tagset(study, result, model),
    "Unknown words": lambda: tokens_lists.unknown(study, model),
    "Repairs": lambda: tokens_lists.repairs(result),
    "All taggers": lambda: tokens_lists.all_taggers(result),
}
controls.sections(parts, "tokens sections")
