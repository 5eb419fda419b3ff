"""Which model is better?"""

from collections.abc import Callable
from functools import partial

import streamlit as st

from evalcore.analysis.compare.leaderboard import rank_models
from evalcore.analysis.compare.robustness import is_quick, robustness_of
from evalcore.analysis.slices.verdict import judge_candidate
from evalcore.report.compare import overview as report
from evalcore.ui import controls, page, scale, text
from evalcore.ui.panels.compare import models
from evalcore.ui.panels.slices import verdict

study = page.begin("compare")
top = st.container(horizontal=True, vertical_alignment="bottom")
scale.draw(study, top)
scored = page.scored(study)
with top:
    controls.metric(scored)
    verdict.choose(scored)
    with controls.options_popover():
        models.grid_control()
        controls.scoring(scored, default_classes="gold")

result, quick = page.answer(rank_models, study), is_quick(study)
parts: dict[str, Callable[[], object]] = {}
if page.options().baseline is None:
    grid = page.answer(robustness_of, study) if quick else None
    text.headline(report.answer(result, grid), terms=(result.metric, "interval", "points", "ways_of_scoring"))
    text.notes(result.notes)
    models.ranking(result)
else:
    found = page.answer(judge_candidate, study)
    verdict.answer(found, result.notes)
    parts["Fixed and broken"] = partial(verdict.changes, study, found)

if result.pairs:
    # Only the open tab runs, so a grid that is slow to work out waits until it is asked for.
    holds = {"Does it hold?": partial(models.grid, study)}
    pairs = {
        "Differences": partial(models.differences, result, with_ranking=bool(parts)),
        "Where they differ": partial(models.pair, study, result),
    }
    parts |= holds | pairs if quick and not result.many else pairs | holds
    controls.sections(parts | {"Suspect gold": partial(models.suspects, study, result)}, "compare sections")
