"""The rules that find labels. A label column has few values, and shares them with the others."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from evalcore.reading import words
from evalcore.reading.detect.guess import Guess, answer, names
from evalcore.reading.profile import Profile
from evalcore.reading.words import has, only

_FEW_ROWS = 12
_VAGUE = frozenset({"class"})
_FLAGS = frozenset({"0", "1", "yes", "no", "true", "false"})
_MEDIA = frozenset({"image", "img", "audio", "video", "url", "file", "filename", "path"})
_FAVOURED = ("label", "upos", "ner", "tag", "class", "answer", "response", "choice", "rating")


def shares(column: Profile, others: Sequence[Profile]) -> bool:
    """Whether a column's values are mostly those of the others. Numbers coincide easily, so they must do so more."""
    least = 0.8 if column.numeric and column.texts.total() >= 30 else 0.5
    if not others:
        return False
    used = max(other.within([column]) for other in others)
    return column.within(others) >= least or (not column.numeric and column.within(others) >= 0.25 and used >= 0.9)


def _goes_with(column: Profile, others: Sequence[Profile]) -> bool:
    """A few rows show too few labels to share most of them, and fine ratings may share none."""
    if shares(column, others) or any(len(other.texts) > 2 and column.tracks(other) for other in others[:3]):
        return True
    if len(column.sample) > _FEW_ROWS or column.prose or column.fractional or has(column.header, words.SLICE):
        return False
    if any(map(column.is_named_like, others)):
        return True
    seen = max((column.agreement(other)[0] for other in others), default=0)
    return seen > 0.3 if column.numeric else column.within(others) >= 0.2


def names_labels(column: Profile) -> bool:
    header = column.header
    return bool(words.kind_named(header)) or has(header, words.LABEL) or only(header, words.MAYBE_LABEL)


def labels_by_name(guess: Guess) -> None:
    """Names tell, provided that the values look like labels."""
    named = guess.open(lambda col: names_labels(col) and not has(col.header, words.AGGREGATE))
    named = [col for col in named if not (col.prose and len(col.texts) > 12) or _is_plain(col)]
    sure = [col for col in named if _is_plain(col) and words.kind_named(col.header, surely=True)]
    if guess.having("gold"):
        displaced = [col for col in named if words.kind_named(col.header) == "gold"]
        guess.assign(displaced, "ignore", "Another column was chosen as gold.")
        named, sure = ([col for col in some if col not in displaced] for some in (named, sure))
    core = [*guess.label_columns, *sure]
    if not core and named:
        core = [min(named, key=lambda col: (-sum(shares(other, [col]) for other in named), preference(col)))]
    chosen = [col for col in named if col in core or shares(col, core) or any(map(col.tracks, core[:3]))]
    if len(chosen) == 1 and not guess.label_columns and (panel := _panel_beside(guess, chosen[0])):
        guess.assign(panel, "label", "It shares its values with the other labels.")
        text = f"the labels were taken from {names(panel)}, who agree, and not from {names(chosen)}"
        guess.doubt("describes-item", text, answer(f"Read {names(chosen)} instead", label=chosen, ignore=panel))
        return
    rest = [col for col in named if col not in chosen]
    if len({*core, *chosen}) == 1:  # `gold,system` and `label,output` compare, even with no label in common.
        partners = [col for col in rest if words.kind_named(col.header) or has(col.header, words.LABEL)]
        kind = words.kind_named(core[0].header)
        chosen += [col for col in partners if kind == "model" or (kind == "gold" and len(guess.open()) <= 2)][:1]
    for column in chosen:
        kind = words.kind_named(column.header)
        whose = {"gold": "gold", "model": "a model's", "annotator": "an annotator's"}.get(kind or "")
        guess.assign(
            [column],
            kind or "label",
            f"Its name says that its labels are {whose}." if whose else "Its name says that it holds labels.",
        )
    rivals = [col for col in rest if col not in chosen and col.categorical and len(col.texts) > 1]
    if rivals and len(guess.label_columns) == 1 and not guess.having("gold"):
        _doubt_labels(guess, guess.label_columns, rivals, each=True)
    elif strays := [col for col in rivals if words.kind_named(col.name, surely=True)]:
        text = f"{names(strays)} was left out, as its values are not the labels"
        guess.doubt("other-values", text, answer("Read it as labels", label=strays))


def _doubt_labels(guess: Guess, chosen: list[Profile], rivals: list[Profile], *, each: bool = False) -> None:
    groups = [[col] for col in rivals[:2]] if each else [rivals]
    others = (answer(f"Read {names(group)} instead", label=group, ignore=chosen) for group in groups)
    guess.doubt("which-labels", f"the labels were taken from {names(chosen)}, not from {names(rivals)}", *others)


