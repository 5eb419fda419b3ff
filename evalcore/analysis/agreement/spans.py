"""Do the annotators mark the same spans?

Without countable negatives kappa is not defined, so agreement is F1 between two annotators, pooled over the documents
that both read, and then its mean over the pairs (Hripcsak and Rothschild 2005).
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from evalcore.analysis.common.caveats import sample_caveats
from evalcore.analysis.common.describe import describe_items
from evalcore.analysis.common.sources import as_annotators, groups_of, judgments_in_force, selected_items
from evalcore.analysis.common.span_pairs import Pairings, pairings_of
from evalcore.analysis.common.tagged import as_spans
from evalcore.arrays import ABSENT, Floats, Ints, combine, compact, mean_defined, ratio
from evalcore.phrases import counted, first_few, quoted
from evalcore.stats.intervals.guarded import Evidence
from evalcore.stats.intervals.methods import interval
from evalcore.stats.intervals.sampling import Design, Sample
from evalcore.stats.intervals.types import Interval
from evalcore.study.data import Study
from evalcore.study.memo import remembered
from evalcore.study.notes import InputError, Note, Step
from evalcore.study.options import AgreementOptions, Sampling
from evalcore.study.result import Estimate, Result
from evalcore.tagging.spans import KINDS, MISSED

MATCHES = ("exact", "overlap")
OUTCOMES = ("agreed", "type", "boundary", "missed")
"""What became of a span between two people, in the order of `tagging.spans.KINDS`. Missed: only one marked it."""
_NO_SPANS = "Neither annotator marked such a span in the documents that both read."
_UNREAD_RUN = 10


@dataclass(frozen=True, eq=False, kw_only=True, repr=False)
class SpanAgreement(Result):
    """Agreement on the documents that two or more annotators read. Public frames: `summary`, `classes`, `pairs`."""

    items: int
    noun: str
    """`document`, or for BIO tags `sentence`."""
    annotators: int
    labels: tuple[str, ...]
    exact: Estimate
    """The same offsets and type."""
    overlap: Estimate
    """The same type and a shared character."""
    type_kappa: Estimate
    """Cohen's kappa on the types of spans that overlap, as a mean over pairs."""
    outcomes: pd.DataFrame
    """outcome, cases, share: over all pairs, where two matched spans are one case."""
    classes: pd.DataFrame
    """label, spans, and exact and overlap with their intervals."""
    pairs: pd.DataFrame
    """a, b, documents, exact and overlap with their intervals, and the cases of each outcome."""
    study: Study
    """As a study of spans."""
    pairings: Pairings

    @property
    def summary(self) -> pd.DataFrame:
        titles = ("F1, exact", "F1, overlapping", "Kappa on the types of matched spans")
        estimates = (self.exact, self.overlap, self.type_kappa)
        return pd.DataFrame({"measure": title} | found.cells() for title, found in zip(titles, estimates, strict=True))

    @cached_property
    def documents(self) -> pd.DataFrame:
        """item, text, exact and overlap pooled over its pairs, and the cases of each outcome; the most disputed first.

        The index is the study's item.
        """
        pairings, n_items = self.pairings, len(self.study.items)
        pairing, _, *matched = _sides(pairings)
        item = pairings.item[pairing]
        frame = describe_items(self.study, np.arange(n_items))
        for name, is_matched in zip(MATCHES, matched, strict=True):
            frame[name] = ratio(np.bincount(item, is_matched, n_items), np.bincount(item, minlength=n_items))
        frame[list(OUTCOMES)] = _outcomes(pairings, pairings.item, n_items)
        frame = frame.iloc[np.unique(pairings.item)]
        return frame.iloc[np.argsort(-frame[list(OUTCOMES[1:])].sum(axis=1).to_numpy(), kind="stable")]

    def disputed(
        self, outcome: str | None = None, label: str | None = None, pair: tuple[str, str] | None = None
    ) -> Ints:
        """The study's items with a disagreement of some kind, about some type, or between two annotators."""
        matches, (pairing, kind, first, second) = self.pairings.matches, _cases(self.pairings)
        wanted = kind > 0 if outcome is None else kind == OUTCOMES.index(outcome)
        if label is not None:
            types = (np.append(matches.first.type, ABSENT)[first], np.append(matches.second.type, ABSENT)[second])
            wanted &= np.logical_or(*(side == self.study.labels.index(label) for side in types))
        if pair is not None:
            a, b = sorted(map(self.study.annotators.index, pair))
            wanted &= (self.pairings.first[pairing] == a) & (self.pairings.second[pairing] == b)
        order: Ints = self.documents.index.to_numpy()
        return order[np.isin(order, self.pairings.item[pairing[wanted]])]

    def main_tables(self) -> dict[str, pd.DataFrame]:
        tables = {"Agreement on spans": self.summary, "Kinds of disagreement": self.outcomes}
        return tables | {
            "Agreement by type": self.classes,
            "Agreement by pair": self.pairs.drop(columns=list(OUTCOMES)),
        }

    def tables(self) -> dict[str, pd.DataFrame]:
        documents = self.documents.reset_index(drop=True)
        return self.main_tables() | {"Agreement by pair": self.pairs, f"Agreement by {self.noun}": documents}

    def spans_payload(self) -> dict[str, Any]:
        def estimates(row: dict[str, Any]) -> dict[str, Estimate]:
            return {
                name: Estimate.of(row[name], row[f"{name}_low"], row[f"{name}_high"], reason=_NO_SPANS)
                for name in MATCHES
            }

        return {
            "exact": self.exact,
            "overlap": self.overlap,
            "type_kappa": self.type_kappa,
            "outcomes": dict(zip(self.outcomes["outcome"], self.outcomes["cases"], strict=True)),
            "classes": {
                row["label"]: estimates(row) | {"spans": row["spans"]} for row in self.classes.to_dict("records")
            },
            "pairs": [
                {name: row[name] for name in ("a", "b", "documents")} | estimates(row)
                for row in self.pairs.to_dict("records")
            ],
        }

    def _payload(self) -> dict[str, Any]:
        sizes = {"items": self.items, "annotators": self.annotators, "labels": self.labels}
        return sizes | {"spans": self.spans_payload()}


