"""The rules for files whose rows say who judged: long layouts, and tables that look transposed."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import permutations

from evalcore.phrases import quoted
from evalcore.reading import words
from evalcore.reading.detect.guess import Guess, answer, names
from evalcore.reading.detect.label_rules import names_labels, preference, shares
from evalcore.reading.plan import Answer
from evalcore.reading.profile import Profile, distinctness
from evalcore.reading.words import has, only

_SURE_WHO = words.ANNOTATOR | {"model", "models", "classifier", "llm"}
_ANY_WHO = _SURE_WHO | words.MAYBE_MODEL | words.MAYBE_WHO | {"completed", "labeled", "labelled", "annotated"}
_THINGS = frozenset({"item", "stim", "stimulus", "sentence", "text", "image", "clip", "case", "trial", "q"})
_ADJECTIVES = frozenset({"anonymised", "anonymized", "anon", "crowd", "mturk", "unique", "hashed"})


def who_by_name(guess: Guess) -> None:
    """A column called `annotator` or `model` holds either labels or names: names, if they are not the labels."""
    if guess.having("who"):
        return
    first, rest = guess.columns[0], guess.columns[1:]
    heads_rows = first in guess.open() and only(first.header, words.ANNOTATOR, words.NAMING) and first.variety == 1
    if heads_rows and sum(shares(col, rest[-1:]) for col in rest) > 2 and not shares(first, rest):
        guess.assign([first], "item", "It has another value in every row.")  # `transposed` will warn.
        return
    named = guess.open(_may_name_sources)
    ids = guess.having("item") or guess.open(lambda col: has(col.header, words.ID) and col not in named)
    texts = guess.open(lambda col: has(col.header, words.TEXT, words.MAYBE_ID) and col not in named)
    for column in sorted(named, key=lambda col: not has(col.header, _SURE_WHO)):
        others = [col for col in (*guess.label_columns, *guess.open()) if col is not column and col not in ids]
        labels = [col for col in others if col in guess.label_columns or (names_labels(col) and col not in named)]
        theirs = [col for col in labels if words.kind_named(col.header) != "gold" and col not in guess.having("gold")]
        unnamed = [col for col in others if col.categorical and col not in labels and col not in named + texts]
        keys = ids or texts or guess.having("token")
        recur = any(key.distinctness < 0.8 and distinctness([key, column]) > 1.2 * key.distinctness for key in keys)
        generic = [col for col in theirs if words.is_generic(col.header)]
        if not keys and generic and (item := _judged(column, [col for col in others if col not in labels])):
            guess.assign([item], "item", "Its values recur, once for each annotator.")
            is_who = True
        elif not has(column.header, _SURE_WHO) or column.header.casefold() == "ann":
            is_who = (
                recur and bool(theirs or unnamed) and not shares(column, [col for col in labels if not col.numeric])
            )
            is_who = (
                is_who
                and (bool(generic) or len(theirs) <= 1)
                and any(distinctness([key, column]) > 0.9 for key in keys)
            )
        elif has(column.header, words.NAMING) or recur:
            is_who = bool(theirs or unnamed) and (recur or bool(generic) or not labels)
        elif shares(column, labels or unnamed):
            is_who = column.numeric and bool(generic) and has(column.header, words.ANNOTATOR) and len(column.texts) == 1
        else:
            is_who = bool(generic) or (
                not labels and bool(unnamed) and has(column.header, words.ANNOTATOR) and column.variety < 1
            )
            if has(column.header, words.MODEL) and not any(has(col.header, words.MODEL) for col in generic):
                is_who = is_who and (len(column.texts) == 1 or len(labels) > 1)
        if is_who:
            guess.assign([column], "who", "Its name says that it tells who gave each label.")
            return


def _may_name_sources(column: Profile) -> bool:
    """`worker`, `anonymised_user` and `hit_worker_ids` may; `worker_age` and `worker_label_id` may not."""
    header, parts = column.header, words.words_in(column.header)
    ends_so = len(parts) > 1 and parts[-2] in words.ANNOTATOR and parts[-1] in ("id", "ids")
    return ends_so or (has(header, _ANY_WHO) and only(header, _ANY_WHO, words.NAMING, _ADJECTIVES))


def _judged(who: Profile, columns: Sequence[Profile]) -> Profile | None:
    """The column whose values each meet every value of a column of annotators, whatever it is called."""
    if not has(who.header, words.ANNOTATOR) or len(who.texts) < 2:
        return None
    return next((col for col in columns[:6] if col.distinctness <= 0.5 and _crossed(col, who)), None)


def _crossed(col: Profile, other: Profile) -> bool:
    """Whether every pair of their values occurs exactly once."""
    sizes = len(col.cells.distinct.names) * len(other.cells.distinct.names)
    return sizes == len(col.cells) and distinctness([col, other]) == 1


def long_by_values(guess: Guess) -> None:
    """Two columns whose values recur, but never together, are the item and who judged it."""
    labels = guess.label_columns
    if guess.having("who", "token", "count", "repeat", "gold", "model", "annotator") or len(labels) > 1:
        return
    items = guess.having("item")
    if len(items) > 1 or any(item.distinctness > 0.7 for item in items) or len(guess.table) < 6:
        return
    pool = guess.open(lambda col: not col.fractional) + ([] if items else guess.having("text"))
    if len(pool) > 6 or (not items and any(col.distinctness > 0.9 for col in pool)):
        return
    if not labels and pool:
        labels = [min(reversed(pool), key=lambda col: len(col.texts) if len(col.texts) > 1 else 10**6)]
        labels = [pool[-1]] if len(pool[-1].texts) <= 12 and pool[-1].variety < 0.7 else labels
    pool = [col for col in pool if col not in labels and len(col.texts) > 1 and col.distinctness <= 0.7]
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
            other = answer("Exchange the item and who judged", who=[item], item=[who])
            guess.doubt("long-by-values", f"{text}{quoted(labels[0].name)} for the label", other)
            return


def one_label_when_long(guess: Guess) -> None:
    """Beside a `who` column there is one column of their labels, and perhaps gold."""
    if not guess.having("who"):
        return
    theirs = guess.having("label", "model", "annotator")
    given = [col for col in theirs if guess.is_given(col)]
    free = [col for col in theirs if col not in given]
    predictions = [col for col in guess.having("model") if col in free and words.is_generic(col.header)]
    who_is_model = has(guess.having("who")[0].header, words.MODEL, words.MAYBE_MODEL)
    if any(guess.readings[col.name].role == "label" for col in given):
        chosen = []
    elif who_is_model and predictions:
        chosen = predictions[:1]
        if not guess.having("gold"):
            guess.assign(guess.having("label")[:1], "gold", "It holds labels beside the models' predictions.")
    else:
        chosen = sorted(free, key=lambda col: (col in guess.having("model"), not names_labels(col), preference(col)))[
            :1
        ]
    guess.assign(chosen, "label", "It holds the label that each row's source gave.")
    if spare := [col for col in guess.having("label", "annotator") if col in free and col not in chosen]:
        guess.assign(spare, "ignore", "A long file is read one question at a time.")
        others = (answer(f"Read {quoted(col.name)} instead", label=[col]) for col in spare[:2])
        guess.doubt("other-question", f"{names(spare)} also looks like labels, and was left out", *others)


def names_an_item(column: Profile) -> bool:
    """`item3` and `stim_12`, as a survey heads the things that it asks about."""
    parts = words.words_in(column.header)
    return len(parts) == 2 and parts[0] in _THINGS and parts[1].isdigit()


def transposed(guess: Guess) -> None:
    """Far more sources than items, rows named like annotators, or columns named like a form's questions."""
    n_sources, n_rows, first = len(guess.label_columns), len(guess.table), guess.columns[0]
    if not n_sources or n_rows > 2500:
        return
    rows_are_people = first.share(lambda text: len(text) < 30 and words.kind_named(text, surely=True)) > 0.6
    headed = only(first.header, words.ANNOTATOR, words.NAMING) and has(first.header, words.ANNOTATOR)
    many = n_sources >= max(2 * n_rows, 8) and len(guess.having("annotator", "model")) < n_sources / 2
    questions = sum(len(col.header.split()) > 3 or col.header.endswith("?") for col in guess.columns)
    people = n_sources > 1 and first.variety == 1 and (rows_are_people or headed)
    things = n_sources > 2 and all(map(names_an_item, guess.label_columns))
    if (
        many
        or people
        or things
        or (questions > max(2, len(guess.columns) / 2) and not guess.having("who", "text", "model"))
    ):
        text = f"which looks transposed, the rows were read as {n_rows:,} items with {n_sources:,} sources each"
        guess.doubt("transposed", text, Answer("Read the rows as annotators", shape="transposed"))