def _panel_beside(guess: Guess, column: Profile) -> list[Profile]:
    """In `category,alice,bob` the two who agree hold the labels, and `category` describes the item."""
    if guess.having("who", "token") or not only(column.header, words.MAYBE_LABEL, _VAGUE):
        return []
    pool = guess.open(lambda col: col.categorical and not has(col.header, words.SLICE, words.ID, words.AGGREGATE))
    pool = [col for col in pool if col is not column and len(col.texts) > 1][:40]
    if any(shares(col, [column]) and col.agreement(column)[0] > 0.3 for col in pool):
        return []
    pairs = ((pair, *pair[0].agreement(pair[1])) for pair in pairwise(pool))
    agreed = [pair for pair, seen, chance in pairs if seen - chance > 0.2 * (1 - chance)]
    return [col for col in pool if any(col in pair for pair in agreed)]


def _is_plain(column: Profile) -> bool:
    """`rater_2`, `y_pred` and `pred_bert` can only be labels; `annotator_age` and `gold_text` need their values."""
    kinds = (words.GOLD, words.MODEL, words.ANNOTATOR, words.LABEL, words.MAYBE_LABEL, words.MODEL_NAMES)
    parts = words.words_in(column.header)
    if has(column.header, frozenset({"pred", "prediction", "predicted"})) and not column.prose:
        return True
    return all(
        len(word) == 1 or word.isdigit() or word == "ground" or any(word in kind for kind in kinds) for word in parts
    )


def preference(column: Profile) -> tuple[bool, bool, int]:
    rank = next((at for at, word in enumerate(_FAVOURED) if word in words.words_in(column.header)), len(_FAVOURED))
    return not column.categorical, not words.is_generic(column.header), rank


def tags_without_header(guess: Guess) -> None:
    """As for conlleval, the last two columns are gold and the prediction, if they are tags of one kind."""
    tags = guess.open(lambda column: not column.named)
    if not guess.having("token") or not tags or len(guess.table.unnamed) < len(guess.columns):
        return
    if not guess.label_columns:
        before, last = tags[-2] if len(tags) > 1 else None, tags[-1]
        common = len(before.labels.keys() & last.labels.keys() - {"o"}) if before else 0
        if before and (
            guess.mapped
            or (_tagset(before) or "") == _tagset(last)
            or (3 * common >= min(len(before.labels), len(last.labels)) - 1 and shares(last, [before]))
        ):
            guess.assign([before], "gold", "Without a header, the last two columns are gold and the prediction.")
            guess.assign([last], "model", "Without a header, the last two columns are gold and the prediction.")
            text = f"which has no header, column {before.name} was taken for gold and column {last.name} for the "
            other = answer("Exchange them", gold=[last], model=[before])
            guess.tell("last-two-tags", text + "prediction, as conlleval does", other)
        else:
            guess.assign([last], "label", "It is the last column of tags.")
            if before:
                text = f"only the last column was read, as column {before.name} holds other tags"
                guess.doubt("last-tags", text, answer("Take that for gold", gold=[before]))
    guess.assign(guess.open(), "ignore", "Only the last tags of a file without a header are read.")


def _tagset(column: Profile) -> str | None:
    return next((name for name, tags in words.TAGSETS.items() if column.share(tags.fullmatch) > 0.97), None)


def labels_by_values(guess: Guess) -> None:
    """Columns that share the named labels; failing any, the largest set of columns that share values."""
    pool = guess.open(lambda col: bool(col.texts) and not col.dates and not has(col.header, words.AGGREGATE))
    core = guess.label_columns
    if core:
        pool = [col for col in pool if len(col.texts) > 1 or not col.numeric or len(col.cells) < 30]
        near = [col for col in pool if _goes_with(col, core)]
        pool = [col for col in pool if col in near or (len(col.sample) <= _FEW_ROWS and _goes_with(col, near[:20]))]
        decoys = [col for col in pool if _is_decoy(col, core) or _is_feature(guess, col, pool)]
        found = [col for col in pool if col not in decoys]
        if decoys:
            text = f"{names(decoys)} uses the same values as the labels, but was not read as labels"
            guess.doubt("same-values", text, answer("Read it as labels", label=decoys))
        if found and any(map(guess.is_given, core)):
            text = f"{names(found)} also holds labels, and was read too"
            guess.tell("also-read", text, answer("Leave it out", ignore=found))
    elif guess.having("count", "probability"):
        found = []
    else:
        found = _best_cluster(guess, pool)
        found = [] if len(found) == 1 and guess.having("reply") else found
    guess.assign(
        found,
        "label",
        "It shares its values with the other labels." if core or len(found) > 1 else "It has few values, as labels do.",
    )
    summaries = guess.open(lambda col: has(col.header, words.AGGREGATE))
    people = [col for col in guess.having("label", "annotator") if not words.names_model(col.header)]
    if guess.having("gold") and len(guess.label_columns) > 1 and not people and not guess.having("who", "count"):
        baselines = [col for col in summaries if shares(col, guess.label_columns)]
        guess.assign(baselines, "label", "It stands among models, and there are no votes for it to sum up.")
    elif len(guess.label_columns) > 1 or guess.having("who", "count", "annotator"):
        guess.assign(summaries, "ignore", "Its name says that it sums up the other labels.")
    else:
        guess.assign(summaries[:1], "gold", "It holds agreed labels, and the votes are not in the file.")


