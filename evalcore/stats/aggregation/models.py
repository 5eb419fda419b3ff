"""Votes weighted by a model of each annotator: Dawid-Skene and BWA.

Both score *candidates* (an item and a label that may be its true one) from *cells* (an annotator, a true label and
the label given). One sparse matrix links the two, so an iteration is a few matrix-vector products.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse, special

from evalcore.arrays import Bools, Floats, Ints, combine, compact, stretches
from evalcore.stats.aggregation.votes import row_sizes, tally

PRIOR_RIGHT, PRIOR_WRONG = 4.0, 1.0
"""Dawid-Skene's Dirichlet prior on each row of an annotator's confusion matrix."""
BWA_STRENGTH, BWA_PULL = 15.0, 1.0
"""The paper's a_v and lambda."""
TOLERANCE = 1e-4
FEWEST_ITERATIONS, MOST_ITERATIONS, MOST_WORK = 30, 500, 200_000_000
"""A fit that has not converged stops after MOST_WORK / links iterations, within these bounds."""
MOST_LINKS_WITH_EVERY_LABEL = 10_000_000
MOST_LINKS = 60_000_000


class TooLarge(ValueError):
    """The votes would need more than MOST_LINKS links between candidates and cells."""


class Fit(NamedTuple):
    scores: Floats
    """One for each candidate."""
    iterations: int
    converged: bool


