"""Guess each column's role. The rules run in order, and each only sees the columns that are still open."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from functools import partial

from evalcore.phrases import quoted
from evalcore.reading import words
from evalcore.reading.detect import id_rules, kind_rules, label_rules, number_rules, span_rules, spare_rules, who_rules
from evalcore.reading.detect.guess import Guess, answer, names
from evalcore.reading.plan import KINDS, ColumnPlan, Overrides
from evalcore.reading.profile import Profile, joint_codes, profiles_of
from evalcore.reading.table import Table
from evalcore.reading.words import has, only
from evalcore.study.data import SourceKind
from evalcore.study.notes import Note

SOLE_ROLES = frozenset({"item", "who", "text", "token", "gold", "sentence", "group"})
"""Once the user gives one of these to a column, a format or a plan no longer gives it to another."""
_MOST_SLICE_VALUES = 200
_FEWEST_TO_BIN = 25


def guess_roles(
    table: Table, given: Mapping[str, str], said: Overrides, preferred_id: str | None, zone: SourceKind | None
) -> tuple[tuple[ColumnPlan, ...], tuple[Note, ...]]:
    """A reading of every column, in the table's order, and notes on what is in doubt."""
    owner = zone or words.kind_of_file(table.name) or ("model" if words.names_model(words.stem(table.name)) else None)
    profiles = profiles_of(table, said.label_separator, said.rename)
    guess = Guess(table, profiles, said.map is not None, preferred_id, said.extract is not None, owner)
    chosen = set(given.values())
    other_labels = "label" in chosen or (table.kind == "CoNLL-U" and not chosen.isdisjoint(KINDS))
    for name, (role, reason) in table.known.items():
        if role == "label" and other_labels:
            role, reason = "ignore", "Another column was chosen."
        if name in table.columns and role not in SOLE_ROLES & chosen:
            guess.readings[name] = ColumnPlan(name, role, reason, "format")
    for name, role in given.items():
        guess.readings[name] = ColumnPlan(name, role, "You chose this.", "user")
    for rule in SPAN_RULES if span_rules.found_spans(guess) else RULES:
        rule(guess)
    return tuple(guess.readings[name] for name in table.columns), tuple(filter(partial(_stands, guess), guess.notes))


def _stands(guess: Guess, note: Note) -> bool:
    """A later rule may have taken the very reading that a note offers."""
    offered = (other.roles for other in note.fields.get("answers", ()) if other.roles)
    return not any(all(guess.readings[name].role == role for name, role in roles) for roles in offered)


def empty_columns(guess: Guess) -> None:
    empty = guess.open(lambda column: not column.texts)
    guess.assign(empty, "ignore", "It is empty.")
    if silent := [column for column in empty if words.kind_named(column.header, surely=True)]:
        guess.warn("empty-source", f"has no labels in {names(silent)}, which was left out")


def folds_and_repeats(guess: Guess) -> None:
    def is_fold(column: Profile) -> bool:
        if len(column.texts) > 1 and column.share(re.compile(r"(?i)fold[ _-]?\d+([ ._-]*rep\w*\d+)?").fullmatch) == 1:
            return True
        if only(column.header, frozenset({"split"})):
            return column.numeric
        return has(column.header, words.FOLD) and only(column.header, words.FOLD, words.ID_SUFFIX, frozenset("k"))

    if not guess.having("fold"):
        guess.assign(guess.open(is_fold)[:1], "fold", "Its name or its values say that it holds folds.")
    if not guess.having("repeat"):
        kinds = words.REPEAT | words.MAYBE_REPEAT
        named = guess.open(lambda column: has(column.header, kinds) and only(column.header, kinds, words.ID_SUFFIX))
        ids = guess.open(lambda column: only(column.header, words.ID))
        if named and named[0].categorical and not any(column.distinctness == 1 for column in ids):
            guess.assign(named[:1], "repeat", "Its name says that it tells repeats apart.")


