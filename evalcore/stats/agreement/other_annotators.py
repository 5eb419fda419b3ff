"""What an interval gains when the annotators, too, are a sample.

Leaving out items misses one thing: that an annotator's judgments on different items go together. Their covariance is
added, as in two-way clustering.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from evalcore.arrays import Floats, Ints, combine, ratio
from evalcore.stats.agreement.coefficients import ALPHA, Formula
from evalcore.stats.ballots import Ballots, Voters
from evalcore.stats.intervals.types import Interval, student
from evalcore.stats.rows import sum_by, with_entries


def with_other_annotators(fixed: Interval, ballots: Ballots, voters: Voters, formula: Formula) -> Interval:
    """From the `COEFFICIENTS`' intervals for these annotators, those for others like them."""
    effects = _judgment_effects(ballots, voters, formula)
    return widened(fixed, voters.annotator, ballots.size[voters.ballot], effects, lowest=formula.lowest)


def widened(fixed: Interval, annotator: Ints, size: Floats, effects: Iterable[Floats], *, lowest: Any) -> Interval:
    """For any measures of agreement. Each array of `effects` says how far one of them falls without each judgment.

    `size` counts the judgments that are alike.
    """
    n_annotators = int(annotator.max()) + 1
    workload = sum_by(annotator, size, n_annotators)
    # Where a few annotators make most of the judgments, the variance has only their degrees of freedom (Kish).
    worth = workload.sum() ** 2 / (workload @ workload)
    # An annotator's effect is measured against a mean of which they are part, and so understated.
    own_part = np.minimum(workload / workload.sum(), 0.5)
    variances, skews = np.zeros((2, len(fixed.value)))
    for at, own in enumerate(effects):
        whole, squares = (sum_by(annotator, size * part, n_annotators) for part in (own, own**2))
        variances[at] = np.maximum((whole**2 / (1 - own_part) - squares).sum(), 0)
        skews[at] = (whole**3).sum() * variances[at] / max((whole @ whole) ** 2, 1e-100)
    t = student(worth - 1)
    # A few careless annotators make a long tail, and the end on its side moves out by the Edgeworth term for skew.
    lean = (2 * t**2 + 1) / 6 * skews
    down = np.sqrt((fixed.value - fixed.low) ** 2 + t**2 * variances) + np.maximum(-lean, 0)
    up = np.sqrt((fixed.high - fixed.value) ** 2 + t**2 * variances) + np.maximum(lean, 0)
    return Interval(fixed.value, fixed.value - down, fixed.value + up).within(np.minimum(lowest, fixed.low), 1)


def effects_in_pairs(item: Ints, first: Ints, second: Ints, parts: Floats) -> tuple[Ints, Floats]:
    """For measures that are means over pairs of annotators: each judgment's annotator, and measures by its effects.

    A pairing is an item and two annotators who judged it. `parts` is measures by what each pairing adds beyond the
    mean. Without a judgment, the item's other pairings stand in for those that it was in.
    """
    n_annotators = int(max(first.max(), second.max())) + 1
    sides = combine(np.tile(item, 2), np.append(first, second), n_annotators)
    codes, judgment = np.unique(sides, return_inverse=True)
    of_item, annotator = np.divmod(codes, n_annotators)
    own = np.stack([np.bincount(judgment, np.tile(part, 2)) for part in parts], dtype=float)
    rest = np.stack([np.bincount(item, part)[of_item] for part in parts]) - own
    return annotator, own - np.nan_to_num(ratio(2 * rest, np.bincount(of_item)[of_item] - 2))


def _judgment_effects(ballots: Ballots, voters: Voters, formula: Formula) -> Iterator[Floats]:
    """For each coefficient, to first order: how far it falls if one judgment on one item of a ballot is left out.

    An item that is left with one judgment goes with it.
    """
    counts, ballot, votes = ballots.counts, voters.ballot, ballots.votes[voters.ballot]
    observed, expected = formula.disagreements(formula.total)
    distances = {
        distance: (distance.within(counts)[ballot], with_entries(counts, distance.apart(counts))[ballot, voters.label])
        for distance in {formula.weights, formula.metric}
    }
    for at, slope in enumerate(formula.chance_slopes()):
        within, apart = distances[formula.metric if at == ALPHA else formula.weights]
        chance = (counts @ slope)[ballot]
        lost = ratio(observed[at], expected[at])
        whole = within / (votes * (votes - 1)) - observed[at] - lost * chance / votes
        rest = ratio(within - 2 * apart, (votes - 1) * (votes - 2)) - observed[at]
        rest = np.nan_to_num(rest - lost * (chance - slope[voters.label]) / (votes - 1))
        if at == ALPHA:  # It weighs an item by its judgments; the others weigh items alike.
            change = (votes * whole - (votes - 1) * rest) / ballots.totals.sum()
        else:
            change = (whole - rest) / ballots.size.sum()
        yield -change * ratio(1, expected[at])
