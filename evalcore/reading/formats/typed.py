"""Tables whose columns have types: Parquet, SPSS and Stata."""

from __future__ import annotations

import io
import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from evalcore.phrases import first_few, quoted
from evalcore.reading import limits
from evalcore.reading.cells import Cells
from evalcore.reading.formats.content import Content, undamaged
from evalcore.reading.formats.records import by_token
from evalcore.reading.table import FIGURE, Dialect, Table, make_table, table_of_records
from evalcore.study.notes import Note
from evalcore.study.spelling import as_text


def is_parquet(content: Content) -> bool:
    return content.data.startswith(b"PAR1\x15")


def is_spss(content: Content) -> bool:
    return content.data.startswith((b"$FL2", b"$FL3"))


def is_stata(content: Content) -> bool:
    """Before Stata 13, a file starts with its version, its byte order and a 1."""
    return bool(re.match(rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01", content.data))


def read_parquet(content: Content, _: Dialect) -> Table:
    from pyarrow import parquet

    name = content.name
    with undamaged(name, "Parquet file"):
        file = parquet.ParquetFile(pa.BufferReader(content.data))
        # Pictures and sound are no labels, and may be most of the file.
        wanted = [field.name for field in file.schema_arrow if "binary" not in str(field.type)]
        limits.check_shape(name, file.metadata.num_rows, len(wanted))
        batches, size = [], 0
        for batch in file.iter_batches(8192, columns=wanted):
            limits.check_size(name, size := size + batch.nbytes // 4, unpacked=True)
            batches.append(batch)
        whole = pa.Table.from_batches(batches) if batches else file.schema_arrow.empty_table()
        headers = [re.sub(r"^__index_level_\d+__$", "", header) for header in whole.column_names]
        if any(pa.types.is_nested(field.type) for field in whole.schema):
            records = (record for batch in whole.rename_columns(headers).to_batches() for record in batch.to_pylist())
            table = table_of_records(name, "Parquet", by_token(records))
        else:
            table = make_table(name, "Parquet", headers, [_cells(column) for column in whole.columns])
    ordered = (field.name for field in whole.schema if pa.types.is_dictionary(field.type) and field.type.ordered)
    orders = {header: tuple(map(as_text, whole[header].combine_chunks().dictionary.to_pylist())) for header in ordered}
    return replace(table, orders=orders)


def _cells(column: pa.ChunkedArray) -> Cells:
    texts = column.cast(pa.string())
    if pa.types.is_timestamp(column.type):
        texts = pc.replace_substring_regex(texts, r"( 00:00:00)?(\.0+)?Z?$", "")
    elif pa.types.is_floating(column.type):
        # Whole numbers, such as ids in a column with gaps, are written in full.
        whole = pc.and_(pc.equal(pc.floor(column), column), pc.less(pc.abs(column), 2.0**53))
        texts = pc.if_else(whole, pc.if_else(whole, column, None).cast(pa.int64()).cast(pa.string()), texts)
    return Cells.from_arrow(texts.fill_null(""))


def read_spss(content: Content, _: Dialect) -> Table:
    import pyreadstat

    return _read_labelled(content, "SPSS", pyreadstat.read_sav)


def read_stata(content: Content, _: Dialect) -> Table:
    import pyreadstat

    return _read_labelled(content, "Stata", pyreadstat.read_dta)


def _read_labelled(content: Content, kind: str, read: Callable[..., Any]) -> Table:
    """Declared missing values are blank, and codes give way to their value labels."""
    name = content.name
    with undamaged(name, f"{kind} file"):
        _, declared = read(io.BytesIO(content.data), metadataonly=True, user_missing=True, output_format="dict")
        limits.check_shape(name, declared.number_rows or 0, declared.number_columns, limits.MOST_WORKBOOK_CELLS)
        values, meta = read(io.BytesIO(content.data), output_format="dict")
        columns = {
            header: _cells(pa.chunked_array([pa.array(column, from_pandas=True)])) for header, column in values.items()
        }
    labels = {
        header: {as_text(code): text for code, text in named.items()}
        for header, named in meta.variable_value_labels.items()
    }
    labels = _complete(columns, labels)
    for header, named in labels.items():
        cells = columns[header]
        columns[header] = Cells(pa.array([named.get(code, code) for code in cells.values.to_pylist()]), cells.codes)
    table = make_table(name, f"{kind} data", list(columns), list(columns.values()))
    if declared.missing_ranges:
        text = f"Read as missing the values that {quoted(name)} declares so, in {first_few(declared.missing_ranges)}."
        table = table.noting(Note.info(text, code="declared-missing"))
    if labels:
        text = f"Read the value labels of {first_few(labels)} in {quoted(name)} in place of their codes."
        table = table.noting(Note.info(text, code="value-labels"))
    return replace(table, orders={header: tuple(named.values()) for header, named in labels.items()})


def _complete(columns: Mapping[str, Cells], labels: Mapping[str, dict[str, str]]) -> dict[str, dict[str, str]]:
    """The value labels that name every code in use, in the codes' order. A scale with only its ends named keeps its
    numbers, in all the columns that share it."""
    partial = [
        named
        for header, named in labels.items()
        if not named.keys() >= set(columns[header].distinct.names) or len(set(named.values())) < len(named)
    ]
    return {
        header: dict(sorted(named.items(), key=lambda pair: float(pair[0]) if FIGURE.fullmatch(pair[0]) else 0))
        for header, named in labels.items()
        if named not in partial
    }
