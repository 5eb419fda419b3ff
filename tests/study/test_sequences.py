"""Labels as notebooks hold them give what scikit-learn and seqeval give."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from seqeval.metrics import f1_score as entity_f1
from sklearn.metrics import accuracy_score, f1_score

import evalcore
from evalcore import Study
from tests.reading.files import held

GOLD = pd.Series(list("abcabcabab"), name="gold")
MODEL = pd.Series(list("abcabcabba"), name="prediction")


def scores(study, **options):
    (found,) = evalcore.score_models(study, **options).to_dict()["models"].values()
    return found


def accuracy(study):
    return scores(study)["accuracy"]["value"]


@pytest.mark.parametrize(
    "index", [range(10), range(5, 15), list("qrstuvwxyz"), pd.MultiIndex.from_product([range(5), ["x", "y"]])]
)
def test_series_pair_by_index(index):
    gold, model = GOLD.set_axis(index), MODEL.set_axis(index).sample(frac=1, random_state=0)
    study = Study.from_labels(gold=gold, models={"m": model}, slices={"gold": gold[::-1]})
    assert accuracy(study) == accuracy(evalcore.load(gold, model)) == 0.8
    assert study.slices["gold"].at().tolist() == GOLD.tolist() and study.notes[0].code == "paired-by-index"


def test_a_test_split_pairs_by_position_with_predictions_that_only_count_rows():
    gold = GOLD.set_axis([40, 3, 17, 8, 90, 1, 22, 5, 61, 7])
    assert accuracy(Study.from_labels(gold=gold, models={"m": MODEL})) == accuracy(evalcore.load(gold, MODEL)) == 0.8


def test_series_with_some_of_the_items():
    first, second = pd.Series({"x": 1, "y": 2}), pd.Series({"z": 1, "y": 1})
    assert held(Study.from_labels(annotators={"p": first, "q": second})) == {
        "p": {"x": "1", "y": "2"},
        "q": {"y": "1", "z": "1"},
    }
    assert accuracy(Study.from_labels(gold=GOLD, models={"m": MODEL[4:]})) == pytest.approx(4 / 6)


@pytest.mark.parametrize("form", [list, pd.Series])
def test_lists_of_tags_are_sentences(form):
    gold = [["B-PER", "I-PER", "O"], ["B-LOC", "O", "B-PER"], ["I-PER"]]
    model = [["B-PER", "O", "I-PER"], ["O", "B-LOC", "B-PER"], ["I-PER"]]
    study = Study.from_labels(gold=form(gold), models={"m": form(model)}, groups=["d1", "d1", "d2"])
    assert scores(study)["entities"]["micro"]["f1"]["value"] == pytest.approx(entity_f1(gold, model))
    words = [["a", "b", "c"], ["d", "e", "f"], ["g"]]
    study = evalcore.load(pd.DataFrame({"tokens": words, "gold": gold, "prediction": model}))
    assert scores(study)["entities"]["micro"]["f1"]["value"] == pytest.approx(entity_f1(gold, model))
    assert Study.from_labels(gold=gold, text=words).tokens.words.at().tolist() == list("abcdefg")


@pytest.mark.parametrize(
    "form", [np.asarray, np.ndarray.tolist, sparse.csr_matrix, pd.DataFrame, lambda rows: rows > 0]
)
@pytest.mark.parametrize("density", [0.04, 0.4])
def test_matrices_equal_scikit_learn(form, density):
    gold, model = (np.random.default_rng(3).random((2, 30, 4)) < density) * [1, 1, 1, 0]
    model[:15] = gold[:15]
    found = scores(Study.from_labels(gold=form(gold), models={"m": form(model)}))
    assert found["accuracy"]["value"] == pytest.approx(accuracy_score(gold, model))
    for average in ("micro", "macro", "weighted"):
        assert found[average]["f1"]["value"] == pytest.approx(f1_score(gold, model, average=average, zero_division=0))


def test_columns_of_matrices_pair_by_name_and_one_hot_rows_are_labels():
    gold = pd.DataFrame({"cat": [1, 0, 0], "dog": [0, 1, 1]})
    assert accuracy(Study.from_labels(gold=gold, models={"m": gold[["dog", "cat"]]})) == 1
    assert accuracy(Study.from_labels(gold=gold.to_numpy(), models={"m": np.array([[0], [1], [1]])})) == 1


def test_ragged_lists_stay_sets():
    assert held(Study.from_labels(gold=[[0, 1], [0, 1]], models={"m": [[1], [0, 1]]}))["m"] == {"1": "1", "2": "0|1"}


def test_true_is_one():
    gold, model = [1, 0, 1, 0], np.array([True, False, False, False])
    assert accuracy(Study.from_labels(gold=gold, models={"m": model})) == 0.75
    assert accuracy(evalcore.load(pd.DataFrame({"gold": gold, "prediction": model}))) == 0.75
    assert Study.from_labels(gold=["True", "1", "2"]).labels == ("1", "2", "True")


def test_an_ordered_categorical_gives_the_order():
    order = ["low", "mid", "high"]
    frame = pd.DataFrame({"rater1": order * 2, "rater2": ["mid", "mid", "high"] * 2}).astype(
        pd.CategoricalDtype(order, ordered=True)
    )
    declared = evalcore.measure_agreement(evalcore.load(frame.astype(str), labels=order), scale="ordinal").to_dict()
    for study in (Study.from_labels(annotators=frame), evalcore.load(frame)):
        assert evalcore.measure_agreement(study, scale="ordinal").to_dict()["coefficients"] == declared["coefficients"]


@pytest.mark.parametrize("missing", [0, 0.0, [0], np.array([0, 9]), "0"])
def test_zero_may_mean_missing(missing):
    frame = pd.DataFrame({"rater1": [1, 2, 0, 1], "rater2": [1, 0, 2, 2]})
    assert (
        evalcore.load(frame, missing=missing).labels
        == Study.from_labels(annotators=frame, missing=missing).labels
        == ("1", "2")
    )


def test_analyses_take_paths_and_frames(tmp_path):
    frame = pd.concat([GOLD, MODEL], axis=1)
    frame.to_csv(tmp_path / "f.csv", index=False)
    assert accuracy(frame) == accuracy(tmp_path / "f.csv") == accuracy([GOLD, MODEL]) == 0.8
    assert scores(frame, rename={"b": "a"})["accuracy"]["value"] == 1


@pytest.mark.parametrize(
    "analysis", ["measure_agreement", "build_gold", "score_models", "compare_models", "score_folds"]
)
def test_results_pickle(analysis):
    study = Study.from_labels(gold=GOLD, models={"m": MODEL, "n": GOLD}, annotators={"p": GOLD, "q": MODEL})
    result = getattr(evalcore, analysis)(study, **({"k": 2} if analysis == "score_folds" else {}))
    result.tables()
    again = pickle.loads(pickle.dumps(result))
    assert again.to_dict() == result.to_dict() and again.tables().keys() == result.tables().keys()


@pytest.mark.parametrize(
    "call",
    [
        lambda: Study.from_labels(gold=[1, 2], models=[1, 2]),
        lambda: Study.from_labels(gold=[1, 2], models={"m": np.array([[0.2, 0.8], [0.6, 0.4]])}),
        lambda: Study.from_labels(gold=np.eye(2), models={"m": np.eye(2, 3)}),
        lambda: Study.from_labels(gold=np.zeros((2, 2, 2))),
        lambda: Study.from_labels(gold=[["B-X", "O"]], models={"m": [["B-X"]]}),
        lambda: Study.from_labels(gold=[1, 2], groups=3),
        lambda: Study.from_labels(gold=[1, 2], text=[["a"], ["b"]]),
        lambda: Study.from_labels(gold=[None, None]),
        lambda: evalcore.load(GOLD, role="gold"),
        lambda: evalcore.score_models(None),
        lambda: evalcore.score_models([1, 2]),
    ],
)
def test_bad_input_is_an_input_error(call):
    with pytest.raises(evalcore.InputError):
        call()
