"""The rules that know a spare column by its values: it was made from the others, or came with the task."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
import pandas as pd
from msgspec.structs import replace

from evalcore.arrays import Bools, Floats
from evalcore.phrases import first_few, quoted
from evalcore.reading import words
from evalcore.reading.detect.guess import Guess, answer, names
from evalcore.reading.detect.label_rules import names_labels, shares
from evalcore.reading.detect.number_rules import counted_label
from evalcore.reading.plan import Answer
from evalcore.reading.profile import Profile, joint_codes
from evalcore.reading.words import has, only
from evalcore.study.spelling import spelled

_FEWEST_ROWS = 12
_MOST_COLUMNS = 30
_OUTCOMES = frozenset({"overall", "outcome", "final", "combined", "merged", "winner", "agg", "maj", "best", "all"})

Breaks = Callable[[Floats, Floats], Bools]
"""The rows in which a column is not what a formula makes of some others (rows by columns)."""


def came_with_the_task(guess: Guess) -> None:
    """In a long table, a column that never varies within an item is no one's judgment, if another one does vary."""
    items, who = [column.cells for column in guess.having("item")], guess.having("who")
    if not (items and who) or has(who[0].header, words.MODEL, words.MAYBE_MODEL):
        return
    pool = guess.open(lambda col: col.categorical and not words.kind_named(col.header))[:_MOST_COLUMNS]
    if len(pool) + len(guess.label_columns) < 2:
        return
    n_items = joint_codes(items)[1]
    fixed = [col for col in pool if joint_codes([*items, col.cells])[1] == n_items]
    varying = [col for col in (*guess.having("label"), *pool) if col not in fixed]
    answers = [col for col in varying if names_labels(col) or shares(col, fixed)]
    if len(guess.table) - n_items < _FEWEST_ROWS or not answers:
        return
    for column in fixed:
        if shares(column, answers) and not has(column.header, words.SLICE, words.AGGREGATE):
            guess.assign([column], "ignore", "It never varies within an item, so it came with the task.")
            text = f"{quoted(column.name)} never varies within an item, so it is no one's judgment and was left out"
            guess.doubt("task-data", text, answer("Take it for gold", gold=[column]))
        elif names_labels(column):
            guess.assign([column], "slice", "It never varies within an item, so it came with the task.")


def copies_of_gold(guess: Guess) -> None:
    """A column that equals gold where the other sources often do not. One that says whose it is, stays."""
    if len(golds := guess.having("gold")) != 1 or len(guess.table) < _FEWEST_ROWS or guess.having("who"):
        return
    others = [col for col in guess.label_columns if col not in golds][:_MOST_COLUMNS]
    gold, *codes = _coded([*golds, *others]).T
    misses = {col: int(((own != gold) & ~np.isnan(own + gold)).sum()) for col, own in zip(others, codes, strict=True)}
    overlap = {col: int((own == gold).sum()) for col, own in zip(others, codes, strict=True)}
    copies = [col for col in guess.having("label") if misses.get(col) == 0 and overlap[col] >= _FEWEST_ROWS]
    copies = [
        col for col in copies if not (guess.is_given(col) or words.names_model(col.header) or _in_series(col, others))
    ]
    if copies and (max(misses.values()) >= 3 or guess.having("model", "probability")):
        _leave_out(guess, copies, f"equals {names(golds)} in every row", "It is a copy of gold.")


