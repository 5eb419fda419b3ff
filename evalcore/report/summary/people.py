"""The lines on whether the labels can be trusted, and whether a model can stand in for those who gave them."""

from __future__ import annotations

from evalcore.analysis.agreement.spans import SpanAgreement
from evalcore.analysis.codebook.reliability import Reliability
from evalcore.analysis.judges.replacement import YES
from evalcore.analysis.summary.answers import Judge, Steadiness, Trust
from evalcore.phrases import counted, decimal, few_names, named, percent
from evalcore.report.common import style
from evalcore.report.common.words import apart_from, out_of
from evalcore.report.folds.sentences import beside_target, people_opening
from evalcore.report.judges.prevalence import shown_as, subject, telling_label
from evalcore.report.judges.replacement import allowance
from evalcore.report.summary.line import MOST_BARS, Bar, Line, Link, Tone
from evalcore.study.result import Estimate

_QUESTION = "Can the labels be trusted?"
_LINKS = (Link("agreement"),)


def trust_line(trust: Trust) -> Line:
    if trust.questions:
        return _of_questions(trust.questions)
    if trust.spans and trust.verdict:
        return _of_spans(trust.spans, trust.verdict, trust.target)
    return _of_labels(trust)


def _of_labels(trust: Trust) -> Line:
    assert trust.labels is not None
    if trust.verdict == "undefined":
        return Line(_QUESTION, "There is no telling: the annotators only ever gave one label.", _LINKS, tone="open")
    found, target = trust.labels, trust.target
    score = apart_from(target, found.estimate.value, 2)
    # Exact matches say little of ratings, on which near misses count.
    if found.weighted or found.measured:
        level = f"the annotators' agreement is {score}, where luck scores 0 and perfect agreement 1"
    else:
        level = f"annotators agree {percent(found.exact, 0)} of the time, or {score} out of 1 once luck is taken out"
    sentence, tone = _judged(found.verdict, level, f"{target:g}", counted(found.items, found.noun))
    if trust.may_be_ratings:
        sentence += " The labels were taken for categories, so near misses count as wrong."
    bars = (Bar("Agreement", found.estimate, score), Bar("Target", Estimate(target), f"{target:.2f}", style.NEUTRAL))
    return Line(_QUESTION, sentence, _LINKS, bars, tone)


def _of_spans(found: SpanAgreement, verdict: str, target: float) -> Line:
    if found.exact.value is None:
        return Line(_QUESTION, "There is no telling: the annotators marked no spans.", _LINKS, tone="open")
    exact, overlap = percent(found.exact.value, 0), percent(found.overlap.value, 0)
    level = f"when one annotator marks a span, another marks exactly the same one {exact} of the time"
    sentence, tone = _judged(verdict, level, percent(target, 0), counted(found.items, found.noun))
    bars = (Bar("Exactly", found.exact, exact), Bar("Overlapping", found.overlap, overlap))
    return Line(
        _QUESTION, sentence, _LINKS, (*bars, Bar("Target", Estimate(target), percent(target, 0), style.NEUTRAL)), tone
    )


def _judged(verdict: str, level: str, target: str, items: str) -> tuple[str, Tone]:
    if verdict == "met":
        return f"Yes: {level}, which meets the target of {target}.", "good"
    if verdict == "not met":
        return f"Not yet: {level}, short of the target of {target}.", "bad"
    return f"Too early to say: {level}, and {items} cannot show whether that meets the target of {target}.", "open"


def _of_questions(found: Reliability) -> Line:
    rows = list(found.weakest_first.dropna(subset="alpha").head(MOST_BARS).itertuples())
    met, short, unsure = (found.having(verdict) for verdict in ("met", "not met", "too few items to say"))
    total, target = len(found.asked), f"the agreement target of {found.target:g}"
    tone: Tone = "good" if len(met) == total else "bad" if short else "open"
    if len(met) == total:
        sentence = f"Yes: all {total:,} questions meet {target}"
    else:
        opening = "Partly" if met else "Not yet" if short else "Too early to say"
        verb = {0: "is shown to meet", 1: "meets"}.get(len(met), "meet")
        which = f" ({few_names(met)})" if met else ""
        said = [f"{len(met) or 'none'} of {total:,} questions {verb} {target}{which}"]
        if short:
            said.append(f"{few_names(short, 2)} clearly {'falls' if len(short) == 1 else 'fall'} short")
        if unsure:
            said.append(f"{few_names(unsure, 1)} {'has' if len(unsure) == 1 else 'have'} too few items to tell")
        if n_unmeasured := total - len(met) - len(short) - len(unsure):
            said.append(f"{n_unmeasured:,} cannot be measured")
        sentence = f"{opening}: {'; '.join(said)}"
    bars = (
        Bar(row.question, Estimate.of(row.alpha, row.alpha_low, row.alpha_high, reason=""), decimal(row.alpha, 2))
        for row in rows
    )
    return Line(f"{_QUESTION} (every question)", f"{sentence}.", _LINKS, tuple(bars), tone)


def steadiness_line(found: Steadiness) -> Line:
    folds, opening = found.folds, people_opening(found.folds)
    row, parts = folds.leading.iloc[0], "folds" if folds.mode == "given" else "smaller samples"
    ends = (("Lowest", row["lowest"]), ("Highest", row["highest"]))
    bars = tuple(Bar(label, Estimate(end), apart_from(folds.target, end, 2)) for label, end in ends)
    sentence = f"{opening}: agreement {beside_target(folds)} {parts}."
    tone: Tone = "open" if opening == "Yes" else "plain"
    return Line("Would another split change that?", sentence, (Link("folds"),), bars, tone)


def judge_line(found: Judge, *, several: bool) -> Line:
    name, test, said, bars = named(found.model), found.test, [], []
    if test:
        total = len(test.annotators)
        beaten, who = out_of(test.replaceable, total), f"even {name}, the closest to people," if several else name
        allowed = f", if allowed {allowance(found.epsilon)} for its lower cost" if found.epsilon else ""
        if test.verdict == YES:
            said.append(f"Yes: {name} clearly keeps up with {beaten} annotators{allowed}.")
        elif test.replaceable:
            said.append(f"No: {who} clearly keeps up with only {beaten} annotators, and a pass takes half.")
        else:
            said.append(f"No: {who} is not shown to keep up with any of the {total:,} annotators.")
        bars.append(Bar("Keeps up with", Estimate(test.winning_rate), f"{test.replaceable}/{total}"))
    if found.rates:
        label = telling_label(found.rates, found.model)
        rates, show = found.rates.whole.rates[found.model][label], shown_as(label)
        truth = show(rates.corrected.value) if test else rates.corrected.plainly(show)
        said.append(
            f"{'It' if test else name} puts {subject(label)} at {show(rates.model.value)}, which people's labels "
            f"correct to {truth}."
        )
        if not test:
            bars += [
                Bar("Corrected", rates.corrected, show(rates.corrected.value)),
                Bar("Model alone", rates.model, show(rates.model.value), style.NEUTRAL),
            ]
    question = "Can a model stand in for people?" if test else "What is the true rate?"
    tone: Tone = "plain" if test is None else "good" if test.verdict == YES else "bad"
    link = Link("judges", "" if test else "True rate", found.model)
    return Line(question, " ".join(said), (link,), tuple(bars), tone)
