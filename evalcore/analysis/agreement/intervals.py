"""Whom the intervals of agreement are about: these annotators, or others like them."""

from __future__ import annotations

import numpy as np

from evalcore.analysis.common.panel import Panel
from evalcore.phrases import counted, decimal
from evalcore.stats.agreement.coefficients import COEFFICIENTS, Formula
from evalcore.stats.agreement.other_annotators import with_other_annotators
from evalcore.stats.intervals.types import Interval
from evalcore.study.notes import InputError, Note, Step

FEWEST_SAMPLED = 3
_FEW_OF_THE_ITEMS = 0.25
_FEW_ANNOTATORS = 10


def annotators_as(panel: Panel) -> str:
    """As chosen. Else `sampled` for a crowd, in which most annotators judged under a quarter of the compared items.

    Standard intervals are `fixed` unless chosen otherwise, as other tools' are.
    """
    chosen = panel.options.annotators_as
    if chosen == "sampled" and (panel.active is None or len(panel.active) < FEWEST_SAMPLED):
        have = "a table of counts does not say who voted" if panel.active is None else f"there are {len(panel.active)}"
        raise InputError(
            f"It takes {FEWEST_SAMPLED} or more named annotators to see how annotators differ, and {have}.",
            Step("Use {}.", annotators_as="fixed"),
            code="too-few-to-sample",
        )
    return chosen or ("sampled" if _is_crowd(panel) and not panel.design.standard else "fixed")


def _is_crowd(panel: Panel) -> bool:
    if (voters := panel.ballots.voters) is None:
        return False
    workload = np.bincount(voters.annotator, panel.ballots.size[voters.ballot])[panel.active]
    return bool(np.median(workload) < _FEW_OF_THE_ITEMS * len(panel.items))


def for_annotators(panel: Panel, formula: Formula, fixed: Interval) -> tuple[Interval, list[Note]]:
    """The coefficients' intervals for whom the options say, and notes that give the lead's for the other reading."""
    sampled, voters, lead = annotators_as(panel) == "sampled", panel.ballots.voters, COEFFICIENTS.index(panel.lead)
    if voters is None or panel.active is None or not (sampled or _is_crowd(panel)):
        return fixed, []
    others, who = with_other_annotators(fixed, panel.ballots, voters, formula), counted(len(panel.active), "annotator")
    if np.isnan(fixed.low[lead]):
        return others if sampled else fixed, []
    if not sampled:
        text = (
            f"The intervals are about these {who} only, though most did few of the {panel.noun}s. For other annotators "
            f"like them, alpha lies between {decimal(others.low[lead])} and {decimal(others.high[lead])}."
        )
        return fixed, [Note.info(text, Step("For that, use {}.", annotators_as="sampled"), code="annotators-fixed")]
    text = (
        f"The coefficients' intervals are about other annotators like these; those of single labels are not. For the "
        f"same {who} on other {panel.noun}s, alpha lies between {decimal(fixed.low[lead])} and "
        f"{decimal(fixed.high[lead])}."
    )
    notes = [Note.info(text, Step("For that, use {}.", annotators_as="fixed"), code="annotators-sampled")]
    if len(panel.active) < _FEW_ANNOTATORS:
        text = f"Only {who} show how annotators differ, so intervals about others are rough. More would help most."
        notes.append(Note.warning(text, code="few-annotators"))
    return others, notes