def derived_columns(guess: Guess) -> None:
    """The majority, mean, median or sum of the other sources.

    A careful annotator can match the others' majority by luck, the less often the more rows each of them misses.
    """
    if guess.having("who", "token") or len(guess.table) < _FEWEST_ROWS:
        return
    people = [col for col in guess.having("label", "annotator") if not words.names_model(col.header)]
    if not 2 <= len(people) <= _MOST_COLUMNS or guess.owner == "model":
        return
    spare = guess.open(lambda col: col.numeric and not has(col.header, words.ID))[:_MOST_COLUMNS]
    for column in [*spare, *sorted(people, key=lambda col: _misses_needed(col, people))]:
        others = [col for col in people if col is not column]
        if guess.is_given(column) or len(others) < 2 or not (found := _formula_of(column, others)):
            continue
        formula, misses = found
        said = f"is the {formula} of {names(others)} in every row"
        if column in spare:
            guess.assign([column], "ignore", f"It is the {formula} of the labels.")
            guess.settle(column)
            guess.tell(
                "summary-column", f"{names([column])} {said}, and was left out", answer("Read it", label=[column])
            )
        elif misses >= _misses_needed(column, others):
            _leave_out(guess, [column], said, f"It is the {formula} of the other labels.")
            people.remove(column)
        elif misses >= 2.5 and not _in_series(column, others):
            text = f"{quoted(column.name)} {said}, but was kept, as a careful annotator may be so too"
            guess.doubt("maybe-derived", text, answer("Leave it out", ignore=[column]))


def _misses_needed(column: Profile, others: Sequence[Profile]) -> float:
    """Few, if its name stands out or suggests a summary; many, if it is named as the others are."""
    others = [col for col in others if col is not column]
    if _in_series(column, others):
        return 10
    hinted = has(column.header, _OUTCOMES, words.MAYBE_GOLD) or only(column.header, words.LABEL, words.MAYBE_LABEL)
    return 1 if hinted or (len(others) > 1 and all(_in_series(col, others) for col in others)) else 6


def _in_series(column: Profile, others: Sequence[Profile]) -> bool:
    return any(col is not column and column.is_named_like(col) for col in others)


def _formula_of(column: Profile, others: Sequence[Profile]) -> tuple[str, float] | None:
    """The formula that gives a column, and in how many rows a real source would be expected to break it."""
    formulas: dict[str, Breaks] = {"majority": _breaks_majority}
    numeric = column.numeric and all(col.numeric for col in others)
    if numeric:
        formulas |= {"mean": _breaks_mean, "median": _breaks_median, "sum": _breaks_sum}
    table = np.column_stack([col.numbers for col in (column, *others)]) if numeric else _coded([column, *others])
    table = table[np.isfinite(table[:, 0]) & (np.isfinite(table[:, 1:]).sum(axis=1) > 1)]
    own, rest = table[:, 0], table[:, 1:]
    if len(own) < _FEWEST_ROWS or (own == own[0]).all():
        return None
    for name, breaks in formulas.items():
        if breaks(own[:50], rest[:50]).any() or breaks(own, rest).any():
            continue
        if len(others) == 2:  # Between two, a third would now and then differ from both.
            return name, float(breaks(rest[:, 0], rest[:, 1:]).sum() / 4)
        misses = []
        for at in range(len(others)):
            theirs, peers = rest[:, at], np.delete(rest, at, axis=1)
            judged = np.isfinite(theirs)
            misses.append(breaks(theirs[judged], peers[judged]).sum())
        return name, float(np.mean(misses))
    return None


def _breaks_majority(own: Floats, rest: Floats) -> Bools:
    most = (rest[:, :, None] == rest[:, None, :]).sum(axis=2).max(axis=1)
    return np.asarray((rest == own[:, None]).sum(axis=1) < most)


def _breaks_mean(own: Floats, rest: Floats) -> Bools:
    """A mean may be rounded, in either direction at a half."""
    slack = 0.5 if (own == own.round()).all() else 0.05
    return np.asarray(np.abs(own - _of_rows(rest).mean(axis=1)) > slack + 1e-9)


def _breaks_median(own: Floats, rest: Floats) -> Bools:
    return np.asarray(np.abs(own - _of_rows(rest).median(axis=1)) > 0.5)


def _breaks_sum(own: Floats, rest: Floats) -> Bools:
    return np.asarray(np.abs(own - np.nansum(rest, axis=1)) > 1e-6)


def _of_rows(numbers: Floats) -> pd.DataFrame:
    """pandas passes over gaps without a warning."""
    return pd.DataFrame(numbers)


