"""Intervals for a model's scores, and for the difference between two models.

A model is its outcomes in each repeat. Its score is the mean over repeats, and repeats are sampled together.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from evalcore.arrays import Bools, Floats, mean_defined, ratio
from evalcore.stats.counts import Counts, Outcomes
from evalcore.stats.intervals.guarded import (
    Evidence,
    Interval,
    f1_from_jaccard,
    interval,
    mean_interval,
    ratio_intervals,
    wilson,
)
from evalcore.stats.intervals.sampling import Design, Sample, Table
from evalcore.stats.scores.formulas import Averaging, bounds, class_scores, mean_score, weighted_mean
from evalcore.stats.scores.imagined import Imagined, imagine

Repeats = Sequence[Outcomes]
_MEASURES = ("precision", "recall", "f1")
_LIKE_ACCURACY = ("micro-precision", "micro-recall", "micro-f1", "weighted-recall")


def totals(model: Repeats) -> Counts:
    """A model's counts, with a leading axis of repeats."""
    return Counts(np.stack([repeat.total for repeat in model]))


def unstack(sums: Floats, n_outcomes: int) -> Counts:
    """Sums of outcomes that lie side by side, with an axis for the outcomes before the last."""
    return Counts(sums.reshape(*sums.shape[:-1], n_outcomes, -1))


def metric_intervals(metrics: Sequence[str], model: Repeats, averaging: Averaging, design: Design) -> Interval:
    """One interval for each metric."""
    sample = design.sample(model)
    own = _Model(model, sample)
    fixed = averaging.fixed(own.repeats)

    def statistic(sums: Floats) -> Floats:
        return np.stack([mean_score(metric, unstack(sums, len(model)), fixed) for metric in metrics], axis=-1)

    imagined = np.tile(np.vstack(own.imagine(fixed)), len(model))
    lowest = np.array([bounds(metric)[0] for metric in metrics])
    found = interval(statistic, sample, lowest=lowest, imagined=imagined, evidence=own.evidence)
    found = found.within(*np.transpose([own.outer_bounds(metric, fixed) for metric in metrics]))
    accuracies = ("accuracy", *(_LIKE_ACCURACY if own.micro_is_accuracy(fixed) else ()))
    if (same := np.isin(metrics, accuracies)).any():
        _, found.low[same], found.high[same] = own.accuracy()
    return found.around(found.value)


def class_intervals(model: Repeats, design: Design) -> dict[str, Interval]:
    """Each class's precision, recall and F1."""
    if design.groups is None and _one_event_each(model):
        return {measure: _binomial_by_class(measure, Counts(model[0].total)) for measure in _MEASURES}
    own = _Model(model, design.sample(model))
    return {measure: own.by_class(measure) for measure in _MEASURES}


def difference_interval(metric: str, a: Repeats, b: Repeats, averaging: Averaging, design: Design) -> Interval:
    """The paired difference in a metric, a minus b."""
    sample = design.sample([*a, *b])
    first, second = _Model(a, sample), _Model(b, sample, len(a))
    fixed_a, fixed_b = averaging.fixed(first.repeats), averaging.fixed(second.repeats)

    def statistic(sums: Floats) -> Floats:
        both = unstack(sums, len(a) + len(b)).sums
        of_a, of_b = Counts(both[..., : len(a), :]), Counts(both[..., len(a) :, :])
        return (mean_score(metric, of_a, fixed_a) - mean_score(metric, of_b, fixed_b))[..., None]

    right, wrong = (np.vstack(rows) for rows in zip(first.imagine(fixed_a), second.imagine(fixed_b), strict=True))
    imagined = np.hstack([np.vstack([right, wrong])] * len(a) + [np.vstack([wrong, right])] * len(b))
    span = bounds(metric)[1] - bounds(metric)[0]
    found = interval(statistic, sample, lowest=-span, highest=span, imagined=imagined, evidence=first.evidence)
    (low_a, high_a), (low_b, high_b) = first.outer_bounds(metric, fixed_a), second.outer_bounds(metric, fixed_b)
    return found.within(low_a - high_b, high_a - low_b).at(0)


def class_difference_intervals(measure: str, a: Repeats, b: Repeats, design: Design) -> Interval:
    """The paired difference in each class's precision, recall or F1, a minus b."""
    sample = design.sample([*a, *b])
    first, second = _Model(a, sample), _Model(b, sample, len(a))

    def statistic(sums: Floats) -> Floats:
        scores = class_scores(measure, unstack(sums, len(a) + len(b)))
        return mean_defined(scores[..., : len(a), :], axis=-2) - mean_defined(scores[..., len(a) :, :], axis=-2)

    trials_a, trials_b = first.trials(measure), second.trials(measure)
    evidence = Evidence.of(sample, trials_a + trials_b, np.minimum(sample.size @ trials_a, sample.size @ trials_b))
    of_a, of_b = first.by_class(measure), second.by_class(measure)
    found = interval(statistic, sample, lowest=-1.0, evidence=evidence)
    return found.within(of_a.low - of_b.high, of_a.high - of_b.low)


