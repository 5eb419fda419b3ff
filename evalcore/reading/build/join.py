"""Put the rows of all files on one list of items: by id, by row order, or by aligning tokens."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from evalcore.arrays import ABSENT, Ints
from evalcore.phrases import counted, first_few, listed, quoted
from evalcore.reading.build import ids
from evalcore.reading.file import FileReading
from evalcore.reading.build.pieces import Piece
from evalcore.reading.build.pieces import fold_in_name
from evalcore.reading.build.pieces import pieces_of
from evalcore.reading.build.pieces import short_name
from evalcore.reading.build.realign import Stream
from evalcore.reading.build.realign import realign
from evalcore.reading.build.realign import reference_tokens
from evalcore.study.notes import InputError
from evalcore.study.notes import Note
from evalcore.study.data import Column
from evalcore.study.data import Tokens

_OTHER_KEY = "Give the files a column that names each item (--role NAME=item), or choose another key on the Data page."


@dataclass(eq=False)
class Joined:
    files: Sequence[FileReading]
    pieces: dict[FileReading, list[Piece]]
    items: pd.Index = field(default_factory=lambda: pd.Index([], dtype=str))
    tokens: Tokens | None = None
    reference: Piece | None = None
    """The piece whose tokens are the items."""
    keys: dict[FileReading, str] = field(default_factory=dict)
    """What each file was joined by, in words."""
    by_order: set[FileReading] = field(default_factory=set)
    """The files that were paired by position, or by ids that only count rows."""
    notes: list[Note] = field(default_factory=list)

    def covered(self, pieces: Sequence[Piece]) -> np.ndarray:
        """Which items these pieces have a row for."""
        mask = np.zeros(len(self.items), dtype=bool)
        for piece in pieces:
            mask[piece.item if piece.realignment is None else piece.realignment.covered] = True
        return mask


def join(files: Sequence[FileReading], join_on: str | None) -> Joined:
    joined = Joined(files, {file: pieces_of(file) for file in files})
    if tokenized := [file for file in files if file.having("token")]:
        _align(joined, tokenized)
    keys = {file: ids.key_of(file, join_on, files[0]) for file in files if file not in tokenized}
    if join_on in ("text", "file name") and (lacking := [file.name for file, key in keys.items() if key is None]):
        raise InputError(f"{first_few(lacking)} has no {join_on} to join by. Choose another key on the Data page.")
    if join_on is None and not tokenized:
        keys = _better_keys(joined, keys)
    keyed = {file: key for file, key in keys.items() if key is not None}
    plain = [file for file, key in keys.items() if key is None]
    numbered = bool(tokenized) or _names_rows(joined, keyed, plain)
    if numbered and not tokenized:
        _by_position(joined, plain, None)
    if numbered and keyed:
        joined.items = ids.row_numbers(len(joined.items))
        text = f"The ids of {first_few(file.name for file in keyed)} were taken for row numbers, from 1, of the files "
        joined.notes.append(Note.info(text + "without ids."))
    for file, key in keyed.items():
        _by_key(joined, file, key, alone=len(files) == 1)
        joined.keys.setdefault(file, join_on or listed(map(quoted, file.having("item"))))
    if joined.tokens is not None and len(joined.items) > len(joined.tokens.sentence):
        raise InputError(
            f"{first_few(file.name for file in keyed)} has ids but no tokens, while {quoted(tokenized[0].name)} has "
            "tokens. Name its column of words with --role NAME=token, or the others' ids with --role NAME=item."
        )
    if plain and (tokenized or not numbered):
        _by_position(joined, plain, joined.reference or (joined.pieces[next(iter(keyed))][0] if keyed else None))
    return joined


def _align(joined: Joined, files: list[FileReading]) -> None:
    """The items are gold's tokens, or else the first source's. Gold that is repeated in fold files is chained."""
    pieces = [piece for file in files for piece in joined.pieces[file]]
    for parties in (("gold",), ("annotator", None), ("model",), ()):
        if chosen := [one for one in pieces if not parties or any(s.party in parties for s in one.sources)]:
            break
    reference = joined.reference = chosen[0]
    if parties == ("gold",) and len(chosen) > 1 and all(fold_in_name(one.file.name) for one in chosen):
        return _chain(joined, [one for one in chosen if one.repeat == reference.repeat], pieces)
    joined.tokens = reference_tokens(reference.stream)
    joined.items = pd.RangeIndex(1, len(reference) + 1)
    reference.item = np.arange(len(reference), dtype=np.int32)
    return _realign(joined, [piece for piece in pieces if piece is not reference])


def _realign(joined: Joined, pieces: list[Piece]) -> None:
    assert joined.tokens is not None
    for piece in pieces:
        piece.realignment = realign(joined.tokens, piece.stream)
        piece.item = piece.realignment.item
    joined.keys |= {file: "tokens" for file in joined.files if file.having("token")}


def _chain(joined: Joined, folds: list[Piece], pieces: list[Piece]) -> None:

    starts = np.cumsum([0, *map(len, folds)])
    forms = Column.of(np.concatenate([piece.stream.words.at() for piece in folds]))
    sentence = np.concatenate(
        [piece.stream.sentence.astype(np.int64) * len(folds) + at for at, piece in enumerate(folds)]
    )
    joined.tokens = reference_tokens(Stream(folds[0].file.name, forms, sentence))
    joined.items = pd.RangeIndex(1, starts[-1] + 1)
    for piece, start in zip(folds, starts, strict=False):
        piece.item = np.arange(start, start + len(piece), dtype=np.int32)
    _realign(joined, [piece for piece in pieces if piece not in folds])


def _better_keys(joined: Joined, keys: dict[FileReading, Column | None]) -> dict[FileReading, Column | None]:
    """Row counters and row order say little. Where the files plainly offer something surer, use that."""
    if len(keys) < 2:
        return keys
    firsts = {file: ids.first_row_number(key) for file, key in keys.items() if key is not None}
    counting = [file for file, first in firsts.items() if first is not None]
    joined.by_order |= {file for file in keys if file in counting or keys[file] is None}
    if len(joined.by_order) == len(keys) and all(_is_whole_fold(file) for file in keys):
        folds = {file: fold_in_name(file.name) for file in keys}
        joined.keys |= dict.fromkeys(keys, "fold and row")
        return {
            file: Column(
                np.arange(file.n_rows, dtype=np.int32),
                f"{_repeat(joined, file)}fold {folds[file]}|" + ids.row_numbers(file.n_rows),
            )
            for file in keys
        }
    if not firsts:
        texts = [ids.key_of(file, "text") for file in keys]
        first = texts[0]
        same = first is not None and all(_same_set(text, first) for text in texts)
        if same and first and any(text and not text.names.equals(first.names) for text in texts):
            said = "The files have no ids, and their rows are in different orders: they were joined by their text."
            joined.notes.append(Note.info(said))
            joined.keys |= dict.fromkeys(keys, "text")
            return dict(zip(keys, texts, strict=True))
    real = [key for file, key in keys.items() if key is not None and file not in counting]
    for file in counting:
        key = keys[file]
        unnamed = file.having("item").keys() <= file.table.unnamed
        if real and key and unnamed:
            # A test split keeps the numbers of its rows in the whole set, while predictions count from 0.
            found = ids.find(key.names, real[0].names) >= 0
            if not found.any() or (not found.all() and len(found) == len(real[0].names)):
                keys[file] = None
    if len({firsts[file] for file in counting}) > 1 and len({file.n_rows for file in counting}) == 1:
        zero, one = (next(file.name for file in counting if firsts[file] == first) for first in (0, 1))
        raise InputError(
            f"The ids of {quoted(zero)} count the rows from 0 and those of {quoted(one)} from 1, so joining them would "
            "shift every label by a row. To pair the rows in order, give those columns the role ignore, or choose "
            "row order on the Data page."
        )
    return keys


def _repeat(joined: Joined, file: FileReading) -> str:
    repeat = joined.pieces[file][0].repeat
    return f"repeat {repeat}|" if repeat else ""


def _is_whole_fold(file: FileReading) -> bool:
    """A fold's file that brings its own gold needs no ids."""
    return fold_in_name(file.name) is not None and any(source.party == "gold" for source in file.sources)


