"""Every pair of models: the difference, its tests, and whether they settle which is better."""

from __future__ import annotations

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from evalcore.analysis.common.bound import BoundMetric, CountedMetric
from evalcore.analysis.common.metric import rightness
from evalcore.analysis.common.scored import ScoredItems
from evalcore.stats.scores.paired import LEVEL, PERMUTATIONS, holm, items_to_settle, mcnemar_p
from evalcore.study.result import Estimate

_CHEAP, _FEW_ITEMS = 200, 50_000
"""Up to this many pairs times classes times repeats, and items, five times the permutations cost next to nothing."""


@dataclass(frozen=True)
class Pair:
    """Two models, in the order given. The difference is a minus b; a p that does not apply is NaN."""

    a: str
    b: str
    difference: Estimate
    p_value: float
    p_adjusted: float
    mcnemar_p: float
    only_a_right: int
    only_b_right: int
    items_needed: int | None
    """For an open pair, how many items in all would probably settle a difference of this size."""
    higher_is_better: bool = True

    @property
    def ahead(self) -> str:
        """The model with the better score, whether or not the difference is clear."""
        difference = self.difference.value or 0
        return self.a if (difference >= 0 if self.higher_is_better else difference <= 0) else self.b

    @property
    def interval_decides(self) -> bool:
        low, high = self.difference.low, self.difference.high
        return low is not None and high is not None and (low > 0 or high < 0)

    @property
    def test_decides(self) -> bool:
        return self.p_adjusted <= LEVEL

    @property
    def borderline(self) -> bool:
        return self.interval_decides != self.test_decides

    @property
    def better(self) -> str | None:
        """The better model, if the interval and the adjusted test both say that there is one."""
        return self.ahead if self.interval_decides and self.test_decides else None

    @property
    def verdict(self) -> str:
        if self.difference.value is None:
            return "undefined"
        if self.better is not None:
            return f"{self.better} is better"
        return "too close to call (borderline)" if self.borderline else "too close to call"

    def seen_from(self, model: str) -> Estimate:
        """The difference as this model minus the other."""
        found = self.difference
        if model == self.a or found.value is None:
            return found
        low, high = (None if end is None else -end for end in (found.high, found.low))
        return Estimate(-found.value, low, high)

    def lead_of(self, model: str) -> Estimate:
        """By how much this model is better than the other."""
        other = self.b if model == self.a else self.a
        return self.seen_from(model if self.higher_is_better else other)

    def payload(self) -> dict[str, Any]:
        keys = ("a", "b", "difference", "p_value", "p_adjusted", "mcnemar_p", "better", "items_needed")
        return {key: getattr(self, key) for key in keys}


def permutations_for(bound: BoundMetric) -> int:
    """Enough that the smallest possible p survives Holm's adjustment, and more where they are cheap."""
    study, n_pairs = bound.scored.study, math.comb(len(bound.models), 2)
    n_classes = len(bound.classes) if isinstance(bound, CountedMetric) else 1
    work = n_pairs * n_classes * max(len(study.repeats_of(model)) for model in bound.models)
    if work <= _CHEAP and len(bound.scored.items) <= _FEW_ITEMS:
        return 5 * (PERMUTATIONS + 1) - 1
    return max(PERMUTATIONS, 25 * n_pairs - 1)


def compare_pairs(bound: BoundMetric) -> tuple[Pair, ...]:
    scored, names, times = bound.scored, list(combinations(bound.models, 2)), permutations_for(bound)
    intervals = [bound.difference(a, b) for a, b in names]
    p_values = np.array([bound.p_value(a, b, times) for a, b in names])
    pairs = []
    for (a, b), found, p_value, p_adjusted in zip(names, intervals, p_values, holm(p_values), strict=True):
        right_a, right_b = rightness(scored, a), rightness(scored, b)
        only = int(np.count_nonzero(right_a > right_b)), int(np.count_nonzero(right_b > right_a))
        needed = math.nan
        if not ((found.low > 0 or found.high < 0) and p_adjusted <= LEVEL):
            # Holm's level for a pair depends on how many pairs are no clearer than it.
            needed = items_to_settle(found, len(scored.items), tests=max(1, int((p_values >= p_value).sum())))
        difference = Estimate.of(*found, reason=bound.definition.undefined)
        exact = math.nan if why_no_mcnemar(scored, a, b) else mcnemar_p(*only)
        tests = float(p_value), float(p_adjusted), exact
        to_settle = int(needed) if needed < 1e15 else None
        pairs.append(Pair(a, b, difference, *tests, *only, to_settle, bound.definition.higher_is_better))
    return tuple(pairs)


def why_no_mcnemar(scored: ScoredItems, *models: str) -> str:
    if scored.groups is not None:
        return f"it needs independent items, and these come in {scored.unit}s"
    if any(len(scored.study.repeats_of(model)) > 1 for model in models):
        return "it needs one prediction for each item, and there are repeats"
    return ""
