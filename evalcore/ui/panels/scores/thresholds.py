"""The control for a model's threshold, which then holds on every page."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import streamlit as st

from evalcore.analysis.common.scored import ScoredItems
from evalcore.analysis.common.thresholds import threshold_classes, why_no_threshold
from evalcore.phrases import quoted
from evalcore.study.thresholds import Threshold
from evalcore.ui import costs, page, text
from evalcore.ui.visitors import workspace

_AS_READ = "file"
_WAYS = {
    _AS_READ: "As in the file",
    "": "A score of at least…",
    "precision": "Highest recall at a precision of at least…",
    "recall": "Highest precision at a recall of at least…",
    "cost": "Least cost",
    "f1": "Highest F1",
}


def setting(scored: ScoredItems, model: str) -> None:
    if why_no_threshold(scored.study, model):
        return
    written = dict(page.options().threshold).get(model)
    now, classes = None if written is None else Threshold.of(written), threshold_classes(scored.study, model)
    mine = workspace()

    def put(new: Threshold | None) -> None:
        others = {name: value for name, value in mine.choices.threshold if name != model}
        mine.choose(threshold=others if new is None else others | {model: str(new)})

    def mirrored(key: str, value: Any, change: Any) -> dict[str, Any]:
        st.session_state[key] = value
        return {"key": key, "on_change": lambda: put(change(st.session_state[key]))}

    def with_way(way: str) -> Threshold | None:
        return None if way == _AS_READ else Threshold(way, 0.9 if way else 0.5, now.label if now else "")

    label = (now and now.label) or classes[0]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        link = mirrored("threshold way", _AS_READ if now is None else now.goal, with_way)
        st.selectbox("Threshold, on every page", list(_WAYS), format_func=_WAYS.__getitem__, width=360, **link)
        if now is not None and now.goal in ("", "precision", "recall"):
            link = mirrored("threshold number", now.number, lambda number: replace(now, number=round(number, 12)))
            link |= {"min_value": 0.01, "max_value": 1.0} if now.goal else {}
            st.number_input(now.goal.capitalize() or "Score", step=0.01, format="%g", width=150, **link)
        if now is not None and len(classes) > 1:
            link = mirrored("threshold class", label, lambda chosen: replace(now, label=chosen))
            st.selectbox("For the class", classes, width=220, **link)
        if now is not None and now.goal == "cost":
            costs.editor(scored)
    said = [note.cause for note in scored.notes if note.code == "threshold" and note.fields["model"] == model]
    text.aside(said[0] if said else f"A threshold is on the model's own scores for {quoted(label)}.")
