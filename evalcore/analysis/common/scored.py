"""What every analysis of models stands on: the items that can be scored, their gold, and each model's outcomes."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from evalcore.analysis.common.exclusions import excluded_labels
from evalcore.analysis.common.gold_standard import GoldStandard, gold_standard_of
from evalcore.analysis.common.sources import as_models, groups_of, selected_items
from evalcore.arrays import ABSENT, Bools, Ints, stretches
from evalcore.phrases import counted, first_few, listed, percent, quoted
from evalcore.stats.counts import Outcomes, count_labels, count_sets
from evalcore.stats.intervals.sampling import Design
from evalcore.stats.scores.formulas import Averaging
from evalcore.study.data import Source, Study
from evalcore.study.notes import InputError, Note

T = TypeVar("T")
_MANY_LEFT_OUT = 0.05


@dataclass(frozen=True, eq=False)
class ScoredItems:
    """Arrays here, and the items of `Outcomes`, run over the scored items; `items` leads back to the study's."""

    study: Study
    """With every source settled."""
    gold_standard: GoldStandard
    items: Ints
    gold: Ints
    groups: Ints | None
    unit: str
    """What is sampled independently: `item`, `token`, `sentence`, `document` or `group`."""
    unresolved: int
    """Items left out because the votes did not settle them."""
    notes: tuple[Note, ...]
    _memo: dict[Hashable, Any] = field(default_factory=dict, repr=False)

    @property
    def noun(self) -> str:
        return "item" if self.study.tokens is None else "token"

    @property
    def design(self) -> Design:
        seed = self.study.choices.seed
        return self.remember(("design", seed), lambda: Design(len(self.items), self.groups, seed))

    def remember(self, key: Hashable, work: Callable[[], T]) -> T:
        """Do `work` once for these items and this gold. The key holds the other choices that it depends on."""
        if key not in self._memo:
            self._memo[key] = work()
        value: T = self._memo[key]
        return value

    def forget_counts(self) -> None:
        """Free what grows with the items. It is made again if it is needed."""
        for key, value in list(self._memo.items()):
            if isinstance(value, Design) or (isinstance(key, tuple) and key[0] == "outcomes"):
                self._memo.pop(key, None)

    def places(self) -> Ints:
        """For each of the study's items, its place among the scored ones, or ABSENT."""
        places = np.full(len(self.study.items), ABSENT, dtype=np.int32)
        places[self.items] = np.arange(len(self.items))
        return places

    def take(self, codes: Ints) -> Ints:
        """The scored items' part of an array over the study's items."""
        return codes if len(self.items) == len(codes) else codes[self.items]

    def predicted(self, source: Source) -> Ints:
        """A source's code for each scored item."""
        projected = source.tokens is not None and self.study.choices.project
        return self.take(source.tokens.projected if source.tokens and projected else source.codes)

    def outcomes(self, model: str, *, default_classes: str = "seen") -> tuple[Outcomes, ...]:
        """A model's outcomes in each of its repeats."""
        key, sources = ("outcomes", model, self.counting(default_classes)), self.study.repeats_of(model)
        return self.remember(key, lambda: tuple(self.count(source, default_classes) for source in sources))

    def counting(self, default_classes: str) -> Hashable:
        """The choices that outcomes depend on."""
        choices = self.study.choices
        if self.study.space.sets is None:
            return choices.project
        return choices.project, choices.exclude, choices.classes or default_classes

    def count(self, source: Source, default_classes: str = "seen") -> Outcomes:
        """The outcomes of any source over the scored items."""
        predicted, n_labels = self.predicted(source), len(self.study.labels)
        if self.study.space.sets is not None:
            averaging = self.averaging(default_classes)
            in_gold = self.gold_labels() if averaging.classes == "gold" else True
            return count_sets(self.gold, predicted, self.study.space.sets, averaging.allowed & in_gold)
        if source.tokens is None or self.study.choices.project:
            return count_labels(self.gold, predicted, n_labels)
        place = self.places()[source.tokens.anchor]
        spurious = (source.tokens.pair < 0) & (place >= 0)
        if not spurious.any():
            return count_labels(self.gold, predicted, n_labels)
        return count_labels(
            np.concatenate([self.gold, np.full(spurious.sum(), ABSENT)]),
            np.concatenate([predicted, source.tokens.label[spurious]]),
            n_labels,
            item=np.concatenate([np.arange(len(self.items)), place[spurious]]),
        )

    def gold_labels(self) -> Bools:
        """The labels that occur in the scored items' gold."""
        return self.remember("gold labels", lambda: _labels_in(self.study, self.gold))

    def averaging(self, default_classes: str = "seen") -> Averaging:
        """The averaging choices in force, over the study's labels."""
        study, choices = self.study, self.study.choices
        allowed = ~excluded_labels(study)
        classes = choices.classes or default_classes
        if classes == "declared" and study.space.declared:
            allowed[study.space.declared :] = False
        if not (allowed & self.gold_labels()).any():
            raise InputError("Every class of the gold standard is excluded. Exclude fewer classes.")
        zero_division = np.nan if choices.zero_division == "skip" else float(choices.zero_division)
        return Averaging(allowed, classes, zero_division, choices.macro_f1 == "harmonic")

    def settings(self, default_classes: str = "seen") -> dict[str, Any]:
        """The choices behind any score, for the `settings` of a result."""
        choices = self.study.choices
        names = ["rule", "without", "where", "zero_division", "exclude", "macro_f1", "seed"]
        names += ["project", "entities"] * (self.study.tokens is not None)
        classes = choices.classes or default_classes
        gold = {"gold": self.gold_standard.description, "unresolved": self.unresolved}
        return gold | {"classes": classes, "unit": self.unit} | choices.pick(*names)

    def describe(self, places: Ints) -> pd.DataFrame:
        """Some scored items for people to read: id, text, gold and each model's label."""
        items = self.items[places]
        frame = describe_items(self.study, items).assign(gold=self.study.space.spell(self.gold[places]))
        for source in self.study.predictions:
            name = f"{source.name} ({source.repeat})" if source.repeat else source.name
            while name in frame:
                name += " (model)"
            frame[name] = self.study.space.spell(self.predicted(source)[places])
        return frame


