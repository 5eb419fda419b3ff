"""Toloka's results."""

from __future__ import annotations

import re

from evalcore.reading.table import Table
from evalcore.reading.tools.common import (
    headers_of,
    profile_of,
    starting,
    with_answers,
    with_control_gold,
    without,
)


def recognises(table: Table) -> bool:
    return bool(starting(table, "input:") and starting(table, "output:"))


def read(table: Table) -> Table:
    """Control tasks stay, and their known answers are gold."""
    headers, inputs, outputs = headers_of(table), starting(table, "input:"), starting(table, "output:")
    table = without(
        table, headers.get("assignment:status"), ["rejected", "skipped", "expired"], "rejected or unfinished work"
    )
    roles = {name: "ignore" for name in table.columns if name not in outputs} | dict.fromkeys(inputs, "item")
    if workers := [key for key in headers if re.fullmatch("assignment:(worker|user|toloker)_id", key)]:
        roles[headers[workers[0]]] = "who"
    table = with_answers(table, "Toloka results", roles, outputs)
    for label in table.questions[:1]:
        golden = headers.get(re.sub(r"\s", "", "golden" + label[len("output") :]).casefold())
        if golden and profile_of(table, golden).texts:
            table = with_control_gold(table, golden, "It holds the control tasks' answers.")
    return table
