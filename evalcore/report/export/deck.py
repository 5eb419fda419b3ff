"""Which slides a deck has, and in what order: the verdict, the summary, and then the findings one by one."""

from __future__ import annotations

from dataclasses import replace

from evalcore.analysis.summary.brief import doubts_reading
from evalcore.analysis.summary.findings import Findings
from evalcore.phrases import counted
from evalcore.report.export.document import Slide
from evalcore.report.export.pictures import Points
from evalcore.report.export.slides import slides_of
from evalcore.report.summary.lines import lines_of
from evalcore.study.options import Settings


def deck_of(findings: Findings, settings: Settings) -> list[Slide]:
    """With the presenter's notes, and with the slides that they left out."""
    slides = slides_of(findings, settings.slide_notes)
    if lacks_resplit(findings, settings):
        slides = [slide for slide in slides if slide.key != "folds"]
    if summary := _summary(findings):
        slides.insert(0, replace(summary, note=" ".join(dict(settings.slide_notes).get(summary.key, ()))))
    return sorted(slides, key=lambda slide: slide.key != "verdict")


def lacks_resplit(findings: Findings, settings: Settings) -> bool:
    """A re-split gets its slide only if somebody chose how to split, or wrote a note on it."""
    asked = settings.k or settings.split or settings.repeats or "folds" in dict(settings.slide_notes)
    return findings.folds is not None and findings.folds.mode == "resplit" and not asked


def _summary(findings: Findings) -> Slide | None:
    if (summary := findings.summary) is None:
        return None
    points = Points(tuple(f"{line.question} {line.sentence}" for line in lines_of(summary).values()))
    doubts = [note for note in summary.notes if note.level == "warning" and doubts_reading(summary.study, note)]
    line = (
        f"A file may have been misread: see the {counted(len(doubts), 'warning')} among the caveats." if doubts else ""
    )
    return Slide("summary", "Summary", "What you need to know", points, line)
