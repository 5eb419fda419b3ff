import socket

import pytest

from evalcore.reading.recipe import Recipe
from evalcore.storage.archive import pack
from evalcore.study.options import Settings
from evalcore.ui.launch import first_workspace
from tests.helpers import run_command, upload

LABELS = "id,gold,pred\n1,a,a\n2,b,a\n"


@pytest.fixture(autouse=True)
def no_server(monkeypatch):
    monkeypatch.setattr("streamlit.web.cli.main", lambda *_, **__: pytest.fail("the server started"))


@pytest.mark.parametrize("content", [None, "", 'id,gold\n1,"a\n2,b\n', "id,gold\n1,a\n1,b\n2,a\n"])
def test_a_bad_file_exits_2_before_the_server_starts(capsys, tmp_path, content):
    if content is not None:
        (tmp_path / "bad.csv").write_text(content)
    code, out, err = run_command(capsys, "app", tmp_path / "bad.csv", "--no-browser")
    assert (code, out) == (2, "")
    assert "bad.csv" in err


def test_a_busy_port_exits_2(capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        code, _, err = run_command(capsys, "app", "--port", port, "--no-browser")
    assert code == 2
    assert f"port {port}" in err


def test_each_visitor_gets_their_own_copy_of_the_files(tmp_path):
    (tmp_path / "labels.csv").write_text(LABELS)
    first = first_workspace([str(tmp_path / "labels.csv")], {"labels": "b,a"}, {"seed": 4})
    one, other = first.fork(), first.fork()
    one.remove("labels.csv")
    assert (other.study().labels, other.choices.seed, one.study()) == (("b", "a"), 4, None)


def test_a_saved_study_brings_its_choices(tmp_path):
    choices = Settings(decisions=(("2", ("a",)),), seed=9)
    (tmp_path / "s.evalcore").write_bytes(pack(Recipe((upload("labels.csv", LABELS),)), choices))
    first = first_workspace([str(tmp_path / "s.evalcore")], {}, {"seed": None})
    assert (first.choices, first.unsaved()) == (choices, 0)
