"""The plan of one file: how it is written, each column's role, and its sources."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from evalcore.phrases import quoted
from evalcore.reading import formats, tools, words
from evalcore.reading.detect.id_rules import names_questions
from evalcore.reading.detect.number_rules import counted_label
from evalcore.reading.detect.roles import SOLE_ROLES, guess_roles
from evalcore.reading.detect.shapes import find_shape
from evalcore.reading.detect.sources import find_sources
from evalcore.reading.detect.span_rules import marks_spans
from evalcore.reading.file import FileReading, check_roles, checked_role, column_called, open_file, shaped
from evalcore.reading.plan import AS_IS, KINDS, LABEL_ROLES, ColumnPlan, FilePlan, Layout, Remark
from evalcore.reading.profile import joint_codes
from evalcore.reading.recipe import Recipe, Upload
from evalcore.reading.table import Dialect, Table
from evalcore.study.notes import InputError, Step
from evalcore.study.spelling import spelled

_TALLY = frozenset({"count", "counts", "freq", "frequency", "n"})
_CODE_WORDS = frozenset({"id", "label", "class", "code", "index", "idx", "value", "number", "category"})


def sniff_table(upload: Upload, label_separator: str | None = None) -> Table:
    name, blob = upload.name, upload.blob
    given = Dialect(
        encoding=upload.encoding, separator=upload.separator, header_row=upload.header_row, sheet=upload.sheet
    )
    as_is = upload.shape == AS_IS

    def sniff() -> Table:
        table = formats.sniff(name, blob.data, given, label_separator)
        plain = as_is and tools.reshapes(table.dialect.tool)
        return formats.sniff(name, blob.data, given.but(tool="none"), label_separator) if plain else table

    table = blob.remember("sniff", (name, given, label_separator, as_is), sniff)
    return blob.remember("table", (name, table.dialect), lambda: table)


def detect_file(upload: Upload, recipe: Recipe, preferred_id: str | None = None) -> FileReading:
    """A file that the recipe's saved plan covers is not guessed at again. The outcome is kept with the bytes."""
    if saved := _saved_reading(upload, recipe):
        return saved
    settings = (upload.name, upload.overrides, recipe.overrides)
    return upload.blob.remember(
        f"roles {bool(preferred_id)}",
        (settings, preferred_id, len(recipe.uploads) < 2),
        lambda: _afresh(upload, recipe, preferred_id),
    )


def _afresh(upload: Upload, recipe: Recipe, preferred_id: str | None) -> FileReading:
    table = sniff_table(upload, recipe.label_separator)
    given = {column_called(table, name) for name, role in (*recipe.role, *upload.roles) if role != "label"}
    shape, notes = find_shape(table, upload.shape, given)
    file = guess_file(upload, shaped(upload, table, shape), recipe, {}, preferred_id)
    remarks = (remark for remark in (*map(Remark.of, notes), *file.plan.notes) if remark.code not in upload.confirmed)
    return FileReading(replace(file.plan, shape=shape, notes=tuple(remarks)), file.table)


def _saved_reading(upload: Upload, recipe: Recipe) -> FileReading | None:
    if recipe.plan is None:
        return None
    said, unconfirmed = recipe.plan.overrides, replace(upload.overrides, confirmed=())
    same = (file for file in recipe.plan.files if (file.name, file.sha256) == (upload.name, upload.blob.digest))
    saved = next((file for file in same if replace(file.overrides, confirmed=()) == unconfirmed), None)
    cells_read_alike = (said.label_separator, said.extract is None) == (recipe.label_separator, recipe.extract is None)
    if saved is None or not cells_read_alike or not set(said.role) <= set(recipe.role):
        return None
    notes = tuple(remark for remark in saved.notes if remark.code not in upload.confirmed)
    saved = replace(saved, overrides=upload.overrides, notes=notes)
    if said.one_question != recipe.one_question:
        return None
    file, keys = open_file(saved, upload), {source.key for source in saved.sources}
    added = {name: role for name, role in recipe.role if (name, role) not in said.role}
    if not any(name in keys or upload.is_called(name) or column_called(file.table, name) for name in added):
        return file
    # A role that is given on top of a plan changes that much and no more.
    given = {column_called(file.table, name) or name for name in added}
    if any(map(upload.is_called, added)):
        given |= keys
    displaced = SOLE_ROLES & set(added.values())
    roles = {column.name: column.role for column in saved.columns if column.role not in displaced}
    kinds = tuple(
        (source.key, "ignore" if source.left_out else source.kind)
        for source in saved.sources
        if source.kind and source.kind not in displaced and source.key not in given
    )
    fresh = guess_file(dataclasses.replace(upload, roles=(), kinds=kinds), file.table, recipe, roles, None)
    return FileReading(replace(fresh.plan, overrides=saved.overrides, shape=saved.shape), file.table)