def marks_spans(study: Study) -> bool:
    """Whether people marked spans, in a text or with BIO tags."""
    return as_spans(as_annotators(study)) is not None


@remembered
def measure_span_agreement(given: Study, options: AgreementOptions) -> SpanAgreement:
    """For a study that `marks_spans`."""
    study = as_spans(as_annotators(given))
    assert study is not None
    if given.space.has_spans and (options.scale != "nominal" or options.weights):
        raise InputError(
            "Types of span have no order.", Step("Leave out {}.", scale="", weights=""), code="spans-unordered"
        )
    pairings, noun = pairings_of(study, options), "document" if given.space.has_spans else "sentence"
    if not len(pairings):
        raise InputError(
            f"No {noun} was read by two annotators, so there is no agreement to measure.",
            Step("Add another annotator's file, or say whose a file is with {}.", role="NAME=annotator"),
            code="no-shared-items",
        )
    panel, (_, kind, *_) = _Panel(study, pairings, options), _sides(pairings)
    overall = panel.mean_f1(np.zeros_like(kind), 1)
    cases = _outcomes(pairings, np.zeros(len(pairings), dtype=np.int64), 1)[0]
    judgments = judgments_in_force(study, options)
    spans = study.space.support(judgments.label[np.isin(judgments.item, panel.items)])
    classes = pd.DataFrame({"label": study.labels, "spans": spans} | _columns(panel.mean_f1(kind, len(study.labels))))
    unit = noun if panel.noun == "document" else panel.noun
    return SpanAgreement(
        items=len(panel.items),
        noun=noun,
        annotators=len(np.union1d(pairings.first, pairings.second)),
        labels=tuple(classes["label"][spans > 0]),
        exact=Estimate.of(*overall["exact"].at(0), reason=_NO_SPANS),
        overlap=Estimate.of(*overall["overlap"].at(0), reason=_NO_SPANS),
        type_kappa=Estimate.of(*panel.type_kappa(), reason="The spans that overlap have fewer than two types."),
        outcomes=pd.DataFrame({"outcome": OUTCOMES, "cases": cases, "share": ratio(cases, cases.sum())}),
        classes=classes[spans > 0].reset_index(drop=True),
        pairs=panel.by_pair(),
        study=study,
        pairings=pairings,
        notes=(*study.notes, *_notes(study, options, panel.items, noun), *sample_caveats(panel.design, unit)),
        settings={"unit": unit} | options.pick("target", "without", "where", *Sampling.names()),
    )


