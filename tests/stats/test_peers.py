from collections import Counter

import numpy as np
import pytest

from evalcore.stats.aggregation.peers import Peers
from evalcore.stats.aggregation.votes import vote_table


def chance_of(label, others):
    counts = Counter(others)
    leaders = [one for one, votes in counts.items() if votes == max(counts.values())]
    return (label in leaders) / len(leaders)


@pytest.mark.parametrize("seed", range(5))
def test_credit_equals_setting_each_vote_aside_by_hand(seed):
    rng = np.random.default_rng(seed)
    item = rng.permutation(np.repeat(np.arange(60), rng.integers(2, 8, 60)))
    label, model = rng.integers(4, size=len(item)), rng.integers(-2, 5, 60)
    peers = Peers(vote_table(item, label, None, 60, 5))
    entries = peers.entries(item, label)
    others = [label[(item == at) & (np.arange(len(item)) != row)] for row, at in enumerate(item)]
    np.testing.assert_allclose(peers.credit()[entries], list(map(chance_of, label, others)))
    np.testing.assert_allclose(peers.credit(model)[entries], list(map(chance_of, model[item], others)))


def test_an_item_weighs_each_of_its_votes_alike():
    peers = Peers(vote_table(np.array([0, 0]), np.array([0, 1]), np.array([3, 2]), 2, 2))
    np.testing.assert_allclose(peers.per_item(peers.credit()), [3 / 5 * 0.5, np.nan])
    np.testing.assert_allclose(peers.per_item(peers.credit(np.array([0, 0]))), [3 / 5 * 0.5 + 2 / 5, np.nan])
