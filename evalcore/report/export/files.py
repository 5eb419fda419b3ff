"""A study's findings as one file."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Callable

from evalcore.analysis.summary.findings import Findings
from evalcore.analysis.summary.questions import all_findings
from evalcore.phrases import listed, quoted
from evalcore.report.common import tables
from evalcore.report.export import images
from evalcore.report.export.deck import deck_of, foot_of
from evalcore.report.export.document import Document
from evalcore.report.export.latex import to_latex
from evalcore.report.export.methods import methods
from evalcore.report.export.pictures import Bars, Grid, chart_of
from evalcore.report.export.powerpoint import to_powerpoint
from evalcore.report.export.signature import signature
from evalcore.report.export.web import to_html
from evalcore.report.export.word import to_word
from evalcore.report.export.workbook import to_workbook
from evalcore.study.data import Study
from evalcore.study.notes import InputError
from evalcore.study.options import Settings

_MOST_ROWS_AS_TEXT = 100


def document_of(findings: Findings, settings: Settings) -> Document:
    study, options = findings.study, findings.options
    slides = tuple(slide for slide in deck_of(findings, settings) if slide.key not in settings.skip_slides)
    return Document(findings, slides, foot_of(findings), methods(findings), signature(study, options))


def export(study: Study, options: Settings, suffix: str) -> tuple[bytes, Findings]:
    """The file that a name with this suffix asks for, and the findings in it."""
    if suffix.lower() not in WRITERS:
        raise InputError(
            f"A report cannot be a {quoted(suffix)} file. End its name in {listed(WRITERS, 'or')}.",
            code="unknown-report-format",
        )
    findings = all_findings(study, options)
    return WRITERS[suffix.lower()](document_of(findings, options)), findings


def _to_markdown(document: Document) -> bytes:
    parts = ["## Methods", tables.markdown_text(document.methods)]
    for title, frame, rest in document.short_tables(_MOST_ROWS_AS_TEXT):
        parts += [f"## {tables.markdown_text(title)}", tables.to_markdown(frame) + (f"\n{rest}" if rest else "")]
    return "\n\n".join([*parts, tables.markdown_text(document.signature) + "\n"]).encode()


def _to_latex(document: Document) -> bytes:
    return to_latex(document.paper_tables(_MOST_ROWS_AS_TEXT), document.methods, document.signature)


def _to_word(document: Document) -> bytes:
    return to_word(document.paper_tables(_MOST_ROWS_AS_TEXT), document.methods, document.signature)


def _to_charts(document: Document) -> bytes:
    """Each slide's chart as SVG and PNG."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for slide in document.slides:
            if isinstance(slide.picture, Bars | Grid):
                chart = chart_of(slide.picture)
                archive.writestr(f"{slide.key}.svg", images.to_svg(chart, document.signature))
                archive.writestr(f"{slide.key}.png", images.to_png(chart, document.signature))
    return buffer.getvalue()


WRITERS: dict[str, Callable[[Document], bytes]] = {
    ".html": to_html,
    ".pptx": to_powerpoint,
    ".xlsx": to_workbook,
    ".docx": _to_word,
    ".md": _to_markdown,
    ".tex": _to_latex,
    ".zip": _to_charts,
}
