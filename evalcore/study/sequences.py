"""Labels as notebooks hold them: Series with an index, 0/1 matrices, and a list of tags for each sentence."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence, Sized
from dataclasses import dataclass, field
from itertools import chain, count, islice
from operator import itemgetter
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy import sparse

from evalcore.arrays import Bools, Ints
from evalcore.phrases import counted, first_few, quoted
from evalcore.study.notes import InputError, Note
from evalcore.study.spelling import as_text
from evalcore.study.vocabulary import Rules, Tally, Vocabulary, build_vocabulary, check_distinct
from evalcore.tagging.entities import is_scheme

_LISTS = (list, tuple, np.ndarray)


@dataclass
class Given:
    """One argument of `Study.from_labels`, on its way to one value for each item."""

    name: str
    role: str
    values: Any
    absent: Bools | None = None
    """The items that its index lacks."""


@dataclass
class Paired:
    """What it took to pair the values."""

    ids: pd.Index | None = None
    sentence: Ints | None = None
    """For each item, if the items are tokens."""
    columns: tuple[str, ...] = ()
    """The labels that the columns of 0/1 matrices stand for."""
    sets: bool = False
    order: tuple[str, ...] = ()
    """The categories of an ordered Categorical."""
    notes: list[Note] = field(default_factory=list)


def named(what: str, role: str, given: Any) -> list[Given]:
    try:
        return [] if given is None else [Given(str(name), role, values) for name, values in dict(given).items()]
    except (TypeError, ValueError):
        text = f"Give {what} as a dictionary from each name to its values, or as a DataFrame with a column for each."
        raise InputError(text, code="not-a-mapping") from None


def pair(sources: Sequence[Given], context: Sequence[Given], labels: Sequence[str]) -> Paired:
    """Bring all values, in place, to one for each item in one order."""
    paired = Paired()
    for given in (*sources, *context):
        if isinstance(given.values, str | bytes | Mapping | set) or not isinstance(given.values, Iterable):
            raise _not_a_sequence(given)
        if not isinstance(given.values, Sized):
            given.values = list(given.values)
    dtypes = [getattr(given.values, "dtype", None) for given in sources]
    orders = (dtype.categories for dtype in dtypes if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered)
    paired.order = tuple(map(as_text, max(orders, key=len, default=())))
    _refuse_spans(sources)
    _read_matrices(sources, labels, paired)
    _pair_by_index(sources, context, paired)
    _read_sentences(sources, context, paired)
    for given in context:
        if getattr(given.values, "ndim", 1) != 1 or isinstance(_first(given.values), list):
            raise InputError(f"Give {quoted(given.name)} as one value for each item.", code="not-a-sequence")
    return paired


def _refuse_spans(sources: Sequence[Given]) -> None:
    """As a set of labels, each span would be a class of its own."""
    for given in sources:
        lists = (own for own in islice(given.values, 100) if isinstance(own, list) and own)
        first = next(lists, [None])[0]
        if isinstance(first, Mapping) or (
            isinstance(first, list | tuple) and len(first) == 3 and isinstance(first[2], str)
        ):
            raise InputError(
                f"{quoted(given.name)} holds spans. Give `evalcore.load` a DataFrame with a row for each document: its "
                "id, its text, and a column of spans for each source.",
                code="spans-as-labels",
            )


def _not_a_sequence(given: Given) -> InputError:
    text = f"Give {quoted(given.name)} as a sequence with one label, or one list of labels, for each item."
    return InputError(text, code="not-a-sequence")


def _first(values: Any) -> Any:
    return next(iter(values), None)


def _matrix(values: Any) -> np.ndarray | None:
    if sparse.issparse(values):
        return np.asarray(values.toarray())
    if getattr(values, "ndim", 1) > 1:
        return np.asarray(values)
    if not isinstance(first := _first(values), _LISTS) or len(first) < 2 or isinstance(first[0], str):
        return None
    try:
        matrix = np.array(list(values))
    except ValueError:  # The rows differ in length.
        return None
    return matrix if matrix.dtype.kind in "biuf" and np.isin(matrix, (0, 1)).all() else None


def _read_matrices(sources: Sequence[Given], labels: Sequence[str], paired: Paired) -> None:
    """A row of 0s and 1s says which labels an item has, as in scikit-learn."""
    matrices = [_matrix(given.values) for given in sources]
    if any(
        matrix is None and isinstance(_first(given.values), _LISTS)
        for given, matrix in zip(sources, matrices, strict=True)
    ):
        # Beside other lists of labels, `[0, 1]` is one too.
        matrices = [
            matrix if getattr(given.values, "ndim", 1) > 1 else None
            for given, matrix in zip(sources, matrices, strict=True)
        ]
    frames = [given.values for given in sources if isinstance(given.values, pd.DataFrame) and given.values.shape[1] > 1]
    for given, matrix in zip(sources, matrices, strict=True):
        if matrix is None:
            continue
        if matrix.ndim != 2 or not matrix.size:
            raise _not_a_sequence(given)
        if matrix.shape[1] == 1:
            cells = matrix[:, 0]
        elif matrix.dtype.kind in "UO" and is_scheme({str(tag) for tag in matrix.flat}):
            cells = matrix.tolist()
        else:
            headers = [as_text(header) for header in frames[0].columns] if frames else []
            paired.columns = paired.columns or tuple(headers or labels or map(str, range(matrix.shape[1])))
            own = (
                [as_text(header) for header in given.values.columns]
                if isinstance(given.values, pd.DataFrame)
                else paired.columns
            )
            cells = _sets(given.name, matrix, own, paired)
        indexed = isinstance(given.values, pd.Series | pd.DataFrame)
        given.values = pd.Series(cells, index=given.values.index) if indexed else cells


def _sets(name: str, matrix: np.ndarray, columns: Sequence[str], paired: Paired) -> pd.Categorical:
    if not pd.DataFrame(matrix).isin([0, 1]).all(axis=None):
        raise InputError(
            f"{quoted(name)} is a matrix, but not of 0s and 1s. Give one label for each item: from probabilities, "
            "take `argmax(axis=1)`, or compare them with a threshold.",
            code="not-indicators",
        )
    if matrix.shape[1] != len(columns) or set(columns) != set(paired.columns):
        raise InputError(
            f"{quoted(name)} has {counted(matrix.shape[1], 'column')}, which are not one for each of the labels "
            f"{first_few(paired.columns, most=6)}. Give every matrix the same columns.",
            code="different-columns",
        )
    ticks = matrix.astype(bool)
    paired.sets |= bool((ticks.sum(axis=1) != 1).any())
    packed = np.ascontiguousarray(np.packbits(ticks, axis=1))
    _, firsts, codes = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_inverse=True)
    return pd.Categorical.from_codes(codes, [as_text(np.array(columns)[row].tolist()) for row in ticks[firsts]])


def only_counts(index: pd.Index) -> bool:
    return bool(index.equals(pd.RangeIndex(len(index))))


def same_items(first: pd.Index, second: pd.Index) -> bool:
    """Whether two indexes name items of one collection. Beside a test split's, 0, 1, 2, ... only counts the rows."""
    if not (first.is_unique and second.is_unique) or first.nlevels != second.nlevels:
        return False
    shared = int(first.isin(second).sum())
    counting = len(first) == len(second) and (only_counts(first) or only_counts(second))
    return shared == len(first) if counting else shared > 0


