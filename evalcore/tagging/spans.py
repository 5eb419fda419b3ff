"""Spans of text, and how the spans of two sides pair up.

A span pairs with at most one other. Exact matches are taken first, then the largest matching of the rest, so no count
depends on the order of the spans.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import heappop, heappush

import numpy as np

from evalcore.arrays import ABSENT, Bools, Ints, combine

KINDS = ("right", "wrong type", "wrong boundary", "missed", "spurious")
"""What becomes of a span. A wrong type has the right offsets; a wrong boundary overlaps, whatever its type."""
RIGHT, WRONG_TYPE, WRONG_BOUNDARY, MISSED, SPURIOUS = range(len(KINDS))


@dataclass(frozen=True, eq=False)
class Spans:
    """Ranges of characters, from 0 and with the end excluded, each in a document and of a type."""

    document: Ints
    start: Ints
    end: Ints
    type: Ints

    @classmethod
    def of(cls, rows: Iterable[Sequence[int]]) -> Spans:
        """From rows of document, start, end and type."""
        return cls(*np.array(list(rows), dtype=np.int64).reshape(-1, 4).T)

    @classmethod
    def joined(cls, parts: Iterable[Spans]) -> Spans:
        columns = zip(*(part.columns for part in (cls.of([]), *parts)), strict=True)
        return cls(*map(np.concatenate, columns))

    def __len__(self) -> int:
        return len(self.start)

    @property
    def columns(self) -> tuple[Ints, Ints, Ints, Ints]:
        return self.document, self.start, self.end, self.type

    def rows(self) -> list[tuple[int, int, int, int]]:
        return list(zip(*(column.tolist() for column in self.columns), strict=True))

    def take(self, rows: Bools | Ints) -> Spans:
        return Spans(*(column[rows] for column in self.columns))

    def distinct(self) -> tuple[Spans, Ints]:
        """Each span once, in reading order, and the place among them of each of these."""
        _, first, place = np.unique(sort_keys(*self.columns), return_index=True, return_inverse=True)
        return self.take(first), place

    def overlapping(self) -> Bools:
        """The spans that share a character with another."""
        cluster = clusters(self.document, self.start, self.end)
        return np.asarray(np.bincount(cluster)[cluster] > 1)


@dataclass(frozen=True, eq=False)
class Matches:
    """For each span of the first side, its partner on the second, or ABSENT, under each notion of a match."""

    first: Spans
    second: Spans

    @cached_property
    def identical(self) -> Ints:
        """The same offsets and type."""
        return self._extended(np.full(len(self.first), ABSENT), _equal, typed=True)

    @cached_property
    def same_offsets(self) -> Ints:
        return self._extended(self.identical, _equal, typed=False)

    @cached_property
    def same_type(self) -> Ints:
        """The same type, and a character in common."""
        return self._extended(self.identical, _overlapping, typed=True)

    @cached_property
    def touching(self) -> Ints:
        """A character in common, whatever the type."""
        return self._extended(self.same_offsets, _overlapping, typed=False)

    @cached_property
    def nearest(self) -> Ints:
        """For explaining a difference: the same offsets, else an overlap of the same type, else any overlap."""
        alike = self._extended(self.same_offsets, _overlapping, typed=True)
        return self._extended(alike, _overlapping, typed=False)

    def alone(self, partner: Ints) -> Ints:
        """The spans of the second side that are nobody's partner."""
        taken = np.zeros(len(self.second) + 1, dtype=bool)
        taken[partner] = True
        return np.flatnonzero(~taken[:-1])

    def cases(self) -> tuple[Ints, Ints, Ints]:
        """Every pair of `nearest` spans and every lone span: its place on each side or ABSENT, and its kind."""
        kind = np.select(
            [self.identical >= 0, self.same_offsets >= 0, self.nearest >= 0],
            [RIGHT, WRONG_TYPE, WRONG_BOUNDARY],
            MISSED,
        )
        alone = self.alone(self.nearest)
        return (
            np.concatenate([np.arange(len(self.first)), np.full(len(alone), ABSENT)]),
            np.concatenate([self.nearest, alone]),
            np.concatenate([kind, np.full(len(alone), SPURIOUS)]),
        )

    def _extended(self, partner: Ints, pair_up: _PairUp, *, typed: bool) -> Ints:
        """`partner`, with more pairs among the spans that it leaves free."""
        free_first, free_second = np.flatnonzero(partner < 0), self.alone(partner)
        free = Spans.joined([self.first.take(free_first), self.second.take(free_second)])
        is_second = np.arange(len(free)) >= len(free_first)
        # In this order a choice between equally good partners does not depend on the order of the input.
        order = np.argsort(sort_keys(free.document, free.start, free.end, is_second, free.type), kind="stable")
        free = free.take(order)
        pool = sort_keys(free.document, free.type) if typed else free.document
        first, second = pair_up(pool, free.start, free.end, is_second[order])
        extended = partner.copy()
        extended[free_first[order[first]]] = free_second[order[second] - len(free_first)]
        return extended


