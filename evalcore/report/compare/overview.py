"""Sentences and charts for a comparison of models."""

from __future__ import annotations

from itertools import combinations

import pandas as pd

from evalcore.analysis.common.metric import metric_title
from evalcore.analysis.compare.detail import Breakdown
from evalcore.analysis.compare.leaderboard import Leaderboard
from evalcore.analysis.compare.pairs import Pair
from evalcore.analysis.compare.ranking import Comparison
from evalcore.analysis.compare.suspects import Suspects
from evalcore.phrases import counted, decimal, first_few, percent, quoted
from evalcore.report.common import style
from evalcore.report.common.deferred import alt
from evalcore.report.common.words import direction, gap_in_points, points_interval, would_settle
from evalcore.report.compare.grid import robustness_sentence
from evalcore.report.compare.ranks import groups_sentence

_MOST_PARTS = 20
_OPEN = "Too close to call"


def headline(result: Comparison) -> str:
    """Which model is better, and whether other choices agree."""
    second = robustness_sentence(result.robustness) if result.robustness else ""
    groups = groups_sentence(result) if result.many else ""
    return " ".join(filter(None, [ranking_sentence(result), groups, second]))


def ranking_sentence(result: Leaderboard) -> str:
    """It names a best model only if the interval and the adjusted test put it ahead of every other."""
    defined = [model for model in result.ranking if result.scores[model].value is not None]
    metric = metric_title(result.metric)
    left_out = f"; {counted(result.unresolved, f'unresolved {result.noun}')} left out" if result.unresolved else ""
    if not defined:
        reason = result.scores[result.ranking[0]].reason
        return f"{metric_title(result.metric, capital=True)} is undefined, because {reason}."
    leader = defined[0]
    best = result.scores[leader]
    if len(defined) == 1:
        others = "; for the others it is undefined" if result.pairs else ""
        interval = f"95% interval {decimal(best.low)} to {decimal(best.high)}"
        return f"{quoted(leader)} scores {decimal(best.value)} in {metric} ({interval}{left_out}){others}."
    rivals = result.rivals
    other = (rivals or defined[1:])[0]
    pair = result.pair(leader, other)
    lead = pair.lead_of(leader)
    size, interval = gap_in_points(lead, result.metric), points_interval(lead, result.metric)
    if not rivals:
        gap = f"{size} ahead of {quoted(other)} ({interval}{left_out})"
        rank = "better" if len(defined) == 2 else "best"
        return f"{quoted(leader)} is {rank} by {metric}: {decimal(best.value)}, {gap}."
    opening = _OPEN + (f" among {len(rivals) + 1} models" if len(rivals) > 1 else "")
    if abs(lead.value or 0) < 1e-11:
        return (
            f"{opening}: {quoted(leader)} and {quoted(other)} both score {decimal(best.value)} in {metric}{left_out}."
        )
    gap = f"{quoted(leader)} leads {quoted(other)} by {size} of {metric}"
    test = f"the test, adjusted for {len(result.pairs):,} pairs," if result.many else "the test"
    doubt = f", which {test} does not confirm" if pair.interval_decides else ""
    settle = would_settle(pair.items_needed, result.items, result.noun)
    return f"{opening}: {gap} ({interval}{doubt}{left_out}){settle}."


def pair_sentence(result: Leaderboard, a: str, b: str) -> str:
    """One pair in full, with what the interval and the test each say."""
    pair, metric = result.pair(a, b), metric_title(result.metric)
    if pair.difference.value is None:
        return f"The difference in {metric} is undefined, because {pair.difference.reason}."
    ahead, behind = (pair.a, pair.b) if pair.ahead == pair.a else (pair.b, pair.a)
    lead, test = pair.lead_of(ahead), _test_words(pair, len(result.pairs))
    size, interval = gap_in_points(lead, result.metric), points_interval(lead, result.metric)
    if abs(pair.difference.value) < 1e-11:
        return f"{quoted(a)} and {quoted(b)} have the same {metric} ({interval})."
    gap = f"{quoted(ahead)} leads {quoted(behind)} by {size} of {metric} ({interval}; {test})"
    if pair.better:
        return f"{gap}. Chance is an unlikely explanation."
    why = ""
    if pair.interval_decides:
        why = ": the interval excludes zero, but the test does not confirm it"
    elif pair.test_decides:
        why = ": the test finds a difference, but the interval still includes zero"
    return f"{gap}. That is too close to call{why}{would_settle(pair.items_needed, result.items, result.noun)}."


def _test_words(pair: Pair, n_pairs: int) -> str:
    p = "p < 0.001" if pair.p_adjusted < 0.001 else f"p = {pair.p_adjusted:.3f}"
    return p if n_pairs == 1 else f"{p}, adjusted for {n_pairs} pairs"


