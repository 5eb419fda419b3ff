"""The settings in force: those that were chosen, less any that the files do not allow just now.

What is set aside is still held, and applies again when the files allow it.
"""

from __future__ import annotations

from dataclasses import replace

from evalcore.analysis.common.ratings import is_rated
from evalcore.stats.scores.formulas import RATING_METRICS
from evalcore.study.data import Study
from evalcore.study.options import RATING_RULES, Settings


def allowed(asked: Settings, study: Study) -> Settings:
    """Adjudications are work, so they always stay. So does a scale that lacks its order: the page asks for that."""
    slices = study.slices
    where = (
        (name, tuple(value for value in values if value in slices[name].names))
        for name, values in asked.where
        if name in slices
    )
    people = {*study.annotators, *(source.name for source in study.undecided)}
    people |= set(study.project.people if study.project else ())
    without = tuple(name for name in asked.without if name in people)
    has_votes, has_sets = len(study.judgments) > 0, study.space.has_sets or study.space.has_spans
    has_groups = bool(study.group or study.tokens or study.space.has_spans)
    rated = is_rated(study, asked)
    return replace(
        asked,
        rule=Settings.rule if asked.rule in RATING_RULES and not rated else asked.rule,
        metric=None if asked.metric in RATING_METRICS and not rated else asked.metric,
        where=tuple((name, values) for name, values in where if values),
        without=without,
        exclude=tuple(label for label in asked.exclude if label in study.labels),
        fill_gaps=asked.fill_gaps and has_votes,
        prefer_votes=asked.prefer_votes and has_votes,
        scale=Settings.scale if has_sets else asked.scale,
        weights=None if has_sets else asked.weights,
        split=None if asked.split == "grouped" and not has_groups else asked.split,
        retrain_split=None if asked.retrain_split == "grouped" and not has_groups else asked.retrain_split,
    )


def set_aside(asked: Settings, in_force: Settings) -> list[str]:
    """The names of the settings that do not apply as they were chosen."""
    return [name for name in Settings.names() if getattr(asked, name) != getattr(in_force, name)]
