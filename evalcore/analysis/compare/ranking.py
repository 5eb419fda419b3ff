"""Which model is better, would it be under other choices, and how close to people is it?"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evalcore.analysis.common.bound import BoundMetric
from evalcore.analysis.common.caveats import score_caveats
from evalcore.analysis.common.metric import bind_metric, entity_notes, metric_title, ranking_metric
from evalcore.analysis.common.scored import ScoredItems, depends_on
from evalcore.analysis.compare.pairs import Pair, compare_pairs, permutations_for, why_no_mcnemar
from evalcore.analysis.compare.people import GOLD, PEERS, Standing, against_people
from evalcore.analysis.compare.robustness import Robustness, robustness_of
from evalcore.phrases import decimal, listed_at_most, quoted
from evalcore.study.data import Study
from evalcore.study.notes import Note, Step
from evalcore.study.options import CompareOptions, MetricOptions
from evalcore.study.result import Estimate, Result

_REFERENCE_TITLES = {PEERS: "Agreement with the other annotators", GOLD: "Accuracy against gold, beside the annotators"}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Comparison(Result):
    metric: str
    items: int
    noun: str
    unresolved: int
    """Items left out of the ranking because the votes do not settle them."""
    scores: dict[str, Estimate]
    """In the order in which the models were given."""
    pairs: tuple[Pair, ...]
    robustness: Robustness | None
    """None with one model."""
    people: dict[str, Standing]
    """By reference; empty without annotators."""

    @property
    def models(self) -> tuple[str, ...]:
        return tuple(self.scores)

    @property
    def ranking(self) -> list[str]:
        """The best first; an undefined score comes last."""
        return self.robustness.in_force.ranking if self.robustness else list(self.scores)

    def pair(self, model: str, other: str) -> Pair:
        return next(pair for pair in self.pairs if {pair.a, pair.b} == {model, other})

    @property
    def rivals(self) -> list[str]:
        """The models that the leader is not shown to beat."""
        leader, *others = self.ranking
        behind = (model for model in others if self.scores[model].value is not None)
        return [model for model in behind if self.pair(leader, model).better != leader]

    @property
    def leaderboard(self) -> pd.DataFrame:
        """rank, model, value, low, high; with several models also resamples_won and against_leader."""
        frame = pd.DataFrame({"model": model} | self.scores[model].cells() for model in self.ranking)
        if self.robustness is None:
            return frame
        now, (leader, *others) = self.robustness.in_force, self.ranking
        pairs = (self.pair(leader, model) for model in others)
        frame.insert(0, "rank", [now.rank(model) for model in self.ranking])
        return frame.assign(
            resamples_won=[now.won[model] for model in self.ranking],
            against_leader=["", *("behind" if pair.better else pair.verdict for pair in pairs)],
        )

    @property
    def differences(self) -> pd.DataFrame:
        """One row for each pair; the difference is a minus b."""
        columns = ["a", "b", "difference", "difference_low", "difference_high", "p_value", "p_adjusted", "mcnemar_p"]
        columns += ["verdict", "items_needed"]
        rows = [vars(pair) | pair.difference.cells("difference") | {"verdict": pair.verdict} for pair in self.pairs]
        return pd.DataFrame(rows, columns=columns).astype({"items_needed": "Int64"})

    def main_tables(self) -> dict[str, pd.DataFrame]:
        tables = {f"Leaderboard by {metric_title(self.metric)}": self.leaderboard}
        if self.pairs:
            tables["Differences, a minus b"] = self.differences
        return tables | {_REFERENCE_TITLES[against]: standing.verdicts for against, standing in self.people.items()}

    def tables(self) -> dict[str, pd.DataFrame]:
        grid = {"Ranking under each choice": self.robustness.frame} if self.robustness else {}
        titles = {PEERS: "Everyone against the other annotators", GOLD: "Everyone against gold"}
        return (
            self.main_tables() | grid | {titles[against]: standing.scores for against, standing in self.people.items()}
        )

    def _payload(self) -> dict[str, Any]:
        return {
            "metric": self.metric,
            "items": self.items,
            "models": self.scores,
            "pairs": [pair.payload() for pair in self.pairs],
            "people": {against: standing.payload() for against, standing in self.people.items()} or None,
            "robustness": self.robustness and self.robustness.payload(),
        }


def compare_models(study: Study, options: CompareOptions) -> Comparison:
    """Rank the models, test each pair, repeat the ranking under other choices, and set the models beside people."""
    bound = ranking_metric(study, options)
    scored = bound.scored
    scores, pairs = _scores_and_pairs(scored)
    people, robustness = against_people(study, options), robustness_of(study, options)
    notes = (
        *scored.notes,
        *entity_notes(scored),
        *score_caveats(scored),
        *(_class_set_notes(bound) if options.classes is None else ()),
        *_pair_notes(bound, pairs),
        *(robustness.notes if robustness else ()),
        *_people_notes(scored.study, people),
    )
    settings = {"metric": bound.metric, **scored.settings(), "margin": options.margin}
    return Comparison(
        metric=bound.metric,
        items=len(scored.items),
        noun=scored.noun,
        unresolved=scored.unresolved,
        scores=scores,
        pairs=pairs,
        robustness=robustness,
        people=people,
        notes=notes,
        settings=settings | {"permutations": permutations_for(bound)},
    )


@depends_on(MetricOptions)
def _scores_and_pairs(scored: ScoredItems) -> tuple[dict[str, Estimate], tuple[Pair, ...]]:
    bound = bind_metric(scored)
    return {model: bound.estimate(model) for model in bound.models}, compare_pairs(bound)


def _class_set_notes(bound: BoundMetric) -> list[Note]:
    """Say where gold's classes, the default here, give other figures than the default of Scores."""
    own = bind_metric(bound.scored.scoring(classes="seen"))
    values = {model: (bound.value(model), own.value(model)) for model in bound.models}
    changes = [
        f"{quoted(model)} has {decimal(here)} here and {decimal(there)} there"
        for model, (here, there) in values.items()
        if not np.isclose(here, there, rtol=0, atol=1e-9, equal_nan=True)
    ]
    if not changes:
        return []
    text = (
        "A ranking needs the same classes for every model, so these averages run over gold's. Scores also counts "
        f"the classes that only a model uses: {listed_at_most(changes)}."
    )
    return [Note.info(text, Step("For those figures, use {}.", classes="seen"), code="gold-classes")]


