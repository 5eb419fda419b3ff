"""Sources' labels on the items: what happens when one says something twice."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from evalcore.arrays import ABSENT, BLANK, Ints
from evalcore.phrases import counted, first_few, quoted
from evalcore.study.notes import Note, Step

TELL_APART = Step("If they are different items, add the column that tells them apart, using {}.", role="NAME=item")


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
            text = f"Counted once: {counted(self.same, 'duplicate label')}, given twice for the same item by {by}."
            notes.append(Note.info(text, code="duplicates"))
        if self.changed:
            total = sum(len(changed) for _, changed in self.changed)
            cases = "; ".join(f"{quoted(name)} on {first_few(items[at[:3]], len(at))}" for name, at in self.changed[:3])
            text = f"In {counted(total, 'case')} an annotator gave an item two different labels, and the last stands"
            notes.append(Note.warning(f"{text}: {cases}.", TELL_APART, code="changed-mind"))
        return notes


def names_alike(annotators: Sequence[str]) -> list[Note]:
    """Ids may differ in case alone, so such names stay apart; but people also type their own name in two ways."""
    spellings = defaultdict(list)
    for name in annotators:
        spellings["".join(name.casefold().split())].append(name)
    alike = [names for names in spellings.values() if len(names) > 1]
    text = (
        "Annotators whose names differ only in case or spaces were taken for different people: "
        f"{first_few((name for names in alike for name in names), most=4)}. If they are one person, give them one name."
    )
    return [Note.warning(text, code="names-alike", names=alike)] if alike else []
