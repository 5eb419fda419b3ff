"""One sheet of an .xlsx workbook. Its true size is measured before the reader that holds it all is let near it."""

from __future__ import annotations

import datetime
import io
import re
import zipfile
import zlib
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from evalcore.phrases import first_few, quoted
from evalcore.reading import limits, words
from evalcore.reading.formats.header import find_start
from evalcore.reading.table import Dialect, Table, columns_of, make_table
from evalcore.study.notes import InputError, Note
from evalcore.study.spelling import as_text

_CELL = re.compile(rb'<(?:\w+:)?c\s[^<>]*?\br=["\']([A-Za-z]+)(\d+)["\'][^<>]*(?<!/)>')
_SHARED = re.compile(rb't=["\']s["\'][^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<')
_STRING_START = re.compile(rb"<(?:\w+:)?si[ >/]")


def read_workbook(name: str, data: bytes, sheet: str | None, header_row: int | None) -> Table:
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    damaged = InputError(f"{quoted(name)} is a damaged workbook. Open it in a spreadsheet and save it again.")
    try:
        _measure(name, data)
    except InputError:
        raise
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, ValueError, RuntimeError):
        raise damaged from None
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        found = [one for one in book.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet]
        sheets = tuple(one.name for one in found)
        shown = [one.name for one in found if one.visible == SheetVisibleEnum.Visible] or list(sheets)
        if sheet is not None and sheet not in sheets:
            raise InputError(f"{quoted(name)} has no sheet {quoted(sheet)}. Choose one of {first_few(sheets, most=8)}.")
        promise = {title: _promise(book.get_sheet_by_name(title)) for title in shown} if len(shown) > 1 else {}
        chosen = sheet or max(shown, key=lambda title: promise.get(title, 0))
        page = book.get_sheet_by_name(chosen)
        rows: Iterator[list[str]] = (
            ([_text(value) for value in row] for row in page.iter_rows()) if page.height else iter(())
        )
        top = list(islice(rows, max(500, header_row or 0)))
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException:  # A panic in the Rust reader is not an Exception.
        raise damaged from None
    start = find_start(name, top, header_row)
    columns = columns_of(name, chain(top[start.data :], rows), max(map(len, top), default=0))
    dialect = Dialect(header_row=start.data if start.is_header else 0, sheet=chosen, sheets=sheets)
    table = make_table(name, "Excel workbook", top[start.row] if start.is_header else None, columns, dialect)
    notes = [*start.notes, *table.notes]
    if sheet is None and (others := [title for title, score in promise.items() if score and title != chosen]):
        text = f"Read the sheet {quoted(chosen)} of {quoted(name)}, not {first_few(others)}. To read another, choose "
        level = Note.warning if promise[chosen] in map(promise.get, others) else Note.info
        notes.append(level(text + "it on the Data page, or save it as a file of its own."))
    return replace(table, notes=tuple(notes))


def _promise(sheet: Any) -> int:
    """How much a sheet looks like a table of labels, and not like a cover or a guide."""
    if not sheet.height:
        return 0
    rows = [[_text(value) for value in row[:200]] for row in islice(sheet.iter_rows(), 60)]
    cells = [cell for row in rows for cell in row if cell]
    named: int = max(sum(map(words.is_header_word, row)) for row in rows[:30])
    return 1 + int(sheet.width > 1) + min(named, 2) + 2 * (len(set(cells)) < 0.8 * len(cells))


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return "TRUE" if value else "FALSE"
    if isinstance(value, float) and not value.is_integer():
        return f"{value:.15g}"
    if isinstance(value, float) and abs(value) >= 2**53:
        return f"{value:.14E}"  # The workbook has lost the last digits.
    return value.isoformat() if isinstance(value, datetime.date) else as_text(value)


def _measure(name: str, data: bytes) -> None:
    """Refuse by unpacked size, by the rectangle that the cells span, and by the text that shared strings add up to."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        members = archive.infolist()
        if not any(member.filename.lower() == "xl/workbook.xml" for member in members):
            raise InputError(
                f"{quoted(name)} is a zip archive, but not an .xlsx workbook. Unpack it, or save the table "
                "as CSV or .xlsx."
            )
        size = sum(member.file_size for member in members)
        limits.check_size(name, size, unpacked=True)
        lengths = [0]
        for member in members:
            if "sharedstrings" in member.filename.lower():
                for piece in _pieces(archive, member):
                    rest, *whole = map(len, _STRING_START.split(piece))
                    lengths[-1] += rest
                    lengths += whole
        if max(lengths) > 2 * limits.MOST_CELL_BYTES:
            raise limits.cell_too_long(name, "one of its sheets")
        for member in members:
            rows = columns = 0
            for piece in _pieces(archive, member):
                if cells := _CELL.findall(piece):
                    letters, numbers = map(set, zip(*cells, strict=True))
                    rows = max(rows, *(int(number[:12]) for number in numbers))
                    columns = max(columns, *map(_column_number, letters))
                    limits.check_shape(name, rows, columns, limits.MOST_WORKBOOK_CELLS)
                if max(lengths) > 200:
                    size += sum(lengths[at + 1] for at in map(int, _SHARED.findall(piece)) if at + 1 < len(lengths))
                    limits.check_size(name, size, unpacked=True)


def _pieces(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """A member in pieces that end between tags. Reading to the end checks that it is no longer than it claims."""
    rest = b""
    with archive.open(member) as content:
        while piece := content.read(2 * limits.MEGABYTE):
            piece = rest + piece
            cut = max(piece.rfind(b"<c ", -400), piece.rfind(b"<", -400) if b"<c " not in piece[-400:] else -1)
            piece, rest = (piece[:cut], piece[cut:]) if cut > 0 else (piece, b"")
            yield piece
    yield rest


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**at for at, letter in enumerate(reversed(letters.upper()[:6])))
