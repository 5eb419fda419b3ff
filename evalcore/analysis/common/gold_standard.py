"""The gold standard in force: uploaded gold, votes under a rule, and adjudications."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np
from scipy import sparse

from evalcore.analysis.common.sources import judgments_in_force
from evalcore.analysis.common.voting import RULE_TITLES, usable_rules, verdict_of, votes_of
from evalcore.arrays import Bools, Ints
from evalcore.phrases import counted, first_few
from evalcore.stats.aggregation.votes import intern_sets, tally
from evalcore.study.data import Study
from evalcore.study.notes import InputError, Note

_MEANINGS = {
    "majority": "the annotators' majority",
    "unanimous": "the label on which an item's annotators are unanimous",
    "dawid-skene": "the annotators' votes, weighted by Dawid-Skene",
    "bwa": "the annotators' votes, weighted by BWA",
}


@dataclass(frozen=True, eq=False)
class GoldStandard:
    """Gold for every item of a study, before filters: an item's gold never depends on a filter."""

    codes: Ints
    """ABSENT where an item has no gold."""
    unresolved: Bools
    """Items that have votes which the rule left open."""
    description: str
    """Such as `majority of 5` or `uploaded`."""
    from_votes: bool
    """Whether uploaded gold plays no part."""
    sets: sparse.csr_array | None = None
    """The study's label sets, followed by any new ones that votes or adjudications made."""
    notes: tuple[Note, ...] = ()
    """When votes play a part, the first says what gold is in use."""
    rule: str | None = None
    """None when the votes play no part."""
    adjudicated: Ints = field(default_factory=lambda: np.empty(0, dtype=np.int64))
    """The items that a decision settled."""


def gold_standard_of(study: Study) -> GoldStandard:
    """The gold standard of a study whose sources are all settled, under its choices."""
    choices = study.choices
    key = ("standard", choices.rule, choices.without, choices.fill_gaps, choices.prefer_votes)
    gold_standard = study.remember(key, lambda: _before_decisions(study))
    if not choices.decisions:
        return gold_standard
    return study.remember((*key, choices.decisions), lambda: _adjudicated(study, gold_standard))


def rules_for(study: Study) -> tuple[str, ...]:
    """The rules that can change a study's gold under its other choices; none if the votes play no part."""
    return usable_rules(study) if _wants_votes(study) else ()


def _wants_votes(study: Study) -> bool:
    if study.gold is None or study.choices.prefer_votes:
        return True
    return study.choices.fill_gaps and bool((study.gold[judgments_in_force(study).item] < 0).any())


def _before_decisions(study: Study) -> GoldStandard:
    choices, has_votes = study.choices, len(judgments_in_force(study)) > 0
    if study.gold is not None and not (_wants_votes(study) and len(study.judgments)):
        return _uploaded(study, study.gold)
    if not has_votes:
        if len(study.judgments):
            raise InputError("Every annotator is left out, so there are no votes to make gold from. Keep at least one.")
        raise InputError("There is no gold to score against. Add a file of gold labels or of annotators' labels.")
    verdict, meaning = verdict_of(study, choices.rule), _MEANINGS[choices.rule]
    if study.space.sets is not None and choices.rule != "unanimous":
        meaning += ", label by label"
    n_votes = votes_of(study).sum(axis=1)
    codes, unresolved, description = verdict.codes, verdict.unresolved, _describe(study, n_votes)
    from_votes = study.gold is None or choices.prefer_votes
    if study.gold is None:
        said = f"There is no uploaded gold, so gold is {meaning}."
    elif from_votes:
        said = f"The uploaded gold is set aside: gold is {meaning}."
    else:
        gap = study.gold < 0
        said = f"Gold is the uploaded gold; for {counted(int((gap & (codes >= 0)).sum()), 'item')} that it lacks"
        said += f", it is {meaning}."
        codes, unresolved, n_votes = np.where(gap, codes, study.gold), unresolved & gap, n_votes * gap
        description = f"uploaded, gaps from {description}"
    notes = [Note.info(said), *verdict.notes]
    if n_single := int((n_votes == 1).sum()):
        notes.append(Note.info(f"The gold of {counted(n_single, 'item')} rests on a single vote."))
    return GoldStandard(codes, unresolved, description, from_votes, verdict.sets, tuple(notes), choices.rule)


