"""How good is this model, class by class?"""

from collections.abc import Callable

import streamlit as st

from evalcore.analysis.common.metric import metric_title
from evalcore.analysis.scores.models import score_models
from evalcore.phrases import percent, quoted
from evalcore.report.scores import overview as report
from evalcore.ui import controls, exhibits, page, scale, text
from evalcore.ui.panels.codebook import overviews
from evalcore.ui.panels.scores import classes as scores_classes
from evalcore.ui.panels.scores import curves as scores_curves
from evalcore.ui.panels.scores import ratings as scores_ratings

study = overviews.begin_scores()
top = st.container(horizontal=True, vertical_alignment="bottom")
first = top.container(width="content")
scale.draw(study, top)
scored = page.scored(study)
with first:
    model = controls.pick("Model", scored.study.models, "model", width=320, label_visibility="collapsed")
with top, controls.options_popover():
    controls.scoring(scored)

result = page.answer(score_models, study)
if scored.rated:
    scores_ratings.draw(scored, result, model)
    st.stop()
scores = result.models[model]
metrics, main = scores.sheet.metrics, scores.entities or scores.sheet

text.headline(report.headline(result, model))
if result.has_spans:
    titles = {"micro-f1": "Entity F1", "micro-precision": "Precision", "micro-recall": "Recall", "macro-f1": "Macro F1"}
    text.figures([text.figure(title, main.metrics[name]) for name, title in titles.items()])
else:
    accuracy = text.figure("Exact match" if result.has_sets else "Accuracy", metrics["accuracy"], share=True)
    baseline = ("Baseline", percent(result.baseline.value), f"always answering {quoted(result.baseline_label)}")
    if scores.entities:
        text.figures([text.figure("Entity F1", scores.entities.metrics["micro-f1"]), accuracy, baseline])
    else:
        averages = ["macro-f1", "micro-f1" if result.has_sets or scores.alignment else "weighted-f1"]
        text.figures([accuracy, baseline, *(text.figure(metric_title(m, capital=True), metrics[m]) for m in averages)])
text.notes(result.notes)

exhibits.chart(report.classes_chart(main), "Scores by class")
cut = f" The chart shows the {report.MOST_CLASSES} largest classes." if len(main.classes) > report.MOST_CLASSES else ""
text.aside(report.weakest_class(main) + cut)
if any(source.tokens for source in scored.study.repeats_of(model)):
    text.aside(report.token_rule(result))

matrix = "Missed labels" if result.has_sets else "Confusion matrix"
parts: dict[str, Callable[[], object]] = {
    matrix: lambda: scores_classes.confusion_matrix(scored, result, model),
    "Table": lambda: scores_classes.class_table(scores.sheet, "Scores by class"),
    "One class against the rest": lambda: scores_classes.one_against_the_rest(scored, result, model),
    "Commonest confusions": lambda: scores_classes.commonest_confusions(scored, result, model),
}
if result.has_spans:
    del parts["One class against the rest"]
elif scores.entities:
    parts["Entities"] = lambda: scores_classes.entities(result, model)
if scores.areas:
    parts["Curves and threshold"] = lambda: scores_curves.curves_and_threshold(scored, result, model)
    parts["Confident errors"] = lambda: scores_curves.confident_errors(scored, model)
parts["All models"] = lambda: exhibits.table(report.summary_table(result), "Scores of all models")
controls.sections(parts, "scores sections")
