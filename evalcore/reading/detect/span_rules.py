"""Whether a file marks spans, the roles of its other columns if it does, and what joins such files."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from evalcore.phrases import first_few, quoted
from evalcore.reading import words
from evalcore.reading.build import ids
from evalcore.reading.build.documents import squeezed, texts_in
from evalcore.reading.detect.guess import Guess, answer, names
from evalcore.reading.file import FileReading
from evalcore.reading.plan import LABEL_ROLES, ColumnPlan, Key
from evalcore.reading.profile import Profile, joint_codes
from evalcore.reading.span_cells import holds_spans
from evalcore.reading.table import Table
from evalcore.reading.words import has, only
from evalcore.study.notes import Note

_WHOLE = re.compile(r"-?\d+([.,]0+)?|NA|NaN|nan")
_START, _END = frozenset({"start", "begin"}), frozenset({"end", "stop"})
_OF_OFFSETS = frozenset({"offset", "char", "character", "index", "idx", "pos", "span", "entity"})
_TYPE = words.LABEL | {"type", "entity", "category", "group", "span", "ent", "ner"}
_DOCUMENT = frozenset(
    {"doc", "document", "item", "text", "task", "sentence", "sent", "file", "filename", "example", "data", "meta"}
)
_VERSION = frozenset({"version"})
_WHO = words.ANNOTATOR | {"user", "model", "system", "who"}


def marks_spans(table: Table, columns: Sequence[ColumnPlan]) -> bool:
    """By the roles: it has offsets in columns, or every column of labels lists spans."""
    if any(column.role in ("start", "end") for column in columns):
        return True
    labels = [column.name for column in columns if column.role in LABEL_ROLES]
    listing = [holds_spans(table.columns[name]) for name in labels]
    return any(listing) and all(
        holds or table.columns[name].where("", "[]").all() for name, holds in zip(labels, listing, strict=True)
    )


def found_spans(guess: Guess) -> bool:
    """Give their roles to the columns of spans, if the file is one of spans. A label for the whole text comes first."""
    if _offset_columns(guess) or _listed_spans(guess):
        return True
    if spare := [column for column in guess.columns if not guess.is_given(column) and _lists_spans(column)]:
        guess.assign(spare, "ignore", "It lists spans, and the file also labels whole items.")
        guess.tell(
            "spans-left-out", f"the spans in {names(spare)} were left out", answer("Study them", label=spare[:1])
        )
    return False


def _lists_spans(column: Profile) -> bool:
    return holds_spans(column.cells) and not only(column.header, frozenset({"tokens", "relations"}))


def _offset_columns(guess: Guess) -> bool:
    def named(edge: frozenset[str]) -> list[Profile]:
        return guess.open(lambda column: has(column.header, edge) and only(column.header, edge, _OF_OFFSETS))[:1]

    start, end = guess.having("start") or named(_START), guess.having("end") or named(_END)
    given = bool(guess.having("start", "end"))
    if not given and not (start and end):
        return False
    labels = guess.label_columns or guess.open(
        lambda column: has(column.header, _TYPE - {"span", "group"}) and only(column.header, _TYPE) and not column.prose
    )
    labels = sorted(
        labels, key=lambda column: (not has(column.header, words.LABEL | {"type", "group"}), len(column.texts))
    )[:1]
    if not given:
        others = guess.open(
            lambda column: words.kind_named(column.header) in ("gold", "model") and not only(column.header, _WHO)
        )
        if len(guess.label_columns) > 1 or not labels or others or labels[0].share(words.is_tag) > 0.3:
            return False
        if not all(column.share(_WHOLE.fullmatch) > 0.8 for column in (*start, *end)):
            return False
        if not _vary_within_items(guess, start[0]):
            text = f"each item has one {names(start)} and one {names(end)}, so its label was taken to be for all of it"
            guess.doubt("maybe-spans", text, answer("Compare spans of text", start=start, end=end))
            return False
    for role, columns in (("start", start), ("end", end), ("label", labels)):
        guess.assign([column for column in columns if column.name not in guess.readings], role, "It belongs to a span.")
    if start and end and not guess.having("quote"):
        sizes = end[0].cells.numbers()[:500] - start[0].cells.numbers()[:500]
        guess.assign(guess.open(lambda column: _has_lengths(column, sizes))[:1], "quote", "It is as long as each span.")
    return True


def _vary_within_items(guess: Guess, start: Profile) -> bool:
    """A clip of sound, or a phrase to be judged, has one start. `item,start,end,label` always means spans."""
    keys = guess.having("item") or guess.open(lambda column: only(column.header, words.ID, words.ID_SUFFIX, _DOCUMENT))
    if not keys or start.cells.where("").any() or any(key.header == "item" for key in keys):
        return True
    return any(joint_codes([key.cells, start.cells])[1] > joint_codes([key.cells])[1] for key in keys)


def _has_lengths(column: Profile, sizes: np.ndarray) -> bool:
    lengths = np.array([len(text) for text in column.cells.texts(np.arange(len(sizes)))])
    marked = sizes > 0
    return (
        not column.numeric
        and not has(column.header, words.ID, _WHO)
        and (np.abs(lengths - sizes) <= 1)[marked].sum() > 0.7 * marked.sum()
    )


def _listed_spans(guess: Guess) -> bool:
    if settled := guess.label_columns:
        if not any(holds_spans(column.cells) for column in settled):
            return False
        if any(column.name in guess.table.known for column in settled):
            return True
    listing = guess.open(_lists_spans)
    classes = guess.open(lambda column: column not in listing and _labels_whole_items(column))
    if not settled and (classes or not listing):
        return False
    for column in listing:
        guess.assign([column], words.kind_named(column.header, surely=True) or "label", "Its cells list spans.")
    return True


def _labels_whole_items(column: Profile) -> bool:
    named = only(column.header, frozenset({"label", "labels", "cats"})) or (
        words.kind_named(column.header, surely=True) and not only(column.header, _WHO, words.ID_SUFFIX, _VERSION)
    )
    return bool(named) and not column.cells.where("", "[]").all()


def about_documents(guess: Guess) -> None:
    """Who marked, the document's id and its text. Offsets make every other guess about a table's shape needless."""
    if relations := guess.open(
        lambda column: only(column.header, frozenset({"relations"})) and not column.cells.where("", "[]").all()
    ):
        guess.assign(relations, "ignore", "Relations between spans are not compared.")
        text = f"Left out the relations in {quoted(guess.table.name)}: only spans are compared."
        guess.notes.append(Note.info(text, code="relations-left-out"))
    guess.assign(
        guess.open(lambda column: column.share(lambda text: text.startswith(("[{", "[[", "[]"))) > 0.9),
        "ignore",
        "It holds lists, and no spans.",
    )
    if not guess.having("who"):
        named = guess.open(
            lambda column: has(column.header, _WHO) and only(column.header, _WHO, words.ID_SUFFIX, _VERSION)
        )
        guess.assign(named[:1], "who", "Its name says that it tells who marked the spans.")
    if not guess.having("text"):
        named = guess.open(
            lambda column: (
                only(column.header, words.TEXT, words.MAYBE_TEXT - {"word", "comment"}, frozenset({"data"}))
                and not column.numeric
            )
        )
        named = [
            column
            for column in named
            if has(column.header, frozenset({"text"})) or column.share(lambda text: " " in text) > 0.5
        ]
        named.sort(key=lambda column: (column.header.casefold() != "text", -sum(map(len, column.texts))))
        spaced = guess.open(
            lambda column: (column.prose or not column.named) and column.share(lambda text: " " in text) > 0.5
        )
        guess.assign(
            (named or sorted(spaced, key=lambda column: -sum(map(len, column.texts))))[:1],
            "text",
            "It holds the documents.",
        )
    if not guess.having("item"):
        named = guess.open(
            lambda column: (
                column.named
                and bool(words.words_in(column.header))
                and only(column.header, words.ID, words.ID_SUFFIX, _DOCUMENT)
            )
        )
        named = [column for column in named if has(column.header, words.ID, _DOCUMENT) and not column.prose]
        if guess.having("start"):
            # In a row for each span, an id that never recurs numbers the spans.
            named = [column for column in named if column.distinctness < 1] or ([] if guess.having("text") else named)
        named.sort(
            key=lambda column: (words.slug(column.header) != guess.preferred_id, -len(column.cells.distinct.names))
        )
        guess.assign(named[:1], "item", "Its name says that it tells the documents apart.")
    if guess.having("start") and (keys := guess.having("item") or guess.having("text")):
        n_documents = joint_codes([keys[0].cells])[1]
        varying = guess.open(
            lambda column: (
                joint_codes([keys[0].cells, column.cells])[1] > n_documents
                and not has(column.header, words.REPEAT, words.FOLD)
            )
        )
        guess.assign(varying, "ignore", "It varies within a document.")


def document_keys(files: Sequence[FileReading], join_on: str | None) -> tuple[dict[FileReading, Key], list[Note]]:
    """Tools number documents in their own ways, so ids count only where the texts under them agree."""
    keys: dict[FileReading, Key] = {}
    known: dict[str, str] = {}
    by_text = []
    for file in files:
        own, texts = ids.key_of(file, "id"), texts_in(file)
        if file.having("token"):
            keys[file] = "tokens"
        elif join_on == "position" or (texts is None and own is None):
            keys[file] = "position"
        elif texts is None:
            keys[file] = "id"
        elif own is None or join_on == "text":
            keys[file] = "document"
        else:
            given = (own.codes >= 0) & (texts.codes >= 0)
            documents = dict(
                zip(own.at(np.flatnonzero(given)).tolist(), squeezed(texts.at(np.flatnonzero(given))), strict=True)
            )
            by_id = sum(known.get(name) == text for name, text in documents.items())
            if by_id < len(documents) and len(set(documents.values()) & set(known.values())) > by_id:
                keys[file] = "document"
                by_text.append(file.name)
            else:
                keys[file], known = "id", documents | known
    text = f"Joined by their texts, since their ids are not those of the other files: {first_few(by_text)}."
    return keys, [Note.info(text, code="joined-by-text")] if by_text else []
