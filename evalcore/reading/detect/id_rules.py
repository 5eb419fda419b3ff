"""The rules that find what tells the items apart."""

from __future__ import annotations

import re
from itertools import combinations, product

from evalcore.phrases import first_few
from evalcore.reading import words
from evalcore.reading.cells import Cells
from evalcore.reading.detect.guess import Guess
from evalcore.reading.detect.label_rules import names_labels
from evalcore.reading.profile import Profile, distinctness
from evalcore.reading.words import has, only
from evalcore.study.notes import Step

_KINDS = (words.GOLD, words.MODEL, words.ANNOTATOR)
_MOSTLY = 0.75
_MOST_QUESTIONS = 20


def index_column(guess: Guess) -> None:
    """The column that pandas and R write first: an id only if there is no better one."""
    first = guess.columns[0]
    if first in guess.open() and not first.named and len(guess.columns) > 1:
        has_header = len(guess.table.unnamed) < len(guess.columns)
        counts = first.counts_rows and len(first.cells) > 2 and not first.tracks(guess.columns[1])
        if has_header and first.numeric and _MOSTLY < first.distinctness < 1 and not first.fractional:
            guess.assign([first], "ignore", "It numbers the rows of several tables that were put together.")
        elif (has_header and (first.distinctness > _MOSTLY or first.counts_rows)) or counts:
            guess.assign([first], "index", "")


def _id_rank(guess: Guess, column: Profile) -> int | None:
    """How surely the header names an id; lower is surer."""
    header, parts = column.header, words.words_in(column.header)
    if guess.preferred_id and words.slug(header) == guess.preferred_id:
        return -1
    if header == "#":
        return 2
    if not parts or (column.fractional and not only(header, words.ID)) or has(header, *_KINDS, words.LABEL - {"y"}):
        return None
    if only(header, words.ID):
        return 3 if only(header, frozenset({"index", "idx"})) and column.counts_rows else 0
    if parts[-1] in words.ID or parts[0] == "id":
        return 1
    named = only(header, words.MAYBE_ID, words.ID)
    return 2 if named and not column.prose else None


def ids_by_name(guess: Guess) -> None:
    """The best-named id that tells the items apart, alone or with one or two others."""
    if guess.having("item", "token"):
        return
    ranks = {column: rank for column in guess.open() if (rank := _id_rank(guess, column)) is not None}
    named, context = sorted(ranks, key=ranks.__getitem__), guess.having("who", "repeat")
    context += [fold for fold in guess.having("fold") if fold.share(re.compile("(?i)rep").search)]
    several = any(len(column.texts) > 1 for column in context)
    if several:  # An id that never recurs names the judgment, if anything else can name the item.
        recurring = [column for column in named if column.distinctness < 1]
        texts = guess.open(lambda column: names_text(column) and column.distinctness < _MOSTLY)
        others = guess.open(lambda col: not names_labels(col) and col.distinctness < _MOSTLY and not col.fractional)
        named = recurring or ([] if texts or any(distinctness([col, *context]) == 1 for col in others[:6]) else named)
    plain = [column for column in named if not has(column.header, words.GROUP)]
    fits = {column: distinctness([column, *context]) for column in named[:6]}
    exact: list[tuple[Profile, ...]] = [(column,) for column in fits if fits[column] == 1]
    exact = exact or [
        parts for size in (2, 3) for parts in combinations(fits, size) if distinctness([*parts, *context]) == 1
    ]
    nearly = [(column,) for column in fits if fits[column] >= _MOSTLY or (ranks[column] <= 0 and column in plain)]
    if nearly and ranks[nearly[0][0]] <= 0 and fits[nearly[0][0]] >= _MOSTLY and not (exact and len(exact[0]) > 1):
        exact = []
    if not (exact or nearly) and several:
        nearly = [(column,) for column in fits if fits[column] >= 0.4]
    for chosen in [*exact, *nearly][:1]:
        together = "With the other item columns it" if len(chosen) > 1 else "Its name says that it is an id, and it"
        guess.assign(chosen, "item", f"{together} tells the items apart.")


