"""The recursion along a path, and rows that are mixtures, against the listing of every vertex."""

from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import cilogic
from cilogic.provers.credal import cones, interval_question, paths
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.rationals import Rational, dot
from tests.credal.networks import Intervals, Mixtures, chain

FORK = [(), (0,), (0,), (2,)]
SMALL = [
    (Intervals, chain(4), [2, 3, 2, 2], 0),
    (Intervals, FORK, [2, 2, 3, 2], 1),
    (Mixtures, chain(3), [3, 3, 3], 0),
    (Mixtures, chain(4), [2, 3, 3, 2], 1),
    (Mixtures, FORK, [2, 3, 3, 3], 1),
]
ROW = """var X in {a, b, c}
var E
param w
network
  P(X=a) = 0.1*w + 0.5*(1 - w)
  P(X=b) = 0.5*w + 0.1*(1 - w)
  LIMITS
  P(E | X=a) = 1
  P(E | X=b) = 1
  P(E | X=c) in [0, 0.5]
end
"""


@pytest.fixture
def bounds(tmp_path):
    def run(term, script, *premises, **options):
        (tmp_path / "network.cil").write_text(script)
        return cilogic.bounds(term, premises, source=tmp_path / "network.cil", **options)

    return run


def small(seed):
    kind, parents, sizes, asked = SMALL[seed % len(SMALL)]
    network = kind(parents, seed, sizes, width=40, **({"listed": 2} if kind is Mixtures else {}))
    return network, {asked: 0}, {len(parents) - 1: 1}


@pytest.mark.parametrize("seed", range(5))
def test_posteriors_equal_vertex_enumeration(bounds, seed):
    network, event, given = small(seed)
    found = bounds(network.term(event, given), network.script())
    assert found.tight
    assert (found.lower, found.upper) == network.enumerated(event, given)


@pytest.mark.parametrize("seed", [0, 2, 4])
def test_the_recursion_finds_what_the_local_search_and_the_sample_miss(bounds, seed, monkeypatch):
    monkeypatch.setattr("cilogic.provers.credal.points.Point.lowered", lambda *_: None)
    monkeypatch.setattr(interval_question, "_RESTARTS", 0)
    monkeypatch.setattr(paths, "_EXACT_PROBES", 1)
    network, event, given = small(seed)
    found = bounds(network.term(event, given), network.script())
    assert found.tight
    assert (found.lower, found.upper) == network.enumerated(event, given)


def test_a_few_vectors_enclose_many_and_pass_the_tests():
    circle = [(100 + x, 100 + y, 100) for x, y in product(range(-25, 26), repeat=2) if x * x + y * y == 625]
    tests = [(1, 0, -0.3), (0, 1, -0.3), (-1, 0, 1.7), (0, -1, 1.7)]
    cone = cones.enclosing([tuple(map(Rational, each)) for each in circle], np.array(tests), 0.5, Deadline())
    assert len(cone.vectors) <= len(circle) // 3
    assert (cones.as_floats(cone.vectors) @ np.array(tests).T > 0).all()
    for vector in circle:
        weights, parts = zip(*cone.weights(vector), strict=True)
        assert min(weights) > 0
        assert tuple(dot(weights, column) for column in zip(*parts, strict=True)) == vector


@pytest.mark.parametrize("limits", ["0 <= w <= 1", "w >= 0\n2*w <= 2"])
def test_a_mixture_says_more_than_its_intervals(bounds, limits):
    """By the intervals alone, P(X=c) could be anything from 0 to 0.8."""
    found = bounds("P(X=a | E)", ROW.replace("LIMITS", limits))
    assert (found.lower, found.upper, found.tight) == (Fraction(1, 8), Fraction(5, 6), True)


def test_a_weight_that_is_tied_to_something_else_is_heeded(bounds):
    found = bounds("P(X=a)", ROW.replace("LIMITS", "0 <= w <= 1"), "w*w <= 1/4")
    assert (found.lower, found.upper) == (Fraction(3, 10), Fraction(1, 2))


def test_a_weight_needs_limits(bounds):
    with pytest.raises(cilogic.InputError, match="without limits, such as w"):
        bounds("P(E)", ROW.replace("LIMITS", ""))


def test_vectors_on_one_ray_are_enclosed():
    ray = [(Rational(size), Rational(3 * size)) for size in range(1, 8)]
    cone = cones.enclosing(ray, np.ones((1, 2)), 0.5, Deadline())
    assert all(cone.weights(vector) for vector in ray)