def _sides(pairings: Pairings) -> tuple[Ints, Ints, Floats, Floats]:
    """For each span of either side: its pairing, its type, and 1 or 0 for an exact and for an overlapping partner."""
    matches = pairings.matches

    def matched(partner: Ints) -> Floats:
        second = np.ones(len(matches.second))
        second[matches.alone(partner)] = 0
        return np.concatenate([partner >= 0, second])

    pairing = np.concatenate([matches.first.document, matches.second.document])
    kind = np.concatenate([matches.first.type, matches.second.type])
    return pairing, kind, matched(matches.identical), matched(matches.same_type)


def _cases(pairings: Pairings) -> tuple[Ints, Ints, Ints, Ints]:
    """For each two matched spans and each lone one: the pairing, a place in OUTCOMES, and the span on each side."""
    first, second, kind = pairings.matches.cases()
    pairing = np.append(pairings.matches.first.document, pairings.matches.second.document[second[first < 0]])
    return pairing, np.where(kind == KINDS.index("spurious"), MISSED, kind), first, second


def _outcomes(pairings: Pairings, part: Ints, n_parts: int) -> Ints:
    """Parts by OUTCOMES, given each pairing's part."""
    pairing, kind, _, _ = _cases(pairings)
    return np.bincount(combine(part[pairing], kind, len(OUTCOMES)), minlength=n_parts * len(OUTCOMES)).reshape(
        n_parts, -1
    )


def _columns(found: dict[str, Interval]) -> dict[str, Floats]:
    ends = ("", "_low", "_high")
    return {name + end: part for name, parts in found.items() for end, part in zip(ends, parts, strict=True)}


