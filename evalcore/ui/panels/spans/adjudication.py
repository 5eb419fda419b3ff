"""Adjudication on the text itself: one document at a time, one span at a time, and a way back."""

from __future__ import annotations

import numpy as np
import streamlit as st

from evalcore.analysis.common.span_views import Mark
from evalcore.analysis.common.span_votes import Ruling
from evalcore.analysis.gold.spans import Proposal, SpanLedger
from evalcore.arrays import ABSENT
from evalcore.phrases import counted, listed, quoted
from evalcore.report.common.highlights import highlights_html
from evalcore.report.gold.spans import support
from evalcore.ui import controls, text
from evalcore.ui.history import decided_between
from evalcore.ui.visitors import workspace

_KINDS = {"unresolved": "Unresolved", "close": "Split votes", "contested": "Votes against uploaded gold"}
_WHY = {
    "unresolved": "The rule leaves a span open in each of these, so no score counts them until you decide.",
    "close": "The vote settled these spans, but not everyone agreed. Confirm or overrule it.",
    "contested": "The votes say one thing and the uploaded gold another. Your decision outranks both.",
}
_MOST_LISTED = 12
_PLACE, _SOUGHT = "span queue place", "span queue sought"


def adjudicate(ledger: SpanLedger) -> None:
    study, waiting = ledger.study, ledger.waiting
    kinds = ["unresolved", "close"] if ledger.gold_standard.rule else []
    if study.gold is not None:
        kinds.append("contested")
    kinds.sort(key=lambda kind: not len(waiting[kind]))
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = controls.switch("Queue", {kind: _KINDS[kind] for kind in kinds}, "span queue kind")
        hint = "Or any document, by its id"
        sought = st.text_input(hint, key=_SOUGHT, placeholder=hint, label_visibility="collapsed", width=240).strip()
    if sought and (found := int(study.find([sought])[0])) != ABSENT:
        _card(ledger, found, None, "Found by its id")
    elif sought:
        text.info(f"No document has the id {quoted(sought)}. Clear the box to return to the queue.")
    elif len(items := waiting[kind]):
        # The place is a document, not a rank, so that it holds while the queue shrinks and the rule changes.
        at = int(np.searchsorted(items, workspace().kept.get(_PLACE, 0))) % len(items)
        neighbours = (int(items[at - 1]), int(items[(at + 1) % len(items)])) if len(items) > 1 else None
        text.aside(_WHY[kind])
        _card(ledger, int(items[at]), kind, f"{at + 1:,} of {counted(len(items), 'document')} waiting", neighbours)
    else:
        others = [f"{_KINDS[other].lower()} ({len(waiting[other]):,})" for other in kinds if len(waiting[other])]
        text.info("Nothing is waiting here." + (f" You can still review: {listed(others)}." if others else ""))
    _undo_last(ledger)


def _card(
    ledger: SpanLedger, item: int, kind: str | None, position: str, neighbours: tuple[int, int] | None = None
) -> None:
    """Without a kind of queue, even the spans on which all agree can be decided."""
    document = ledger.marked(item)
    proposals = [proposal for proposal in ledger.proposals(item) if proposal.is_disputed or kind is None]
    asked = next((each for each in proposals if (kind in each.queues if kind else each.queues)), None)
    with st.container(border=True):
        mark = None if asked is None else Mark(asked.start, asked.end, asked.label, asked.quote)
        st.html(highlights_html([document], ledger.study.labels, asked=mark))
        first = 0 if asked is None or kind is None else max(proposals.index(asked) - _MOST_LISTED // 2, 0)
        shown = proposals if kind is None else proposals[first : first + _MOST_LISTED]
        for proposal in shown:
            _proposal(proposal, item, document.id, is_asked=proposal is asked)
        with st.container(horizontal=True, vertical_alignment="center"):
            if neighbours:
                st.button("Back", key="span queue back", shortcut="B", on_click=_move, args=(neighbours[0],))
                st.button("Skip", key="span queue skip", shortcut="S", on_click=_move, args=(neighbours[1],))
            more = f" · {len(shown)} of its {len(proposals):,} disputed spans" if len(shown) < len(proposals) else ""
            text.aside(position + more)


def _proposal(proposal: Proposal, item: int, name: str, *, is_asked: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        for title, accepted, key in (("Accept", True, "Y"), ("Reject", False, "N")):
            ruling = proposal.ruled(accepted=accepted)
            st.button(
                title,
                key=f"{ruling} in {item}",
                type="primary" if is_asked and accepted else "secondary",
                shortcut=key if is_asked else None,
                disabled=proposal.grounds == ("adjudicated" if accepted else "rejected"),
                on_click=_decide,
                args=(item, name, ruling),
                width=110,
            )
        words = f"{quoted(proposal.quote)} as {quoted(proposal.label)}"
        st.html(text.block("heading" if is_asked else "text", words) + text.block("aside", support(proposal)))


def _undo_last(ledger: SpanLedger) -> None:
    """The toolbar's Undo, within reach of the keys while the last step was a decision."""
    mine = workspace()
    past, made = mine.history.past, mine.choices.decisions
    names = decided_between(past[-1], mine.history.present) if past else []
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(names) == 1:
            item = int(ledger.study.find(names)[0])
            st.button("Undo", icon=":material/undo:", key="span undo", shortcut="U", on_click=_undo, args=(item,))
        if made:
            name, rulings = made[-1]
            last = ledger.in_words(int(ledger.study.find([name])[0]), rulings[-1:])
            total = counted(sum(len(own) for _, own in made), "decision")
            text.aside(f"{total} so far. The last, in {quoted(name)}: {last}.")


def _move(item: int) -> None:
    if item != ABSENT:
        workspace().kept[_PLACE] = item


def _decide(item: int, name: str, ruling: Ruling) -> None:
    """The document becomes the latest decision."""
    decisions, opposite = dict(workspace().choices.decisions), str(ruling._replace(accepted=not ruling.accepted))
    earlier = [each for each in decisions.pop(name, ()) if each != opposite]
    workspace().choose(decisions=decisions | {name: (*earlier, str(ruling))})
    _move(item)


def _undo(item: int) -> None:
    workspace().undo()
    _move(item)