def bookkeeping(guess: Guess) -> None:
    """Timestamps, comments, totals and the like are decoys, even when named after an annotator or a model."""
    for column in guess.open(lambda column: words.slug(column.header) != guess.preferred_id):
        header = column.header
        flag = set(column.labels) <= {"0", "1", "true", "false", "yes", "no"}
        if (
            header.startswith("gold_")
            and header[5:] in ("source", "votes", "support")
            and "gold" in guess.table.columns
        ):
            guess.assign([column], "ignore", "It says where the gold label came from.")
        elif column.dates and not has(header, words.ID):
            guess.assign([column], "ignore", "It holds dates or times.")
        elif (
            flag
            and has(header, frozenset({"correct", "right", "wrong"}))
            and not has(header, words.LABEL, words.MAYBE_LABEL)
        ):
            others = guess.open(lambda other: not has(other.header, words.ID) and not other.prose)
            if len(others) != 2 or guess.label_columns or others[0].within(others[1:]) < 1:
                guess.assign([column], "ignore", "It says whether a label is right.")
            elif others[0] is column:  # Gold comes before the prediction, and a verdict on it comes after.
                text = f"{quoted(column.name)} was taken for gold, but may only say which predictions are right"
                guess.doubt("correct-flag", text, answer("Leave it out", ignore=[column]))
            else:
                guess.assign([column], "ignore", "It says whether a label is right.")
                text = f"{quoted(column.name)} was left out, as it seems to say which predictions are right"
                guess.doubt("correct-flag", text, answer("Take it for gold", gold=[column]))
        elif has(header, words.BOOKKEEPING) and not _may_be_content(guess, column):
            guess.assign([column], "ignore", "Its name says that it is a remark, a time or a summary.")


def _may_be_content(guess: Guess, column: Profile) -> bool:
    """`comment_id` is an id, and a `comment` in every row is what was labelled. `error_label` holds labels, as do
    `pred_error` beside `gold_error`, and `status` when there is nothing else."""
    header = column.header
    if words.words_in(header)[-1] in words.ID | words.LABEL - {"rating"} and not has(header, words.SUMMARY):
        return True
    if has(header, frozenset({"comment"})) and only(header, frozenset({"comment", "text"})):
        full = column.texts.total() == len(column.sample)
        return full and not guess.open(lambda other: other is not column and only(other.header, words.TEXT))
    if not column.categorical or column.fractional or column.prose:
        return False
    topics = set(words.words_in(header)) & words.BOOKKEEPING
    if has(header, words.GOLD, words.MODEL):
        golds = (col for col in guess.columns if has(col.header, words.GOLD))
        return topics == {"status"} or any(topics <= set(words.words_in(col.header)) for col in golds)
    rest = [col for col in guess.columns if col.named and not has(col.header, words.ID, words.TEXT)]
    full = column.texts.total() == len(column.sample) and column.variety < 1
    return full and not guess.table.unnamed and all(col is column or col.is_named_like(column) for col in rest)


def tokens(guess: Guess) -> None:
    """`token` says so; `word` and a first column without a header need sentences or tags beside them."""
    if guess.having("token"):
        return
    sentences = guess.table.blocks is not None or bool(guess.open(_names_sentence))
    tagged = any(column.share(words.is_tag) > 0.02 for column in guess.open()[1:])
    ids = guess.having("item") or guess.open(lambda column: only(column.header, words.ID) and not _restarts(column))
    for column in guess.open(lambda column: only(column.header, words.TOKEN, frozenset({"text"})) and not column.prose):
        sure = has(column.header, frozenset({"token", "tokens", "tok"})) and not column.numeric
        in_order = bool(ids) and ids[0].counts_rows and (sure or tagged)
        if guess.having("item") or (
            ids and not (sentences or in_order or (sure and ids[0].distinctness == 1 and tagged))
        ):
            continue
        if sure or (has(column.header, words.TOKEN) and (sentences or tagged)) or (sentences and tagged):
            guess.assign([column], "token", "Its name says that it holds the words of a text.")
            return
    if len(guess.table.unnamed) < len(guess.columns) or guess.having("item"):
        return
    candidates = guess.open(lambda column: not column.numeric)
    if not candidates or candidates[0] is guess.columns[-1]:
        return
    first, rest = candidates[0], guess.columns[guess.columns.index(candidates[0]) + 1 :]
    like_ids = first.share(re.compile(r"\d").search) > 0.8
    like_tags = first.within(rest) >= 0.5 or first.share(words.is_tag) > 0.5
    if first.share(lambda text: " " in text) < 0.1 and not like_ids and not like_tags:
        running = (
            guess.table.blocks is not None and guess.table.blocks[-1] - guess.table.blocks[0] >= len(guess.table) / 200
        )
        if tagged or running or (first.variety < 0.8 and not {".", ","}.isdisjoint(first.texts)):
            guess.assign([first], "token", "It holds single words, with tags beside them.")


def _names_sentence(column: Profile) -> bool:
    return has(column.header, words.SENTENCE) and only(column.header, words.SENTENCE, words.ID_SUFFIX)


def _restarts(column: Profile) -> bool:
    return column.numeric and column.variety < 0.5 and len(column.texts) < 300


