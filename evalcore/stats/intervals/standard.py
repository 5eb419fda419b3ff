"""95% intervals as the field's tools give them. Unlike guarded ones, they may have no width or miss their estimate."""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np

from evalcore.arrays import Floats, ratio
from evalcore.stats.intervals.sampling import Sample
from evalcore.stats.intervals.types import Interval, Statistic, Z, student

RESAMPLES = 2000
_CHUNK = 2_000_000
_STEP = 1e-6


def wilson(hits: Any, trials: Any) -> Interval:
    """Wilson's (1927) score interval for a proportion."""
    share, shrink = ratio(hits, trials), ratio(Z**2, trials)
    middle = (share + shrink / 2) / (1 + shrink)
    half = np.sqrt(shrink * np.maximum(share * (1 - share), 0) + shrink**2 / 4) / (1 + shrink)
    return Interval(share, np.clip(middle - half, 0, share), np.clip(middle + half, share, 1))


def resampled_together(statistics: Sequence[Statistic], samples: Sequence[Sample]) -> list[Floats]:
    """For each statistic, resamples by values. Each has its own sample of the same units, and all are drawn alike."""
    first = samples[0]
    rng, step = np.random.default_rng(first.seed), max(1, _CHUNK // max(first.rows.shape))
    chunks = []
    for start in range(0, RESAMPLES, step):
        weights = first.weights(min(step, RESAMPLES - start), rng)
        chunks.append(
            [statistic(sample.weighted(weights)) for statistic, sample in zip(statistics, samples, strict=True)]
        )
    return [np.concatenate(own) for own in zip(*chunks, strict=True)]


def percentiles(value: Floats, draws: Floats) -> Interval:
    """Efron's percentile interval, over the resamples on which a value is defined."""
    quantile = np.nanquantile if np.isnan(draws).any() else np.quantile
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        low, high = np.where(np.isnan(value), np.nan, quantile(draws, [0.025, 0.975], axis=0))
    return Interval(value, low, high)


def bootstrap(statistic: Statistic, sample: Sample) -> Interval:
    return percentiles(statistic(sample.total), resampled_together([statistic], [sample])[0])


def gradient(statistic: Statistic, total: Floats) -> Floats:
    """Sums by values: each value's slope in each sum, by central differences; 0 in a sum that is 0."""
    steps = _STEP * np.abs(total)
    rise = statistic(total + np.diag(steps)) - statistic(total - np.diag(steps))
    slopes: Floats = rise / np.where(steps > 0, 2 * steps, np.inf)[:, None]
    return slopes


def linearized(value: Floats, influences: Floats, size: Floats) -> Interval:
    """The value, give or take t standard errors by the delta method. One unit gives no interval.

    `influences` is units by values: what one draw of a unit adds to each value. `size` counts each unit's draws.
    """
    n = size.sum()
    centred = influences - size @ influences / n
    half = student(n - 1) * np.sqrt(size @ centred**2 * ratio(n, n - 1))
    return Interval(value, value - half, value + half)
