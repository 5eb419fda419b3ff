"""Annotation tools' exports: a module for each tool, and one table of them."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from evalcore.phrases import listed, quoted
from evalcore.reading.table import Table, misfit
from evalcore.reading.tools import crowdflower, doccano, label_studio, mturk, prodigy, toloka
from evalcore.reading.tools.common import Record, Rows, spans_refused
from evalcore.study.notes import InputError


@dataclass(frozen=True)
class Flat:
    """An export that is a table in any format, known by its headers."""

    recognises: Callable[[Table], bool]
    read: Callable[[Table], Table]


@dataclass(frozen=True)
class Nested:
    """An export of JSON records, known by the first of them. It becomes one record for each judgment."""

    recognises: Callable[[Sequence[Record]], bool]
    read: Callable[[str, Iterable[Record]], Rows]


TOOLS: dict[str, Flat | Nested] = {
    "label-studio": Nested(label_studio.recognises_tasks, label_studio.read_tasks),
    "prodigy": Nested(prodigy.recognises, prodigy.read),
    "doccano-early": Nested(doccano.recognises_early, doccano.read_early),
    "mturk": Flat(mturk.recognises, mturk.read),
    "toloka": Flat(toloka.recognises, toloka.read),
    "crowdflower": Flat(crowdflower.recognises, crowdflower.read),
    "label-studio-table": Flat(label_studio.recognises_table, label_studio.read_table),
    "doccano": Flat(doccano.recognises_table, doccano.read_table),
}
"""Every export, under its name in a plan. A file is the first that recognises it."""


def tool_of_records(name: str, first: Sequence[Record]) -> str | None:
    found = next((key for key, tool in TOOLS.items() if isinstance(tool, Nested) and tool.recognises(first)), None)
    if found is None and doccano.has_only_spans(first):
        raise spans_refused(name, "doccano or Label Studio")
    return found


def tool_of_table(table: Table) -> str | None:
    if table.known or not len(table):
        return None
    return next((key for key, tool in TOOLS.items() if isinstance(tool, Flat) and tool.recognises(table)), None)


def read_records(name: str, records: Iterable[Record], key: str | None) -> Rows | None:
    tool = _tool(name, key)
    return tool.read(name, records) if isinstance(tool, Nested) else None


def read_table(table: Table, key: str | None) -> Table:
    """The table as the tool means it, with the roles that it gives the columns."""
    tool = _tool(table.name, key)
    if not isinstance(tool, Flat):
        return table
    if not tool.recognises(table):
        raise misfit(table.name, f"the columns of a {key} export")
    return tool.read(table)


def _tool(name: str, key: str | None) -> Flat | Nested | None:
    if key is not None and key not in TOOLS:
        cause = f"{quoted(key)} is not a tool for {quoted(name)}. Choose {listed(TOOLS, 'or')}."
        raise InputError(cause, code="unknown-tool")
    return TOOLS.get(key or "")
