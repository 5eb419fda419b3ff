"""The five answers of a summary. Each picks from the results that the pages show, and computes no figure of its own."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import pandas as pd

from evalcore.analysis.agreement.coefficients import Agreement, measure_agreement
from evalcore.analysis.agreement.spans import SpanAgreement, measure_span_agreement
from evalcore.analysis.codebook.reliability import Reliability
from evalcore.analysis.common.scored import scored_items
from evalcore.analysis.common.sources import supports
from evalcore.analysis.compare.leaderboard import Leaderboard, rank_models
from evalcore.analysis.compare.robustness import Robustness, is_quick, robustness_of
from evalcore.analysis.folds.fixed import resplit_folds, score_given_folds
from evalcore.analysis.folds.plan import models_with_folds
from evalcore.analysis.folds.result import FoldScores
from evalcore.analysis.scores.models import score_models
from evalcore.analysis.slices.finder import find_slices
from evalcore.analysis.slices.rows import Slice
from evalcore.analysis.slices.verdict import Verdict, judge_candidate
from evalcore.study.data import Study
from evalcore.study.memo import remembered
from evalcore.study.notes import InputError, Note
from evalcore.study.options import FoldOptions, ReportOptions
from evalcore.study.result import Estimate

T = TypeVar("T")


def if_possible(analysis: Callable[..., T], study: Study, options: ReportOptions, *arguments: Hashable) -> T | None:
    """For a detail that a line can do without. Its page says why it cannot be had."""
    try:
        return remembered(analysis)(study, options, *arguments)
    except InputError:
        return None


@dataclass(frozen=True, eq=False)
class Trust:
    """Can the labels be trusted?"""

    labels: Agreement | None = None
    spans: SpanAgreement | None = None
    """For spans and BIO tags, where it outranks `labels`."""
    questions: Reliability | None = None
    """Where there are several, it outranks both."""
    target: float = 0.8
    refusal: Note | None = None
    """Why there are annotators and no agreement."""

    @property
    def notes(self) -> tuple[Note, ...]:
        found = self.questions or self.labels or self.spans
        return (*([self.refusal] if self.refusal else []), *(found.notes if found else ()))

    @property
    def verdict(self) -> str | None:
        """For the question in force. The target is for coefficients that allow for chance, so spans have none."""
        return self.labels.verdict if self.labels and not self.spans else None

    def payload(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        if self.spans:
            found = {"measure": "exact", "estimate": self.spans.exact, "overlap": self.spans.overlap}
        elif self.labels:
            found = {"measure": self.labels.lead, "estimate": self.labels.estimate, "same_label": self.labels.exact}
            found |= {"target": self.target, "verdict": self.verdict}
        if self.questions:
            found["questions"] = {name: self.questions.verdict(name) for name in self.questions.asked}
        return found


def trust_of(study: Study, options: ReportOptions) -> Trust | None:
    if not supports(study, "annotators"):
        return None
    try:
        if study.space.has_spans:
            return Trust(spans=measure_span_agreement(study, options))
        found = remembered(measure_agreement)(study, options)
    except InputError as error:
        return Trust(refusal=Note.warning(error.note.cause, error.note.step, code="agreement-left-out"))
    return Trust(found, found.spans, target=options.target)


@dataclass(frozen=True, eq=False)
class Lead:
    """Which model leads, and how surely?"""

    board: Leaderboard
    verdict: Verdict | None

    @property
    def leader(self) -> str:
        return self.board.ranking[0]

    @property
    def model(self) -> str:
        """The one whose failures matter."""
        return self.verdict.candidate if self.verdict else self.leader

    @property
    def notes(self) -> tuple[Note, ...]:
        return (*self.board.notes, *(self.verdict.notes if self.verdict else ()))

    def payload(self) -> dict[str, Any]:
        found = {"metric": self.board.metric, "leader": self.leader, "rivals": self.board.rivals}
        keys = ("verdict", "baseline", "candidate", "difference")
        verdict = {key: getattr(self.verdict, key) for key in keys} if self.verdict else {}
        return found | {"scores": self.board.scores} | verdict


def lead_of(study: Study, options: ReportOptions) -> Lead | None:
    if not study.predictions:
        return None
    verdict = None if options.baseline is None else remembered(judge_candidate)(study, options)
    return Lead(remembered(rank_models)(study, options), verdict)


@dataclass(frozen=True, eq=False)
class Stability:
    """Would another choice or split change the leader? With one model, its score?"""

    model: str
    grid: Robustness | None
    """None with one model or one way of scoring, and where it is slow to work out."""
    folds: FoldScores | None
    notes: tuple[Note, ...] = ()

    @property
    def choices(self) -> tuple[int, int] | None:
        """Under how many ways of scoring the model leads alone, and of how many."""
        return (self.grid.leads[self.model], len(self.grid.distinct)) if self.grid else None

    @property
    def wins(self) -> tuple[int, int] | None:
        """In how many folds of the re-splits it leads alone, and of how many."""
        if self.folds is None or not len(self.folds.wins):
            return None
        row = self.folds.wins.set_index(["model", "k"]).loc[self.model, self.folds.k]
        return int(row["won"]), int(row["folds"])

    @property
    def spread(self) -> pd.Series | None:
        """Its row in the summary of folds."""
        return None if self.folds is None else self.folds.leading.set_index("model").loc[self.model]

    def payload(self) -> dict[str, Any]:
        found: dict[str, Any] = {"model": self.model}
        for name, counts in (("choices", self.choices), ("folds", self.wins)):
            found |= {name: {"led": counts[0], "of": counts[1]}} if counts else {}
        if (row := self.spread) is not None:
            found |= {"k": int(row["k"]), "lowest": float(row["lowest"]), "highest": float(row["highest"])}
        return found


def usual_folds(study: Study, options: FoldOptions, sweep: bool = True) -> FoldScores:
    """What the Folds page opens with, unless a way of splitting was chosen."""
    if models_with_folds(scored_items(study, options)) and options.split is None:
        return remembered(score_given_folds)(study, options)
    return remembered(resplit_folds)(study, options, sweep)


def stability_of(study: Study, options: ReportOptions) -> Stability | None:
    lead = lead_of(study, options)
    if lead is None or lead.board.scores[lead.leader].value is None:
        return None
    grid = robustness_of(study, options) if is_quick(study) else None
    if grid and len(grid.distinct) < 2:
        grid = None
    folds = if_possible(usual_folds, study, options, False)
    if folds and lead.leader not in set(folds.leading.dropna(subset="lowest")["model"]):
        folds = None
    return Stability(lead.leader, grid, folds) if grid or folds else None


@dataclass(frozen=True, eq=False)
class Weakness:
    """Where does it fail? In a flagged slice if there is one, and else in the weakest class."""

    model: str | None
    """None for the annotators."""
    metric: str
    noun: str
    slice: Slice | None = None
    baseline: str | None = None
    """What the slice is held against, if not the rest of the items."""
    label: pd.Series | None = None
    """The class's row in its page's table."""
    scanned: int = 0
    notes: tuple[Note, ...] = ()

    def estimate(self, column: str) -> Estimate:
        """One figure of the class."""
        assert self.label is not None
        return Estimate.of(*self.label[[column, f"{column}_low", f"{column}_high"]], reason="It is never given.")

    def payload(self) -> dict[str, Any]:
        found = {"model": self.model, "metric": self.metric, "scanned": self.scanned}
        if self.slice:
            return found | {"slice": self.slice.payload()}
        return (
            found if self.label is None else found | {"label": self.label["label"], "score": self.estimate(self.metric)}
        )


def weakness_of(study: Study, options: ReportOptions) -> Weakness | None:
    lead = lead_of(study, options)
    if lead and (verdict := lead.verdict) and verdict.regressions:
        worst, scanned = verdict.regressions[0], verdict.slices.scanned + verdict.classes
        return Weakness(lead.model, verdict.metric_of(worst), verdict.noun, worst, verdict.baseline, scanned=scanned)
    model, scan = lead.model if lead else None, if_possible(find_slices, study, options)
    own = scan and (scan.people if model is None else scan.models.get(model))
    if scan and own and own.flagged:
        metric, baseline = ("agreement", None) if model is None else (scan.metric, scan.baseline)
        return Weakness(model, metric, scan.noun, own.flagged[0], baseline, scanned=own.scanned)
    weakest = _most_disputed(trust_of(study, options)) if model is None else _weakest_class(study, options, model)
    if weakest is None and scan and own and own.scanned:
        return Weakness(model, scan.metric, scan.noun, scanned=own.scanned)
    return weakest


def _weakest_class(study: Study, options: ReportOptions, model: str) -> Weakness | None:
    scores = remembered(score_models)(study, options)
    if scores.ratings:
        return None
    classes = (scores.models[model].entities or scores.models[model].sheet).classes
    faulty = classes[(classes["support"] > 0) & classes["in_average"] & (classes["f1"] < 1)]
    if not len(faulty):
        return None
    return Weakness(
        model, "f1", scores.noun, label=faulty.sort_values(["f1", "support"], ascending=[True, False]).iloc[0]
    )


def _most_disputed(trust: Trust | None) -> Weakness | None:
    if trust and trust.spans:
        classes, column, noun = trust.spans.classes, "exact", trust.spans.noun
    elif trust and trust.labels and not trust.labels.measured:
        classes, column, noun = trust.labels.classes, "specific_agreement", trust.labels.noun
    else:
        return None
    disputed = classes[classes[column] < 1]
    return Weakness(None, column, noun, label=disputed.nsmallest(1, column).iloc[0]) if len(disputed) else None


Kind = Literal[
    "revise", "clarify", "align", "settle", "review", "separate", "double", "recheck", "read", "add", "report"
]


@dataclass(frozen=True)
class Action:
    kind: Kind
    size: int = 0
    """How many items it is about; for `align`, cases."""
    names: tuple[str, ...] = ()
    """The labels, models or questions that it is about."""


@dataclass(frozen=True, eq=False)
class Advice:
    """What to do next, the most pressing first."""

    actions: tuple[Action, ...]
    noun: str
    notes: tuple[Note, ...] = ()

    def payload(self) -> dict[str, Any]:
        return {"actions": [vars(action) for action in self.actions]}


Answer = Trust | Lead | Stability | Weakness | Advice
