"""How a threshold is written: `0.3`, `precision:0.9`, `recall:0.9`, `cost` or `f1`, and then perhaps `@CLASS`."""

from __future__ import annotations

import math
from dataclasses import dataclass

FORMS = "a number, precision:0.9, recall:0.9, cost or f1"


@dataclass(frozen=True)
class Threshold:
    goal: str
    """Empty for a fixed score; else what it is chosen for."""
    number: float
    """The score, or the least precision or recall."""
    label: str = ""
    """The class whose score it is, where a model has a column for each."""

    @classmethod
    def of(cls, text: str) -> Threshold:
        """Raises ValueError if it is none of the forms."""
        rule, _, label = text.partition("@")
        goal, _, number = rule.strip().lower().rpartition(":")
        if not goal and number in ("cost", "f1"):
            return cls(number, 0.0, label)
        value = float(number[:-1]) / 100 if goal and number.endswith("%") else float(number)
        if not (math.isfinite(value) and (not goal or (goal in ("precision", "recall") and 0 < value <= 1))):
            raise ValueError(text)
        return cls(goal, value, label)

    @property
    def aim(self) -> str:
        """What it is chosen for; empty for a fixed score."""
        least = f"{self.number * 100:g}%"
        return {
            "precision": f"the highest recall at a precision of at least {least}",
            "recall": f"the highest precision at a recall of at least {least}",
            "cost": "the least cost",
            "f1": "the highest F1",
        }.get(self.goal, "")

    @property
    def words(self) -> str:
        rule = f"chosen for {self.aim}, and scored across folds" if self.goal else f"at {self.number:.15g}"
        return f"{rule} ({self.label})" if self.label else rule

    def __str__(self) -> str:
        rule = self.goal if self.goal in ("cost", "f1") else f"{self.goal}:{self.number!r}".removeprefix(":")
        return f"{rule}@{self.label}" if self.label else rule