class _Panel:
    """The pairings as sums by document, or by group where the documents have groups."""

    def __init__(self, study: Study, pairings: Pairings, options: AgreementOptions) -> None:
        self.study, self.pairings = study, pairings
        place, self.items = compact(pairings.item, len(study.items))
        groups, self.noun = groups_of(study, self.items)
        self.design = Design.of(len(self.items), groups, options)
        self.unit = self.design.units.of_item[place]
        self.share = 1 / np.bincount(place)[place]
        """A document is as much evidence with many readers as with two, so its pairings share its weight."""
        n_annotators = len(study.annotators)
        self.pair, codes = compact(combine(pairings.first, pairings.second, n_annotators), n_annotators**2)
        self.members = np.divmod(codes, n_annotators)
        self.n_pairs = len(codes)

    def _table(self, pairing: Ints, column: Ints, values: Floats, width: int) -> sparse.csr_array:
        return sparse.csr_array((values, (self.unit[pairing], column)), shape=(len(self.design.units), width))

    def mean_f1(self, part: Ints, n_parts: int, *, shared: bool = True) -> dict[str, Interval]:
        """For each part of the spans, given in the order of `_sides`: the mean of F1 over the pairs that have any."""
        pairing, _, *matched = _sides(self.pairings)
        cell, used = compact(combine(part, self.pair[pairing], self.n_pairs), n_parts * self.n_pairs)
        n_cells = len(used)
        parts = sparse.csr_array(
            (np.ones(n_cells), (np.arange(n_cells), used // self.n_pairs)), shape=(n_cells, n_parts)
        )

        def statistic(sums: Floats) -> Floats:
            f1 = ratio(sums[..., :n_cells], sums[..., n_cells:])
            return ratio(np.nan_to_num(f1) @ parts, ~np.isnan(f1) @ parts)

        if not n_cells:
            return dict.fromkeys(MATCHES, Interval(*np.full((3, n_parts), np.nan)))
        found, marked = {}, self._table(pairing, cell, np.ones(len(cell)), n_cells)
        for name, is_matched in zip(MATCHES, matched, strict=True):
            sums = sparse.hstack([self._table(pairing, cell, is_matched, n_cells), marked], format="csr")
            sample = Sample.of(self.design.units, sums)
            cases = (1 - is_matched / 2) * (self.share[pairing] if shared else 1)
            found[name] = interval(
                statistic, sample, evidence=Evidence.of(sample, self._table(pairing, part, cases, n_parts))
            )
        return found

    def by_pair(self) -> pd.DataFrame:
        names = pd.Index(self.study.annotators, dtype=str)
        columns = {"a": names[self.members[0]], "b": names[self.members[1]], "documents": np.bincount(self.pair)}
        found = self.mean_f1(self.pair[_sides(self.pairings)[0]], self.n_pairs, shared=False)
        frame = pd.DataFrame(columns | _columns(found))
        frame[list(OUTCOMES)] = _outcomes(self.pairings, self.pair, self.n_pairs)
        return frame

    def type_kappa(self) -> Interval:
        matches, n_types = self.pairings.matches, len(self.study.labels)
        paired = np.flatnonzero(matches.nearest >= 0)
        if not len(paired):
            return Interval(*np.full(3, np.nan))
        pairing, first, second = (
            matches.first.document[paired],
            matches.first.type[paired],
            matches.second.type[matches.nearest[paired]],
        )
        pair, used = compact(self.pair[pairing], self.n_pairs)
        width = 2 * n_types + 1
        # For each pair: how often the first gave each type, how often the second did, and how often they agreed.
        columns = np.concatenate([first, n_types + second, np.full(len(paired), 2 * n_types)])
        values = np.concatenate([np.ones(2 * len(paired)), first == second])
        table = self._table(np.tile(pairing, 3), combine(np.tile(pair, 3), columns, width), values, len(used) * width)

        def statistic(sums: Floats) -> Floats:
            sums = sums.reshape(*sums.shape[:-1], len(used), width)
            of_first, of_second, agreed = sums[..., :n_types], sums[..., n_types:-1], sums[..., -1]
            n, chance = of_first.sum(-1), (of_first * of_second).sum(-1)
            return mean_defined(ratio(n * agreed - chance, n**2 - chance))[..., None]

        sample = Sample.of(self.design.units, table)
        cases = self._table(pairing, np.zeros_like(pairing), self.share[pairing], 1)
        return interval(statistic, sample, lowest=-1.0, evidence=Evidence.of(sample, cases)).at(0)


def _notes(study: Study, options: AgreementOptions, compared: Ints, noun: str) -> list[Note]:
    selected, notes = selected_items(study, options)
    selected[compared] = False
    found = list(notes)
    if len(alone := np.flatnonzero(selected)):
        examples = first_few(study.ids(alone[:3]), len(alone))
        text = f"Left out {counted(len(alone), noun)} that fewer than two annotators read: {examples}."
        if noun == "document":
            text += " One that was read and left empty needs an empty list, or a row with blank offsets."
        many = len(alone) >= 0.05 * (len(alone) + len(compared))
        found.append((Note.warning if many else Note.info)(text, code="single-judgments"))
    if options.annotators_as == "sampled":
        text = "The intervals of agreement on spans are about these annotators, and never about others like them."
        found.append(Note.warning(text, code="spans-fixed-annotators"))
    return found + _unread(study, options, noun)


def _unread(study: Study, options: AgreementOptions, noun: str) -> list[Note]:
    """doccano exports every document for every annotator, so those that someone never reached look left empty."""
    judgments, notes = judgments_in_force(study, options), []
    marked = study.space.markings.sizes(judgments.label) > 0
    anyone = np.bincount(judgments.item[marked], minlength=len(study.items)) > 0
    for place, name in enumerate(study.annotators):
        own = judgments.annotator == place
        last = judgments.item[own & marked].max(initial=ABSENT)
        if (n_skipped := int((own & (judgments.item > last) & anyone[judgments.item]).sum())) >= _UNREAD_RUN:
            where = "at all" if last < 0 else f"after {quoted(study.ids(np.array([last]))[0])}"
            text = (
                f"{quoted(name)} marked nothing {where}, while others marked {counted(n_skipped, noun)} there. These "
                "count as read and left empty: if they were never read, remove them from that annotator's file."
            )
            notes.append(Note.warning(text, code="perhaps-unread"))
    return notes