def guess_file(
    upload: Upload, table: Table, recipe: Recipe, planned: Mapping[str, str], preferred_id: str | None
) -> FileReading:
    given = dict(planned)
    for name, role in (*recipe.role, *upload.roles):
        if (column := column_called(table, name)) is not None:
            given[column] = checked_role(name, role)
    plan = FilePlan(upload.name, upload.blob.digest, upload.overrides, table.dialect, "no labels", ())
    if not given and _names_labels(table):
        code, word = table.columns
        numbers = ColumnPlan(code, "item", "It holds the labels' numbers.", "guess")
        names = ColumnPlan(word, "text", "It names them.", "guess")
        return FileReading(replace(plan, layout="label names", columns=(numbers, names)), table)
    upload = _with_given_kinds(upload, recipe, table)
    columns, notes = guess_roles(table, given, recipe.overrides, preferred_id, upload.kind or upload.zone)
    plan = replace(
        plan,
        columns=_with_details(table, columns),
        fold=words.fold_in_name(upload.name),
        repeat=words.repeat_in_name(upload.name),
        notes=tuple(map(Remark.of, notes)),
    )
    try:
        check_roles(upload.name, columns)
        _check_not_tallied(table, columns)
        sources, newcomer, more = find_sources(table, columns, upload, alone=len(recipe.uploads) < 2)
    except InputError as error:
        return FileReading(replace(plan, fault=Remark.of(error.note)), table)
    if upload.training:
        return FileReading(replace(plan, layout="training", notes=()), table)
    layout = layout_of(columns, has_sources=not all(source.left_out for source in sources))
    if layout in ("wide", "long") and marks_spans(table, columns):
        layout = "spans"
    remarks = (*plan.notes, *map(Remark.of, more))
    return FileReading(replace(plan, layout=layout, sources=tuple(sources), newcomer=newcomer, notes=remarks), table)


def layout_of(columns: Sequence[ColumnPlan], *, has_sources: bool) -> Layout:
    roles = {column.role for column in columns}
    if "count" in roles:
        return "counts"
    if not has_sources:
        return "no labels"
    return "tokens" if "token" in roles else "long" if "who" in roles else "wide"


def _with_details(table: Table, columns: Sequence[ColumnPlan]) -> tuple[ColumnPlan, ...]:
    """Name the label of each count. A part of the id may also be the text, the group or the question."""
    taken = {column.role for column in columns}
    composite = sum(column.role == "item" for column in columns) > 1
    detailed = []
    for column in columns:
        cells, also = table.columns[column.name], []
        if column.role == "item":
            if "text" not in taken and " " in cells.texts(np.arange(1))[0].strip():
                also.append("text")
            if composite and "group" not in taken and words.has(column.name, words.GROUP):
                also.append("group")
            if composite and names_questions(column.name, cells):
                also.append("slice")
            taken.update(also)
        label = counted_label(column.name) if column.role == "count" else None
        detailed.append(replace(column, also=tuple(also), label=label))
    return tuple(detailed)


def _with_given_kinds(upload: Upload, recipe: Recipe, table: Table) -> Upload:
    """Apply each role that names no column: it names the file, or a value of its `who` column."""
    for name, role in recipe.role:
        role = checked_role(name, role)
        if column_called(table, name) is not None:
            continue
        if upload.is_called(name):
            upload = dataclasses.replace(upload, kind=next((kind for kind in KINDS if kind == role), upload.kind))
        else:
            upload = dataclasses.replace(upload, kinds=((name, role), *upload.kinds))
    return upload


def _check_not_tallied(table: Table, columns: Sequence[ColumnPlan]) -> None:
    """In `gold,prediction,count` a row stands for many items."""
    tallies = [column.name for column in columns if column.set_by != "user" and words.only(column.name, _TALLY)]
    others = [column for column in columns if column.name not in tallies]
    labels = [table.columns[column.name] for column in others if column.role in LABEL_ROLES]
    if not tallies or len(labels) < 2 or any(column.role in ("item", "text", "token") for column in others):
        return
    if joint_codes(labels)[1] == len(table) and (table.columns[tallies[0]].numbers() > 1).any():
        raise InputError(
            f"{quoted(tallies[0])} in {quoted(table.name)} seems to count how many items have each row's labels. Give "
            "a row for each item.",
            Step("If the rows are the items, give it the role ignore, using {}.", role=f"{tallies[0]}=ignore"),
            code="tallied-rows",
        )


def _names_labels(table: Table) -> bool:
    """An `id,name` file: distinct whole numbers beside distinct names."""
    if len(table.columns) != 2 or len(table) > 5000:
        return False
    (code, codes), (name, names) = table.columns.items()
    headed = words.only(code, _CODE_WORDS) and words.only(name, _CODE_WORDS, frozenset({"name"}))
    return (
        headed
        and "name" in words.words_in(name)
        and len(codes.distinct.names) == len(names.distinct.names) == len(table)
        and all(re.fullmatch(r"-?\d+", spelled(text)) for text in codes.texts())
    )
