"""The sources in one file: whose labels each holds, and what to call it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import cast

from evalcore.phrases import first_few, quoted
from evalcore.reading import words
from evalcore.reading.detect.guess import LABEL_ROLES, ColumnReading
from evalcore.reading.detect.number_rules import model_key
from evalcore.reading.recipe import Upload
from evalcore.reading.table import Table
from evalcore.study.data import SourceKind
from evalcore.study.notes import InputError, Note

PARTIES: tuple[SourceKind, ...] = ("gold", "model", "annotator")
NOBODY = "(no name)"
"""Stands for a blank in a `who` column."""
_MOST_UNDECIDED = 30
_CHOSEN = "You chose this."
_DEFAULT_HEADERS = ("0", "V1")
"""What pandas and R call a column that has no name."""


@dataclass(frozen=True)
class SourceReading:
    key: str
    """Its column's header, or its value in the `who` column: what `Upload.parties` and `Upload.names` call it."""
    name: str
    party: SourceKind | None
    """None while undecided."""
    reason: str
    column: str | None
    """Its labels; None for a model that only gives probabilities."""
    who: int | None = None
    """Its code in the `who` column."""
    probabilities: tuple[str, ...] = ()


def find_sources(
    table: Table, columns: Sequence[ColumnReading], upload: Upload, *, alone: bool
) -> tuple[list[SourceReading], list[Note]]:
    """Names tell first, then the drop zone; the user outranks both."""
    file = words.stem(upload.name)
    sources = []
    lone = sum(column.role in LABEL_ROLES for column in columns) == 1
    for column in columns:
        if column.role in LABEL_ROLES:
            by_file = column.name in table.unnamed or words.is_generic(column.name) or column.name in table.known
            by_file = by_file or (lone and column.name in _DEFAULT_HEADERS)
            party = None if column.role == "label" else cast(SourceKind, column.role)
            sources.append(
                SourceReading(column.name, file if by_file else column.name, party, column.reason, column.name)
            )
    sharing = [one for one in sources if one.name == file and one.party != "gold"]
    if len(sharing) > 1:
        own = {one: f"{file} {one.key}" if one.key in table.unnamed else one.key for one in sharing}
        sources = [replace(one, name=own.get(one, one.name)) for one in sources]
    sources, notes = _with_probabilities(table, columns, sources, file)
    if who := next((column.name for column in columns if column.role == "who"), None):
        sources = _by_who(table, who, sources, upload)
    else:
        sources = _settled(sources, upload, alone=alone)
    given = {column.name for column in columns if column.given and column.role in PARTIES}
    if upload.party:
        theirs = [one for one in sources if one.party != "gold" and one.key not in given]
        if upload.party != "gold" or len(theirs) == len(sources):
            theirs = theirs or [one for one in sources if one.key not in given]
            sources = [replace(one, party=upload.party, reason=_CHOSEN) if one in theirs else one for one in sources]
    parties, names = dict(upload.parties), dict(upload.names)
    for at, one in enumerate(sources):
        if parties.get(one.key) in PARTIES:
            one = replace(one, party=cast(SourceKind, parties[one.key]), reason=_CHOSEN)
        sources[at] = replace(one, name=names.get(one.key, "").strip() or one.name)
    return [one for one in sources if parties.get(one.key) != "ignore"], notes


def _with_probabilities(
    table: Table, columns: Sequence[ColumnReading], sources: list[SourceReading], file: str
) -> tuple[list[SourceReading], list[Note]]:
    """Give each family of probability columns to its model; without predicted labels, it is a model of its own."""
    families = defaultdict(list)
    for column in columns:
        if column.kind == "probability":
            families[column.role.partition(":")[2]].append(column.name)
    notes = []
    for model, family in families.items():
        owners = [one for one in sources if one.party == "model" and one.column]
        owners = owners or [one for one in sources if one.party is None]
        if model:
            exact = [one for one in sources if model in (one.key, one.name) and one.party != "gold"]
            owners = exact or [one for one in owners if model_key(one.key) == model_key(model)]
        if len(owners) > 1:
            text = (
                f"{first_few(family)} in {quoted(table.name)} could belong to {first_few(one.key for one in owners)}, "
            )
            notes.append(Note.warning(text + "and was left out. Say whose it is with --role NAME=probability:MODEL."))
        elif owners:
            # People state their confidence too, so one score does not make a model.
            party = "model" if model or len(family) > 1 else owners[0].party
            sources[sources.index(owners[0])] = replace(owners[0], party=party, probabilities=tuple(family))
        else:
            reason = "It gives probabilities."
            sources.append(SourceReading(model or family[0], model or file, "model", reason, None, None, tuple(family)))
    return sources, notes


