"""The summary as one slide."""

from __future__ import annotations

from evalcore.analysis.summary.brief import doubts_reading
from evalcore.analysis.summary.findings import Findings
from evalcore.phrases import counted
from evalcore.report.export.document import Slide
from evalcore.report.export.pictures import Points
from evalcore.report.summary.lines import lines_of


def summary_slide(findings: Findings) -> Slide | None:
    if (summary := findings.summary) is None:
        return None
    points = Points(tuple(f"{line.question} {line.sentence}" for line in lines_of(summary).values()))
    doubts = [note for note in summary.notes if note.level == "warning" and doubts_reading(summary.study, note)]
    line = (
        f"A file may have been misread: see the {counted(len(doubts), 'warning')} among the caveats." if doubts else ""
    )
    return Slide("summary", "Summary", "What you need to know", points, line)
