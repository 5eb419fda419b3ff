"""Which model is better, and how close to people is it?"""

from functools import partial

import streamlit as st

from evalcore.analysis.compare.ranking import compare_models
from evalcore.report.compare import overview as report
from evalcore.report.compare.grid import robustness_sentence
from evalcore.report.compare.people import replacement_sentence
from evalcore.ui import controls, exhibits, page, text
from evalcore.ui.panels.compare import models, people

study = page.begin("compare")
scored = page.scored(study)
with st.container(horizontal=True, vertical_alignment="bottom"):
    controls.metric(scored)
    with controls.options_popover():
        controls.scoring(scored, default_classes="gold")

result = page.answer(compare_models, study)
if result.robustness:
    text.headline(report.ranking_sentence(result))
    text.headline(robustness_sentence(result.robustness))
    if result.people:
        text.say(replacement_sentence(result))
else:
    text.headline(report.headline(result))
text.notes(result.notes)
exhibits.chart(report.leaderboard_chart(result), "Leaderboard")

between_models = {"Does it hold?": models.grid, "Differences": models.differences, "Where they differ": models.pair}
parts = (between_models if result.pairs else {}) | {"Against people": people.section, "Suspect gold": models.suspects}
controls.sections({title: partial(draw, study, result) for title, draw in parts.items()}, "compare sections")