def _uploaded(study: Study, gold: Ints) -> GoldStandard:
    choices, judgments, notes = study.choices, judgments_in_force(study), []
    given = {f"--rule {choices.rule}": choices.rule != "majority"}
    if not len(study.judgments):
        given |= {"--fill-gaps": choices.fill_gaps, "--prefer-votes": choices.prefer_votes}
        idle = [flag for flag, is_given in given.items() if is_given]
        notes = [Note.warning(f"{flag} has no effect: there are no annotators' votes.") for flag in idle]
    elif any(given.values()):
        text = f"--rule {choices.rule} has no effect, because uploaded gold outranks the votes."
        notes.append(
            Note.warning(f"{text} To use the votes, add --prefer-votes or choose them on the Gold standard page.")
        )
    else:
        notes.append(Note.info("Gold is the uploaded gold, which outranks the annotators' votes."))
    if len(judgments) and (gold < 0).any():
        voted = np.zeros(len(gold), dtype=bool)
        voted[judgments.item] = True
        if n_gaps := int((voted & (gold < 0)).sum()):
            text = f"The uploaded gold lacks {counted(n_gaps, 'item')} with votes."
            notes.append(
                Note.info(f"{text} To take their gold from the votes, add --fill-gaps or use the Gold standard page.")
            )
    return GoldStandard(gold, np.zeros(len(gold), dtype=bool), "uploaded", False, study.space.sets, tuple(notes))


def _describe(study: Study, n_votes: Ints) -> str:
    """A crowd is described by its votes on an item, a panel by its size."""
    rule, most = study.choices.rule, int(n_votes.max())
    n_annotators = len(study.annotators) - len(study.choices.without)
    if rule not in ("majority", "unanimous"):
        return f"{RULE_TITLES[rule]} over {counted(n_annotators, 'annotator')}"
    always = ((n_votes == most) | (n_votes == 0)).all()
    size = f"{most:,}" if most == n_annotators else f"{'' if always else 'up to '}{counted(most, 'vote')}"
    return f"majority of {size}" if rule == "majority" else f"unanimity of {size}"


def _adjudicated(study: Study, gold_standard: GoldStandard) -> GoldStandard:
    ids, answers = zip(*study.choices.decisions, strict=True)
    place, items = {label: code for code, label in enumerate(study.labels)}, study.find(ids)
    fits = [set(answer) <= place.keys() and (study.space.sets is not None or len(answer) == 1) for answer in answers]
    valid = (items >= 0) & np.array(fits)
    kept = [[place[label] for label in answer] for answer, holds in zip(answers, valid, strict=True) if holds]
    notes = list(gold_standard.notes)
    if stale := [name for name, holds in zip(ids, valid, strict=True) if not holds]:
        text = f"Ignored {counted(len(stale), 'adjudication')} whose item or label is not in the files"
        notes.append(Note.warning(f"{text}: {first_few(stale)}. Undo or redo them on the Gold standard page."))
    if not kept:
        return replace(gold_standard, notes=tuple(notes))
    items, sets = items[valid], gold_standard.sets
    chosen: Ints = np.array([label for answer in kept for label in answer], dtype=np.int32)
    if sets is not None:
        rows = np.repeat(np.arange(len(kept)), [len(answer) for answer in kept])
        sets, chosen = intern_sets(sets, tally(rows, chosen, None, len(kept), len(study.labels)))
    codes, unresolved = gold_standard.codes.astype(np.int32), gold_standard.unresolved.copy()
    text = f"Adjudication set the gold of {counted(len(items), 'item')}"
    n_overruled = int(((codes[items] >= 0) & (codes[items] != chosen)).sum())
    notes.append(
        Note.info(f"{text}, and overruled the earlier gold of {n_overruled:,}." if n_overruled else f"{text}.")
    )
    codes[items], unresolved[items] = chosen, False
    description = f"{gold_standard.description}, {len(items):,} adjudicated"
    return GoldStandard(
        codes, unresolved, description, gold_standard.from_votes, sets, tuple(notes), gold_standard.rule, items
    )
