"""Who is who across files: the same source in several files, a model's folds, and names that must differ."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from evalcore.phrases import first_few, quoted
from evalcore.reading import words
from evalcore.reading.file import FileReading
from evalcore.reading.build.join import Joined
from evalcore.reading.build.pieces import Piece
from evalcore.reading.build.pieces import fold_in_name
from evalcore.reading.build.pieces import folder_of
from evalcore.reading.build.pieces import without_fold
from evalcore.reading.build.realign import are_folds
from evalcore.reading.sources import SourceReading
from evalcore.study.notes import InputError
from evalcore.study.notes import Note
from evalcore.study.data import SourceKind


@dataclass(eq=False)
class Member:
    """One annotator, model or gold, with every piece that holds its labels."""

    name: str
    party: SourceKind | None
    parts: list[tuple[Piece, SourceReading]] = field(default_factory=list)
    stacked: bool = False
    """Its files are its folds."""

    @property
    def pieces(self) -> list[Piece]:
        return [piece for piece, _ in self.parts]

    @property
    def files(self) -> list[FileReading]:
        return list(dict.fromkeys(piece.file for piece in self.pieces))

    @property
    def source(self) -> SourceReading:
        return self.parts[0][1]


def members_of(joined: Joined) -> tuple[list[Member], list[Note]]:
    """In the order of the files and their columns, each with a name of its own."""
    members: list[Member] = []

    for file, pieces in joined.pieces.items():
        own = {source: Member(source.name, source.party) for source in file.sources}
        for piece in pieces:
            for source in piece.sources:
                own[source].parts.append((piece, source))
        members += own.values()
    notes: list[Note] = []
    members = _same_people(joined, members, notes)
    members = _stacked(joined, members, notes)
    _check_twins(joined, members, notes)
    _name_apart([member for member in members if member.party != "gold"])
    return members, notes


def _disjoint(joined: Joined, members: list[Member]) -> bool:
    """Whether no item is in two of them in the same repeat."""
    by_repeat = defaultdict(list)
    for member in members:
        for repeat in dict.fromkeys(piece.repeat for piece in member.pieces):
            by_repeat[repeat].append([piece for piece in member.pieces if piece.repeat == repeat])
    for groups in by_repeat.values():
        realigned = [pieces[0].realignment for pieces in groups if pieces[0].realignment is not None]
        if len(realigned) == len(groups) > 1:
            if not are_folds(realigned):
                return False
        elif len(groups) > 1 and np.sum([joined.covered(pieces) for pieces in groups], axis=0).max() > 1:
            return False
    return True


def _merged(members: list[Member], groups: list[list[Member]]) -> list[Member]:
    """Each group becomes its first member."""
    for first, *others in groups:
        first.parts += [part for other in others for part in other.parts]
    gone = {other for group in groups for other in group[1:]}
    return [member for member in members if member not in gone]


def _same_people(joined: Joined, members: list[Member], notes: list[Note]) -> list[Member]:
    """One name in several files is one annotator, unless each file is a whole pass over the same items."""
    by_name = defaultdict(list)
    batches = not any(one.party == "gold" or fold_in_name(one.files[0].name) for one in members)
    for member in members:
        named = member.source.who is not None or (batches and member.name == member.source.key)
        if member.party == "annotator" or (member.party is None and named):
            by_name[member.name, member.party].append(member)
    for name in [name for name, party in by_name if party is None and (name, "annotator") in by_name]:
        # A later batch, in a file whose name does not say whose labels it holds.
        if _disjoint(joined, by_name[name, "annotator"] + by_name[name, None]):
            by_name[name, "annotator"] += by_name.pop((name, None))
    groups = []
    for (name, _), same in by_name.items():
        if len(same) < 2:
            continue
        long = all(one.source.who is not None for one in same)
        alone = long and all(len(joined.pieces[one.files[0]]) == 1 for one in same)
        if (long and not alone) or _disjoint(joined, same) or (not long and _are_batches(joined, same)):
            groups.append(same)
        elif alone:
            for member in same:
                member.name = words.stem(member.files[0].name)
            files = first_few(member.files[0].name for member in same)
            notes.append(
                Note.info(
                    f"{files} all name {quoted(name)} for the same items, so each file was taken for another annotator."
                )
            )
    return _merged(members, groups)


def _are_batches(joined: Joined, members: list[Member]) -> bool:
    """Whether they come from files of several annotators that have few items in common."""
    covered = [joined.covered(member.pieces) for member in members]
    common = (np.sum(covered, axis=0) > 1).sum()
    return all(len(one.files[0].sources) > 1 for one in members) and 2 * common < min(mask.sum() for mask in covered)


def _check_twins(joined: Joined, members: list[Member], notes: list[Note]) -> None:
    """The same several headers in two files on the same items are questions or batches more often than people."""
    headers = defaultdict(list)
    for member in members:
        file, source = member.files[0], member.source
        column = next((one for one in file.columns if one.name == source.key and source.who is None), None)
        guessed = column and column.role in ("label", "annotator") and not column.given and len(member.files) == 1
        if guessed and source.key not in file.table.unnamed and not words.names_model(source.key):
            headers[file].append(source.key)
    models = any(one.party == "gold" for one in members)
    seen: dict[frozenset[str], FileReading] = {}
    for file, names in headers.items():
        first = seen.setdefault(frozenset(names), file)
        if (
            len(names) < 2
            or first is file
            or not (joined.covered(joined.pieces[first]) & joined.covered(joined.pieces[file])).any()
        ):
            continue
        text = f"{quoted(first.name)} and {quoted(file.name)} both have the label columns {first_few(names)}"
        if models or (file.having("annotator") and file not in joined.by_order):
            notes.append(Note.warning(f"{text}, for the same items. Each column was taken for another source."))
        else:
            raise InputError(
                f"{text}. If they are questions, keep one and give the others the role ignore. If they are labels that "
                "are ticked, list an item's labels in one cell. If the files are batches, give every item its own id."
            )


def _stacked(joined: Joined, members: list[Member], notes: list[Note]) -> list[Member]:
    """Outputs with like names and different items are the folds of one model; so are any that share out gold."""
    outputs = [member for member in members if member.party in ("model", None)]
    # Without gold, undecided files that cover different items may well be different annotators.
    has_gold = any(member.party == "gold" for member in members)
    by_name: dict[str, list[Member]] = defaultdict(list)
    for member in outputs:
        by_file = member.name == words.stem(member.files[0].name)
        numbered = by_file and (has_gold or member.party or fold_in_name(member.files[0].name))
        by_name[without_fold(member.name) if numbered else member.name].append(member)
    alike = {}
    for name, same in by_name.items():
        by_folder = defaultdict(list)
        for member in same:
            by_folder[folder_of(member.files[0].name)].append(member)
        if len(same) > 1 and _disjoint(joined, same):
            alike[name] = same
        else:
            alike |= {
                folder: some
                for folder, some in by_folder.items()
                if folder and len(some) > 1 and _disjoint(joined, some)
            }
    sure = [member for member in outputs if has_gold or member.party]
    if not alike and (loose := _share_out_reference(joined, members, sure)):
        letters = takewhile(lambda same: len(set(same)) == 1, zip(*(member.name for member in loose), strict=False))
        alike["".join(same[0] for same in letters).strip(" _.-")] = loose
    for name, same in alike.items():
        first = same[0]
        first.name, first.stacked = name or folder_of(first.files[0].name) or "model", True
        if all("fold" in member.files[0].name.lower() and fold_in_name(member.files[0].name) for member in same):
            first.party = "model"
        if first.pieces[0].realignment is None:
            files = first_few(member.files[0].name for member in same)
            notes.append(
                Note.info(f"{files} hold different items, and were stacked as the folds of {quoted(first.name)}.")
            )
    return _merged(members, list(alike.values()))


def _share_out_reference(joined: Joined, members: list[Member], loose: list[Member]) -> list[Member]:
    others = [member for member in members if member not in loose]
    theirs = {file for member in loose for file in member.files}
    if len(loose) < 2 or len(theirs) < len(loose) or any(file in theirs for one in others for file in one.files):
        return []
    known = joined.covered([piece for member in others for piece in member.pieces])
    within = all((joined.covered(member.pieces) & known).any() for member in loose)
    return loose if within and _disjoint(joined, loose) else []


def _name_apart(members: list[Member]) -> None:
    """Equal names get their file's name, else their folder's, else a number."""
    by_name = defaultdict(list)
    for member in members:
        by_name[member.name].append(member)
    taken = set(by_name)
    for name, same in by_name.items():
        if len(same) < 2:
            continue
        paths = [member.files[0].name for member in same]
        options = (
            [f"{words.stem(path)}/{name}" for path in paths],
            [f"{folder_of(path)}/{name}".lstrip("/") for path in paths],
        )
        fitting = (names for names in options if len(set(names)) == len(same) and (taken - {name}).isdisjoint(names))
        numbers = (f"{name} {n}" for n in range(1, len(taken) + len(same) + 1) if f"{name} {n}" not in taken)
        for member, new in zip(same, [*fitting, list(numbers)][0], strict=False):
            member.name = new
            taken.add(new)


def check_connected(joined: Joined, members: list[Member]) -> None:
    """Refuse a file that shares no item with the rest, unless it continues a source of theirs or has a team."""
    if len(joined.files) < 2 or joined.tokens is not None:
        return
    covered = {file: joined.covered(pieces) for file, pieces in joined.pieces.items()}
    ties = [set(member.files) for member in members if len(member.files) > 1]
    for layout in ("counts", "long"):
        ties.append({file for file in joined.files if file.layout == layout})
    ties.append({file for file in joined.files if file.sources and all(one.party == "gold" for one in file.sources)})
    reached, seen = {joined.files[0]}, covered[joined.files[0]].copy()
    while near := [
        file
        for file in joined.files
        if file not in reached and ((covered[file] & seen).any() or any(file in tie and tie & reached for tie in ties))
    ]:
        reached.update(near)
        seen |= np.logical_or.reduce([covered[file] for file in near])
    if apart := [file for file in joined.files if file not in reached]:
        first, other = joined.files[0], apart[0]
        twice = np.sum(list(covered.values()), axis=0) > 1
        people = all(member.party in ("annotator", None) for member in members)
        if people and all((mask & twice).any() for mask in covered.values()):
            text = f"{first_few(file.name for file in apart)} share no id with {quoted(first.name)}, and were taken "
            joined.notes.append(
                Note.warning(text + "for another team's batch. If the items are the same, mend the ids.")
            )
            return
        ours, theirs = (joined.items[covered[file]].astype(str) for file in (first, other))
        raise InputError(
            f"{quoted(first.name)} and {quoted(other.name)} have no id in common: the first has "
            f"{first_few(ours[:3], len(ours))}, the second {first_few(theirs[:3], len(theirs))}. Name the column "
            "that they share with --role NAME=item, or choose another key on the Data page."
        )