@dataclass(frozen=True, eq=False)
class Ballots:
    """Votes prepared for fitting. Items with the same votes from the same annotators are one *pattern*."""

    pattern: Ints
    """Each item's pattern; items without votes share an empty one after the last."""
    labels: Ints
    """The labels that have a vote. A *class* is a place in this list, so unused labels change nothing."""
    every_label: bool
    """Whether every class is a candidate for every item, or only those that it has a vote for."""
    shares: sparse.csr_array
    """Patterns by classes; its stored entries are the candidates, with their share of the votes."""
    weight: Floats
    """How many items each candidate stands for."""
    links: sparse.csr_array
    """Candidates by cells: 1 for each vote on the candidate's item."""
    cell_right: Bools
    """Whether a cell's given label is its true label."""
    cell_row: Ints
    """A cell's *row* of a confusion matrix: an annotator and a true class."""
    row_class: Ints
    row_workload: Floats
    """How many items the row's annotator judged."""

    @classmethod
    def of(cls, item: Ints, annotator: Ints, label: Ints, n_items: int) -> Ballots:
        (class_of, labels, _), (place_of, annotators, workload) = _in_use(label), _in_use(annotator)
        n_classes = len(labels)

        def answer(votes: slice | Bools) -> Ints:
            return combine(place_of[annotator[votes]], class_of[label[votes]], n_classes)

        pattern, examples = _patterns(item, answer, n_items, len(annotators), n_classes)
        is_example = np.zeros(n_items, dtype=bool)
        is_example[examples] = True
        kept = is_example[item]
        owner, shape = pattern[item[kept]], (len(examples), len(annotators) * n_classes)
        answers = tally(owner, answer(kept), None, *shape)
        shares = tally(owner, class_of[label[kept]], None, len(examples), n_classes).astype(float)
        shares.data /= np.repeat(row_sizes(answers), row_sizes(shares))
        if every_label := answers.nnz * n_classes <= MOST_LINKS_WITH_EVERY_LABEL:
            full = sparse.csr_array(np.ones(shares.shape))
            full.data, shares = shares.toarray().ravel(), full
        if np.dot(row_sizes(answers).astype(np.int64), row_sizes(shares)) > MOST_LINKS:
            raise TooLarge
        of_candidate = np.repeat(np.arange(len(examples), dtype=np.int32), row_sizes(shares))
        votes = answers[of_candidate]
        cell, starts = combine(votes.indices, np.repeat(shares.indices, row_sizes(votes)), n_classes), votes.indptr
        del votes
        cell, cells = _number(cell, shape[1] * n_classes)
        links = sparse.csr_array((np.ones(len(cell)), cell, starts), shape=(shares.nnz, len(cells)))
        cell_annotator, cell_given, cell_true = np.unravel_index(cells, (len(annotators), n_classes, n_classes))
        cell_row, rows = _number(combine(cell_annotator, cell_true, n_classes), shape[1])
        return cls(
            pattern=pattern,
            labels=labels,
            every_label=every_label,
            shares=shares,
            weight=np.bincount(pattern).astype(float)[of_candidate],
            links=links,
            cell_right=cell_given == cell_true,
            cell_row=cell_row,
            row_class=rows % n_classes,
            row_workload=workload[rows // n_classes],
        )

    def by_class(self, values: Floats) -> Floats:
        """The sum over items of a value for each candidate."""
        return np.bincount(self.shares.indices, self.weight * values, len(self.labels)).astype(float)

    def by_cell(self, values: Floats) -> Floats:
        """The sum over each cell's votes of a value for each candidate."""
        sums: Floats = self.links.T @ (self.weight * values)
        return sums

    def lone_dissents(self, scores: Floats) -> tuple[int, int]:
        """How many items have one vote against two or more that all agree, and on how many that vote scores best."""
        starts, sizes, n_votes = self.shares.indptr[:-1], row_sizes(self.shares), row_sizes(self.links)
        votes = np.rint(self.shares.data * n_votes).astype(np.int32)
        lone = (votes == 1) & (n_votes > 2) & (np.repeat(np.maximum.reduceat(votes, starts), sizes) == n_votes - 1)
        best = scores == np.repeat(np.maximum.reduceat(scores, starts), sizes)
        return int(self.weight[lone].sum()), int(self.weight[lone & best].sum())

    def table(self, scores: Floats, n_labels: int) -> sparse.csr_array:
        """Candidates' scores as patterns by labels, with the empty pattern last."""
        starts = np.append(self.shares.indptr, self.shares.indptr[-1])
        columns = self.labels.astype(np.int32)[self.shares.indices]
        return sparse.csr_array((scores, columns, starts), shape=(len(starts) - 1, n_labels))


def _in_use(codes: Ints) -> tuple[Ints, Ints, Floats]:
    """Each code's place among those that occur, those codes, and how often each does."""
    n_codes = int(codes.max()) + 1
    uses = np.sum([np.bincount(codes[part], minlength=n_codes) for part in stretches(len(codes))], axis=0)
    return np.cumsum(uses > 0, dtype=np.int32) - 1, np.flatnonzero(uses), uses[uses > 0].astype(float)


def _number(codes: Ints, limit: int) -> tuple[Ints, Ints]:
    """Like `compact`, but by hashing where the codes are sparse."""
    if limit <= len(codes):
        return compact(codes, limit)
    numbers, distinct = pd.factorize(codes)
    return numbers.astype(np.int32), distinct


def _patterns(
    item: Ints, answer: Callable[[slice], Ints], n_items: int, n_annotators: int, n_classes: int
) -> tuple[Ints, Ints]:
    """Each item's pattern, and one item of each. Patterns are shared only where one integer can spell them."""
    voted = np.zeros(n_items, dtype=bool)
    voted[item] = True
    examples = items = np.flatnonzero(voted)
    numbers: Ints = np.arange(len(items))
    if n_annotators * np.log2(n_classes + 1) < 62:
        digits = np.outer((n_classes + 1) ** np.arange(n_annotators), np.arange(1, n_classes + 1)).ravel()
        spelled = np.zeros(n_items, dtype=np.int64)
        for part in stretches(len(item)):
            np.add.at(spelled, item[part], digits[answer(part)])
        numbers, distinct = _number(spelled[items], (n_classes + 1) ** n_annotators)
        examples = np.empty(len(distinct), dtype=np.int64)
        examples[numbers] = items
    pattern = np.full(n_items, len(examples), dtype=np.int32)
    pattern[items] = numbers
    return pattern, examples


def _iterate(step: Callable[[Floats], Floats], ballots: Ballots) -> Fit:
    """Start from the vote shares."""
    scores = ballots.shares.data
    most = min(max(MOST_WORK // ballots.links.nnz, FEWEST_ITERATIONS), MOST_ITERATIONS)
    for iteration in range(1, most + 1):
        before, scores = scores, step(scores)
        if np.abs(scores - before).max() < TOLERANCE:
            return Fit(scores, iteration, converged=True)
    return Fit(scores, most, converged=False)


def dawid_skene(ballots: Ballots) -> Fit:
    """Dawid and Skene's (1979) model with Dirichlet priors, fitted by variational Bayes from the vote shares.

    With n[j, k, l] the expected number of items of class k that annotator j called l, plus the prior,
    log q[i, k] = digamma(1 + items of class k) + sum over i's votes of digamma(n[j, k, l]) - digamma(n[j, k, :]).
    The scores q sum to 1 for each item. They are overconfident: they rank labels, and are no chance of being right.
    """
    prior = np.where(ballots.cell_right, PRIOR_RIGHT, PRIOR_WRONG)
    row_prior = PRIOR_RIGHT + PRIOR_WRONG * (len(ballots.labels) - 1)
    starts, sizes = ballots.shares.indptr[:-1], row_sizes(ballots.shares)

    def step(posterior: Floats) -> Floats:
        confusion = ballots.by_cell(posterior)
        row_totals = np.bincount(ballots.cell_row, confusion)
        log_chance = special.digamma(confusion + prior) - special.digamma(row_totals + row_prior)[ballots.cell_row]
        log_prevalence = special.digamma(ballots.by_class(posterior) + 1)
        logs = ballots.links @ log_chance + log_prevalence[ballots.shares.indices]
        odds: Floats = np.exp(logs - np.repeat(np.maximum.reduceat(logs, starts), sizes))
        odds /= np.repeat(np.add.reduceat(odds, starts), sizes)
        return odds

    return _iterate(step, ballots)


def bwa(ballots: Ballots) -> Fit:
    """Li, Rubinstein and Cohn's (2019) Bayesian weighted average, each class against the rest.

    For one class, a vote y is 1 or 0 and an item's score z is the weighted mean of its votes, pulled towards the
    mean score mu: z = (lambda mu + sum of v y) / (lambda + sum of v). An annotator's weight is
    v = (a + items judged) / (b + sum of (z - y)^2), where b / a is the votes' mean squared distance from their
    shares, times 4 (1 - 1 / classes) because that understates the error.
    """
    shares, right, row = ballots.shares.data, ballots.cell_right, ballots.cell_row
    n_votes, starts = row_sizes(ballots.links), ballots.shares.indptr[:-1]
    n_items, all_votes = ballots.weight[starts].sum(), (ballots.weight * n_votes)[starts].sum()
    error = ballots.by_class(n_votes * shares * (1 - shares)) / all_votes * 4 * (1 - 1 / len(ballots.labels))
    # A class that nobody disputes has no error, and its weights would be infinite.
    prior_error = BWA_STRENGTH * np.maximum(error, 1e-9)[ballots.row_class]
    cell_votes = ballots.by_cell(np.ones(len(shares)))

    def step(score: Floats) -> Floats:
        squared_error = ballots.by_cell(score**2) + right * (cell_votes - 2 * ballots.by_cell(score))
        weight = (BWA_STRENGTH + ballots.row_workload) / (prior_error + np.bincount(row, squared_error).clip(0))
        mean = (ballots.by_class(score) / n_items)[ballots.shares.indices]
        weight_for, weight_in_all = ballots.links @ (weight[row] * right), ballots.links @ weight[row]
        updated: Floats = (BWA_PULL * mean + weight_for) / (BWA_PULL + weight_in_all)
        return updated

    return _iterate(step, ballots)
