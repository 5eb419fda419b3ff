"""How often the intervals of agreement hold the truth, on simulated ratings and simulated crowds.

python -m benchmarks.agreement_coverage [ratings] [crowds] [--sets N] [--seed N]
"""

from __future__ import annotations

import argparse
from dataclasses import astuple

import numpy as np

from benchmarks.held import Held
from benchmarks.populations import Crowd, Ratings
from benchmarks.timing import header, row
from evalcore.arrays import Ints
from evalcore.stats.agreement.coefficients import ALPHA, COHEN, Formula
from evalcore.stats.agreement.distances import Linear, Ordinal, Quadratic, Scale
from evalcore.stats.agreement.intervals import coefficient_intervals
from evalcore.stats.agreement.other_annotators import with_other_annotators
from evalcore.stats.ballots import Ballots, tally
from evalcore.stats.intervals.sampling import Design

_PANELS = (
    (5, 3, 0.7, 0, 0),
    (5, 2, 0.5, 0, 0),
    (5, 2, 0.9, 0, 0),
    (7, 5, 0.7, 0, 0),
    (50, 3, 0.95, 0, 0),
    (5, 3, 0.7, 1.5, 0),
    (5, 3, 0.8, 0, 0.03),
    (7, 2, 0.9, 1, 0.03),
)
RATINGS = [Ratings(steps, items, *rest) for steps, *rest in _PANELS for items in (30, 100)]  # type: ignore[arg-type]
CROWDS = [
    Crowd(50, 1000, 3, 0.0),
    Crowd(50, 1000, 3, 0.2),
    Crowd(50, 1000, 2, 0.2),
    Crowd(20, 2000, 5, 0.2),
    Crowd(200, 500, 3, 0.2),
    Crowd(100, 1000, 3, 0.2, uneven=True),
    Crowd(5, 300, 5, 0.05),
]
_POPULATION = 200_000


def _ballots(ratings: Ints, steps: int) -> Ballots:
    rater, item = np.indices(ratings.shape).reshape(2, -1)
    return tally(item, rater, ratings.ravel(), n_labels=steps)[0]


def on_ratings(population: Ratings, sets: int, rng: np.random.Generator) -> list[Held]:
    """Interval alpha, ordinal alpha, and kappa with linear weights."""
    positions = np.arange(population.steps, dtype=float)
    scales = Scale(Quadratic(positions), Quadratic(positions)), Scale(Linear(positions), Ordinal(positions))
    designs = Design(population.items), Design(population.items, standard=True)
    everyone = _ballots(population.draw(rng, _POPULATION), population.steps)
    data = [_ballots(population.draw(rng), population.steps) for _ in range(sets)]
    held = []
    for scale, shown in zip(scales, ([ALPHA], [ALPHA, COHEN]), strict=True):
        whole, formulas = Formula(everyone, scale), [Formula(ballots, scale) for ballots in data]
        ours, theirs = (
            np.array([coefficient_intervals(*each, design) for each in zip(data, formulas, strict=True)])
            for design in designs
        )
        held += [Held.of(ours[..., at], theirs[..., at], whole.values(whole.total)[at]) for at in shown]
    return held


def on_crowd(population: Crowd, sets: int, rng: np.random.Generator) -> Held:
    """Alpha's interval for other annotators, beside that for the same ones."""
    fixed, sampled = [], []
    for _ in range(sets):
        ballots, _ = tally(*population.draw(rng), n_labels=population.classes)
        formula = Formula(ballots, Scale())
        assert ballots.voters is not None
        found = coefficient_intervals(ballots, formula, Design(population.items))
        fixed.append(found.at(ALPHA))
        sampled.append(with_other_annotators(found, ballots, ballots.voters, formula).at(ALPHA))
    return Held.of(sampled, fixed, population.agreement)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="*", default=["ratings", "crowds"])
    parser.add_argument("--sets", type=int, default=1000, help="data sets in each row")
    parser.add_argument("--seed", type=int, default=1)
    given = parser.parse_args()
    if "ratings" in given.tables:
        print("Guarded coverage (standard coverage), and guarded width over standard width\n")
        factors = ("Steps", "Items", "Raters", "Reliability", "Shift", "Slips")
        header(*factors, "Interval alpha", "Ordinal alpha", "Linear kappa")
        for place, panel in enumerate(RATINGS):
            held = on_ratings(panel, given.sets, np.random.default_rng([given.seed, place]))
            row(*(f"{factor:g}" for factor in astuple(panel)), *map(str, held))
    if "crowds" in given.tables:
        print("\nSampled coverage (fixed coverage), and sampled width over fixed width\n")
        header("Annotators", "Items", "Judgments", "Spread", "Workloads", "Alpha among all such annotators")
        for place, people in enumerate(CROWDS):
            found = on_crowd(people, given.sets, np.random.default_rng([given.seed, place]))
            row(*(f"{factor:g}" for factor in astuple(people)[:4]), "uneven" if people.uneven else "even", str(found))


if __name__ == "__main__":
    main()
