"""How often a scan flags nothing real, and how often it finds what was planted: `python -m benchmarks.slices`."""

from __future__ import annotations

import argparse
from collections.abc import Callable
from functools import partial

import numpy as np

from benchmarks.timing import header, row
from evalcore.arrays import Bools, Ints
from evalcore.stats.scores.paired import LEVEL
from evalcore.stats.slices.pruning import distinct
from evalcore.stats.slices.scan import Scan, adjust, ranked
from evalcore.stats.slices.sums import Terms

Rng = np.random.Generator
_VALUES = (50, 2, 4, 5, 10)
"""Of each slice column. Of 10,000 items, a value of the first has 200, and so has a pair of the last two."""


def _flagged(scan: Scan) -> Bools:
    return distinct(scan, adjust([scan.p_values])[0] <= LEVEL)


def flags_by_chance(
    rng: Rng, *, items: int, right: float, group: int = 1, paired: bool = False, costs: bool = False
) -> bool:
    """One scan of data in which no slice differs. Groups differ in difficulty, and two columns go by group."""
    groups = np.arange(items) // group
    columns: list[Ints] = [rng.integers(values, size=items) for values in _VALUES]
    columns[3:] = [codes[groups] for codes in columns[3:]]
    cost = np.where(rng.random(items) < 0.1, 20.0, 1.0)

    def model() -> Terms:
        chance = rng.beta(3 * right, 3 * (1 - right), items)[groups] if group > 1 else right
        hit = rng.random(items) < chance
        return Terms.of(cost * ~hit).negated() if costs else Terms.of_shares(hit)

    terms = model().beside(model()) if paired else model()
    return bool(_flagged(Scan.of(terms, columns, groups if group > 1 else None)).any())


def finds_planted(rng: Rng, *, right: float, pair: bool = False, paired: bool = False) -> bool:
    """Whether 200 of 10,000 items that lose 20 points are flagged, and come first."""
    columns = [rng.permutation(10_000) % values for values in _VALUES]
    if pair:
        columns[3], columns[4] = np.divmod(rng.permutation(10_000) % 50, 10)
    planted = (columns[3] == 0) & (columns[4] == 0) if pair else columns[0] == 0
    sound = rng.random(10_000) < right
    terms = Terms.of_shares(sound & ~(planted & (rng.random(10_000) < 0.2 / right)))
    if paired:
        terms = terms.beside(Terms.of_shares(np.where(rng.random(10_000) < 0.2, rng.random(10_000) < right, sound)))
    scan = Scan.of(terms, columns, None)
    flagged = _flagged(scan)
    first = ranked(scan.at_stake, flagged)[0]
    wanted = ([3, 4], [0, 0]) if pair else ([0, -1], [0, -1])
    return bool(flagged[first]) and (scan.slices.column[first].tolist(), scan.slices.value[first].tolist()) == wanted


NOTHING_THERE: dict[str, Callable[[Rng], bool]] = {
    "300 items, 80% right": partial(flags_by_chance, items=300, right=0.8),
    "10,000 items, 80% right": partial(flags_by_chance, items=10_000, right=0.8),
    "10,000 items, 99% right": partial(flags_by_chance, items=10_000, right=0.99),
    "3,000 items in groups of 20": partial(flags_by_chance, items=3000, right=0.85, group=20),
    "3,000 items in groups of 100": partial(flags_by_chance, items=3000, right=0.85, group=100),
    "Cost, where one error in ten costs 20": partial(flags_by_chance, items=3000, right=0.9, costs=True),
    "Against a baseline, 10,000 items": partial(flags_by_chance, items=10_000, right=0.8, paired=True),
    "Against a baseline, in groups of 20": partial(flags_by_chance, items=3000, right=0.8, group=20, paired=True),
    "Against a baseline, by cost": partial(flags_by_chance, items=3000, right=0.9, costs=True, paired=True),
}
_PLANTS = (("One value", False, False), ("A pair", True, False), ("One value, against a baseline", False, True))
PLANTED: dict[str, Callable[[Rng], bool]] = {
    f"{what}, from {right:.0%} right": partial(finds_planted, right=right, pair=pair, paired=paired)
    for what, pair, paired in _PLANTS
    for right in (0.9, 0.8, 0.7)
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scans", type=int, default=500, help="for each case")
    scans = parser.parse_args().scans
    for titles, cases in {
        ("Nothing there", "Flag anything"): NOTHING_THERE,
        ("Planted", "Found first"): PLANTED,
    }.items():
        header(*titles)
        for name, case in cases.items():
            rng = np.random.default_rng(0)
            row(name, f"{np.mean([case(rng) for _ in range(scans)]):.1%}")
        print()


if __name__ == "__main__":
    main()
