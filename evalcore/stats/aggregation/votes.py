"""Counting votes. Tables are sparse, items by labels, so their size follows the votes and not the number of classes."""

from __future__ import annotations

import numpy as np
import pandas as pd
from scipy import sparse

from evalcore.arrays import ABSENT, Ints
from evalcore.stats.rows import keep_entries, row_max, row_sizes, with_entries


def vote_table(item: Ints, label: Ints, count: Ints | None, n_items: int, n_labels: int) -> sparse.csr_array:
    """How many votes each label has on each item. `count` is None when each row is one vote."""
    weights = np.ones(len(item), dtype=np.int32) if count is None else count
    index = np.int32 if max(n_items, n_labels) < 2**31 else np.int64
    rows, columns = item.astype(index, copy=False), label.astype(index, copy=False)
    table = sparse.coo_array((weights, (rows, columns)), shape=(n_items, n_labels)).tocsr()
    table.eliminate_zeros()
    return table


def leaders(scores: sparse.csr_array, tolerance: float = 0) -> sparse.csr_array:
    """The labels with each item's highest score: one, several in a tie, or none without votes."""
    return keep_entries(scores, scores.data >= np.repeat(row_max(scores) - tolerance, row_sizes(scores)))


def sole(table: sparse.csr_array) -> Ints:
    """The label of each row that has exactly one; ABSENT for the others."""
    single = row_sizes(table) == 1
    codes = np.full(table.shape[0], ABSENT, dtype=np.int32)
    codes[single] = table.indices[table.indptr[:-1][single]]
    return codes


def lead(votes: sparse.csr_array) -> Ints:
    """By how many votes each item's first label leads its second; 0 in a tie."""
    most = row_max(votes)
    first = votes.data == np.repeat(most, row_sizes(votes))
    others = with_entries(votes, np.where(first, 0, votes.data))
    return np.where(row_sizes(keep_entries(votes, first)) > 1, 0, most - row_max(others))


def label_leads(votes: sparse.csr_array, sets: sparse.csr_array) -> sparse.csr_array:
    """From votes for sets: for each label that anyone gave an item, the votes for it less those against.

    A tie is a stored zero.
    """
    leads = sparse.csr_array(votes @ sets.astype(np.int32))
    leads.sort_indices()
    leads.data = 2 * leads.data - np.repeat(votes.sum(axis=1), row_sizes(leads))
    return leads


def intern_sets(known: sparse.csr_array, wanted: sparse.csr_array) -> tuple[sparse.csr_array, Ints]:
    """The known sets followed by the wanted ones that are new, and the row of each wanted set in that table."""
    both = sparse.vstack([known, wanted.astype(known.dtype)], format="csr")
    random = np.random.default_rng(0)
    while True:  # Equal sums of random keys almost always mean equal sets; if they do not, draw other keys.
        keys = random.integers(2**64, size=both.shape[1], dtype=np.uint64)
        kind = pd.factorize(both.astype(np.uint64) @ keys)[0]
        first = np.unique(kind, return_index=True)[1]
        if not (both != both[first[kind]]).nnz:
            break
    n_known = known.shape[0]
    is_new = first >= n_known
    row = np.where(is_new, n_known + np.cumsum(is_new) - 1, first).astype(np.int32)
    sets = sparse.vstack([known, both[first[is_new]]], format="csr") if is_new.any() else known
    return sets, row[kind[n_known:]]
