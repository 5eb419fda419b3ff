"""The pages in their sections. Those that the study cannot use step back, and still open by their address."""

from __future__ import annotations

import streamlit as st
from streamlit.navigation.page import StreamlitPage

from evalcore.analysis.common.sources import supports
from evalcore.study.data import Study
from evalcore.ui.pages import PAGES, STEPPED_BACK
from evalcore.ui.places import page_path


def sections(study: Study | None) -> dict[str, list[StreamlitPage]]:
    found: dict[str, list[StreamlitPage]] = {page.section: [] for page in PAGES.values()} | {STEPPED_BACK: []}
    for name, page in PAGES.items():
        usable = study is not None and _can_use(study, name)
        link = st.Page(
            page_path(name),
            title=page.title,
            icon=f":material/{page.icon}:",
            default=name == "data",
            visibility="hidden" if page.niche and not usable else "visible",
        )
        steps_back = study is not None and not usable and not page.niche and bool(page.section)
        found[STEPPED_BACK if steps_back else page.section].append(link)
    return {section: links for section, links in found.items() if links}


def _can_use(study: Study, name: str) -> bool:
    """With any question, so that the navigation stays still while the question changes."""
    studies = study.project.studies.values() if study.project else [study]
    if name == "gold":  # Uploaded gold opens the page, which has nothing to show without votes.
        return any(len(each.judgments) or each.undecided for each in studies)
    return any(supports(each, PAGES[name].needs) for each in studies) or (name == "agreement" and len(study.rounds) > 1)