def _pair_by_index(sources: Sequence[Given], context: Sequence[Given], paired: Paired) -> None:
    series = [given for given in (*sources, *context) if isinstance(given.values, pd.Series)]
    if not series:
        return
    lead, index = series[0], series[0].values.index
    differing = [given for given in series if not given.values.index.equals(index)]
    # Series that all only count their rows, but differ in length, have no ids to pair by.
    moved = [
        given
        for given in differing
        if same_items(index, given.values.index) and not (only_counts(index) and only_counts(given.values.index))
    ]
    moved_ids = set(map(id, moved))
    if unlike := [
        given.name
        for given in differing
        if id(given) not in moved_ids and not only_counts(given.values.index) and not only_counts(index)
    ]:
        text = f"The index of {first_few(unlike)} repeats ids, or has none of those of {quoted(lead.name)}, "
        text += "so they were paired by position."
        paired.notes.append(Note.warning(text, code="paired-by-position"))
    if not moved:
        return
    ids = index.append([given.values.index for given in sources if id(given) in moved_ids]).unique()
    for given in (*sources, *context):
        if id(given) not in moved_ids:
            if len(given.values) != len(index):
                raise different_lengths(lead.name, len(index), [(given.name, len(given.values))])
            given.values = pd.Series(
                given.values.array if isinstance(given.values, pd.Series) else list(given.values), index=index
            )
        given.absent = ~ids.isin(given.values.index)
        given.values = (given.values.astype(object) if given.absent.any() else given.values).reindex(ids)
    paired.ids = pd.Index(
        ["|".join(map(as_text, key)) if isinstance(key, tuple) else as_text(key) for key in ids], dtype=str
    )
    if not paired.ids.is_unique:
        raise InputError(
            "The indexes spell one id in two ways, such as 7 and '7'. Give them one type.", code="mixed-ids"
        )
    text = f"Paired {first_few(given.name for given in moved)} with {quoted(lead.name)} by index, not by position."
    if len(series) < len(sources) + len(context):
        text += f" Values without an index were taken to be in the order of {quoted(lead.name)}."
    paired.notes.append(Note.warning(f"{text} To pair by position, pass `.to_numpy()`.", code="paired-by-index"))


