"""How large a zipped workbook truly is, measured before the reader that holds it all is let near it."""

from __future__ import annotations

import re
import zipfile
from collections.abc import Iterator
from typing import Any
from xml.etree import ElementTree

from evalcore.reading import limits

Merges = list[tuple[tuple[int, int], tuple[int, int]]]
"""The first and the last cell of each merged range, as rows and columns from 0."""

_CELL = re.compile(rb'<(?:\w+:)?c\s[^<>]*?\br=["\']([A-Za-z]+)(\d+)["\'][^<>]*(?<!/)>')
_SHARED = re.compile(rb't=["\']s["\'][^<>]*>\s*<(?:\w+:)?v>(\d{1,9})<')
_STRING_START = re.compile(rb"<(?:\w+:)?si[ >/]")
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def measure_xlsx(name: str, archive: zipfile.ZipFile) -> None:
    """Refuse by the rectangle that the cells span, and by the text that shared strings add up to."""
    members = archive.infolist()
    size, lengths = sum(member.file_size for member in members), [0]
    for member in members:
        if "sharedstrings" in member.filename.lower():
            for piece in _pieces(archive, member):
                rest, *whole = map(len, _STRING_START.split(piece))
                lengths[-1] += rest
                lengths += whole
    if (longest := max(lengths)) > 2 * limits.MOST_CELL_BYTES:
        raise limits.cell_too_long(name, "one of its sheets")
    for member in members:
        rows: set[int] = set()
        columns: set[int] = set()
        for piece in _pieces(archive, member):
            if cells := _CELL.findall(piece):
                letters, numbers = map(set, zip(*cells, strict=True))
                rows.update(int(number[:12]) for number in numbers)
                columns.update(map(_column_number, letters))
                limits.check_sheet(name, max(rows), max(columns), len(rows) * len(columns))
            if longest > 200:
                size += sum(lengths[at + 1] for at in map(int, _SHARED.findall(piece)) if at + 1 < len(lengths))
                limits.check_size(name, size, unpacked=True)


def measure_ods(name: str, archive: zipfile.ZipFile) -> dict[str, Merges]:
    """Refuse by the rectangle that the cells span. Returns each sheet's merged cells, which calamine does not give."""
    merges: dict[str, Merges] = {}
    merged: Merges = []
    top = width = used_rows = 0
    with archive.open("content.xml") as content:
        for _, element in ElementTree.iterparse(content):
            if element.tag == _TABLE + "table":
                merges[element.get(_TABLE + "name", "")], merged, top, width, used_rows = merged, [], 0, 0, 0
            elif element.tag == _TABLE + "table-row":
                left = end = 0
                for cell in element:
                    if (spanned := _count(cell, "rows-spanned")) > 1:
                        merged.append(((top, left), (top + spanned - 1, left)))
                    left += _count(cell, "columns-repeated")
                    end = left if len(cell) or any(key.endswith("value-type") for key in cell.attrib) else end
                top += (repeats := _count(element, "rows-repeated"))
                if end:
                    width, used_rows = max(width, end), used_rows + repeats
                    limits.check_sheet(name, top, width, used_rows * width)
                element.clear()
    return merges


def _count(element: Any, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))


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
