"""The two kinds of folds that train nothing: re-splits of fixed predictions, and the folds in the files."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import streamlit as st

from evalcore.analysis.common.scored import ScoredItems
from evalcore.analysis.folds.fixed import score_given_folds, sweep_folds, usual_repeats
from evalcore.analysis.folds.plan import Plan, models_with_folds, plan_of
from evalcore.analysis.folds.result import FoldScores, leading_k
from evalcore.analysis.folds.training import training_items
from evalcore.report.folds import overview as report
from evalcore.report.folds.files import fold_files
from evalcore.study.data import Study
from evalcore.study.options import FoldOptions
from evalcore.ui import controls, exhibits, page, text
from evalcore.ui.panels.folds import parts
from evalcore.ui.visitors import workspace


def resplit(study: Study, scored: ScoredItems) -> None:
    if not scored.study.models:
        page.lacking("A re-split needs a model's predictions. Upload them as predictions.", sample_with="models")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model = controls.pick("Model", scored.study.models, "model", width=220)
        k_place = st.container(width="content")
        parts.split_control(scored)
        parts.seed_control(width=130)
        with controls.options_popover():
            controls.metric(scored)
            link = controls.bound("repeats", default=usual_repeats(scored))
            st.number_input("Splits for each k", 1, help="Each one shuffles anew.", **link)
            controls.scoring(scored)
    with k_place:
        parts.k_control(_k_in_force(scored))
    result = page.answer(sweep_folds, study)
    text.headline(report.headline(result, model))
    parts.figures(result, model)
    text.notes(result.notes)
    parts.clickable_folds(result, report.sweep_chart(result, model), report.sweep_caption(result))
    sections = _sections(result, model)
    if len(result.wins):
        sections = {"Which model wins": partial(_wins, result)} | sections
    controls.sections(sections, "resplit sections")


def given(study: Study, scored: ScoredItems) -> None:
    if not (models := models_with_folds(scored)):
        text.info(
            "Given folds need out-of-fold predictions: a model's file with a fold column (and a repeat column, if you "
            "repeated the split), or one output file for each fold."
        )
        text.heading("Cross-validate your own model")
        _own_model(study, scored)
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        model = controls.pick("Model", models, "model", width=220)
        controls.metric(scored)
        with controls.options_popover():
            controls.scoring(scored)
    result = page.answer(score_given_folds, study)
    text.headline(report.headline(result, model))
    parts.figures(result, model)
    text.notes(result.notes)
    parts.clickable_folds(result, report.folds_chart(result), "Each dot is one fold.")
    sections = _sections(result, model) | {"Cross-validate your own model": partial(_own_model, study, scored)}
    if len(result.pairs):
        sections = {"Test between models": partial(_test, result)} | sections
    controls.sections(sections, "given sections")


def _k_in_force(scored: ScoredItems) -> int:
    if ks := page.options().k:
        return leading_k(ks)
    with page.explained():
        return plan_of(scored, page.options().changed(repeats=1)).ks[0]


def _sections(result: FoldScores, model: str) -> dict[str, Callable[[], object]]:
    return {
        "Fold by fold": partial(parts.fold_table, result, model),
        "Classes by fold": partial(parts.classes_by_fold, result, model),
        "Pooled and mean": partial(parts.summary_table, result),
        "The split": partial(parts.the_split, result, model),
    }


def _wins(result: FoldScores) -> None:
    exhibits.chart(report.wins_chart(result), "Folds won")
    text.aside(
        "How often each model would have come first on a test set of that size; the gap to 100% is ties. This is no "
        "significance test: Compare has one."
    )
    with st.expander("As a table", type="compact"):
        exhibits.table(result.wins, "Folds won, as a table")


def _test(result: FoldScores) -> None:
    text.aside(
        "Nadeau and Bengio's corrected t-test on the differences between two models' folds. It allows for the overlap "
        "of the training sets, which a plain t-test ignores. The adjusted p is Holm's, over all pairs; the intervals "
        "are not adjusted."
    )
    if result.pairs["difference"].notna().any():
        exhibits.chart(report.pairs_chart(result), "Differences between models")
    exhibits.table(result.main_tables()["Corrected t-test"], "Corrected t-test")


def _own_model(study: Study, scored: ScoredItems) -> None:
    text.say(
        "Download a training and a test file for each fold. Train your model on each training file and run it on the "
        "matching test file. Then upload all its outputs together as predictions, named like mymodel_fold1, "
        "mymodel_fold2 and so on: they stack back as the folds of one model."
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        parts.k_control(_k_in_force(scored))
        parts.split_control(scored)
        parts.seed_control(width=130)
        plan = page.answer(_one_split, study)
        make = partial(fold_files, plan, workspace().outcome().readable)
        exhibits.download("Download training and test files", make, "folds.zip", type="primary")
    text.notes(plan.notes)


def _one_split(study: Study, options: FoldOptions) -> Plan:
    k = leading_k(options.k) if options.k else None
    return plan_of(training_items(study, options), options.changed(k=k, repeats=1))
