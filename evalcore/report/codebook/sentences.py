"""Every question and round together, in sentences."""

from __future__ import annotations

import pandas as pd

from evalcore.analysis.codebook.models import ModelsByQuestion
from evalcore.analysis.codebook.reliability import NO_VARIATION, NOT_COMPARED, NOT_MEASURED, Reliability
from evalcore.analysis.codebook.rounds import ALPHA, Change
from evalcore.phrases import counted, decimal, first_few, listed, percent, quoted
from evalcore.study.result import Result

OPEN = "too few items to say"
_CLEAR_GAP = 0.05


def headline(result: Reliability) -> str:
    """How many questions meet the target, and the weakest."""
    met, short, unclear = (result.having(verdict) for verdict in ("met", "not met", OPEN))
    n, target = len(result.asked), f"the target (alpha of {result.target:g})"
    if not met and unclear:
        said = f"None of the {n:,} questions is shown to meet {target}"
    elif len(met) == n:
        said = f"All {n:,} questions meet {target}"
    else:
        said = f"{len(met) or 'None'} of the {n:,} questions {'meet' if len(met) > 1 else 'meets'} {target}"
    rest = {
        f"{len(short):,} {'falls' if len(short) == 1 else 'fall'} short": short,
        f"{len(unclear):,} {'is' if len(unclear) == 1 else 'are'} too close to call": unclear,
    }
    if parts := [words for words, questions in rest.items() if questions]:
        said += f"; {listed(parts)}"
    weakest = result.weakest_first.dropna(subset="alpha")["question"].head(1)
    alphas = (
        f" The weakest is {quoted(name)}, at {result.questions[name].coefficients[ALPHA].text()}." for name in weakest
    )
    return said + "." + "".join(alphas)


def without_alpha(result: Reliability) -> str:
    """Why some questions have no alpha; empty if all have."""
    reasons = {
        NO_VARIATION: "no variation: every answer is the same, so chance alone explains the agreement",
        NOT_COMPARED: "no item that two people answered",
        NOT_MEASURED: "settings that need mending",
    }
    groups = ((result.having(verdict), reason) for verdict, reason in reasons.items())
    return " ".join(
        f"{first_few(names)} {'has' if len(names) == 1 else 'have'} {why}." for names, why in groups if names
    )


def weakest_coder(result: Reliability) -> str:
    if not len(result.coders):
        return "No coder can be singled out: that takes three or more on a question whose answers vary."
    first = result.coders.iloc[0]
    lowest = f"lowest on {first['lowest_on']:,} of {counted(first['questions'], 'question')}"
    behind = f"on average {decimal(-first['mean_gap'], 2)} behind the others in kappa"
    if first["mean_gap"] > -_CLEAR_GAP:
        return f"No coder stands out. {quoted(first['coder'])} agrees least with the rest: {lowest}, and {behind}."
    return (
        f"{quoted(first['coder'])} agrees least with the rest: {lowest}, and {behind}, most of all on "
        f"{quoted(first['weakest_question'])}."
    )


def latest_changes(result: Reliability) -> dict[str, tuple[str, Change]]:
    """Each question's latest round that has a change, and that change."""
    return {name: list(rounds.changes.items())[-1] for name, rounds in result.rounds.items() if rounds.changes}


def on_rounds(result: Reliability) -> str:
    """Whether agreement rose in the latest round."""
    changes = latest_changes(result)
    changes = {name: pair for name, pair in changes.items() if pair[1].verdict != "undefined"} or changes
    if not changes:
        return "No question has two rounds in which several people labelled the same items."
    if len(changes) == 1:
        ((question, (name, change)),) = changes.items()
        subject = f"alpha for {quoted(question)}" if question else "alpha"
        if change.estimate.value is None:
            return f"The change in {subject} is undefined, as every answer in one of the rounds is the same."
        verdict = {"rose": "agreement rose", "fell": "agreement fell"}.get(change.verdict, "that may be luck")
        how = f"paired on {counted(change.paired, 'item')}" if change.paired else "on different items"
        span = f"From round {change.since} to round {name}"
        return f"{span}, {subject} changed by {change.estimate.text()}, {how}: {verdict}."
    rose, fell, unclear = (
        [question for question, (_, change) in changes.items() if change.verdict == verdict]
        for verdict in ("rose", "fell", "unclear")
    )
    said = f"Since the round before, agreement rose on {len(rose) or 'none'} of {counted(len(changes), 'question')}"
    said += f" ({first_few(rose)})" if rose else ""
    said += f" and fell on {first_few(fell)}." if fell else " and fell on none."
    return said + (f" On {first_few(unclear)} the change may be luck." if unclear else "")


def models_headline(result: ModelsByQuestion) -> str:
    table = result.table.dropna(subset="accuracy") if result.questions else result.table
    if not len(table):
        return f"Models were scored on {counted(len(result.questions), 'question')}."
    best, worst = (table.loc[place] for place in (table["accuracy"].idxmax(), table["accuracy"].idxmin()))

    def cell(row: pd.Series) -> str:
        model = f"{quoted(row['model'])} on " if table["model"].nunique() > 1 else "on "
        return f"{percent(row['accuracy'])} ({model}{quoted(row['question'])})"

    return f"Over {counted(table['question'].nunique(), 'question')}, accuracy runs from {cell(worst)} to {cell(best)}."


def on_overview(result: Result) -> str:
    """What the command says above the tables of several questions or rounds."""
    if isinstance(result, ModelsByQuestion):
        return models_headline(result)
    assert isinstance(result, Reliability)
    said = [headline(result), without_alpha(result)] if len(result.asked) > 1 else []
    return " ".join(filter(None, [*said, on_rounds(result) if result.rounds else ""]))