def describe_items(study: Study, items: Ints) -> pd.DataFrame:
    """The id and text of some of the study's items; for tokens, the word and its neighbours."""
    frame = pd.DataFrame({"item": study.ids(items)})
    if study.tokens is not None:
        words, sentence = study.tokens.words, study.tokens.sentence
        frame["token"] = words.at(items)
        context = pd.Index([""] * len(items), dtype=str)
        for offset in range(-5, 6):
            near = np.clip(items + offset, 0, len(sentence) - 1)
            word = words.at(near) if offset else "[" + words.at(near) + "]"
            context += (word + " ").where((sentence[near] == sentence[items]) & (near == items + offset), "")
        frame["text"] = context.str.rstrip()
    elif study.text is not None:
        frame["text"] = study.text.at(items)
    return frame


def scored_items(study: Study, *, need_models: bool = True) -> ScoredItems:
    """Settle the sources, find gold, and keep the selected items that have gold and a row in every model."""
    choices = study.choices
    key = ("basis", choices.where, choices.without, choices.rule, choices.decisions, choices.fill_gaps)
    scored = study.remember((*key, choices.prefer_votes), lambda: _build(as_models(study)))
    if need_models and not scored.study.predictions:
        raise InputError(
            "There are no predictions to score. Add a model's file, or name its column with --role NAME=model."
        )
    notes = scored.notes
    if choices.classes == "declared" and not study.space.declared:
        text = "No labels are declared, so the averages run over every label in the files. Declare them with --labels."
        notes += (Note.info(text),)
    return replace(scored, study=scored.study.under(choices), notes=notes)


def _build(study: Study) -> ScoredItems:
    gold_standard = gold_standard_of(study)
    if gold_standard.sets is not study.space.sets:
        study = replace(study, space=study.space.with_sets(gold_standard.sets))
    selected, filter_notes = selected_items(study)
    has_gold = selected & (gold_standard.codes >= 0)
    unresolved = selected & gold_standard.unresolved
    kept, absent_notes = _in_every_model(study, has_gold)
    notes = [
        *study.notes,
        *gold_standard.notes,
        *filter_notes,
        *_without_gold(study, selected & ~has_gold & ~unresolved),
    ]
    if n_open := int(unresolved.sum()):
        share = n_open / (n_open + has_gold.sum())
        text = f"Left out {counted(n_open, 'item')} ({percent(share)}) that the votes do not settle."
        many = " These are the hard ones, so every score is flattered: settle them on the Gold standard page."
        notes.append(Note.warning(text + many) if share >= _MANY_LEFT_OUT else Note.info(text))
    if not kept.any():
        if n_open and not has_gold.any():
            raise InputError(
                f"There is no gold: the rule {study.choices.rule} settles none of the {counted(n_open, 'item')} with "
                "votes. Choose another --rule, or settle items on the Gold standard page."
            )
        why = " ".join(note.text for note in (*notes[len(study.notes) :], *absent_notes))
        raise InputError(f"No item has both gold and a prediction from every model. {why} Check the files' ids.")
    items = np.flatnonzero(kept).astype(np.int32)
    gold = gold_standard.codes if len(items) == len(kept) else gold_standard.codes[items]
    notes += [*absent_notes, *_check_labels(study, gold, items)]
    return ScoredItems(study, gold_standard, items, gold, *groups_of(study, items), n_open, tuple(notes))