def share_interval(values: Floats | Bools, design: Design, *, lowest: float = 0.0) -> Interval:
    """The mean of one value for each item, from `lowest` to 1: a share, an expected share, or a difference of two."""
    if design.groups is None or not len(values):
        return mean_interval(values, lowest=lowest)
    units = design.units
    sums = np.column_stack([np.bincount(units.of_item, weights, len(units)) for weights in (values, None)])
    return ratio_intervals(Sample.of(units, sparse.csr_array(sums)), sums[:, :1], sums[:, 1:], lowest=lowest).at(0)


def _one_event_each(model: Repeats) -> bool:
    return len(model) == 1 and model[0].item is None


def _trials(measure: str, hits: Table, predicted: Table, gold: Table) -> Table:
    """What a class's hits are a proportion of. For F1 that proportion is Jaccard's index."""
    return predicted + gold - hits if measure == "f1" else predicted if measure == "precision" else gold


@dataclass(frozen=True, eq=False)
class _Model:
    """One model's part of a sample."""

    outcomes: Repeats
    sample: Sample
    start: int = 0
    """How many outcomes lie before this model's in the sample."""

    @cached_property
    def repeats(self) -> Counts:
        return totals(self.outcomes)

    @cached_property
    def counts(self) -> Counts:
        return Counts(self.repeats.sums.mean(0))

    @cached_property
    def evidence(self) -> Evidence:
        """Counted in events, so that entities are not taken for as many trials as their tokens."""
        parts = Evidence.of(self.sample, self._of_units("items"), np.maximum(self.counts.items, 1))
        return Evidence(*(None if part is None else np.asarray(part).item() for part in parts))

    @cached_property
    def _table(self) -> Table:
        """Each unit's counts, averaged over the repeats."""
        width, n_repeats = len(self.counts.sums), len(self.outcomes)
        starts = range(self.start * width, (self.start + n_repeats) * width, width)
        first, *others = (self.sample.table[:, start : start + width] for start in starts)
        return sum(others, first) / n_repeats

    @property
    def _binomial(self) -> bool:
        return not self.sample.grouped and _one_event_each(self.outcomes)

    def _of_units(self, name: str) -> Table:
        return self._table[:, getattr(self.counts.columns, name)]

    def trials(self, measure: str) -> Table:
        return _trials(measure, *map(self._of_units, ("hits", "predicted", "gold")))

    def accuracy(self) -> Interval:
        if self._binomial:
            return wilson(self.counts.exact, self.counts.items)
        return ratio_intervals(self.sample, self._of_units("exact"), self._of_units("items")).at(0)

    def micro_is_accuracy(self, fixed: Averaging) -> bool:
        if any(repeat.item is not None for repeat in self.outcomes):
            return False
        counts = self.repeats
        pooled = np.stack([(part * fixed.allowed).sum(-1) for part in (counts.hits, counts.predicted, counts.gold)])
        return np.array_equal(pooled, [counts.exact, counts.items, counts.items])

    def by_class(self, measure: str) -> Interval:
        if self._binomial:
            return _binomial_by_class(measure, self.counts)
        found = ratio_intervals(self.sample, self._of_units("hits"), self.trials(measure), lopsided=True)
        value = mean_defined(class_scores(measure, self.repeats), axis=0)
        return (f1_from_jaccard(found) if measure == "f1" else found).around(value)

    def imagine(self, fixed: Averaging) -> Imagined:
        clumps = np.ones(self.counts.n_classes)
        if self.sample.grouped:
            clumps = np.minimum(Evidence.of(self.sample, self.trials("f1")).clump, self.evidence.clump)
        return imagine(self.counts, np.asarray(fixed.allowed.any(0)), self.evidence.clump, clumps)

    def outer_bounds(self, metric: str, fixed: Averaging) -> tuple[Floats, Floats]:
        """Where a macro average would lie if all its classes were at the same end of their own intervals at once.

        A tiny class makes the jackknife see more room than one class has. Other metrics give their range.
        """
        if metric == "macro-f1" and fixed.harmonic:
            precision, recall = (np.array(self.outer_bounds(f"macro-{of}", fixed)) for of in ("precision", "recall"))
            low, high = np.nan_to_num(ratio(2 * precision * recall, precision + recall))
            return low, high
        balanced = metric == "balanced-accuracy"
        if not (balanced or metric.startswith("macro")):
            return np.array(bounds(metric)[0]), np.array(bounds(metric)[1])
        measure = "recall" if balanced else metric.removeprefix("macro-")
        found, unknown = self.by_class(measure), np.isnan(class_scores(measure, self.repeats))
        counted = (fixed.allowed & ~(unknown & (balanced or np.isnan(fixed.zero_division)))).astype(float)
        low, high = np.where(unknown, 0, found.low), np.where(unknown, 1, found.high)
        return mean_defined(weighted_mean(low, counted)), mean_defined(weighted_mean(high, counted))


def _binomial_by_class(measure: str, counts: Counts) -> Interval:
    found = wilson(counts.hits, _trials(measure, counts.hits, counts.predicted, counts.gold))
    return (f1_from_jaccard(found) if measure == "f1" else found).around(class_scores(measure, counts))
