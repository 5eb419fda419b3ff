"""Every address of the first release still opens its page."""

from unittest import mock

import streamlit as st

from tests.helpers import open_page

ROUTES = {
    "": "data",
    "agreement": "agreement",
    "gold": "gold",
    "scores": "scores",
    "averaging": "averaging",
    "folds": "folds",
    "compare": "compare",
    "tokens": "tokens",
    "present": "present",
}


def test_the_released_routes_lead_to_their_pages():
    with mock.patch.object(st, "navigation", wraps=st.navigation) as navigation:
        open_page("data")
    given = navigation.call_args.args[0]
    pages = [page for section in given.values() for page in section] if isinstance(given, dict) else given
    assert {page.url_path: page._page.stem for page in pages}.items() >= ROUTES.items()
