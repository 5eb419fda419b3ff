"""The rules for files whose rows say who judged: long layouts, and tables that look transposed."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations

from evalcore.phrases import first_few, quoted
from evalcore.reading import words
from evalcore.reading.detect.guess import Guess
from evalcore.reading.detect.label_rules import names_labels, preference, shares
from evalcore.reading.detect.profile import Profile, distinctness
from evalcore.reading.words import has, only
from evalcore.study.notes import Note

_NAMING = frozenset({"id", "ids", "name", "email", "no", "nr", "number", "code", "idx"})
_SURE_WHO = words.ANNOTATOR | {"model", "models", "classifier", "llm"}
_ANY_WHO = _SURE_WHO | words.MAYBE_MODEL | words.MAYBE_WHO | {"completed", "labeled", "labelled", "annotated"}
_ADJECTIVES = frozenset({"anonymised", "anonymized", "anon", "crowd", "mturk", "unique", "hashed"})


def who_by_name(guess: Guess) -> None:
    """A column called `annotator` or `model` holds either labels or names: names, if they are not the labels."""
    if guess.having("who"):
        return
    first, rest = guess.columns[0], guess.columns[1:]
    heads_rows = first in guess.open() and only(first.header, words.ANNOTATOR, _NAMING) and first.variety == 1
    if heads_rows and sum(shares(one, rest[-1:]) for one in rest) > 2 and not shares(first, rest):
        guess.assign([first], "item", "It has another value in every row.")  # `transposed` will warn.
        return
    named = guess.open(lambda one: has(one.header, _ANY_WHO) and only(one.header, _ANY_WHO, _NAMING, _ADJECTIVES))
    ids = guess.having("item") or guess.open(lambda one: has(one.header, words.ID) and one not in named)
    texts = guess.open(lambda one: has(one.header, words.TEXT, words.MAYBE_ID) and one not in named)
    for column in sorted(named, key=lambda one: not has(one.header, _SURE_WHO)):
        others = [one for one in (*guess.label_columns, *guess.open()) if one is not column and one not in ids]
        labels = [one for one in others if one in guess.label_columns or (names_labels(one) and one not in named)]
        theirs = [one for one in labels if words.party_named(one.header) != "gold" and one not in guess.having("gold")]
        unnamed = [one for one in others if one.categorical and one not in labels and one not in named + texts]
        keys = ids or texts or guess.having("token")
        recur = any(key.distinctness < 0.8 and distinctness([key, column]) > 1.2 * key.distinctness for key in keys)
        generic = [one for one in theirs if words.is_generic(one.header)]
        if not keys and generic and (item := _judged(column, [one for one in others if one not in labels])):
            guess.assign([item], "item", "Its values recur, once for each annotator.")
            is_who = True
        elif not has(column.header, _SURE_WHO) or column.header.casefold() == "ann":
            is_who = (
                recur and bool(theirs or unnamed) and not shares(column, [one for one in labels if not one.numeric])
            )
            is_who = (
                is_who
                and (bool(generic) or len(theirs) <= 1)
                and any(distinctness([key, column]) > 0.9 for key in keys)
            )
        elif has(column.header, _NAMING) or recur:
            is_who = bool(theirs or unnamed) and (recur or bool(generic) or not labels)
        elif shares(column, labels or unnamed):
            is_who = column.numeric and bool(generic) and has(column.header, words.ANNOTATOR) and len(column.texts) == 1
        else:
            is_who = bool(generic) or (
                not labels and bool(unnamed) and has(column.header, words.ANNOTATOR) and column.variety < 1
            )
            if has(column.header, words.MODEL) and not any(has(one.header, words.MODEL) for one in generic):
                is_who = is_who and (len(column.texts) == 1 or len(labels) > 1)
        if is_who:
            guess.assign([column], "who", "Its name says that it tells who gave each label.")
            return


def _judged(who: Profile, columns: Sequence[Profile]) -> Profile | None:
    """The column whose values each meet every value of a column of annotators, whatever it is called."""
    if not has(who.header, words.ANNOTATOR) or len(who.texts) < 2:
        return None
    return next((one for one in columns[:6] if one.distinctness <= 0.5 and _crossed(one, who)), None)


def _crossed(one: Profile, other: Profile) -> bool:
    """Whether every pair of their values occurs exactly once."""
    sizes = len(one.cells.distinct.names) * len(other.cells.distinct.names)
    return sizes == len(one.cells) and distinctness([one, other]) == 1


def long_by_values(guess: Guess) -> None:
    """Two columns whose values recur, but never together, are the item and who judged it."""
    labels = guess.label_columns
    if guess.having("who", "token", "count", "repeat", "gold", "model", "annotator") or len(labels) > 1:
        return
    items = guess.having("item")
    if len(items) > 1 or any(item.distinctness > 0.7 for item in items) or len(guess.table) < 6:
        return
    pool = guess.open(lambda one: not one.fractional) + ([] if items else guess.having("text"))
    if len(pool) > 6 or (not items and any(one.distinctness > 0.9 for one in pool)):
        return
    if not labels and pool:
        labels = [min(reversed(pool), key=lambda one: len(one.texts) if len(one.texts) > 1 else 10**6)]
        labels = [pool[-1]] if len(pool[-1].texts) <= 12 and pool[-1].variety < 0.7 else labels
    pool = [one for one in pool if one not in labels and len(one.texts) > 1 and one.distinctness <= 0.7]
    pairs = [(item, who) for item in items for who in pool] or list(permutations(pool, 2))
    for item, who in sorted(pairs, key=lambda pair: pair[1].distinctness):
        alike = any(a.agreement(b)[0] > 0.45 for a, b in ((item, who), (who, labels[0]), (item, labels[0])))
        crossed = len(guess.table) >= 10 and _crossed(item, who)
        if (
            distinctness([item, who]) >= 0.95
            and (crossed or not (alike and len(guess.table) > 12))
            and who not in guess.having("text")
        ):
            if not items and not crossed and shares(item, [who]) and shares(who, [item]) and shares(item, labels):
                continue
            guess.assign([who], "who", "Each of its values meets each item at most once.")
            guess.assign([] if items else [item], "item", "Its values recur, once for each annotator.")
            guess.assign([] if guess.label_columns else labels, "label", "It has few values.")
            text = f"{quoted(item.name)} was taken for the item, {quoted(who.name)} for who judged it and "
            guess.doubt(f"{text}{quoted(labels[0].name)} for the label. If that is wrong,", "NAME=item, =who or =label")
            return


def one_label_when_long(guess: Guess) -> None:
    """Beside a `who` column there is one column of their labels, and perhaps gold."""
    if not guess.having("who"):
        return
    theirs = guess.having("label", "model", "annotator")
    given = [one for one in theirs if guess.readings[one.name].given]
    free = [one for one in theirs if one not in given]
    predictions = [one for one in guess.having("model") if one in free and words.is_generic(one.header)]
    who_is_model = has(guess.having("who")[0].header, words.MODEL, words.MAYBE_MODEL)
    if any(guess.readings[one.name].role == "label" for one in given):
        chosen = []
    elif who_is_model and predictions:
        chosen = predictions[:1]
        if not guess.having("gold"):
            guess.assign(guess.having("label")[:1], "gold", "It holds labels beside the models' predictions.")
    else:
        chosen = sorted(free, key=lambda one: (one in guess.having("model"), not names_labels(one), preference(one)))[
            :1
        ]
    guess.assign(chosen, "label", "It holds the label that each row's source gave.")
    if spare := [one for one in guess.having("label", "annotator") if one in free and one not in chosen]:
        guess.assign(spare, "ignore", "A long file is read one question at a time.")
        guess.doubt(
            f"{first_few(one.name for one in spare)} also looks like labels, and was left out. To read it,",
            "NAME=label",
        )


def transposed(guess: Guess) -> None:
    """Far more sources than items, rows named like annotators, or columns named like a form's questions."""
    n_sources, n_rows, first = len(guess.label_columns), len(guess.table), guess.columns[0]
    if not n_sources or n_rows > 2500:
        return
    rows_are_people = first.share(lambda text: len(text) < 30 and words.party_named(text, surely=True)) > 0.6
    headed = only(first.header, words.ANNOTATOR, _NAMING) and has(first.header, words.ANNOTATOR)
    many = n_sources >= max(2 * n_rows, 8) and len(guess.having("annotator", "model")) < n_sources / 2
    questions = sum(len(one.header.split()) > 3 or one.header.endswith("?") for one in guess.columns)
    people = n_sources > 1 and first.variety == 1 and (rows_are_people or headed)
    if many or people or (questions > max(2, len(guess.columns) / 2) and not guess.having("who", "text", "model")):
        guess.notes.append(
            Note.warning(
                f"{quoted(guess.table.name)} looks transposed: it was read as {n_rows:,} items with {n_sources:,} "
                "sources each. If the rows are the annotators, swap rows and columns (Paste Special, Transpose in a "
                "spreadsheet) and load it again."
            )
        )
