"""Sentences and charts for a model's ratings."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from evalcore.analysis.common.metric import metric_title
from evalcore.analysis.scores.models import ScoreResult
from evalcore.analysis.scores.ratings import Scatter
from evalcore.phrases import counted, decimal, quoted
from evalcore.report.common import style
from evalcore.report.common.deferred import alt

MEANINGS = {
    "spearman": "how alike the model and people rank the items, from −1 to 1",
    "kendall": "the share of pairs of items ordered alike, minus that ordered oppositely",
    "pearson": "how closely the two ratings lie on a straight line, from −1 to 1",
    "mae": "how far the model is off, on average",
    "rmse": "how far the model is off, with large errors weighing more",
    "bias": "the model's mean rating minus people's",
    "weighted-kappa": "agreement beyond chance, with far misses weighing more",
    "within-one": "the share of items on which the model is at most one step off",
}


def headline(result: ScoreResult, model: str | None = None) -> str:
    """About one model; by default the only one, or the range of all."""
    errors = {name: own["mae"].value for name, own in result.ratings.items() if own["mae"].value is not None}
    items, (answer, baseline) = counted(result.items, result.noun), result.constant
    constant = f"Always answering {answer:.4g} would be off by {decimal(baseline, 2)}."
    if model is None and len(errors) > 1:
        best, *_, worst = sorted(errors, key=errors.__getitem__)
        ends = (f"{decimal(errors[name], 2)} ({quoted(name)})" for name in (best, worst))
        return f"On {items}, the models are off by {' to '.join(ends)} on average. {constant}"
    model = model or next(iter(errors or result.ratings))
    if model not in errors:
        return f"{quoted(model)} gave no rating to any of the {items}."
    return (
        f"On {items}, {quoted(model)} is off by {decimal(errors[model], 2)} on average{lean(result, model)}. {constant}"
    )


def lean(result: ScoreResult, model: str) -> str:
    """A clause on a bias whose interval excludes zero; else empty."""
    bias = result.ratings[model]["bias"]
    if bias.value is None or bias.low is None or bias.high is None or bias.low <= 0 <= bias.high:
        return ""
    return f", and rates {decimal(abs(bias.value), 2)} too {'high' if bias.value > 0 else 'low'}"


def scores_table(result: ScoreResult, model: str) -> pd.DataFrame:
    return pd.DataFrame(
        {"metric": metric_title(metric, capital=True)}
        | found.cells()
        | {"meaning": found.reason or MEANINGS[metric][0].upper() + MEANINGS[metric][1:]}
        for metric, found in result.ratings[model].items()
    )


def scatter_chart(found: Scatter, model: str, models: Sequence[str]) -> alt.LayerChart:
    """The model against people: a dot's area is its items. A click gives `cell`."""
    cells, colour = found.cells.reset_index(names="cell"), style.model_colours(models)[model]
    ends = [float(cells[["gold", "rating"]].min().min()), float(cells[["gold", "rating"]].max().max())]
    scale = alt.Scale(domain=ends, padding=28, nice=False, zero=False)
    # Only numbers enter the expression; the steps' names are users' text, and the caption gives them.
    whole = ends[1] - ends[0] <= 20 and not (cells["rating"] % 1).any()
    axis = alt.Axis(tickMinStep=1, format="d", grid=True) if whole else alt.Axis(tickCount=8, grid=True)
    x = alt.X("gold:Q", title="People's rating (gold)", scale=scale, axis=axis)
    y = alt.Y("rating:Q", title="The model's rating", scale=scale, axis=axis)
    picked = alt.selection_point(name=style.CELL, fields=["cell"], toggle=False)
    largest = 2200 if cells["gold"].nunique() <= 11 else 420
    dots = alt.Chart(cells).mark_circle(color=colour, cursor="pointer")
    dots = dots.add_params(picked).encode(
        x,
        y,
        size=alt.Size("items:Q", scale=alt.Scale(range=[14, largest]), legend=None),
        opacity=alt.when(picked).then(alt.value(0.7)).otherwise(alt.value(0.2)),
        tooltip=[alt.Tooltip(f"{name}:Q", format=",.4~g") for name in ("gold", "rating", "items")],
    )
    equal = alt.Chart(pd.DataFrame({"gold": ends, "rating": ends})).mark_line(color=style.NEUTRAL, strokeDash=[4, 3])
    means = alt.Chart(found.means).mark_line(color=colour, strokeWidth=2.5)
    return alt.LayerChart(layer=[equal.encode(x, y), means.encode(x, y), dots], height=420)


def scatter_caption(found: Scatter) -> str:
    said = (
        "A larger dot holds more items; click one for them. On the dashed line the model equals people, and the solid "
        "line is its mean rating."
    )
    steps = ", ".join(f"{number:g} is {quoted(name)}" for number, name in found.names.items())
    return f"{said} On the axes, {steps}." if steps else said
