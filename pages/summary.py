"""What do I need to know?"""

import streamlit as st

from evalcore.analysis.summary.advice import advice_of
from evalcore.analysis.summary.answers import judge_of, lead_of, stability_of, trust_of, weakness_of
from evalcore.analysis.summary.brief import notes_of, over_questions
from evalcore.analysis.summary.findings import settled
from evalcore.analysis.summary.questions import reliability_of
from evalcore.ui import page
from evalcore.ui.panels.data import landing
from evalcore.ui.panels.data import zones as data_zones
from evalcore.ui.panels.summary import lines
from evalcore.ui.visitors import workspace

mine = workspace()
landing.move_on(mine, "summary")
st.html(lines.STYLES)
with data_zones.above():
    study = page.begin("summary", or_people=True)
with page.explained():
    study = settled(study)

# Each line is drawn as soon as it is known.
doubts = st.empty()
trust = over_questions(page.answer(trust_of, study), page.answer(reliability_of, study))
with doubts.container(gap="xsmall"):
    lines.doubts(study, notes_of(study, [trust]))
lines.draw("trust", trust, study)

lead = page.answer(lead_of, study)
notes = notes_of(study, [trust, lead])
with doubts.container(gap="xsmall"):
    lines.doubts(study, notes)
lines.draw("lead", lead, study)
lines.draw("stability", page.answer(stability_of, study), study)
lines.draw("weakness", page.answer(weakness_of, study), study)
slowest = st.container()
with page.explained():
    lines.draw("advice", advice_of(study, page.options(), trust), study)
lines.other_notes(study, notes)
with slowest:
    lines.draw("judge", page.answer(judge_of, study), study)
