import io
import json
import random
import zipfile
from dataclasses import fields, replace

import pytest

import evalcore
from evalcore.reading import archive
from evalcore.reading.archive import is_archive, pack, unpack
from evalcore.reading.recipe import Recipe
from evalcore.study.notes import InputError
from evalcore.study.options import Settings
from tests.helpers import ROOT, command_json, upload

UPLOAD = upload(
    "../Zoë's <b>.csv",
    b"id;a\r\n1;\xe9\r\n",
    zone="annotator",
    party="gold",
    training=True,
    encoding="cp1252",
    separator=";",
    header_row=0,
    sheet="Blatt 1",
    roles=(("id", "item"),),
    parties=(("a", "model"),),
    names=(("a", "模型"),),
)
RECIPE = Recipe(
    (UPLOAD, upload("plain.csv", "id,b\n1,x\n")),
    role=(("b", "gold"),),
    labels=("x", "é"),
    missing=("?",),
    rename=(("X.", "x"),),
    keep_case=True,
    label_separator="|",
    map=(("NN", "NOUN"), ("NN", "PROPN")),
    join_on="text",
)
CHOICES = Settings(
    where=(("channel", ("mail", "chat")),),
    without=("a",),
    seed=7,
    scale="ordinal",
    weights="linear",
    set_distance="jaccard",
    target=0.7,
    rule="bwa",
    fill_gaps=True,
    prefer_votes=True,
    decisions=(("007", ("x",)), ("7", ("x", "é"))),
    metric="accuracy",
    zero_division="skip",
    classes="gold",
    exclude=("x",),
    macro_f1="harmonic",
    entities="strict",
    project=True,
    margin=0.1,
    k=(2, 5),
    repeats=3,
    split="ordered",
    skip_slides=("caveats",),
    slide_notes=(("data", ("Ask Zoë", "", "Pause", "")),),
    anonymous=True,
)


def rewritten(change=lambda manifest: None, members=None):
    with zipfile.ZipFile(io.BytesIO(pack(RECIPE, CHOICES))) as old:
        contents = {name: old.read(name) for name in old.namelist()}
    manifest = json.loads(contents["evalcore.json"])
    change(manifest)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as new:
        for name, data in (contents | {"evalcore.json": json.dumps(manifest)} | (members or {})).items():
            if data is not None:
                new.writestr(name, data)
    return buffer.getvalue()


@pytest.mark.parametrize("record", [UPLOAD, RECIPE, CHOICES], ids=lambda record: type(record).__name__)
def test_the_examples_set_every_field(record):
    """A new field fails here until it has a value above, and so takes part in the round trip."""
    assert [field.name for field in fields(record) if getattr(record, field.name) == field.default] == []


@pytest.mark.parametrize(
    ("recipe", "choices"), [(RECIPE, CHOICES), (replace(RECIPE, map="penn-upos"), Settings()), (Recipe(), Settings())]
)
def test_everything_comes_back(recipe, choices):
    back = unpack("study.evalcore", pack(recipe, choices))
    assert back == (recipe, choices)
    assert [one.blob.data for one in back[0].uploads] == [one.blob.data for one in recipe.uploads]


def test_the_bytes_do_not_depend_on_the_clock(monkeypatch):
    first = pack(RECIPE, CHOICES)
    monkeypatch.setattr("time.time", lambda: 2_000_000_000.0)
    assert pack(*unpack("study.evalcore", first)) == first


def test_members_are_safe_to_unzip():
    names = zipfile.ZipFile(io.BytesIO(pack(RECIPE, CHOICES))).namelist()
    assert names == ["evalcore.json", "files/1-.._Zo_s_b_.csv", "files/2-plain.csv"]


def test_it_is_known_by_name_or_by_content():
    workbook = io.BytesIO()
    with zipfile.ZipFile(workbook, "w") as other:
        other.writestr("[Content_Types].xml", "")
    assert is_archive("study (1).zip", pack(RECIPE, CHOICES))
    assert is_archive("STUDY.EVALCORE", b"")
    assert not is_archive("labels.xlsx", workbook.getvalue())
    assert not is_archive("labels.csv", b"id,label\n")