_PairUp = Callable[[Ints, Ints, Ints, Bools], tuple[Ints, Ints]]
"""From each range's pool, start, end and side, to the places of the pairs' first and second members."""


def sort_keys(*columns: Ints | Bools) -> Ints:
    """One number for each row of some columns of counts, which sorts as the rows do."""
    keys: Ints = np.zeros(len(columns[0]), dtype=np.int64)
    for column in columns:
        size = int(column.max(initial=0)) + 1
        if (int(keys.max(initial=0)) + 1) * size >= 1 << 62:
            keys = np.unique(keys, return_inverse=True)[1]
        keys = keys * size + column
    return keys


def clusters(pool: Ints, start: Ints, end: Ints) -> Ints:
    """For each range, the number of its run of overlapping ranges in its pool. The numbers ascend in reading order."""
    width, pool = int(end.max(initial=0)) + 1, np.unique(pool, return_inverse=True)[1]
    start, end = combine(pool, start, width), combine(pool, end, width)
    order = np.argsort(start, kind="stable")
    cluster = np.zeros(len(order), dtype=np.int64)
    cluster[order[1:]] = np.cumsum(start[order[1:]] >= np.maximum.accumulate(end[order])[:-1])
    return cluster


def _equal(pool: Ints, start: Ints, end: Ints, is_second: Bools) -> tuple[Ints, Ints]:
    """Pair equal ranges. Where a side has a range twice, its second copy needs a second copy on the other side."""
    keys = sort_keys(pool, start, end)
    first, second = (
        side[np.argsort(keys[side], kind="stable")] for side in map(np.flatnonzero, (~is_second, is_second))
    )
    wanted, given = keys[first], keys[second]
    copies_before = np.arange(len(wanted)) - np.searchsorted(wanted, wanted)
    at = np.minimum(np.searchsorted(given, wanted) + copies_before, len(given))
    found = np.append(given, -1)[at] == wanted
    return first[found], second[at[found]]


def _overlapping(pool: Ints, start: Ints, end: Ints, is_second: Bools) -> tuple[Ints, Ints]:
    """A largest matching of ranges that overlap. Most runs hold one range of each side, and need no search."""
    cluster = clusters(pool, start, end)
    size, on_second = np.bincount(cluster), np.bincount(cluster, weights=is_second)
    order = np.argsort(combine(cluster, is_second.astype(np.int8), 2), kind="stable")
    couples = order[((size == 2) & (on_second == 1))[cluster[order]]].reshape(-1, 2)
    tangled = np.flatnonzero(((size > 2) & (on_second > 0) & (on_second < size))[cluster])
    width = int(end.max(initial=0)) + 1
    starts, ends = (combine(cluster[tangled], edge[tangled], width) for edge in (start, end))
    pairs = np.concatenate([couples, tangled[_sweep(starts, ends, is_second[tangled])]])
    return pairs[:, 0], pairs[:, 1]


def _sweep(start: Ints, end: Ints, is_second: Bools) -> Ints:
    """Give the range that ends first the free partner that ends first, and go on. Takes n log n steps.

    This is optimal: all its possible partners hold its last character, so of those the one that ends first overlaps
    no range that the others do not.
    """
    starts, ends, side = start.tolist(), end.tolist(), is_second.tolist()
    upcoming = np.argsort(start, kind="stable")[::-1].tolist()
    begun: tuple[list[tuple[int, int]], ...] = ([], [])
    done, pairs = [False] * len(starts), []
    for at in np.argsort(end, kind="stable").tolist():
        while upcoming and starts[upcoming[-1]] < ends[at]:
            new = upcoming.pop()
            heappush(begun[side[new]], (ends[new], new))
        partners = begun[not side[at]]
        while partners and not done[at]:
            partner = heappop(partners)[1]
            if not done[partner]:
                done[at] = done[partner] = True
                pairs.append((partner, at) if side[at] else (at, partner))
        done[at] = True
    return np.array(pairs, dtype=np.int64).reshape(-1, 2)
