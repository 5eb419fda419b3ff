import numpy as np
import pandas as pd
import pytest

from evalcore import InputError, Study
from tests.reading.files import held, read, refusal, said


def gold_of(*cells, **options):
    study = read("id\tgold\n" + "".join(f"r{at}\t{cell}\n" for at, cell in enumerate(cells)), **options)
    return list(study.space.spell(study.gold)), said(study)


def test_spellings_of_one_label():
    assert gold_of("1", "1.0", "1,0", " 1 ", '["1"]', "01")[0] == ["1"] * 5 + ["01"]
    assert gold_of("café", "cafe\u0301", "Café", "café")[0] == ["café"] * 4
    assert gold_of("a", "A", keep_case=True)[0] == ["a", "A"]
    assert gold_of("1.1", "1.10")[0] == ["1.1", "1.10"]


def test_marks_are_missing_among_numbers_and_labels_among_words():
    assert gold_of("1", "NA", ".", "-", "#N/A", "2")[0] == ["1", "", "", "", "", "2"]
    labels, notes = gold_of("a", "NA", "None", "-", "NaN")
    assert labels == ["a", "NA", "None", "-", ""] and "--missing" in notes
    assert gold_of("a", "NA", missing=("NA",))[0] == ["a", ""]


def test_renaming_and_declaring():
    assert gold_of("pos", "POS", "0", rename={"pos": "positive", "0": "negative"})[0] == ["positive"] * 2 + ["negative"]
    assert "Check --rename" in gold_of("a", "b", rename={"c": "a"})[1]
    assert read("gold,pred\nb,z\n", labels=("b", "a")).labels == ("b", "a", "z")
    assert "'c'" in refusal("gold,pred\nc,a\n", labels=("b", "a"))


def test_sets_are_suggested_but_never_split_silently():
    labels, notes = gold_of("a|b", "b|a", "a")
    assert labels == ["a|b", "b|a", "a"] and "--label-separator" in notes
    assert gold_of("a|b", "b | a", "a", label_separator="|")[0] == ["a|b", "a|b", "a"]
    assert gold_of("['b', 'a']", '["a","b"]')[0] == ["a|b", "a|b"]


@pytest.mark.parametrize("box", [list, iter, pd.Series, lambda values: np.array(values, dtype=object)])
def test_from_labels_follows_the_rules_for_files(box):
    study = Study.from_labels(gold=box([1, 2.0, None]), models={"m": box(["1.0", float("nan"), " 2"])})
    assert held(study) == {"gold": {"1": "1", "2": "2"}, "m": {"1": "1", "3": "2"}}


def test_from_labels_takes_lists_and_sets_as_label_sets():
    study = Study.from_labels(gold=[["b", "a"], [], None], models={"m": [{"a", "b"}, ("a",), "b"]})
    assert held(study) == {"gold": {"1": "a|b", "2": ""}, "m": {"1": "a|b", "2": "a", "3": "b"}}


def test_from_labels_names_unequal_lengths():
    with pytest.raises(InputError, match="'gold' has 2 labels, but 'm' has 1"):
        Study.from_labels(gold=["a", "b"], models={"m": ["a"]})


@pytest.mark.parametrize("n_labels", [3, 256, 257])
@pytest.mark.parametrize("form", [list, tuple, np.array, pd.Series])
def test_any_sequence_of_few_or_many_strings_keeps_its_labels(form, n_labels):
    labels = [f"tag{at % n_labels}" for at in range(600)]
    study = Study.from_labels(gold=form(labels))
    assert list(study.space.spell(study.gold)) == labels


@pytest.mark.parametrize(
    ("cells", "code"),
    [
        ("0 1 2 -1", "-1"),
        ("0 1 -100", "-100"),
        ("1 2 5 99", "99"),
        ("-1 0 1", ""),
        ("-2 -1 0 2", ""),
        ("3 80 99", ""),
    ],
)
def test_a_code_for_no_label_stays_a_label_with_a_warning(cells, code):
    labels, notes = gold_of(*cells.split())
    assert labels == cells.split()
    assert f"--missing {code}." in notes if code else "--missing" not in notes
    assert "--missing" not in gold_of(*cells.split(), labels=tuple(cells.split()))[1]
    assert "Kept" not in gold_of(*cells.split(), missing=(code,))[1]
