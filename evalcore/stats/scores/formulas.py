"""Precision, recall, F1 and their averages, as functions of `Counts`. NaN means undefined.

Definitions equal scikit-learn's. Every function keeps the leading axes of its counts.
"""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from evalcore.arrays import Bools, Floats, mean_defined, ratio
from evalcore.stats.counts import Counts

_MEASURES = ("precision", "recall", "f1")


@dataclass(frozen=True, eq=False)
class Averaging:
    """Which classes enter an average, and what an undefined score counts as."""

    allowed: Bools
    """Classes that may count; it broadcasts against the classes of the counts."""
    classes: str = "seen"
    """Of those, the ones `seen` in gold or predictions, the ones in `gold`, or all (`declared`)."""
    zero_division: float = 0.0
    """0, 1, or NaN to leave the class out of that average."""
    harmonic: bool = False
    """Macro F1 as the F1 of macro precision and recall, not the mean of F1s (Opitz and Burst 2019)."""

    def counted(self, counts: Counts) -> Bools:
        """The classes that enter an average of these counts."""
        if self.classes == "declared":
            return np.broadcast_to(self.allowed, counts.gold.shape)
        present = counts.gold if self.classes == "gold" else counts.gold + counts.predicted
        return self.allowed & (present > 1e-12)

    def fixed(self, counts: Counts) -> Averaging:
        """Keep the classes of these counts whatever is averaged later, as a resample must."""
        return replace(self, allowed=self.counted(counts), classes="declared")

    def fill(self, scores: Floats) -> Floats:
        return np.where(np.isnan(scores), self.zero_division, scores)


def fraction(measure: str, hits: Floats, predicted: Floats, gold: Floats) -> tuple[Floats, Floats]:
    """Numerator and denominator: TP / (TP + FP), TP / (TP + FN), or 2TP / (2TP + FP + FN)."""
    if measure == "f1":
        return 2 * hits, predicted + gold
    return hits, predicted if measure == "precision" else gold


def class_scores(measure: str, counts: Counts) -> Floats:
    """Each class's precision, recall or F1, from 0 to 1; undefined where it is 0/0."""
    return ratio(*fraction(measure, counts.hits, counts.predicted, counts.gold))


def score(metric: str, counts: Counts, averaging: Averaging) -> Floats:
    """One metric, by its public name. Entity metrics are micro averages of counts of entities."""
    if metric in _WHOLE:
        return _WHOLE[metric](counts, averaging)
    average, measure = metric.split("-")
    if average == "samples":
        return _samples(measure, counts, averaging)
    if average in ("micro", "entity"):
        counted = averaging.counted(counts)
        pooled = ((part * counted).sum(-1) for part in (counts.hits, counts.predicted, counts.gold))
        return averaging.fill(ratio(*fraction(measure, *pooled)))
    if metric == "macro-f1" and averaging.harmonic:
        precision, recall = (score(f"macro-{part}", counts, averaging) for part in ("precision", "recall"))
        return np.where(precision + recall == 0, 0, ratio(2 * precision * recall, precision + recall))
    scores = averaging.fill(class_scores(measure, counts))
    return weighted_mean(scores, class_weights(average, measure, counts, averaging))


def class_weights(average: str, measure: str, counts: Counts, averaging: Averaging) -> Floats:
    """How much each class's score weighs in an average, up to a common factor. In micro it is the denominator."""
    counted = averaging.counted(counts)
    if average == "micro":
        return counted * fraction(measure, counts.hits, counts.predicted, counts.gold)[1]
    if average == "macro":
        return counted.astype(float)
    support = counted * counts.gold
    if np.isnan(averaging.zero_division):
        support = support * ~np.isnan(class_scores(measure, counts))
    # Where no class that counts has support, scikit-learn falls back on equal weights.
    return np.where(support.sum(-1, keepdims=True) > 0, support, counted)


def mean_score(metric: str, repeats: Counts, averaging: Averaging) -> Floats:
    """A metric averaged over the repeats, which are the axis before the last."""
    return mean_defined(score(metric, repeats, averaging))


def weighted_mean(scores: Floats, weights: Floats) -> Floats:
    """The mean over classes, skipping those whose score is NaN."""
    defined = ~np.isnan(scores)
    return ratio((np.where(defined, scores, 0) * weights).sum(-1), (defined * weights).sum(-1))


def bounds(metric: str) -> tuple[float, float]:
    """The range of a metric."""
    return (-1.0, 1.0) if metric in ("mcc", "kappa") else (0.0, 1.0)


def _samples(measure: str, counts: Counts, averaging: Averaging) -> Floats:
    """The mean over items of each item's own score."""
    place = _MEASURES.index(measure)
    total, defined = counts.item_scores[..., place], counts.item_scores_defined[..., place]
    if np.isnan(averaging.zero_division):
        return ratio(total, defined)
    return ratio(total + averaging.zero_division * (counts.items - defined), counts.items)


def _accuracy(counts: Counts, _: Averaging) -> Floats:
    """Exact matches over items with gold. Excluding a class does not change it."""
    return ratio(counts.exact, counts.items)


def _balanced_accuracy(counts: Counts, averaging: Averaging) -> Floats:
    """The mean recall of the allowed classes that occur in gold."""
    return weighted_mean(class_scores("recall", counts), averaging.allowed.astype(float))


def _margins(counts: Counts) -> tuple[Floats, Floats, Floats]:
    """n, and n² times the agreement beyond chance that was reached and that could be."""
    chance = (counts.gold * counts.predicted).sum(-1)
    return counts.items, counts.items * counts.exact - chance, counts.items**2 - chance


def _kappa(counts: Counts, _: Averaging) -> Floats:
    """Cohen's kappa between gold and predictions; a blank prediction is a class that gold never has."""
    _items, beyond_chance, attainable = _margins(counts)
    return ratio(beyond_chance, attainable)


def _matthews(counts: Counts, _: Averaging) -> Floats:
    """Gorodkin's multiclass form, from -1 to 1; undefined when gold or the predictions hold one class."""
    items, beyond_chance, _attainable = _margins(counts)
    blank = items - counts.predicted.sum(-1)
    spread_predicted = items**2 - (counts.predicted**2).sum(-1) - blank**2
    spread_gold = items**2 - (counts.gold**2).sum(-1)
    return np.clip(ratio(beyond_chance, np.sqrt(np.maximum(spread_predicted * spread_gold, 0))), -1, 1)


_WHOLE = {"accuracy": _accuracy, "balanced-accuracy": _balanced_accuracy, "kappa": _kappa, "mcc": _matthews}
