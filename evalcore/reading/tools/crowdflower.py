"""CrowdFlower's (Figure Eight's, Appen's) full report."""

from __future__ import annotations

import re

from evalcore.reading.table import Table
from evalcore.reading.tools.common import (
    headers_of,
    input_roles,
    profile_of,
    split_at,
    varies_within,
    with_answers,
    with_control_gold,
    without,
)


def recognises(table: Table) -> bool:
    return {"_unit_id", "_worker_id"} <= headers_of(table).keys()


def read(table: Table) -> Table:
    """Answers vary within a unit; the uploaded data does not."""
    headers = headers_of(table)
    table = without(table, headers.get("_tainted"), ["true"], "untrusted (tainted) judgments")
    own = [
        name for name in table.columns if not name.startswith("_") and not re.search(r"_gold(_reason)?$|^orig_", name)
    ]
    varying = [name for name in own if varies_within(table, name, headers["_unit_id"])]
    answers = [name for name in own if f"{name}_gold" in table.columns or name in varying] or own[:1]
    roles = {name: "ignore" for name in table.columns if name not in answers} | input_roles(
        table, [name for name in own if name not in answers]
    )
    table = with_answers(
        table, "CrowdFlower full report", roles | {headers["_unit_id"]: "item", headers["_worker_id"]: "who"}, answers
    )
    for label in table.questions[:1]:
        table, gold = split_at(table, label, "\n"), f"{label}_gold"
        # A test question may accept several answers, and then says nothing about which is right.
        if (
            gold in table.columns
            and (texts := profile_of(table, gold).texts)
            and not any("\n" in text for text in texts)
        ):
            table = with_control_gold(table, gold, "It holds the test questions' answers.")
    return table
