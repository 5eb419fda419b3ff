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

from evalcore.arrays import Bools, Floats, Ints, combine, compact
from evalcore.stats.aggregation.votes import vote_table
from evalcore.stats.ballots import tally
from evalcore.stats.rows import row_sizes, rows_of, sum_by, with_entries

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
class Candidates:
    """Each ballot with each label that may be its true one, and the links to the cells that score it."""

    ballot: Ints
    """Each item's ballot; items without votes share an empty one after the last."""
    labels: Ints
    """The labels that have a vote. A *class* is a place in this list, so unused labels change nothing."""
    every_label: bool
    """Whether every class is a candidate for every item, or only those that it has a vote for."""
    shares: sparse.csr_array
    """Ballots by classes; its stored entries are the candidates, with their share of the votes."""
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
    def of(cls, item: Ints, annotator: Ints, label: Ints, n_items: int) -> Candidates:
        every_item = np.ones(n_items, dtype=bool)
        ballots, n_votes = tally(item, annotator, label, n_labels=int(label.max()) + 1, selected=every_item, fewest=1)
        labels = np.flatnonzero(ballots.totals)
        ballots, n_classes = ballots.relabelled(labels), len(labels)
        voters = ballots.voters
        assert voters is not None
        ballot = np.full(n_items, len(ballots), dtype=np.int32)
        ballot[n_votes > 0] = ballots.of_item
        shape = (len(ballots), voters.n_annotators * n_classes)
        answers = vote_table(voters.ballot, combine(voters.annotator, voters.label, n_classes), None, *shape)
        shares = with_entries(ballots.counts, ballots.counts.data / ballots.votes[rows_of(ballots.counts)])
        if every_label := answers.nnz * n_classes <= MOST_LINKS_WITH_EVERY_LABEL:
            shares = with_entries(sparse.csr_array(np.ones(shares.shape)), shares.toarray().ravel())
        if np.dot(row_sizes(answers).astype(np.int64), row_sizes(shares)) > MOST_LINKS:
            raise TooLarge
        of_candidate = rows_of(shares)
        votes = answers[of_candidate]
        cell, starts = combine(votes.indices, np.repeat(shares.indices, row_sizes(votes)), n_classes), votes.indptr
        del votes
        cell, cells = _number(cell, shape[1] * n_classes)
        links = sparse.csr_array((np.ones(len(cell)), cell, starts), shape=(shares.nnz, len(cells)))
        cell_annotator, cell_given, cell_true = np.unravel_index(cells, (voters.n_annotators, n_classes, n_classes))
        cell_row, rows = _number(combine(cell_annotator, cell_true, n_classes), shape[1])
        return cls(
            ballot=ballot,
            labels=labels,
            every_label=every_label,
            shares=shares,
            weight=ballots.size[of_candidate],
            links=links,
            cell_right=cell_given == cell_true,
            cell_row=cell_row,
            row_class=rows % n_classes,
            row_workload=sum_by(voters.annotator, ballots.size[voters.ballot], voters.n_annotators)[rows // n_classes],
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
        """Candidates' scores as ballots by labels, with the empty ballot last."""
        starts = np.append(self.shares.indptr, self.shares.indptr[-1])
        columns = self.labels.astype(np.int32)[self.shares.indices]
        return sparse.csr_array((scores, columns, starts), shape=(len(starts) - 1, n_labels))


def _number(codes: Ints, limit: int) -> tuple[Ints, Ints]:
    """Like `compact`, but by hashing where the codes are sparse."""
    if limit <= len(codes):
        return compact(codes, limit)
    numbers, distinct = pd.factorize(codes)
    return numbers.astype(np.int32), distinct


def _iterate(step: Callable[[Floats], Floats], candidates: Candidates) -> Fit:
    """Start from the vote shares."""
    scores = candidates.shares.data
    most = min(max(MOST_WORK // candidates.links.nnz, FEWEST_ITERATIONS), MOST_ITERATIONS)
    for iteration in range(1, most + 1):
        before, scores = scores, step(scores)
        if np.abs(scores - before).max() < TOLERANCE:
            return Fit(scores, iteration, converged=True)
    return Fit(scores, most, converged=False)


def dawid_skene(candidates: Candidates) -> Fit:
    """Dawid and Skene's (1979) model with Dirichlet priors, fitted by variational Bayes from the vote shares.

    With n[j, k, l] the expected number of items of class k that annotator j called l, plus the prior,
    log q[i, k] = digamma(1 + items of class k) + sum over i's votes of digamma(n[j, k, l]) - digamma(n[j, k, :]).
    The scores q sum to 1 for each item. They are overconfident: they rank labels, and are no chance of being right.
    """
    prior = np.where(candidates.cell_right, PRIOR_RIGHT, PRIOR_WRONG)
    row_prior = PRIOR_RIGHT + PRIOR_WRONG * (len(candidates.labels) - 1)
    starts, sizes = candidates.shares.indptr[:-1], row_sizes(candidates.shares)

    def step(posterior: Floats) -> Floats:
        confusion = candidates.by_cell(posterior)
        row_totals = np.bincount(candidates.cell_row, confusion)
        log_chance = special.digamma(confusion + prior) - special.digamma(row_totals + row_prior)[candidates.cell_row]
        log_prevalence = special.digamma(candidates.by_class(posterior) + 1)
        logs = candidates.links @ log_chance + log_prevalence[candidates.shares.indices]
        odds: Floats = np.exp(logs - np.repeat(np.maximum.reduceat(logs, starts), sizes))
        odds /= np.repeat(np.add.reduceat(odds, starts), sizes)
        return odds

    return _iterate(step, candidates)


def bwa(candidates: Candidates) -> Fit:
    """Li, Rubinstein and Cohn's (2019) Bayesian weighted average, each class against the rest.

    For one class, a vote y is 1 or 0 and an item's score z is the weighted mean of its votes, pulled towards the
    mean score mu: z = (lambda mu + sum of v y) / (lambda + sum of v). An annotator's weight is
    v = (a + items judged) / (b + sum of (z - y)^2), where b / a is the votes' mean squared distance from their
    shares, times 4 (1 - 1 / classes) because that understates the error.
    """
    shares, right, row = candidates.shares.data, candidates.cell_right, candidates.cell_row
    n_votes, starts = row_sizes(candidates.links), candidates.shares.indptr[:-1]
    n_items, all_votes = candidates.weight[starts].sum(), (candidates.weight * n_votes)[starts].sum()
    error = candidates.by_class(n_votes * shares * (1 - shares)) / all_votes * 4 * (1 - 1 / len(candidates.labels))
    # A class that nobody disputes has no error, and its weights would be infinite.
    prior_error = BWA_STRENGTH * np.maximum(error, 1e-9)[candidates.row_class]
    cell_votes = candidates.by_cell(np.ones(len(shares)))

    def step(score: Floats) -> Floats:
        squared_error = candidates.by_cell(score**2) + right * (cell_votes - 2 * candidates.by_cell(score))
        weight = (BWA_STRENGTH + candidates.row_workload) / (prior_error + np.bincount(row, squared_error).clip(0))
        mean = (candidates.by_class(score) / n_items)[candidates.shares.indices]
        weight_for, weight_in_all = candidates.links @ (weight[row] * right), candidates.links @ weight[row]
        updated: Floats = (BWA_PULL * mean + weight_for) / (BWA_PULL + weight_in_all)
        return updated

    return _iterate(step, candidates)
