"""Races on ratings."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

import evalcore
from benchmarks.rating_coverage import rated
from benchmarks.timing import race, timed
from evalcore.stats.intervals.sampling import Design
from evalcore.stats.ratings.icc import guarded_iccs

_RESAMPLES, _PEER_RESAMPLES = 2000, 100
"""The peer draws this few resamples, and its time is scaled to the 2,000 of `--intervals standard`."""


def iccs() -> None:
    import pingouin

    ratings = rated("five steps", 5000, (0, 0.2, -0.4, 0, 0.1), np.random.default_rng(0))[:, 1:]
    long = pd.DataFrame(ratings).melt(ignore_index=False).reset_index()

    def whole() -> Any:
        study = evalcore.Study.from_labels(annotators=pd.DataFrame(ratings))
        forms = evalcore.measure_agreement(study, scale="interval").to_dict()["icc"]
        return [form["value"] for form in forms.values()]

    with warnings.catch_warnings(action="ignore"):
        peer = timed(lambda: pingouin.intraclass_corr(long, "index", "variable", "value")["ICC"].to_numpy())
    ours = timed(lambda: guarded_iccs(ratings, Design(len(ratings))).value)
    race("Six ICCs with intervals, 5,000 items by 5 raters", "pingouin", ours, peer, target=20)
    race("The same within all of `measure_agreement`", "pingouin", timed(whole), peer, target=20)


def rating_scores() -> None:
    for kind in ("five steps", "slider"):
        _rating_scores(kind, *rated(kind, 100_000, (0.25,), np.random.default_rng(0)).round(2).T)


def _rating_scores(kind: str, gold: Any, model: Any) -> None:
    def ours() -> Any:
        study = evalcore.Study.from_labels(gold=gold, models={"m": model})
        found = evalcore.score_models(study, scale="interval").ratings["m"]["spearman"]
        return found.low, found.high

    def spearman(first: Any, second: Any) -> Any:
        return stats.spearmanr(first, second).statistic

    def peer() -> Any:
        options = {"paired": True, "method": "percentile", "n_resamples": _PEER_RESAMPLES, "batch": 10, "rng": 0}
        return stats.bootstrap((gold, model), spearman, **options).confidence_interval

    work, scaled = f"Eight rating scores with intervals, 100,000 items, {kind}", timed(peer)
    name = "`scipy.stats.bootstrap` on Spearman alone"
    race(work, name, timed(ours), scaled.times(_RESAMPLES / _PEER_RESAMPLES), target=10, tolerance=2e-3)
