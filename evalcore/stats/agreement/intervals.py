"""95% intervals for agreement: the coefficients, each class's agreement, and each annotator's."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from evalcore.arrays import Floats, Ints, ratio
from evalcore.stats.agreement.coefficients import Formula, class_rows
from evalcore.stats.ballots import Ballots
from evalcore.stats.intervals.guarded import Evidence, Interval, f1_from_jaccard, interval, ratio_intervals
from evalcore.stats.intervals.sampling import Sample
from evalcore.stats.rows import with_entries


def coefficient_intervals(ballots: Ballots, formula: Formula, groups: Ints | None = None, seed: int = 0) -> Interval:
    """One interval for each of `COEFFICIENTS`. `groups` holds each compared item's group, numbered from 0."""
    sample = ballots.sample(formula.rows, groups, seed)
    imagined = formula.rows_for(_imagined_votes(ballots, formula)).toarray() * Evidence.whole(sample).clump
    return interval(formula.values, sample, lowest=formula.lowest, imagined=imagined)


def class_intervals(
    ballots: Ballots, counts: sparse.csr_array, groups: Ints | None = None, seed: int = 0
) -> tuple[Interval, Interval]:
    """Each class's specific agreement, and its alpha against all other classes. `counts` is ballots by classes.

    Specific agreement is the chance that a second annotator repeats a vote for the class; between two annotators it
    is their F1. Alpha is the same chance rescaled, for the class or for its absence, whichever is rarer.
    """
    rows = sparse.hstack([class_rows(counts, ballots.votes), sparse.csr_array(ballots.votes[:, None])], format="csr")
    sample, n_classes = ballots.sample(rows, groups, seed), counts.shape[1]
    given, repeated = sample.rows[:, :n_classes], sample.rows[:, n_classes : 2 * n_classes]
    (n_given, _, n_items_with, n_unanimous), n_judgments = np.split(sample.total[:-1], 4), sample.total[-1]
    specific = _specific(sample, repeated, given, n_items_with)

    rarer = Interval(*(part.copy() for part in specific))
    if len(common := np.flatnonzero(n_given > n_judgments / 2)):
        withheld = sparse.csr_array(sample.rows[:, [-1]].toarray() - given[:, common].toarray())
        both_withheld = withheld - (given - repeated)[:, common]
        absence = _specific(sample, both_withheld, withheld, sample.n_items - n_unanimous[common])
        for part, replacement in zip(rarer, absence, strict=True):
            part[common] = replacement
    stretch = ratio(n_judgments - 1, np.maximum(n_given, n_judgments - n_given))
    value, low, high = (1 - (1 - part) * stretch for part in rarer)
    return specific, Interval(value, np.maximum(low, np.minimum(value, -1)), high)


def annotator_intervals(ballots: Ballots, credit: sparse.csr_array, groups: Ints | None, seed: int) -> Interval:
    """Each annotator's mean credit. `credit` is ballots by annotators, from 0 to 1, stored wherever one judged."""
    judged = with_entries(credit, np.ones(credit.nnz))
    sample = ballots.sample(sparse.hstack([credit, judged], format="csr"), groups, seed)
    n_annotators = credit.shape[1]
    return ratio_intervals(sample, sample.table[:, :n_annotators], sample.table[:, n_annotators:])


def _specific(sample: Sample, repeated: sparse.csr_array, given: sparse.csr_array, n_items: Floats) -> Interval:
    """As for an F1, through the proportion J = s / (2 - s)."""
    return f1_from_jaccard(ratio_intervals(sample, repeated, 2 * given - repeated, n_items))


def _imagined_votes(ballots: Ballots, formula: Formula) -> sparse.csr_array:
    """Three items with the usual number of votes: all for the oddest label, all for the most usual, and split.

    The oddest label is the one farthest from a random vote; on a nominal scale, the rarest that was used.
    """
    used = np.flatnonzero(ballots.totals)
    distance = formula.metric.towards(ballots.totals / ballots.totals.sum())[used]
    usual, odd = used[np.argsort(distance, kind="stable")[[0, -1]]]
    votes = max(round(ballots.totals.sum() / ballots.size.sum()), 2)
    counts = np.array([votes, votes, votes // 2, votes - votes // 2], dtype=float)
    return sparse.csr_array((counts, ([0, 1, 2, 2], [odd, usual, odd, usual])), shape=(3, ballots.n_labels))
