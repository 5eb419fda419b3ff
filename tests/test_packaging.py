import json
import re
import sys
import tomllib
from importlib.metadata import packages_distributions

from tests.helpers import ROOT

PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))
TARGETS = PROJECT["tool"]["hatch"]["build"]["targets"]


def files_of_the_app():
    samples = json.loads((ROOT / "data/samples.json").read_text("utf-8"))
    named = {f"data/{file['path']}" for sample in samples for file in sample["files"]}
    return named | {"app.py", "pages", ".streamlit/config.toml", "data/README.md", "data/samples.json"}


def test_requirements_repeat_the_dependencies():
    assert (ROOT / "requirements.txt").read_text("utf-8").splitlines() == PROJECT["project"]["dependencies"]


def test_the_wheel_carries_the_app_and_exactly_the_samples():
    assert TARGETS["wheel"]["force-include"] == {path: f"evalcore/_app/{path}" for path in files_of_the_app()}
    assert [path for path in files_of_the_app() if not (ROOT / path).exists()] == []


def test_the_sdist_carries_what_the_wheel_is_built_from():
    assert set(TARGETS["sdist"]["only-include"]) == files_of_the_app() | {"evalcore", "requirements.txt"}


def test_the_product_imports_only_what_an_install_brings():
    """The dev extra brings more, so no other test would notice."""
    files = [ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("evalcore/**/*.py")]
    statement = re.compile(r"^ *(?:from (\w+)[\w.]* import |import (\w+)[\w.]*(?: as \w+)?(?:$|  #))", flags=re.M)
    imported = {a or b for file in files for a, b in statement.findall(file.read_text("utf-8"))}
    declared = {re.match(r"[\w-]+", line)[0] for line in PROJECT["project"]["dependencies"]}
    providers = packages_distributions()
    brought = {name for name in providers if declared & {each.lower().replace("_", "-") for each in providers[name]}}
    assert imported - brought - sys.stdlib_module_names == {"evalcore"}
