"""Where the rules for turning votes into gold differ."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evalcore.analysis.common.scored import describe_items
from evalcore.analysis.common.sources import as_annotators, selected_items
from evalcore.analysis.common.voting import RULE_TITLES, obstacle, usable_rules, verdict_of, votes_of, with_sets
from evalcore.analysis.gold.build import accuracy_of
from evalcore.analysis.gold.ledger import spell_votes
from evalcore.arrays import Ints
from evalcore.stats.aggregation.votes import intern_sets
from evalcore.study.data import Study
from evalcore.study.options import RULES


@dataclass(frozen=True, eq=False)
class RuleComparison:
    """The votes alone, before uploaded gold and adjudications."""

    table: pd.DataFrame
    """`rule`, `settled`, `unresolved`, `differs_from_majority` (items that it settles otherwise than the majority
    does, ties aside), and with uploaded gold `checked`, `accuracy`, `accuracy_low` and `accuracy_high`."""
    disputed: Ints
    """The items on which majority and the weighted rules do not all agree. Without weighted rules, on which
    majority and unanimous do not."""
    obstacles: tuple[str, ...]
    """Why the rules that are missing cannot be used."""
    study: Study
    codes: dict[str, Ints]
    spelling: Study

    def describe(self, items: Ints) -> pd.DataFrame:
        frame = describe_items(self.study, items).assign(votes=spell_votes(self.study, votes_of(self.study)[items]))
        for rule, codes in self.codes.items():
            frame[RULE_TITLES[rule]] = self.spelling.space.spell(codes[items])
        return (
            frame if self.study.gold is None else frame.assign(uploaded=self.study.space.spell(self.study.gold[items]))
        )


def compare_rules(study: Study) -> RuleComparison:
    """Every usable rule on the selected items of a study that has votes."""
    study = as_annotators(study)
    selected, sets = selected_items(study)[0], study.space.sets
    items, rows, codes = np.flatnonzero(selected), [], {}
    for rule in usable_rules(study):
        verdict = verdict_of(study, rule)
        codes[rule] = verdict.codes
        if sets is not None and verdict.sets is not None:
            sets, shared = intern_sets(sets, verdict.sets)
            codes[rule] = np.where(verdict.codes >= 0, shared[verdict.codes], verdict.codes)
        settled, majority = selected & (verdict.codes >= 0), codes["majority"]
        row = {
            "rule": RULE_TITLES[rule],
            "settled": int(settled.sum()),
            "unresolved": int((selected & verdict.unresolved).sum()),
            "differs_from_majority": int((settled & (majority >= 0) & (codes[rule] != majority)).sum()),
        }
        if study.gold is not None:
            accuracy, checked = accuracy_of(study, rule, items)
            row |= {"checked": checked} | accuracy.cells("accuracy")
        rows.append(row)
    rivals = [rule for rule in codes if rule not in ("majority", "unanimous")] or ["unanimous"]
    disputed = selected & np.logical_or.reduce([codes[rule] != codes["majority"] for rule in rivals])
    obstacles = tuple(filter(None, (obstacle(study, rule) for rule in RULES)))
    return RuleComparison(pd.DataFrame(rows), np.flatnonzero(disputed), obstacles, study, codes, with_sets(study, sets))
