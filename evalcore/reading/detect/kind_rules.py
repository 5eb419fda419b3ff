"""The rules that settle whose labels a column holds, where its name alone would mislead."""

from __future__ import annotations

import re
from collections import defaultdict

import numpy as np

from evalcore.phrases import quoted
from evalcore.reading import words
from evalcore.reading.build.replies import extractor
from evalcore.reading.detect.guess import Guess, answer, names
from evalcore.reading.detect.label_rules import names_labels
from evalcore.reading.detect.number_rules import class_of
from evalcore.reading.profile import Profile, joint_codes
from evalcore.reading.words import has
from evalcore.study.spelling import spelled


def actual_beside_expected(guess: Guess) -> None:
    """In the language of testing, what is expected is gold, and what is actual came from the system."""
    golds = guess.having("gold")
    actual = [col for col in golds if has(col.header, frozenset({"actual"})) and not guess.is_given(col)]
    if len(actual) == 1 and len(golds) == len(guess.label_columns) == 2 and not guess.having("probability"):
        guess.assign(actual, "model", "It is the actual output, beside the expected one.")
        expected = [col for col in golds if col not in actual]
        other = answer("Exchange gold and the prediction", gold=actual, model=expected)
        guess.doubt("which-is-gold", f"{names(actual)} was taken for the prediction", other)


def target_of_an_output(guess: Guess) -> None:
    """A competition's submission repeats the header of the answers, `target`, above its own labels."""
    labels = guess.label_columns
    if guess.owner not in ("model", "annotator") or len(labels) != 1 or guess.having("probability"):
        return
    if guess.having("gold") and not guess.is_given(labels[0]) and words.is_generic(labels[0].header):
        guess.assign(labels, "label", "Its name says that it holds labels.")


def one_gold(guess: Guess) -> None:
    """Of several columns named as gold, the one that says so most plainly stands."""
    golds = [col for col in guess.having("gold") if not guess.is_given(col)]
    if len(guess.having("gold")) > 1 and golds:
        best = max(golds, key=lambda col: (has(col.header, words.GOLD), not col.numeric))
        spare = [col for col in golds if col is not best]
        guess.assign(spare, "ignore", "Another column is gold.")
        others = (answer(f"Take {quoted(col.name)} for gold", gold=[col]) for col in spare[:2])
        if spare:
            guess.doubt("which-is-gold", f"{quoted(best.name)} was taken for gold, not {names(spare)}", *others)


def label_beside_named_sources(guess: Guess) -> None:
    """In `label,prediction` the plain label is gold. In a classifier's `label,score` it is the prediction."""
    if guess.having("gold", "who"):
        return
    plain = [col for col in guess.having("label") if words.is_generic(col.header) and not guess.is_given(col)]
    plain = [col for col in plain if not has(col.header, words.MODEL_NAMES, frozenset({"answer", "response"}))]
    scores = guess.having("probability")
    lone = len(plain) == len(guess.label_columns) == 1
    if lone and scores and _follows_scores(plain[0], scores):
        return
    outputs = guess.owner == "model" and any(has(col.header, words.MODEL_NAMES) for col in guess.having("label"))
    if len(plain) == 1 and (outputs or guess.having("model", "probability") or len(guess.having("annotator")) > 1):
        guess.assign(plain, "gold", "It is the plain label, beside columns that say whose they are.")
        guess.tell("plain-gold", f"{names(plain)} was taken for gold", answer("Leave it out", ignore=plain))


def _follows_scores(column: Profile, scores: list[Profile]) -> bool:
    """Whether the labels are the scores' own verdict: always the likeliest class, or a label with its confidence."""
    labels = np.array([spelled(text).casefold() for text in column.sample.texts()])
    if len(scores) > 1:
        likeliest = np.nan_to_num(np.column_stack([col.numbers for col in scores]), nan=-np.inf).argmax(axis=1)
        return bool((np.array([class_of(col.header) for col in scores])[likeliest] == labels).all())
    numbers = scores[0].numbers
    if len(column.labels) > 2 or not (numbers < 0.5).any():
        return True
    return set(labels[numbers < 0.5]).isdisjoint(labels[numbers > 0.5])


