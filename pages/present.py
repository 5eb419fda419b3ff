"""What do we tell the room?"""

from functools import partial

import streamlit as st

from evalcore.analysis.summary.findings import gather_findings
from evalcore.report.common.in_force import in_force
from evalcore.report.export.files import export
from evalcore.report.export.methods import methods
from evalcore.report.export.signature import signature
from evalcore.report.export.slides import slides_of
from evalcore.study.data import Study
from evalcore.study.options import Settings
from evalcore.ui import controls, exhibits, page, text
from evalcore.ui.panels.present import stage as present_stage
from evalcore.ui.shell import showing_slides

EXPORTS = {
    ".pptx": "PowerPoint deck",
    ".html": "Web page",
    ".xlsx": "Workbook",
    ".zip": "Charts, SVG and PNG",
    ".tex": "LaTeX tables",
    ".md": "Markdown tables",
}

study = page.begin("present", quietly=showing_slides())
findings = page.answer(gather_findings, study)
every = slides_of(findings, page.options().slide_notes)
shown = [slide for slide in every if slide.key not in page.options().skip_slides]
if showing_slides() and shown:
    present_stage.fill_window(shown, in_force(findings.study, findings.options))
    st.stop()

slide = every[present_stage.current(every)]


def file_of(study: Study, settings: Settings, suffix: str) -> bytes:
    return export(study, settings, suffix)[0]


with st.container(horizontal=True, vertical_alignment="center"):
    present_stage.start_button(shown)
    with st.popover("Export", icon=":material/download:"):
        for suffix, title in EXPORTS.items():
            exhibits.download(
                title, partial(file_of, study, page.options(), suffix), f"findings{suffix}", type="tertiary"
            )
    hides = "For these slides and their exports. Ids, file names and the notes from reading the files go too."
    st.toggle("Hide text and annotators' names", help=hides, **controls.bound("anonymous"))
    st.space("stretch")
    present_stage.steps(every)

with st.container(border=True):
    present_stage.draw(slide, on_stage=False)
present_stage.settings(slide)
text.aside(
    f"{len(shown)} of {len(every)} slides are included. They follow the settings and filters of the other pages."
)

text.heading("Methods, for a paper")
st.code(f"{methods(findings)}\n\n{signature(findings.study, findings.options)}", language=None, wrap_lines=True)
text.notes(findings.notes)
