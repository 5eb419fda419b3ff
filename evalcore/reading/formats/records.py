"""JSON and JSON Lines as a table. Numbers keep their spelling, so long ids stay whole."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import Any

from evalcore.phrases import quoted
from evalcore.reading import limits, words
from evalcore.reading.formats.decoding import line_at
from evalcore.reading.formats.header import find_start
from evalcore.reading.table import Dialect, Table, columns_of, make_table
from evalcore.reading.tools.nested import Record, Rows, export_rows
from evalcore.study.notes import InputError
from evalcore.study.spelling import as_text

_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=str, strict=False)
_GAP = re.compile(r"[\s,]*")


def is_json(name: str, data: bytes) -> bool:
    """By content; a column of cells such as `["a"]` or `[UNK]` is JSON only if the name says so."""
    if re.match(rb'\s*(\{\s*"[^\n]*?"\s*:|\[\s*[\[{]|\[\s*\n)', data[:100_000]):
        return True
    return bool(re.search(r"(?i)\.(nd)?jsonl?(\.gz)?$", name) and re.match(rb"\s*[\[{]", data))


def read_json(name: str, data: bytes) -> Table:
    try:
        values = _values(name, data)
        first = list(islice(values, 200))
        if len(first) == 1 and isinstance(first[0], dict) and (inner := _unwrapped(first[0])) is not None:
            values = iter(inner)
            first = list(islice(values, 200))
        values = chain(first, values)
        if not all(isinstance(value, dict) for value in first):
            return _grid(name, first, values)
        records = _objects(name, values)
        rows = export_rows(name, first, records) or Rows("JSON", _plain_rows(records))
        return _table(name, rows)
    except RecursionError:
        raise InputError(f"{quoted(name)} is nested too deeply. Give a list of records, one for each item.") from None


def _values(name: str, data: bytes) -> Iterator[Any]:
    """The members of a top-level list, or each top-level value, one at a time."""
    if data.count(b"\n") > limits.MOST_ROWS:
        limits.check_shape(name, data.count(b"}\n") - 1 if data.startswith(b"{") else data.count(b"},"), 0)
    text = data.decode()
    at, end = len(text) - len(text.lstrip()), len(text.rstrip())
    if text[at] == "[" and not re.match(r"\s*\[[^\n]*\][ \t]*\n\s*\[", text[:100_000]):
        if text[end - 1] != "]":
            last = line_at(data, len(data))
            raise InputError(f"{quoted(name)} ends on line {last:,} before its JSON list does. Export it again.")
        at, end = at + 1, end - 1
    while (at := _skip(text, at)) < end:
        try:
            value, at = _DECODER.raw_decode(text, at)
        except json.JSONDecodeError as error:
            raise InputError(
                f"Line {error.lineno:,} of {quoted(name)} is not valid JSON at column {error.colno:,}. "
                "Mend it, or export the file again."
            ) from None
        yield value


def _skip(text: str, at: int) -> int:
    gap = _GAP.match(text, at)
    return gap.end() if gap else at


def _objects(name: str, values: Iterable[Any]) -> Iterator[Record]:
    for number, value in enumerate(values, 1):
        if not isinstance(value, dict):
            raise InputError(
                f"Record {number:,} of {quoted(name)} is not an object like the others. Mend or remove it."
            )
        yield value


def _unwrapped(whole: Record) -> list[Any] | None:
    """The records inside one object: under a key, by column, or by id. None if the object is itself a record."""
    values = list(whole.values())
    if isinstance(whole.get("data"), dict) and "annotations" in whole:
        return None
    if isinstance(whole.get("columns"), list) and isinstance(whole.get("data"), list):
        return [whole["columns"], *whole["data"]]
    if lists := [one for one in values if isinstance(one, list) and one and isinstance(one[0], dict)]:
        return None if {"_input_hash", "text"} & whole.keys() else max(lists, key=len)
    if values and all(isinstance(one, list) for one in values) and any(map(words.is_header_word, whole)):
        if len(set(map(len, values))) == 1 and not any(words.only(key, words.TOKEN) for key in whole):
            return [dict(zip(whole, row, strict=True)) for row in zip(*values, strict=True)]
        return None
    if values and all(isinstance(one, dict) for one in values):
        named_inside, named_outside = (
            sum(words.is_header_word(key) and not re.search(r"\d", key) for key in islice(keys, 50))
            for keys in (values[0], whole)
        )
        if named_inside > named_outside or (named_inside == named_outside and len(whole) > len(values[0])):
            return [{"id": key} | record for key, record in whole.items()]
        keys = dict.fromkeys(key for column in values for key in column)
        return [{"": key} | {header: column.get(key) for header, column in whole.items()} for key in keys]
    if sum(words.is_header_word(key) and not re.search(r"\d", key) for key in islice(whole, 50)) < 2:
        return [{"id": key, "label": value} for key, value in whole.items()]
    return None


def _grid(name: str, first: list[Any], values: Iterable[Any]) -> Table:
    """Lists of equal length are rows; any other values are one column of labels."""
    widths = {len(value) if isinstance(value, list) else 0 for value in first}
    if len(widths) > 1 or max(widths) < 2:
        return make_table(name, "JSON", None, columns_of(name, ([_cell(value)] for value in values), 1), Dialect())
    width = max(widths)

    def rows(some: Iterable[Any]) -> Iterator[list[str]]:
        for row in some:
            if not isinstance(row, list) or len(row) > width:
                raise InputError(f"{quoted(name)} has a row unlike the others: {quoted(row)}. Mend or remove it.")
            yield [_cell(value) for value in row]

    top = list(rows(first))
    start = find_start(name, top)
    columns = columns_of(name, islice(rows(values), start.data, None), width)
    return make_table(name, "JSON", top[start.row] if start.is_header else None, columns, Dialect()).noting(
        *start.notes
    )


def _plain_rows(records: Iterable[Record]) -> Iterator[Record]:
    """A record with a list of tokens and equally long lists of tags gives a row for each token."""
    for number, record in enumerate(records, 1):
        tokens = next((record[key] for key in ("tokens", "words") if isinstance(record.get(key), list)), None)
        lists = {
            key: value
            for key, value in record.items()
            if tokens and isinstance(value, list) and len(value) == len(tokens)
        }
        if len(lists) < 2 or not all(isinstance(token, str) for token in tokens or ()):
            yield record
            continue
        rest = {
            key: value for key, value in record.items() if key not in lists and key not in ("id", "text", "sentence")
        }
        for cells in zip(*lists.values(), strict=True):
            yield {"sentence": str(number)} | rest | dict(zip(lists, cells, strict=True))


def _cell(value: Any) -> str:
    if type(value) is str:
        return value
    if isinstance(value, bool):
        return "true" if value else "false"
    return json.dumps(value, ensure_ascii=False) if isinstance(value, list | dict) else as_text(value)


def _flat(record: Record, prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, dict) and "choices" not in value:
            yield from _flat(value, f"{prefix}{key}.")
        else:
            yield prefix + key, _cell(value)


def _table(name: str, rows: Rows) -> Table:
    """Keys may first appear in any record, so each batch is padded to the columns of the whole."""
    places: dict[str, int] = {}

    def cells() -> Iterator[list[str]]:
        for record in rows.records:
            row = [""] * len(places)
            for key, text in _flat(record):
                if (at := places.setdefault(key, len(places))) == len(row):
                    limits.check_shape(name, 0, len(places))
                    row.append(text)
                else:
                    row[at] = text
            yield row

    columns = columns_of(name, cells(), 0)
    table = make_table(name, rows.kind, list(places), columns, Dialect())
    return replace(table, known=rows.known(list(table.columns)), notes=(*table.notes, *rows.notes()))
