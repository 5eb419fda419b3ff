"""One upload, read: its table, each column's role, and its sources."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Literal

import pandas as pd

from evalcore.phrases import first_few, listed, quoted
from evalcore.reading import words
from evalcore.reading.cells import Cells
from evalcore.reading.detect.guess import LABEL_ROLES, ColumnReading
from evalcore.reading.detect.profile import joint_codes
from evalcore.reading.detect.roles import guess_roles
from evalcore.reading.formats import sniff
from evalcore.reading.recipe import ROLES, Recipe, Upload
from evalcore.reading.sources import PARTIES, SourceReading, find_sources
from evalcore.reading.table import Dialect, Table
from evalcore.study.notes import InputError, Note
from evalcore.study.spelling import spelled

Layout = Literal["wide", "long", "counts", "tokens", "label names", "training", "no labels"]
_SINGLE_ROLES = ("who", "token", "sentence", "group", "fold", "repeat")
_TALLY = frozenset({"count", "counts", "freq", "frequency", "n"})
_CODE_WORDS = frozenset({"id", "label", "class", "code", "index", "idx", "value", "number", "category"})


@dataclass(frozen=True, eq=False)
class FileReading:
    table: Table
    columns: tuple[ColumnReading, ...]
    sources: tuple[SourceReading, ...]
    layout: Layout
    notes: tuple[Note, ...]
    fault: str | None = None
    """Why these roles cannot make a study. The reading is still returned, so that they can be shown and changed."""

    @property
    def name(self) -> str:
        return self.table.name

    @property
    def kind(self) -> str:
        return self.table.kind

    @property
    def dialect(self) -> Dialect:
        return self.table.dialect

    @property
    def n_rows(self) -> int:
        return len(self.table)

    def preview(self, n: int = 20) -> pd.DataFrame:
        return self.table.head(n)

    def having(self, role: str) -> dict[str, Cells]:
        return {column.name: self.table.columns[column.name] for column in self.columns if column.role == role}

    def first(self, role: str) -> Cells | None:
        return next(iter(self.having(role).values()), None)


def read_table(upload: Upload, label_separator: str | None = None) -> Table:
    given = Dialect(
        encoding=upload.encoding, separator=upload.separator, header_row=upload.header_row, sheet=upload.sheet
    )
    settings = (upload.name, given, label_separator)
    return upload.blob.remember("table", settings, lambda: sniff(upload.name, upload.blob.data, given, label_separator))


def read_file(upload: Upload, recipe: Recipe, preferred_id: str | None = None) -> FileReading:
    """Read one upload under the recipe's options. The outcome is kept with the upload's bytes."""
    unbound = tuple(value for key, value in vars(upload).items() if key != "blob")
    settings = (unbound, recipe.role, recipe.label_separator, recipe.map is None, preferred_id, len(recipe.uploads) < 2)
    return upload.blob.remember(f"roles {bool(preferred_id)}", settings, lambda: _read(upload, recipe, preferred_id))


def _read(upload: Upload, recipe: Recipe, preferred_id: str | None) -> FileReading:
    table = read_table(upload, recipe.label_separator)
    given = {}
    for name, role in (*recipe.role, *upload.roles):
        if (column := column_called(table, name)) is not None:
            given[column] = checked_role(name, role)
    columns: tuple[ColumnReading, ...]
    if not given and _names_labels(table):
        code, word = table.columns
        columns = (
            ColumnReading(code, "item", "It holds the labels' numbers."),
            ColumnReading(word, "text", "It names them."),
        )
        return FileReading(table, columns, (), "label names", table.notes)
    if "label" in given.values() or (table.kind == "CoNLL-U" and not set(given.values()).isdisjoint(PARTIES)):
        displaced = {
            name: ("ignore", "Another column was chosen.") for name, (role, _) in table.known.items() if role == "label"
        }
        table = replace(table, known={**table.known, **displaced})
    columns, notes = guess_roles(
        table,
        given,
        separator=recipe.label_separator,
        mapped=recipe.map is not None,
        preferred_id=preferred_id,
        alone=len(recipe.uploads) < 2,
        zone=upload.party or upload.zone,
    )
    sources: list[SourceReading] = []
    try:
        _check_roles(table, columns)
        _check_not_tallied(table, columns)
        sources, source_notes = find_sources(
            table, columns, _with_flags(upload, recipe, table), alone=len(recipe.uploads) < 2
        )
    except InputError as error:
        return FileReading(table, columns, (), "no labels", (*table.notes, *notes), str(error))
    if upload.training:
        return FileReading(table, columns, (), "training", table.notes)
    roles = {column.role for column in columns}
    layouts: dict[Layout, object] = {
        "counts": "count" in roles,
        "no labels": not sources,
        "tokens": "token" in roles,
        "long": "who" in roles,
        "wide": True,
    }
    layout = next(layout for layout, applies in layouts.items() if applies)
    return FileReading(table, columns, tuple(sources), layout, (*table.notes, *notes, *source_notes))


def column_called(table: Table, name: str) -> str | None:
    """The column with this header, in any case or spacing if there is no exact match."""
    if name in table.columns:
        return name
    loose = [header for header in table.columns if header.casefold().split() == spelled(name).casefold().split()]
    return loose[0] if len(loose) == 1 else None


def calls_file(name: str, upload: Upload) -> bool:
    path, name = upload.name.replace("\\", "/"), name.replace("\\", "/").removeprefix("./")
    return f"/{path}".endswith(f"/{name}") or name.endswith(f"/{path}") or name == words.stem(path)


def checked_role(name: str, role: str) -> str:
    kind, colon, model = role.strip().partition(":")
    if kind.lower() not in ROLES or (colon and kind.lower() != "probability"):
        raise InputError(f"{quoted(role)} is not a role for {quoted(name)}. Choose {listed(ROLES, 'or')}.")
    return kind.lower() + colon * bool(model) + model


def _with_flags(upload: Upload, recipe: Recipe, table: Table) -> Upload:
    """Apply each `--role` that names no column: it names the file, or a value of its `who` column."""
    for name, role in recipe.role:
        role = checked_role(name, role)
        if column_called(table, name) is not None:
            continue
        if calls_file(name, upload):
            upload = replace(upload, party=next((party for party in PARTIES if party == role), upload.party))
        else:
            upload = replace(upload, parties=((name, role), *upload.parties))
    return upload


def _check_roles(table: Table, columns: tuple[ColumnReading, ...]) -> None:
    for role in _SINGLE_ROLES:
        if len(several := [column.name for column in columns if column.role == role]) > 1:
            raise InputError(
                f"Only one column of {quoted(table.name)} can have the role {role}, and {first_few(several)} do. "
                "Give the others another role."
            )


def _check_not_tallied(table: Table, columns: tuple[ColumnReading, ...]) -> None:
    """In `gold,prediction,count` a row stands for many items."""
    labels = [
        table.columns[one.name] for one in columns if one.role in LABEL_ROLES and not words.only(one.name, _TALLY)
    ]
    tallies = [one.name for one in columns if not one.given and words.only(one.name, _TALLY)]
    if (
        not tallies
        or len(labels) < 2
        or any(one.role in ("item", "text", "token") and one.name not in tallies for one in columns)
    ):
        return
    if joint_codes(labels)[1] == len(table) and (table.columns[tallies[0]].numbers() > 1).any():
        raise InputError(
            f"{quoted(tallies[0])} in {quoted(table.name)} seems to count how many items have each row's labels. Give "
            "a row for each item; if the rows are the items, give that column the role ignore."
        )


def _names_labels(table: Table) -> bool:
    """An `id,name` file: distinct whole numbers beside distinct names."""
    if len(table.columns) != 2 or len(table) > 5000:
        return False
    (code, codes), (name, names) = table.columns.items()
    if not words.only(code, _CODE_WORDS) or "name" not in words.words_in(name):
        return False
    distinct = len(codes.distinct.names) == len(names.distinct.names) == len(table)
    return (
        distinct
        and words.only(name, _CODE_WORDS, frozenset({"name"}))
        and all(re.fullmatch(r"-?\d+", spelled(text)) for text in codes.texts())
    )


def label_names(reading: FileReading) -> Mapping[str, str]:
    codes, names = (map(spelled, cells.texts()) for cells in reading.table.columns.values())
    return dict(sorted(zip(codes, names, strict=True), key=lambda pair: int(pair[0][:18])))


def read_files(recipe: Recipe) -> list[FileReading]:
    """Every upload that is not set aside, with ids that go by the same header wherever the files allow it."""
    set_aside = [name for name, role in recipe.role if role == "ignore"]
    uploads = [upload for upload in recipe.uploads if not any(calls_file(name, upload) for name in set_aside)]
    readings = [read_file(upload, recipe) for upload in uploads]
    _check_flags(recipe, readings)
    keyed = [one for one in readings if one.sources or one.layout == "counts"]
    used = list(
        dict.fromkeys(words.slug(name) for one in keyed for name in one.having("item") if name not in one.table.unnamed)
    )
    common = [key for key in used if all(key in map(words.slug, one.table.columns) for one in keyed)]
    if not used and len(keyed) > 1:
        common = _shared_keys(keyed)
    if not common or all(list(map(words.slug, one.having("item"))) == (used or common) for one in keyed):
        return readings
    return [
        read_file(upload, recipe, common[0]) if one in keyed and len(one.having("item")) < 2 else one
        for upload, one in zip(uploads, readings, strict=True)
    ]


def _shared_keys(files: list[FileReading]) -> list[str]:
    """Spare columns that every file has, with the same values once each: ids, whatever they are called."""
    spare = [
        {
            words.slug(one.name): file.table.columns[one.name]
            for one in file.columns
            if one.role == "ignore" and not one.given and one.name not in file.table.unnamed
        }
        for file in files
        if file.layout == "wide"
    ]
    keys = []
    for key in spare[0] if len(spare) == len(files) else ():
        columns = sorted((one[key] for one in spare if key in one), key=len)
        if len(columns) == len(files) and all(len(one.distinct.names) == len(one) > 2 for one in columns):
            keys += [key] * all(one.distinct.names.isin(columns[-1].distinct.names).all() for one in columns[:-1])
    return keys


def _check_flags(recipe: Recipe, readings: list[FileReading]) -> None:
    for name, role in recipe.role:
        role = checked_role(name, role)
        if any(column_called(one.table, name) is not None for one in readings):
            continue
        whose = any(calls_file(name, upload) for upload in recipe.uploads) or any(
            name in who.distinct.names for one in readings for who in one.having("who").values()
        )
        if not whose:
            columns = first_few(dict.fromkeys(header for one in readings for header in one.table.columns), most=12)
            raise InputError(
                f"--role names {quoted(name)}, but no column or file is called so. The columns are {columns}."
            )
        if role not in (*PARTIES, "ignore"):
            raise InputError(f"{quoted(name)} is not a column, so its role can be gold, model, annotator or ignore.")
