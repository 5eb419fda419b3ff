"""How agreement stands against its target."""

from __future__ import annotations

from typing import Literal

from evalcore.study.result import Estimate

Verdict = Literal["met", "not met", "too few items to say", "undefined"]
FEWEST_FOR_A_VERDICT = 10


def against_target(estimate: Estimate, target: float, items: int) -> Verdict:
    """By its whole interval. On spans, exact F1 is judged: kappa nears it as the unmarked stretches grow in number."""
    low, high = estimate.low, estimate.high
    if estimate.value is None:
        return "undefined"
    if low is None or high is None or low < target <= high or items < FEWEST_FOR_A_VERDICT:
        return "too few items to say"
    return "met" if low >= target else "not met"
