"""Shrout and Fleiss' (1979) six intraclass correlations, from the mean squares of an analysis of variance.

Form 1 takes each item's raters for a fresh draw, form 2 takes the panel for a draw and counts raters' offsets as
error, and form 3 takes the panel as fixed and forgives them. Each is for one rater, or with `k` for the panel's mean.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from scipy import special

from evalcore.arrays import Floats, Ints, ratio
from evalcore.stats.intervals.sampling import Design
from evalcore.stats.intervals.types import Interval
from evalcore.stats.scores.itemwise import linear_interval

FORMS = ("icc1", "icc2", "icc3", "icc1k", "icc2k", "icc3k")
_ROUNDING = 1e-12
_UNSEEN = 1.5
"""An item that the data lack may have this many times the influence of the most extreme one that they hold."""


class _Squares(NamedTuple):
    """Mean squares: between items, within items, between raters, and the residual."""

    items: float
    within: float
    raters: float
    error: float


def crossed_iccs(ratings: Floats) -> Interval:
    """The six forms with their F-based intervals, for two or more items by two or more raters, without gaps."""
    n, k = ratings.shape
    between, within, error = _parts(ratings)
    raters = max(within.sum() - error.sum(), 0) / (k - 1)
    squares = _Squares(between.sum() / (n - 1), within.sum() / (n * (k - 1)), raters, error.sum() / ((n - 1) * (k - 1)))
    singles = (
        _from_f(squares.items, squares.within, k, n - 1, n * (k - 1)),
        _absolute(squares, n, k),
        _from_f(squares.items, squares.error, k, n - 1, (n - 1) * (k - 1)),
    )
    return _with_means(Interval(*np.transpose(singles)), k)


def one_way_iccs(item: Ints, rating: Floats) -> Interval:
    """Form 1 for one rater and for the mean, where items have different raters, and perhaps not equally many.

    Items are numbered from 0 without gaps, and each has two or more ratings. The panel's size is Searle's n0.
    """
    sizes, rating = np.bincount(item), _standardized(rating)
    means, n, total = np.bincount(item, rating) / sizes, len(sizes), len(rating)
    k = (total - sizes @ sizes / total) / (n - 1)
    between, within = float(sizes @ means**2) / (n - 1), np.square(rating - means[item]).sum() / (total - n)
    return _with_means(Interval(*np.transpose([_from_f(between, within, k, n - 1, total - n)])), k)


def guarded_iccs(ratings: Floats, design: Design) -> Interval:
    """The F-based intervals, stretched to hold those of the delta method, which need neither normal ratings nor
    independent items."""
    (n, k), exact = ratings.shape, crossed_iccs(ratings)
    between, within, error = _parts(ratings)
    within, error = within / (k - 1), error / (k - 1)
    # Each form is a ratio of two sums over the items.
    above = between - within, between - error, between - error
    below = between + (k - 1) * within, between - error + k * within, between + (k - 1) * error
    found = []
    for value, top, bottom in zip(exact.value[:3], above, below, strict=True):
        influence = np.nan_to_num(ratio(top - ratio(top.sum(), bottom.sum()) * bottom, bottom.sum() / n))
        reach = _UNSEEN * float(influence.min()), _UNSEEN * float(influence.max())
        found.append(linear_interval(value, influence, design, reach=reach, lowest=min(-1 / (k - 1), value), highest=1))
    _, low, high = _with_means(Interval(*np.transpose(found)), k)
    return Interval(exact.value, np.minimum(exact.low, low), np.maximum(exact.high, high))


def _standardized(ratings: Floats) -> Floats:
    """No form depends on the ratings' unit, and this keeps tiny or huge ones clear of rounding."""
    return np.asarray((ratings - ratings.mean()) / (np.ptp(ratings) or np.inf))


def _parts(ratings: Floats) -> tuple[Floats, Floats, Floats]:
    """What each item adds to the sums of squares between items, within items, and of the residual."""
    ratings = _standardized(ratings)
    means = ratings.mean(axis=1, keepdims=True)
    within = ratings - means
    error = within - within.mean(axis=0)
    return ratings.shape[1] * means.ravel() ** 2, np.square(within).sum(axis=1), np.square(error).sum(axis=1)


def _from_f(between: float, error: float, k: float, freedom: int, error_freedom: int) -> Floats:
    """Value, low and high of (F - 1) / (F + k - 1), where F is the ratio of two mean squares."""
    factors = np.array([1, *special.fdtri(freedom, error_freedom, [0.975, 0.025])])
    return ratio(between - factors * error, between + (k - 1) * factors * error)


def _absolute(squares: _Squares, n: int, k: int) -> Floats:
    """Form 2, whose interval takes its degrees of freedom from Satterthwaite."""
    items, _, raters, error = squares
    noise = (k * raters + (k * n - k - n) * error) / n
    value = float(ratio(items - error, items + noise))
    of_raters, of_error = k * value * raters, (n * (1 + (k - 1) * value) - k * value) * error
    spread = of_raters**2 / (k - 1) + of_error**2 / ((n - 1) * (k - 1))
    freedom = (of_raters + of_error) ** 2 / spread if spread > _ROUNDING**2 else k - 1
    factors = np.array([1, *special.fdtri(n - 1, freedom, [0.975, 0.025])])
    return ratio(items - factors * error, items + factors * noise)


def _with_means(single: Interval, k: float) -> Interval:
    """Followed by the forms for the mean of k raters (Spearman and Brown), whose lower end may be unbounded."""
    single = single.around(single.value)
    return Interval(*(np.append(part, ratio(k * part, 1 + (k - 1) * part)) for part in single))