def test_a_field_that_an_older_file_lacks_has_its_default():
    _, choices = unpack("old.evalcore", rewritten(lambda manifest: manifest["choices"].pop("margin")))
    assert choices == replace(CHOICES, margin=Settings.margin)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda manifest: manifest.update(format=2), "newer Evalcore.*format 2.*Update"),
        (lambda manifest: manifest["choices"].update(prior=1), "newer Evalcore.*'prior'"),
        (lambda manifest: manifest["choices"].update(seed="7"), "damaged.*'seed'"),
        (lambda manifest: manifest["choices"].update(seed=True), "damaged.*'seed'"),
        (lambda manifest: manifest["choices"].update(rule="dice"), "damaged.*'dice'"),
        (lambda manifest: manifest["choices"].update(decisions=[["7"]]), "damaged.*'decisions'"),
        (lambda manifest: manifest["files"][0].update(zone="attic"), "damaged.*'zone'"),
        (lambda manifest: manifest["files"][0].update(blob=1), "damaged.*'blob'"),
        (lambda manifest: manifest["files"][0].pop("name"), "damaged.*'name'"),
        (lambda manifest: manifest.update(files=[3]), "damaged.*'member'"),
        (lambda manifest: manifest.pop("reading"), "damaged.*'reading'"),
    ],
)
def test_wrong_settings_are_named(change, message):
    with pytest.raises(InputError, match=f"'s.evalcore'.*{message}"):
        unpack("s.evalcore", rewritten(change))


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"files/2-plain.csv": "id,b\n1,y\n"}, "'plain.csv' has changed"),
        ({"files/2-plain.csv": None}, "lacks 'files/2-plain.csv'"),
        ({"evalcore.json": None}, "lacks 'evalcore.json'"),
        ({"evalcore.json": "{"}, "not JSON"),
        ({"evalcore.json": "[" * 100_000}, "damaged"),
    ],
)
def test_wrong_members_are_named(members, message):
    with pytest.raises(InputError, match=message):
        unpack("s.evalcore", rewritten(members=members))


@pytest.mark.parametrize("limit", ["MOST_BYTES_IN_A_FILE", "MOST_BYTES_IN_ALL", "MOST_BYTES_OF_SETTINGS"])
def test_size_limits(monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 5)
    with pytest.raises(InputError, match="too large"):
        unpack("s.evalcore", pack(RECIPE, CHOICES))


def test_damaged_bytes_give_the_same_study_or_a_message():
    whole, random_, refused = pack(RECIPE, CHOICES), random.Random(0), 0
    for _ in range(1500):
        data = bytearray(whole[: random_.randrange(len(whole))] if random_.random() < 0.1 else whole)
        for _ in range(random_.randint(1, 3) if data else 0):
            data[random_.randrange(len(data))] = random_.randrange(256)
        try:
            assert unpack("s.evalcore", bytes(data)) == (RECIPE, CHOICES)
        except InputError:
            refused += 1
    assert refused > 1000


def test_a_version_1_file_opens_whole(capsys):
    """The fixture stands for the files that people have saved: never write it again."""
    path = ROOT / "tests/fixtures/version-1.evalcore"
    study = evalcore.load(path)
    assert (study.annotators, study.models) == (("Zoë", "Bo", "Cyril"), ("tagger",))
    assert (study.labels, study.text.at()[0], len(study.judgments)) == (("ADJ", "NOUN", "VERB"), "café", 23)
    assert study.saved == Settings(
        where=(("site", ("north",)),),
        seed=7,
        decisions=(("w3", ("VERB",)),),
        metric="accuracy",
        exclude=("ADJ",),
        k=(2, 3),
        skip_slides=("caveats",),
        slide_notes=(("data", ("Thank Zoë.", "Then pause.")),),
    )
    # Six words are in the north, the adjudicated tie among them, and the tagger misses one.
    scores = command_json(capsys, "score", path)
    assert (scores["items"], scores["models"]["tagger"]["accuracy"]["value"]) == (6, pytest.approx(5 / 6))
