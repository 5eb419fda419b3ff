"""The documents of a study of spans: their exact texts, files that are joined by them, and tokens placed in them."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from evalcore.arrays import ABSENT
from evalcore.phrases import counted, first_few, quoted
from evalcore.reading.build import ids
from evalcore.reading.build.pieces import Piece, Placement, pieces_of
from evalcore.reading.build.realign import Stream, realign, reference_tokens
from evalcore.reading.cells import as_index
from evalcore.reading.file import FileReading
from evalcore.study.data import Column
from evalcore.study.notes import InputError, Note
from evalcore.tagging.offsets import ink
from evalcore.tagging.streams import opens_run


def texts_in(file: FileReading) -> Column | None:
    """Each row's text exactly as written, since offsets count its outer spaces too."""
    if (cells := file.first("text")) is None:
        return None
    codes = np.arange(len(cells.values)) if cells.codes is None else cells.codes
    return Column(np.where(cells.where(""), ABSENT, codes), as_index(cells.values))


def squeezed(texts: pd.Index) -> list[str]:
    """Without white space, in which copies of a document may differ."""
    return ["".join(text.split()) for text in texts.tolist()]


def document_texts(n_items: int, pieces: Mapping[FileReading, Sequence[Piece]]) -> list[str]:
    """Each item's text in the first file that gives it; empty if none does."""
    texts = np.full(n_items, "", dtype=object)
    for file, own in reversed(list(pieces.items())):
        if (column := texts_in(file)) is not None:
            for piece in reversed(own):
                given = np.flatnonzero(column.codes[piece.rows][: len(piece.item)] >= 0)[::-1]
                texts[piece.item[given]] = piece.part(column).at(given).to_numpy(dtype=object)
    listed: list[str] = texts.tolist()
    return listed


def key_by_text(file: FileReading, items: pd.Index, known: Sequence[str]) -> Column:
    """The id of the document that has each row's text, and a new id where none has.

    Where a text stands several times, the copies pair in order.
    """
    texts, own_ids = texts_in(file), ids.key_of(file, "id")
    assert texts is not None
    with_text, taken = defaultdict(list), set(items.astype(str).tolist())
    for name, text in zip(items.astype(str).tolist(), squeezed(pd.Index(known, dtype=str)), strict=True):
        with_text[text].append(name)
    rows = pd.DataFrame({"text": squeezed(texts.at()), "id": "" if own_ids is None else own_ids.at()})
    if own_ids is None and not file.having("start"):
        for piece in pieces_of(file):
            rows.loc[rows.index[piece.rows], "id"] = rows.iloc[piece.rows].groupby("text").cumcount().astype(str)
    rows["text"] = (
        rows["text"].where(rows["text"] != "").groupby(rows["id"]).transform("first").fillna("")
        if own_ids
        else rows["text"]
    )
    codes, documents = pd.MultiIndex.from_frame(rows).factorize()
    names, copies = [], Counter[str]()
    for text, own_id in documents:
        if text and copies[text] < len(with_text[text]):
            names.append(with_text[text][copies[text]])
            copies[text] += 1
            continue
        name = own_id if own_ids is not None and own_id else str(len(taken) + 1)
        while name in taken:
            name += f" in {file.name}"
        names.append(name)
        taken.add(name)
    return Column(codes.astype(np.int32), pd.Index(names, dtype=str))


def sentences_as_documents(piece: Piece) -> tuple[pd.Index, list[str]]:
    """Where no file has the texts: the ids of a file's sentences, and their words with a space between them."""
    stream, named = piece.stream, piece.file.first("sentence")
    first, words = np.flatnonzero(opens_run(stream.sentence)), stream.words.at().tolist()
    names = ids.row_numbers(len(first))
    if named is not None and (own := piece.part(named.column()).at(first)).is_unique:
        names = own
    return names, [" ".join(words[start:stop]) for start, stop in pairwise([*first.tolist(), len(words)])]


def placed(piece: Piece, items: pd.Index, texts: Sequence[str]) -> tuple[Piece, list[Note]]:
    """A file's tokens in the documents, by the alignment that taggers get. It has read those that it covers."""
    words = [text.split() for text in texts]
    document = np.repeat(np.arange(len(texts)), [len(own) for own in words])
    reference = reference_tokens(Stream("the documents", Column.of([word for own in words for word in own]), document))
    realignment = realign(reference, piece.stream)
    found, offsets = realignment.alignment, np.concatenate([ink(text) for text in texts])
    lacking = np.bincount(document[~found.covered], minlength=len(texts)) > 0
    item = document[found.anchor]
    stop = reference.end[np.searchsorted(document, item, side="right") - 1]
    kept = np.flatnonzero((found.end > found.start) & (found.start < stop) & ~lacking[item])
    if not len(kept):
        cause = f"The tokens of {quoted(piece.file.name)} spell none of the documents. Check that it is the right file."
        raise InputError(cause, code="other-text")
    ends = offsets[np.minimum(found.end, stop)[kept] - 1] + 1
    placement = Placement(offsets[found.start[kept]], ends, piece.stream.sentence[found.row[kept]])
    notes = [note for note in realignment.notes if note.level == "warning" and found.covered.all()]
    if lacking.any():
        which = first_few(items[lacking][:3], int(lacking.sum()))
        text = f"{quoted(piece.file.name)} has no tokens for {counted(int(lacking.sum()), 'document')}: {which}."
        notes.append(Note.info(f"{text} They count as never read.", code="documents-without-tokens"))
    rows = np.arange(piece.file.n_rows)[piece.rows][found.row[kept]]
    return replace(piece, rows=rows, item=item[kept].astype(np.int32), once=False, placement=placement), notes
