import numpy as np
import pytest
from scipy import sparse

from evalcore.stats.agreement import coefficients as agreement
from evalcore.stats.agreement.coefficients import Formula
from evalcore.stats.agreement.distances import Linear, Nominal, Quadratic, Ratio, Scale
from evalcore.stats.agreement.sets import BetweenSets
from evalcore.stats.ballots import tally
from tests.panels import random_table

POSITIONS = np.array([4.0, 0, 9, 1, 2])


def ballots_of(table):
    annotator, item = np.nonzero(~np.isnan(table))
    return tally(item, annotator, table[annotator, item].astype(int), n_labels=5)[0]


def test_equal_items_share_a_ballot_and_lone_judgments_have_none():
    ballots = ballots_of(np.array([[0, 0, 1, 0, 2], [1, 1, 0, 1, np.nan]]))
    assert sorted(ballots.size) == [1, 3]
    assert list(ballots.totals) == [4, 4, 0, 0, 0]


@pytest.mark.parametrize("distance", [Nominal(), Linear(POSITIONS), Quadratic(POSITIONS), Ratio(POSITIONS)])
def test_closed_forms_equal_the_matrix_of_distances(distance):
    shares, labels = np.random.default_rng(0).random((3, 2, 5)), np.arange(5)
    matrix = distance.between(labels[:, None], labels)
    assert distance.towards(shares) == pytest.approx(shares @ matrix)
    assert (matrix.max(), matrix.trace()) == (1, 0)


@pytest.mark.parametrize("masi", [True, False])
def test_many_sets_of_any_size_equal_the_matrix_of_distances(masi):
    rng = np.random.default_rng(1)
    members = np.unique(rng.random((600, 18)) < rng.random((600, 1)), axis=0)
    distance, n_sets = BetweenSets(sparse.csr_array(members.astype(float)), masi), len(members)
    assert n_sets > 400
    assert {0, 1, 12, 13} <= set(members.sum(1))
    matrix = distance.between(*np.divmod(np.arange(n_sets**2), n_sets)).reshape(n_sets, n_sets)
    shares = sparse.random_array((3, n_sets), density=0.5, format="csr", rng=rng)
    assert distance.towards(shares.toarray()) == pytest.approx(shares @ matrix)
    assert distance.expected_rows(shares, shares) == pytest.approx((shares @ matrix * shares.toarray()).sum(1))


@pytest.mark.parametrize("most_exact", [64, 0])
@pytest.mark.parametrize("distance", [Nominal(), Quadratic(POSITIONS)])
def test_taking_an_item_out_of_the_sums_moves_them_as_recounting_does(distance, most_exact, monkeypatch):
    """Intervals rest on this, for Conger's chance term and for the tangent that stands in with many labels."""
    monkeypatch.setattr(agreement, "_MOST_EXACT_LABELS", most_exact)
    table, scale = random_table(0, annotators=3, items=600, values=range(5), gaps=0.2), Scale(distance, distance)
    table = table[:, (~np.isnan(table)).sum(0) > 1]
    ballots = ballots_of(table)
    formula = Formula(ballots, scale)
    whole = formula.values(formula.total)
    for item in range(12):
        smaller = Formula(ballots_of(np.delete(table, item, axis=1)), scale)
        updated = formula.values(formula.total - formula.rows[[ballots.of_item[item]]].toarray()[0])
        assert updated - whole == pytest.approx(smaller.values(smaller.total) - whole, rel=0.01, abs=1e-5)
