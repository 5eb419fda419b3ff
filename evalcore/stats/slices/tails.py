"""How unlikely a low mean of a few items is, far out in the tail, where the normal curve is no guide.

Three errors in five items of a model that is 99% right lie 13 standard errors out, yet one slice in 100,000 has them.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from evalcore.arrays import Floats

_MOST_VALUES = 2000
_TILTS = np.append(0, np.geomspace(1e-3, 60, 300))


@dataclass(frozen=True, eq=False)
class Tail:
    """The lower tail of the mean of draws from values whose mean is 0, by exponential tilting.

    A mean of n draws that falls short by `shortfall` has the signed root of the likelihood ratio `root` times √n,
    which is close to standard normal. For values of two kinds this is the G-test.
    """

    shortfall: Floats
    root: Floats
    spread: Floats
    """The standard deviation of a draw, were that shortfall the truth."""

    @classmethod
    def of(cls, values: Floats, weights: Floats) -> Tail:
        if len(values) > _MOST_VALUES:
            step = np.digitize(values, np.linspace(values.min(), values.max(), _MOST_VALUES))
            sums, weights = np.bincount(step, values * weights), np.bincount(step, weights).astype(float)
            values, weights = sums[weights > 0] / weights[weights > 0], weights[weights > 0]
        reach = -values.min(initial=0)
        if reach < 1e-12:
            return cls(np.zeros(1), np.zeros(1), np.zeros(1))
        tilts = _TILTS / reach
        tilted = weights / weights.sum() * np.exp(-tilts[:, None] * values)
        scale = tilted.sum(axis=1)
        shortfall = -(tilted @ values) / scale
        rate = np.maximum(tilts * shortfall - np.log(scale), 0)
        spread = np.sqrt(np.maximum(tilted @ values**2 / scale - shortfall**2, 0))
        return cls(np.maximum.accumulate(shortfall), np.maximum.accumulate(np.sqrt(2 * rate)), spread)

    def z(self, shortfall: Floats, draws: Floats) -> Floats:
        return np.asarray(np.interp(shortfall, self.shortfall, self.root) * np.sqrt(draws))

    def needed(self, z: float, margin: float, draws: Floats) -> Floats:
        """The true shortfall that lies `margin` standard errors beyond the one that reaches `z`; NaN if none does."""
        root = z / np.sqrt(draws)
        reached = np.interp(root, self.root, self.shortfall, right=np.nan)
        spread = np.interp(root, self.root, self.spread)
        return np.asarray(np.minimum(reached + margin * spread / np.sqrt(draws), self.shortfall[-1]))