def unrelated_columns(guess: Guess) -> None:
    """A confidence or a grade can have the labels' values, and still bear no relation to sources that agree."""
    people = guess.having("label", "annotator")
    if not 3 <= len(people) <= _MOST_COLUMNS or len(guess.table) < 2 * _FEWEST_ROWS or guess.having("who", "token"):
        return
    numeric = all(col.numeric for col in people)
    table = np.column_stack([col.numbers for col in people]) if numeric else _coded(people)
    likeness = _of_rows(table).corr(min_periods=2 * _FEWEST_ROWS).to_numpy() if numeric else _kappas(table)
    noise = 2 / np.sqrt(np.maximum(np.isfinite(table).sum(axis=0), 1))
    pairs = pd.DataFrame(np.where(np.eye(len(people), dtype=bool), np.nan, likeness))
    for at, column in enumerate(people):
        among_others = pairs.drop(index=at, columns=at).mean().mean()
        named = guess.is_given(column) or _in_series(column, people) or column in guess.having("annotator")
        if named or words.names_model(column.header) or not among_others >= max(0.3, noise[at]):
            continue
        own = pairs[at].mean()
        if abs(own) < min(noise[at], among_others / 2) and among_others - own > 1.2 * noise[at]:
            said = "has the labels' values but bears no relation to them, as a confidence or a grade would"
            if numeric and among_others - own > 1.6 * noise[at]:
                _leave_out(guess, [column], said, "It bears no relation to the labels.")
            else:
                text = f"{quoted(column.name)} was read as a source, but agrees with the others only by chance"
                guess.doubt("unrelated-column", text, answer("Leave it out", ignore=[column]))


def _kappas(codes: Floats) -> Floats:
    """Cohen's kappa between each pair of columns; NaN for a pair with few rows in common."""
    kappas = np.full((codes.shape[1],) * 2, np.nan)
    size = int(np.nanmax(codes)) + 1
    for first, second in zip(*np.triu_indices(codes.shape[1], 1), strict=True):
        ours, theirs = codes[np.isfinite(codes[:, first] + codes[:, second])][:, [first, second]].astype(int).T
        if len(ours) >= 2 * _FEWEST_ROWS:
            chance = np.bincount(ours, minlength=size) @ np.bincount(theirs, minlength=size) / len(ours) ** 2
            kappas[first, second] = kappas[second, first] = ((ours == theirs).mean() - chance) / max(1 - chance, 1e-9)
    return kappas


def ticks_as_sources(guess: Guess) -> None:
    """People who answer one yes-or-no question say yes about as often; `toxic,threat` are ticked at other rates."""
    flags = [col for col in guess.having("label") if col.labels.keys() == {"0", "1"} and not guess.is_given(col)]
    if not 2 < len(flags) == len(guess.label_columns) or len(guess.table) < 50 or _in_series(flags[0], flags):
        return
    shares_of_yes = [col.labels["1"] / col.labels.total() for col in flags]
    if max(shares_of_yes) > 3 * min(shares_of_yes) and not guess.having("who"):
        text = f"{names(flags)} were read as sources that answer one question, but may each be a label to tick"
        guess.doubt("maybe-ticks", text, Answer("Read them as one set of labels", shape="ticks"))


def labels_beside_counts(guess: Guess) -> None:
    """Beside counts of votes, a column of labels is the winner of the vote, or else gold."""
    counts = guess.having("count")
    if not counts:
        return
    votes = np.nan_to_num(np.column_stack([col.numbers for col in counts]))
    classes = pd.Index([spelled(counted_label(col.name)).casefold() for col in counts])
    for column in (col for col in guess.having("label") if not guess.is_given(col) and classes.is_unique):
        cells = pd.Index([spelled(text).casefold() for text in column.sample.texts()])
        place = classes.get_indexer(cells)
        if is_named := (place >= 0).mean() > 0.5:
            wins = votes[np.arange(len(place)), place] == votes.max(axis=1)
        if is_named and not wins[place >= 0].all() and not guess.having("gold"):
            guess.assign([column], "gold", "It holds one label for each item, beside the counts of votes.")
            guess.tell(
                "plain-gold", f"{quoted(column.name)} was taken for gold", answer("Leave it out", ignore=[column])
            )
        elif not words.names_model(column.header):
            guess.assign([column], "ignore", "The counts are the votes; it names their winner, or something else.")
            other = answer("Take it for gold", gold=[column])
            guess.tell("spare-column", f"{quoted(column.name)} was left out beside the counts of votes", other)


