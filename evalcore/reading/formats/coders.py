"""A workbook with a sheet for each coder: which sheets those are, and the one long table that they make."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd

from evalcore.phrases import first_few, quoted
from evalcore.reading import limits, words
from evalcore.reading.cells import Cells
from evalcore.reading.profile import Profile
from evalcore.reading.table import Table
from evalcore.study.data import SourceKind
from evalcore.study.notes import Note, Step

_NO_CODER = re.compile(
    r"round|wave|pilot|phase|train(ing)?|test|dev|old|new|copy|backup|draft|version|v|final|template|examples?|summary"
    r"|all|merged|combined|master|(dis)?agreements?|raw|clean|" + "|".join(sorted(words.AGGREGATE | words.SUMMARY))
)
"""Words in the title of a sheet that has a coder's form, but is not one more opinion."""


def sheets_of_coders(tables: Mapping[str, Table]) -> tuple[str, ...]:
    """The most sheets that have one form, if each holds somebody else's labels for the same items."""
    forms: dict[frozenset[str], dict[str, Table]] = {}
    for title, table in _without_own_names(tables).items():
        if not any(map(_NO_CODER.fullmatch, words.words_in(title))):
            asked = (
                name for name in table.columns if name not in table.unnamed and not words.has(name, words.BOOKKEEPING)
            )
            forms.setdefault(frozenset(map(words.slug, asked)), {})[title] = table
    alike = max(forms.values(), key=len, default={})
    if len(alike) < 2:
        return ()
    first, *others = sorted(
        alike.values(), key=lambda table: -sum(cells.counts.sum() for cells in table.columns.values())
    )
    if who := _who(first):
        people = [frozenset(_column(table, who).distinct.names) for table in alike.values()]
        return tuple(alike) if len(set(people)) == len(people) else ()
    if any(words.kind_named(name) in ("annotator", "model") for name in first.columns):
        return ()
    return tuple(alike) if any(_same_questions(first, other) for other in others) else ()


def _without_own_names(tables: Mapping[str, Table]) -> dict[str, Table]:
    """A column that is headed as its sheet is holds that coder's labels."""

    def renamed(title: str, table: Table) -> Table:
        own = {
            name: "label"
            for name in table.columns
            if words.slug(name) == words.slug(title) and "label" not in table.columns
        }
        return replace(table, columns={own.get(name, name): cells for name, cells in table.columns.items()})

    return {title: renamed(title, table) for title, table in tables.items()}


def _who(table: Table) -> str | None:
    """A column in which the coder wrote their name."""
    return next(
        (
            name
            for name in table.columns
            if words.only(name, words.ANNOTATOR, words.ID_SUFFIX) and words.has(name, words.ANNOTATOR)
        ),
        None,
    )


def _key(table: Table) -> str | None:
    """The column that tells the items apart."""
    distinct = [name for name, cells in table.columns.items() if len(cells.distinct.names) > max(0.9 * len(table), 1)]
    return max(distinct, key=lambda name: words.has(name, words.ID), default=None)


def _column(table: Table, header: str) -> Cells:
    name = (
        header
        if header in table.columns
        else next((name for name in table.columns if words.slug(name) == words.slug(header)), None)
    )
    return Cells.of([""] * len(table)) if name is None else table.columns[name]


def _same_questions(first: Table, second: Table) -> bool:
    """Whether a column goes with its namesake on the other sheet more than with its neighbours. If not, the columns
    are the coders and the sheets are the questions."""
    key = _key(first)
    labels = [
        name
        for name, cells in first.columns.items()
        if name != key and not words.kind_named(name) and Profile(name, cells, named=True, separator=None).categorical
    ][:12]

    def frame(table: Table) -> pd.DataFrame:
        cells = pd.DataFrame(
            {name: _column(table, name).texts() for name in labels}, index=key and _column(table, key).texts()
        )
        return cells[~cells.index.duplicated()].replace("", np.nan)

    ours, theirs = frame(first).align(frame(second), join="inner", axis=0)
    if ours.empty or (key is None and len(first) != len(second)):
        return False

    def agreement(a: pd.Series, b: pd.Series) -> float:
        return float((a == b).sum() / max((a.notna() & b.notna()).sum(), 1))

    within = [agreement(ours[a], ours[b]) for a, b in combinations(labels, 2)]
    across = np.mean([agreement(ours[name], theirs[name]) for name in labels])
    return bool(across > 0 and across >= np.mean(within or [0]))


def stacked(tables: Mapping[str, Table]) -> Table:
    tables = _without_own_names(tables)
    first = next(iter(tables.values()))
    headers = {words.slug(name): name for table in reversed(list(tables.values())) for name in table.columns}
    names = [*first.columns, *(name for name in headers.values() if name not in first.columns)]
    sizes = [len(table) for table in tables.values()]
    limits.check_shape(first.name, sum(sizes), len(names), limits.MOST_WORKBOOK_CELLS)
    columns = {
        name: Cells.of([text for table in tables.values() for text in _column(table, name).texts()]) for name in names
    }
    known = {}
    if _who(first) is None:
        who = "coder's sheet"
        columns[who] = Cells.of(list(tables)).take(np.repeat(np.arange(len(sizes)), sizes))
        known[who] = ("who", "Each sheet holds one coder's labels.")
    if key := _key(first):
        known[key] = ("item", "It tells each sheet's items apart.")
    elif not any(words.has(name, words.ID) for name in names):
        columns["row of sheet"] = Cells.of([str(row + 1) for size in sizes for row in range(size)])
        known["row of sheet"] = ("item", "The sheets have no ids, so their rows pair by position.")
    unnamed = any(re.fullmatch(r"(?i)(sheet|tabelle|feuil|hoja) ?\d+", title) for title in tables)
    text = f"Read the sheets {first_few(tables, most=6)} of {quoted(first.name)} as one coder's labels each."
    note = (Note.warning if unnamed else Note.info)(
        text, Step("To read one alone, use {}.", sheet="NAME"), code="sheets-stacked"
    )
    notes = dict.fromkeys((note, *(note for table in tables.values() for note in table.notes)))
    kinds: dict[str, SourceKind] = {title: "model" for title in tables if words.names_model(title)}
    return replace(first, columns=columns, known=known, kinds=kinds, blocks=None, notes=tuple(notes))
