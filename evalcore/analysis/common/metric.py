"""One metric of every model, on the basis in force: what Compare and Folds rank by."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from evalcore.analysis.common.entities import entity_outcomes, entity_types
from evalcore.analysis.common.exclusions import excluded_share
from evalcore.analysis.common.scored import ScoredItems
from evalcore.phrases import first_few
from evalcore.stats.counts import Outcomes
from evalcore.stats.scores.formulas import Averaging, mean_score
from evalcore.stats.scores.intervals import metric_intervals, totals
from evalcore.stats.scores.metrics import METRICS
from evalcore.study.notes import InputError, Note
from evalcore.study.result import Estimate

_TITLES = {"mcc": "Matthews' coefficient", "kappa": "Cohen's kappa"}


@dataclass(frozen=True, eq=False)
class BoundMetric:
    """A metric with the outcomes that it is computed from: of labels, or of entities for an entity metric."""

    scored: ScoredItems
    metric: str
    classes: tuple[str, ...]
    averaging: Averaging
    outcomes: dict[str, tuple[Outcomes, ...]]
    """For each model, by repeat."""

    def value(self, model: str) -> float:
        return float(mean_score(self.metric, totals(self.outcomes[model]), self.averaging))

    def estimate(self, model: str) -> Estimate:
        found = metric_intervals([self.metric], self.outcomes[model], self.averaging, self.scored.design)
        return Estimate.of(*found.at(0), reason=undefined_because(self.metric))


def bind_metric(scored: ScoredItems, *, default_classes: str = "seen") -> BoundMetric:
    """The chosen metric; by default entity F1 for BIO tags, else macro F1."""
    study, types = scored.study, entity_types(scored)
    metric = study.choices.metric or ("entity-f1" if types else "macro-f1")
    if reason := why_not(metric, scored):
        raise InputError(f"{reason} Choose another --metric, such as macro-f1.")
    if metric.startswith("entity"):
        outcomes = {model: entity_outcomes(scored, model) for model in study.models}
        return BoundMetric(scored, metric, types, entity_averaging(scored), outcomes)
    outcomes = {model: scored.outcomes(model, default_classes=default_classes) for model in study.models}
    return BoundMetric(scored, metric, study.labels, scored.averaging(default_classes), outcomes)


def entity_averaging(scored: ScoredItems) -> Averaging:
    """Every type that gold or the model has counts, as in conlleval, unless all its tags are excluded."""
    allowed = np.array(excluded_share(scored.study, entity_types(scored))) < 1
    if not allowed.any():
        raise InputError("Every type of entity is excluded. Exclude fewer classes.")
    return replace(scored.averaging(), allowed=allowed, classes="seen")


def entity_notes(scored: ScoredItems) -> list[Note]:
    """A warning where only some of a type's tags are excluded, which entity scores cannot follow."""
    types = entity_types(scored)
    partly = [kind for kind, share in zip(types, excluded_share(scored.study, types), strict=True) if 0 < share < 1]
    text = f"Entity scores still count {first_few(partly)}. To leave out a type of entity, exclude all of its tags."
    return [Note.warning(text)] * bool(partly)


def why_not(metric: str, scored: ScoredItems) -> str:
    """Why a metric does not apply to this study; empty if it does."""
    has_sets = scored.study.space.sets is not None
    if metric.startswith("entity") and not entity_types(scored):
        return "Entity scores need tokens with BIO or BIOES tags."
    if metric.startswith("samples") and not has_sets:
        return "The samples average needs label sets; with one label on an item it equals accuracy."
    if metric in ("mcc", "kappa", "balanced-accuracy") and has_sets:
        return f"{metric_title(metric, capital=True)} needs one label on each item, and these are label sets."
    if metric in ("mcc", "kappa") and not scored.study.choices.project and _has_extra_tokens(scored):
        return f"{metric_title(metric, capital=True)} needs the same tokens on both sides, which --project gives."
    return ""


def _has_extra_tokens(scored: ScoredItems) -> bool:
    return any(source.tokens and (source.tokens.pair < 0).any() for source in scored.study.predictions)


def metrics_for(scored: ScoredItems) -> tuple[str, ...]:
    return tuple(metric for metric in METRICS if not why_not(metric, scored))


def metric_title(metric: str, *, capital: bool = False) -> str:
    """`macro-f1` as people write it."""
    title = _TITLES.get(metric, metric.replace("-", " ").replace("f1", "F1"))
    return title[0].upper() + title[1:] if capital else title


def undefined_because(metric: str) -> str:
    if metric in ("mcc", "kappa"):
        return "gold or the predictions hold only one class"
    return "it is 0/0 for every class that counts"
