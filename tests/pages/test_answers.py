"""Every page gives one short answer, and has at most five tabs in a row."""

import html
import re

import pytest

from evalcore.ui.pages import PAGES
from tests.helpers import ROOT, open_page

ALL = [name for name in PAGES if name not in ("summary", "present", "tokens", "spans")]
"""Summary has a line for each page, and Present has slides."""
PAGES_OF_SAMPLE = {
    "tickets": ALL,
    "codebook": ["data", "agreement", "scores"],
    "answers": ["agreement", "scores", "judges"],
    "bug-reports": ["scores", "tokens"],
    "news": ["agreement", "gold", "spans"],
}


def answers(app):
    bodies = (element.proto.body for element in app.get("html"))
    return [html.unescape(found) for body in bodies for found in re.findall(r'"ev-headline">(.*?)</p>', body)]


def turn_to(app, name):
    app.switch_page(str(ROOT / "pages" / f"{name}.py")).run()
    assert not app.exception
    return app


@pytest.mark.parametrize("sample", PAGES_OF_SAMPLE)
def test_a_page_has_one_answer_of_at_most_two_sentences_and_at_most_five_tabs(sample):
    app, tabs = open_page("data", sample=sample), {}
    for name in PAGES_OF_SAMPLE[sample]:
        found = answers(turn_to(app, name))
        assert len(found) == 1, (name, found)
        assert 1 <= len(re.findall(r"[.?](?: |$)", found[0])) <= 2, (name, found)
        tabs[name] = max((len(row.children) for row in app.get("tab_container")), default=0)
    assert 0 < max(tabs.values()) <= 5, tabs
