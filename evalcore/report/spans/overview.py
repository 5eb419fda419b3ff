"""Sentences and charts for a model's errors on spans."""

from __future__ import annotations

from evalcore.analysis.scores.models import ScoreResult
from evalcore.analysis.spans.errors import ERRORS, SpanErrors
from evalcore.phrases import counted, decimal, quoted
from evalcore.report.common import style
from evalcore.report.common.deferred import alt
from evalcore.report.common.in_force import left_out
from evalcore.study.result import Estimate

MOST_TYPES = 20
_CARDS = {
    "strict": "Strict F1",
    "exact": "Exact F1: any type",
    "partial": "Partial F1: half for an overlap",
    "type": "Type F1: any overlap",
}
_COLOURS = dict(zip(ERRORS, ("#CC79A7", "#E69F00", "#4A5BB5", style.NEUTRAL), strict=True))
_PLAINLY = {
    "wrong type": "a wrong type on the right words",
    "wrong boundary": "a span that starts or ends in the wrong place",
    "missed": "a span that it missed",
    "spurious": "a span that gold does not have",
}


def headline(errors: SpanErrors, scores: ScoreResult) -> str:
    counts, model = errors.counts, quoted(errors.model)
    if not (n_errors := sum(counts[kind] for kind in ERRORS)):
        return f"{model} marks exactly the {counted(counts['right'], 'span')} that gold has."
    kind = max(ERRORS, key=counts.__getitem__)
    return (
        f"{forgiven(scores, errors.model)} Its commonest error is {_PLAINLY[kind]}: {counts[kind]:,} of {n_errors:,}."
        + left_out(errors)
    )


def forgiven(scores: ScoreResult, model: str) -> str:
    schemes = scores.models[model].schemes
    assert schemes is not None
    strict, any_boundary, any_type = (
        decimal(schemes.overall[name]["f1"].value) for name in ("strict", "type", "exact")
    )
    return (
        f"The F1 of {quoted(model)} is {strict}; it would be {any_boundary} if boundaries did not matter, and "
        f"{any_type} if types did not."
    )


def errors_chart(errors: SpanErrors) -> alt.Chart:
    """Each type's errors by kind. A click gives `label` and `kind`."""
    frame = errors.by_type.rename(columns={"type": "label"}).astype({"kind": str})
    frame = frame[frame["kind"].isin(ERRORS)]
    rows = frame.groupby("label")["spans"].sum().nlargest(MOST_TYPES).index.tolist()
    return style.stacked_bars(frame[frame["label"].isin(rows)], rows=rows, part="kind", colours=_COLOURS, count="spans")


def cards(scores: ScoreResult, model: str) -> dict[str, Estimate]:
    schemes = scores.models[model].schemes
    assert schemes is not None
    return {_CARDS[name]: found["f1"] for name, found in schemes.overall.items()}


def first_repeat(errors: SpanErrors) -> str:
    return " The errors are those of the first repeat." if len(errors.scored.study.repeats_of(errors.model)) > 1 else ""


def schemes_chart(scores: ScoreResult) -> alt.LayerChart:
    """Every model's F1 under each scheme."""
    frame = scores.schemes.rename(columns={f"f1{suffix}": end for end, suffix in style.ENDS.items()})
    colour = style.by_model(list(scores.models))
    return style.dots_with_intervals(
        frame, row="scheme", title="F1 with its 95% interval", colour=colour, offset="model"
    )
