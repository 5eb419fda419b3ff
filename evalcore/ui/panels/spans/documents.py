"""Documents with their highlights, a page at a time."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import streamlit as st

from evalcore.analysis.common.span_views import MarkedText
from evalcore.arrays import Ints
from evalcore.report.common.highlights import highlights_html
from evalcore.ui import text

_PAGE = 5


def highlighted(items: Ints, marked: Callable[[int], MarkedText], labels: Sequence[str], name: str) -> None:
    """`name` is unique on the page."""
    if not len(items):
        text.aside("No documents.")
        return
    place, pages = st.container(), -(-len(items) // _PAGE)
    page = st.pagination(pages, key=f"{name} page of {len(items)}") if pages > 1 else 1
    place.html(highlights_html(map(marked, items[(page - 1) * _PAGE : page * _PAGE].tolist()), labels))