def _settled(sources: list[SourceReading], upload: Upload, *, alone: bool) -> list[SourceReading]:
    """Decide the columns whose own names leave their party open."""
    undecided = [one for one in sources if one.party is None]
    has_gold = any(one.party == "gold" for one in sources)
    known = [one for one in undecided if words.has(one.key, words.MODEL_NAMES)] if has_gold else []
    endings = {words.words_in(one.key)[-1:] for one in known if len(words.words_in(one.key)) > 1} - {()}
    models = [one for one in undecided if one in known or words.words_in(one.key)[-1:] in endings]
    decided: dict[str, tuple[SourceKind | None, str]] = {
        one.key: ("model", "It is named like a model.") for one in models
    }
    undecided = [one for one in undecided if one not in models]
    by_file = words.party_of_file(upload.name)
    people = any(one.party in ("gold", "annotator") for one in sources)
    if by_file == "model" and alone and len(sources) > 1 and not people:
        by_file = None  # A lone `predictions.csv` must hold its gold too.
    hints = ((by_file, "The file's name says so."), (upload.zone, "It was dropped in that zone."))
    for party, reason in hints:
        if party == "gold":
            plain = undecided if len(undecided) == 1 else [one for one in undecided if words.is_generic(one.key)]
            decided = {one.key: (party, reason) for one in plain if len(plain) == 1 and not has_gold} | decided
        elif party:
            decided = {one.key: (party, reason) for one in undecided} | decided
    unknown = (None, "Nothing says whose labels these are.")
    return [
        one
        if one.party
        else replace(one, party=decided.get(one.key, unknown)[0], reason=decided.get(one.key, unknown)[1])
        for one in sources
    ]


def _by_who(table: Table, who: str, sources: list[SourceReading], upload: Upload) -> list[SourceReading]:
    theirs = [one for one in sources if one.party is None or one.probabilities] or [
        one for one in sources if one.party != "gold"
    ]
    if len(theirs) != 1:
        has = f"several: {first_few(one.key for one in theirs)}" if theirs else "none"
        raise InputError(
            f"{quoted(who)} in {quoted(table.name)} says who judged, so one column must hold their labels, and there "
            f"is {has}. Choose it with --role NAME=label or on the Data page."
        )
    column = table.columns[who].distinct
    names = dict(enumerate(column.names.str.replace(r"^(\d+)\.0$", r"\1", regex=True).tolist())) | (
        {-1: NOBODY} if (column.codes < 0).any() else {}
    )
    header = "annotator" if who in table.known else "" if who in table.unnamed else who
    by_header = words.party_named(header) or theirs[0].party or words.party_named(theirs[0].key)
    if by_header is None and (len(names) > _MOST_UNDECIDED or words.has(header, _PEOPLE)):
        by_header = "annotator"
    hint = words.party_of_file(upload.name) or upload.zone
    each = []
    party: SourceKind | None
    for code, name in names.items():
        by_name = words.party_named(name, surely=True) if len(names) <= 1000 else None
        if by_name == "gold" and not words.only(name, words.GOLD, words.LABEL):
            by_name = None
        if by_name:
            party, reason = by_name, "Its name says so."
        elif by_header in ("annotator", "model") and (len(names) > 1 or upload.zone != "gold"):
            party, reason = by_header, f"It is a value of {quoted(who)}."
        else:
            party = hint if hint != "gold" or len(names) == 1 else None
            reason = "The file's name or zone says so." if party else "Nothing says whose labels these are."
        each.append(replace(theirs[0], key=name, name=name, party=party, reason=reason, who=code))
    return [one for source in sources for one in (each if source is theirs[0] else [source])]


_PEOPLE = frozenset({"user", "username", "participant", "respondent", "person", "student", "reader", "email"})
