import numpy as np

import evalcore
from tests.reading.files import simulated

TRUTH, PEOPLE = simulated(200)
SHUFFLED = np.random.default_rng(1).permutation(PEOPLE[0])


def warned(result, code):
    return " ".join(note.text for note in result.notes if note.code == code and note.level == "warning")


def test_only_the_models_that_equal_gold_or_guess_are_named():
    study = evalcore.Study.from_labels(gold=TRUTH, models={"copy": TRUTH, "fair": PEOPLE[0], "shuffled": SHUFFLED})
    scores = evalcore.score_models(study)
    for code, model in (("equals-gold", "copy"), ("accuracy-at-chance", "shuffled")):
        assert [name for name in study.models if f"'{name}'" in warned(scores, code)] == [model]


def test_agreement_at_chance_names_the_annotators():
    def warning(other):
        study = evalcore.Study.from_labels(annotators={"ana": PEOPLE[1], "ben": other})
        return warned(evalcore.measure_agreement(study), "agreement-at-chance")

    assert "'ana' and 'ben'" in warning(SHUFFLED)
    assert not warning(PEOPLE[0])
