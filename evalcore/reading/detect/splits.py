"""Columns that tell the rows of questions and rounds apart, and files that are rounds."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Sequence

import numpy as np

from evalcore.reading import words
from evalcore.reading.detect.drafts import Draft
from evalcore.reading.file import FileReading
from evalcore.reading.profile import joint_codes
from evalcore.reading.table import Table
from evalcore.reading.words import has, only

_QUESTION = words.QUESTION | {"variable", "criteria"}
_ROUND = frozenset({"round", "runde", "ronda", "wave"})
_OF_CODING = frozenset({"type", "coding", "annotation", "labelling", "labeling", "rating", "training"})
_MOST = {"question": 2000, "round": 50}


def split_rows(drafts: Sequence[Draft]) -> None:
    """A `round` column beside gold or a model says where items came from, so only people's labels have rounds."""
    for draft in drafts:
        _split(draft, ("question", "round"))
    in_rounds = [draft for draft in drafts if "round" in draft.splits.values()]
    people = [source for draft in in_rounds for source in draft.part.sources if source.kind in ("annotator", None)]
    sure = any(source.kind for source in people) or any(_meets_items_again(draft) for draft in in_rounds)
    for draft in in_rounds:
        kinds = {source.kind for source in draft.part.sources}
        by_people = "annotator" in kinds or (kinds <= {None} and (sure or len(people) > 1))
        if not by_people and "round" not in draft.given.values():
            _split(draft, ("question",))


def mark_rounds(drafts: Sequence[Draft]) -> None:
    """By the user's word; else by their names, if every file of people's labels has a round and some differ."""
    people = [
        draft
        for draft in drafts
        if "round" not in draft.splits.values()
        and any(source.kind in ("annotator", None) for source in draft.part.sources or draft.whole.sources)
    ]
    named = {draft: words.round_in_name(draft.upload.name) for draft in people}
    if "" in named.values() or len(set(named.values())) < 2 or _beside_gold(drafts, people):
        named = {}
    for draft in drafts:
        draft.round = named.get(draft, "") if draft.upload.round is None else draft.upload.round.strip()


def _beside_gold(drafts: Sequence[Draft], people: Sequence[Draft]) -> bool:
    """There, `round1.csv` and `round2.csv` are more likely a model's attempts."""
    undecided = all(source.kind != "annotator" for draft in people for source in draft.part.sources)
    return undecided and any(source.kind == "gold" for draft in drafts for source in draft.part.sources)


def _split(draft: Draft, roles: Sequence[str]) -> None:
    """Keep the columns that are named for these roles, as far as the values bear them out."""
    draft.splits = {name: role for role in roles if (name := _named(draft, role))}
    draft.part = draft.whole
    if not draft.splits:
        return
    draft.part = draft.guessed(_largest_part(draft.whole.table, draft.splits), {})
    question = next((name for name, role in draft.splits.items() if role == "question"), None)
    if question and question not in draft.given and not _is_asked_of_items(draft, question):
        _split(draft, [role for role in roles if role != "question"])


def _named(draft: Draft, role: str) -> str | None:
    if given := [name for name, its in draft.given.items() if its == role]:
        return given[0]
    if draft.whole.layout == "tokens":
        return None
    table, kind = draft.whole.table, _QUESTION if role == "question" else _ROUND
    for name, cells in table.columns.items():
        named = has(name, kind) and only(name, kind, words.ID_SUFFIX, _OF_CODING)
        free = name not in draft.given and table.known.get(name, ("slice",))[0] == "slice"
        if named and free and 1 < len(cells.distinct.names) <= _MOST[role]:
            return name
    return None


def _largest_part(table: Table, splits: Iterable[str]) -> Table:
    codes, _ = joint_codes([table.columns[name] for name in splits])
    rest = {name: cells for name, cells in table.columns.items() if name not in splits}
    return dataclasses.replace(table, columns=rest or table.columns).keep(codes == np.bincount(codes).argmax())


def _count(draft: Draft, names: Iterable[str]) -> int:
    return joint_codes([draft.whole.table.columns[name] for name in names])[1]


def _row_keys(file: FileReading) -> list[str]:
    return [*file.having("item"), *file.having("who"), *file.having("repeat")]


def _is_asked_of_items(draft: Draft, question: str) -> bool:
    """Whether it is what tells apart the rows of one item and source, and its values go with many items."""
    items = list(draft.part.having("item"))
    if not items or not (draft.part.sources or draft.part.layout == "counts"):
        return False
    keys = [*_row_keys(draft.part), *(name for name in draft.splits if name != question)]
    n_rows, n_questions = draft.whole.n_rows, _count(draft, [question])
    crossed = _count(draft, [*items, question]) >= 0.25 * _count(draft, items) * n_questions
    return crossed and _count(draft, keys) <= 0.75 * n_rows and _count(draft, [*keys, question]) >= 0.9 * n_rows


def _meets_items_again(draft: Draft) -> bool:
    keys = [*_row_keys(draft.part), *(name for name, role in draft.splits.items() if role == "question")]
    return bool(draft.part.having("item")) and _count(draft, keys) < _count(draft, [*keys, *draft.splits])