def _same_set(text: Column | None, other: Column) -> bool:
    if text is None or not len(text.names) == len(text.codes) == len(other.codes):
        return False
    return bool((ids.find(text.names, other.names) >= 0).all())


def _names_rows(joined: Joined, keyed: dict[FileReading, Column], plain: list[FileReading]) -> bool:
    """Whether ids are the row numbers of a file without ids, as in a download of folds or of gold."""
    if not plain or not keyed or all(source.party == "model" for source in plain[0].sources):
        return False
    n = len(joined.pieces[plain[0]][0])
    if any((ids.find(key.names, ids.row_numbers(n)) < 0).any() for key in keyed.values()):
        return False
    if all(len(key.codes) == n and ids.first_row_number(key) for key in keyed.values()):
        return False
    if len(keyed) == 1 and all(ids.first_row_number(key) for key in keyed.values()):
        return False  # 1 to 11 beside 12 rows is more likely a lost row than a choice of rows.
    first_is_plain = joined.files[0] is plain[0] or any(source.party for source in plain[0].sources)
    return first_is_plain and not any(source.party == "gold" for file in keyed for source in file.sources)


def _rows_apart(joined: Joined, file: FileReading, key: Column) -> Column:
    """A row of counts is all the votes on one item, so a second row under the same id is another item."""
    rank = pd.Series(key.codes).groupby(key.codes).cumcount().to_numpy()
    again = np.flatnonzero((rank > 0) & (key.codes >= 0))
    if not len(again):
        return key
    codes = key.codes.copy()
    codes[again] = len(key.names) + np.arange(len(again))
    text = f"{quoted(file.name)} repeats {counted(len(again), 'id')}: {first_few(key.at(again[:3]), len(again))}. "
    joined.notes.append(Note.warning(text + "Each row of counts is an item of its own; remove any that is a copy."))
    return Column(codes, key.names.append(key.at(again) + " (row " + pd.Index(again + 1).astype(str) + ")"))