def sentences(guess: Guess) -> None:
    if not guess.having("token"):
        return
    if not guess.having("sentence"):
        named = sorted(guess.open(_names_sentence), key=lambda column: column.prose)
        guess.assign(named[:1], "sentence", "Its name says that it tells the tokens' sentences apart.")
    if not guess.having("group"):
        named = guess.open(
            lambda column: has(column.header, words.GROUP) and only(column.header, words.GROUP, words.ID_SUFFIX)
        )
        guess.assign(named[:1], "group", "Its name says that it holds documents.")
    before = guess.columns[: guess.columns.index(guess.having("token")[0])]
    counting = guess.open(
        lambda column: only(column.header, words.ID, words.TOKEN) or (not column.named and column in before)
    )
    guess.assign(counting, "ignore", "Tokens are matched by their text, not by a number.")


def text_by_name(guess: Guess) -> None:
    if not guess.having("text", "token"):
        named = guess.open(
            lambda column: (
                id_rules.names_text(column)
                and (
                    only(column.header, words.TEXT)
                    or not column.categorical
                    or column.prose
                    or only(column.header, words.TOKEN)
                )
            )
        )
        named.sort(key=lambda column: (not has(column.header, frozenset({"text"})), not has(column.header, words.TEXT)))
        guess.assign(named[:1], "text", "Its name says that it holds what was labelled.")


def groups(guess: Guess) -> None:
    def is_group(column: Profile) -> bool:
        named = has(column.header, words.GROUP) and only(column.header, words.GROUP, words.ID_SUFFIX)
        return named and column.distinctness < 1

    if not guess.having("group"):
        guess.assign(guess.open(is_group)[:1], "group", "Its name says that its items belong together.")


def text_by_values(guess: Guess) -> None:
    if not guess.having("text", "token"):
        prose = guess.open(lambda column: column.prose and 2 * column.texts.total() > len(column.sample))
        longest = sorted(prose, key=lambda column: -sum(map(len, column.texts)))
        guess.assign(longest[:1], "text", "It holds running text.")


def slices(guess: Guess) -> None:
    """What is left serves as a filter if it has few values or holds a measure, and one for each item."""
    items = [column.cells for column in guess.having("item")]
    n_items = joint_codes(items)[1] if items and guess.having("who", "repeat") and guess.open() else None
    for column in guess.open():
        few = column.categorical and 1 < len(column.texts) <= _MOST_SLICE_VALUES and column.variety < 1
        few = few and not column.fractional
        if not few and not _is_measure(column):
            guess.assign([column], "ignore", "It fits no role: it has one value only, or too many to filter by.")
        elif n_items is not None and joint_codes([*items, column.cells])[1] > n_items:
            guess.assign([column], "ignore", "It varies within an item, so it cannot filter items.")
        else:
            reason = "It has few values, and they are not the labels." if few else "It holds numbers, to slice in bins."
            guess.assign([column], "slice", reason)


def _is_measure(column: Profile) -> bool:
    """Numbers such as an age or a price, and not those that name or count the rows."""
    varied = column.numeric and column.named and len(column.texts) > 1 and len(column.cells) >= _FEWEST_TO_BIN
    return varied and not column.counts_rows and not has(column.header, words.ID)


RULES: tuple[Callable[[Guess], None], ...] = (
    empty_columns,
    id_rules.index_column,
    folds_and_repeats,
    number_rules.vote_counts,
    number_rules.class_probabilities,
    bookkeeping,
    tokens,
    sentences,
    number_rules.single_scores,
    who_rules.who_by_name,
    id_rules.ids_by_name,
    id_rules.ids_within_groups,
    id_rules.questions_in_rows,
    id_rules.leading_numbers,
    spare_rules.came_with_the_task,
    kind_rules.replies,
    text_by_name,
    number_rules.confidences,
    kind_rules.named_slots,
    kind_rules.recodings,
    kind_rules.one_question,
    label_rules.labels_by_name,
    label_rules.tags_without_header,
    who_rules.long_by_values,
    groups,
    label_rules.labels_by_values,
    kind_rules.replies_as_models,
    who_rules.one_label_when_long,
    label_rules.other_coding,
    kind_rules.actual_beside_expected,
    kind_rules.one_gold,
    kind_rules.target_of_an_output,
    kind_rules.label_beside_named_sources,
    spare_rules.labels_beside_counts,
    spare_rules.copies_of_gold,
    spare_rules.derived_columns,
    spare_rules.unrelated_columns,
    spare_rules.ticks_as_sources,
    number_rules.scores_of_models,
    text_by_values,
    id_rules.ids_by_values,
    who_rules.transposed,
    label_rules.passed_over,
    spare_rules.other_spellings,
    slices,
)
SPAN_RULES = (empty_columns, span_rules.about_documents, folds_and_repeats, groups, bookkeeping, slices)
