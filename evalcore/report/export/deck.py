"""Which slides a deck has, and in what order: the verdict, the summary, and then the findings one by one."""

from __future__ import annotations

from dataclasses import replace

from evalcore.analysis.summary.brief import doubts_reading
from evalcore.analysis.summary.findings import Findings
from evalcore.phrases import calling, shortened
from evalcore.report.common.in_force import in_force_in_full
from evalcore.report.common.names import short_names
from evalcore.report.export.document import Slide
from evalcore.report.export.pictures import LONGEST_NAME, Answers, Points, texts_of
from evalcore.report.export.slides import slides_of
from evalcore.report.summary.lines import lines_of
from evalcore.study.options import Settings

_MOST_NAMES, _MOST_VALUES = 12, 1000
_BAR_LABEL = 19
"""The characters beside a bar of the summary."""


def deck_of(findings: Findings, settings: Settings) -> list[Slide]:
    """With the presenter's notes, and with the slides that they left out."""
    short, notes = _short_forms(findings), dict(settings.slide_notes)
    with calling(short):
        slides = [*_summary(findings), *slides_of(findings)]
    if lacks_resplit(findings, settings):
        slides = [slide for slide in slides if slide.key != "folds"]
    slides = [*sorted(slides, key=lambda slide: slide.key != "verdict"), *_names_in_full(short, slides)]
    return [replace(slide, note=" ".join(notes.get(slide.key, ()))) for slide in slides]


def foot_of(findings: Findings) -> str:
    """What is in force, for the foot of each slide."""
    with calling(_short_forms(findings)):
        return in_force_in_full(findings.study, findings.options)


def lacks_resplit(findings: Findings, settings: Settings) -> bool:
    """A re-split gets its slide only if somebody chose how to split, or wrote a note on it."""
    asked = settings.k or settings.split or settings.repeats or "folds" in dict(settings.slide_notes)
    return findings.folds is not None and findings.folds.mode == "resplit" and not asked


def _short_forms(findings: Findings, longest: int = LONGEST_NAME) -> dict[str, str]:
    """A long name has one short form on every slide, which no other name of its kind has."""
    study = findings.study
    values = (column.names for column in study.slices.values() if len(column.names) <= _MOST_VALUES)
    long = (names for names in values if any(len(name) > longest for name in names))
    kinds = (*long, study.slices, study.models, study.questions, study.labels)
    return {name: short for names in kinds for name, short in short_names(names, longest).items()}


def _summary(findings: Findings) -> list[Slide]:
    if (summary := findings.summary) is None:
        return []
    lines, short = [], _short_forms(findings, _BAR_LABEL)
    for each in lines_of(summary).values():
        bars = (replace(bar, label=short.get(bar.label) or shortened(bar.label, _BAR_LABEL)) for bar in each.bars)
        lines.append(replace(each, bars=tuple(bars)))
    misread = any(doubts_reading(summary.study, note) for note in summary.notes)
    line = "Check how the files were read: see the caveats." if misread else ""
    return [Slide("summary", "Summary", "What you need to know", Answers(tuple(lines)), line)]


def _names_in_full(short: dict[str, str], slides: list[Slide]) -> list[Slide]:
    """Those that a sentence speaks of come before those that only label a bar or a cell."""
    texts = [text for slide in slides for text in (slide.headline, slide.line)]
    said = " ".join([*texts, *(text for slide in slides for text in texts_of(slide.picture))])
    used = sorted((said.find(form), name) for name, form in short.items() if form != name and form in said)
    lines = [f"{short[name]}  =  {shortened(name, 200)}" for _, name in used]
    more = f"Shown: {_MOST_NAMES} of {len(lines):,}. The workbook has them all." if len(lines) > _MOST_NAMES else ""
    return [Slide("names", "Appendix", "The names in full", Points(tuple(lines[:_MOST_NAMES])), more)] if lines else []
