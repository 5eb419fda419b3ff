"""The study: everything that was read, as integer codes over one list of items and one list of labels."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd

from evalcore.arrays import ABSENT, Bools, Floats, Ints
from evalcore.phrases import counted, listed, quoted
from evalcore.study.labels import LabelSpace
from evalcore.study.memo import Memo
from evalcore.study.notes import InputError, Note
from evalcore.study.options import Settings
from evalcore.study.spelling import as_text
from evalcore.study.vocabulary import Rules, encode
from evalcore.tagging.streams import Multiwords

SourceKind = Literal["annotator", "gold", "model"]
"""Whose labels a source holds."""


@dataclass(frozen=True, eq=False)
class Column:
    """A text for each row, stored as codes into the distinct texts; ABSENT where a row has none."""

    codes: Ints
    names: pd.Index

    @classmethod
    def of(cls, values: Iterable[Any]) -> Column:
        codes, names = pd.factorize(pd.Series(values))
        return cls(codes.astype(np.int32), names.astype(str))

    def at(self, rows: Ints | slice = slice(None)) -> pd.Index:
        """The texts of some rows; empty where there is none."""
        return self.names.take(self.codes[rows], allow_fill=True, fill_value=np.nan).fillna("")


@dataclass(frozen=True, eq=False)
class Judgments:
    """People's labels, long and sparse, in no particular order. An annotator judges an item at most once."""

    item: Ints
    annotator: Ints | None
    """Places in `annotators`; None for a table of counts, which does not say who voted."""
    label: Ints
    count: Ints | None = None
    """How many votes each row stands for; None when it is always one."""
    annotators: tuple[str, ...] = ()

    def __len__(self) -> int:
        return len(self.item)

    def take(self, rows: Bools | Ints) -> Judgments:
        """Some of the rows. Annotators keep their places, even those left without a judgment."""
        annotator, count = (None if column is None else column[rows] for column in (self.annotator, self.count))
        return Judgments(self.item[rows], annotator, self.label[rows], count, self.annotators)

    @classmethod
    def from_columns(cls, columns: Mapping[str, Ints]) -> Judgments:
        """From each annotator's codes over all items, where a negative code is a gap."""
        judged = [np.flatnonzero(codes >= 0).astype(np.int32) for codes in columns.values()]
        none = np.empty(0, dtype=np.int32)
        return cls(
            item=np.concatenate([none, *judged]),
            annotator=np.repeat(np.arange(len(judged), dtype=np.int32), [len(items) for items in judged]),
            label=np.concatenate([none, *(codes[at] for codes, at in zip(columns.values(), judged, strict=True))]),
            annotators=tuple(columns),
        )


@dataclass(frozen=True, eq=False)
class Tokens:
    """A stream of words. Ranges are in the characters of the study's own tokens, joined without spaces."""

    words: Column
    start: Ints
    end: Ints
    sentence: Ints
    multiwords: Multiwords | None = field(default=None, kw_only=True)


@dataclass(frozen=True, eq=False)
class OwnTokens(Tokens):
    """The tokens of a source that was aligned to the study's items."""

    label: Ints
    """Each token's label, after any tagset mapping."""
    pair: Ints
    """The item that each token pairs with, or ABSENT."""
    anchor: Ints
    """The item where each token lies; it places an unpaired token in a sentence, a slice and a fold."""
    projected: Ints
    """For each item, the label of the token that overlaps it most."""
    repairs: Mapping[str, int] = field(default_factory=dict)
    repair: Ints | None = None
    """Each token's place in `tagging.repairs.KINDS`, or ABSENT if it is spelled as in the study's tokens."""


@dataclass(frozen=True, eq=False)
class Probabilities:
    """A model's score for some classes on every item; NaN where it gave none."""

    classes: Ints
    values: Floats
    """Items by `classes`."""


