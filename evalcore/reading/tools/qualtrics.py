"""Qualtrics's export of responses. Under the header come the questions' texts and, in CSV, a row of import ids."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from evalcore.reading.table import Dialect, Table
from evalcore.reading.tools import survey
from evalcore.reading.tools.common import (
    headers_of,
    with_roles,
    without,
)

_METADATA = re.compile(
    r"(?i)StartDate|EndDate|Status|IPAddress|Progress|Duration.*|Finished|RecordedDate|ResponseId|Recipient\w+"
    r"|ExternalReference|Location(Latitude|Longitude)|DistributionChannel|UserLanguage|Q_\w+|PROLIFIC_PID|.*_DO(_.*)?|SC\d+"
    r"|.*_(First Click|Last Click|Page Submit|Click Count|Browser|Version|Operating System|Resolution)"
)
_NO_RESPONSE = (
    "Survey Preview",
    "Survey Test",
    "Spam",
    "Survey Preview Spam",
    "Imported Spam",
    "1",
    "2",
    "8",
    "9",
    "12",
)
"""Statuses, as words and as codes."""


def header_among(rows: Sequence[Sequence[str]]) -> int | None:
    """The place of the row of ids, though the texts below it read more like a header."""
    for at, row in enumerate(rows):
        if {"StartDate", "EndDate"} <= set(row):
            return at
        if at > 1 and row and row[0].startswith('{"ImportId"'):
            return at - 2
    return None


def recognises(table: Table) -> bool:
    has_import_ids = len(table) > 1 and all(cell.startswith('{"ImportId"') for cell in table.row(1))
    return has_import_ids or {"startdate", "enddate", "responseid"} <= headers_of(table).keys()


def sniff(table: Table, given: Dialect) -> Dialect:
    table, texts = _responses(table)
    return given.but(prompts=survey.prompts_of(table, texts))


def read(table: Table) -> Table:
    table, texts = _responses(table)
    if not table.dialect.prompts:
        return with_roles(table, "Qualtrics responses", {name: "ignore" for name in table.columns if name not in texts})
    ids = headers_of(table).get("responseid")
    respondents = table.columns[ids].texts() if ids else [f"respondent {row + 1}" for row in range(len(table))]
    return survey.by_judgment(table, "Qualtrics responses", respondents, texts)


def _responses(table: Table) -> tuple[Table, dict[str, str]]:
    """The rows that are people's responses, and the text of each column that is not Qualtrics's own."""
    headers, first = headers_of(table), dict(zip(table.columns, table.row(0), strict=True))
    if len(table) > 1 and table.row(1)[0].startswith('{"ImportId"'):
        subheaders = 2
    else:
        subheaders = int(not re.search(r"\d", first[headers["startdate"]]))
    texts = {name: first[name] if subheaders else name for name in table.columns if not _METADATA.fullmatch(name)}
    table = table.keep(np.arange(len(table)) >= subheaders).with_rows()
    table = without(table, headers.get("status"), _NO_RESPONSE, "previews, tests or spam")
    return without(table, headers.get("distributionchannel"), ["preview", "test"], "previews or tests"), texts
