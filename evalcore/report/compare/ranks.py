"""Many models at a glance: the groups that cannot be told apart, and each model's range of ranks."""

from __future__ import annotations

from evalcore.analysis.compare.leaderboard import Leaderboard
from evalcore.phrases import counted, few_names, named
from evalcore.report.common import style
from evalcore.report.common.deferred import alt

_MOST_ROWS = 150


def groups_sentence(result: Leaderboard) -> str:
    """Such as `The 40 models fall into 6 groups. The first holds 'a', 'b' and 'c'; 'a' could rank from 1 to 3.`"""
    ranks = result.ranks
    if len(ranks) < 2:
        return ""
    leader, worst, n_groups = ranks.index[0], ranks["worst_rank"].iloc[0], ranks["group"].max()
    if n_groups == 1:
        return f"The data cannot tell any of the other {len(ranks) - 1} models from {named(leader)}."
    first = ranks.index[ranks["group"] == 1]
    holds = f"{named(leader)} alone" if worst == 1 else f"{few_names(first)}; {named(leader)} could rank 1 to {worst}"
    groups = f"The {len(ranks)} models fall into {counted(n_groups, 'group')}"
    return f"{groups}, in each of which the best cannot be told from the rest. The first holds {holds}."


def ranks_chart(result: Leaderboard) -> alt.LayerChart:
    """Each model's rank on a line over the ranks that it may have. Neighbouring groups differ in colour."""
    frame = result.leaderboard.dropna(subset="group").head(_MOST_ROWS)
    frame = frame[["model", "rank", "best_rank", "worst_rank", "group", "value"]].rename(columns={"value": "score"})
    frame = frame.astype({"best_rank": int, "worst_rank": int, "group": int})
    frame["shade"], frame["words"] = frame["group"] % 2, frame["score"].map("{:.3f}".format)
    title = "Rank, with the range that the data allow (95% for all models together)"
    scale = alt.Scale(domain=[0.5, max(frame["worst_rank"], default=1) + 0.5], nice=False)
    axis = alt.Axis(format="d", tickMinStep=1, tickCount=10, grid=True, orient="top")
    shown = {"model": "Model", "words": "Score", "rank": "Rank", "best_rank": "At best", "worst_rank": "At worst"}
    base = alt.Chart(frame).encode(
        y=alt.Y(
            "model:N",
            sort=list(frame["model"]),
            title=None,
            axis=style.category_axis(names=frame["model"], labelFontSize=12),
        ),
        color=alt.Color("shade:N", scale=alt.Scale(domain=[1, 0], range=[style.ACCENT, style.NEUTRAL]), legend=None),
        tooltip=[alt.Tooltip(f"{name}:N", title=said) for name, said in (shown | {"group": "Group"}).items()],
    )
    lines = base.mark_rule(strokeWidth=3, opacity=0.5).encode(
        alt.X("best_rank:Q", title=title, scale=scale, axis=axis), x2="worst_rank:Q"
    )
    dots = base.mark_circle(size=60, opacity=1).encode(alt.X("rank:Q", title=title, scale=scale, axis=axis))
    first = base.transform_window(place="row_number()", groupby=["group"], sort=[alt.SortField("rank")])
    names = (
        first.transform_filter(alt.datum.place == 1)
        .transform_calculate(name="'Group ' + datum.group + ', from ' + datum.words")
        .mark_text(align="left", dx=10, fontSize=11)
        .encode(alt.X("worst_rank:Q", title=title, scale=scale, axis=axis), text="name:N")
    )
    return alt.LayerChart(layer=[lines, dots, names], height=style.rows_height(len(frame), 16) - 40)
