"""The options of each analysis: small, frozen and hashable, so that they are their own cache keys.

A field is named as its Python keyword is, and carries the check of its value. None lets the analysis pick.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cache, partial
from typing import Any, Self, TypeVar

from evalcore.phrases import quoted
from evalcore.study import option_checks as check
from evalcore.study.notes import InputError, Step
from evalcore.study.option_checks import Costs, Lists, Texts

RULES = ("majority", "unanimous", "dawid-skene", "bwa")
RATING_RULES = ("mean", "median")
SCALES = ("nominal", "ordinal", "interval", "ratio")
WEIGHTS = ("linear", "quadratic")
SET_DISTANCES = ("masi", "jaccard")
ZERO_DIVISIONS = ("0", "1", "skip")
CLASS_SETS = ("seen", "gold", "declared")
MACRO_F1S = ("mean", "harmonic")
GRIDS = ("usual", "full")
ENTITY_MODES = ("lenient", "strict")
SPLITS = ("shuffled", "stratified", "grouped", "ordered")
INTERVALS = ("guarded", "standard")
ANNOTATORS_AS = ("fixed", "sampled")
LEARNERS = ("majority", "bayes", "linear")

PER_QUESTION = (
    *("scale", "weights", "set_distance", "rule", "fill_gaps", "prefer_votes", "decisions", "decided_as"),
    *("exclude", "metric", "width", "costs", "threshold", "tolerance"),
)
"""The options that name labels or depend on what they are, so that each question has its own."""

T = TypeVar("T")


def _option(default: T, allowed: Callable[[Any], Any] | Sequence[str]) -> T:
    """A field whose values pass through a check, or are one of some words."""
    return field(default=default, metadata={"check": allowed if callable(allowed) else partial(check.one_of, allowed)})


@dataclass(frozen=True, kw_only=True)
class Options:
    @classmethod
    @cache
    def names(cls) -> tuple[str, ...]:
        return tuple(option.name for option in fields(cls))

    @classmethod
    def of(cls, other: Options) -> Self:
        """The options of this kind among those of another; the rest have their defaults."""
        return cls(**{name: getattr(other, name) for name in cls.names() if hasattr(other, name)})

    def changed(self, **given: Any) -> Self:
        """With the given options checked and applied; one that is None stays as it is."""
        checks = {option.name: option.metadata["check"] for option in fields(self)}
        checked = {}
        for name, value in given.items():
            if name not in checks:
                raise TypeError(f"unknown option {name!r}")
            if value is None:
                continue
            try:
                checked[name] = checks[name](value)
            except check.Needs as needs:
                step = Step(f"For {{}}, give {needs}.", **{name: ""})
                raise InputError(f"{quoted(value)} is not allowed.", step, code="bad-option", option=name) from None
        return replace(self, **checked)

    def pick(self, *names: str) -> dict[str, Any]:
        """Some of the options, for the `settings` of a result."""
        return {
            name: dict(getattr(self, name)) if name in ("where", "threshold") else getattr(self, name) for name in names
        }


@dataclass(frozen=True, kw_only=True)
class Voters(Options):
    without: Texts = _option((), check.texts)
    """Annotators to leave out."""


@dataclass(frozen=True, kw_only=True)
class Selection(Voters):
    where: Lists = _option((), check.lists)
    """For each filtered slice column, the values to keep."""


@dataclass(frozen=True, kw_only=True)
class Scaled(Options):
    scale: str = _option("nominal", SCALES)
    """On any scale but nominal, labels are ratings."""


@dataclass(frozen=True, kw_only=True)
class Voting(Voters, Scaled):
    """Who votes, and on what scale."""


@dataclass(frozen=True, kw_only=True)
class PanelOptions(Selection, Voting):
    """Whose judgments of which items count, and on what scale."""


@dataclass(frozen=True, kw_only=True)
class Sampling(Options):
    """How intervals, tests and splits are drawn."""

    seed: int = _option(0, partial(check.whole, 0))
    intervals: str = _option("guarded", INTERVALS)


@dataclass(frozen=True, kw_only=True)
class SampleOptions(Selection, Sampling):
    """Those that every analysis takes."""


@dataclass(frozen=True, kw_only=True)
class VoteOptions(Voting):
    """How votes and uploaded gold make the gold standard, before any adjudication."""

    rule: str = _option("majority", RULES + RATING_RULES)
    fill_gaps: bool = _option(False, bool)
    """Take gold from the votes where uploaded gold has none."""
    prefer_votes: bool = _option(False, bool)
    """Set uploaded gold aside and use the votes."""


@dataclass(frozen=True, kw_only=True)
class Adjudicated(VoteOptions):
    decisions: Lists = _option((), check.lists)
    """An item's id and its label (several for a set). They outrank the rule and uploaded gold."""


