"""Differences, and the items that would settle them, as they read in the sentences of a comparison."""

from __future__ import annotations

from evalcore.stats.scores.paired import OUT_OF_REACH
from evalcore.study.result import Estimate


def _digits(*values: float | None) -> int:
    """One decimal, or as many as keep a difference that is not zero from reading as zero."""
    smallest = min((abs(value) * 100 for value in values if value and abs(value) > 1e-11), default=1.0)
    return next((digits for digits in (1, 2, 3) if round(smallest, digits)), 4)


def gap_in_points(difference: Estimate) -> str:
    """The size of a difference between two shares: `2.3 points`."""
    return f"{abs(difference.value or 0) * 100:.{_digits(difference.value)}f} points"


def points_interval(difference: Estimate) -> str:
    """`95% interval −0.4 to 5.0`, in points."""
    if difference.low is None or difference.high is None:
        return "no interval"
    digits = _digits(difference.value, difference.low, difference.high)
    return f"95% interval {difference.low * 100:z.{digits}f} to {difference.high * 100:z.{digits}f}".replace("-", "−")


def would_settle(needed: int | None, items: int, noun: str) -> str:
    """A clause to end a sentence with; empty where no number of items would."""
    if needed is None:
        return ""
    if needed > OUT_OF_REACH * items:
        return f"; the gap is too small to matter: even {OUT_OF_REACH} times the {noun}s would probably not settle it"
    return f"; settling it would take roughly {needed:,} {noun}s"
