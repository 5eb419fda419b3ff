"""The controls and sections that the three kinds of folds share."""

from __future__ import annotations

from collections.abc import Mapping
from functools import partial
from typing import Any

import streamlit as st

from evalcore.analysis.common.metric import metric_title
from evalcore.analysis.common.scored import ScoredItems
from evalcore.analysis.folds import detail as folds_detail
from evalcore.analysis.folds.plan import default_split
from evalcore.analysis.folds.result import FoldScores, Run
from evalcore.phrases import counted, decimal, quoted
from evalcore.report.common.style import MOST_ROWS, Chart
from evalcore.report.common.tables import to_csv
from evalcore.report.folds import overview as report
from evalcore.study.result import Estimate
from evalcore.ui import controls, exhibits, text
from evalcore.ui.visitors import workspace


def k_control(default: int) -> None:
    mine, key = workspace(), "choice k, one"
    st.session_state[key] = default
    st.number_input("Folds, k", 2, 1000, key=key, on_change=lambda: mine.choose(k=st.session_state[key]), width=140)


def split_control(scored: ScoredItems, name: str = "split") -> None:
    titles = {"shuffled": "Shuffled", "stratified": "Stratified by class"}
    if scored.groups is not None:
        titles["grouped"] = f"Grouped by {scored.unit}" if scored.unit != "group" else "Grouped"
    meaning = (
        "Stratified folds have equal shares of each class. A grouped split keeps each document or author in one "
        "fold, and needs a group column. File order shows drift. A sentence is never split."
    )
    titles["ordered"] = "In file order"
    controls.select("Split", name, titles, default=default_split(scored), help=meaning, width=220)


def seed_control(**options: Any) -> None:
    st.number_input("Seed", 0, help="One seed always gives the same folds.", **controls.bound("seed"), **options)


def figures(result: FoldScores, model: str) -> None:
    row = result.leading.set_index("model").loc[model]
    pooled = Estimate.of(row["pooled"], row["pooled_low"], row["pooled_high"], reason="")
    text.figures(
        [
            text.figure(f"Pooled {metric_title(result.metric)}", pooled),
            ("Mean of folds", decimal(row["mean"]), f"{counted(row['folds'], 'fold')} at k = {row['k']:.0f}"),
            ("Spread of folds (SD)", decimal(row["sd"]), f"from {decimal(row['lowest'])} to {decimal(row['highest'])}"),
        ]
    )


def clickable_folds(result: FoldScores, picture: Chart, caption: str) -> None:
    """The main chart, and under it the fold that was clicked."""
    picked = exhibits.chart(picture, f"Scores of folds, {result.mode}", clickable=True)
    text.aside(f"{caption} Click a dot to open its fold.")
    if picked:
        _open(result, picked, "clicked")


def _open(result: FoldScores, fold: Mapping[str, Any], name: str) -> None:
    model, k, repeat, title = str(fold["model"]), int(fold["k"]), str(fold["repeat"]), str(fold["fold"])
    if (
        repeat not in (repeats := result.repeats(model, k))
        or title not in (run := result.run(model, k, repeat)).split.names
    ):
        return
    opened = folds_detail.open_fold(run, title)
    with st.container(border=True):
        text.heading(f"{quoted(model)} in fold {title} of {k}" + (f", repeat {repeat}" if len(repeats) > 1 else ""))
        size = counted(len(opened.places), run.scored.noun)
        text.say(f"{metric_title(result.metric, capital=True)} is {opened.score.text()} on its {size}.")
        views = ({"classes": "Classes"} if result.classes else {}) | {"errors": "Errors", "all": "All items"}
        view = controls.switch("Show", views, f"{name} view")
        if view == "classes":
            exhibits.table(opened.classes, f"Classes of the {name} fold")
        else:
            found = opened.errors if view == "errors" else opened.places
            exhibits.items(found, run.scored.describe, f"Items of the {name} fold")


def fold_table(result: FoldScores, model: str) -> None:
    rows = result.scores[result.scores["model"] == model]
    rows = rows[rows["k"] == result.k] if result.mode == "resplit" else rows
    text.aside("Select a row to open its fold.")
    if (row := exhibits.table(rows, f"Folds, {result.mode}", selectable=True)) is not None:
        _open(result, rows.iloc[row].to_dict(), "selected")


def summary_table(result: FoldScores) -> None:
    text.aside(
        "The pooled score counts all folds together, and is the one to quote. The mean of folds drifts from it when "
        "folds are too small to hold every class."
    )
    exhibits.table(result.summary, "Pooled score and mean of folds")


def _pick_run(result: FoldScores, model: str) -> tuple[int, Run]:
    k = result.k_of(model)
    repeats = result.repeats(model, k)
    repeat = controls.pick("Repeat", repeats, "folds repeat", width=160) if len(repeats) > 1 else repeats[0]
    return k, result.run(model, k, repeat)


def classes_by_fold(result: FoldScores, model: str) -> None:
    if not result.classes:
        text.aside(
            f"{metric_title(result.metric, capital=True)} has no classes. An average of precision, recall or F1 has."
        )
        return
    k, run = _pick_run(result, model)
    cells = folds_detail.classes_by_fold(result, run, MOST_ROWS)
    picked = exhibits.chart(report.classes_chart(cells), "Classes by fold", clickable=True)
    cut = max(len(result.classes) - MOST_ROWS, k - folds_detail.MOST_FOLDS_DRAWN) > 0
    text.aside(
        f"Each class's F1 for {quoted(model)}. A cross marks a class that the fold's gold lacks. Click a cell for its "
        "items." + (f" At most {MOST_ROWS} classes and {folds_detail.MOST_FOLDS_DRAWN} folds are drawn." if cut else "")
    )
    if picked and picked["column"] in run.split.names and picked["row"] in result.classes:
        text.heading(f"{quoted(picked['row'])} in fold {picked['column']}, as gold or as prediction")
        found = folds_detail.class_items(result, run, picked["column"], picked["row"])
        exhibits.items(found, run.scored.describe, "Items of a class in a fold")
    with st.expander("As a table", type="compact"):
        exhibits.table(cells, "Classes by fold, as a table")


def the_split(result: FoldScores, model: str) -> None:
    k, run = _pick_run(result, model)
    picture = folds_detail.split_picture(run.split)
    exhibits.chart(report.split_chart(picture, run.scored.noun, trains=result.mode != "resplit"), "The split")
    shaded = (
        " Where a stretch of the file is only partly tested, the mark is paler." if picture["share"].lt(1).any() else ""
    )
    text.aside(f"Every {run.scored.noun} is tested in exactly one fold.{shaded}")
    exhibits.download("Download fold assignments", partial(_assignments, result, model, k), "fold-assignments.csv")


def _assignments(result: FoldScores, model: str, k: int) -> bytes:
    return to_csv(folds_detail.assignments(result, model, k))
