"""The Scores page's detail for a model with probabilities."""

from __future__ import annotations

import pandas as pd
import streamlit as st

from evalcore.analysis.common.scored import ScoredItems
from evalcore.analysis.scores import curves
from evalcore.analysis.scores.calibration import calibration
from evalcore.analysis.scores.models import ScoreResult
from evalcore.arrays import Ints
from evalcore.phrases import named
from evalcore.report.scores import calibration as calibration_report
from evalcore.report.scores import curves as report
from evalcore.ui import controls, exhibits, page, text
from evalcore.ui.panels.scores import thresholds


def probabilities(scored: ScoredItems, result: ScoreResult, model: str) -> None:
    _curves_and_threshold(scored, result, model)
    _confident_errors(scored, model)


def _curves_and_threshold(scored: ScoredItems, result: ScoreResult, model: str) -> None:
    study, areas = scored.study, result.models[model].areas
    hardest_first = sorted(areas, key=lambda label: areas[label]["average_precision"].value or 2)
    thresholds.setting(scored, model)
    label = controls.pick("Class, the hardest first", hardest_first, "curve class", width=320)
    text.figures(
        [
            text.figure("Average precision", areas[label]["average_precision"]),
            text.figure("ROC AUC: chance that an item of the class outscores another", areas[label]["roc_auc"]),
        ]
    )
    found = page.answer(curves.thresholds, study, model, label)
    if found is None:
        text.info(f"Gold has no scored item of the class {named(label)}, so it has no curves.")
        return
    lines = page.answer(curves.curves, study, label)
    left, right = st.columns(2)
    with left:
        text.heading("Precision against recall")
        exhibits.plot(report.precision_recall_plot(lines, study.models), "Precision-recall curve")
    with right:
        text.heading("ROC curve")
        exhibits.plot(report.roc_plot(lines, study.models), "ROC curve")
    first = " A model with repeats is drawn in its first." if any(source.repeat for source in study.predictions) else ""
    text.aside(f"Long curves are thinned for drawing; the areas use every item.{first}")
    text.heading("Try a threshold")
    exhibits.chart(report.threshold_chart(found), "Threshold")
    text.aside(report.best_threshold(found))
    _calibration(scored, model, label)
    exhibits.table(result.areas[result.areas["model"] == model].drop(columns="model"), "Areas under the curves")


def _calibration(scored: ScoredItems, model: str, label: str) -> None:
    text.heading("Can the probabilities be taken at their word?")
    found = page.answer(calibration, scored.study, model, label)
    if found is None:
        text.say("These scores do not lie between 0 and 1, so they are not probabilities.")
        return
    text.say(calibration_report.sentence(found))
    exhibits.chart(calibration_report.reliability_chart(found, scored.study.models), "Reliability diagram")
    row = exhibits.table(found.bins, "Reliability", selectable=True)
    if row is None:
        text.aside("Select a row to see its items.")
    else:
        exhibits.items(found.items_in(row), scored.describe, "Items of the bin")


def _confident_errors(scored: ScoredItems, model: str) -> None:
    text.heading("Confident errors")
    text.say("The errors that the model was surest of, first. Some may be errors in gold.")
    errors, sureness = page.answer(curves.confident_errors, scored.study, model)

    def describe(places: Ints) -> pd.DataFrame:
        frame = scored.describe(places)
        frame.insert(1, "score of the wrong label", sureness[places], allow_duplicates=True)
        return frame

    exhibits.items(errors, describe, "Most confident errors")
