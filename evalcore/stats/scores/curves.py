"""Precision-recall and ROC curves of one class's scores. Only their order matters, and ties move together."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from evalcore.arrays import Bools, Floats, Ints, ratio
from evalcore.stats.intervals.guarded import wilson
from evalcore.stats.intervals.types import Interval

_UNDEFINED = Interval(*np.full(3, np.nan))


@dataclass(frozen=True, eq=False)
class Ranking:
    """Items in blocks of equal score, highest first."""

    thresholds: Floats
    block: Ints
    """Each item's block."""
    positive: Bools
    true_positives: Ints
    """The positive items at or above each threshold."""
    false_positives: Ints

    @classmethod
    def of(cls, scores: Floats, positive: Bools) -> Ranking:
        negated, block = np.unique(-scores, return_inverse=True)
        hits, misses = (np.bincount(block[side], minlength=len(negated)).cumsum() for side in (positive, ~positive))
        return cls(-negated, block, positive, hits, misses)

    @property
    def n_positive(self) -> int:
        return int(self.positive.sum())

    @property
    def n_negative(self) -> int:
        return len(self.positive) - self.n_positive

    @property
    def precision(self) -> Floats:
        return ratio(self.true_positives, self.true_positives + self.false_positives)

    @property
    def recall(self) -> Floats:
        return ratio(self.true_positives, self.n_positive)

    @property
    def false_positive_rate(self) -> Floats:
        return ratio(self.false_positives, self.n_negative)

    @property
    def f1(self) -> Floats:
        return ratio(2 * self.true_positives, self.true_positives + self.false_positives + self.n_positive)

    def counts_at(self, thresholds: Floats) -> tuple[Ints, Ints]:
        """True and false positives when scores at or above each threshold count as positive."""
        reached = np.searchsorted(-self.thresholds, -thresholds, side="right")
        return np.append(0, self.true_positives)[reached], np.append(0, self.false_positives)[reached]

    def thinned(self, most: int) -> Ints:
        """Blocks spread evenly along the curves, with both ends. For drawing only."""
        if len(self.thresholds) <= most:
            return np.arange(len(self.thresholds))
        moves = np.nan_to_num([self.recall, self.false_positive_rate, self.precision])
        along = np.append(0, np.abs(np.diff(moves)).sum(0).cumsum())
        return np.unique(np.searchsorted(along, np.linspace(0, along[-1], most)).clip(max=len(along) - 1))


def roc_auc(ranking: Ranking, groups: Ints | None = None) -> Interval:
    """The chance that a positive item outscores a negative one, a tie counting half. Undefined without both kinds.

    The variance is the larger of DeLong's (1988), summed by group, and Hanley and McNeil's (1982).
    """
    positives, negatives = ranking.n_positive, ranking.n_negative
    if not positives or not negatives:
        return _UNDEFINED
    new_positives, new_negatives = (np.diff(n, prepend=0) for n in (ranking.true_positives, ranking.false_positives))
    beats = 1 - (ranking.false_positives - new_negatives / 2) / negatives
    beaten_by = (ranking.true_positives - new_positives / 2) / positives
    area = float(np.clip(new_positives @ beats / positives, 0, 1))
    spread = 1 + (positives - 1) * (1 - area) / (2 - area) + (negatives - 1) * area / (1 + area)
    influences = (beats - area) / positives, (beaten_by - area) / negatives
    return _interval(area, ranking, influences, groups, most_trials=positives * negatives / spread)


def average_precision(ranking: Ranking, groups: Ints | None = None) -> Interval:
    """The mean precision at the positive items, without interpolation. Undefined without a positive item.

    The interval never assumes more trials than there are positive items (Boyd, Eng and Page 2013).
    """
    positives = ranking.n_positive
    if not positives:
        return _UNDEFINED
    share, precision = np.diff(ranking.true_positives, prepend=0) / positives, ranking.precision
    area = float(np.clip(share @ precision, 0, 1))
    pull = share / (ranking.true_positives + ranking.false_positives)
    lift, drag = (np.cumsum((pull * part)[::-1])[::-1] for part in (1 - precision, precision))
    return _interval(area, ranking, ((precision - area) / positives + lift, -drag), groups, most_trials=positives)


def _interval(
    area: float, ranking: Ranking, influences: tuple[Floats, Floats], groups: Ints | None, *, most_trials: float
) -> Interval:
    """Wilson's interval at the effective sample size. `influences` are a positive and a negative item's, by block."""
    influence = np.where(ranking.positive, influences[0][ranking.block], influences[1][ranking.block])
    variance = float(np.sum((influence if groups is None else np.bincount(groups, influence)) ** 2))
    trials = min(most_trials, area * (1 - area) / variance) if variance > 1e-20 and 0 < area < 1 else most_trials
    _, low, high = wilson(area * trials, trials)
    return Interval(np.asarray(area), np.minimum(low, area), np.maximum(high, area))