def _is_decoy(column: Profile, core: Sequence[Profile]) -> bool:
    """A flag or a grade can have the labels' numbers. Its name, or its bearing no relation to them, gives it away."""
    if has(column.header, words.SLICE, words.COUNT, words.ID):
        return column.numeric or set(column.labels) <= {"yes", "no", "true", "false"}
    if not column.numeric or len(core) < 2 or column.texts.total() < 50 or has(column.header, words.MODEL_NAMES):
        return False
    margin = 2 / column.texts.total() ** 0.5
    return all(seen - chance < margin / 2 for seen, chance in map(column.agreement, core[:5]))


def _is_feature(guess: Guess, column: Profile, pool: list[Profile]) -> bool:
    """Beside gold and the one prediction, a flag or a count that is no better than chance is the model's input."""
    golds, models = guess.having("gold"), guess.having("model")
    if len(models) != 1 or not words.is_generic(models[0].header):
        return False
    if len(column.header) < 3 or words.names_model(column.header) or any(map(str.isdigit, column.header)):
        return False

    def beats_chance(col: Profile) -> bool:
        seen, chance = col.agreement((golds or models)[0])
        return seen > chance

    has_gold = bool(golds or guess.having("label")) or any(map(beats_chance, pool[:20]))
    return has_gold and (column.numeric or column.labels.keys() <= _FLAGS) and not beats_chance(column)


def _best_cluster(guess: Guess, pool: list[Profile]) -> list[Profile]:
    plain = [col for col in pool if not has(col.header, words.SLICE, words.ID, _MEDIA)] or pool
    clusters: list[list[Profile]] = []
    for column in sorted(plain, key=lambda col: -len(col.texts) if col.categorical else 0):
        home = next((some for some in clusters if _goes_with(column, some[:20]) and _alike(column, some[0])), None)
        if home is None:
            clusters.append(home := [])
        home.append(column)
    last_resort = clusters[-1:] if len(plain) <= 2 else []
    clusters = [some for some in clusters if len(some) > 1 or some[0].categorical] or last_resort

    def promise(some: list[Profile]) -> tuple[object, ...]:
        first = some[0]
        repeats = first.variety < 1 or len(some) > 1
        return (
            min(len(some), 2),
            len(first.texts) > 1,
            repeats,
            not first.numeric,
            len(some),
            guess.columns.index(first),
        )

    if not clusters:
        return []
    best, *others = sorted(clusters, key=promise, reverse=True)
    if rivals := [col for some in others if promise(some)[:3] == promise(best)[:3] for col in some]:
        _doubt_labels(guess, best, rivals, each=len(best) == 1)
    return best


def _alike(column: Profile, other: Profile) -> bool:
    return column.categorical == other.categorical or column.agreement(other)[0] > 0.2 or column.tracks(other)


def other_coding(guess: Guess) -> None:
    """Beside gold, `bert` is a model even if it writes 0 and 1 for words."""
    if not guess.having("gold") or guess.having("who", "token", "count"):
        return
    rest = guess.open(lambda col: col.categorical and not col.fractional and len(col.texts) > 1)
    named = [col for col in rest if words.names_model(col.header) and _is_plain(col)]
    guess.assign(named, "label", "It can only be compared with gold, though it has other values.")


def passed_over(guess: Guess) -> None:
    """A name can rule a column out, as `mean_teacher` does; if it is full of the labels' words, say so."""
    if not guess.label_columns or guess.having("token"):
        return
    spare = [col for col in guess.having("ignore") if has(col.header, words.BOOKKEEPING)]
    spare = [col for col in spare if not guess.is_given(col) and col.name not in guess.table.known]
    spare += guess.open(lambda col: has(col.header, words.ID))
    spare = [col for col in spare if not col.numeric or _rates_alike(col, guess.label_columns)]
    if full := [col for col in spare if col.within(guess.label_columns) > 0.9 and col.labels.keys() - _FLAGS]:
        text = f"{names(full)} was left out because of its name, but holds labels"
        guess.doubt("passed-over", text, answer("Read it as labels", label=full))


def _rates_alike(column: Profile, labels: Sequence[Profile]) -> bool:
    """Numbers are labels' words by accident, so they must also agree with a label column, and not as a plain mean."""
    summary = only(column.header, words.BOOKKEEPING, words.LABEL, words.MAYBE_LABEL)
    return not summary and any(seen > max(chance + 0.2, 0.5) for seen, chance in map(column.agreement, labels[:5]))