def _pair_notes(bound: BoundMetric, pairs: tuple[Pair, ...]) -> list[Note]:
    if not pairs:
        return [
            Note.info(
                "There is one model, so there is no ranking to test. Add another's predictions for that.",
                code="one-model",
            )
        ]
    notes = []
    if reason := why_no_mcnemar(bound.scored, *bound.models):
        notes.append(Note.info(f"McNemar's test is left out where it does not apply: {reason}.", code="no-mcnemar"))
    elif bound.metric != "accuracy":
        notes.append(
            Note.info(
                f"McNemar's p is about accuracy; the other two are about {metric_title(bound.metric)}.",
                code="mcnemar-is-accuracy",
            )
        )
    if borderline := [f"{quoted(pair.a)} against {quoted(pair.b)}" for pair in pairs if pair.borderline]:
        text = f"The interval and the adjusted test disagree on {listed_at_most(borderline)}: too close to call."
        notes.append(Note.info(text, code="borderline-pairs"))
    return notes


def _people_notes(study: Study, people: dict[str, Standing]) -> list[Note]:
    notes = []
    if people and study.space.has_sets:
        notes.append(Note.info("Against people, two label sets agree only if they are equal.", code="whole-sets"))
    if people and study.tokens is not None:
        notes.append(
            Note.info(
                "Against people, tags are compared one by one, on the tokens that people labelled.", code="tag-by-tag"
            )
        )
    if any(standing.undemanding for standing in people.values()):
        text = (
            "Always giving the commonest label would also come within the margin of the annotators, so a model that "
            "does so has shown little. Narrow the margin, or judge it class by class."
        )
        notes.append(Note.warning(text, code="constant-passes"))
    return notes
