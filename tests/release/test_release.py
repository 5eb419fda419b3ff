"""Today's code gives what the first release gave. See README.md before changing a record."""

import pytest

import evalcore
from tests.release import cases
from tests.release.records import HERE, assert_as_released, differences


@pytest.fixture(autouse=True)
def _in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("name", cases.COMMANDS)
def test_command(name):
    assert_as_released("commands", name, cases.command_json(cases.COMMANDS[name]))


@pytest.mark.parametrize("name", cases.CALLS)
def test_python_call(name):
    assert_as_released("python", name, cases.CALLS[name]())


@pytest.mark.parametrize("name", cases.MANIFEST)
def test_saved_study(name):
    assert_as_released("studies", name, cases.saved_answers(name))


@pytest.mark.parametrize("line", cases.REFUSED)
def test_bad_input_exits_2_with_a_message(line):
    code, out, err = cases.run(line)
    assert (code, out) == (2, "")
    assert err.strip()


@pytest.mark.parametrize("name", cases.BAD_CALLS)
def test_bad_input_raises_input_error(name):
    with pytest.raises(evalcore.InputError):
        cases.BAD_CALLS[name]()


def test_input_error_is_a_value_error():
    assert issubclass(evalcore.InputError, ValueError)


@pytest.mark.parametrize("analysis", cases.ANALYSES)
def test_to_dict_equals_the_json_of_the_command(analysis):
    result = cases.ANALYSES[analysis](evalcore.load(cases.STUDIES / "choices-folds.evalcore"))
    printed = cases.command_json(f"{analysis} @studies/choices-folds.evalcore")
    assert result.to_dict() | {"notes": None} == printed | {"notes": None}


def test_gold_writes_its_file(tmp_path):
    cases.command_json("gold @files/panel.csv --fill-gaps -o gold.csv")
    assert_as_released("files", "gold", (tmp_path / "gold.csv").read_text(encoding="utf-8-sig").splitlines())


def test_saved_slides_keep_their_notes_and_skips(tmp_path):
    """The study has a note on the first slide and one on the caveats, and skips the caveats."""
    cases.command_json("report @studies/slides.evalcore -o slides.html")
    page = (tmp_path / "slides.html").read_text(encoding="utf-8")
    assert "Thank Zoë first." in page and "Then pause." in page
    assert "A note on a skipped slide." not in page


def test_a_saved_study_stays_anonymous(tmp_path):
    for name, shown in (("slides", True), ("anonymous", False)):
        cases.command_json(f"report @studies/{name}.evalcore -o report.md")
        assert ("Zoë" in (tmp_path / "report.md").read_text(encoding="utf-8")) is shown


def test_app_keeps_its_flags():
    code, out, _ = cases.run("app --help")
    assert code == 0
    assert [flag for flag in ("--port", "--host", "--no-browser", "--role", "--seed") if flag not in out] == []


@pytest.mark.parametrize(
    ("kind", "names"), [("commands", cases.COMMANDS), ("python", cases.CALLS), ("studies", cases.MANIFEST)]
)
def test_every_record_has_its_case(kind, names):
    assert {path.stem for path in (HERE / "records" / kind).iterdir()} == set(names)


@pytest.mark.parametrize(
    ("expected", "found", "same"),
    [
        ({"a": 0.5}, {"a": 0.5 + 1e-12, "b": 1}, True),
        ({"a": 0.5}, {"a": 0.5 + 1e-8}, False),
        ({"a": None}, {}, False),
        ({"a": True}, {"a": 1}, False),
        ([1, 2], [1, 2, 3], False),
        ({"score": {"models": {"a": 1}}}, {"score": {"models": {"a": 1, "b": 1}}}, False),
    ],
)
def test_the_comparison_allows_only_added_keys_and_rounding(expected, found, same):
    assert (not list(differences(expected, found))) is same
