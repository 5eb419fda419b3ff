"""A summary in words."""

from __future__ import annotations

from contextlib import AbstractContextManager
from dataclasses import replace

from evalcore.analysis.summary.advice import Advice
from evalcore.analysis.summary.answers import Judge, Lead, Stability, Steadiness, Trust, Weakness
from evalcore.analysis.summary.brief import Answer, Summary, doubts_reading
from evalcore.phrases import calling, quoted, subject
from evalcore.report.common.names import short_names
from evalcore.report.common.terminal import paragraph
from evalcore.report.summary.advice import advice_line
from evalcore.report.summary.line import Line
from evalcore.report.summary.models import lead_line, stability_line, weakness_line
from evalcore.report.summary.people import judge_line, steadiness_line, trust_line
from evalcore.study.data import Study

_LONGEST_NAME = 36
_ON_QUESTIONS = ("scale", "revise", "inspect", "extend")


def with_short_names(study: Study) -> AbstractContextManager[None]:
    """Keeps a line short, and long names apart."""
    kinds = (study.models, study.questions, study.labels)
    return calling({name: short for names in kinds for name, short in short_names(names, _LONGEST_NAME).items()})


def line_of(answer: Answer, study: Study) -> Line:
    """Of several questions, a line says which it is about, unless it speaks of others too."""
    match answer:
        case Trust():
            line = trust_line(answer)
        case Lead():
            line = lead_line(answer)
        case Stability():
            line = stability_line(answer)
        case Steadiness():
            line = steadiness_line(answer)
        case Judge():
            line = judge_line(answer, several=len(study.models) > 1)
        case Weakness():
            line = weakness_line(answer)
        case _:
            line = advice_line(answer)
    if not study.question or _is_about_all(answer):
        return line
    return replace(line, question=f"{line.question} (question {quoted(study.question, 40)})")


def _is_about_all(answer: Answer) -> bool:
    if isinstance(answer, Advice):
        return any(action.kind in _ON_QUESTIONS and action.names for action in answer.actions)
    return isinstance(answer, Trust) and answer.questions is not None


def lines_of(summary: Summary) -> dict[str, Line]:
    return {name: line_of(answer, summary.study) for name, answer in summary.answers.items()}


def with_sentences(summary: Summary) -> Summary:
    with with_short_names(summary.study):
        return replace(summary, sentences={name: line.sentence for name, line in lines_of(summary).items()})


def as_text(summary: Summary) -> str:
    """Doubts about the reading, the lines, and the other warnings."""
    study = summary.study
    doubts = [note for note in summary.notes if doubts_reading(study, note)]
    others = [note for note in summary.notes if note.level == "warning" and note not in doubts]
    parts = [paragraph(subject(study.question, study.round))]
    parts += [paragraph(f"Check the reading: {note.text}", "  ") for note in doubts]
    with with_short_names(study):
        lines = lines_of(summary).values()
    parts += [f"{paragraph(line.question)}\n{paragraph(f'  {line.sentence}', '  ')}" for line in lines]
    parts.append("\n".join(paragraph(f"Warning: {note.text}", "  ") for note in others))
    return "\n\n".join(filter(None, parts))
