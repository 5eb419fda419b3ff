"""The Agreement page's sections on ratings."""

from __future__ import annotations

from evalcore.analysis.agreement.coefficients import Agreement
from evalcore.analysis.agreement.icc import furthest_from_others, rater_biases
from evalcore.analysis.common.panel import panel_of
from evalcore.report.agreement import icc as report
from evalcore.study.data import Study
from evalcore.ui import exhibits, page, text


def iccs(result: Agreement) -> None:
    if result.iccs:
        text.say(report.icc_sentence(result.iccs))
        exhibits.chart(report.icc_chart(result.iccs), "Intraclass correlations")
        exhibits.table(result.iccs.table, "The six intraclass correlations")
    else:
        text.aside("Intraclass correlations need evenly spaced ratings: an interval or a ratio scale.")


def biases(study: Study) -> None:
    text.heading("Each rater's bias")
    table = page.answer(rater_biases, study)
    text.say(report.bias_sentence(table))
    exhibits.chart(report.bias_chart(table), "Raters' biases")
    text.aside("Select a row for the items on which that rater is furthest from the others.")
    if (row := exhibits.table(table, "Each rater's bias", selectable=True)) is not None:
        found = page.answer(furthest_from_others, study, table["annotator"][row])
        exhibits.items(found, page.answer(panel_of, study).describe, "The rater's furthest items")
