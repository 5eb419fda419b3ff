"""Which model is better, would it be under other choices, and how close to people is it?"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import pandas as pd

from evalcore.analysis.compare.leaderboard import Leaderboard, rank_models
from evalcore.analysis.compare.people import GOLD, PEERS, Standing, against_people
from evalcore.analysis.compare.robustness import Robustness, robustness_of
from evalcore.study.data import Study
from evalcore.study.notes import Note
from evalcore.study.options import CompareOptions

_REFERENCE_TITLES = {PEERS: "Agreement with the other annotators", GOLD: "Accuracy against gold, beside the annotators"}


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class Comparison(Leaderboard):
    robustness: Robustness | None
    """None with one model."""
    people: dict[str, Standing]
    """By reference; empty without annotators."""

    def main_tables(self) -> dict[str, pd.DataFrame]:
        tables = super().main_tables()
        return tables | {_REFERENCE_TITLES[against]: standing.verdicts for against, standing in self.people.items()}

    def tables(self) -> dict[str, pd.DataFrame]:
        grid = {"Ranking under each choice": self.robustness.frame} if self.robustness else {}
        titles = {PEERS: "Everyone against the other annotators", GOLD: "Everyone against gold"}
        return super().tables() | grid | {titles[against]: standing.scores for against, standing in self.people.items()}

    def _payload(self) -> dict[str, Any]:
        return super()._payload() | {
            "people": {against: standing.payload() for against, standing in self.people.items()} or None,
            "robustness": self.robustness and self.robustness.payload(),
        }


def compare_models(study: Study, options: CompareOptions) -> Comparison:
    """Rank the models, test each pair, repeat the ranking under other choices, and set the models beside people."""
    ranked = rank_models(study, options)
    people, robustness = against_people(study, options), robustness_of(study, options)
    notes = (*ranked.notes, *(robustness.notes if robustness else ()), *_people_notes(study, people))
    own: dict[str, Any] = vars(ranked) | {"notes": notes, "settings": {**ranked.settings, "margin": options.margin}}
    return Comparison(**own, robustness=robustness, people=people)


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
