"""Which columns answer which question. A question is what several sources answer, each in their own words."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd

from evalcore.arrays import ABSENT, Ints
from evalcore.reading import words
from evalcore.reading.cells import Cells
from evalcore.reading.profile import Profile
from evalcore.reading.words import has, only

MOST_PAIRS = 4000

_NEVER = words.CONFIDENCE | words.AGGREGATE | words.SUMMARY
_NEVER |= frozenset({"time", "timestamp", "date", "duration", "seconds", "secs", "ms", "latency", "elapsed"})
_NEVER |= frozenset({"comment", "comments", "note", "notes", "remark", "remarks", "certainty", "difficulty", "unsure"})
_VERDICTS = frozenset({"correct", "right", "wrong", "match", "matches", "agree", "agreed"})
_SELDOM = (words.BOOKKEEPING | words.SLICE | words.ID | _VERDICTS) - {"is", "has"}
_OF_THE_ITEM = words.TEXT | words.GROUP | frozenset({"source", "outlet", "platform", "url", "file", "corpus"})
_PLAIN = words.LABEL | words.MODEL | frozenset({"answer", "response"})
_JOINT = re.compile(r"[ _.:/|-]+|(?<=[^\W\d_])(?=\d+$)")


class Answer(NamedTuple):
    """What a column holds."""

    question: str
    owner: str = ""
    """Whose answers they are, where the header says so."""


class Likeness(NamedTuple):
    """Two sources' cells for the same items."""

    pairs: int
    differ: bool
    beyond_chance: float
    """Scott's pi or, for numbers, their correlation if that is more."""

    @property
    def agree(self) -> bool:
        return bool(self.beyond_chance > max(0.15, 2 / max(self.pairs, 1) ** 0.5))


def likeness(first: Cells, second: Cells, *, numeric: bool) -> Likeness:
    """Of two equally long columns, row by row."""
    ours, theirs = first.distinct, second.distinct
    names = pd.Index(ours.names).append(theirs.names).unique()
    a, b = (np.append(names.get_indexer(column.names), ABSENT)[column.codes] for column in (ours, theirs))
    differ, both = bool((a != b).any()), (a >= 0) & (b >= 0)
    if not both.any():
        return Likeness(0, differ, 0.0)
    shares = np.bincount(np.concatenate([a[both], b[both]])) / (2 * both.sum())
    chance = float(shares @ shares)
    beyond = ((a == b)[both].mean() - chance) / (1 - chance) if chance < 1 else 0.0
    if numeric:
        numbers = np.stack([first.numbers(), second.numbers()])
        numbers = numbers[:, np.isfinite(numbers).all(axis=0)]
        if numbers.size and np.ptp(numbers, axis=1).all():
            beyond = max(beyond, np.corrcoef(numbers)[0, 1])
    return Likeness(int(both.sum()), differ, float(beyond))


