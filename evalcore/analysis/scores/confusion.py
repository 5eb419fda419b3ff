"""Which classes a model takes for which, and the items behind each count."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from evalcore.analysis.common.scored import ScoredItems
from evalcore.arrays import Bools, Ints, ratio
from evalcore.stats.counts import Outcomes


def none_name(scored: ScoredItems) -> str:
    """The name of the row and column for no label; it differs from every label."""
    own_tokens = any(source.tokens for source in scored.study.predictions) and not scored.options.project
    name = "(unaligned)" if own_tokens else "(none)"
    while name in scored.study.labels:
        name = f"({name})"
    return name


def confusion(scored: ScoredItems, model: str) -> pd.DataFrame:
    """The non-empty cells: gold, predicted, count (a mean over repeats), and its shares of the row and the column.

    For label sets, a cell is a label that was missed and a wrong label predicted on the same item.
    """
    repeats, names = scored.outcomes(model), np.array([*scored.study.labels, none_name(scored)], dtype=object)
    matrix = sparse.csr_array((len(names), len(names)))
    for outcomes in repeats:
        rows, columns = _sides(scored, outcomes)
        matrix += (rows * outcomes.cell_sizes[:, None]).T @ columns
    cells = matrix.tocoo()
    cells.sum_duplicates()
    count = cells.data / len(repeats)
    frame = {
        "gold": names[cells.row],
        "predicted": names[cells.col],
        "count": count if len(repeats) > 1 else count.astype(np.int64),
        "share_of_gold": ratio(cells.data, matrix.sum(axis=1)[cells.row]),
        "share_of_predicted": ratio(cells.data, matrix.sum(axis=0)[cells.col]),
    }
    return pd.DataFrame(frame).astype({"gold": str, "predicted": str})


def cell_items(scored: ScoredItems, model: str, gold: str, predicted: str) -> Ints:
    """The scored items behind one cell of `confusion`, in any repeat."""
    names = [*scored.study.labels, none_name(scored)]

    def cells(outcomes: Outcomes) -> Bools:
        rows, columns = _sides(scored, outcomes)
        return _column(rows, names.index(gold)) & _column(columns, names.index(predicted))

    return _items(scored.outcomes(model), cells)


def class_items(scored: ScoredItems, model: str, label: str, *, in_gold: bool, predicted: bool) -> Ints:
    """One class against the rest: the items that are its true or false positives or negatives, in any repeat."""
    place = scored.study.labels.index(label)

    def cells(outcomes: Outcomes) -> Bools:
        _, given, wanted = outcomes.by_class()
        return np.asarray((_column(wanted, place) == in_gold) & (_column(given, place) == predicted))

    return _items(scored.outcomes(model), cells)


def _sides(scored: ScoredItems, outcomes: Outcomes) -> tuple[sparse.csr_array, sparse.csr_array]:
    """For each cell of the outcomes, its rows and its columns in the matrix; the last of each stands for no label."""
    hits, given, wanted = outcomes.by_class()
    if scored.study.space.sets is None:
        return _or_none(wanted), _or_none(given)
    missed = wanted - hits
    return sparse.hstack([missed, sparse.csr_array((missed.shape[0], 1))], format="csr"), _or_none(given - hits)


def _or_none(labels: sparse.csr_array) -> sparse.csr_array:
    return sparse.hstack([labels, sparse.csr_array(labels.sum(axis=1)[:, None] == 0)], format="csr")


def _column(matrix: sparse.csr_array, place: int) -> Bools:
    return np.asarray(matrix[:, [place]].toarray().ravel() > 0)


def _items(repeats: Sequence[Outcomes], cells: Callable[[Outcomes], Bools]) -> Ints:
    found = [outcomes.items_in(cells(outcomes)) for outcomes in repeats]
    return found[0] if len(found) == 1 else np.unique(np.concatenate(found))
