"""From joined files to a study: one vocabulary, then gold, judgments and predictions over the items."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pandas as pd

from evalcore.arrays import ABSENT, BLANK, Floats, Ints
from evalcore.phrases import counted, first_few, listed, quoted
from evalcore.reading.build import probabilities
from evalcore.reading import words
from evalcore.reading.build.context import context_of
from evalcore.reading.build.context import folds_over
from evalcore.reading.file import FileReading
from evalcore.reading.build.join import Joined
from evalcore.reading.build.duplicates import Repeats
from evalcore.reading.build.duplicates import check_labels_shared
from evalcore.reading.build.duplicates import check_single_tags
from evalcore.reading.build.duplicates import entities_unscored
from evalcore.reading.build.duplicates import names_alike
from evalcore.reading.build.duplicates import spread
from evalcore.reading.build.members import Member
from evalcore.reading.detect.number_rules import counted_label
from evalcore.reading.build.pieces import Piece
from evalcore.reading.build.pieces import fold_in_name
from evalcore.reading.build.pieces import natural
from evalcore.reading.build.pieces import short_name
from evalcore.reading.build.realign import stack
from evalcore.reading.sources import SourceReading
from evalcore.study.notes import InputError
from evalcore.study.notes import Note
from evalcore.study.spelling import members_of
from evalcore.study.spelling import spelled
from evalcore.study.data import Judgments
from evalcore.study.data import Probabilities
from evalcore.study.data import Source
from evalcore.study.data import Study
from evalcore.study.vocabulary import Rules
from evalcore.study.vocabulary import Tally
from evalcore.study.vocabulary import build_vocabulary
from evalcore.study.vocabulary import check_distinct

Place = tuple[FileReading, str]


def tallies_of(files: Sequence[FileReading]) -> dict[Place, Tally]:
    """The distinct cells of every column of labels, and the labels that name columns of counts."""
    tallies = {}
    for file in files:
        parties = defaultdict(set)
        for source in file.sources:
            parties[source.column].add(source.party)
        for name, whose in parties.items():
            if name is not None:
                cells = file.table.columns[name]
                title = name if len(files) == 1 and name not in file.table.unnamed else f"{file.name}: {name}"
                check_distinct(title, cells.distinct.names)
                party = whose.pop() if len(whose) == 1 else None
                tallies[file, name] = Tally(title, cells.distinct.names.tolist(), cells.counts.tolist(), party)
        for name in file.having("count"):
            tallies[file, name] = Tally(file.name, [counted_label(name)], [int(_votes(file, name).sum())], "annotator")
    return tallies


def _votes(file: FileReading, name: str) -> Ints:
    cells = file.table.columns[name]
    numbers = np.where(cells.where("", "NA", "NaN", "nan", "-", "."), 0, cells.numbers())
    if len(bad := np.flatnonzero(~((numbers >= 0) & (numbers < 1e9) & (numbers == np.round(numbers))))):
        raise InputError(
            f"Column {quoted(name)} of {quoted(file.name)} should count votes, but holds "
            f"{first_few(dict.fromkeys(cells.texts(bad[:100])))}. Give whole numbers of 0 or more, or another role."
        )
    return numbers.astype(np.int32)


class Assembly:
    def __init__(self, joined: Joined, members: list[Member], rules: Rules) -> None:
        self.joined, self.members, self.n = joined, members, len(joined.items)
        self.notes: list[Note] = []
        self.repeats = Repeats()
        tallies = tallies_of(joined.files)
        if not rules.tags:
            check_single_tags(list(tallies.values()))
        self.classes = self._class_names(tallies, rules)
        for (file, headers), names in self.classes.items():
            if names:
                tallies[file, "\n".join(headers)] = Tally(file.name, names, [0] * len(names), "model")
        self.vocabulary = build_vocabulary(list(tallies.values()), rules)
        self.tables = dict(zip(tallies, self.vocabulary.tables, strict=True))
        if not rules.tags:
            check_labels_shared(list(tallies.values()), self.vocabulary)
            self.notes += entities_unscored(self.vocabulary.space.labels)

    def study(self) -> Study:
        gold, judgments = self.gold, self._judgments()
        outputs = [(at, one) for at, one in enumerate(self.members) if one.party in ("model", None)]
        sources = {member: self._sources(member, place) for place, member in outputs}
        # Whoever takes the first undecided source for gold should not get one that seems a model.
        undecided = sorted(
            (one for one in sources if one.party is None),
            key=lambda one: words.has(one.name, words.MODEL_NAMES) or bool(one.source.probabilities),
        )
        context, context_notes = context_of(self.joined)
        self.notes += names_alike(judgments.annotators)
        return Study(
            items=self.joined.items,
            space=self.vocabulary.space,
            gold=gold,
            judgments=judgments,
            predictions=tuple(source for one in sources if one.party == "model" for source in sources[one]),
            undecided=tuple(source for one in undecided for source in sources[one]),
            tokens=self.joined.tokens,
            text=context.text,
            group=context.group,
            folds=context.folds,
            slices=context.slices,
            notes=(*self.vocabulary.notes, *self.repeats.notes(self.joined.items), *self.notes, *context_notes),
        )

    def _class_names(
        self, tallies: Mapping[Place, Tally], rules: Rules
    ) -> dict[tuple[FileReading, tuple[str, ...]], list[str] | None]:
        families = {
            (file, source.probabilities)
            for file in self.joined.files
            for source in file.sources
            if source.probabilities
        }
        if not families:
            return {}
        cells = {cell for tally in tallies.values() for cell in tally.cells[:10_000]}
        known = sorted({label for cell in cells for label in members_of(cell, rules.separator) or ()})
        known += [*map(spelled, rules.labels), *rules.names.values(), *(spelled(new) for _, new in rules.rename)]
        return {
            family: probabilities.class_names(family[1], known) for family in sorted(families, key=lambda one: one[1])
        }

    def _codes(self, piece: Piece, source: SourceReading) -> Ints:
        """A source's label in each row of a piece."""
        assert source.column is not None
        cells = piece.file.table.columns[source.column].distinct.codes
        if len(piece.file.table.columns) == 1 and not isinstance(piece.rows, slice):
            cells = np.append(cells, ABSENT)  # For the blank lines at the end.
        return self.tables[piece.file, source.column].take(cells[piece.rows])

    def _labelled(self, piece: Piece, source: SourceReading) -> tuple[Ints, Ints]:
        """The items that a person labelled in a piece, and the labels."""
        if source.column is None:
            raise InputError(f"{quoted(source.name)} holds only probabilities, so it can only be a model.")
        item, codes = piece.item, self._codes(piece, source)
        if piece.realignment is not None:
            self.notes += piece.realignment.notes
            item, codes = np.arange(self.n, dtype=np.int32), piece.realignment.source(Source("", codes)).codes
        labelled = codes >= 0
        return (item, codes) if labelled.all() else (item[labelled], codes[labelled])

    @cached_property
    def gold(self) -> Ints | None:
        members = [member for member in self.members if member.party == "gold"]
        if not members:
            return None
        gold = np.full(self.n, ABSENT, dtype=np.int32)
        for member in members:
            parts = [self._labelled(piece, source) for piece, source in member.parts]
            item, codes = (np.concatenate(some) if len(parts) > 1 else some[0] for some in zip(*parts, strict=True))
            clash, again = spread(item, codes, gold, once=len(parts) == 1 and member.pieces[0].once)
            if len(clash):
                raise self._two_golds(members[: members.index(member) + 1], clash)
            self.repeats.count_same("gold", again if len(members) == len(parts) == 1 else 0)
        return gold

    def _two_golds(self, members: list[Member], clash: Ints) -> InputError:
        files = list(dict.fromkeys(file for member in members for file in member.files))
        items = f"{counted(len(clash), 'item')}: {first_few(self.joined.items[clash[:3]], len(clash))}"
        if len(members) == 1:
            step = "Keep one label for each, or add the column that tells the rows apart with --role NAME=item."
        elif self.joined.by_order.isdisjoint(files):
            step = "Make them agree, or keep one as gold and give the others another role with --role."
        else:
            step = "The rows were paired by their order, which may differ: give the files an id that names each item."
        return InputError(
            f"Gold in {first_few(file.name for file in files)} has two different labels for {items}. {step}"
        )

    def _judgments(self) -> Judgments:
        people = [member for member in self.members if member.party == "annotator"]
        if tables := [file for file in self.joined.files if file.layout == "counts"]:
            if people:
                raise InputError(
                    f"{quoted(tables[0].name)} counts votes without saying who voted, so it cannot be combined with "
                    f"the labels of {first_few(one.name for one in people)}. Remove one, or change a role with --role."
                )
            return self._counts(tables)
        none = np.empty(0, dtype=np.int32)
        items, labels = [none], [none]
        for member in people:
            parts = [self._labelled(piece, source) for piece, source in member.parts]
            item, codes = (np.concatenate(some) if len(parts) > 1 else some[0] for some in zip(*parts, strict=True))
            if len(item) and (len(parts) > 1 or not member.pieces[0].once):
                item, codes = self.repeats.last_of(member.name, item, codes)
            items.append(item)
            labels.append(codes)
        annotator = np.repeat(np.arange(len(people), dtype=np.int32), [len(item) for item in items[1:]])
        return Judgments(
            np.concatenate(items), annotator, np.concatenate(labels), None, tuple(one.name for one in people)
        )

    def _counts(self, files: list[FileReading]) -> Judgments:
        rows = []
        for piece in (piece for file in files for piece in self.joined.pieces[file]):
            for name in piece.file.having("count"):
                votes, label = _votes(piece.file, name)[piece.rows], self.tables[piece.file, name][0]
                cast = (votes > 0) & (label >= 0) & (piece.item >= 0)
                rows.append(pd.DataFrame({"item": piece.item[cast], "label": label, "count": votes[cast]}))
        summed = pd.concat(rows).groupby(["item", "label"], as_index=False, sort=False).sum()
        item, label, count = (summed[name].to_numpy(dtype=np.int32) for name in ("item", "label", "count"))
        return Judgments(item, None, label, count)

    def _sources(self, member: Member, place: int) -> list[Source]:
        """A model, or an undecided source, in each of its repeats."""
        by_repeat = defaultdict(list)
        for piece, source in member.parts:
            by_repeat[piece.repeat].append((piece, self._over_rows(member, piece, source)))
        return [
            replace(
                self._over_items(member, by_repeat[repeat]), repeat=repeat if len(by_repeat) > 1 else "", place=place
            )
            for repeat in sorted(by_repeat, key=natural)
        ]

    def _over_rows(self, member: Member, piece: Piece, source: SourceReading) -> Source:
        codes = self._codes(piece, source) if source.column else None
        scores = self._probabilities(member.name, piece, source, codes) if source.probabilities else None
        if codes is None:
            if scores is None or self.vocabulary.space.sets is not None:
                raise probabilities.no_classes(member.name, source.probabilities, self.vocabulary.space.labels)
            codes, notes = probabilities.likeliest(member.name, scores.classes, scores.values)
            self.notes += notes
        return Source(member.name, codes, folds=piece.folds and piece.part(piece.folds), probabilities=scores)

    def _probabilities(
        self, name: str, piece: Piece, source: SourceReading, codes: Ints | None
    ) -> Probabilities | None:
        headers, places = source.probabilities, self.vocabulary.places
        values: Floats = np.column_stack([piece.file.table.columns[header].numbers()[piece.rows] for header in headers])
        values[np.isinf(values)] = np.sign(values[np.isinf(values)]) * 1e300
        names = self.classes[piece.file, headers]
        classes = np.array([places.get(spelled(label), ABSENT) for label in names or ()], dtype=np.int32)
        if len(headers) == 1 and self.vocabulary.space.sets is None:
            named = int(classes[0]) if names else None
            if found := probabilities.two_classes(name, headers[0], values[:, 0], named, codes, self._true_classes):
                self.notes += found[2]
                return Probabilities(found[0], found[1])
            if codes is None:
                return None
        if not names:
            self.notes.append(
                Note.info(f"Left out {quoted(headers[0])} of {quoted(name)}: one score only serves two classes.")
            )
            return None
        distinct = pd.unique(classes[classes >= 0])
        if len(distinct) < len(classes):  # Merged classes add up.
            values = np.column_stack([values[:, classes == code].sum(axis=1) for code in distinct] or [values[:, :0]])
        return Probabilities(distinct, values) if len(distinct) else None

    @cached_property
    def _true_classes(self) -> dict[int, str]:
        """The labels that people use, or else all of them."""
        used = {
            int(code)
            for member in self.members
            if member.party != "model"
            for piece, source in member.parts[:1]
            if source.column
            for code in self.tables[piece.file, source.column]
        } - {BLANK}
        labels = self.vocabulary.space.labels
        return {code: labels[code] for code in (sorted(used) if len(used) > 1 else range(len(labels)))}

    def _over_items(self, member: Member, parts: list[tuple[Piece, Source]]) -> Source:
        titles = [fold_in_name(piece.file.name) or short_name(piece.file.name) for piece, _ in parts]
        titles = titles if len(set(titles)) == len(titles) else [str(at + 1) for at in range(len(parts))]
        realigned = [(piece.realignment, source) for piece, source in parts if piece.realignment is not None]
        if len(realigned) == len(parts) > 1:
            stacked, notes = stack(member.name, dict(zip(titles, realigned, strict=True)))
            self.notes += notes
            return stacked
        if len(parts) == 1 and realigned:
            self.notes += realigned[0][0].notes
            return realigned[0][0].source(realigned[0][1])
        codes = np.full(self.n, ABSENT, dtype=np.int32)
        conflict = max(self._write(member, piece, source.codes, codes) for piece, source in parts)
        scores = None
        if given := [(piece, source.probabilities) for piece, source in parts if source.probabilities]:
            classes = pd.Index(pd.unique(np.concatenate([one.classes for _, one in given])))
            scores = Probabilities(classes.to_numpy(), np.full((self.n, len(classes)), np.nan))
            for piece, one in given:
                scores.values[np.ix_(piece.item, classes.get_indexer(one.classes))] = one.values
        folds = folds_over(self.joined, member.name, [piece for piece, _ in parts], titles if member.stacked else None)
        return Source(member.name, codes, folds=folds, probabilities=scores, conflict=conflict)

    def _write(self, member: Member, piece: Piece, codes: Ints, into: Ints) -> str:
        """An annotator may change their mind, and a model may not. For an undecided source, return the refusal."""
        clash, again = spread(piece.item, codes, into, once=piece.once)
        self.repeats.count_same(member.name, again - len(clash))
        if not len(clash):
            return ""
        others = list(map(quoted, piece.file.having("slice")))[:3]
        perhaps = f" (perhaps {listed(others, 'or')})" if others else ""
        refusal = (
            f"{quoted(member.name)} in {quoted(piece.file.name)} has two different labels for "
            f"{counted(len(clash), 'item')}: {first_few(self.joined.items[clash[:3]], len(clash))}. Keep one for "
            f"each, or give the column that tells the rows apart{perhaps} the role item, repeat or who."
        )
        if member.party == "model":
            raise InputError(refusal)
        self.repeats.changed.append((member.name, clash))
        return refusal
