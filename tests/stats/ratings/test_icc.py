import numpy as np
import pandas as pd
import pytest
from scipy import stats

from evalcore.stats.intervals.sampling import Design
from evalcore.stats.ratings.icc import crossed_iccs, guarded_iccs, one_way_iccs

SHROUT_AND_FLEISS = np.array([[9, 2, 5, 8], [6, 1, 3, 2], [8, 4, 6, 8], [7, 1, 2, 6], [10, 5, 6, 9], [6, 2, 4, 7.0]])


def panel(n=40, k=3):
    rng = np.random.default_rng(0)
    return rng.normal(50, 10, (n, 1)) + rng.normal(0, 4, k) + rng.normal(0, 6, (n, k))


def test_the_papers_table():
    assert crossed_iccs(SHROUT_AND_FLEISS).value == pytest.approx([0.17, 0.29, 0.71, 0.44, 0.62, 0.91], abs=0.005)


@pytest.mark.parametrize("ratings", [SHROUT_AND_FLEISS, panel()])
def test_values_and_intervals_equal_pingouins(ratings, monkeypatch):
    import pingouin

    monkeypatch.setitem(pingouin.options, "round.column.CI95", None)
    long = pd.DataFrame(ratings).melt(ignore_index=False).reset_index()
    peer, found = pingouin.intraclass_corr(long, "index", "variable", "value"), crossed_iccs(ratings)
    assert found.value == pytest.approx(peer["ICC"].to_numpy())
    assert np.column_stack(found[1:]) == pytest.approx(np.stack(peer["CI95"]))


def test_one_way_forms_take_unequal_panels():
    ratings = panel()
    item = np.arange(ratings.size) // 3
    assert np.array(one_way_iccs(item, ratings.ravel())) == pytest.approx(np.array(crossed_iccs(ratings))[:, [0, 3]])
    kept = np.arange(ratings.size) % 6 > 0
    item, rating = item[kept], ratings.ravel()[kept]
    f = stats.f_oneway(*(rating[item == at] for at in range(40))).statistic
    assert one_way_iccs(item, rating).value[1] == pytest.approx(1 - 1 / f)


def test_the_unit_does_not_matter_and_guarding_only_widens():
    exact, guarded = crossed_iccs(panel()), guarded_iccs(panel() * 1e-9, Design(40))
    assert guarded.value == pytest.approx(exact.value)
    assert (guarded.low <= exact.low + 1e-9).all()
    assert (guarded.high >= exact.high - 1e-9).all()
    assert (guarded.high - guarded.low < 1.4 * (exact.high - exact.low)).all()


def test_no_variation_is_undefined_and_an_offset_is_forgiven_by_form_3_alone():
    assert np.isnan(guarded_iccs(np.full((5, 3), 0.1), Design(5)).value).all()
    found = guarded_iccs(np.arange(10.0)[:, None] + [0, 2], Design(10))
    assert found.value[2] == pytest.approx(1)
    assert found.value[1] < 0.9
    assert found.low[2] < 0.99
