"""Ways to deal items into folds. One seed and one repeat give one order of the units, which serves every k."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalcore.arrays import Ints

_LONGEST_CYCLE = 400


@dataclass(frozen=True, eq=False)
class Pieces:
    """Sets of items that stay together under each of several k, so that one count of the items serves them all."""

    of_item: Ints
    count: int
    folds: dict[int, Ints]
    """For each k, the fold of each piece."""


@dataclass(frozen=True, eq=False)
class Splitter:
    """Deals units into folds; a unit is never split."""

    n_units: int
    unit: Ints | None = None
    """Each item's unit, numbered from 0 without gaps; None when every item is its own."""
    strata: Ints | None = None
    """Each unit's stratum. Folds get equally many units of each, to within one."""
    shuffle: bool = True

    @cached_property
    def sizes(self) -> Ints:
        return np.ones(self.n_units, dtype=np.int64) if self.unit is None else np.bincount(self.unit)

    def folds(self, k: int, seed: int, repeat: int = 0) -> Ints:
        """Each item's fold, from 0. No fold is empty, given at least k units."""
        (pieces,) = self.pieces([k], seed, repeat)
        return pieces.folds[k][pieces.of_item]

    def pieces(self, ks: Sequence[int], seed: int, repeat: int = 0) -> Iterator[Pieces]:
        """The folds for several k. The folds for one k do not depend on which others are asked for."""
        order = (
            np.random.default_rng([seed, repeat]).permutation(self.n_units) if self.shuffle else np.arange(self.n_units)
        )
        if self.strata is None:
            yield self._cut(order, ks)
            return
        # NumPy sorts small integers by radix, in linear time.
        strata = self.strata.astype(np.min_scalar_type(self.strata.max()))
        order = order[np.argsort(strata[order], kind="stable")]
        rank = self._spread(order, np.arange(self.n_units, dtype=np.int32))
        for cycle, members in _cycles(ks):
            yield Pieces(rank % cycle, cycle, {k: np.arange(cycle) % k for k in members})

    def _cut(self, order: Ints, ks: Sequence[int]) -> Pieces:
        """Runs of the order, with as nearly equal numbers of items as whole units allow."""
        sizes = self.sizes if self.unit is None else self.sizes[order]
        middles = np.cumsum(sizes) - sizes / 2
        total, starts = int(sizes.sum()), {}
        for k in ks:
            steps = np.arange(k)
            ideal = np.searchsorted(middles, steps * total / k)
            # Each fold starts after the one before, and leaves a unit for each one after.
            starts[k] = np.minimum(np.maximum.accumulate(ideal - steps), self.n_units - k) + steps
        edges = np.unique(np.concatenate(list(starts.values())))
        piece = np.repeat(np.arange(len(edges), dtype=np.int32), np.diff(edges, append=self.n_units))
        folds = {k: np.searchsorted(starts[k], edges, side="right") - 1 for k in ks}
        return Pieces(self._spread(order, piece), len(edges), folds)

    def _spread(self, order: Ints, values: Ints) -> Ints:
        """From a value for each place in the order to one for each item."""
        of_unit = np.empty_like(values)
        of_unit[order] = values
        return of_unit if self.unit is None else of_unit[self.unit]


def _cycles(ks: Sequence[int]) -> list[tuple[int, list[int]]]:
    """Gather the ks under a few common multiples: dealing round a multiple of k also deals round k."""
    cycles: list[list[int]] = []
    for k in sorted(ks, reverse=True):
        fitting = [members for members in cycles if math.lcm(k, *members) <= _LONGEST_CYCLE]
        if fitting:
            min(fitting, key=lambda members: math.lcm(k, *members) // math.lcm(*members)).append(k)
        else:
            cycles.append([k])
    return [(math.lcm(*members), members) for members in cycles]


def by_first_appearance(codes: Ints) -> Ints:
    """Renumber codes from 0 in the order in which they first occur. Equal partitions come out equal."""
    return np.argsort(np.argsort(_first_places(codes), kind="stable"))[codes]


def _first_places(codes: Ints) -> Ints:
    """Where each code first occurs; past the end if it never does."""
    first = np.full(int(codes.max()) + 1, len(codes))
    first[codes[::-1]] = np.arange(len(codes))[::-1]
    return first


def rarest_in_unit(codes: Ints, unit: Ints) -> Ints:
    """A stratum for each unit of several items: the rank, by frequency, of the rarest code in it."""
    rank = np.argsort(np.argsort(np.bincount(codes), kind="stable"))
    rarest = np.full(int(unit.max()) + 1, len(rank))
    np.minimum.at(rarest, unit, rank[codes])
    return rarest


def straddling(groups: Ints, fold: Ints) -> Ints:
    """The first item of each group that lies in more than one fold."""
    first = _first_places(groups)
    return np.sort(first[np.unique(groups[fold != fold[first[groups]]])])