@dataclass(frozen=True, kw_only=True)
class Deciding(Adjudicated):
    """How models' scores become labels. A threshold may be chosen on gold, for the least cost."""

    threshold: tuple[tuple[str, str], ...] = _option((), check.thresholds)
    """A model, and its threshold as `Threshold` writes it."""
    costs: Costs = _option((), check.cost_rows)


@dataclass(frozen=True, kw_only=True)
class GoldSelection(Deciding, PanelOptions):
    """All that decides which items are scored, and against what."""


@dataclass(frozen=True, kw_only=True)
class AgreementOptions(PanelOptions, SampleOptions):
    weights: str | None = _option(None, WEIGHTS)
    set_distance: str = _option("masi", SET_DISTANCES)
    target: float = _option(0.8, check.share)
    """The agreement coefficient that counts as good enough."""
    annotators_as: str | None = _option(None, ANNOTATORS_AS)
    """Whether intervals are about these annotators, or about others like them."""


@dataclass(frozen=True, kw_only=True)
class GoldOptions(GoldSelection, SampleOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class Matching(Options):
    """When a tagger's tokens and entities count as gold's."""

    entities: str = _option("lenient", ENTITY_MODES)
    project: bool = _option(False, bool)
    """Score a tagger on gold's tokens, in place of the CoNLL 2018 rule."""


@dataclass(frozen=True, kw_only=True)
class Counting(Matching):
    """Which classes count in an average."""

    classes: str | None = _option(None, CLASS_SETS)
    exclude: Texts = _option((), check.texts)


@dataclass(frozen=True, kw_only=True)
class AnswerOptions(GoldOptions, Matching):
    """All that decides what people and models answered."""


@dataclass(frozen=True, kw_only=True)
class ScoreOptions(AnswerOptions, Counting):
    zero_division: str = _option("0", ZERO_DIVISIONS)
    macro_f1: str = _option("mean", MACRO_F1S)


@dataclass(frozen=True, kw_only=True)
class MetricOptions(ScoreOptions):
    metric: str | None = _option(None, check.metric_name)


@dataclass(frozen=True, kw_only=True)
class JudgeOptions(AnswerOptions):
    epsilon: float = _option(0.1, check.share)
    """The alternative annotator test's allowance for a model's lower cost."""
    margin: float = _option(0.05, check.share)
    """How far below the annotators' agreement a model may fall and still count as close to them."""


@dataclass(frozen=True, kw_only=True)
class PrevalenceOptions(AnswerOptions):
    width: float | None = _option(None, check.positive)
    """The width that a corrected rate's interval should reach."""


@dataclass(frozen=True, kw_only=True)
class GridOptions(MetricOptions):
    grid: str = _option("usual", GRIDS)
    """Whether the robustness grid also has the harmonic macro F1, and a crowd's rules for gold on a small panel."""


@dataclass(frozen=True, kw_only=True)
class CompareOptions(GridOptions, JudgeOptions):
    pass


@dataclass(frozen=True, kw_only=True)
class FoldOptions(MetricOptions):
    k: tuple[int, ...] | None = _option(None, check.fold_counts)
    repeats: int | None = _option(None, partial(check.whole, 1))
    split: str | None = _option(None, SPLITS)


@dataclass(frozen=True, kw_only=True)
class SplitOptions(AgreementOptions, FoldOptions):
    """For the models' scores and the annotators' agreement, across the same folds."""


@dataclass(frozen=True, kw_only=True)
class Slicing(Options):
    by: Texts = _option((), check.texts)
    """The slice columns to go by; without any, all."""


@dataclass(frozen=True, kw_only=True)
class SliceOptions(AgreementOptions, MetricOptions, Slicing):
    baseline: str | None = _option(None, str)
    """The model in use, which the others are held against."""


@dataclass(frozen=True, kw_only=True)
class VerdictOptions(MetricOptions, Slicing):
    baseline: str | None = _option(None, str)
    candidate: str | None = _option(None, str)
    tolerance: float = _option(0.01, check.size)
    """The loss that is accepted, in the metric's own unit."""


@dataclass(frozen=True, kw_only=True)
class ReportOptions(SliceOptions, VerdictOptions, CompareOptions, PrevalenceOptions, SplitOptions):
    """Those of every analysis."""

    anonymous: bool = _option(False, bool)
    """In exports, keep only the labels and the numbers."""

    def with_sources(self, names: Mapping[str, str]) -> Self:
        """With some annotators or models called by new names, in every option that names one."""
        return replace(
            self,
            without=tuple(names.get(name, name) for name in self.without),
            threshold=tuple((names.get(model, model), value) for model, value in self.threshold),
            baseline=self.baseline and names.get(self.baseline, self.baseline),
            candidate=self.candidate and names.get(self.candidate, self.candidate),
        )


@dataclass(frozen=True, kw_only=True)
class Settings(ReportOptions):
    """What the dashboard holds and a saved study restores. Each analysis is handed only its own part."""

    decided_as: Lists = _option((), check.lists)
    """For an adjudication whose label has since been merged into another: its spellings in the files."""
    retrain_k: tuple[int, ...] | None = _option(None, check.fold_counts)
    """Retraining is slow, so it has its own `k`, `repeats` and `split`."""
    retrain_repeats: int | None = _option(None, partial(check.whole, 1))
    retrain_split: str | None = _option(None, SPLITS)
    skip_slides: Texts = _option((), check.texts)
    slide_notes: Lists = _option((), check.lists)
    """A slide's key and the lines of the presenter's note on it."""
    question: str | None = _option(None, str)
    """The question in force, to which the options in `PER_QUESTION` belong. None stands for the first."""
    round: str | None = _option(None, str)
    """None stands for the latest."""
    others: tuple[Settings, ...] = _option((), tuple)
    """For each other question that has any: its name, and its own options."""

    def for_retraining(self, given: Mapping[str, Any]) -> Self:
        """With the folds that were chosen for retraining, except where a caller has `given` others."""
        own = {"k": self.retrain_k, "repeats": self.retrain_repeats, "split": self.retrain_split}
        return self.changed(**{name: value for name, value in own.items() if given.get(name) is None})

    def about(self, question: str) -> Self:
        """With another question in force. The options of this one are kept until it is in force again."""
        return self if question == self.question else self.by_question([question])[question]

    def by_question(self, questions: Iterable[str]) -> dict[str, Self]:
        """As they would be with each of some questions in force. While none is, the first has these options."""
        kept, plain, found = {other.question: other for other in self.others}, Settings(), {}
        questions = list(questions)
        owner = questions[0] if self.question is None and questions[0] not in kept else self.question
        if owner is not None and self._own() != plain._own():
            kept[owner] = Settings(question=owner, **self._own())
        ordered = sorted(kept.values(), key=lambda other: other.question or "")
        for question in questions:
            others = tuple(other for other in ordered if other.question != question)
            found[question] = replace(self, question=question, others=others, **kept.get(question, plain)._own())
        return found

    def for_question(self, question: str, **given: Any) -> Self:
        """With some options of any question changed, and the same one in force."""
        if self.question is not None:
            return self.about(question).changed(**given).about(self.question)
        if not question:
            return self.changed(**given)
        kept = {other.question: other for other in self.others}
        kept[question] = kept.get(question, Settings(question=question)).changed(**given)
        return replace(self, others=tuple(kept.values()))

    def _own(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in PER_QUESTION}