@dataclass(frozen=True, eq=False)
class Source:
    """One column of labels over all items: a model in one repeat, or a source whose kind is undecided."""

    name: str
    codes: Ints
    """A label's place (a set's, if the study has sets), ABSENT or BLANK."""
    repeat: str = ""
    folds: Column | None = None
    probabilities: Probabilities | None = None
    tokens: OwnTokens | None = None
    original_tags: Column | None = None
    """Tags before a tagset mapping: for each of `tokens` if there are any, else for each item."""
    mapping: str = ""
    """The tagset mapping that was applied: `penn-upos`, `learned` or `table`."""
    place: int = 0
    """Where it stood among the files and columns, so that models keep the order in which they were given."""
    conflict: Note | None = None
    """For an undecided source with two labels for an item: the refusal, should it be taken for gold or a model."""


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Study:
    """One set of labelled items. Make one with `evalcore.load` or `Study.from_labels`.

    Public: `items`, `labels`, `annotators`, `models`, `notes` and `from_labels`. The rest may change.
    """

    items: pd.Index
    """Distinct ids, as text. Without ids, a RangeIndex of row numbers from 1: use `ids` to get text."""
    space: LabelSpace
    judgments: Judgments = field(default_factory=lambda: Judgments.from_columns({}))
    gold: Ints | None = None
    """Uploaded gold; negative where an item has none."""
    predictions: tuple[Source, ...] = ()
    undecided: tuple[Source, ...] = ()
    text: Column | None = None
    tokens: Tokens | None = None
    """Present when the items are tokens."""
    group: Column | None = None
    folds: Column | None = None
    """Folds that came with the items; they serve every model that has none of its own."""
    slices: Mapping[str, Column] = field(default_factory=dict)
    training_words: frozenset[str] | None = None
    """The words of a tagger's training file, to tell known words from unknown ones."""
    digests: Mapping[str, str] = field(default_factory=dict)
    """The SHA-256 of each file, by name."""
    overruled: tuple[str, ...] = ()
    """What the user set about reading the files, such as `rename pos=positive`: part of an export's signature."""
    notes: tuple[Note, ...] = ()
    saved: Settings = field(default_factory=Settings)
    """The settings of the saved study that this came from. The public functions start from them."""
    memo: Memo = field(default_factory=Memo, init=False)

    @classmethod
    def from_labels(
        cls,
        *,
        gold: Iterable[Any] | None = None,
        models: Mapping[str, Iterable[Any]] | None = None,
        annotators: Mapping[str, Iterable[Any]] | None = None,
        labels: Sequence[Any] | None = None,
        text: Iterable[Any] | None = None,
        groups: Iterable[Any] | None = None,
        folds: Iterable[Any] | None = None,
        slices: Mapping[str, Iterable[Any]] | None = None,
        keep_case: bool = False,
    ) -> Study:
        """A study from equally long sequences of labels, paired by position.

        Labels follow the rules for files: None and NaN are missing, `1` and `1.0` are one label, and so are labels
        that differ only in case. A list or set in place of a label is a set of labels.
        """
        models, annotators = ({} if given is None else dict(given) for given in (models, annotators))
        columns = [] if gold is None else [("gold", "gold", gold)]
        columns += [(str(name), "model", values) for name, values in models.items()]
        columns += [(str(name), "annotator", values) for name, values in annotators.items()]
        declared = () if labels is None else [as_text(label) for label in labels]
        vocabulary, coded = encode(columns, Rules(labels=declared, keep_case=keep_case))
        about = {"text": text, "groups": groups, "folds": folds}
        context = {name: Column.of(values) for name, values in about.items() if values is not None}
        filters = {str(name): Column.of(values) for name, values in (slices or {}).items()}
        lengths = [(name, len(codes)) for (name, *_), codes in zip(columns, coded, strict=True)]
        lengths += [(name, len(column.codes)) for name, column in (*context.items(), *filters.items())]
        if not coded or not len(coded[0]):
            raise InputError("Give gold, models or annotators, each with one label for every item.", code="no-labels")
        if odd := [f"{quoted(name)} has {length:,}" for name, length in lengths if length != len(coded[0])]:
            raise InputError(
                f"{quoted(columns[0][0])} has {counted(len(coded[0]), 'label')}, but {listed(odd[:3])}. They pair by "
                "position, so give each one value for every item, with None for a gap.",
                code="different-lengths",
            )
        remaining = iter(coded)
        return cls(
            items=pd.RangeIndex(1, len(coded[0]) + 1),
            space=vocabulary.space,
            gold=None if gold is None else np.maximum(next(remaining), ABSENT),
            predictions=tuple(Source(str(name), next(remaining), place=at) for at, name in enumerate(models)),
            judgments=Judgments.from_columns({str(name): next(remaining) for name in annotators}),
            text=context.get("text"),
            group=context.get("groups"),
            folds=context.get("folds"),
            slices=filters,
            notes=vocabulary.notes,
        )

    @property
    def labels(self) -> tuple[str, ...]:
        return self.space.labels

    @property
    def annotators(self) -> tuple[str, ...]:
        return self.judgments.annotators

    @property
    def models(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(source.name for source in self.predictions))

    def repeats_of(self, model: str) -> tuple[Source, ...]:
        return tuple(source for source in self.predictions if source.name == model)

    def ids(self, items: Ints | slice = slice(None)) -> pd.Index:
        """The ids of some items, as text."""
        return self.items[items].astype(str)

    def find(self, ids: Sequence[str]) -> Ints:
        """The item with each id, or ABSENT."""
        keys = pd.Index(ids, dtype=str)
        if self.items.dtype.kind in "iu":
            keys = pd.Index([int(key) if key.isascii() and key.isdigit() and len(key) < 19 else -1 for key in ids])
        return np.asarray(self.items.get_indexer(keys))

    def __repr__(self) -> str:
        sizes = {"item": self.items, "label": self.labels, "annotator": self.annotators, "model": self.models}
        parts = [counted(len(things), noun) for noun, things in sizes.items()]
        if self.gold is not None:
            parts.append("gold")
        if self.undecided:
            parts.append(f"{len(self.undecided)} undecided")
        return f"<Study: {', '.join(parts)}>"
