"""From a model's columns of numbers to its probabilities by class, and to labels where it gave none."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from evalcore.arrays import BLANK, Floats, Ints
from evalcore.phrases import counted, first_few, quoted
from evalcore.reading import words
from evalcore.reading.detect.number_rules import model_and_class
from evalcore.study.notes import InputError
from evalcore.study.notes import Note
from evalcore.study.spelling import spelled

_POSITIVE = ("1", "+1", "true", "yes", "y", "positive", "pos", "spam", "toxic", "relevant", "malignant", "fraud")
_NEGATIVE = ("0", "-1", "false", "no", "n", "negative", "neg", "ham", "none", "other", "normal", "benign")


def class_names(headers: Sequence[str], known: Sequence[str]) -> list[str] | None:
    """The class that each column is named after, in a known spelling if there is one; None for one plain score."""
    exact = set(known)
    loose = {words.slug(label): label for label in known} | {label.casefold(): label for label in known}

    def match(header: str) -> str | None:
        marked = model_and_class(header)
        tails = [header[at + 1 :] for at, letter in enumerate(header) if letter in " _.:"]
        for text in map(spelled, [header, *(marked[1:] if marked else ()), *tails]):
            if found := text if text in exact else loose.get(text.casefold()) or loose.get(words.slug(text)):
                return found
        return None

    matches = [match(header) for header in headers]
    if len(headers) == 1:
        return [matches[0]] if matches[0] else None
    return [found or (model_and_class(one) or ("", one))[1] for one, found in zip(headers, matches, strict=True)]


def two_classes(
    name: str, header: str, scores: Floats, named: int | None, predicted: Ints | None, classes: dict[int, str]
) -> tuple[Ints, Floats, list[Note]] | None:
    """Both classes' scores from one column; None if there are not two classes. `named` is the column's class."""
    if len(classes) != 2 or (named is not None and named not in classes):
        return None
    finite = scores[np.isfinite(scores)]
    low, high = (finite.min(), finite.max()) if len(finite) else (0, 1)
    whole = 0 if low < 0 else 1 if high <= 1 else 100 if high <= 100 else low + high
    first, second = classes
    notes = []
    what = f"{quoted(header)} of {quoted(name)} was taken for"
    otherwise = "If not, name the column after its class, as in prob_CLASS."
    if named is None and predicted is not None:
        mine, others = (scores[(predicted == code) & np.isfinite(scores)] for code in (second, first))
        if len(mine) and len(others) and (mine.min() >= others.max() or mine.max() <= others.min()) and low < whole / 2:
            named = second if mine.mean() > others.mean() else first
            notes.append(Note.info(f"{what} the score of {quoted(classes[named])}, as its predictions show."))
        elif low >= whole / 2 > 0:
            scores, named = (
                np.where(predicted == second, scores, np.where(predicted == first, whole - scores, np.nan)),
                second,
            )
            notes.append(Note.info(f"{what} the confidence in each predicted label. {otherwise}"))
    if named is None:
        said = [code for code, label in classes.items() if label.casefold() in _POSITIVE]
        said = said or [
            first + second - code
            for code, label in classes.items()
            if label.casefold() in _NEGATIVE or words.words_in(label)[:1] in (("not",), ("non",))
        ]
        named = said[0] if said else second
        notes.append(
            (Note.info if said else Note.warning)(f"{what} the score of {quoted(classes[named])}. {otherwise}")
        )
    if predicted is None and whole != 1:
        notes.append(
            Note.warning(
                f"{quoted(header)} of {quoted(name)} is not between 0 and 1, so {quoted(classes[named])} "
                f"is predicted from {whole / 2:g} up. Add a column of predictions to use another threshold."
            )
        )
    both = np.column_stack([scores, whole - scores])
    return np.array([named, first + second - named], dtype=np.int32), both, notes


def likeliest(name: str, classes: Ints, values: Floats) -> tuple[Ints, list[Note]]:
    """The class with the highest score in each row; a tie goes to the first column."""
    filled = np.where(np.isnan(values), -np.inf, values)
    best = filled.argmax(axis=1)
    given = ~np.isnan(values).all(axis=1)
    ties = int((((filled == filled.max(axis=1, keepdims=True)).sum(axis=1) > 1) & given).sum())
    text = f"{quoted(name)} gives no labels, so its likeliest class is its prediction"
    text += f"; {counted(ties, 'tie')} went to the first such column." if ties else "."
    return np.where(given, classes[best], BLANK).astype(np.int32), [Note.info(text)]


def no_classes(name: str, headers: Sequence[str], labels: Sequence[str]) -> InputError:
    has = f"the labels are {first_few(labels, most=5)}" if labels else "no file has labels"
    return InputError(
        f"{first_few(headers)} of {quoted(name)} is a single score, which needs exactly two classes, but {has}. Give "
        "it a column for each class, named as the class is; if it holds ratings, use --role NAME=label."
    )
