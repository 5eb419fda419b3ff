"""Adjudication: one item at a time, with its text and votes, and a way back."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import streamlit as st

from evalcore.analysis.gold.queue import Case, Option, Queue, queue_of
from evalcore.arrays import ABSENT
from evalcore.phrases import counted, listed, quoted
from evalcore.study.data import Study
from evalcore.ui import controls, exhibits, page, text
from evalcore.ui.history import decided_between
from evalcore.ui.visitors import workspace

_KINDS = {"unresolved": "Unresolved", "close": "Close votes", "contested": "Votes against uploaded gold"}
_WHY = {
    "unresolved": "The rule leaves these open, so no score counts them until you decide.",
    "close": "These have gold, but by a single vote or by the rule's weights. Confirm or overrule it.",
    "contested": "The votes say one thing and the uploaded gold another. Your decision outranks both.",
}
_MOST_OPTIONS = 9
_MOST_VOTERS = 6
_SHORT_TEXT = 240
_PLACE, _SOUGHT = "queue place", "queue sought"


def adjudicate(study: Study) -> None:
    queue = page.answer(queue_of, study)
    kinds = (["unresolved", "close"] if queue.ledger.gold_standard.rule else []) + (
        ["contested"] if study.gold is not None else []
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        kind = controls.switch("Queue", {kind: _KINDS[kind] for kind in kinds}, "queue kind")
        sought = st.text_input(
            "Find an item", key=_SOUGHT, placeholder="Or any item, by its id", label_visibility="collapsed", width=220
        ).strip()
    waiting = queue.waiting[kind]
    if sought and (found := int(study.find([sought])[0])) != ABSENT:
        _card(queue, found, "Found by its id")
    elif sought:
        text.info(f"No item has the id {quoted(sought)}. Clear the box to return to the queue.")
    elif len(waiting):
        # The place is an item, not a rank, so that it holds while the queue shrinks and the rule changes.
        at = int(np.searchsorted(waiting, workspace().kept.get(_PLACE, 0))) % len(waiting)
        text.aside(_WHY[kind])
        neighbours = (int(waiting[at - 1]), int(waiting[(at + 1) % len(waiting)])) if len(waiting) > 1 else None
        _card(queue, int(waiting[at]), f"{at + 1:,} of {len(waiting):,} waiting", neighbours)
    else:
        others = [
            f"{_KINDS[other].lower()} ({len(queue.waiting[other]):,})" for other in kinds if len(queue.waiting[other])
        ]
        text.info("Nothing is waiting here." + (f" You can still review: {listed(others)}." if others else ""))
    _undo_last(study)
    if len(waiting) > 1 and (everything := st.expander("The whole queue", key="whole queue", on_change="rerun")).open:
        with everything:
            exhibits.items(waiting, queue.ledger.describe, "Adjudication queue")


def _card(queue: Queue, item: int, position: str, neighbours: tuple[int, int] | None = None) -> None:
    case, study = queue.case(item), queue.ledger.study
    # Where the labels are digits, the key 2 must never mean the label 3.
    digits = not study.space.has_sets and all(label in tuple("0123456789") for label in study.labels)
    st.html(Path(__file__).with_suffix(".css"))
    with st.container(border=True, key="case"):
        text.aside(f"Item {quoted(case.id)} · {position}")
        if case.text:
            (text.heading if len(case.text) <= _SHORT_TEXT else text.say)(case.text)
        for number, option in enumerate(case.options[:_MOST_OPTIONS], 1):
            with st.container(horizontal=True, vertical_alignment="center"):
                st.button(
                    text.literal(_spelled(option.labels)),
                    key=f"option {number} for {item}",
                    shortcut=_spelled(option.labels) if digits else str(number),
                    on_click=_decide,
                    args=(item, case.id, option.labels),
                    width=240,
                )
                text.say(_support(option))
        with st.container(horizontal=True, vertical_alignment="center"):
            _another_label(study, item, case)
            if neighbours:
                st.button("Back", key="queue back", shortcut="B", on_click=_move, args=(neighbours[0],))
                st.button("Skip", key="queue skip", shortcut="S", on_click=_move, args=(neighbours[1],))


def _another_label(study: Study, item: int, case: Case) -> None:
    key = f"other for {item}"
    if study.space.has_sets:
        chosen = st.multiselect(
            "Other labels", study.labels, key=key, placeholder="Other labels", label_visibility="collapsed", width=360
        )
        st.button("Use these", disabled=not chosen, on_click=_decide, args=(item, case.id, chosen))
        return
    offered = {option.labels[0] for option in case.options[:_MOST_OPTIONS]}
    if others := [label for label in study.labels if label not in offered]:

        def take() -> None:
            if (label := st.session_state[key]) is not None:
                _decide(item, case.id, [label])

        hint = "Another label"
        st.selectbox(
            hint, others, None, key=key, placeholder=hint, label_visibility="collapsed", on_change=take, width=240
        )


def _support(option: Option) -> str:
    voters = list(option.voters[:_MOST_VOTERS])
    voters += [f"{len(option.voters) - len(voters):,} more"] if len(option.voters) > len(voters) else []
    parts = [counted(option.votes, "vote") + (f", from {listed(voters)}" if voters else "")]
    return " · ".join(
        parts + (["uploaded gold"] if option.is_uploaded else []) + (["in force now"] if option.is_gold else [])
    )


def _spelled(labels: Sequence[str]) -> str:
    return " | ".join(labels) or "(no label)"


def _undo_last(study: Study) -> None:
    """The toolbar's Undo, within reach of the keys while the last step was a decision."""
    mine = workspace()
    past, made = mine.history.past, mine.choices.decisions
    names = decided_between(past[-1], mine.history.present) if past else []
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(names) == 1:
            item = int(study.find(names)[0])
            st.button("Undo", icon=":material/undo:", key="queue undo", shortcut="U", on_click=_undo, args=(item,))
        if made:
            name, labels = made[-1]
            text.aside(
                f"{counted(len(made), 'decision')} so far. The last: {quoted(name)} is {quoted(_spelled(labels))}."
            )


def decisions(study: Study) -> None:
    withdrawable(page.answer(queue_of, study).decisions())


def withdrawable(made: pd.DataFrame) -> None:
    """Every decision, each of which can be withdrawn."""
    if not len(made):
        text.aside("No decisions yet. They outrank the rule and uploaded gold, and stay when the rule changes.")
        return
    text.aside("The latest first. Tick a row to withdraw it.")
    row = exhibits.table(made, f"Decisions on {counted(len(made), 'item')}", selectable=True)
    with st.container(horizontal=True):
        name = None if row is None else made["item"][row]
        st.button("Withdraw this one", icon=":material/close:", disabled=name is None, on_click=_withdraw, args=(name,))
        with st.popover("Withdraw all"):
            st.button(
                f"Yes, withdraw {counted(len(made), 'decision')}", on_click=lambda: workspace().choose(decisions=())
            )


def _move(item: int) -> None:
    workspace().kept[_PLACE] = item


def _decide(item: int, name: str, labels: Sequence[str]) -> None:
    _withdraw(name)
    workspace().choose(decisions=(*workspace().choices.decisions, (name, tuple(labels))))
    _show(item)


def _withdraw(name: str) -> None:
    mine = workspace()
    mine.choose(decisions=[decision for decision in mine.choices.decisions if decision[0] != name])


def _undo(item: int) -> None:
    workspace().undo()
    _show(item)


def _show(item: int) -> None:
    st.session_state[_SOUGHT] = ""
    if item != ABSENT:
        _move(item)
