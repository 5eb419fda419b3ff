"""The reliability diagram, and what it says."""

from __future__ import annotations

from collections.abc import Sequence

import pandas as pd

from evalcore.analysis.scores.calibration import Calibration
from evalcore.phrases import counted, decimal, named, percent
from evalcore.report.common import style
from evalcore.report.common.deferred import alt


def sentence(found: Calibration) -> str:
    """The Brier score, and the bin whose interval misses its promise by most."""
    score = (
        f"The Brier score for {named(found.label)} is {found.brier.text()}: 0 is perfect, and always giving the "
        f"class's share scores {decimal(found.guessing)}."
    )
    bins = found.bins
    miss = pd.concat([bins["observed_low"] - bins["promised"], bins["promised"] - bins["observed_high"]], axis=1).max(
        axis=1
    )
    if miss.max() <= 0:
        return f"{score} In every bin, the probability lies within the interval of what happened."
    worst = bins.loc[miss.idxmax()]
    return (
        f"{score} It is furthest off where it says about {percent(worst['promised'], 0)}: of those "
        f"{counted(worst['items'], 'item')}, {percent(worst['observed'], 0)} are {named(found.label)}."
    )


def reliability_chart(found: Calibration, models: Sequence[str]) -> alt.LayerChart:
    """Points on the diagonal are probabilities that come true as often as they say."""
    colour, scale, axis = (
        style.model_colours(models)[found.model],
        alt.Scale(domain=[0, 1]),
        alt.Axis(format="%", tickCount=6),
    )
    x = alt.X("promised:Q", title="The model's mean probability in the bin", scale=scale, axis=axis)
    title = "Share that is of the class"
    y = alt.Y("observed:Q", title=title, scale=scale, axis=axis)
    base = alt.Chart(found.bins).encode(x)
    diagonal = alt.Chart(pd.DataFrame({"promised": [0, 1], "observed": [0, 1]})).encode(x, y)
    tooltip = [
        alt.Tooltip("probability:N"),
        alt.Tooltip("items:Q", format=","),
        alt.Tooltip("observed:Q", format=".1%"),
    ]
    layers = [
        diagonal.mark_line(color=style.NEUTRAL, strokeDash=[4, 3]),
        base.mark_rule(color=colour, strokeWidth=2.5, opacity=0.6).encode(
            alt.Y("observed_low:Q", title=title), y2="observed_high:Q"
        ),
        base.mark_circle(color=colour, size=110, opacity=1).encode(y, tooltip=tooltip),
    ]
    return alt.LayerChart(layer=layers, height=340)
