"""How agreement stands against its target, in words."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

OPENINGS = {
    "met": "Yes",
    "not met": "Not well enough",
    "too few items to say": "Too early to say",
    "undefined": "There is no telling",
}


def standing(verdict: str, target: str, noun: str, settings: Mapping[str, Any]) -> str:
    """A clause to follow the score."""
    sampled, goal = settings["annotators_as"] == "sampled", f"the target of {target}"
    if verdict in ("met", "not met"):
        side = "above" if verdict == "met" else "below"
        return f", clearly {side} {goal}" + (", which other annotators like these would not change" if sampled else "")
    if sampled:
        return f", with too few annotators or {noun}s to say whether other annotators like these would meet {goal}"
    return f", with too few {noun}s to say whether {goal} is met"
