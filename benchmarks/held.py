"""How often two kinds of interval held the truth on the same simulated data sets."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class Held(NamedTuple):
    coverage: float
    peer_coverage: float
    wider: float
    """The mean width over the peer's."""

    @classmethod
    def of(cls, ours: ArrayLike, peers: ArrayLike, truth: float) -> Held:
        """From data sets by value, low and high."""
        _, low, high = np.array([ours, peers], dtype=float).transpose(2, 0, 1)
        (coverage, peer_coverage), widths = ((low <= truth) & (truth <= high)).mean(1), np.nanmean(high - low, axis=1)
        return cls(coverage, peer_coverage, widths[0] / widths[1])

    def __str__(self) -> str:
        return f"{self.coverage:.1%} ({self.peer_coverage:.1%}), {self.wider:.2f}"
