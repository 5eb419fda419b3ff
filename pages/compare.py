"""Which model is better?"""

from functools import partial

import streamlit as st

from evalcore.analysis.compare.leaderboard import rank_models
from evalcore.analysis.compare.ranking import compare_models
from evalcore.analysis.compare.robustness import is_quick
from evalcore.report.compare import overview as report
from evalcore.report.compare.grid import robustness_sentence
from evalcore.report.compare.ranks import groups_sentence, ranks_chart
from evalcore.ui import controls, exhibits, page, scale, text
from evalcore.ui.panels.compare import models
from evalcore.ui.panels.slices import verdict
from evalcore.ui.places import page_path

study = page.begin("compare")
top = st.container(horizontal=True, vertical_alignment="bottom")
scale.draw(study, top)
scored = page.scored(study)
with top:
    controls.metric(scored)
    verdict.choose(scored)
    with controls.options_popover():
        controls.scoring(scored, default_classes="gold")

verdict.section(study)
quick = is_quick(study)
whole = page.answer(compare_models, study) if quick else None
result = whole or page.answer(rank_models, study)
text.headline(report.ranking_sentence(result))
if result.many:
    text.say(groups_sentence(result))
if whole and whole.robustness:
    (text.say if result.many else text.headline)(robustness_sentence(whole.robustness))
text.notes(result.notes)
exhibits.chart(ranks_chart(result) if result.many else report.leaderboard_chart(result), "Leaderboard")

# Only the open tab runs, so a grid that is slow to work out waits until it is asked for.
grid, pairs = {"Does it hold?": models.grid}, {"Differences": models.differences, "Where they differ": models.pair}
between_models = grid | pairs if quick and not result.many else pairs | grid
parts = (between_models if result.pairs else {}) | {"Suspect gold": models.suspects}
controls.sections({title: partial(draw, study, result) for title, draw in parts.items()}, "compare sections")
if len(scored.study.judgments):
    st.page_link(page_path("judges"), label="Models against people: see Judges", icon=":material/gavel:")
