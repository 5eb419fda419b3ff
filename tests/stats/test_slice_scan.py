import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from benchmarks import slices as simulations
from evalcore.stats.slices.pruning import distinct
from evalcore.stats.slices.scan import Scan, adjust, ranked
from evalcore.stats.slices.sums import Terms


def masks(scan, columns):
    for (first, second), (a, b) in zip(scan.slices.column, scan.slices.value, strict=True):
        yield (columns[first] == a) & (True if second < 0 else columns[second] == b)


def kept(scan):
    flagged = distinct(scan, adjust([scan.p_values])[0] <= 0.05)
    order = ranked(scan.at_stake, flagged)[: flagged.sum()]
    found = zip(scan.slices.column[order].tolist(), scan.slices.value[order].tolist(), strict=True)
    return [{column: value for column, value in zip(*pair, strict=True) if column >= 0} for pair in found]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("grouped", [False, True])
def test_every_slice_and_pair_has_the_ratio_of_its_own_items(rng, grouped):
    columns = [rng.integers(size, size=400) for size in (3, 40, 2)]
    below = rng.integers(3, size=400).astype(float)
    above = below * rng.random(400)
    scan = Scan.of(Terms.of(above, below), columns, np.arange(400) // 7 if grouped else None)
    inside = list(masks(scan, columns))
    assert scan.slices.is_pair.any()
    assert scan.sums.items.tolist() == [mask.sum() for mask in inside]
    assert scan.sums.items.min() == 5
    expected = [above[mask].sum() / below[mask].sum() - above[~mask].sum() / below[~mask].sum() for mask in inside]
    np.testing.assert_allclose(scan.difference, expected)


def test_intervals_are_wilsons_and_newcombes(rng):
    column, right = rng.integers(4, size=600), rng.random(600) < 0.7
    scan = Scan.of(Terms.of_shares(right), [column], None)
    own, rest = ((right[mask].sum(), mask.sum()) for mask in (column == 2, column != 2))
    np.testing.assert_allclose(scan.score(scan.sums, 0, 1).at(2)[1:], proportion_confint(*own, method="wilson"))
    expected = confint_proportions_2indep(*own, *rest, method="newcomb")
    np.testing.assert_allclose(scan.difference_interval(0, 1).at(2)[1:], expected)


@pytest.mark.parametrize(("size", "wrong", "rate"), [(5, 3, 0.01), (20, 5, 0.02), (200, 70, 0.2), (3000, 700, 0.2)])
def test_far_in_the_tail_p_is_near_fishers(size, wrong, rate):
    others = 10_000 - size
    right = np.concatenate([np.arange(size) >= wrong, np.arange(others) >= others * rate])
    scan = Scan.of(Terms.of_shares(right), [(np.arange(10_000) >= size).astype(int)], None)
    exact = stats.hypergeom.sf(wrong - 1, 10_000, (~right).sum(), size)
    assert exact < 1e-3
    assert exact / 2 < scan.p_values[0] < exact * 4
    assert scan.p_values[1] == 1


def test_against_a_baseline_p_is_no_smaller_than_mcnemars():
    broken, fixed = 30, 8
    place = np.arange(400)
    model, baseline = place >= broken, (place < broken) | (place >= broken + fixed)
    terms = Terms.of_shares(model).beside(Terms.of_shares(baseline))
    scan = Scan.of(terms, [place // 200], None)
    exact = stats.binom.cdf(fixed, broken + fixed, 0.5)
    assert exact / 1.2 < scan.p_values[0] < exact * 2
    assert scan.difference[0] == pytest.approx(-22 / 200)
    assert Scan.of(terms, [place // 200], None, tolerance=0.1).p_values[0] > 0.3


def test_the_adjustment_is_benjamini_and_yekutielis(rng):
    p_values = rng.random(60) ** 6
    adjusted = np.concatenate(adjust([p_values[:25], p_values[25:]]))
    np.testing.assert_allclose(adjusted, stats.false_discovery_control(p_values, method="by"))


def test_copies_of_an_item_in_its_group_are_no_more_evidence(rng):
    column = rng.integers(2, size=300)
    right = rng.random(300) < np.where(column, 0.8, 0.7)
    once = Scan.of(Terms.of_shares(right), [column], None)
    copied = Terms.of_shares(right.repeat(30)), [column.repeat(30)]
    assert Scan.of(*copied, None).p_values[0] < 1e-9
    grouped = Scan.of(*copied, np.arange(300).repeat(30))
    assert once.p_values[0] / 2 < grouped.p_values[0] < once.p_values[0] * 2
    np.testing.assert_allclose(grouped.score(grouped.sums, 0, 1), once.score(once.sums, 0, 1), atol=0.003)


@pytest.mark.parametrize("paired", [False, True])
def test_only_the_planted_slice_is_kept_of_those_that_overlap_it(rng, paired):
    columns = [rng.integers(size, size=8000) for size in (4, 5, 3)]
    sound = rng.random(8000) < 0.9
    for planted, expected in ((columns[0] == 1, {0: 1}), ((columns[0] == 1) & (columns[1] == 2), {0: 1, 1: 2})):
        terms = Terms.of_shares(sound & ~(planted & (rng.random(8000) < 0.6)))
        assert kept(Scan.of(terms.beside(Terms.of_shares(sound)) if paired else terms, columns, None)) == [expected]


def test_a_column_that_repeats_or_holds_another_adds_nothing(rng):
    city = rng.integers(12, size=6000)
    right = rng.random(6000) < np.where(city == 7, 0.4, 0.9)
    assert kept(Scan.of(Terms.of_shares(right), [city // 3, city, 11 - city], None)) == [{1: 7}]


def test_a_slice_that_is_bad_and_has_a_worse_pair_keeps_both(rng):
    columns = [rng.integers(size, size=9000) for size in (3, 4)]
    chance = np.where(columns[0] == 0, np.where(columns[1] == 3, 0.3, 0.7), 0.9)
    assert kept(Scan.of(Terms.of_shares(rng.random(9000) < chance), columns, None)) == [{0: 0}, {0: 0, 1: 3}]


def test_the_drop_said_to_be_visible_is_seen_about_four_times_in_five(rng):
    column = np.arange(4000) % 20
    drop = Scan.of(Terms.of_shares(rng.random(4000) < 0.85), [column], None).visible_drop(20)[0]
    chance = np.where(column == 0, 0.85 - drop, 0.85)
    scans = (Scan.of(Terms.of_shares(rng.random(4000) < chance), [column], None) for _ in range(100))
    assert 0.65 < np.mean([adjust([scan.p_values])[0][0] <= 0.05 for scan in scans]) < 0.95


@pytest.mark.parametrize("how", [{"right": 0.99}, {"right": 0.85, "group": 50}, {"right": 0.8, "paired": True}])
def test_scans_of_nothing_seldom_flag(rng, how):
    assert sum(simulations.flags_by_chance(rng, items=2000, **how) for _ in range(40)) <= 2


def test_a_planted_slice_comes_first(rng):
    assert sum(simulations.finds_planted(rng, right=0.85) for _ in range(30)) >= 27


def test_a_perfect_model_and_no_columns_give_nothing():
    right = Terms.of_shares(np.ones(50, dtype=bool))
    scan = Scan.of(right, [np.arange(50) % 2], None)
    assert scan.p_values.tolist() == [1, 1]
    assert scan.score(scan.sums, 0, 1).low[0] < 0.9
    assert kept(Scan.of(right, [], None)) == []
