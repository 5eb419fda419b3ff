"""Which model is better, and would it be under other choices?"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import pandas as pd

from evalcore.analysis.compare.leaderboard import Leaderboard, rank_models
from evalcore.analysis.compare.robustness import Robustness, robustness_of
from evalcore.study.data import Study
from evalcore.study.options import MetricOptions


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Comparison(Leaderboard):
    robustness: Robustness | None
    """None with one model."""

    def tables(self) -> dict[str, pd.DataFrame]:
        grid = {"Ranking under each choice": self.robustness.frame} if self.robustness else {}
        return super().tables() | grid

    def _payload(self) -> dict[str, Any]:
        return super()._payload() | {"robustness": self.robustness and self.robustness.payload()}


def compare_models(study: Study, options: MetricOptions) -> Comparison:
    """Rank the models, test each pair, and repeat the ranking under other choices."""
    ranked = rank_models(study, options)
    robustness = robustness_of(study, options)
    notes = (*ranked.notes, *(robustness.notes if robustness else ()))
    own: dict[str, Any] = vars(ranked) | {"notes": notes}
    return Comparison(**own, robustness=robustness)