def leaderboard_chart(result: Leaderboard) -> alt.LayerChart:
    """Each model's score with its interval, the best on top."""
    frame = result.leaderboard[["model", "value", "low", "high"]].head(style.MOST_ROWS)
    title = f"{metric_title(result.metric, capital=True)}{direction(result.metric)}, with its 95% interval"
    colour = style.by_model(result.models, legend=False)
    dots = style.dots_with_intervals(frame, row="model", title=title, colour=colour)
    numbers = dots.layer[1].mark_text(dy=-13, fontSize=12)
    numbers = numbers.encode(text=alt.Text("value:Q", format=".3f"), color=alt.value("currentColor"))
    return alt.LayerChart(data=frame, layer=[*dots.layer, numbers], height=style.rows_height(len(frame), 40) - 30)


def differences_chart(result: Leaderboard, model: str | None = None) -> alt.LayerChart:
    """Each pair's difference, the higher model first and in its colour if it is better.

    Of many models, only the pairs of `model`, by default the leader, with those nearest to it in rank.
    """
    ranking, rows = result.ranking, []
    names = list(combinations(ranking, 2))
    if result.many:
        model = model or ranking[0]
        start = max(0, min(ranking.index(model) - _MOST_PARTS // 2, len(ranking) - _MOST_PARTS - 1))
        names = [(model, other) for other in ranking[start : start + _MOST_PARTS + 1] if other != model]
    for first, second in names:
        pair = result.pair(first, second)
        rows.append({"part": f"{first} − {second}", "better": pair.better} | pair.seen_from(first).cells())
    return _around_zero(
        pd.DataFrame(rows), result.models, f"Difference in {metric_title(result.metric)}{direction(result.metric)}"
    )


def breakdown_chart(breakdown: Breakdown, models: tuple[str, ...]) -> alt.LayerChart:
    """The difference in the first classes or slices, in a model's colour where the interval favours it."""
    parts = breakdown.parts.dropna(subset="difference").head(_MOST_PARTS)
    frame = pd.DataFrame({"part": parts.iloc[:, 0], "better": None})
    frame = frame.assign(**{name: parts[f"difference{suffix}"] for name, suffix in style.ENDS.items()})
    frame.loc[frame["low"] > 0, "better"], frame.loc[frame["high"] < 0, "better"] = breakdown.favoured
    return _around_zero(frame, models, f"{metric_title(breakdown.metric, capital=True)}: {breakdown.a} − {breakdown.b}")


def _around_zero(frame: pd.DataFrame, models: tuple[str, ...], title: str) -> alt.LayerChart:
    colours = {f"{model} ahead": colour for model, colour in style.model_colours(models).items()}
    frame = frame.assign(reading=[_OPEN if pd.isna(model) else f"{model} ahead" for model in frame["better"]])
    colours = {
        key: colour for key, colour in (colours | {_OPEN: style.NEUTRAL}).items() if key in set(frame["reading"])
    }
    scale = alt.Scale(domain=list(colours), range=list(colours.values()))
    colour = alt.Color("reading:N", scale=scale, legend=style.top_legend())
    dots = style.dots_with_intervals(frame, row="part", title=title, colour=colour)
    zero = alt.Chart(pd.DataFrame({"value": [0.0]})).mark_rule(color=style.NEUTRAL, strokeDash=[4, 3])
    return alt.LayerChart(
        data=frame, layer=[*dots.layer, zero.encode(alt.X("value:Q", title=title))], height=dots.height
    )


def breakdown_sentence(breakdown: Breakdown) -> str:
    """In which parts each model is ahead by more than the interval."""
    parts, noun = breakdown.parts, str(breakdown.parts.columns[0])
    total = counted(len(parts), noun, "classes" if noun == "class" else "")
    sides = dict(zip(breakdown.favoured, (parts["difference_low"] > 0, parts["difference_high"] < 0), strict=True))
    said = [
        f"{quoted(model)} is ahead on {first_few(parts[noun][ahead])}" for model, ahead in sides.items() if ahead.any()
    ]
    if not said:
        return f"No {noun} shows a difference beyond its interval ({total})."
    caution = " Take this as a hint: one interval in 20 can exclude zero by chance." if len(parts) > 1 else ""
    return f"Of {total}, {'; '.join(said)}.{caution}"


def suspects_sentence(found: Suspects) -> str:
    who = f"at least {found.at_least} of the {found.models} models"
    if found.at_least == found.models:
        who = "both models" if found.models == 2 else f"all {found.models} models"
    if not len(found.items):
        return f"There is no {found.noun} on which {who} agree on a label other than gold's."
    backed = "" if found.backed is None else f" On {found.backed:,} of them, an annotator chose that label too."
    share = percent(len(found.items) / found.scored)
    return f"On {counted(len(found.items), found.noun)} ({share}), {who} agree on a label other than gold's.{backed}"