def other_spellings(guess: Guess) -> None:
    """`pos` beside `Positive`, or 0 and 1 that go with two words: the same labels, and so no filter."""
    labels = [col for col in guess.label_columns if 1 < len(col.texts) <= _MOST_COLUMNS]
    if not labels or guess.having("who", "token", "count"):
        return
    for column in guess.open(lambda col: col.categorical and 1 < len(col.texts) <= len(labels[0].texts) + 1):
        if has(column.header, words.SLICE, words.ID):
            continue
        meant = _by_spelling(column, labels) or _by_company(column, labels)
        if not meant:
            continue
        if len(guess.label_columns) == 1 and (guess.owner or "annotator") == "annotator" and not guess.having("gold"):
            guess.assign([column], "label", "It holds the same labels in another spelling.")
            continue
        guess.assign([column], "ignore", "It seems to hold the labels in another spelling.")
        pairs = first_few((f"{old} → {new}" for old, new in meant.items()), most=8)
        text = f"{quoted(column.name)} was left out, but seems to hold the labels in another spelling: {pairs}"
        merge = replace(answer("Merge the spellings and read it", label=[column]), rename=tuple(meant.items()))
        guess.doubt("other-spelling", text, merge)


def _by_spelling(column: Profile, labels: Sequence[Profile]) -> dict[str, str]:
    """Each cell begins exactly one of the labels, or is begun by it."""
    known = {text.casefold(): text for col in reversed(labels) for text in col.texts}
    meant = {}
    for text in column.texts:
        own = text.casefold().rstrip(".")
        if len(found := [label for key, label in known.items() if key.startswith(own) or own.startswith(key)]) != 1:
            return {}
        meant[text] = found[0]
    return {} if column.numeric or len(set(meant.values())) < 2 else meant


def _by_company(column: Profile, labels: Sequence[Profile]) -> dict[str, str]:
    """Each cell stands for another label, and goes with it about as well as the sources go with each other."""
    if len(column.texts) != len(labels[0].texts):
        return {}
    pairs = pd.crosstab(np.array(column.sample.texts()), np.array(labels[0].sample.texts()))
    pairs = pairs.drop(index="", columns="", errors="ignore")
    total = pairs.to_numpy().sum()
    if total < 2 * _FEWEST_ROWS or len(pairs) != pairs.shape[1] or not (meant := pairs.idxmax(axis=1)).is_unique:
        return {}
    chance = pairs.sum(axis=1).to_numpy() @ pairs.sum()[meant].to_numpy() / total**2
    kappa = (pairs.max(axis=1).sum() / total - chance) / (1 - chance)
    usual = np.nan_to_num(_kappas(_coded(labels[:2]))[0, -1], nan=1)
    enough = max(min(0.5, 0.7 * usual), 0.3, 3 / total**0.5)
    return {old: new for old, new in meant.items() if old != new} if kappa > enough else {}


def _leave_out(guess: Guess, columns: Sequence[Profile], said: str, reason: str) -> None:
    guess.assign(columns, "ignore", reason)
    guess.doubt("spare-column", f"{names(columns)} was left out: it {said}", answer("Read it as labels", label=columns))


def _coded(columns: Sequence[Profile]) -> Floats:
    """The sample's rows by these columns, with one number for each label whatever its case, and NaN for none."""
    known: dict[str, int] = {}
    coded = []
    for column in columns:
        cells = column.sample.distinct
        codes = [
            known.setdefault(spelled(text).casefold(), len(known)) if text in column.texts else np.nan
            for text in cells.names.tolist()
        ]
        coded.append(np.array([*codes, np.nan])[cells.codes])
    return np.column_stack(coded)
