"""The line on whether the labels can be trusted."""

from __future__ import annotations

from evalcore.analysis.agreement.coefficients import Agreement
from evalcore.analysis.agreement.spans import SpanAgreement
from evalcore.analysis.codebook.reliability import Reliability
from evalcore.analysis.summary.answers import Trust
from evalcore.phrases import counted, decimal, percent, quoted
from evalcore.report.common import style
from evalcore.report.summary.line import MOST_BARS, Bar, Line, Tone
from evalcore.study.result import Estimate

_QUESTION = "Can the labels be trusted?"
_PAGES = ("agreement",)


def trust_line(trust: Trust) -> Line:
    if trust.questions:
        return _of_questions(trust.questions)
    if trust.spans:
        return _of_spans(trust.spans)
    assert trust.labels is not None
    return _of_labels(trust.labels, trust.target)


def _of_labels(found: Agreement, target: float) -> Line:
    if found.verdict == "undefined":
        return Line(_QUESTION, "There is no telling: the annotators only ever gave one label.", _PAGES, tone="open")
    score = decimal(found.estimate.value, 2)
    # Exact matches say little of ratings, on which near misses count.
    if found.weighted or found.measured:
        level = f"the annotators' agreement is {score}, where luck scores 0 and perfect agreement 1"
    else:
        level = f"annotators agree {percent(found.exact, 0)} of the time, or {score} out of 1 once luck is taken out"
    verdicts: dict[str, tuple[str, Tone]] = {
        "met": (f"Yes: {level}, which meets the target of {target:g}.", "good"),
        "not met": (f"Not yet: {level}, short of the target of {target:g}.", "bad"),
        "too few items to say": (
            f"Too early to say: {level}, and {counted(found.items, found.noun)} cannot show whether that meets the "
            f"target of {target:g}.",
            "open",
        ),
    }
    sentence, tone = verdicts[found.verdict]
    bars = (Bar("Agreement", found.estimate, score), Bar("Target", Estimate(target), f"{target:.2f}", style.NEUTRAL))
    return Line(_QUESTION, sentence, _PAGES, bars, tone)


def _of_spans(found: SpanAgreement) -> Line:
    if found.exact.value is None:
        return Line(_QUESTION, "There is no telling: the annotators marked no spans.", _PAGES, tone="open")
    exact, overlap = percent(found.exact.value, 0), percent(found.overlap.value, 0)
    sentence = (
        f"When one annotator marks a span, another marks exactly the same one {exact} of the time, and one that "
        f"overlaps it {overlap} of the time."
    )
    return Line(
        _QUESTION, sentence, _PAGES, (Bar("Exactly", found.exact, exact), Bar("Overlap", found.overlap, overlap))
    )


def _of_questions(found: Reliability) -> Line:
    rows = list(found.weakest_first.dropna(subset="alpha").head(MOST_BARS).itertuples())
    met, short, total = len(found.having("met")), len(found.having("not met")), len(found.asked)
    target = f"the agreement target of {found.target:g}"
    tone: Tone = "good" if met == total else "bad" if short else "open"
    if met == total:
        sentence = f"Yes: all {total:,} questions meet {target}"
    else:
        opening = "Only in part" if met else "Not yet" if short else "Too early to say"
        sentence = f"{opening}: {met:,} of {total:,} questions clearly {'meets' if met == 1 else 'meet'} {target}"
        sentence += f" and {short:,} {'falls' if short == 1 else 'fall'} short" if short else ""
    if rows:
        sentence += f"; the weakest is {quoted(rows[0].question, 40)}, at {decimal(rows[0].alpha, 2)} out of 1"
    bars = (
        Bar(row.question, Estimate.of(row.alpha, row.alpha_low, row.alpha_high, reason=""), decimal(row.alpha, 2))
        for row in rows
    )
    return Line(_QUESTION, f"{sentence}.", _PAGES, tuple(bars), tone)
