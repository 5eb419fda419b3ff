"""The slides over every question and round."""

from __future__ import annotations

import pandas as pd

from evalcore.analysis.codebook.models import ModelsByQuestion
from evalcore.analysis.codebook.reliability import Reliability
from evalcore.analysis.codebook.rounds import ALPHA
from evalcore.analysis.summary.findings import Findings
from evalcore.phrases import decimal, percent
from evalcore.report.codebook import paper, sentences
from evalcore.report.export.document import Slide
from evalcore.report.export.pictures import grid

_MOST_ROWS, _MOST_COLUMNS = 10, 5
_PLAIN, _GOOD, _BAD = "#F1F3F5", "#BFE6DA", "#F5D3B8"
_FILLS = {"met": _GOOD, "rose": _GOOD, "not met": _BAD, "fell": _BAD}


def question_slides(findings: Findings) -> list[Slide]:
    slides, found = [], findings.reliability
    if found is not None and len(found.asked) > 1 and found.questions:
        slides.append(_reliability(found))
    if found is not None and sentences.latest_changes(found):
        slides.append(_rounds(found))
    if findings.by_question is not None and findings.by_question.questions:
        slides.append(_models(findings.by_question))
    return slides


def _cell(row: str, column: str, text: str, verdict: str = "") -> dict[str, str]:
    text = "–" if text in ("", "undefined") else text
    return {"row": row, "column": column, "text": text, "colour": _FILLS.get(verdict, _PLAIN)}


def _of_many(total: int, which: str) -> str:
    return f" Shown: the {which} of {total:,} questions." if total > _MOST_ROWS else ""


def _reliability(found: Reliability) -> Slide:
    rows = paper.reliability_table(found).cells.set_index("Question")
    rows["95% CI"] = rows["95% CI"].str.strip("[]").str.replace(", ", " to ")
    columns = {"Items": "Items", "Holsti": "Agree", "Alpha": "Alpha", "95% CI": "95% interval", "Target": "Target"}
    cells = [
        _cell(name, title, rows.loc[name, column], found.verdict(name) if column == "Target" else "")
        for name in found.weakest_first["question"].head(_MOST_ROWS)
        for column, title in columns.items()
    ]
    line = "Agree: how often two coders give the same answer. Alpha allows for luck: 0 is luck, 1 is perfect."
    line += _of_many(len(rows), f"{_MOST_ROWS} weakest")
    return Slide("reliability", "Which questions are reliable?", sentences.headline(found), grid(cells), line)


def _rounds(found: Reliability) -> Slide:
    cells, changes = [], sentences.latest_changes(found)
    for question, (name, change) in list(changes.items())[:_MOST_ROWS]:
        row, rounds = question or "Alpha", found.rounds[question].agreements
        for title, each in (("Before", change.since), ("Latest", name)):
            cells.append(_cell(row, title, decimal(rounds[each].coefficients[ALPHA].value)))
        gain = change.estimate
        cells.append(_cell(row, "Change", decimal(gain.value), change.verdict))
        cells.append(
            _cell(row, "95% interval", "" if gain.low is None else f"{decimal(gain.low)} to {decimal(gain.high)}")
        )
    line = "Krippendorff's alpha in the latest round and the one before: 0 is luck, 1 is perfect."
    line += _of_many(len(changes), f"first {_MOST_ROWS}")
    return Slide("rounds", "Did agreement improve?", sentences.on_rounds(found), grid(cells), line)


def _models(found: ModelsByQuestion) -> Slide:
    table = found.table
    questions, models = table["question"].unique()[:_MOST_ROWS], table["model"].unique()[:_MOST_COLUMNS]
    shown = table[table["question"].isin(questions) & table["model"].isin(models)]
    cells = []
    for row in shown.itertuples():
        right = "" if pd.isna(row.accuracy) else f"{percent(row.accuracy)} right; "
        cells.append(_cell(row.question, row.model, f"{right}{row.metric} {decimal(row.value, 2)}"))
    line = "Each question is scored by the metric that suits its scale." + _of_many(
        len(found.questions), f"first {_MOST_ROWS}"
    )
    headline = sentences.models_headline(found)
    return Slide("questions", "How good are the models on each question?", headline, grid(cells), line)
