"""How well a label agrees with the majority of all of an item's annotators but one."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from evalcore.arrays import Floats, Ints, ratio, stretches
from evalcore.stats.rows import entries_at, row_max, rows_of, with_entries


@dataclass(frozen=True, eq=False)
class Peers:
    """A table of votes, items by labels. Votes for one label on one item fare alike, so arrays run over its entries."""

    table: sparse.csr_array

    @cached_property
    def item(self) -> Ints:
        return rows_of(self.table)

    @cached_property
    def votes(self) -> Ints:
        """How many votes each item has."""
        return np.asarray(self.table @ np.ones(self.table.shape[1], dtype=self.table.dtype))

    def entries(self, item: Ints, label: Ints) -> Ints:
        """The entry that holds each of some votes."""
        table, found = with_entries(self.table, np.arange(self.table.nnz, dtype=np.int32)), item.copy()
        for part in stretches(len(item)):
            found[part] = table[item[part], label[part]]
        return found

    def per_item(self, values: Floats) -> Floats:
        """From a value for each entry, the mean over each item's votes; NaN without votes."""
        weighed = with_entries(self.table, values * self.table.data)
        return ratio(weighed @ np.ones(self.table.shape[1]), self.votes)

    def credit(self, labels: Ints | None = None) -> Floats:
        """For a vote of each entry, the chance that the majority of the other votes, with a tie broken at random, is
        the item's label in `labels`; by default, that it is the vote's own. Meaningless on an item of one vote."""
        most, tied = self._without_one
        if labels is None:
            return np.asarray((self.table.data - 1 == most) / tied)
        others = entries_at(self.table, labels)[self.item] - (self.table.indices == labels[self.item])
        return np.asarray((others == most) / tied)

    @cached_property
    def _without_one(self) -> tuple[Ints, Ints]:
        """With one vote of each entry gone: the most votes that a label has, and how many labels have them."""
        most = row_max(self.table)[self.item]
        behind = most - self.table.data
        n_items = len(self.votes)
        level, next_level = (
            np.bincount(self.item[behind == gap], minlength=n_items).astype(np.int32) for gap in (0, 1)
        )
        alone = (behind == 0) & (level == 1)[self.item]
        return most - alone, np.where(alone, 1 + next_level[self.item], level[self.item] - (behind == 0))
