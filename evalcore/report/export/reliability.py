"""The reliability table as a file of its own, with the methods that go with it."""

from __future__ import annotations

from evalcore.analysis.summary.questions import reliability_findings
from evalcore.phrases import counted, listed, quoted
from evalcore.report.export.document import Document
from evalcore.report.export.files import WRITERS
from evalcore.report.export.methods import methods
from evalcore.report.export.question_slides import question_slides
from evalcore.report.export.signature import signature_parts
from evalcore.study.data import Study
from evalcore.study.notes import InputError
from evalcore.study.options import Settings

_OF_EVERY_QUESTION = ("Version", "Files", "Reading", "Seed")


def export_reliability(study: Study, options: Settings, suffix: str) -> bytes:
    if study.project is None:
        raise InputError(
            "The reliability table needs several questions or rounds. For one of each, write a report.",
            code="one-question",
        )
    if suffix.lower() not in WRITERS:
        raise InputError(
            f"The table cannot be a {quoted(suffix)} file. End its name in {listed(WRITERS, 'or')}.",
            code="unknown-report-format",
        )
    findings = reliability_findings(study, options)
    assert findings.reliability is not None
    parts = signature_parts(findings.study, findings.options)
    signature = " | ".join(f"{name}: {parts[name]}" for name in _OF_EVERY_QUESTION if name in parts)
    in_force = f"{counted(len(findings.reliability.asked), 'question')}, each measured separately"
    document = Document(findings, tuple(question_slides(findings)), in_force, methods(findings), signature)
    return WRITERS[suffix.lower()](document)
