"""Training and test files for each fold, in the format that the study came in, to cross-validate any model."""

from __future__ import annotations

import io
import zipfile

import numpy as np
import pandas as pd

from evalcore.analysis.folds.plan import Plan, over_all_items
from evalcore.arrays import ABSENT
from evalcore.reading.recipe import Recipe
from evalcore.report.common.tables import to_csv
from evalcore.report.folds.formats import format_of

_READ_ME = """{k} folds, {split} by {unit}, seed {seed}.

For each fold N:
1. Train your model on foldN/train{suffix}.
2. Run it on foldN/test{suffix}, which holds no labels.
3. Save its output as mymodel_foldN{suffix}, {output}.

Then add all {k} outputs to the study as predictions. They stack back as the folds of one model.

Items without gold, and items that a filter leaves out, are in the test files only;
in a training sentence, such a token has the tag _.
A table keeps the file's other columns: check that none of them gives the label away.
assignments.csv gives every item's fold.
"""
_TABLE_OUTPUT = "with the id column and a column named prediction"
_TOKEN_OUTPUT = "with a tag for each token; its tokens may differ from these"


def fold_files(plan: Plan, recipe: Recipe) -> bytes:
    """A zip archive for the plan's first split."""
    scored, split = plan.scored, plan.deal(plan.ks[0])
    study, fold = scored.study, over_all_items(plan, split)
    gold = np.full(len(study.items), ABSENT, dtype=np.int32)
    gold[scored.items] = scored.gold
    form = format_of(study, gold, recipe)
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:

        def add(name: str, content: bytes | str) -> None:
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1)

        for at, name in enumerate(split.names):
            add(f"fold{name}/train{form.suffix}", form.write((fold != at) & (gold >= 0), True))
            add(f"fold{name}/test{form.suffix}", form.write(fold == at, False))
        add("assignments.csv", to_csv(pd.DataFrame({"item": study.ids(), "fold": fold + 1})))
        output = _TABLE_OUTPUT if study.tokens is None else _TOKEN_OUTPUT
        about = {"k": len(split), "split": plan.split, "unit": plan.unit, "seed": plan.seed}
        add("README.txt", _READ_ME.format(**about, suffix=form.suffix, output=output))
    return packed.getvalue()
