"""Do the annotators agree?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from evalcore.analysis.agreement.coefficients import Agreement, measure_agreement
from evalcore.analysis.agreement.spans import marks_spans, measure_span_agreement
from evalcore.phrases import percent
from evalcore.report.agreement import sentences as words
from evalcore.report.agreement.charts import coefficients_chart
from evalcore.study.data import Study
from evalcore.ui import controls, exhibits, page, text
from evalcore.ui.panels.agreement import annotators as agreement_annotators
from evalcore.ui.panels.agreement import labels as agreement_labels
from evalcore.ui.panels.agreement import ratings as agreement_ratings
from evalcore.ui.panels.agreement import settings as agreement_settings
from evalcore.ui.panels.agreement import steps as agreement_steps
from evalcore.ui.panels.codebook import overviews
from evalcore.ui.panels.codebook import rounds as codebook_rounds
from evalcore.ui.panels.spans import agreement as span_agreement

study = overviews.begin_agreement()
if page.answer(marks_spans, study):
    with st.container(horizontal=True, vertical_alignment="bottom"):
        levels = {"entities": "By entity", "tokens": "By token"}
        if by_span := study.space.has_spans or controls.switch("Level", levels, "agreement level") == "entities":
            span_agreement.leave_out(study)
    if by_span:
        span_agreement.draw(page.answer(measure_span_agreement, study))
        st.stop()
agreement_settings.draw(study)
result = page.answer(measure_agreement, study)

text.headline(words.on_labels(result))
codebook_rounds.aside(study)
if result.paradox:
    text.info(result.paradox)
text.notes(note for note in result.notes if note.code != "kappa-paradox")
text.figures(
    [
        text.figure(result.title("observed"), result.coefficients["observed"], share=True),
        ("Agreement by chance", percent(result.chance), "If they guessed, with these habits"),
        text.figure(result.title(result.lead), result.estimate),
        ("Landis and Koch's band", *words.bands_spanned(result)),
    ]
)
if words.has_coefficients(result):
    exhibits.chart(coefficients_chart(result), "Agreement coefficients")
text.aside(f"{words.why_it_fits(result)} {words.BANDS_CAVEAT}")

sections: dict[str, Callable[[Study, Agreement], None]] = {
    "By class": agreement_labels.by_class,
    "By annotator": agreement_annotators.by_annotator,
    "Pairs": agreement_annotators.pairs,
    "Disputed items": agreement_labels.disputed,
    "Step by step": agreement_steps.worked_kappa,
    "What if": agreement_labels.what_if,
    "Planning": agreement_steps.planning,
    "All coefficients": agreement_steps.all_coefficients,
}
if result.settings["scale"] != "nominal":
    sections = {"ICC and bias": agreement_ratings.iccs_and_bias, **sections}
if result.measured:
    del sections["By class"], sections["Step by step"], sections["What if"]
if len(study.rounds) > 1:
    sections = {"Rounds": codebook_rounds.of_question, **sections}
controls.sections({title: partial(draw, study, result) for title, draw in sections.items()}, "agreement sections")
