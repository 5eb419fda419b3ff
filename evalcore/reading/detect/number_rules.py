"""The rules for columns of numbers that are not labels: counts of votes, and models' probabilities."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations

import numpy as np

from evalcore.reading import words
from evalcore.reading.detect.guess import Guess, answer, names
from evalcore.reading.profile import Profile
from evalcore.reading.words import has, only

_MARK = r"(?:probabilit(?:y|ies)|probas?|probs?|logprob|logits?|scores?|confidence|conf|pred|pr|p)"
_MARK_FIRST = re.compile(rf"(?:(?P<model>.*?)[ _.:-])??{_MARK}(?:[ _.:(\[]+|-(?!\d)|(?=\d))(?P<label>.+?)[)\]]?", re.I)
_MARK_LAST = re.compile(rf"(?P<model>)(?P<label>.+?)[ _.:-]+{_MARK}", re.I)
_MEASURED = frozenset({"words", "word", "tokens", "token", "chars", "characters", "retweet", "like", "likes"})
_CHANCES = frozenset({"prob", "proba", "probability"})
_VOTES = frozenset({"vote", "votes"})
_COUNT_MARK = re.compile(r"(?:votes?|counts?|num|n)[ _.:]+(.+)|(.+?)[ _.:]+(?:votes?|counts?)", re.I)


def counted_label(header: str) -> str:
    """The label whose votes a column counts: `cat` for `votes_cat`."""
    marked = _COUNT_MARK.fullmatch(header)
    return marked[1] or marked[2] if marked else header


def model_and_class(header: str) -> tuple[str, str] | None:
    """`svm` and `cat` for `svm_prob_cat`; no model for `prob_cat` and `cat_prob`."""
    if only(header, words.PROBABILITY, words.MODEL, words.LABEL):
        return None
    found = _MARK_FIRST.fullmatch(header) or _MARK_LAST.fullmatch(header)
    if found is None:
        return None
    model = found["model"] or ""
    return "" if words.is_generic(model) or not words.words_in(model) else model, found["label"]


def _may_count(column: Profile) -> bool:
    """One stray cell does not turn counts into ratings: reading the counts will name it."""
    strays = column.texts.total() * column.share(lambda text: not re.fullmatch(r"\d+([.,]0+)?", text))
    return (
        not column.fractional
        and (column.numeric or strays < min(1.5, column.texts.total() / 3))
        and not (column.numbers < 0).any()
    )


def vote_counts(guess: Guess) -> None:
    """Ratings of an item rise and fall together. Counts of votes compete, so their sum hardly varies."""
    given = guess.having("count")
    if len(given) > 1 or guess.having("label", "annotator", "who") or len(guess.table) < 2:
        return
    named = (words.ID, words.SUMMARY, words.MODEL_NAMES, words.LABEL - {"y"}, words.AGGREGATE, words.GROUP, _CHANCES)
    pool = guess.open(_may_count)
    pool = [col for col in pool if not words.kind_named(col.header, surely=True) and not has(col.header, *named)]
    pool = [col for col in pool if not (col.counts_rows and col is guess.columns[0] and len(pool) > 2)]
    marked = [col for col in pool if _COUNT_MARK.fullmatch(col.header) and not has(col.header, _MEASURED)]
    classes = [col for col in pool if only(col.header, words.CLASSES)]
    marked = classes if len(classes) == len(pool) or len(classes) > 2 else marked
    if summed := _with_total(guess, [*given, *pool]):
        guess.assign(summed[:1], "ignore", "It is the total of the counts.")
    if found := summed[1:] or (given and [*given, *pool]):
        _read_as_counts(guess, found, "counts-with-total")
        return
    spare = pool if 2 < len(pool) <= 40 else []
    for columns in (marked, pool, *([col for col in pool if col is not left_out] for left_out in spare)):
        if len(columns) < 2 or (columns is not pool and not columns[0].named):
            continue
        series = re.search(r"\D.*\d$", columns[0].header) and columns[0].is_named_like(columns[1])
        if series and len(columns) == 2 and len(guess.table) < 20:
            continue  # `a1` and `a2` are two people, whose few ratings can add up by chance.
        votes = np.nan_to_num(np.column_stack([column.numbers for column in columns]), posinf=0)
        sums, spread = votes.sum(axis=1), votes.var(axis=0).sum()
        zeros = columns is pool and len(sums) >= 5 and (votes == 0).mean() > 0.2 and votes.max() > 2
        constant = (sums != np.median(sums)).sum() <= max(0.1 * len(sums), zeros) and spread > 0
        constant = constant and len(sums) >= (3 if (votes == 0).any() or columns is marked else 6)
        compete = len(sums) >= 10 and sums.var() < 0.4 * spread and (votes == 0).any()
        voted = (
            columns is marked and not series and all(has(column.header, _VOTES, words.CLASSES) for column in columns)
        )
        if np.median(sums) >= 2 and (
            voted or (votes.max() > 1 and (constant or (compete and columns in (marked, pool))))
        ):
            _read_as_counts(guess, columns, "read-as-counts")
            return
    if len(pool) > 2 and len(guess.table) >= 20 and _compete(pool) and not pool[0].is_named_like(pool[1]):
        _read_as_counts(guess, pool, "counts-vary")


def _read_as_counts(guess: Guess, columns: list[Profile], code: str) -> None:
    guess.assign(columns, "count", "Its numbers compete with the others', as votes for different labels do.")
    text, other = f"{names(columns)} were read as counts of votes", answer("Read them as annotators", annotator=columns)
    if code == "counts-vary":
        guess.doubt(code, f"{text}, though their totals vary", other)
    else:
        guess.tell(code, text, other)


def _compete(columns: list[Profile]) -> bool:
    """Many zeros, and one column tends to be high where another is low."""
    votes = np.nan_to_num(np.column_stack([column.numbers for column in columns]), posinf=0)
    few = all(len(column.texts) < 200 and column.variety < 0.7 for column in columns) or len(votes) < 20
    opposed = votes.sum(axis=1).var() < 0.8 * votes.var(axis=0).sum()
    return bool(few and opposed and (votes == 0).mean() > 0.15 and votes.max() > 2 and votes.sum(axis=1).min() > 0)


def _with_total(guess: Guess, pool: list[Profile]) -> list[Profile]:
    """A column that is the sum of a run of competing others in every row, followed by those."""
    if not 2 <= len(pool) <= 40 or len(guess.table) < 5:
        return []
    for total in guess.open(
        lambda col: _may_count(col) and has(col.header, words.COUNT, words.SUMMARY, words.ANNOTATOR)
    ):
        rest = [col for col in pool if col is not total]
        running = np.cumsum([np.zeros(len(total.numbers)), *(np.nan_to_num(col.numbers) for col in rest)], axis=0)
        for start, stop in combinations(range(len(rest) + 1), 2):
            parts = rest[start:stop]
            if len(parts) > 1 and (running[stop] - running[start] == total.numbers).all():
                votes = np.column_stack([col.numbers for col in parts])
                counts = only(total.header, words.COUNT, words.ANNOTATOR) and not parts[0].is_named_like(parts[1])
                return (
                    [total, *parts]
                    if _compete(parts) or (counts and np.nanmax(votes) > 1 and (votes == 0).any())
                    else []
                )
    return []


def class_probabilities(guess: Guess) -> None:
    """Numbers under the names of classes, with or without a mark such as `prob_`."""
    numeric = guess.open(lambda col: col.numeric and col.named and words.kind_named(col.header) != "annotator")
    shares = [col for col in numeric if col.within_one and has(col.header, frozenset({"soft"}))]
    if any(has(col.header, words.ANNOTATOR) for col in guess.columns):
        guess.assign(shares, "ignore", "It is the share of the votes that a label got.")
        numeric = [col for col in numeric if col not in shares]
    classes = _classes_in(
        col for col in guess.columns if col.categorical and not col.fractional and not has(col.header, words.ID)
    )
    families: dict[str, list[Profile]] = defaultdict(list)
    marked = set()
    for column in numeric:
        parts = model_and_class(column.header)
        if column.header.casefold() in classes:
            families[""].append(column)
        elif parts and (column.fractional or not has(column.header, words.MODEL)):
            families[parts[0]].append(column)
            marked.add(column)
        elif (
            (split := re.fullmatch(r"(.+?)[ _.:]+([^ _.:]+)", column.header))
            and column.fractional
            and column.within_one
        ):
            families[split[1] if split[2].casefold() in classes else ""].append(column)
        elif (
            column.within_one
            and not words.kind_named(column.header)
            and not has(column.header, words.ID, words.LABEL, words.PROBABILITY)
        ):
            families[""].append(column)
    for model, family in families.items():
        named = [col for col in family if class_of(col.header) in classes]
        for columns in (family, [col for col in family if col in marked], named):
            if not any(col.fractional for col in columns) and not (
                columns and marked.issuperset(columns) and _sum_to_one(columns)
            ):
                continue
            logits = len(columns) > 1 and all(
                has(col.header, words.PROBABILITY - {"score", "conf", "confidence"})
                and _MARK_FIRST.fullmatch(col.header)
                for col in columns
            )
            if columns == named or _sum_to_one(columns) or (logits and not _name_models(guess, columns)):
                role = f"probability:{model}" if model else "probability"
                guess.assign(columns, role, "It holds numbers under the name of a class.")
                break


def class_of(header: str) -> str:
    parts = model_and_class(header)
    return (parts[1] if parts else header).casefold()


def _classes_in(columns: Iterable[Profile]) -> set[str]:
    return {label for column in columns for label in column.labels}


def _sum_to_one(columns: list[Profile]) -> bool:
    sums = np.sum([column.numbers for column in columns], axis=0)
    sums = sums[np.isfinite(sums)]
    return len(columns) > 1 and len(sums) > 0 and any((abs(sums / whole - 1) < 0.03).mean() > 0.9 for whole in (1, 100))


def _name_models(guess: Guess, columns: list[Profile]) -> bool:
    """Whether `prob_svm` and `prob_bert` are named after models, not classes."""
    others = {model_key(column.header) for column in guess.columns if column not in columns}
    return all(has(col.header, words.MODEL_NAMES) or model_key(col.header) in others for col in columns)


def model_key(header: str) -> str:
    """What is left of `svm_pred`, `svm_score` and `SVM` alike."""
    generic = words.PROBABILITY | words.LABEL | (words.MODEL - {"llm"})
    return "".join(word for word in words.words_in(header) if word not in generic)


def single_scores(guess: Guess) -> None:
    """One score for two classes: a column called `score` or `prob`, or a prediction that is a fraction."""
    golds = [col for col in guess.columns if words.kind_named(col.header) == "gold" or col in guess.having("gold")]
    people = any(words.kind_named(col.header) == "annotator" for col in guess.columns) or guess.having("who", "count")
    two_classes = len(golds) == 1 and len(golds[0].labels) == 2

    def is_score(column: Profile) -> bool:
        whole = two_classes and column.numeric and only(column.header, words.PROBABILITY, words.MODEL, words.LABEL)
        return column.fractional or (whole and has(column.header, words.PROBABILITY) and len(column.texts) > 2)

    figures = guess.open(lambda col: col.fractional or not (col.variety == 1 or has(col.header, words.ID)))
    if guess.owner == "model" and len(figures) == 1 and not guess.having("probability"):
        (column,) = figures
        if column.fractional and column.within_one and (not column.named or words.is_generic(column.header)):
            guess.assign(figures, "probability", "It holds fractions, in a model's file that has no labels.")
    for column in guess.open(is_score):
        kind = words.kind_named(column.header)
        scored = has(column.header, words.PROBABILITY) and kind not in ("annotator", "gold")
        beside_labels = any(
            col is not column and (words.kind_named(col.header) or has(col.header, words.LABEL)) for col in guess.open()
        )
        if scored and people and not any(has(col.header, words.MODEL) for col in guess.columns):
            if has(column.header, words.CONFIDENCE) or (column.within_one and len(guess.open()) > 3):
                guess.assign([column], "ignore", "It is a confidence, not a label.")
        elif (scored and (column.within_one or beside_labels or not column.categorical)) or (
            kind == "model" and column.within_one and not any(gold.fractional for gold in golds)
        ):
            if guess.having("probability") and not model_key(column.header):
                guess.assign([column], "ignore", "The file has a probability for each class.")
            else:
                names_model = model_key(column.header) and not _is_of_a_class(guess, column)
                role = f"probability:{column.header}" if names_model else "probability"
                guess.assign([column], role, "It holds a model's score, as a fraction.")


def _is_of_a_class(guess: Guess, column: Profile) -> bool:
    """In a model's own file, a lone `prob_spam` names a class, and the file names the model."""
    parts = model_and_class(column.header)
    rivals = [col for col in (*guess.open(), *guess.having("probability")) if col is not column]
    alone = not guess.label_columns and not any(col.fractional or has(col.header, words.LABEL) for col in rivals)
    of_class = parts is not None and not parts[0] and has(column.header, _CHANCES | {"p"})
    return alone and of_class and not has(column.header, words.MODEL_NAMES)


def confidences(guess: Guess) -> None:
    """How sure someone was can be on the labels' own scale."""
    stated = guess.open(lambda col: has(col.header, words.CONFIDENCE) and not has(col.header, words.LABEL - {"rating"}))
    if len(guess.open()) + len(guess.label_columns) >= 2 * len(stated):
        guess.assign(stated, "ignore", "It is a confidence, not a label.")


def scores_of_models(guess: Guess) -> None:
    """Beside gold in two classes and nothing else, each column of fractions is a model's score."""
    labels = guess.label_columns
    if len(labels) == 1 and len(labels[0].labels) == 2 and not guess.having("who", "probability", "annotator", "model"):
        scores = guess.open(lambda col: col.fractional and col.within_one and col.named)
        for column in scores:
            guess.assign([column], f"probability:{column.header}", "It holds fractions beside labels of two classes.")
        if scores and not guess.is_given(labels[0]):
            guess.assign(labels, "gold", "It holds the labels that the scores predict.")
