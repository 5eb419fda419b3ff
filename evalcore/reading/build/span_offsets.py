"""One source's spans as its file gives them, checked against their texts and brought to code points."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from evalcore.arrays import Ints
from evalcore.phrases import counted, first_few, listed, quoted
from evalcore.reading.span_cells import UNPLACED
from evalcore.study.notes import InputError, Note
from evalcore.tagging import offsets

_MOST_PROBED = 500
_CLEARLY_FEWER = 4
_MOST_CHARACTERS = 1 << 31


@dataclass(eq=False)
class Marked:
    """A document here is a place in `texts`, and the spans of each lie together. The steps change them in place."""

    whose: str
    """The file, and the source if it has several, in quotes."""
    ids: pd.Index
    texts: Sequence[str]
    """As the offsets count them; empty where unknown."""
    document: Ints
    start: Ints
    end: Ints
    quotes: Sequence[str]
    notes: list[Note] = field(default_factory=list)
    lost: dict[int, str] = field(default_factory=dict)
    """The spans that only quote a string, which is not in their text."""

    def settle(self) -> Ints:
        """Returns the spans that remain."""
        quoting = self.start == UNPLACED
        self._check_against_quotes(np.flatnonzero(~quoting))
        self._check_range(~quoting)
        self._place(np.flatnonzero(quoting))
        return self._trim()

    def _by_document(self, rows: Ints) -> Iterator[tuple[str, Ints]]:
        for own in np.split(rows, np.flatnonzero(np.diff(self.document[rows])) + 1):
            if len(own):
                yield self.texts[self.document[own[0]]], own

    def _examples(self, rows: Sequence[int]) -> str:
        shown = [
            f"{quoted(self.quotes[row].replace(offsets.GAP, ' … '))} in {quoted(self.ids[self.document[row]])}"
            for row in rows[:5]
        ]
        return listed(shown + ([f"{len(rows) - 5:,} more"] if len(rows) > 5 else []))

    def _check_against_quotes(self, rows: Ints) -> None:
        texts, quotes = self.texts, self.quotes
        spans = zip(
            rows.tolist(), *(column[rows].tolist() for column in (self.document, self.start, self.end)), strict=True
        )
        unquoted, differing = [], []
        for row, document, start, end in spans:
            if not (text := texts[document]):
                continue
            if not quotes[row]:
                unquoted.append(row)
            elif end > len(text) or not offsets.reads_as(text[start:end], quotes[row]):
                differing.append(row)
        recounted, wrong = Counter[str](), []
        for text, own in self._by_document(np.array(differing, dtype=np.int64)):
            wrong += self._recount_quoted(text, own, recounted)
        self._recount_unquoted(np.array(unquoted, dtype=np.int64))
        for count, n_spans in recounted.items():
            text = f"The offsets in {self.whose} count {count}. Moved {counted(n_spans, 'span')} to the quoted text."
            self.notes.append(Note.info(text, code="offsets-recounted"))
        if wrong:
            first = wrong[0]
            found = texts[self.document[first]][self.start[first] : self.end[first]]
            text = (
                f"In {self.whose}, the offsets of {counted(len(wrong), 'span')} do not give the text that is quoted: "
                f"{self._examples(wrong)}. The first gives {quoted(found)}. The offsets were used: check that the "
                "documents were not edited after they were marked."
            )
            self.notes.append(Note.warning(text, code="quotes-differ"))

    def _recount_quoted(self, text: str, rows: Ints, recounted: Counter[str]) -> list[int]:
        """Each span takes the first way of counting that gives its quote. Returns those that none does."""
        readings = {"": (self.start[rows], self.end[rows])}
        readings |= {count: offsets.recounted(text, *readings[""], count) for count in offsets.COUNTS}
        wrong = []
        for at, row in enumerate(rows.tolist()):
            fitting = (
                count
                for fits in (offsets.reads_as, offsets.resembles)
                for count, (start, end) in readings.items()
                if end[at] <= len(text) and fits(text[start[at] : end[at]], self.quotes[row])
            )
            if (count := next(fitting, None)) is None:
                wrong.append(row)
            elif count:
                self.start[row], self.end[row] = (edge[at] for edge in readings[count])
                recounted[count] += 1
        return wrong

    def _recount_unquoted(self, rows: Ints) -> None:
        """With no quote to go by, another count is taken only if it clearly fits the edges of words better."""
        if not len(rows):
            return
        texts = pd.Index(self.texts, dtype=str)
        uneven, lines = (rows[texts.str.contains(pattern)[self.document[rows]]] for pattern in (offsets.UNEVEN, "\n"))
        affected = dict.fromkeys(offsets.BROWSER_COUNTS, uneven) | {
            offsets.TWO_FOR_A_LINE: lines,
            offsets.INCLUSIVE: rows,
        }

        def ragged(some: Ints, count: str | None) -> int:
            total = 0
            for text, own in self._by_document(some[:_MOST_PROBED]):
                edges = self.start[own], self.end[own]
                total += offsets.ragged_edges(text, *(offsets.recounted(text, *edges, count) if count else edges))
            return total

        gains = {}
        for count, some in affected.items():
            if (before := ragged(some, None)) and _CLEARLY_FEWER * (after := ragged(some, count)) <= before:
                gains[count] = before - after
        # A few spans that stop short of a word's last letter do not show that all ends are inclusive.
        if gains.get(offsets.INCLUSIVE, 0) < max(3, min(len(rows), _MOST_PROBED) / 2):
            gains.pop(offsets.INCLUSIVE, None)
        if not gains:
            return
        count = max(gains, key=gains.__getitem__)
        for text, own in self._by_document(affected[count]):
            self.start[own], self.end[own] = offsets.recounted(text, self.start[own], self.end[own], count)
        text = f"The offsets in {self.whose} fit the words only if they count {count}, and were read so."
        self.notes.append(Note.warning(text, code="offsets-recounted"))

    def _check_range(self, given: np.ndarray) -> None:
        lengths = np.array([len(text) or _MOST_CHARACTERS - 1 for text in self.texts], dtype=np.int64)[self.document]
        if not len(
            outside := np.flatnonzero(given & ((self.start < 0) | (self.end < self.start) | (self.end > lengths)))
        ):
            return
        first = outside[0]
        start, text = int(self.start[first]), self.texts[self.document[first]]
        size = f", whose text has {counted(len(text), 'character')}" if text else ""
        others = pd.unique(self.document[outside])[1:]
        more = f" So it is in {first_few(self.ids[others[:3]], len(others))}." if len(others) else ""
        raise InputError(
            f"{self.whose} has a span from {start + 1 if start < 0 else start} to {self.end[first]} in document "
            f"{quoted(self.ids[self.document[first]])}{size}.{more} Offsets count characters from 0, and a span ends "
            "after it starts and within its text. Mend or remove it.",
            code="span-outside-text",
        )

    def _place(self, rows: Ints) -> None:
        doubtful = []
        if len(lacking := [row for row in rows.tolist() if not self.texts[self.document[row]]]) == len(rows) > 0:
            raise InputError(
                f"{self.whose} quotes strings without offsets, and no file has the text of its documents, such as "
                f"{quoted(self.ids[self.document[lacking[0]]])}. Add a file with the same ids and each text.",
                code="no-text",
            )
        for text, own in self._by_document(rows):
            for row, place in zip(
                own.tolist(), offsets.place_quotes(text, [self.quotes[row] for row in own]), strict=True
            ):
                if place is None:
                    self.lost[row] = self.quotes[row]
                else:
                    self.start[row], self.end[row] = place.start, place.end
                    doubtful += [row] if place.doubtful else []
        if lost := sorted(self.lost.keys() - set(lacking)):
            text = f"The text lacks {len(lost):,} of the {counted(len(rows), 'string')} that {self.whose} quotes"
            self.notes.append(
                Note.warning(
                    f"{text}: {self._examples(lost)}. Each counts as a span that matches none.",
                    code="quotes-not-found",
                    count=len(lost),
                )
            )
        if doubtful:
            text = (
                f"{self.whose} quotes {counted(len(doubtful), 'string')} that the text has more often: "
                f"{self._examples(doubtful)}. Each took the first place after the string before it."
            )
            self.notes.append(Note.warning(text, code="quotes-found-twice", count=len(doubtful)))

    def _trim(self) -> Ints:
        n_trimmed = 0
        for row, (document, start, end) in enumerate(
            zip(self.document.tolist(), self.start.tolist(), self.end.tolist(), strict=True)
        ):
            text = self.texts[document]
            if text and 0 <= start < end and (text[start].isspace() or text[end - 1].isspace()):
                words = text[start:end]
                self.start[row] = end - len(words.lstrip())
                self.end[row] = self.start[row] + len(words.strip())
                n_trimmed += not words.isspace()
        empty = self.start == self.end
        empty[list(self.lost)] = False
        if n_trimmed:
            text = f"Trimmed white space from the edges of {counted(n_trimmed, 'span')} in {self.whose}."
            self.notes.append(Note.info(text, code="spans-trimmed"))
        if empty.any():
            text = f"Left out {counted(int(empty.sum()), 'span')} of nothing but white space in {self.whose}."
            self.notes.append(Note.info(text, code="empty-spans"))
        return np.flatnonzero(~empty)