def _without_gold(study: Study, lacking: Bools) -> list[Note]:
    items = np.flatnonzero(lacking)
    if not len(items):
        return []
    examples = first_few(study.ids(items[:3]), len(items))
    return [Note.warning(f"Left out {counted(len(items), 'item')} without gold: {examples}. Add gold to score them.")]


def _in_every_model(study: Study, candidates: Bools) -> tuple[Bools, list[Note]]:
    kept, lacks = candidates.copy(), {}
    for source in study.predictions:
        absent = candidates & (source.codes == ABSENT)
        lacks[source] = int(absent.sum())
        kept &= ~absent
    dropped = np.flatnonzero(candidates & ~kept)
    if not len(dropped):
        return kept, []
    worst = max(lacks, key=lambda source: lacks[source])
    text = (
        f"Left out {counted(len(dropped), 'item')} for all models, because some model has no row for them: "
        f"{first_few(study.ids(dropped[:3]), len(dropped))}. {quoted(worst.name)} lacks most ({lacks[worst]:,}). "
        "Add the rows, or remove that model, to score them."
    )
    return kept, [Note.warning(text)]


def _labels_in(study: Study, codes: Ints) -> Bools:
    used = np.zeros(len(study.space.names) + 2, dtype=bool)
    for part in stretches(len(codes), 1 << 16):
        used[codes[part].astype(np.intp)] = True
    return used[:-2] if study.space.sets is None else np.asarray(used[:-2] @ study.space.sets > 0)


def _check_labels(study: Study, gold: Ints, items: Ints) -> list[Note]:
    """Refuse a model that shares no label with people; warn of blank predictions and of labels off their list."""
    known = np.arange(len(study.labels)) < study.space.declared
    for codes in (gold, study.judgments.label, *([] if study.gold is None or study.gold is gold else [study.gold])):
        known |= _labels_in(study, codes)
    names, strays, blanks = np.array(study.labels, dtype=object), [], []
    fix = "--rename OLD=NEW or the label editor" if study.tokens is None else "--map or the Tokens page"
    for model in study.models:
        sources = study.repeats_of(model)
        everywhere = np.logical_or.reduce([_labels_in(study, source.codes) for source in sources])
        rates_known = any(source.probabilities and known[source.probabilities.classes].any() for source in sources)
        if everywhere.any() and not (everywhere & known).any() and not rates_known:
            raise InputError(
                f"{quoted(model)} has no label in common with gold: it uses {first_few(names[everywhere])}, and gold "
                f"uses {first_few(names[known])}. Map one to the other with {fix}."
            )
        rows = slice(None) if len(items) == len(study.items) else items
        codes = np.concatenate([source.codes[rows] for source in sources])
        if (everywhere & ~known).any() and (off_list := _labels_in(study, codes) & ~known).any():
            off_codes = off_list if study.space.sets is None else study.space.sets @ off_list > 0
            n_off = int(np.append(off_codes, [False, False])[codes].sum())
            strays.append(f"{n_off:,} of {quoted(model)} ({first_few(names[off_list])})")
        if sources[0].tokens is None and (n_blank := int((codes < 0).sum())):
            blanks.append(f"{n_blank:,} of {quoted(model)}")
    advice = f"If they mean one of gold's labels, map them with {fix}."
    texts = [f"Predictions with a label that gold lacks count as wrong: {listed(strays)}. {advice}"] * bool(strays)
    texts += [f"Blank predictions count as wrong: {listed(blanks)}."] * bool(blanks)
    return [Note.warning(text) for text in texts]