def _by_key(joined: Joined, file: FileReading, key: Column, *, alone: bool) -> None:
    if file.layout == "counts":
        key = _rows_apart(joined, file, key)
    blank = np.flatnonzero(key.codes < 0)
    codes, names = key.codes, key.names
    if len(blank):
        where = "" if alone else f"{short_name(file.name)}, "
        codes = codes.copy()
        codes[blank] = len(names) + np.arange(len(blank))
        names = names.append(f"({where}row " + pd.Index(blank + 1).astype(str) + ")")
        text = f"{quoted(file.name)} has {counted(len(blank), 'row')} with a blank id; each is an item of its own"
        joined.notes.append(Note.info(f"{text}.") if alone else Note.warning(f"{text}, which joins nothing."))
    if len(joined.items):
        places = ids.find(names, joined.items)
        if len(new := np.flatnonzero(places < 0)):
            places[new] = len(joined.items) + np.arange(len(new))
            joined.items = joined.items.append(names[new])
        codes = places[codes]
    else:
        joined.items = names
    for piece in joined.pieces[file]:
        piece.item, piece.once = codes[piece.rows], len(names) == len(codes)


def _by_position(joined: Joined, files: list[FileReading], guide: Piece | None) -> None:
    """Pair rows in order: with each other, or with the rows of a guide that has ids or tokens."""
    pieces = [piece for file in files for piece in joined.pieces[file]]
    order = None if guide is None else guide.item
    if guide is not None and len(joined.pieces[guide.file]) > 1 and guide.realignment is None and joined.tokens is None:
        order = np.flatnonzero(joined.covered(joined.pieces[guide.file])).astype(np.int32)
    choices = {piece: _possible_rows(piece) for piece in pieces}
    lengths = [n for n in choices[pieces[0]] if all(n in one for one in choices.values())]
    n = next((n for n in lengths if order is None or n == len(order)), None)
    if n is None:
        sizes = {_title(piece): len(piece) for piece in pieces}
        sizes = sizes if guide is None or order is None else {quoted(guide.file.name): len(order)} | sizes
        said = listed(f"{title} has {counted(size, 'row')}" for title, size in list(sizes.items())[:6])
        raise InputError(f"Without ids, rows pair by position, but {said}. {_OTHER_KEY}")
    if order is None:
        order = np.arange(n, dtype=np.int32)
        joined.items = pd.RangeIndex(1, n + 1)
    for piece in pieces:
        if (rows := choices[piece][n]) is not None:
            piece.rows = rows
        piece.item = order[: len(piece)]
        if len(piece) < n:  # Blank lines at the end are blank labels.
            piece.rows, piece.item = np.append(np.arange(len(piece)), [ABSENT] * (n - len(piece))), order
        piece.once = guide is None or guide.once or order is not guide.item
    joined.by_order |= set(files)
    joined.keys |= dict.fromkeys(files, "row order")
    if len(pieces) > 1 or guide is not None:
        joined.notes.append(
            Note.info(f"Paired by position, for lack of ids: {first_few(file.name for file in files)}.")
        )


def _possible_rows(piece: Piece) -> dict[int, Ints | None]:
    """The lengths that a piece can have. In a file of one column, blank lines are blank labels or only spacing."""
    table = piece.file.table
    lengths: dict[int, Ints | None] = {len(piece): None}
    if len(table.columns) == 1:
        filled = np.flatnonzero(next(iter(table.columns.values())).distinct.codes >= 0)
        lengths.setdefault(len(filled), filled)
        for extra in range(1, min(table.blank_end, 1000) + 1):
            lengths[len(piece) + extra] = None
    return lengths


def _title(piece: Piece) -> str:
    who = [quoted(source.name) for source in piece.sources if source.who is not None]
    return " of ".join([*who, *([f"repeat {quoted(piece.repeat)}"] if piece.repeat else []), quoted(piece.file.name)])
