"""One sheet of an .xlsx workbook. Its true size is measured before the reader that holds it all is let near it."""

from __future__ import annotations

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from evalcore.phrases import first_few, quoted
from evalcore.reading import limits, words
from evalcore.reading.formats import header
from evalcore.reading.formats.content import Content
from evalcore.reading.table import Dialect, Table, columns_of, empty, make_table, misfit
from evalcore.study.notes import InputError, Note, Step
from evalcore.study.spelling import as_text

_CELL = re.compile(rb'<(?:\w+:)?c\s[^<>]*?\br=["\']([A-Za-z]+)(\d+)["\'][^<>]*(?<!/)>')
_SHARED = re.compile(rb't=["\']s["\'][^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<')
_STRING_START = re.compile(rb"<(?:\w+:)?si[ >/]")


def recognises(content: Content) -> bool:
    return content.data.startswith(b"PK\x03\x04")


def sniff(content: Content, given: Dialect) -> Dialect:
    dialect = given
    if given.sheet is None:
        _, sheets = content.once(_book)
        shown = [title for title, visible in sheets.items() if visible] or list(sheets)
        promise = {title: _promise(content.once(_sheet, title)) for title in shown}
        chosen = max(shown, key=promise.__getitem__)
        others = tuple(title for title in shown if promise[title] and title != chosen)
        dialect = given.but(sheet=chosen, other_sheets=others).doubting(
            "sheet", promise[chosen] in map(promise.get, others)
        )
    return header.sniff(content.name, list(islice(_rows(content.once(_sheet, dialect.sheet)), 500)), dialect)


def read(content: Content, dialect: Dialect) -> Table:
    name, rows = content.name, _rows(content.once(_sheet, dialect.sheet))
    top = list(islice(rows, max(500, dialect.header_row or 0)))
    names, start, notes = header.split(name, top, dialect)
    columns = columns_of(name, chain(top[start:], rows), max(map(len, top), default=0))
    table = make_table(name, "Excel workbook", names, columns)
    notes += table.notes
    if dialect.other_sheets:
        text = f"Read the sheet {quoted(dialect.sheet)} of {quoted(name)}, not {first_few(dialect.other_sheets)}."
        level = Note.warning if "sheet" in dialect.unsure else Note.info
        notes.append(level(text, Step("To read another, use {}.", sheet="NAME"), code="other-sheets"))
    return replace(table, sheets=tuple(content.once(_book)[1]), notes=tuple(notes))


@contextmanager
def _undamaged(name: str) -> Iterator[None]:
    try:
        yield
    except (InputError, KeyboardInterrupt):
        raise
    except BaseException:  # A panic in the Rust reader is not an Exception.
        cause = f"{quoted(name)} is a damaged workbook. Open it in a spreadsheet and save it again."
        raise InputError(cause, code="damaged-file") from None


def _book(content: Content) -> tuple[Any, dict[str, bool]]:
    """The workbook, and whether each of its sheets is visible."""
    from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

    if not recognises(content):
        raise misfit(content.name, "a workbook")
    with _undamaged(content.name):
        _measure(content.name, content.data)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content.data))
    sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    if not sheets:
        raise empty(content.name)
    return book, {sheet.name: sheet.visible == SheetVisibleEnum.Visible for sheet in sheets}


def _sheet(content: Content, title: str) -> Any:
    book, sheets = content.once(_book)
    if title not in sheets:
        cause = f"{quoted(content.name)} has no sheet {quoted(title)}. Choose one of {first_few(sheets, most=8)}."
        raise InputError(cause, code="no-such-sheet")
    with _undamaged(content.name):
        return book.get_sheet_by_name(title)


def _rows(sheet: Any) -> Iterator[list[str]]:
    return ([_text(value) for value in row] for row in (sheet.iter_rows() if sheet.height else ()))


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
                "as CSV or .xlsx.",
                code="unknown-format",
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
