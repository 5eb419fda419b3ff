import numpy as np
import pytest
from scipy import sparse
from scipy.sparse.csgraph import maximum_bipartite_matching

from evalcore.tagging.spans import KINDS, Matches, Spans, sort_keys


def random_spans(rng, n):
    start = rng.integers(30, size=n)
    return Spans(
        rng.integers(3, size=n), start, start + rng.integers(1, 7, size=n), rng.integers(2, size=n)
    ).distinct()[0]


def touch(a, b):
    return a[0] == b[0] and a[1] < b[2] and b[1] < a[2]


def largest(first, second, equal, fits):
    """Exact matches, then Hopcroft and Karp's matching of the rest."""
    first, second, exact = first.rows(), second.rows(), 0
    for span in list(first):
        if twin := next((other for other in second if equal(span, other)), None):
            first.remove(span), second.remove(twin)
            exact += 1
    edges = np.array([[fits(a, b) for b in second] for a in first]).reshape(len(first), len(second))
    return exact, exact + int((maximum_bipartite_matching(sparse.csr_array(edges)) >= 0).sum())


@pytest.mark.parametrize("seed", range(60))
def test_matchings_are_the_largest_and_use_no_span_twice(seed):
    rng = np.random.default_rng(seed)
    first, second = (random_spans(rng, rng.integers(60)) for _ in range(2))
    found = Matches(first, second)
    sizes = [
        int((partner >= 0).sum()) for partner in (found.identical, found.same_type, found.same_offsets, found.touching)
    ]
    typed = largest(first, second, lambda a, b: a == b, lambda a, b: touch(a, b) and a[3] == b[3])
    assert sizes == [*typed, *largest(first, second, lambda a, b: a[:3] == b[:3], touch)]
    for partner in (found.same_type, found.touching, found.nearest):
        paired = np.flatnonzero(partner >= 0)
        assert len(set(partner[paired])) == len(paired)
        assert all(map(touch, first.take(paired).rows(), second.take(partner[paired]).rows()))


@pytest.mark.parametrize("seed", range(10))
def test_the_order_of_spans_changes_no_pair(seed):
    rng = np.random.default_rng(seed)
    sides = [random_spans(rng, 50), random_spans(rng, 50)]

    def cases(first, second):
        rows = [[*side.rows(), ()] for side in (first, second)]
        return sorted(
            (rows[0][a], rows[1][b], kind) for a, b, kind in zip(*Matches(first, second).cases(), strict=True)
        )

    assert cases(*sides) == cases(*(side.take(rng.permutation(len(side))) for side in sides))


def test_each_kind_of_difference():
    gold = Spans.of([(0, 0, 5, 0), (0, 6, 9, 0), (0, 10, 15, 1), (0, 20, 25, 1)])
    model = Spans.of([(0, 0, 5, 0), (0, 6, 9, 1), (0, 12, 18, 1), (0, 25, 30, 1)])
    assert [KINDS[kind] for kind in Matches(gold, model).cases()[2]] == list(KINDS)


def test_ten_thousand_nested_spans_all_find_a_partner():
    at = np.arange(10_000)
    first, second = (Spans(0 * at, at, 30_000 + shift - 2 * at, 0 * at) for shift in (0, 1))
    assert (Matches(first, second).same_type >= 0).all()


def test_keys_keep_their_order_where_a_product_would_overflow():
    columns = np.random.default_rng(0).integers(2**31, size=(4, 200))
    columns[:2] //= 2**29
    columns[:2] *= 2**29
    assert (np.argsort(sort_keys(*columns)) == np.lexsort(columns[::-1])).all()
