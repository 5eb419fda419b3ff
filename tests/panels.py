"""Seeded panels of simulated annotators, and textbook formulas written as plain loops, for the agreement tests."""

from dataclasses import replace
from itertools import permutations

import numpy as np
from scipy import sparse

from evalcore import Study
from evalcore.study.data import Judgments
from evalcore.study.labels import LabelSpace

SCALES = ("nominal", "ordinal", "interval", "ratio")


def random_table(seed, *, annotators=None, items=40, values=(0, 1, 2, 5, 9), gaps=0.3):
    """Annotators by items, with NaN for a gap. Each annotator has habits of their own."""
    rng = np.random.default_rng(seed)
    truth = rng.choice(values, items)
    guesses = [
        rng.choice(values, items, p=rng.dirichlet(np.ones(len(values)) * 2))
        for _ in range(annotators or rng.integers(3, 7))
    ]
    table = np.where(rng.random(np.shape(guesses)) < 0.6, truth, guesses).astype(float)
    table[rng.random(table.shape) < gaps] = np.nan
    return table


def study_of(table, **options):
    columns = {f"a{at}": [None if np.isnan(v) else f"{v:g}" for v in row] for at, row in enumerate(table)}
    return Study.from_labels(annotators=columns, **options)


def count_study(counts):
    counts = np.array(counts)
    item, label = np.nonzero(counts)
    study = Study.from_labels(gold=["0"] * len(counts), labels=[str(k) for k in range(counts.shape[1])])
    return replace(study, gold=None, judgments=Judgments(item, None, label, counts[item, label]))


def set_study(**annotators):
    """Each annotator's sets as strings of one-letter labels."""
    study = Study.from_labels(
        annotators={name: ["".join(sorted(s)) for s in sets] for name, sets in annotators.items()}
    )
    labels = sorted(set("".join(study.labels)))
    members = [[label in name for label in labels] for name in study.labels]
    return replace(study, space=LabelSpace(tuple(labels), sets=sparse.csr_array(np.array(members, dtype=np.int8))))


def gwet_by_hand(table, scale):
    """Gwet's forms of raw agreement and the four kappas."""
    table = table[:, (~np.isnan(table)).sum(0) > 1]
    values = np.unique(table[~np.isnan(table)])
    a, b, q = values[:, None], values[None, :], len(values)
    relative = (a - b) / np.where(a + b > 0, a + b, 1)
    apart = {"nominal": 1.0 * (a != b), "ordinal": abs(a - b), "interval": (a - b) ** 2, "ratio": relative**2}[scale]
    weights = 1 - apart / apart.max()
    chose = table[..., None] == values
    counts, judged = chose.sum(0), chose.sum((0, 2))
    observed = np.mean((counts * (counts @ weights - 1)).sum(1) / (judged * (judged - 1)))
    pooled = (counts / judged[:, None]).mean(0)
    own = [row.sum(0) / row.sum() for row in chose if row.any()]
    chances = {
        "cohen_kappa": np.mean([first @ weights @ second for first, second in permutations(own, 2)]),
        "fleiss_kappa": pooled @ weights @ pooled,
        "gwet_ac1": weights.sum() / (q * (q - 1)) * (pooled * (1 - pooled)).sum(),
        "brennan_prediger": weights.sum() / q**2,
    }
    return {"observed": observed} | {name: (observed - chance) / (1 - chance) for name, chance in chances.items()}
