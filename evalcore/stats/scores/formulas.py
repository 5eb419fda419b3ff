"""The table of metrics, and their formulas as functions of `Counts`. NaN means undefined.

Definitions equal scikit-learn's. Every function keeps the leading axes of its counts.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from evalcore.arrays import Bools, Floats, mean_defined, ratio
from evalcore.phrases import quoted
from evalcore.stats.counts import Counts
from evalcore.stats.ratings import formulas as ratings
from evalcore.stats.scores.curves import auc_of_pairs, average_precision_of_pairs
from evalcore.stats.scores.itemwise import Formula

AVERAGES = ("micro", "macro", "weighted")
MEASURES = ("precision", "recall", "f1")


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


def score(metric: str, counts: Counts, averaging: Averaging) -> Floats:
    formula = METRICS[metric].formula
    assert formula is not None
    return formula(counts, averaging)


def bounds(metric: str) -> tuple[float, float]:
    return METRICS[metric].range


def mean_score(metric: str, repeats: Counts, averaging: Averaging) -> Floats:
    """A metric averaged over the repeats, which are the axis before the last."""
    return mean_defined(score(metric, repeats, averaging))


def weighted_mean(scores: Floats, weights: Floats) -> Floats:
    """The mean over classes, skipping those whose score is NaN."""
    defined = ~np.isnan(scores)
    return ratio((np.where(defined, scores, 0) * weights).sum(-1), (defined * weights).sum(-1))


def _micro(measure: str, counts: Counts, averaging: Averaging) -> Floats:
    counted = averaging.counted(counts)
    pooled = ((part * counted).sum(-1) for part in (counts.hits, counts.predicted, counts.gold))
    return averaging.fill(ratio(*fraction(measure, *pooled)))


def _micro_fraction(measure: str, counts: Counts, averaging: Averaging) -> tuple[Floats, Floats]:
    """For F1 both are halved, so that the denominator is about the number of items that count."""
    hits, predicted, gold = (
        (part * averaging.allowed).sum(-1) for part in (counts.hits, counts.predicted, counts.gold)
    )
    return hits, {"precision": predicted, "recall": gold, "f1": (predicted + gold) / 2}[measure]


def _macro(measure: str, counts: Counts, averaging: Averaging) -> Floats:
    if measure == "f1" and averaging.harmonic:
        precision, recall = (_macro(part, counts, averaging) for part in ("precision", "recall"))
        return np.where(precision + recall == 0, 0, ratio(2 * precision * recall, precision + recall))
    scores = averaging.fill(class_scores(measure, counts))
    return weighted_mean(scores, class_weights("macro", measure, counts, averaging))


def _weighted(measure: str, counts: Counts, averaging: Averaging) -> Floats:
    scores = averaging.fill(class_scores(measure, counts))
    return weighted_mean(scores, class_weights("weighted", measure, counts, averaging))


def _samples(measure: str, counts: Counts, averaging: Averaging) -> Floats:
    """The mean over items of each item's own score."""
    place = MEASURES.index(measure)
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


@dataclass(frozen=True)
class Metric:
    """Everything that other code may ask about a metric."""

    name: str
    title: str
    formula: Callable[[Counts, Averaging], Floats] | None
    """Of class counts; None for a metric that has `of_pairs` instead."""
    range: tuple[float, float] = (0.0, 1.0)
    higher_is_better: bool = True
    needs: tuple[str, ...] = ()
    """What the study must have, such as `entities`, `spans`, `label sets`, `same tokens`, `ratings` or `steps`."""
    average: str | None = None
    measure: str | None = None
    """For an average of precision, recall or F1: which average, and of which."""
    equal_classes: bool = False
    """Whether every class weighs the same in it, however rare."""
    undefined: str = "it is 0/0 for every class that counts"
    of_pairs: Formula | None = None
    """For a metric of each item's gold and predicted number."""
    zero_is_best: bool = False
    """Whether it errs in both directions. Models are then compared by its size, of which lower is better."""
    in_points: bool = True
    """Whether a difference of 0.02 reads as 2 points."""
    fraction: Callable[[Counts, Averaging], tuple[Floats, Floats]] | None = None
    """For a ratio of two sums of counts: its numerator and denominator."""
    is_mean: bool = False
    """Whether it is the mean of a number that each item has, whatever the other items are."""
    label: str | None = None
    """The one class that it is about."""

    @property
    def is_ratio(self) -> bool:
        """Whether any slice's score follows from two sums over its items."""
        return self.is_mean or self.fraction is not None

    def merit(self, scores: Any) -> Any:
        """Scores, turned so that more is better."""
        return scores if self.higher_is_better else -abs(scores) if self.zero_is_best else -scores

    @property
    def of_entities(self) -> bool:
        return "entities" in self.needs


