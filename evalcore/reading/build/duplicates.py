"""Sources' labels on the items: what happens when one says something twice, or shares no label with the rest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from evalcore.arrays import ABSENT, BLANK, Ints
from evalcore.phrases import counted, first_few, quoted
from evalcore.reading.words import TAGSETS, is_tag
from evalcore.study.notes import InputError
from evalcore.study.notes import Note
from evalcore.study.spelling import listed_in
from evalcore.study.vocabulary import Tally
from evalcore.study.vocabulary import Vocabulary
from evalcore.study.spelling import numeric_values


def spread(item: Ints, codes: Ints, into: Ints, *, once: bool) -> tuple[Ints, int]:
    """Write codes at their items; a label outranks a blank. Returns the items that got two labels, and how many
    labels were written a second time."""
    if once and not (into != ABSENT).any():
        into[item] = codes
        return item[:0], 0
    labelled = codes >= 0
    blank = item[~labelled]
    into[blank[into[blank] == ABSENT]] = BLANK
    item, codes = item[labelled], codes[labelled]
    before = into[item]
    into[item] = codes
    clash = (into[item] != codes) | ((before >= 0) & (before != codes))
    again = int(((before >= 0) | pd.Index(item).duplicated()).sum())
    return pd.unique(item[clash]), again


@dataclass
class Repeats:
    """Counts what annotators and models said more than once."""

    same: int = 0
    same_by: list[str] = field(default_factory=list)
    changed: list[tuple[str, Ints]] = field(default_factory=list)

    def count_same(self, name: str, count: int) -> None:
        if count:
            self.same += count
            self.same_by.append(name)

    def last_of(self, name: str, item: Ints, codes: Ints) -> tuple[Ints, Ints]:
        """An annotator's last label for each item."""
        if (item[1:] > item[:-1]).all():
            return item, codes
        order = np.argsort(item, kind="stable")
        item, codes = item[order], codes[order]
        last = np.append(item[1:] != item[:-1], True)
        final = codes[last][np.cumsum(last) - last]
        self.count_same(name, int((~last & (codes == final)).sum()))
        if len(changed := np.unique(item[codes != final])):
            self.changed.append((name, changed))
        return item[last], codes[last]

    def notes(self, items: pd.Index) -> list[Note]:
        notes = []
        if self.same:
            by = first_few(dict.fromkeys(self.same_by))
            notes.append(
                Note.info(
                    f"Counted once: {counted(self.same, 'duplicate label')}, given twice for the same item by {by}."
                )
            )
        if self.changed:
            total = sum(len(changed) for _, changed in self.changed)
            cases = "; ".join(f"{quoted(name)} on {first_few(items[at[:3]], len(at))}" for name, at in self.changed[:3])
            notes.append(
                Note.warning(
                    f"In {counted(total, 'case')} an annotator gave an item two different labels, and the last stands: "
                    f"{cases}. If they are different items, add the column that tells them apart with --role NAME=item."
                )
            )
        return notes


def check_labels_shared(tallies: Sequence[Tally], vocabulary: Vocabulary) -> None:
    """Refuse people who use two codings, such as 0/1 and neg/pos. Ratings may differ in every number."""
    used = []
    for tally, table in zip(tallies, vocabulary.tables, strict=True):
        codes = np.unique(table[table >= 0])
        if tally.party != "model":
            codes = codes if vocabulary.space.sets is None else vocabulary.space.sets[codes].indices
            used.append((tally.name, {vocabulary.space.labels[code] for code in codes}))
    users = Counter(label for _, labels in used for label in labels)
    for name, labels in reversed(used):
        if len(labels) > 1 and len(users) - len(labels) > 1 and all(users[label] == 1 for label in labels):
            declared = set(vocabulary.space.labels[: vocabulary.space.declared])
            if numeric_values(list(users)) or users.keys() <= declared:
                return
            raise InputError(
                f"{quoted(name)} has no label in common with the other sources: it uses {first_few(sorted(labels))}, "
                f"and they use {first_few(sorted(users.keys() - labels))}. Map one to the other with --rename OLD=NEW "
                "or the label editor; if it holds no labels, give it another role with --role."
            )


def check_single_tags(tallies: Sequence[Tally]) -> None:
    """Refuse a sentence's tags in one cell: as a label or a set of labels, they would give another score."""
    for tally in tallies:
        runs = [listed_in(cell) or cell.split() for cell in tally.cells[:200]]
        runs = [run for run in runs if len(run) > 2 and all(tag == "O" or is_tag(tag) for tag in run)]
        if 2 * len(runs) > len(tally.cells[:200]) and any(len(set(run)) < len(run) for run in runs):
            raise InputError(
                f"{quoted(tally.name)} holds a sentence's tags in each cell, such as {quoted(' '.join(runs[0]))}. "
                "Give each token a row with its word and its tag, or in JSON add each sentence's list of tokens."
            )


def entities_unscored(labels: Sequence[str]) -> list[Note]:
    """BIO tags in files without tokens, whose rows may be in any order."""
    bio = "O" in labels and len(labels) > 1 and all(map(TAGSETS["entities"].fullmatch, labels))
    text = "The labels are BIO tags, but no column holds the tokens, so each tag is scored alone. To score entities, "
    return [Note.warning(text + "add the words, in order, under the header token.")] * bio


def names_alike(annotators: Sequence[str]) -> list[Note]:
    """Ids may differ in case alone, so such names stay apart; but people also type their own name in two ways."""
    spellings = Counter(name.casefold() for name in annotators)
    alike = sorted((name for name in annotators if spellings[name.casefold()] > 1), key=str.casefold)
    text = (
        f"Annotators whose names differ only in case were taken for different people: {first_few(alike, most=4)}. "
        "If they are one person, spell the name one way in the files."
    )
    return [Note.warning(text)] * bool(alike)
