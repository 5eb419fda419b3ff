"""A gold standard item by item: its label, the votes, and the grounds on which it stands."""

from __future__ import annotations

import json
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from evalcore.analysis.common.gold_standard import GoldStandard, gold_standard_of
from evalcore.analysis.common.scored import describe_items
from evalcore.analysis.common.sources import as_annotators, selected_items
from evalcore.analysis.common.voting import votes_of, with_sets
from evalcore.arrays import Bools, Ints, combine, ratio
from evalcore.stats.aggregation.votes import entries_at, lead, row_max, row_sizes
from evalcore.study.data import Study
from evalcore.study.notes import Note

GROUNDS = ("unanimous", "split vote", "single vote", "weighted vote", "uploaded", "adjudicated", "unresolved", "none")
"""Why an item has its gold. `weighted vote`: a weighted rule broke a tie or went against the most votes."""
UNANIMOUS, SPLIT, SINGLE, WEIGHTED, UPLOADED, ADJUDICATED, UNRESOLVED, NONE = range(len(GROUNDS))


@dataclass(frozen=True, eq=False)
class Ledger:
    """Arrays run over all of the study's items; `items` are those that pass the filters."""

    study: Study
    gold_standard: GoldStandard
    items: Ints
    notes: tuple[Note, ...]

    @cached_property
    def spelling(self) -> Study:
        return with_sets(self.study, self.gold_standard.sets)

    @cached_property
    def grounds(self) -> Ints:
        """Each item's place in GROUNDS."""
        study, gold_standard, votes = self.study, self.gold_standard, votes_of(self.study)
        grounds = np.full(len(study.items), SPLIT, dtype=np.int8)
        alike = row_sizes(votes) == 1
        grounds[alike] = np.where(row_max(votes)[alike] > 1, UNANIMOUS, SINGLE)
        if gold_standard.rule in ("dawid-skene", "bwa"):
            outvoted = entries_at(votes, gold_standard.codes) < row_max(votes)
            grounds[outvoted & alike if study.space.sets is not None else outvoted | (lead(votes) == 0)] = WEIGHTED
        grounds[gold_standard.codes < 0] = NONE
        if study.gold is not None and not gold_standard.from_votes:
            grounds[study.gold >= 0] = UPLOADED
        grounds[gold_standard.unresolved] = UNRESOLVED
        grounds[gold_standard.adjudicated] = ADJUDICATED
        return grounds

    def on_grounds(self, grounds: str, label: str | None = None) -> Ints:
        """The selected items whose gold stands on some grounds, and has a label if one is given."""
        items: Ints = self.items[self.grounds[self.items] == GROUNDS.index(grounds)]
        return items if label is None else items[self.holds(label)[self.gold_standard.codes[items]]]

    def holds(self, label: str) -> Bools:
        """For each code, negative ones too, whether it is the label or a set with it."""
        wanted = np.arange(len(self.study.labels)) == self.study.labels.index(label)
        return np.append(
            wanted if self.gold_standard.sets is None else self.gold_standard.sets @ wanted > 0, [False, False]
        )

    def classes(self) -> pd.DataFrame:
        """How many selected items have each label in gold, on each of the grounds."""
        items = self.items[self.gold_standard.codes[self.items] >= 0]
        n_codes = len(self.spelling.space.names)
        cells = combine(self.grounds[items], self.gold_standard.codes[items], n_codes)
        counts = np.bincount(cells, minlength=len(GROUNDS) * n_codes).reshape(len(GROUNDS), n_codes)
        if self.gold_standard.sets is not None:
            counts = (counts @ self.gold_standard.sets).astype(np.int64)
        used = {name.replace(" ", "_"): row for name, row in zip(GROUNDS, counts, strict=True) if row.any()}
        frame = pd.DataFrame({"label": pd.Index(self.study.labels, dtype=str), "items": counts.sum(0)} | used)
        return frame[frame["items"] > 0].reset_index(drop=True)

    def describe(self, items: Ints) -> pd.DataFrame:
        """Some items for people to read."""
        frame = describe_items(self.study, items).assign(
            gold=self.spelling.space.spell(self.gold_standard.codes[items]),
            grounds=pd.Index(GROUNDS)[self.grounds[items]],
            votes=spell_votes(self.study, votes_of(self.study)[items]),
        )
        return (
            frame if self.study.gold is None else frame.assign(uploaded=self.study.space.spell(self.study.gold[items]))
        )

    def file(self) -> pd.DataFrame:
        """The selected items with their gold, its source and the votes. Uploaded again, it reads as gold alone."""
        study, items, codes = self.study, self.items, self.gold_standard.codes[self.items]
        votes = votes_of(study)[items]
        columns = {"item": study.ids(items)}
        if study.tokens is not None:
            columns = {"sentence": study.tokens.sentence[items], "token": study.tokens.words.at(items)}
        elif study.text is not None:
            columns["text"] = study.text.at(items)
        if study.group is not None:
            columns["group"] = study.group.at(items)
        sources = pd.Index([self.gold_standard.rule or ""] * UPLOADED + list(GROUNDS[UPLOADED:]))
        return pd.DataFrame(columns).assign(
            gold=pd.Index([*self._cells(), "", ""], dtype=str)[codes],
            gold_source=sources[self.grounds[items]],
            gold_votes=spell_votes(study, votes),
            gold_support=np.where(codes >= 0, ratio(entries_at(votes, codes), votes.sum(axis=1)).round(4), np.nan),
        )

    def _cells(self) -> list[str]:
        """What stands for each code in a file. A JSON list reads as a set whatever the separator, even when empty."""
        if self.gold_standard.sets is None:
            return list(self.study.labels)
        codes = range(self.gold_standard.sets.shape[0])
        return [json.dumps(labels_of(self.spelling, code), ensure_ascii=False) for code in codes]


def ledger_of(study: Study) -> Ledger:
    """The gold standard in force; undecided sources count as annotators."""
    study = as_annotators(study)
    gold_standard = gold_standard_of(study)

    def work() -> Ledger:
        selected, filter_notes = selected_items(study)
        notes = (*study.notes, *gold_standard.notes, *filter_notes)
        return Ledger(study, gold_standard, np.flatnonzero(selected).astype(np.int32), notes)

    return study.remember(("ledger", gold_standard, study.choices.where), work)


def labels_of(study: Study, code: int) -> tuple[str, ...]:
    """The label that a code stands for, or those of its set."""
    if study.space.sets is None:
        return (study.labels[code],)
    members = study.space.sets.indices[study.space.sets.indptr[code] : study.space.sets.indptr[code + 1]]
    return tuple(study.labels[label] for label in sorted(members))


def spell_votes(study: Study, votes: sparse.csr_array) -> pd.Index:
    """Each row of votes as `cat (3); dog (1)`, most first."""
    rows = np.repeat(np.arange(votes.shape[0], dtype=np.int32), row_sizes(votes))
    most = int(votes.data.max(initial=0))
    order = np.argsort(combine(rows, most - votes.data, most + 1), kind="stable")
    text = pa.large_string()
    names = pa.array([name or "(no label)" for name in study.space.names], text).take(votes.indices[order])
    opening, closing, nothing = (pa.scalar(mark, text) for mark in (" (", ")", ""))
    parts = pc.binary_join_element_wise(names, opening, pa.array(votes.data[order]).cast(text), closing, nothing)
    joined = pc.binary_join(pa.LargeListArray.from_arrays(votes.indptr.astype(np.int64), parts), pa.scalar("; ", text))
    return pd.Index(joined.to_pandas(), dtype=str)
