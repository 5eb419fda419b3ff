"""Sentences and charts for a gold standard of spans."""

from __future__ import annotations

from evalcore.analysis.gold.spans import GROUNDS, Proposal, SpanGold
from evalcore.phrases import counted, listed
from evalcore.report.common import style
from evalcore.report.common.deferred import alt

MOST_TYPES = 20
_MOST_VOTERS = 6
_COLOURS = dict(zip(GROUNDS, ("#4A5BB5", "#A3B1E8", "#C9CDD2", style.NEUTRAL, style.GOOD, style.BAD), strict=False))
_STATES = {
    "unanimous": "in gold",
    "split vote": "in gold by vote",
    "single vote": "in gold",
    "uploaded": "in gold as uploaded",
    "adjudicated": "you accepted it",
    "unresolved": "open",
    "outvoted": "not in gold",
    "rejected": "you rejected it",
}


def headline(result: SpanGold) -> str:
    sentence = (
        f"Gold ({result.settings['gold']}) has {counted(result.spans, 'span')} in {result.settled:,} of "
        f"{counted(result.items, 'document')}"
    )
    if result.unresolved:
        sentence += f"; {result.unresolved:,} {'waits' if result.unresolved == 1 else 'wait'} for a decision"
    if result.f1 is None or result.f1.value is None:
        return f"{sentence}."
    return f"{sentence}. The votes match the uploaded gold with an F1 of {result.f1.text()}."


def types_chart(result: SpanGold) -> alt.Chart:
    """Each type's spans that are in gold or open, by their grounds. A click gives `label` and `grounds`."""
    frame = result.classes[result.classes["grounds"].isin(list(_COLOURS))]
    rows = frame.groupby("label")["spans"].sum().nlargest(MOST_TYPES).index.tolist()
    return style.stacked_bars(
        frame[frame["label"].isin(rows)], rows=rows, part="grounds", colours=_COLOURS, count="spans"
    )


def support(proposal: Proposal) -> str:
    """Who marked a span, and where it stands."""
    voters = list(proposal.voters[:_MOST_VOTERS])
    if len(proposal.voters) > len(voters):
        voters.append(f"{len(proposal.voters) - len(voters):,} more")
    if proposal.is_uploaded:
        voters.append("the uploaded gold")
    return f"Marked by {listed(voters) or 'nobody who votes'} · {_STATES[proposal.grounds]}"
