"""A plan is written once, and followed on other files."""

import io
import json

import pytest

import evalcore
from evalcore.reading.build.project import apply
from evalcore.reading.detect.plans import detect
from evalcore.storage.schema import plan_from, plan_json
from tests.helpers import command_json
from tests.reading.files import held, recipe, table

PEOPLE = table("id,site,ana,ben", lambda i: f"d{i},{'ns'[i % 2]},{'abc'[i % 3]},{'abc'[i % 3 if i % 5 else 0]}")
CROWD = table("item,worker,label", lambda i: f"d{i // 2},w{i % 2},{'ab'[i % 3 > 0]}")


def named(name, text):
    file = io.BytesIO(text.encode())
    file.name = name
    return file


def replay(first, then, edit=None, options=None, **said):
    written = json.loads(plan_json(detect(recipe(first, **said))))
    if edit:
        edit(written["plan"])
    files = [named(name, text) for name, text in then.items()]
    return evalcore.load(*files, plan=named("plan.json", json.dumps(written)), **(options or {}))


def codes(study):
    return [note.code for note in study.notes]


def test_a_plan_is_plain_data_that_says_who_decided():
    files = recipe({"people.csv": PEOPLE}, role={"ben": "gold"})
    plan = plan_from("plan.json", plan_json(detect(files)))
    assert plan == detect(files)
    assert [(column.role, column.set_by) for column in plan.files[0].columns] == [
        ("item", "guess"),
        ("slice", "guess"),
        ("label", "guess"),
        ("gold", "user"),
    ]
    assert set(held(apply(plan, files.uploads).first)) == {"gold", "ana"}


def test_next_weeks_file_is_not_guessed_at():
    """Alone, two rows whose `site` holds labels would have three sources."""
    study = replay({"w1.csv": PEOPLE}, {"w2.csv": "id,site,ana,ben\nx,a,a,A.\ny,b,b,b\n"}, rename={"A.": "a"})
    assert held(study) == {"ana": {"x": "a", "y": "b"}, "ben": {"x": "a", "y": "b"}}
    assert list(study.slices) == ["site"]


def test_new_annotators_are_read_as_the_others_were():
    study = replay({"f.csv": CROWD}, {"g.csv": CROWD.replace("w1", "w9")}, role={"w0": "gold"})
    assert (study.annotators, set(held(study))) == (("w9",), {"gold", "w9"})


def test_files_are_paired_by_name_and_a_model_takes_its_new_files_name():
    truth, model = "id,label\n1,a\n2,b\n", "id,label\n2,a\n1,a\n"
    study = replay({"gold_01.csv": truth, "pred_01.csv": model}, {"pred_02.csv": model, "gold_02.csv": truth})
    assert held(study) == {"gold": {"1": "a", "2": "b"}, "pred_02": {"1": "a", "2": "a"}}


def test_the_key_and_the_folds_are_followed():
    def week(model, ids):
        folds = {f"{model}_fold{k}.csv": f"id,pred\n{ids[k]},a\n" for k in (0, 1)}
        return {"gold.csv": f"id,gold\n{ids[0]},a\n{ids[1]},b\n", **folds}

    study = replay(week("svm", "pq"), week("forest", "xy"))
    assert study.models == ("forest",)
    assert study.predictions[0].folds.at().tolist() == ["0", "1"]


def test_the_class_of_a_score_is_followed():
    first = "id,gold,pred,score\n1,cat,cat,0.9\n2,dog,dog,0.1\n3,dog,cat,0.8\n"
    study = replay({"f.csv": first}, {"f.csv": "id,gold,pred,score\n1,cat,dog,0.7\n2,dog,dog,0.6\n"})
    assert study.labels[study.predictions[0].probabilities.classes[0]] == "cat"


def test_a_file_that_no_longer_fits_is_refused_by_its_column():
    with pytest.raises(evalcore.InputError, match=r"'w2\.csv' does not fit.*'ben'"):
        replay({"w1.csv": PEOPLE}, {"w2.csv": PEOPLE.replace("ben", "bob")})
    with pytest.raises(evalcore.InputError, match="got 2 files"):
        replay({"w1.csv": PEOPLE}, {"w2.csv": PEOPLE, "w3.csv": PEOPLE})


def test_a_new_column_is_named_and_can_be_given_a_role():
    wider = {"w2.csv": "id,site,ana,ben,cy\nx,a,a,a,a\ny,b,b,b,a\n"}
    assert "plan-new-column" in codes(replay({"w1.csv": PEOPLE}, wider))
    assert set(held(replay({"w1.csv": PEOPLE}, wider, options={"role": {"cy": "gold"}}))) == {"gold", "ana", "ben"}


def test_a_role_can_be_corrected_by_hand():
    def edit(plan):
        for column, role in zip(plan["files"][0]["columns"], ["item", "model", "gold", "ignore"], strict=True):
            column["role"] = role

    study = replay({"f.csv": PEOPLE}, {"f.csv": PEOPLE}, edit)
    assert (set(held(study)), study.models) == ({"gold", "site"}, ("site",))


@pytest.mark.parametrize(
    ("text", "message"), [("id,a", "not a plan"), ("[]", "not a plan"), ('{"format": 9}', "newer")]
)
def test_what_is_no_plan_is_refused(text, message):
    with pytest.raises(evalcore.InputError, match=message):
        evalcore.load(named("f.csv", PEOPLE), plan=named("plan.json", text))


def test_the_command_writes_and_follows_a_plan(tmp_path, capsys):
    for name in ("w1.csv", "w2.csv"):
        (tmp_path / name).write_text(PEOPLE)
    command_json(capsys, "inspect", tmp_path / "w1.csv", "--role", "ana=gold", "--save-plan", tmp_path / "plan.json")
    scores = command_json(capsys, "score", tmp_path / "w2.csv", "--plan", tmp_path / "plan.json")
    assert scores["models"]["ben"]["accuracy"]["value"] == pytest.approx(52 / 60)
