"""How much a file may hold, and the refusals. Each limit is checked before the memory is spent."""

from evalcore.phrases import quoted
from evalcore.study.notes import InputError

MEGABYTE = 1 << 20
MOST_BYTES = 500 * MEGABYTE
MOST_ROWS = 20_000_000
MOST_COLUMNS = 5_000
MOST_CELL_BYTES = MEGABYTE
MOST_CELLS = 260_000_000
"""A full table under the size limit cannot pass this; a wide header over many short rows can."""
MOST_WORKBOOK_CELLS = 20_000_000
MOST_EMPTY_CELLS = 1_000_000


def check_size(name: str, size: int, *, unpacked: bool = False) -> None:
    if size > MOST_BYTES:
        when = " once unpacked" if unpacked else ""
        raise InputError(
            f"{quoted(name)} is larger than the limit of {MOST_BYTES // MEGABYTE} MB{when}. "
            "Remove the columns that you do not need, or split the file.",
            code="too-large",
        )


def check_shape(name: str, rows: int, columns: int, most_cells: int = MOST_CELLS) -> None:
    if rows > MOST_ROWS:
        raise InputError(
            f"{quoted(name)} has more than the limit of {MOST_ROWS:,} rows. Split it, or take a sample.",
            code="too-many-rows",
        )
    if columns > MOST_COLUMNS:
        raise InputError(
            f"{quoted(name)} has more than the limit of {MOST_COLUMNS:,} columns. Put the items in rows; with very "
            "many annotators, use three columns: item, annotator and label.",
            code="too-many-columns",
        )
    if rows * columns > most_cells:
        raise InputError(
            f"{quoted(name)} spans {rows:,} rows by {columns:,} columns, more than the limit of {most_cells:,} cells. "
            "Remove stray cells and unused columns, and save it as CSV.",
            code="too-many-cells",
        )


def check_sheet(name: str, rows: int, columns: int, in_use: int) -> None:
    """A sheet is held as the whole rectangle up to its last cell. `in_use` leaves out its empty rows and columns."""
    check_shape(name, rows, columns, MOST_WORKBOOK_CELLS)
    if rows * columns > max(MOST_EMPTY_CELLS, 10 * in_use):
        raise InputError(
            f"{quoted(name)} has a stray cell far from its table: a sheet reaches row {rows:,} and column {columns:,}, "
            "and is nearly all empty. Delete that cell (Ctrl+End finds it), and save the workbook again.",
            code="stray-cell",
        )


def cell_too_long(name: str, where: str) -> InputError:
    return InputError(
        f"{quoted(name)} has a cell longer than the limit of {MOST_CELL_BYTES // MEGABYTE} MB in {where}. "
        "Shorten it, or check that the file is a table of labels.",
        code="cell-too-long",
    )
