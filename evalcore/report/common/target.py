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
    sampled = settings["annotators_as"] == "sampled"
    whose, lacking = (" for other annotators like these", f"annotators or {noun}s") if sampled else ("", f"{noun}s")
    return {
        "met": f", clearly above the target of {target}{whose}",
        "not met": f", clearly below the target of {target}{whose}",
        "too few items to say": f", with too few {lacking} to say whether the target of {target} is met{whose}",
    }[verdict]
