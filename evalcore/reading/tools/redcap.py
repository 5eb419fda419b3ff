"""REDCap's export of records, with raw codes or with labels."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from evalcore.reading import words
from evalcore.reading.cells import Cells
from evalcore.reading.table import Table
from evalcore.reading.tools.common import (
    free_name,
    gathered,
    rewritten,
    with_answers,
    with_roles,
)

_ENTRY = r"--([12])$"
_CHECKBOX = re.compile(r"(.+?)___(.+)|(.+?) \(choice=(.*)\)")
_STATUS = re.compile(r".+_complete|Complete\?( \(\d+\))?")
_PARTS = (
    "redcap_event_name",
    "redcap_repeat_instrument",
    "redcap_repeat_instance",
    "Event Name",
    "Repeat Instrument",
    "Repeat Instance",
)


def recognises(table: Table) -> bool:
    if any(name.startswith("redcap_") for name in table.columns):
        return True
    first, cells = next(iter(table.columns.items()))
    named = words.slug(first) == "recordid"
    if any(map(_STATUS.fullmatch, table.columns)):
        return named or any(map(_CHECKBOX.fullmatch, table.columns)) or _entered_twice(cells)
    return named and _entered_twice(cells)


def _entered_twice(records: Cells) -> bool:
    return bool(records.distinct.names.str.contains(r"--[12]$").mean() >= 0.3)


def read(table: Table) -> Table:
    """Without double entry a record may be an item or a judgment, so the usual rules find the ids and labels."""
    statuses = [name for name in table.columns if _STATUS.fullmatch(name)]
    table = _with_checkboxes(table, statuses)
    system = [
        name
        for name in table.columns
        if re.fullmatch(r"redcap_.+|.+_timestamp|Survey (Identifier|Timestamp)|Data Access Group", name)
    ]
    roles = {name: "ignore" for name in (*statuses, *system) if name not in _PARTS}
    record, cells = next(iter(table.columns.items()))
    if not _entered_twice(cells):
        return with_roles(table, "REDCap records", roles)
    fields = [name for name in table.columns if name not in (record, *roles, *_PARTS)]
    who = free_name("entry", table.columns, "person")
    entries = rewritten(cells, lambda text: f"entry {found[1]}" if (found := re.search(_ENTRY, text)) else "merged")
    table = table.adding({record: rewritten(cells, lambda text: re.sub(_ENTRY, "", text)), who: entries})
    roles |= dict.fromkeys((record, *_PARTS), "item") | {who: "who"}
    return with_answers(replace(table, kinds={"merged": "gold"}), "REDCap double entry", roles, fields)


def _with_checkboxes(table: Table, statuses: Sequence[str]) -> Table:
    """A checkbox has a 0 for each choice even on a form that nobody opened: no tick counts only on a finished one."""
    boxes: dict[str, dict[str, str]] = {}
    for name in table.columns:
        if match := _CHECKBOX.fullmatch(name):
            boxes.setdefault(match[1] or match[3], {})[match[2] or match[4]] = name
    order = list(table.columns)
    for question, choices in boxes.items():
        cells = gathered(
            {
                choice: table.columns[name].where("1", "Checked", choice if " (choice=" in name else "1")
                for choice, name in choices.items()
            }
        )
        place = order.index(next(iter(choices.values())))
        if status := next((name for name in statuses if order.index(name) > place), None):
            unanswered = cells.where("[]") & table.columns[status].where("", "0", "Incomplete")
            cells = Cells.of(np.where(unanswered, "", cells.texts()).tolist())
        table = table.adding({free_name(question, table.columns): cells}, instead_of=choices.values())
    return table
