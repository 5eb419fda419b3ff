"""Tagsets as counts: whether two differ, and which of gold's tags each of a tagger's tags stands for."""

from collections.abc import Collection, Sequence

import numpy as np

from evalcore.arrays import ABSENT, Bools, Ints, combine
from evalcore.tagging.penn import TABLE, UNIVERSAL

FOLDS = 5
_MOST_FOREIGN = 0.1


def foreign_tags(tags: Sequence[str], gold_tags: Collection[str]) -> Bools:
    """The tags outside gold's tagset. If gold's tags are all universal, or all Penn, so is its tagset."""
    known = set(gold_tags)
    for gold_standard in (UNIVERSAL, TABLE.keys()):
        if known and known <= gold_standard:
            known = set(gold_standard)
            break
    return np.array([tag not in known for tag in tags], dtype=bool)


def foreign_share(codes: Ints, tags: Sequence[str], gold_tags: Collection[str]) -> float:
    """The share of tags outside gold's tagset. `O` is not counted, because every entity tagset has it."""
    counts = np.bincount(codes[codes >= 0], minlength=len(tags)) * np.array([tag != "O" for tag in tags])
    return float(counts[foreign_tags(tags, gold_tags)].sum() / max(counts.sum(), 1))


def differs(codes: Ints, tags: Sequence[str], gold_tags: Collection[str]) -> bool:
    """Whether a column has a tagset of its own, and not just a few stray tags."""
    return foreign_share(codes, tags, gold_tags) > _MOST_FOREIGN


def commonest(tag: Ints, gold: Ints, n_tags: int) -> tuple[Ints, Ints]:
    """For each tag, the gold code that it meets most often (the lowest of a tie; else ABSENT), and how often."""
    both = (tag >= 0) & (gold >= 0)
    n_gold = int(gold.max(initial=0)) + 1
    cells, counts = np.unique(combine(tag[both], gold[both], n_gold), return_counts=True)
    cell_tag, cell_gold = np.divmod(cells, n_gold)
    order = np.lexsort((-counts, cell_tag))
    met, first = np.unique(cell_tag[order], return_index=True)
    best, times = np.full(n_tags, ABSENT), np.zeros(n_tags, dtype=np.int64)
    best[met], times[met] = cell_gold[order[first]], counts[order[first]]
    return best, times


def learn_across_folds(tag: Ints, gold: Ints, fold: Ints, n_tags: int) -> Ints:
    """A table for each fold, folds by tags, learned from the other folds only."""
    return np.stack([commonest(tag[fold != held], gold[fold != held], n_tags)[0] for held in range(FOLDS)])
