"""The scan for slices beside Fairlearn's MetricFrame, and alone on a million items with all pairs."""

from __future__ import annotations

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score

import evalcore
from benchmarks.synthetic import classes, noisy
from benchmarks.timing import duration, race, row, timed

ITEMS = 1_000_000
_VALUES = (2, 3, 4, 5, 6, 8, 10, 12, 20, 30)


def slices() -> None:
    from fairlearn.metrics import MetricFrame

    rng = np.random.default_rng(0)
    gold = classes(rng, ITEMS, 2)
    columns = {f"id_{size}": pd.Series(rng.integers(size, size=ITEMS)) for size in _VALUES}
    predicted = np.where(columns["id_30"] == 0, noisy(rng, gold, 2, 0.5), noisy(rng, gold, 2))

    def study() -> evalcore.Study:
        return evalcore.Study.from_labels(gold=gold, models={"m": predicted}, slices=columns)

    def ours() -> list[float | None]:
        """One column at a time has no pairs."""
        fresh = study()
        scans = (evalcore.find_slices(fresh, by=name).models["m"].slices for name in columns)
        return [min(found.score.value or 0 for found in scan) for scan in scans]

    def peer() -> list[float]:
        frames = (
            MetricFrame(metrics=accuracy_score, y_true=gold, y_pred=predicted, sensitive_features=column)
            for column in columns.values()
        )
        return [frame.by_group.min() for frame in frames]

    work = "Accuracy by each of 10 slice columns on 1M items; ours with intervals and tests"
    race(work, "Fairlearn's `MetricFrame`", timed(ours), timed(peer), target=50)
    seconds, found = timed(lambda: evalcore.find_slices(study()))
    assert [flagged.name for flagged in found.models["m"].flagged] == ["id_30=0"]
    row(f"The same with all pairs: {found.scanned:,} slices", "", "", duration(seconds), "", "under 5 s")
