"""What a model's probabilities add to its labels: curves, thresholds and confident errors."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evalcore.analysis.common.scored import ScoredItems, scored_items
from evalcore.arrays import Bools, Floats, Ints, ratio
from evalcore.phrases import counted, quoted
from evalcore.stats.scores.curves import Ranking, average_precision, roc_auc
from evalcore.study.data import Source, Study
from evalcore.study.notes import Note
from evalcore.study.options import ScoreOptions
from evalcore.study.result import Estimate

AREAS = {"average_precision": average_precision, "roc_auc": roc_auc}
_POINTS_DRAWN = 400
_SLIDER_STEPS = 100


@dataclass(frozen=True, eq=False)
class Curves:
    """One class's curves, from each model's first repeat."""

    label: str
    points: pd.DataFrame
    """model, threshold, precision, recall, false_positive_rate; thinned."""
    prevalence: float
    """The class's share of gold: the precision of guessing."""


@dataclass(frozen=True, eq=False)
class Thresholds:
    """What one model finds of one class at evenly spaced thresholds, in its first repeat."""

    label: str
    steps: pd.DataFrame
    """threshold, tp, fp, fn, tn, precision, recall, f1."""
    step: float
    best_threshold: float
    best_f1: float


def scored_labels(study: Study, model: str) -> tuple[str, ...]:
    """The classes for which a model gives a score in every repeat."""
    sources = study.repeats_of(model)
    given = [set(source.probabilities.classes.tolist()) if source.probabilities else set() for source in sources]
    return tuple(study.labels[code] for code in sorted(set.intersection(*given)))


def areas(scored: ScoredItems, model: str) -> tuple[dict[str, dict[str, Estimate]], list[Note]]:
    """Average precision and ROC AUC of each scored class, as means over repeats, and a note on absent scores."""
    found, unscored = {}, np.zeros(len(scored.items), dtype=bool)
    for label in scored_labels(scored.study, model):
        intervals: dict[str, list[object]] = {name: [] for name in AREAS}
        for source in scored.study.repeats_of(model):
            ranking, given = _ranking(scored, source, label)
            unscored |= ~given
            for name, area in AREAS.items():
                intervals[name].append(area(ranking, None if scored.groups is None else scored.groups[given]))
        reason = "gold needs items of this class, and of others"
        found[label] = {name: Estimate.of(*np.array(each).mean(0), reason=reason) for name, each in intervals.items()}
    text = f"{quoted(model)} lacks a probability on {counted(int(unscored.sum()), 'item')}, which its curves leave out."
    return found, [Note.warning(text, code="items-without-probability")] if unscored.any() else []


def curves(study: Study, options: ScoreOptions, label: str) -> Curves:
    scored, frames = scored_items(study, options), []
    for model in scored.study.models:
        if label in scored_labels(scored.study, model):
            ranking, _ = _ranking(scored, scored.study.repeats_of(model)[0], label)
            columns = {"threshold": ranking.thresholds, "precision": ranking.precision, "recall": ranking.recall}
            whole = pd.DataFrame({"model": model, **columns, "false_positive_rate": ranking.false_positive_rate})
            frames.append(whole.iloc[ranking.thinned(_POINTS_DRAWN)])
    return Curves(label, pd.concat(frames, ignore_index=True), float(_is_of(scored, scored.gold, label).mean()))


def thresholds(study: Study, options: ScoreOptions, model: str, label: str) -> Thresholds | None:
    """None if the model scored no item of the class."""
    scored = scored_items(study, options)
    ranking, _ = _ranking(scored, scored.study.repeats_of(model)[0], label)
    if not ranking.n_positive:
        return None
    steps, step = _even_steps(ranking.thresholds)
    tp, fp = ranking.counts_at(steps)
    fn = ranking.n_positive - tp
    frame = pd.DataFrame({"threshold": steps, "tp": tp, "fp": fp, "fn": fn, "tn": ranking.n_negative - fp})
    frame = frame.assign(precision=ratio(tp, tp + fp), recall=ratio(tp, tp + fn), f1=ratio(2 * tp, 2 * tp + fp + fn))
    best = int(np.argmax(ranking.f1))
    return Thresholds(label, frame, step, float(ranking.thresholds[best]), float(ranking.f1[best]))


def confident_errors(study: Study, options: ScoreOptions, model: str) -> tuple[Ints, Floats]:
    """The wrongly labelled items, surest first, and each scored item's highest score for a wrong label it was given."""
    scored = scored_items(study, options)
    source = scored.study.repeats_of(model)[0]
    predicted, sureness = scored.predicted(source), np.full(len(scored.items), np.nan)
    for label in scored_labels(scored.study, model):
        wrong = _is_of(scored, predicted, label) & ~_is_of(scored, scored.gold, label)
        sureness[wrong] = np.fmax(sureness[wrong], _scores(scored, source, label)[wrong])
    errors = np.flatnonzero(~np.isnan(sureness))
    return errors[np.argsort(-sureness[errors], kind="stable")], sureness


def _even_steps(scores: Floats) -> tuple[Floats, float]:
    """Round thresholds over 0 to 1, or over the scores' own range if they leave it."""
    finite = scores[np.isfinite(scores)]
    low, high = min(0.0, finite.min(initial=0)), max(1.0, finite.max(initial=1))
    if (low, high) != (0, 1) and finite.min() < finite.max():
        low, high = finite.min(), finite.max()
    power = 10.0 ** np.floor(np.log10((high - low) / _SLIDER_STEPS))
    step = next(power * times for times in (1, 2, 5, 10) if (high - low) / (power * times) <= _SLIDER_STEPS + 1e-9)
    places = np.arange(np.floor(low / step + 1e-9), np.ceil(high / step - 1e-9) + 1)
    return np.round(places * step, max(0, 1 - int(np.log10(power)))), float(step)


def _is_of(scored: ScoredItems, codes: Ints, label: str) -> Bools:
    """Which codes are the label, or sets that hold it."""
    return scored.study.space.holding([label])[codes]


def _scores(scored: ScoredItems, source: Source, label: str) -> Floats:
    if source.probabilities is None:
        return np.full(len(scored.items), np.nan)
    column = source.probabilities.classes.tolist().index(scored.study.labels.index(label))
    return np.asarray(source.probabilities.values[scored.items, column], dtype=float)


def _ranking(scored: ScoredItems, source: Source, label: str) -> tuple[Ranking, Bools]:
    scores = _scores(scored, source, label)
    given = ~np.isnan(scores)
    return Ranking.of(scores[given], _is_of(scored, scored.gold, label)[given]), given
