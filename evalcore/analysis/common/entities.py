"""Entities in BIO and BIOES tags, as outcomes like any others, and their errors by kind."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
import pandas as pd

from evalcore.analysis.common.scored import ScoredItems, depends_on
from evalcore.arrays import ABSENT, Ints
from evalcore.stats.counts import Outcomes, count_labels
from evalcore.study.data import GOLD_SCHEME, Source, Tokens
from evalcore.study.options import Matching, Options
from evalcore.tagging.entities import Entities, Scheme, first_overlap, is_scheme, same_range, type_of

KINDS = ("right", "wrong type", "wrong boundary", "missed", "spurious")
_RIGHT, _WRONG_TYPE, _WRONG_BOUNDARY, _MISSED, _SPURIOUS = range(5)


@depends_on(Options)
def entity_types(scored: ScoredItems) -> tuple[str, ...]:
    """The types of entity in gold and the models; empty unless gold's tags are BIO or BIOES."""
    study = scored.study
    if study.tokens is None or study.space.has_sets:
        return ()
    in_gold = _tags(scored, scored.gold_standard.codes)
    if not is_scheme(in_gold):
        return ()
    types = {type_of(tag) for tag in in_gold}
    for source in study.predictions:
        tags = _tags(scored, source.tokens.label if source.tokens else source.codes)
        types |= {type_of(tag) for tag in tags if len(tag) > 1}
    return tuple(sorted(kind for kind in types if kind))


@depends_on(Matching)
def entity_outcomes(scored: ScoredItems, model: str) -> tuple[Outcomes, ...]:
    """A model's entities against gold's in each repeat, over `entity_types`. An entity lies at its first token."""

    def count(source: Source) -> Outcomes:
        gold, own, twin = _matched(scored, source)
        alone = np.setdiff1d(np.arange(len(own.item)), twin)
        return count_labels(
            np.concatenate([gold.entities.type, np.full(len(alone), ABSENT)]),
            np.concatenate([np.append(own.entities.type, ABSENT)[twin], own.entities.type[alone]]),
            len(entity_types(scored)),
            item=scored.places()[np.concatenate([gold.item, own.item[alone]])],
        )

    return tuple(map(count, scored.study.repeats_of(model)))


def entity_cases(scored: ScoredItems, source: Source) -> pd.DataFrame:
    """Each of gold's entities, and each of the model's that touches none of them, with its kind of outcome.

    Columns: kind, type (gold's, else the model's), gold_text, model_text, model_type, and the study's item.
    """
    gold, own, twin = _matched(scored, source)
    near = np.where(twin >= 0, twin, first_overlap(gold.start, gold.end, own.start, own.end))
    own_type = np.append(own.entities.type, ABSENT)
    kind = np.select(
        [near < 0, twin < 0, own_type[twin] != gold.entities.type], [_MISSED, _WRONG_BOUNDARY, _WRONG_TYPE], _RIGHT
    )
    alone = np.setdiff1d(np.flatnonzero(first_overlap(own.start, own.end, gold.start, gold.end) < 0), twin)
    near = np.concatenate([near, alone])
    types = np.array([*entity_types(scored), ""], dtype=object)
    frame = pd.DataFrame(
        {
            "kind": pd.Categorical.from_codes(np.append(kind, np.full(len(alone), _SPURIOUS)), KINDS),
            "type": types[np.concatenate([gold.entities.type, own_type[alone]])],
            "gold_text": [*gold.texts(), *[""] * len(alone)],
            "model_text": np.array([*own.texts(), ""], dtype=object)[near],
            "model_type": types[own_type[near]],
            "item": np.concatenate([gold.item, own.item[alone]]),
        }
    )
    return frame.sort_values("item", kind="stable", ignore_index=True)


@dataclass(frozen=True, eq=False)
class _Found:
    """The entities of one side that start at a scored item."""

    tokens: Tokens
    entities: Entities
    start: Ints
    end: Ints
    item: Ints

    def texts(self) -> list[str]:
        words = self.tokens.words.at().tolist()
        spans = zip(self.entities.first.tolist(), self.entities.last.tolist(), strict=True)
        return [" ".join(words[first : last + 1]) for first, last in spans]


def _tags(scored: ScoredItems, codes: Ints) -> list[str]:
    return [scored.study.labels[code] for code in np.flatnonzero(np.bincount(codes[codes >= 0]))]


def _matched(scored: ScoredItems, source: Source) -> tuple[_Found, _Found, Ints]:
    """Gold's entities, the model's, and for each of gold's the model's entity with the same characters."""
    study, gold_codes = scored.study, scored.gold_standard.codes
    reference = study.tokens
    assert reference is not None
    scheme, is_scored = Scheme(study.labels, entity_types(scored)), scored.places() >= 0
    golds = study.schemes.get(GOLD_SCHEME) or scheme.name_of(gold_codes, reference.sentence)

    def find(tokens: Tokens, codes: Ints, anchor: Ints) -> _Found:
        planned = golds if codes is gold_codes else None if source.mapping else study.schemes.get(source.name)
        written_in = planned or scheme.name_of(codes, tokens.sentence, golds)
        # Where gold has a gap, neither side has an entity.
        codes = np.where(gold_codes[anchor] >= 0, codes, ABSENT)
        found = scheme.entities(codes, tokens.sentence, written_in if scored.options.entities == "strict" else None)
        found = found.take(is_scored[anchor[found.first]])
        start, end = tokens.start[found.first], tokens.end[found.last]
        if scored.options.project and tokens is not reference:
            last = np.minimum(np.searchsorted(reference.end, end), len(reference.end) - 1)
            start, end = reference.start[anchor[found.first]], reference.end[last]
        return _Found(tokens, found, start, end, anchor[found.first])

    items, own_tokens = np.arange(len(gold_codes)), source.tokens
    gold = find(reference, gold_codes, items)
    own = find(own_tokens, own_tokens.label, own_tokens.anchor) if own_tokens else find(reference, source.codes, items)
    return gold, own, same_range(gold.start, gold.end, own.start, own.end)
