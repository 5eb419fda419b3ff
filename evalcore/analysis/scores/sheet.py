"""One model's averages and per-class scores with their intervals, whether of labels or of entities."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evalcore.arrays import Bools, Floats, Ints
from evalcore.stats.counts import Counts
from evalcore.stats.intervals.sampling import Design
from evalcore.stats.scores.formulas import MEASURES, METRICS, Averaging
from evalcore.stats.scores.intervals import Repeats, class_intervals, metric_intervals, totals
from evalcore.study.result import Estimate

_UNDEFINED = {
    "precision": "the model never predicts this class",
    "recall": "gold has no item of this class",
    "f1": "neither gold nor the model has this class",
}


@dataclass(frozen=True, eq=False)
class Sheet:
    metrics: dict[str, Estimate]
    """By public name, such as `macro-f1`."""
    classes: pd.DataFrame
    """label; precision, recall and f1, each with _low and _high; support, tp, fp, fn, tn; in_average."""

    def average(self, name: str) -> dict[str, Estimate]:
        return {measure: self.metrics[f"{name}-{measure}"] for measure in MEASURES}

    def classes_payload(self) -> dict[str, dict[str, Any]]:
        def estimate(row: dict[str, Any], measure: str) -> Estimate:
            return Estimate.of(row[measure], row[f"{measure}_low"], row[f"{measure}_high"], reason=_UNDEFINED[measure])

        return {
            row["label"]: {measure: estimate(row, measure) for measure in MEASURES} | {"support": row["support"]}
            for row in self.classes.to_dict("records")
        }


def averaged(*averages: str) -> list[str]:
    """The metrics of some averages: precision, recall and F1 of each."""
    return [f"{average}-{measure}" for average in averages for measure in MEASURES]


def sheet_of(
    model: Repeats, metrics: Sequence[str], names: Sequence[str], shown: Bools, averaging: Averaging, design: Design
) -> Sheet:
    """`names` are all the classes of the outcomes; the table lists those that are `shown`."""
    found = metric_intervals(metrics, model, averaging, design)
    estimates = {name: Estimate.of(*found.at(at), reason=METRICS[name].undefined) for at, name in enumerate(metrics)}
    columns: dict[str, Any] = {"label": pd.Index(names, dtype=str)}
    for measure, interval in class_intervals(model, design).items():
        columns |= {measure: interval.value, f"{measure}_low": interval.low, f"{measure}_high": interval.high}
    repeats = totals(model)
    counts, events = Counts(repeats.sums.mean(0)), np.mean([len(outcomes.cell) for outcomes in model])
    wrongly, missed = counts.predicted - counts.hits, counts.gold - counts.hits
    tallies = {"support": counts.gold, "tp": counts.hits, "fp": wrongly, "fn": missed}
    tallies["tn"] = events - counts.gold - wrongly
    columns |= {name: _whole(values) for name, values in tallies.items()}
    columns["in_average"] = averaging.counted(repeats).any(0)
    return Sheet(estimates, pd.DataFrame(columns)[shown].reset_index(drop=True))


def _whole(counts: Floats) -> Floats | Ints:
    """Integers, unless they are means over repeats that differ."""
    return np.rint(counts).astype(np.int64) if np.allclose(counts, np.rint(counts), rtol=0) else counts
