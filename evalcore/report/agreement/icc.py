"""Sentences and charts for intraclass correlations and raters' biases."""

from __future__ import annotations

import pandas as pd

from evalcore.analysis.agreement.icc import MEANINGS, Iccs
from evalcore.phrases import counted, decimal, listed_at_most, named
from evalcore.report.common import style
from evalcore.report.common.deferred import alt


def icc_sentence(found: Iccs) -> str:
    """Which form fits the design, and its value for one rater and for the raters' mean."""
    single, mean = (found.forms[found.fitting + ending] for ending in ("", "k"))
    if single.value is None:
        return f"The intraclass correlation is undefined. {single.reason}"
    design = "The raters differ from item to item"
    if found.crossed:
        design = f"The same raters rated {counted(found.items, 'item')}"
    return (
        f"{design}, so {MEANINGS[found.fitting][0]} fits: one rater's reliability is {single.text()}, and that of the "
        f"raters' mean is {mean.text()}."
    )


def icc_chart(found: Iccs) -> alt.LayerChart:
    readings = ["Fits this design", "For another design"]
    frame = found.table.dropna(subset="value")
    frame["reading"] = [readings[0] if fits else readings[1] for fits in frame["fits_design"]]
    scale = alt.Scale(domain=readings, range=[style.ACCENT, style.NEUTRAL])
    colour = alt.Color("reading:N", scale=scale, legend=style.top_legend())
    return style.dots_with_intervals(
        frame, row="form", title="Intraclass correlation, with its 95% interval", colour=colour
    )


def bias_sentence(biases: pd.DataFrame) -> str:
    clear = biases[(biases["bias_low"] > 0) | (biases["bias_high"] < 0)].sort_values("bias", key=abs, ascending=False)
    if not len(clear):
        return "No rater is shown to rate higher or lower than the others."
    leans = [
        f"{named(row.annotator)} rates {decimal(abs(row.bias), 2)} {'higher' if row.bias > 0 else 'lower'}"
        for row in clear.itertuples()
    ]
    return f"Against the others on the same items, {listed_at_most(leans)}."


def bias_chart(biases: pd.DataFrame) -> alt.LayerChart:
    """Of a crowd, the busiest."""
    shown = biases.loc[biases["items"].nlargest(style.MOST_ROWS).index.sort_values()]
    frame = pd.DataFrame({"rater": shown["annotator"]} | {end: shown[f"bias{to}"] for end, to in style.ENDS.items()})
    title = "Own rating minus the mean of the others', with its 95% interval"
    dots = style.dots_with_intervals(frame, row="rater", title=title, number_format="+.2f")
    zero = alt.Chart(pd.DataFrame({"value": [0.0]})).mark_rule(color=style.NEUTRAL, strokeDash=[4, 3])
    return alt.LayerChart(
        data=frame, layer=[*dots.layer, zero.encode(alt.X("value:Q", title=title))], height=dots.height
    )