def ids_within_groups(guess: Guess) -> None:
    """A place that starts again in each group, as in `dialogue,turn`, names an item together with the group."""
    if guess.having("item", "token"):
        return
    groups = guess.open(lambda col: has(col.header, words.GROUP) and only(col.header, words.GROUP, words.ID_SUFFIX))
    places = guess.open(lambda col: has(col.header, words.PLACE) and only(col.header, words.PLACE, words.ID_SUFFIX))
    for parts in product(groups, places):
        recur = all(col.distinctness < 1 for col in parts)
        if recur and parts[1].numeric and distinctness([*parts, *guess.having("who", "repeat")]) == 1:
            guess.assign(parts, "item", "With the other item columns it tells the items apart.")
            return


def questions_in_rows(guess: Guess) -> None:
    """In `item,worker,aspect,answer` each item is asked several questions, and each answer is an item of its own."""
    items, context = guess.having("item"), guess.having("who", "repeat")
    for column in [*items, *guess.open()]:
        others = [col for col in items if col is not column]
        if not others or not names_questions(column.header, column.cells):
            continue
        if distinctness([*others, *context]) <= _MOSTLY and distinctness([*others, column, *context]) >= 0.9:
            guess.assign([column], "item", "It tells apart the questions about one item, and can filter by them.")
            text = (
                f"asks several questions about each item ({first_few(column.texts)}). Their answers are pooled, which "
                "can overstate agreement and scores"
            )
            guess.warn("pooled-questions", text, Step("To choose one, use {}.", where=f"{column.name}=VALUE"))
            return


def names_questions(header: str, cells: Cells) -> bool:
    named = has(header, words.QUESTION) and only(header, words.QUESTION, words.ID_SUFFIX, frozenset({"type"}))
    return named and 1 < len(cells.distinct.names) <= _MOST_QUESTIONS


def leading_numbers(guess: Guess) -> None:
    """A first column of distinct whole numbers overlaps any rating scale, but does not go with the ratings."""
    first, n = guess.columns[0], len(guess.table)
    others = [col for col in guess.columns[1:] if col.numeric and not col.fractional]
    if first not in guess.open() or not others or not first.numeric or first.fractional or first.distinctness < 1:
        return
    if names_labels(first) or words.names_model(first.header) or any(first.is_named_like(col) for col in others):
        return
    counts = first.counts_rows and n >= (4 if len(guess.columns) > 2 else 6)
    richer = n >= 5 and all(col.variety <= 0.6 for col in others)
    if (counts or richer) and sum(first.agreement(col)[0] for col in others[:5]) <= len(others[:5]) * (
        0.5 + (n > 5) / 5
    ):
        guess.assign([first], "index", "")


def names_text(column: Profile) -> bool:
    return has(column.header, words.TEXT, words.MAYBE_TEXT, words.TOKEN) and not column.numeric and _id_free(column)


def _id_free(column: Profile) -> bool:
    return not has(column.header, words.ID, *_KINDS, words.LABEL, frozenset({"type", "category"}))


def ids_by_values(guess: Guess) -> None:
    """Failing a named id: a column without repeats; for long files, whatever recurs once for each annotator."""
    context = guess.having("who", "repeat")
    several = any(len(column.texts) > 1 for column in context)
    index = guess.having("index")
    if not guess.having("item", "token"):
        if several:
            recurring = [*guess.open(lambda column: not column.fractional), *guess.having("group", "text")]
            fitting = [col for col in recurring if col.distinctness < 1 and distinctness([col, *context]) >= 0.9]
            chosen = sorted(fitting, key=lambda column: -distinctness([column, *context]))[:1]
            reason = "Its values recur, once for each source."
        else:
            first = [column for column in guess.columns if column not in index][:1]
            coded = guess.open(lambda col: not col.fractional and not col.prose and (col in first or _is_code(col)))
            chosen = [column for column in coded if column.variety > _MOSTLY and column.distinctness >= 0.9][:1]
            chosen, reason = chosen or index, "It has another value in every row."
        guess.assign(chosen, "item", reason)
    guess.assign(guess.having("index"), "ignore", "It only numbers the rows.")


def _is_code(column: Profile) -> bool:
    return not column.numeric and column.share(re.compile(r"\S*\d\S*").fullmatch) == 1
