"""Does the split change the story?"""

import streamlit as st

from evalcore.analysis.folds.plan import models_with_folds
from evalcore.ui import controls, page, scale, text
from evalcore.ui.panels.folds import fixed as folds_fixed
from evalcore.ui.panels.folds import retrain as folds_retrain
from evalcore.ui.visitors import workspace

MODES = {"resplit": "Re-split predictions", "given": "Given folds", "retrain": "Retrain"}
MEANINGS = {
    "resplit": "Cuts the predictions you have into smaller test sets. Nothing is trained again.",
    "given": "Scores your own cross-validation, on the folds in which its predictions were made.",
    "retrain": "Trains a built-in learner anew in each fold. It says nothing about your own model.",
}

study = page.begin("folds")
top = st.container(horizontal=True, vertical_alignment="bottom")
scale.draw(study, top)
scored, mine = page.scored(study, need_models=False), workspace()
can_retrain = (study.text is not None or study.tokens is not None) and not study.space.has_spans

# The mode starts as the one that the data supports, and stays when more files join the study.
if mine.views.get("folds mode for") != (first_file := mine.recipe.uploads[0].blob.digest):
    suited = "given" if models_with_folds(scored) else "resplit"
    st.session_state["folds mode"] = "retrain" if can_retrain and not scored.study.models else suited
    mine.views["folds mode for"] = first_file

with top:
    modes = {mode: title for mode, title in MODES.items() if mode != "retrain" or not study.space.has_spans}
    mode = controls.switch("Kind of folds", modes, "folds mode")
    text.aside(MEANINGS[mode])

if mode == "resplit":
    folds_fixed.resplit(study, scored)
elif mode == "given":
    folds_fixed.given(study, scored)
elif can_retrain:
    folds_retrain.retrain(study)
else:
    needs = "Retraining needs what was labelled: a column of texts, or a file of tokens such as CoNLL-U."
    page.lacking(needs, sample_with="text")