def _averages(average: str, formula: Callable[[str, Counts, Averaging], Floats], **about: Any) -> Iterator[Metric]:
    for measure in MEASURES:
        name, title = f"{average}-{measure}", f"{average} {measure.replace('f1', 'F1')}"
        pooled = partial(_micro_fraction, measure) if formula is _micro else None
        yield Metric(name, title, partial(formula, measure), average=average, measure=measure, fraction=pooled, **about)


def _rating(name: str, title: str, formula: Formula, span: tuple[float, float], **about: Any) -> Metric:
    usual: dict[str, Any] = {"needs": ("ratings",), "in_points": False, "undefined": "the model gave no rating"}
    return Metric(name, title, None, span, of_pairs=formula, **usual | about)


_CORRELATION, _ERROR = (-1.0, 1.0), (0.0, math.inf)
_ONE_RATING = "gold or the model gives one rating throughout, or none"


class _Table(dict[str, Metric]):
    """Besides its rows, it knows one class's scores by names such as `recall:spam`."""

    def __contains__(self, name: object) -> bool:
        measure, _, label = str(name).partition(":")
        return super().__contains__(name) or (measure in MEASURES and bool(label))

    def __missing__(self, name: str) -> Metric:
        if name not in self:
            raise KeyError(name)
        measure, _, label = name.partition(":")
        lacking = {"precision": "it is never predicted", "recall": "gold lacks it", "f1": "it never occurs"}[measure]
        title = f"{measure.replace('f1', 'F1')} of {quoted(label)}"
        # It is the micro average of that class alone, which binding it to a study picks out.
        return replace(self[f"micro-{measure}"], name=name, title=title, average=None, label=label, undefined=lacking)


_SINGLE, _PAIRED = ("single labels",), ("single labels", "same tokens")
_ONE_CLASS = "gold or the predictions hold only one class"
_AREA: dict[str, Any] = {"needs": ("probabilities",), "undefined": "gold holds only one class", "in_points": False}

METRICS = _Table(
    (metric.name, metric)
    for metric in (
        Metric("accuracy", "accuracy", _accuracy, fraction=lambda counts, _: (counts.exact, counts.items)),
        *_averages("micro", _micro),
        *_averages("macro", _macro, equal_classes=True),
        *_averages("weighted", _weighted),
        *_averages("samples", _samples, needs=("label sets",)),
        *_averages("entity", _micro, needs=("entities",)),
        *_averages("overlap", _micro, needs=("entities", "spans")),
        Metric("balanced-accuracy", "balanced accuracy", _balanced_accuracy, needs=_SINGLE, equal_classes=True),
        Metric("mcc", "Matthews' coefficient", _matthews, (-1.0, 1.0), needs=_PAIRED, undefined=_ONE_CLASS),
        Metric("kappa", "Cohen's kappa", _kappa, (-1.0, 1.0), needs=_PAIRED, undefined=_ONE_CLASS),
        _rating("spearman", "Spearman's correlation", ratings.spearman, _CORRELATION, undefined=_ONE_RATING),
        _rating("kendall", "Kendall's tau-b", ratings.kendall, _CORRELATION, undefined=_ONE_RATING),
        _rating("pearson", "Pearson's correlation", ratings.pearson, _CORRELATION, undefined=_ONE_RATING),
        _rating("mae", "mean absolute error", ratings.mae, _ERROR, higher_is_better=False, is_mean=True),
        _rating("rmse", "root mean squared error", ratings.rmse, _ERROR, higher_is_better=False),
        _rating("bias", "bias", ratings.bias, (-math.inf, math.inf), higher_is_better=False, zero_is_best=True),
        _rating(
            "weighted-kappa",
            "quadratic kappa",
            ratings.weighted_kappa,
            _CORRELATION,
            needs=("ratings", "steps"),
            undefined=_ONE_RATING,
        ),
        _rating("within-one", "share within one step", ratings.within, (0.0, 1.0), in_points=True, is_mean=True),
        Metric("auc", "ROC AUC", None, of_pairs=auc_of_pairs, **_AREA),
        Metric("average-precision", "average precision", None, of_pairs=average_precision_of_pairs, **_AREA),
        Metric("cost", "expected cost", None, (0.0, np.inf), False, _PAIRED, in_points=False, is_mean=True),
    )
)
"""A row here reaches the option `metric`, the pages' menus, the scores, Compare and Folds."""

OTHER_SUMMARIES = tuple(
    name for name, metric in METRICS.items() if metric.formula and not metric.average and name != "accuracy"
)
RATING_METRICS = tuple(name for name, metric in METRICS.items() if "ratings" in metric.needs)
