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


def answer(result: SpanGold) -> str:
    """What counts as right on the other pages, which is the uploaded gold where the votes only check it."""
    return headline(result) if result.is_in_force else f"The uploaded gold.{_match(result)}"


def headline(result: SpanGold) -> str:
    if not result.ledger.gold_standard.from_votes:
        what = "The uploaded gold"
    elif result.settings["rule"] == "unanimous":
        what = "The spans that every annotator marked"
    else:
        what = "The spans that most annotators marked"
    sentence = (
        f"{what}: that settles {result.settled:,} of {counted(result.items, 'document')}, with "
        f"{counted(result.spans, 'span')}"
    )
    if result.unresolved:
        sentence += f"; {result.unresolved:,} {'waits' if result.unresolved == 1 else 'wait'} for a decision"
    return f"{sentence}.{_match(result)}"


def _match(result: SpanGold) -> str:
    if result.f1 is None or result.f1.value is None:
        return ""
    return f" The votes agree with the uploaded gold on {result.f1.plainly()} of the spans."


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