def rows_of_one_item(item: Ints) -> tuple[Ints, Ints]:
    """Pairs of rows that have the same item."""
    order = np.argsort(item, kind="stable")
    at = np.flatnonzero(item[order][1:] == item[order][:-1])
    at = at[:: len(at) // MOST_PAIRS + 1]
    return order[at], order[at + 1]


def may_answer(column: Profile) -> bool:
    """Whether it could hold answers at all: no remark, time, summary or free text."""
    if not column.named or not column.texts or column.dates or column.prose or has(column.header, _NEVER):
        return False
    if column.fractional and column.within_one and not column.categorical:
        return False
    return column.numeric or (column.categorical and (column.variety < 1 or len(column.cells) <= 12))


def is_plain(header: str) -> bool:
    """Whether a header is what a file calls the labels of its only question."""
    return only(header, _PLAIN)


def questions_among(compared: Mapping[Profile, Likeness], *, from_first: bool) -> list[Profile]:
    """The columns that are questions, given how sources compare in each; none unless they differ in two or more.

    One in which they never differ may have come with the items. It is a question if it stands among the answers:
    after the first of them, or anywhere if `from_first`.
    """
    beside_plain = any(is_plain(column.header) for column in compared)

    def is_judged(column: Profile, found: Likeness) -> bool:
        seldom = has(column.header, _SELDOM) or not column.categorical
        if beside_plain and not is_plain(column.header):
            return found.agree and not seldom
        return found.agree or not seldom

    judged = [column for column, found in compared.items() if found.differ and is_judged(column, found)]
    if len(judged) < 2:
        return []
    columns = list(compared)
    later = columns if from_first else columns[columns.index(judged[0]) :]
    same = {
        column
        for column in later
        if not (compared[column].differ or beside_plain or has(column.header, _SELDOM, _OF_THE_ITEM))
        and column.categorical
    }
    chosen = same.union(judged)
    return _without_recodings([column for column in columns if column in chosen])


def _without_recodings(columns: Sequence[Profile]) -> list[Profile]:
    """`tone_code` beside `tone` says the same in other words."""
    first: dict[bytes, Profile] = {}
    kept = []
    for column in columns:
        twin = first.setdefault(pd.factorize(column.sample.distinct.codes)[0].tobytes(), column)
        akin = not set(words.words_in(twin.header)).isdisjoint(words.words_in(column.header))
        if twin is column or len(column.texts) < 2 or not akin or column.within([twin]):
            kept.append(column)
    return kept


class Grid(NamedTuple):
    """Headers that each name a question and a source."""

    answers: dict[str, Answer]
    sure: bool
    """Whether names or values show which part is the question."""


def grid_in(columns: Sequence[Profile]) -> Grid | None:
    """As in `tone_ana, tone_ben, topic_ana, topic_ben`, with the source first or last."""
    by_name = {column.name: column for column in columns}
    ranked = []
    for owner_last in (True, False):
        if not (answers := _crossing(list(by_name), owner_last=owner_last)):
            continue
        questions, owners = defaultdict(list), defaultdict(list)
        for name, answer in answers.items():
            questions[answer.question].append(by_name[name])
            owners[answer.owner].append(by_name[name])
        (shared, agreed), (shared_across, agreed_across) = _alike(questions), _alike(owners)
        kinds = [words.kind_named(owner, surely=True) for owner in owners]
        named = kinds.count("annotator") > 1 or "gold" in kinds or ("" in owners and "model" in kinds)
        own_labels = shared - shared_across > 0.25
        lead = agreed - agreed_across - 1 / len(columns[0].sample) ** 0.5
        wordy = any(len(part) > 2 for part in (*questions, *owners))
        if (shared > 0.3 or agreed > 0.3) and shared >= shared_across - 0.25 and (named or own_labels or wordy):
            ranked.append(((named, own_labels, lead > 0.15, owner_last), Grid(answers, named or own_labels)))
    return max(ranked, key=lambda each: each[0])[1] if ranked else None


def _alike(groups: Mapping[str, list[Profile]]) -> tuple[float, float]:
    """How far the columns of a group have the same values, and how far they agree row by row."""
    pairs = [pair for group in islice(groups.values(), 12) for pair in pairwise(group[:6])]
    shared = [min(a.within([b]), b.within([a])) for a, b in pairs]
    agreed = [likeness(a.sample, b.sample, numeric=a.numeric and b.numeric).beyond_chance for a, b in pairs]
    return (float(np.mean(shared)), float(np.mean(agreed))) if pairs else (0.0, 0.0)


def _splits(header: str, *, owner_last: bool) -> Iterator[Answer]:
    for joint in _JOINT.finditer(header):
        first, last = header[: joint.start()], header[joint.end() :]
        question, owner = (first, last) if owner_last else (last, first)
        if question and owner and _may_own(owner):
            yield Answer(question, owner)


def _may_own(part: str) -> bool:
    return not has(part, _SELDOM, words.PROBABILITY - {"p"}, words.TEXT, words.COUNT - {"n"}, frozenset({"name"}))


def _may_ask(part: str) -> bool:
    whose = words.kind_named(part, surely=True) or words.names_model(part)
    return not whose and not only(part, words.PROBABILITY, words.COUNT, words.ID_SUFFIX, _VERDICTS)


def _crossing(headers: Sequence[str], *, owner_last: bool) -> dict[str, Answer]:
    """The splits under which two or more sources each answer two or more questions."""
    options = {
        header: [split for split in (*_splits(header, owner_last=owner_last), Answer(header)) if _may_ask(split[0])]
        for header in headers
    }
    for _ in range(3):
        asked, answering = defaultdict(set), defaultdict(set)
        for question, owner in (split for splits in options.values() for split in splits):
            asked[owner].add(question)
            answering[question].add(owner)
        options = {
            header: [split for split in splits if len(asked[split.owner]) > 1 and len(answering[split.question]) > 1]
            for header, splits in options.items()
        }

    def merit(split: Answer) -> tuple[bool, int, bool, int]:
        whose = bool(words.kind_named(split.owner, surely=True)) or words.names_model(split.owner)
        return bool(split.owner), len(asked[split.owner]), whose, -len(split.owner)

    answers = {header: max(splits, key=merit) for header, splits in options.items() if splits}
    owners = {answer.owner for answer in answers.values()}
    if len(owners) < 2 or len({answer.question for answer in answers.values()}) < 2:
        return {}
    lone = (
        (header, split)
        for header in headers
        if header not in answers
        for split in _splits(header, owner_last=owner_last)
        if split.owner in owners and _may_ask(split.question)
    )
    found = dict(lone) | answers
    return {header: found[header] for header in headers if header in found}


def named_after(header: str, questions: Mapping[str, str]) -> Answer | None:
    """The known question that a header names, alone or beside its source. `questions` are by slug."""
    splits = [Answer(header), *_splits(header, owner_last=True), *_splits(header, owner_last=False)]
    for part, owner in sorted(splits, key=lambda split: len(split.owner)):
        if question := questions.get(words.slug(part)):
            return Answer(question, "" if only(owner, words.LABEL) else owner)
    return None


def has_two_parts(header: str) -> bool:
    return bool(_JOINT.search(header))


def gold_for(header: str) -> Answer | None:
    """The question in a header such as `gold_tone`."""
    splits = (*_splits(header, owner_last=False), *_splits(header, owner_last=True))
    return next((split for split in splits if only(split.owner, words.GOLD) and _may_ask(split.question)), None)
