"""A study that gives the same numbers and names nobody."""

from __future__ import annotations

from dataclasses import replace

import pandas as pd

from evalcore.phrases import counted
from evalcore.study.data import Study
from evalcore.study.memo import remembered
from evalcore.study.notes import Note
from evalcore.study.options import ReportOptions

TEXT_COLUMNS = ("text", "token", "example")
"""The columns of results that quote what was labelled. Tokens keep their words in the study, since rules read them."""


def anonymised(study: Study, options: ReportOptions) -> tuple[Study, ReportOptions]:
    """For a study whose sources are settled. Ids and file names go too: they can hold text and people's names."""
    names = {name: f"Annotator {number}" for number, name in enumerate(study.annotators, 1)}
    bare = _without_names(study, tuple(names.values()))
    decided = study.find([item for item, _ in options.decisions])
    answers = (answer for _, answer in options.decisions)
    decisions = tuple((str(item + 1), answer) for item, answer in zip(decided, answers, strict=True) if item >= 0)
    without = tuple(names.get(name, name) for name in options.without)
    return bare, replace(options, decisions=decisions, without=without)


@remembered
def _without_names(study: Study, annotators: tuple[str, ...]) -> Study:
    n_warnings = sum(note.level == "warning" for note in study.notes)
    withheld = f"Reading the files gave {counted(n_warnings, 'warning')}, withheld since they may quote names or text."
    return replace(
        study,
        items=pd.RangeIndex(1, len(study.items) + 1),
        judgments=replace(study.judgments, annotators=annotators),
        text=None,
        digests={f"file {number}": digest for number, digest in enumerate(study.digests.values(), 1)},
        overruled=(f"{counted(len(study.overruled), 'setting')} withheld",) if study.overruled else (),
        notes=(Note.warning(withheld, code="notes-withheld"),) if n_warnings else (),
    )
