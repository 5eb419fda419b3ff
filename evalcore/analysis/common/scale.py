"""From the chosen scale and the labels' names to the distances between labels."""

from __future__ import annotations

import numpy as np
from scipy import sparse

from evalcore.arrays import Floats
from evalcore.phrases import first_few
from evalcore.stats.agreement.distances import Distance, Linear, Ordinal, Quadratic, Ratio, Scale
from evalcore.stats.agreement.sets import BetweenSets
from evalcore.study.data import Study
from evalcore.study.notes import InputError, Note
from evalcore.study.spelling import numeric_values

_WEIGHTS = {"linear": Linear, "quadratic": Quadratic, "ratio": Ratio}
_OWN_WEIGHTS = {"ordinal": "linear", "interval": "quadratic", "ratio": "ratio"}
_METRICS = {"ordinal": Ordinal, "interval": Quadratic, "ratio": Ratio}


class OrderNeeded(InputError):
    """The scale needs the labels in order, and they have none."""


def weights_in_force(study: Study) -> str | None:
    """`linear`, `quadratic`, `ratio`, `masi` or `jaccard`; None where labels only match or do not."""
    choices = study.choices
    return choices.set_distance if study.space.sets is not None else choices.weights or _OWN_WEIGHTS.get(choices.scale)


def scale_of(study: Study, names: tuple[str, ...], members: sparse.csr_array | None) -> tuple[Scale, bool, list[Note]]:
    """The scale over these labels, whether its positions are places in the declared order, and notes on it."""
    choices, weights = study.choices, weights_in_force(study)
    if members is not None:
        if choices.scale != "nominal" or choices.weights:
            raise InputError(
                "Sets of labels have no order, so --scale and --weights do not apply to them. "
                "Leave both out, and choose --set-distance masi or jaccard."
            )
        between_sets = BetweenSets(members, masi=choices.set_distance == "masi")
        name = "MASI" if between_sets.masi else "Jaccard's overlap"
        return Scale(between_sets, between_sets), False, [Note.info(f"Sets that overlap earn part credit, by {name}.")]
    if weights is None:
        return Scale(), False, []

    positions, by_place = _positions(study, names)
    distance: Distance = _WEIGHTS[weights](positions)
    metric_type = _METRICS.get(choices.scale, type(distance))
    metric = distance if type(distance) is metric_type else _METRICS[choices.scale](positions)
    source = "places in the declared order" if by_place else "values"
    text = f"Near misses earn part credit, by {weights} weights on the labels' {source}."
    if metric is not distance:
        text += f" Alpha uses Krippendorff's {choices.scale} metric."
    notes = [Note.info(text)]
    if by_place and choices.scale == "ratio":
        text = "A ratio scale needs numbers with a true zero. The labels were numbered 1, 2, 3 and so on, in order."
        notes.append(Note.warning(text))
    return Scale(distance, metric), by_place, notes


def _positions(study: Study, names: tuple[str, ...]) -> tuple[Floats, bool]:
    scale, unplaced = study.choices.scale, names[study.space.declared :]
    places = np.arange(1.0, len(names) + 1)
    if (numbers := numeric_values(names)) is not None:
        values = np.array(numbers)
        steps = np.diff(values[: study.space.declared])
        if scale in ("nominal", "ordinal") and not unplaced and (steps > 0).any() and (steps < 0).any():
            return places, True
        if scale == "ratio" and (values < 0).any():
            negative = first_few(name for name, value in zip(names, values, strict=True) if value < 0)
            raise InputError(f"A ratio scale has no negative values, but there is {negative}. Use --scale interval.")
        return values, False
    if not unplaced:
        return places, True

    needs = "Weights need" if scale == "nominal" else f"{'A' if scale == 'ratio' else 'An'} {scale} scale needs"
    words = [name for name in names if numeric_values([name]) is None]
    if study.space.declared:
        lack = f"the declared order lacks {first_few(unplaced, most=6)}"
    else:
        lack = f"words such as {first_few(words, most=6)} have none"
    stray = " If one of them means no answer, use --missing." if study.space.declared or len(words) < len(names) else ""
    raise OrderNeeded(
        f"{needs} the labels in order, and {lack}. List all labels, from lowest to highest, with --labels.{stray}"
    )


def labels_to_order(study: Study) -> tuple[str, ...]:
    """What a declared order must list: every label that anyone but a model gave, whatever the filters."""
    used = np.arange(len(study.labels) + 2) < study.space.declared
    sources = [study.judgments.label, *(source.codes for source in study.undecided)]
    for codes in sources if study.gold is None else [*sources, study.gold]:
        used[codes] = True
    return tuple(study.labels[code] for code in np.flatnonzero(used[:-2]))
