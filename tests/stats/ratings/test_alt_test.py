import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from evalcore.stats.ratings.alt_test import People


def people_of(table, ordered):
    item, annotator = np.nonzero(~np.isnan(table))
    return People(item, annotator, table[item, annotator], table.shape[1], ordered)


def by_the_definition(table, model, ordered, epsilon):
    """Item by item, as the paper states it: for each tested annotator, the model's share of wins and the p."""

    def score(answer, others):
        return -np.sqrt(np.mean((answer - others) ** 2)) if ordered else np.mean(answer == others)

    found = []
    for left_out in range(table.shape[1]):
        wins = []
        for row, answer in zip(table, model, strict=True):
            others = np.delete(row, left_out)
            others = others[~np.isnan(others)]
            if len(others) and not np.isnan(answer + row[left_out]):
                ours, theirs = score(answer, others), score(row[left_out], others)
                wins.append((ours >= theirs, theirs >= ours))
        if len(wins) >= 30:
            of_model, of_person = np.array(wins, dtype=float).T
            found.append((of_model.mean(), stats.ttest_1samp(of_person - of_model, epsilon, alternative="less").pvalue))
    return np.transpose(found)


@pytest.mark.parametrize("ordered", [False, True])
@pytest.mark.parametrize("seed", range(3))
def test_it_follows_the_definition_with_gaps(ordered, seed):
    rng = np.random.default_rng(seed)
    table = np.clip(np.rint(rng.normal(3, 1, (120, 1)) + rng.normal(0, 0.7, (120, 7))), 1, 5)
    table[rng.random(table.shape) < [0.1, 0.3, 0.5, 0.5, 0.5, 0.9, 0.1]] = np.nan
    table, model = table[:, :-1], table[:, -1]
    found = people_of(table, ordered).contests([model], 0.2)
    wins, p_values = by_the_definition(table, model, ordered, 0.2)
    rejected, adjusted, *_ = multipletests(p_values, 0.05, "fdr_by")
    assert found.tested.tolist() == [True] * 5 + [False]
    assert found.p_value[:5] == pytest.approx(p_values)
    assert found.p_adjusted[:5] == pytest.approx(adjusted)
    assert (found.winning_rate, found.advantage) == pytest.approx((rejected.mean(), wins.mean()))


def test_a_random_model_fails_on_sliders():
    rng = np.random.default_rng(0)
    people = people_of(rng.uniform(0, 100, (200, 1)) + rng.normal(0, 8, (200, 4)), ordered=True)
    assert people.contests([rng.uniform(0, 100, 200)], 0.2).winning_rate == 0


def test_nothing_but_ties_passes_only_with_an_allowance():
    answers = np.arange(40) * 0.1
    people = people_of(np.tile(answers[:, None], 3), ordered=True)
    assert people.contests([answers, answers], 0.1).passed
    assert not people.contests([answers], 0).passed
