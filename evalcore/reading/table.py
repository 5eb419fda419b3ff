"""A file as named columns of text, before any of them has a role."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from evalcore.arrays import Bools, Ints
from evalcore.phrases import counted, first_few, quoted
from evalcore.reading import limits
from evalcore.reading.cells import Cells, strings
from evalcore.reading.formulas import unshield
from evalcore.study.notes import InputError, Note
from evalcore.study.spelling import GAP_MARKS, MISSING

if TYPE_CHECKING:
    from evalcore.tagging.streams import Multiwords

_FIGURE = re.compile(r"\s*[-+]?[\d.,]*\d([eE][-+]?\d+)?\s*")
_RULE = re.compile(r"\s*:?-{3,}:?\s*")
"""The line under the header of a Markdown table."""
_GAPS = GAP_MARKS | {text.lower() for text in MISSING}
_SUMMARY = re.compile(r"(grand )?(totals?|sum|summe|gesamt|mean|average|kappa|accuracy|agreement)( \w+)?:?", re.I)


@dataclass(frozen=True)
class Dialect:
    """How a file is written. None marks what does not apply to its format."""

    encoding: str | None = None
    separator: str | None = None
    header_row: int | None = None
    """The header's line, from 1; 0 for no header."""
    sheet: str | None = None
    sheets: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, kw_only=True)
class Table:
    name: str
    kind: str
    """The format, in words."""
    columns: Mapping[str, Cells]
    """By header, or by number from 1 where a column has none."""
    unnamed: frozenset[str] = frozenset()
    dialect: Dialect = Dialect()
    known: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    """The roles that the format itself settles, each with its reason."""
    blocks: Ints | None = None
    """For each row, how many blank lines came before it, if there were any between rows."""
    blank_end: int = 0
    """Blank lines after the last row. In a file of one column they may be blank labels."""
    multiwords: Multiwords | None = None
    notes: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(next(iter(self.columns.values()), ()))

    def keep(self, kept: Bools, note: Note | None = None) -> Table:
        """Only some rows; the note is added if any goes."""
        if kept.all():
            return self
        rows = np.flatnonzero(kept)
        columns = {name: cells.take(rows) for name, cells in self.columns.items()}
        blocks = None if self.blocks is None else self.blocks[rows]
        return replace(self, columns=columns, blocks=blocks, notes=(*self.notes, *filter(None, [note])))

    def noting(self, *notes: Note) -> Table:
        return replace(self, notes=(*self.notes, *notes))

    def head(self, n: int) -> pd.DataFrame:
        rows = np.arange(min(n, len(self)))
        return pd.DataFrame({name: cells.texts(rows) for name, cells in self.columns.items()}, dtype=str)


