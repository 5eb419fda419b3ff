"""A model's spans under the four schemes of SemEval 2013 task 9, overall and by type."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evalcore.analysis.common.entities import compared_spans, entity_types
from evalcore.analysis.common.metric import entity_averaging
from evalcore.analysis.common.scored import ScoredItems
from evalcore.analysis.common.span_counts import SCHEMES
from evalcore.analysis.scores.sheet import Sheet, averaged, sheet_of
from evalcore.stats.scores.formulas import Averaging
from evalcore.stats.scores.intervals import metric_intervals
from evalcore.study.result import Estimate

_MEASURES = ("precision", "recall", "f1")


@dataclass(frozen=True, eq=False)
class Schemes:
    overall: dict[str, dict[str, Estimate]]
    """By scheme: precision, recall and f1."""
    by_type: dict[str, Sheet]
    """By scheme; only the table of classes is of use."""

    @property
    def summary(self) -> pd.DataFrame:
        """scheme, and precision, recall and f1 with their intervals."""
        return pd.DataFrame(
            {"scheme": scheme}
            | {column: value for name, found in scores.items() for column, value in found.cells(name).items()}
            for scheme, scores in self.overall.items()
        )

    @property
    def classes(self) -> pd.DataFrame:
        """scheme, label, support, and precision, recall and f1 with their intervals."""
        frames = {
            scheme: sheet.classes.filter(regex="label|support|precision|recall|f1")
            for scheme, sheet in self.by_type.items()
        }
        return pd.concat(frames, names=["scheme"]).reset_index("scheme").reset_index(drop=True)

    def payload(self) -> dict[str, Any]:
        """A type has its strict scores and support, and then its scores under each scheme."""
        by_type = {scheme: sheet.classes_payload() for scheme, sheet in self.by_type.items()}
        classes = {
            label: row | {scheme: {name: rows[label][name] for name in _MEASURES} for scheme, rows in by_type.items()}
            for label, row in by_type["strict"].items()
        }
        return self.overall | {"classes": classes}


def schemes_of(scored: ScoredItems, model: str, strict: Sheet) -> Schemes:
    """`strict` is the model's sheet of entities. The spans of excluded types leave both sides."""
    averaging, types = entity_averaging(scored), entity_types(scored)
    repeats = [compared_spans(scored, source) for source in scored.study.repeats_of(model)]
    counting = [compared.of_types(averaging.allowed) for compared in repeats]
    whole = Averaging(np.ones(1, dtype=bool), "declared", averaging.zero_division)
    overall, by_type = {"strict": strict.average("micro")}, {"strict": strict, "exact": strict}
    for scheme in list(SCHEMES)[1:]:
        found = metric_intervals(averaged("entity"), [each.overall(scheme) for each in counting], whole, scored.design)
        overall[scheme] = {
            name: Estimate.of(*found.at(at), reason="there are no such spans") for at, name in enumerate(_MEASURES)
        }
        if scheme not in by_type:
            outcomes = [compared.by_type(scheme) for compared in repeats]
            shown = np.isin(types, strict.classes["label"])
            by_type[scheme] = sheet_of(outcomes, ["entity-f1"], types, shown, averaging, scored.design)
    return Schemes(overall, by_type)
