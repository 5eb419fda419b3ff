"""Text with a separator between its cells: Arrow reads an even table, and the csv module anything else."""

from __future__ import annotations

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

import pyarrow as pa
from pyarrow import csv as arrow_csv

from evalcore.phrases import counted, first_few, quoted
from evalcore.reading import limits
from evalcore.reading.cells import Cells, mostly_repeats
from evalcore.reading.formats.decoding import line_at
from evalcore.reading.formats.header import find_start
from evalcore.reading.formats.separators import (
    ONE_COLUMN,
    SEPARATORS,
    Syntax,
    every_cell_matches,
    guess_separator,
    settle_quotes,
)
from evalcore.reading.table import Dialect, Table, columns_of, make_table
from evalcore.study.notes import InputError, Note

__all__ = ["SEPARATORS", "read_delimited"]

_LONGEST_LINE = 16 * limits.MEGABYTE
_KINDS = {",": "CSV", ";": "CSV", "\t": "Tab-separated text", ONE_COLUMN: "One column of text"}


def read_delimited(
    name: str, data: bytes, separator: str | None, header_row: int | None, label_separator: str | None
) -> Table:
    if declared := re.match(rb'"?sep=([^\n])"?[,;\t]*\n', data, re.I):
        separator = separator or declared[1].decode(errors="replace")
    if separator is not None and (len(separator) != 1 or not separator.isascii() or separator in '"\n\r'):
        raise InputError(f"{quoted(separator)} cannot separate the cells of {quoted(name)}. Choose another separator.")
    above = 1 if declared else 0
    body = declared.end() if declared else 0
    separator = separator or guess_separator(sample_of(data), label_separator)
    data, syntax = settle_quotes(name, b"\n" + data[body:] if declared else data, separator)
    data, gap_notes = _without_bare_na(name, data, syntax)

    sample = sample_of(data)
    rows = syntax.first_rows(sample, max(500, header_row or 0))
    limits.check_shape(name, 0, max(map(len, rows), default=0))
    start = find_start(name, rows[above:], header_row and max(header_row - above, 1))
    first = start.data + above
    header = rows[first - 1] if start.is_header else None
    widths = Counter(len(row) for row in rows[first:] if row)
    if header and set(widths) == {len(header) + 1} and any(row[-1].strip() for row in rows[first:] if row):
        header = _with_row_names(header, rows[first:])
    width = len(header) if header else _usual_width(widths)
    limits.check_shape(name, data.count(b"\n") - first if width > 10 and not syntax.quotes else 0, width)

    offset = _offset_of_row(sample, syntax, first)
    end = len(data)
    while end > offset and data[end - 1] == 10:
        end -= 1
    columns = _read_even(memoryview(data)[offset : end + 1], syntax, width, rows[first:])
    if columns is None:
        columns = columns_of(name, _read_uneven(name, data, offset, end, syntax, width), width)
    dialect = Dialect(separator=separator, header_row=first if header else 0)
    table = make_table(name, _KINDS.get(separator, "Columns of text"), header, columns, dialect)
    return replace(table, blank_end=max(len(data) - end - 1, 0), notes=(*start.notes, *gap_notes, *table.notes))


