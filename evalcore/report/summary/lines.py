"""A summary in words."""

from __future__ import annotations

from dataclasses import replace

from evalcore.analysis.summary.answers import Advice, Answer, Lead, Stability, Trust, Weakness
from evalcore.analysis.summary.brief import Summary, doubts_reading
from evalcore.phrases import quoted, subject
from evalcore.report.common.terminal import paragraph
from evalcore.report.summary.advice import advice_line
from evalcore.report.summary.line import Line
from evalcore.report.summary.models import lead_line, stability_line, weakness_line
from evalcore.report.summary.people import trust_line
from evalcore.study.data import Study


def line_of(answer: Answer, study: Study) -> Line:
    """Of several questions, a line says which it is about, unless it is about all."""
    match answer:
        case Trust():
            line = trust_line(answer)
        case Lead():
            line = lead_line(answer)
        case Stability():
            line = stability_line(answer)
        case Weakness():
            line = weakness_line(answer)
        case _:
            line = advice_line(answer)
    if not study.question or _is_about_all(answer):
        return line
    return replace(line, question=f"{line.question} (question {quoted(study.question, 40)})")


def _is_about_all(answer: Answer) -> bool:
    if isinstance(answer, Advice):
        return all(action.kind == "revise" and action.names for action in answer.actions)
    return isinstance(answer, Trust) and answer.questions is not None


def lines_of(summary: Summary) -> dict[str, Line]:
    return {name: line_of(answer, summary.study) for name, answer in summary.answers.items()}


def with_sentences(summary: Summary) -> Summary:
    return replace(summary, sentences={name: line.sentence for name, line in lines_of(summary).items()})


def as_text(summary: Summary) -> str:
    """Doubts about the reading, the lines, and the other warnings."""
    study = summary.study
    doubts = [note for note in summary.notes if doubts_reading(study, note)]
    others = [note for note in summary.notes if note.level == "warning" and note not in doubts]
    parts = [paragraph(subject(study.question, study.round))]
    parts += [paragraph(f"Check the reading: {note.text}", "  ") for note in doubts]
    for line in lines_of(summary).values():
        parts.append(f"{paragraph(line.question)}\n{paragraph(f'  {line.sentence}', '  ')}")
    parts.append("\n".join(paragraph(f"Warning: {note.text}", "  ") for note in others))
    return "\n\n".join(filter(None, parts))
