import numpy as np
import pytest
from sklearn.calibration import calibration_curve
from sklearn.metrics import brier_score_loss, precision_recall_curve, precision_score, recall_score

from evalcore.stats.scores.calibration import reliability, squared_errors
from evalcore.stats.scores.curves import Ranking
from evalcore.stats.scores.thresholds import Goal, choose, choose_across_folds


@pytest.fixture
def scored():
    rng = np.random.default_rng(0)
    chances = rng.random(400).round(2)
    return chances, rng.random(400) < chances


def test_each_goal_is_the_best_point_of_scikit_learns_curve(scored):
    chances, positive = scored
    precision, recall, _ = precision_recall_curve(positive, chances)
    ranking = Ranking.of(chances, positive)
    cut, met = choose(ranking, Goal("precision", 0.8))
    assert met
    assert recall_score(positive, chances >= cut) == pytest.approx(recall[precision >= 0.8].max())
    cut, _ = choose(ranking, Goal("recall", 0.8))
    assert precision_score(positive, chances >= cut) == pytest.approx(precision[recall >= 0.8].max())


def test_least_cost_beats_every_other_threshold(scored):
    chances, positive = scored

    def cost(cut):
        return 5 * (positive & (chances < cut)).sum() + (~positive & (chances >= cut)).sum()

    assert cost(choose(Ranking.of(chances, positive), Goal("cost", miss=5))[0]) == min(map(cost, [*chances, 2]))


def test_it_may_be_cheapest_to_predict_nothing_and_a_precision_may_be_out_of_reach():
    ranking = Ranking.of(np.array([0.9, 0.8, 0.1]), np.array([False, True, False]))
    assert choose(ranking, Goal("cost", false_alarm=10))[0] > 0.9
    assert choose(ranking, Goal("precision", 0.9)) == (0.5, False)


def test_a_folds_threshold_does_not_depend_on_its_own_gold(scored):
    chances, positive = scored
    fold, goal = np.arange(400) % 5, Goal("f1")
    cuts = choose_across_folds(Ranking.of(chances, positive), goal, fold)
    assert cuts[2] == choose(Ranking.of(chances[fold != 2], positive[fold != 2]), goal)[0]
    assert cuts[2] == choose_across_folds(Ranking.of(chances, positive ^ (fold == 2)), goal, fold)[2]


def test_reliability_and_brier_equal_scikit_learns(scored):
    chances, positive = scored
    found = reliability(chances, positive, None)
    observed, promised = calibration_curve(positive, chances, n_bins=10)
    np.testing.assert_allclose([found.observed.value, found.promised], [observed, promised])
    assert squared_errors(chances, positive).mean() == pytest.approx(brier_score_loss(positive, chances))
