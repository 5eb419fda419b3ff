from collections import Counter

import numpy as np
import pytest
from scipy import sparse
from scipy.special import digamma, softmax

from evalcore.stats.aggregation import models
from evalcore.stats.aggregation import votes as counting
from evalcore.stats.rows import entries_at


def crowd(seed, n_items=60, n_annotators=5, n_labels=3, gaps=0.3):
    """Items by annotators, with -1 for a gap; every item and label has a vote."""
    random = np.random.default_rng(seed)
    truth = np.arange(n_items) % n_labels
    right = random.random((n_items, n_annotators)) < np.linspace(0.9, 0.2, n_annotators)
    votes = np.where(right, truth[:, None], random.integers(n_labels, size=right.shape))
    votes[:, 1:][random.random((n_items, n_annotators - 1)) < gaps] = -1
    return votes


def ballots_of(votes):
    item, annotator = np.nonzero(votes >= 0)
    return models.Candidates.of(item, annotator, votes[item, annotator], len(votes))


def scores_of(model, votes):
    ballots = ballots_of(votes)
    fit = model(ballots)
    return ballots.table(fit.scores, votes.max() + 1).toarray()[ballots.ballot], fit.iterations


def dense_dawid_skene(said, iterations):
    """From the definition; `said` is items by annotators by labels."""
    posterior = said.sum(1) / said.sum((1, 2))[:, None]
    for _ in range(iterations):
        counts = np.einsum("ik,ijl->jkl", posterior, said) + 1 + 3 * np.eye(said.shape[2])
        logs = digamma(counts) - digamma(counts.sum(2, keepdims=True))
        posterior = softmax(digamma(posterior.sum(0) + 1) + np.einsum("ijl,jkl->ik", said, logs), axis=1)
    return posterior


def dense_bwa(said, iterations):
    judged, n_labels = said.sum(2), said.shape[2]
    columns = []
    for y in said.transpose(2, 0, 1):
        z = y.sum(1) / judged.sum(1)
        b = 15 * (judged * (y - z[:, None]) ** 2).sum() / judged.sum() * 4 * (1 - 1 / n_labels)
        for _ in range(iterations):
            v = (15 + judged.sum(0)) / (b + (judged * (y - z[:, None]) ** 2).sum(0))
            z = (z.mean() + y @ v) / (1 + judged @ v)
        columns.append(z)
    return np.column_stack(columns)


@pytest.mark.parametrize("seed", range(5))
def test_counts_equal_a_counter(seed):
    votes = crowd(seed, gaps=0.5)
    votes[::7] = -1
    item, annotator = np.nonzero(votes >= 0)
    table = counting.vote_table(item, votes[item, annotator], None, len(votes), 4)
    winners, leads = counting.sole(counting.leaders(table)), counting.lead(table)
    for row, winner, lead, support in zip(votes, winners, leads, entries_at(table, winners), strict=True):
        (label, first), (_, second), *_ = [*Counter(row[row >= 0]).most_common(), (-1, 0), (-1, 0)]
        assert (winner, lead, support) == ((label, first - second, first) if first > second else (-1, 0, 0))


def test_a_count_of_zero_is_no_vote():
    table = counting.vote_table(np.array([0, 0, 1]), np.array([0, 1, 0]), np.array([3, 0, 0]), 2, 2)
    assert counting.sole(table).tolist() == [0, -1]


def test_known_sets_keep_their_rows_and_new_ones_follow():
    known = sparse.csr_array(np.array([[1, 0, 0], [1, 1, 0]], dtype=np.int8))
    sets, rows = counting.intern_sets(known, sparse.csr_array([[0, 1, 1], [1, 1, 0], [0, 0, 0], [0, 1, 1]]))
    assert sets.toarray().tolist() == [[1, 0, 0], [1, 1, 0], [0, 1, 1], [0, 0, 0]]
    assert rows.tolist() == [2, 1, 3, 2]


@pytest.mark.parametrize(("model", "oracle"), [(models.dawid_skene, dense_dawid_skene), (models.bwa, dense_bwa)])
@pytest.mark.parametrize(("n_annotators", "n_labels"), [(3, 2), (5, 4), (45, 3)])
def test_models_equal_their_definitions(model, oracle, n_annotators, n_labels):
    votes = crowd(n_annotators, n_annotators=n_annotators, n_labels=n_labels)
    scores, iterations = scores_of(model, votes)
    said = (votes[:, :, None] == np.arange(n_labels)).astype(float)
    np.testing.assert_allclose(scores, oracle(said, iterations), atol=1e-9)


@pytest.mark.parametrize("model", [models.dawid_skene, models.bwa])
def test_order_and_unused_labels_change_nothing(model):
    votes, order = crowd(1), np.random.default_rng(0).permutation(60)
    recoded = np.where(votes >= 0, 6 - 2 * votes, -1)[order, ::-1]
    np.testing.assert_allclose(scores_of(model, recoded)[0][:, [6, 4, 2]], scores_of(model, votes)[0][order], atol=1e-9)


@pytest.mark.parametrize("model", [models.dawid_skene, models.bwa])
def test_large_data_chooses_among_the_labels_given(model, monkeypatch):
    votes = crowd(2, n_items=600, n_labels=6)
    full = scores_of(model, votes)[0]
    monkeypatch.setattr(models, "MOST_LINKS_WITH_EVERY_LABEL", 0)
    restricted = scores_of(model, votes)[0]
    assert not restricted[(votes[:, :, None] != np.arange(6)).all(1)].any()
    assert (restricted.argmax(1) == full.argmax(1)).mean() > 0.95
