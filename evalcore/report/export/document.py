"""What every export is written from."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from evalcore.analysis.summary.findings import Findings
from evalcore.report.codebook.paper import PaperTable, paper_tables
from evalcore.report.common.tables import as_text, numeric_columns, readable
from evalcore.report.export.pictures import Picture


@dataclass(frozen=True, eq=False)
class Slide:
    """One finding."""

    key: str
    topic: str
    headline: str
    picture: Picture
    line: str
    """One line of explanation."""
    note: str = ""
    """The presenter's own."""


@dataclass(frozen=True, eq=False)
class Document:
    findings: Findings
    slides: tuple[Slide, ...]
    in_force: str
    methods: str
    signature: str

    def short_tables(self, most_rows: int) -> Iterator[tuple[str, pd.DataFrame, str]]:
        """The main tables as people read them: a title, the first rows, and a sentence if there are more."""
        for title, frame in self.findings.main_tables().items():
            rest = f"The first {most_rows} of {len(frame):,} rows; the workbook has them all."
            yield title, readable(frame.head(most_rows)), rest * (len(frame) > most_rows)

    def paper_tables(self, most_rows: int) -> list[PaperTable]:
        """The same for a manuscript, where the reliability table is whole and has a form of its own."""
        own = paper_tables(self.findings.reliability) if self.findings.reliability else []
        return own + [
            PaperTable(title, as_text(frame), numeric_columns(frame), rest)
            for title, frame, rest in self.short_tables(most_rows)
            if title not in ("Reliability", "Agreement by round")
        ]
