"""Sentences and charts for the alternative annotator test."""

from __future__ import annotations

import pandas as pd

from evalcore.analysis.judges.replacement import NO, UNCLEAR, YES, Replacement
from evalcore.phrases import counted, few_names, named, percent
from evalcore.report.common import style
from evalcore.report.common.deferred import alt

_MOST_MODELS = 12
_CROSS = "M-1,-.7L-.7,-1L0,-.3L.7,-1L1,-.7L.3,0L1,.7L.7,1L0,.3L-.7,1L-1,.7L-.3,0Z"


def answer_sentence(result: Replacement, model: str | None = None) -> str:
    """Yes, no or what is missing, for one model; by default the best."""
    model = model or result.ranking[0]
    test = result.tests[model]
    if test.verdict == UNCLEAR:
        return f"Too early to say whether {named(model)} can stand in for an annotator: {test.reason}."
    answer = f"Yes: {named(model)} can" if test.verdict == YES else f"No: on this evidence, {named(model)} cannot"
    return f"{answer} stand in for an annotator."


def allowance(epsilon: float) -> str:
    return counted(round(epsilon * 100, 1), "point")


def evidence_sentence(result: Replacement, model: str | None = None) -> str:
    """What a yes or no rests on; empty where the verdict is unclear."""
    test = result.tests[model or result.ranking[0]]
    if test.verdict == UNCLEAR:
        return ""
    beaten = f"{test.replaceable or 'none'} of the {counted(len(test.annotators), 'annotator')}"
    allowing = f"Allowing {allowance(result.epsilon)} for its lower cost"
    return f"{allowing}, it clearly keeps up with {beaten}, and a pass takes half."


def all_models_sentence(result: Replacement) -> str:
    """Every model's verdict, without the figures; empty where no annotator could be tested."""
    if not result.tested:
        return ""
    verdicts = result.verdicts
    models = {answer: verdicts["model"][verdicts["verdict"] == answer] for answer in (YES, NO, UNCLEAR)}
    answers = "; ".join(f"{answer} for {few_names(names)}" for answer, names in models.items() if len(names))
    return f"Can a model stand in for an annotator? {answers[0].upper()}{answers[1:]}."


def advantage_sentence(result: Replacement, model: str) -> str:
    share = percent(result.tests[model].advantage, 0)
    return (
        f"It is at least as close to the other people as an annotator is {share} of the time (advantage probability)."
    )


def contests_chart(result: Replacement) -> alt.LayerChart:
    """For each model, a mark for each annotator: the model's share of wins minus theirs."""
    shown = result.ranking[:_MOST_MODELS]
    frame = result.contests[lambda rows: rows["model"].isin(shown)].astype(
        {"model_wins": float, "annotator_wins": float}
    )
    readings = ["Clearly keeps up with this annotator", "Does not"]
    frame = frame.assign(
        lead=frame["model_wins"] - frame["annotator_wins"],
        reading=[readings[0] if clear else readings[1] for clear in frame["replaceable"]],
        nudge=(frame.groupby("model").cumcount() * 0.618034 + 0.5) % 1 - 0.5,
    )
    title = f"{result.noun.capitalize()}s that the model wins, minus those that the annotator wins"
    x = alt.X("lead:Q", title=title, scale=alt.Scale(padding=24), axis=alt.Axis(format="+.0%", tickCount=8))
    shapes = alt.Scale(domain=readings, range=["circle", _CROSS])
    marks = alt.Chart(frame).mark_point(size=150, filled=True, opacity=0.85)
    marks = marks.encode(
        x,
        alt.Y("model:N", scale=alt.Scale(domain=shown), title=None, axis=style.category_axis(names=shown)),
        yOffset=alt.YOffset("nudge:Q", scale=alt.Scale(domain=[-1, 1])),
        color=style.by_model(list(result.tests), legend=False),
        shape=alt.Shape(
            "reading:N", scale=shapes, legend=style.top_legend(symbolFillColor=style.NEUTRAL, symbolStrokeWidth=0)
        ),
        tooltip=[
            "model:N",
            "annotator:N",
            alt.Tooltip("items:Q", format=","),
            alt.Tooltip("lead:Q", format="+.1%"),
            alt.Tooltip("p_adjusted:Q", title="p, adjusted", format=".2g"),
        ],
    )
    limit = alt.Chart(pd.DataFrame({"lead": [-result.epsilon]}))
    line = limit.mark_rule(color=style.NEUTRAL, strokeDash=[4, 3], strokeWidth=1.5).encode(x)
    return alt.LayerChart(layer=[marks, line], height=style.rows_height(len(shown), 56))


def contests_caption(result: Replacement) -> str:
    cut = f" The best {_MOST_MODELS} models are drawn." if len(result.tests) > _MOST_MODELS else ""
    ties = "The test uses the votes and not gold, so ties count too."
    return (
        f"Each mark is one annotator. To count, it must lie clearly to the right of the dashed allowance.{cut} {ties}"
    )