def columns_of(name: str, rows: Iterable[Sequence[str]], width: int) -> list[Cells]:
    """Rows as at least `width` columns, a batch at a time so that few Python strings live at once."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    rows, n_rows = iter(rows), 0
    while batch := list(islice(rows, max(100, 500_000 // (width or 100)))):
        width = max(width, *map(len, batch))
        limits.check_shape(name, n_rows + len(batch), width)
        chunks += [[pa.repeat("", n_rows)] for _ in range(width - len(chunks))]
        n_rows += len(batch)
        columns = list(zip_longest(*batch, fillvalue=""))
        for at, chunk in enumerate(chunks):
            chunk.append(strings(columns[at]) if at < len(columns) else pa.repeat("", len(batch)))
    return [Cells.from_arrow(pa.chunked_array(chunk, pa.string())) for chunk in chunks]


def make_table(name: str, kind: str, header: Sequence[str] | None, columns: Sequence[Cells], dialect: Dialect) -> Table:
    """Name the columns, and drop what is not data: blank rows, repeated headers, totals and footnotes."""
    limits.check_shape(name, len(columns[0]) if columns else 0, len(columns))
    written = [_clean_header(text) for text in header or ()]
    written += [""] * (len(columns) - len(written))
    named: dict[str, Cells] = {}
    unnamed = set()
    for at, (text, cells) in enumerate(zip(written, columns, strict=False)):
        if not text and cells.where("").all():
            continue
        title, copy = text or str(at + 1), 1
        while title in named or (not text and title in written):
            copy += 1
            title = f"{text or at + 1} ({copy})"
        if cells.longest() > limits.MOST_CELL_BYTES:
            raise limits.cell_too_long(name, f"column {quoted(title)}")
        named[title] = cells
        unnamed |= set() if text else {title}
    table = Table(name=name, kind=kind, columns=named, unnamed=frozenset(unnamed), dialect=dialect)
    if len(table):
        table = _without_footer(_without_subheaders(_without_repeated_headers(_without_blank_rows(table))))
    if not len(table):
        what = f"has a header ({first_few(named)}) but no rows" if named else "is empty"
        raise InputError(f"{quoted(name)} {what}. Check that it is the right file, and that it was saved in full.")
    return table


def _clean_header(text: str) -> str:
    text = " ".join(unicodedata.normalize("NFC", text).replace("\ufeff", "").split())
    if text.startswith("'"):
        text = unshield(pd.Series([text], dtype=str))[0]
    return "" if re.fullmatch(r"Unnamed: \d+(\.\d+)?|\.\.\.\d+", text) else text


def _rows_where(table: Table, texts: Mapping[str, str]) -> Bools:
    """The rows that hold the given text in each of the given columns; the cheapest columns are tried first."""
    rows: Ints | None = None
    for name in sorted(texts, key=lambda name: len(table.columns[name].values)):
        cells = table.columns[name]
        rows = np.flatnonzero(cells.where(texts[name])) if rows is None else rows[cells.take(rows).where(texts[name])]
        if not len(rows):
            break
    found = np.zeros(len(table), dtype=bool)
    found[[] if rows is None else rows] = True
    return found


def _without_blank_rows(table: Table) -> Table:
    """In a file of one column a blank line may be a blank label, so it keeps its place."""
    blank = _rows_where(table, dict.fromkeys(table.columns, ""))
    if len(table.columns) == 1 or not blank.any():
        return table
    table = replace(table, blocks=np.cumsum(blank, dtype=np.int32)).keep(~blank)
    between = table.blocks is not None and len(table) and table.blocks[0] != table.blocks[-1]
    return table if between else replace(table, blocks=None)


def _without_repeated_headers(table: Table) -> Table:
    """Headers that are numbers, as pandas writes for unnamed columns, may well be labels too."""
    names = [name for name in table.columns if name not in table.unnamed]
    if all(map(_FIGURE.fullmatch, names)):
        return table
    repeated = _rows_where(table, {name: name for name in names})
    text = f"Left out {counted(int(repeated.sum()), 'repeat')} of the header row in {quoted(table.name)}."
    return table.keep(~repeated, Note.info(text))


def _without_subheaders(table: Table) -> Table:
    """Units in brackets, words above columns of numbers, or the two rows that Qualtrics puts under its header."""
    if len(table) and all(_RULE.fullmatch(cells.texts(np.arange(1))[0]) for cells in table.columns.values()):
        return table.keep(np.arange(len(table)) > 0)
    if len(table) < 4 or len(table.columns) < 2 or len(table.unnamed) == len(table.columns):
        return table
    top = [cells.texts(np.arange(min(len(table), 30))) for cells in islice(table.columns.values(), 50)]
    first = [column[0].strip() for column in top if column[0].strip()]
    above_numbers = [column[0].strip() for column in top if all(map(_FIGURE.fullmatch, column[1:]))]
    in_brackets = len(first) > 1 and all(re.fullmatch(r"\(.*\)|\[[^\"'\d].*\]", cell) for cell in first)
    wordy = [cell for cell in above_numbers if not _FIGURE.fullmatch(cell) and cell.lower() not in _GAPS]
    if all(column[1].startswith('{"ImportId"') for column in top):
        skipped = 2
    else:
        skipped = int((in_brackets and top[0][1][:1] not in "([") or len(wordy) == len(above_numbers) > 1)
    text = (
        f"Left out {counted(skipped, 'row')} under the header of {quoted(table.name)}, as no data: {first_few(first)}."
    )
    return table.keep(np.arange(len(table)) >= skipped, Note.warning(text)) if skipped else table


def _without_footer(table: Table) -> Table:
    """Last rows that start with a word such as Total, or that hold one remark after a blank line."""
    n = stop = len(table)
    if len(table.columns) < 2:
        return table
    remarks = []
    while stop > max(2, n - 4):
        row = [cells.texts(np.array([stop - 1]))[0].strip() for cells in table.columns.values()]
        filled = [text for text in row if text]
        apart = table.blocks is not None and table.blocks[stop - 1] != table.blocks[max(n - 5, 0)]
        remark = len(filled) == 1 and " " in row[0] and (apart or row[0].startswith(("#", "(", "Source:", "Note:")))
        figures = all(re.fullmatch(r"[-+\d.,% ]+|=.*", text) for text in filled[1:])
        if not (remark or (filled and figures and _SUMMARY.fullmatch(row[0]))):
            break
        if next(iter(table.columns.values())).where(row[0]).sum() > 1:
            break
        remarks.append(row[0])
        stop -= 1
    text = f"Left out the last {counted(n - stop, 'row')} of {quoted(table.name)} as a footer: {first_few(remarks)}."
    return table.keep(np.arange(n) < stop, Note.info(text)) if remarks else table
