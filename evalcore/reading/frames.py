"""A DataFrame as an upload, so that it follows the same rules as a file and can be saved with a study."""

from __future__ import annotations

import io

import pandas as pd
import pyarrow as pa
from pyarrow import csv as arrow_csv

from evalcore.phrases import quoted
from evalcore.reading.recipe import Blob, Upload
from evalcore.study.notes import InputError
from evalcore.study.spelling import as_text


def frame_upload(frame: pd.DataFrame | pd.Series, name: str) -> Upload:
    """The index is kept as a column unless it only counts the rows. `frame.attrs["name"]` names the table."""
    name = str(frame.attrs.get("name", name))
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("label" if frame.name is None else frame.name)
    if frame.empty:
        raise InputError(
            f"The DataFrame {quoted(name)} is empty. Give it rows and columns of labels.", code="empty-file"
        )
    # Above probabilities, the numbers of the columns are the classes.
    scores = (
        frame.shape[1] > 1 and all(kind.kind == "f" for kind in frame.dtypes) and frame.head().mod(1).any(axis=None)
    )
    numbered = list(frame.columns) == list(range(frame.shape[1])) and not scores
    headers = ["" if numbered else " ".join(map(str, key)) if isinstance(key, tuple) else str(key) for key in frame]
    columns = [frame.iloc[:, at] for at in range(frame.shape[1])]
    if any(frame.index.names) or not frame.index.equals(pd.RangeIndex(len(frame))):
        levels = range(frame.index.nlevels)
        headers = [str(frame.index.names[at] or "") for at in levels] + headers
        columns = [pd.Series(frame.index.get_level_values(at)) for at in levels] + columns
    content = io.BytesIO()
    has_header = any(headers)
    table = pa.Table.from_arrays([_texts(column) for column in columns], names=headers)
    arrow_csv.write_csv(table, content, arrow_csv.WriteOptions(include_header=has_header))
    return Upload(name, Blob.of(content.getvalue()), encoding="utf-8", separator=",", header_row=int(has_header))


def _texts(column: pd.Series) -> pa.Array:
    if column.dtype == object:
        texts = [as_text(value) for value in column.where(column.notna(), None)]
        return pa.array(texts, pa.large_string())
    return pa.array(column.astype(str).fillna(""), pa.large_string())
