"""Of slices that overlap, keep those that say something of their own."""

from __future__ import annotations

import numpy as np
from scipy import special

from evalcore.arrays import Bools, Floats, Ints, combine, ratio
from evalcore.stats.scores.paired import LEVEL
from evalcore.stats.slices.scan import Scan, form, gradient, paired_z

_FEWEST_TESTS = 10


def distinct(scan: Scan, significant: Bools) -> Bools:
    """The significant slices, less those that another explains.

    A pair goes if it is no worse than the rest of a significant parent. A parent goes if it is no worse than the rest
    of the data, or than the baseline, once its worse pairs with some other column are taken out. Of two slices with
    the same items the first stays. These tests share the level by Bonferroni's rule.
    """
    slices, sums = scan.slices, scan.sums
    critical = -special.ndtri(LEVEL / max(int(significant.sum()), _FEWEST_TESTS))
    pairs = np.flatnonzero(significant & slices.is_pair)
    pair, parent = np.tile(pairs, 2), slices.parents[pairs].T.ravel()
    other_column = slices.column[pairs, ::-1].T.ravel()
    inside = sums[pair]
    beside = (
        sums.trials[parent] - inside.trials,
        sums.total[parent] - inside.total,
        sums.squares[parent] - inside.squares,
    )
    z = _z_between((inside.trials, inside.total, inside.squares), beside) / np.sqrt(scan.design_effect[pair])
    worse = z > critical
    kept = significant.copy()
    kept[pair[~worse & significant[parent]]] = False
    kept[_explained(scan, pair[worse], parent[worse], other_column[worse], critical)] = False
    twins = (sums.items[slices.parents[pairs]] == sums.items[pairs, None]).all(axis=1)
    kept[slices.parents[pairs[twins], 1]] = False
    if significant.any() and not kept.any():
        kept[np.argmin(scan.p_values)] = True
    return kept


Part = tuple[Floats, Floats, Floats]
"""The trials, totals and squares of some items."""


def _z_between(first: Part, second: Part) -> Floats:
    """By how many standard errors the first items score below the second."""
    trials = first[0] + second[0]
    slope, share = gradient(first[1] + second[1]) * trials[:, None], ratio(first[0], trials)
    variance = (1 - share) ** 2 * form(slope, first[2]) + share**2 * form(slope, second[2])
    return np.where(second[0] > 0, ratio(-(slope * first[1]).sum(axis=1), np.sqrt(variance)), 0)


def _explained(scan: Scan, pair: Ints, parent: Ints, other_column: Ints, critical: float) -> Ints:
    """The parents that are not worse without these pairs. Pairs with one other column have no item in common."""
    _, first, batch = np.unique(
        combine(parent, other_column, int(other_column.max(initial=0)) + 1), return_index=True, return_inverse=True
    )
    parents = parent[first]
    left, taken = scan.sums[parents], scan.sums[pair]
    for whole, part in ((left.trials, taken.trials), (left.total, taken.total), (left.squares, taken.squares)):
        np.subtract.at(whole, batch, part)
    if scan.paired:
        z = paired_z(left.total, left.squares, scan.tolerance)
    else:
        rest = scan.rest[parents]
        z = _z_between((left.trials, left.total, left.squares), (rest.trials, rest.total, rest.squares))
    return parents[(left.trials > 0) & ~(z / np.sqrt(scan.design_effect[parents]) > critical)]