def different_lengths(name: str, length: int, others: Sequence[tuple[str, int]]) -> InputError:
    odd = " and ".join(f"{quoted(other)} has {n:,}" for other, n in others[:3])
    return InputError(
        f"{quoted(name)} has {counted(length, 'label')}, but {odd}. They pair by position, so give each one value for "
        "every item, with None for a gap.",
        code="different-lengths",
    )


def _read_sentences(sources: Sequence[Given], context: Sequence[Given], paired: Paired) -> None:
    """Lists are sentences, as in seqeval, if they hold entity tags, or repeat labels and are alike in length."""
    if not sources or not all(isinstance(_first(given.values), _LISTS) for given in sources):
        return
    if not all(isinstance(tags, _LISTS) for given in sources for tags in given.values):
        return
    lead, sizes = sources[0], [np.array([len(tags) for tags in given.values]) for given in sources]
    tags = {as_text(tag) for sentence in lead.values for tag in sentence}
    alike = len(sources) > 1 and all(np.array_equal(sizes[0], own) for own in sizes)
    repeats = any(len(set(map(as_text, sentence))) < len(sentence) for sentence in lead.values)
    if not (is_scheme(tags) or tags == {"O"} or (alike and repeats)):
        return
    for given in (*sources, *context):
        if len(given.values) != len(lead.values):
            raise different_lengths(lead.name, len(lead.values), [(given.name, len(given.values))])
        rows = [row.split() if given.role == "text" and isinstance(row, str) else row for row in given.values]
        if not all(isinstance(row, _LISTS) for row in rows):
            given.values, given.absent = np.repeat(np.array(rows, dtype=object), sizes[0]), None
            continue
        if uneven := [at for at, row in enumerate(rows) if len(row) != sizes[0][at]]:
            raise InputError(
                f"Sentence {uneven[0] + 1:,} has {counted(int(sizes[0][uneven[0]]), 'tag')} in {quoted(lead.name)}, "
                f"but {len(rows[uneven[0]]):,} in {quoted(given.name)}. Give one for each token; to have other tokens "
                "realigned, load tables of tokens and tags.",
                code="different-lengths",
            )
        if given is not lead:
            given.values, given.absent = list(chain.from_iterable(rows)), None
    lead.values, lead.absent, paired.ids = list(chain.from_iterable(lead.values)), None, None
    paired.sentence = np.repeat(np.arange(len(sizes[0]), dtype=np.int32), sizes[0])
    paired.notes.append(Note.info("Read each list as the tags of one sentence.", code="sentences"))


def encode(columns: Sequence[tuple[str, str, Iterable[Any]]], rules: Rules) -> tuple[Vocabulary, list[Ints]]:
    """Python values under the rules for files. Each column comes with its name and its kind."""
    tallies, rows = [], []
    for name, kind, values in columns:
        codes, cells = _factorized(values)
        check_distinct(name, cells)
        counts = np.bincount(codes if codes.min(initial=0) >= 0 else codes[codes >= 0], minlength=len(cells))
        tallies.append(Tally(name, [as_text(cell) for cell in cells], counts.tolist(), kind))
        rows.append(codes)
    vocabulary = build_vocabulary(tallies, rules)
    return vocabulary, [table.take(codes) for table, codes in zip(vocabulary.tables, rows, strict=True)]


def _factorized(values: Any) -> tuple[Ints, list[Any]]:
    """Codes into the distinct values; -1 for None and NaN."""
    if not isinstance(values, pd.Series | pd.Index | np.ndarray | pd.api.extensions.ExtensionArray):
        values = values if isinstance(values, list) else list(values)
    if isinstance(values, list) and (found := _few_strings(values)):
        return found
    if isinstance(values, list) or values.dtype.kind == "U":
        try:
            encoded = pa.array(values, pa.string(), from_pandas=True).dictionary_encode()
            return encoded.indices.fill_null(-1).to_numpy(), encoded.dictionary.to_pylist()
        except (pa.ArrowException, UnicodeError, AttributeError):
            values = np.fromiter(values, dtype=object, count=len(values))
    try:
        codes, cells = pd.factorize(values)
    except TypeError:  # Lists and sets have no hash.
        codes, cells = pd.factorize(np.array([as_text(value) for value in values], dtype=object))
    return codes, cells.tolist()


def _few_strings(values: list[Any]) -> tuple[Ints, list[Any]] | None:
    """For at most 256 distinct strings, a dictionary that fills bytes is twice as quick as Arrow or pandas."""
    places: defaultdict[Any, int] = defaultdict(count().__next__)
    try:
        codes: Any = np.frombuffer(bytearray(itemgetter(*values)(places) if len(values) > 1 else ()), np.uint8)
    except (TypeError, ValueError):  # A value without a hash, or one too many.
        return None
    return (codes, list(places)) if places and all(isinstance(cell, str) for cell in places) else None