def replies(guess: Guess) -> None:
    """A model's reply may be a sentence or JSON. It is read as it is, unless the user says how to take the label."""
    if guess.having("model", "token"):
        return
    wordy = guess.open(lambda col: col.share(lambda text: len(text.split()) > 2 or text.startswith("{")) > 0.5)
    named = [col for col in wordy if has(col.header, words.REPLY, words.MODEL, words.MODEL_NAMES)]
    named = [col for col in named if not has(col.header, words.BOOKKEEPING, words.GOLD, frozenset({"prompt", "input"}))]
    others = guess.open(lambda col: col not in wordy and (names_labels(col) or words.names_model(col.header)))
    if any(words.kind_named(col.header) == "model" for col in others):
        return
    if others and not guess.extracting:
        if 0 < len(others[0].labels) <= 50:
            take = extractor("label", others[0].labels)
            guess.assign((col for col in named if col.share(take) > 0.8), "reply", "")
        return
    if not named and guess.extracting and not others and guess.owner in ("model", None):
        named = [col for col in wordy if not has(col.header, words.TEXT, words.MAYBE_TEXT)][-1:]
    if guess.extracting or (
        guess.owner == "model" and not guess.open(lambda col: col.categorical and col not in named)
    ):
        guess.assign(named, "reply", "")


def replies_as_models(guess: Guess) -> None:
    """Only now, since replies share no value with the labels and would have led the search for those astray."""
    guess.assign(guess.having("reply"), "model", "It holds a model's replies.")


def named_slots(guess: Guess) -> None:
    """In `annotator_1,label_1,annotator_2,label_2` the annotator columns hold names, which never agree."""
    if guess.having("who"):
        return
    labels = guess.open(lambda col: has(col.header, words.LABEL, words.MAYBE_LABEL) and _slot(col))
    people = guess.open(lambda col: has(col.header, words.ANNOTATOR) and _slot(col) and col not in labels)
    in_pairs = len(people) > 1 and list(map(_slot, people)) == list(map(_slot, labels))
    if in_pairs and not people[0].agreement(people[1])[0]:
        guess.assign(people, "ignore", "It says who gave the label beside it.")
        text = f"names its annotators in {names(people)}, but each column of labels was taken for one annotator"
        guess.warn("annotator-slots", f"{text}. For figures by person, give a row for each judgment")


def _slot(column: Profile) -> list[str]:
    return [word for word in words.words_in(column.header) if word.isdigit()]


def one_question(guess: Guess) -> None:
    """In `rater1_tone,rater2_tone,rater1_style,rater2_style` the same sources answer two questions."""
    questions: dict[str, dict[str, Profile]] = defaultdict(dict)
    for column in (*guess.label_columns, *guess.open(lambda col: col.categorical)):
        parts = re.split(r"[ _.:-]+(?![0-9])", column.header)
        whose = [part for part in parts if words.kind_named(part, surely=True)]
        rest = " ".join(part for part in parts if part not in whose)
        if whose and rest and not has(rest, words.ID_SUFFIX, words.CONFIDENCE, words.SLICE, words.TEXT):
            questions[rest][" ".join(whose)] = column
    asked = [by for by in questions.values() if len(by) > 1 and any(words.kind_named(who) != "model" for who in by)]
    asked.sort(
        key=lambda by: (
            all(col in guess.open() for col in by.values()),
            not any(has(col.header, words.LABEL) for col in by.values()),
        )
    )
    others = [[col for col in by.values() if col in guess.open()] for by in asked[1:] if by.keys() == asked[0].keys()]
    if spare := [col for question in others for col in question]:
        guess.assign(spare, "ignore", "It answers another question, and one is read at a time.")
        text = f"{names(asked[0].values())} were read, and {names(spare)} left out as another question"
        other = answer("Read the next question", label=next(filter(None, others)), ignore=asked[0].values())
        guess.doubt("other-question", text, other)


def recodings(guess: Guess) -> None:
    """`label_name` beside `label`, or `pred_id` beside `pred_label`, says the same in other words."""
    named = guess.open(lambda col: names_labels(col) and col.categorical)[:40]
    for column in named:
        twins = [col for col in named if col is not column and _stem(col) == _stem(column) and not col.within([column])]
        if has(column.header, words.ID_SUFFIX) and any(
            col in guess.open()
            and joint_codes([col.cells, column.cells])[1]
            == len(col.cells.distinct.names)
            == len(column.cells.distinct.names)
            for col in twins
        ):
            guess.assign([column], "ignore", "It spells another column's labels in another way.")


def _stem(column: Profile) -> set[str]:
    return set(words.words_in(column.header)) - words.ID_SUFFIX - words.LABEL
