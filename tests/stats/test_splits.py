import numpy as np
import pytest

from evalcore.stats.splits import Splitter, by_first_appearance, rarest_in_unit, straddling


def random_dealer(seed):
    rng = np.random.default_rng(seed)
    n_units = int(rng.integers(2, 60))
    sizes = rng.zipf(1.6, n_units).clip(max=300) if seed % 2 else None
    unit = None if sizes is None else rng.permutation(np.repeat(np.arange(n_units), sizes))
    strata = rng.zipf(1.5, n_units).clip(max=400) if seed % 3 == 0 else None
    return Splitter(n_units, unit, strata, shuffle=seed % 5 > 0)


@pytest.mark.parametrize("seed", range(30))
def test_every_item_is_tested_once_no_fold_is_empty_and_units_stay_whole(seed):
    splitter = random_dealer(seed)
    for k in range(2, splitter.n_units + 1):
        fold = splitter.folds(k, seed)
        assert len(fold) == splitter.sizes.sum()
        assert sorted(set(fold)) == list(range(k))
        if splitter.unit is None:
            assert np.ptp(np.bincount(fold)) <= 1
        else:
            assert len(set(zip(splitter.unit, fold, strict=True))) == splitter.n_units


@pytest.mark.parametrize("k", [2, 3, 7, 20, 401])
def test_strata_are_balanced(k):
    strata = np.random.default_rng(k).zipf(1.4, 2000).clip(max=300)
    fold = Splitter(len(strata), strata=strata).folds(k, seed=1)
    for stratum in np.unique(strata):
        assert np.ptp(np.bincount(fold[strata == stratum], minlength=k)) <= 1


@pytest.mark.parametrize("seed", range(12))
def test_the_folds_of_one_k_do_not_depend_on_the_others(seed):
    splitter = random_dealer(seed)
    ks = range(2, min(splitter.n_units, 20) + 1)
    found = {k: fold[one.of_item] for one in splitter.pieces(ks, seed, 3) for k, fold in one.folds.items()}
    assert sorted(found) == list(ks)
    assert all(np.array_equal(found[k], splitter.folds(k, seed, 3)) for k in ks)


def test_a_seed_and_a_repeat_give_one_split_and_others_give_another():
    splitter = Splitter(50)
    assert np.array_equal(splitter.folds(5, 1, 2), Splitter(50).folds(5, 1, 2))
    assert len({splitter.folds(5, seed, repeat).tobytes() for seed in range(4) for repeat in range(4)}) == 16


def test_file_order_cuts_runs():
    assert Splitter(6, shuffle=False).folds(3, seed=9).tolist() == [0, 0, 1, 1, 2, 2]


def test_groups_are_dealt_by_their_items_not_their_number():
    unit = np.repeat(np.arange(5), [4, 1, 1, 1, 1])
    assert Splitter(5, unit, shuffle=False).folds(2, seed=0).tolist() == [0] * 4 + [1] * 4


def test_helpers():
    assert by_first_appearance(np.array([7, 2, 7, 0])).tolist() == [0, 1, 0, 2]
    assert straddling(np.array([2, 2, 0, 0, 1, 1]), np.array([0, 1, 1, 1, 0, 2])).tolist() == [0, 4]
    assert rarest_in_unit(np.array([0, 0, 0, 1, 2, 2]), np.array([0, 0, 1, 1, 2, 2])).tolist() == [2, 0, 1]
