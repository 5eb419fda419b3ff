import pandas as pd
import pytest

import evalcore
from data import make_answers, make_tickets
from evalcore.reading.load import read_study
from evalcore.ui.samples import samples
from tests.helpers import ROOT


def study_of(name):
    return read_study(next(sample for sample in samples() if sample.name == name).recipe())


@pytest.mark.parametrize("sample", samples(), ids=lambda sample: sample.name)
def test_a_sample_has_what_it_promises(sample):
    study = study_of(sample.name)
    found = {
        "annotators": study.annotators,
        "models": study.models,
        "text": study.text or study.tokens,
        "tokens": study.tokens,
        "slices": study.slices,
        "spans": study.space.spans,
        "folds": study.folds or any(source.folds for source in study.predictions),
        "probabilities": any(source.probabilities for source in study.predictions),
    }
    assert all(found[promise] for promise in sample.has)
    assert not study.undecided


def test_the_tickets_leader_depends_on_the_average():
    study = study_of("tickets")
    assert (len(study.annotators), len(study.labels), list(study.slices)) == (5, 5, ["sim_channel", "length"])
    models = evalcore.score_models(study).to_dict()["models"]
    assert max(models, key=lambda name: models[name]["accuracy"]["value"]) == "svm"
    assert max(models, key=lambda name: models[name]["macro"]["f1"]["value"]) == "balanced_logistic"


def test_the_answers_come_from_their_script_and_show_what_they_promise():
    for name, made in make_answers.tables(seed=0).items():
        assert made.to_csv(index=False, lineterminator="\n") == (ROOT / "data" / name).read_text()
    found = evalcore.compare_models(study_of("answers"), scale="interval", rule="median")
    assert found.alt_test["verdict"].tolist() == ["yes", "no", "no"]
    assert found.alt_test["model"][0] == found.ranking[0] == "sim_judge_careful"


def test_the_tickets_come_from_their_script():
    for name, made in make_tickets.tables(seed=0).items():
        shipped = pd.read_csv(ROOT / "data" / name)
        # Another version of scikit-learn may move a prediction or two.
        assert (made.fillna("") == shipped.fillna("")).to_numpy().mean() > 0.99
