import numpy as np
import pytest
from statsmodels.stats.proportion import proportion_confint

from evalcore.stats.intervals.sampling import Design
from evalcore.stats.ratings.ppi import Rate, shift_p


def judged(rng, n_labelled, share=0.7, right=0.85, n_items=3000):
    truth = rng.random(n_items) < share
    model = truth ^ (rng.random(n_items) > right)
    return Rate(np.where(np.arange(n_items) < n_labelled, truth, np.nan), model.astype(float), Design(n_items))


def test_a_class_and_a_mean_equal_ppi_python():
    from ppi_py import ppi_mean_ci, ppi_mean_pointestimate

    rng = np.random.default_rng(0)
    felt = rng.normal(50, 10, 3000)
    people = np.where(np.arange(3000) < 400, felt, np.nan)
    for rate in judged(rng, 400), Rate(people, rng.normal(felt + 5, 8), Design(3000), 0, 100, 1):
        given = rate.people[:400], rate.model[:400], rate.model[400:]
        low, high = np.ravel(ppi_mean_ci(*given, alpha=0.05))
        assert rate.corrected.value == pytest.approx(ppi_mean_pointestimate(*given)[0], abs=1e-9)
        assert tuple(rate.corrected[1:]) == pytest.approx((low, high), abs=0.06 * (high - low))


@pytest.mark.parametrize(("n_labelled", "right"), [(100, 0.1), (3000, 0.9)])
def test_a_useless_or_needless_model_leaves_wilsons_interval(n_labelled, right):
    rate = judged(np.random.default_rng(0), n_labelled, right=right)
    wanted = proportion_confint(np.nansum(rate.people), n_labelled, method="wilson")
    assert tuple(rate.corrected[1:]) == pytest.approx(wanted)


def test_a_rare_class_is_covered_from_100_labels():
    rng = np.random.default_rng(0)
    found = np.array([judged(rng, 100, 0.02, 0.97, 1000).corrected for _ in range(200)])
    assert np.mean((found[:, 1] <= 0.02) & (found[:, 2] >= 0.02)) >= 0.93


def test_the_labels_advised_reach_the_width():
    rng = np.random.default_rng(0)
    rate = judged(rng, 300)
    _, low, high = judged(rng, rate.labels_for(0.05)).corrected
    assert high - low == pytest.approx(0.05, rel=0.1)
    assert rate.labels_for(0.5) == 300
    assert np.isnan(rate.labels_for(0.01))


def test_a_chosen_part_is_noticed_and_a_random_one_is_not():
    rng = np.random.default_rng(0)
    flagged = (rng.random(1000) < 0.2).astype(float)
    assert shift_p(flagged, rng.random(1000) < 0.1 + 0.2 * flagged, Design(1000)) < 0.001
    assert np.mean([shift_p(flagged, rng.random(1000) < 0.1, Design(1000)) < 0.05 for _ in range(300)]) < 0.07