def check_lines(name: str, data: bytes) -> None:
    """Refuse too many lines, or one that no table within the limits would have, without parsing."""
    if len(data) > limits.MOST_ROWS and (lines := data.count(b"\n")) > limits.MOST_ROWS:
        limits.check_shape(name, max(lines - data.count(b"\n\n") - 1, lines // 2 - 1 + lines % 2), 0)
    for start in range(0, len(data) - _LONGEST_LINE, _LONGEST_LINE):
        if data.find(b"\n", start, start + _LONGEST_LINE) < 0:
            limits.check_shape(name, 0, max(data.count(mark, start, start + _LONGEST_LINE) for mark in b",;\t|"))
            raise limits.cell_too_long(name, f"line {line_at(data, start):,}")


def sample_of(data: bytes) -> str:
    """The first whole lines: enough to show the table's form, even when it is very wide."""
    size = 1 << 17
    while size < min(len(data), 4 * limits.MEGABYTE) and data.count(b"\n", 0, size) < 60:
        size *= 2
    end = len(data) if size >= len(data) else data.rfind(b"\n", 0, size) + 1 or size
    return data[:end].decode(errors="ignore")


def _without_bare_na(name: str, data: bytes, syntax: Syntax) -> tuple[bytes, list[Note]]:
    """R quotes all text, so an NA without quotes is its mark for a missing value."""
    as_r_writes = r'"(?:[^"]|"")*"|[-+\d.,:e /]*|NA|NaN|-?Inf|TRUE|FALSE'
    if not syntax.quotes or b"NA" not in data or not every_cell_matches(data, syntax.separator, as_r_writes):
        return data, []
    edge = re.escape(syntax.separator).encode()
    pieces = re.split(rb"NA(?<![^\n%b]NA)(?![^\n%b])" % (edge, edge), data)
    whole, inside, count = [pieces[0]], pieces[0].count(b'"') % 2, 0
    for piece in pieces[1:]:
        whole += [b"NA" if inside else b'""', piece]
        count += not inside
        inside ^= piece.count(b'"') % 2
    text = f"Read a bare NA as missing in {counted(count, 'cell')} of {quoted(name)}, which quotes its text as R does."
    return b"".join(whole), [Note.info(text)] * bool(count)


def _with_row_names(header: list[str], rows: list[list[str]]) -> list[str]:
    """R's write.table gives the column of row names no header at all."""
    names = [row[0] for row in rows if row]
    return ["", *header] if len(set(names)) == len(names) and not re.search(r"(?i)id|item", header[0]) else header


def _usual_width(widths: Counter[int]) -> int:
    """Without a header: the widest row, unless it is so rare that it must be a fault."""
    return max((width for width, count in widths.items() if 20 * count >= widths.total()), default=max([1, *widths]))


def _offset_of_row(sample: str, syntax: Syntax, row: int) -> int:
    stream = io.StringIO(sample)
    reader = syntax.rows(iter(stream.readline, ""))
    for _ in range(row):
        next(reader, None)
    return len(sample[: stream.tell()].encode())


def _read_even(data: memoryview, syntax: Syntax, width: int, sample: list[list[str]]) -> list[Cells] | None:
    """None unless every row has the same width."""
    rows = [row for row in sample if row]
    if syntax.padded or not rows or any(len(row) != width for row in rows):
        return None
    if syntax.separator == " " and re.search(rb"  |\t|\n | \n|\A ", data):
        return None
    names = [str(at) for at in range(width)]
    coded = pa.dictionary(pa.int32(), pa.string())
    types = {name: coded if mostly_repeats(cells) else pa.string() for name, *cells in zip(names, *rows, strict=True)}
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(data)),
            arrow_csv.ReadOptions(column_names=names, block_size=4 * limits.MEGABYTE),
            arrow_csv.ParseOptions(
                delimiter=syntax.separator,
                quote_char='"' if syntax.quotes else False,
                newlines_in_values=syntax.quotes,
                ignore_empty_lines=False,
            ),
            arrow_csv.ConvertOptions(column_types=types, check_utf8=False, null_values=[]),
        )
    except pa.ArrowInvalid:
        return None
    columns, table = table.columns, None
    return [Cells.from_arrow(columns.pop(0)) for _ in names]


def _read_uneven(name: str, data: bytes, offset: int, end: int, syntax: Syntax, width: int) -> Iterator[list[str]]:
    """Short rows are fine; a long one means that some cell was cut in two."""
    limits.check_shape(name, data.count(b"\n", offset, end) if not syntax.quotes else 0, width)
    stream = io.BytesIO(data)
    stream.seek(offset)
    line = line_at(data, offset) - 1

    def lines() -> Iterator[str]:
        nonlocal line
        while stream.tell() < end:
            line += 1
            yield stream.readline().decode()

    try:
        for row in syntax.rows(lines()):
            if len(row) > width and any(cell.strip() for cell in row[width:]):
                if row[0].startswith(("# ", "-DOCSTART-")) or row[0] == "#":
                    yield row[:1] if row[0] == "-DOCSTART-" else []
                    continue
                raise InputError(
                    f"Line {line:,} of {quoted(name)} has {len(row):,} cells where the table has {width:,}: "
                    f"{first_few(row, most=5)}. Put quotation marks around any cell that holds a "
                    f"{SEPARATORS.get(syntax.separator, 'separator')}, or set the separator and header "
                    "on the Data page."
                )
            yield row[:width]
    except csv.Error:
        raise limits.cell_too_long(name, f"line {line:,}") from None
