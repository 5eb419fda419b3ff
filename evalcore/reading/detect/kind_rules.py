"""The rules that settle whose labels a column holds, where its name alone would mislead."""

from __future__ import annotations

import re
from collections import defaultdict

import numpy as np

from evalcore.phrases import first_few, quoted
from evalcore.reading import words
from evalcore.reading.detect.guess import Guess
from evalcore.reading.detect.label_rules import names_labels
from evalcore.reading.detect.number_rules import class_of
from evalcore.reading.detect.profile import Profile, joint_codes
from evalcore.reading.words import has
from evalcore.study.notes import Note
from evalcore.study.spelling import spelled


def actual_beside_expected(guess: Guess) -> None:
    """In the language of testing, what is expected is gold, and what is actual came from the system."""
    golds = guess.having("gold")
    actual = [one for one in golds if has(one.header, frozenset({"actual"})) and not guess.readings[one.name].given]
    if len(actual) == 1 and len(golds) == len(guess.label_columns) == 2 and not guess.having("probability"):
        guess.assign(actual, "model", "It is the actual output, beside the expected one.")
        guess.doubt(f"{quoted(actual[0].name)} was taken for the prediction. If it is gold,", "NAME=gold")


def target_of_an_output(guess: Guess) -> None:
    """A competition's submission repeats the header of the answers, `target`, above its own labels."""
    labels = guess.label_columns
    if (
        guess.owner in ("model", "annotator")
        and not guess.alone
        and len(labels) == 1
        and not guess.having("probability")
    ):
        reading = guess.readings[labels[0].name]
        if reading.role == "gold" and not reading.given and words.is_generic(labels[0].header):
            guess.assign(labels, "label", "Its name says that it holds labels.")


def one_gold(guess: Guess) -> None:
    """Of several columns named as gold, the one that says so most plainly stands."""
    golds = [one for one in guess.having("gold") if not guess.readings[one.name].given]
    if len(guess.having("gold")) > 1 and golds:
        best = max(golds, key=lambda one: (has(one.header, words.GOLD), not one.numeric))
        spare = [one for one in golds if one is not best]
        guess.assign(spare, "ignore", "Another column is gold.")
        guess.doubt(
            f"{quoted(best.name)} was taken for gold, not {first_few(one.name for one in spare)}. To change that,",
            "NAME=gold",
        )


def label_beside_named_sources(guess: Guess) -> None:
    """In `label,prediction` the plain label is gold. In a classifier's `label,score` it is the prediction."""
    if guess.having("gold", "who"):
        return
    plain = [
        one for one in guess.having("label") if words.is_generic(one.header) and not guess.readings[one.name].given
    ]
    plain = [one for one in plain if not has(one.header, words.MODEL_NAMES, frozenset({"answer", "response"}))]
    scores = guess.having("probability")
    lone = len(plain) == len(guess.label_columns) == 1
    if lone and scores and not guess.alone and _follows_scores(plain[0], scores):
        return
    outputs = guess.owner == "model" and any(has(one.header, words.MODEL_NAMES) for one in guess.having("label"))
    if len(plain) == 1 and (outputs or guess.having("model", "probability") or len(guess.having("annotator")) > 1):
        guess.assign(plain, "gold", "It is the plain label, beside columns that say whose they are.")
        text = (
            f"In {quoted(guess.table.name)}, {quoted(plain[0].name)} was taken for gold. Use --role or the Data page "
        )
        guess.notes.append(Note.info(text + "if it is something else."))


def _follows_scores(column: Profile, scores: list[Profile]) -> bool:
    """Whether the labels are the scores' own verdict: always the likeliest class, or a label with its confidence."""
    labels = np.array([spelled(text).casefold() for text in column.sample.texts()])
    if len(scores) > 1:
        likeliest = np.nan_to_num(np.column_stack([one.numbers for one in scores]), nan=-np.inf).argmax(axis=1)
        return bool((np.array([class_of(one.header) for one in scores])[likeliest] == labels).all())
    numbers = scores[0].numbers
    if len(column.labels) > 2 or not (numbers < 0.5).any():
        return True
    return set(labels[numbers < 0.5]).isdisjoint(labels[numbers > 0.5])


def named_slots(guess: Guess) -> None:
    """In `annotator_1,label_1,annotator_2,label_2` the annotator columns hold names, which never agree."""
    if guess.having("who"):
        return
    labels = guess.open(lambda one: has(one.header, words.LABEL, words.MAYBE_LABEL) and _slot(one))
    names = guess.open(lambda one: has(one.header, words.ANNOTATOR) and _slot(one) and one not in labels)
    if len(names) > 1 and list(map(_slot, names)) == list(map(_slot, labels)) and not names[0].agreement(names[1])[0]:
        guess.assign(names, "ignore", "It says who gave the label beside it.")
        text = (
            f"{quoted(guess.table.name)} names its annotators in {first_few(one.name for one in names)}, but each "
            "column of labels was taken for one annotator. For figures by person, give a row for each judgment."
        )
        guess.notes.append(Note.warning(text))


def _slot(column: Profile) -> list[str]:
    return [word for word in words.words_in(column.header) if word.isdigit()]


def one_question(guess: Guess) -> None:
    """In `rater1_tone,rater2_tone,rater1_style,rater2_style` the same sources answer two questions."""
    questions: dict[str, dict[str, Profile]] = defaultdict(dict)
    for column in (*guess.label_columns, *guess.open(lambda one: one.categorical)):
        parts = re.split(r"[ _.:-]+(?![0-9])", column.header)
        whose = [part for part in parts if words.party_named(part, surely=True)]
        rest = " ".join(part for part in parts if part not in whose)
        if whose and rest and not has(rest, words.ID_SUFFIX, words.CONFIDENCE, words.SLICE, words.TEXT):
            questions[rest][" ".join(whose)] = column
    asked = [
        one for one in questions.values() if len(one) > 1 and any(words.party_named(who) != "model" for who in one)
    ]
    asked.sort(
        key=lambda one: (
            all(c in guess.open() for c in one.values()),
            not any(has(c.header, words.LABEL) for c in one.values()),
        )
    )
    spare = [c for one in asked[1:] if one.keys() == asked[0].keys() for c in one.values() if c in guess.open()]
    if spare:
        guess.assign(spare, "ignore", "It answers another question, and one is read at a time.")
        read, left = (first_few(one.name for one in some) for some in (asked[0].values(), spare))
        guess.doubt(
            f"{read} were read, and {left} left out as another question. To read that,", "NAME=annotator or NAME=gold"
        )


def recodings(guess: Guess) -> None:
    """`label_name` beside `label`, or `pred_id` beside `pred_label`, says the same in other words."""
    named = guess.open(lambda one: names_labels(one) and one.categorical)[:40]
    for column in named:
        twins = [one for one in named if one is not column and _stem(one) == _stem(column) and not one.within([column])]
        if has(column.header, words.ID_SUFFIX) and any(
            one in guess.open()
            and joint_codes([one.cells, column.cells])[1]
            == len(one.cells.distinct.names)
            == len(column.cells.distinct.names)
            for one in twins
        ):
            guess.assign([column], "ignore", "It spells another column's labels in another way.")


def _stem(column: Profile) -> set[str]:
    return set(words.words_in(column.header)) - words.ID_SUFFIX - words.LABEL
