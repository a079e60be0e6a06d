"""ARea: formula (1), the ways in which a naive network goes wrong, and inference against `derive`."""

from fractions import Fraction
from itertools import count, cycle
from random import Random

import numpy as np
import pytest

from cilogic import InputError, LimitError, derive, evaluate
from cilogic.api.structures import implicit_structure, knowledge
from cilogic.structures.area import chance_below


def scripted(**draws):
    """Each agent draws the states listed for it, in turn. `p` holds at the odd ones."""
    samplers = {agent: lambda state, random, turns=cycle(states): next(turns) for agent, states in draws.items()}  # noqa: B008
    return implicit_structure({"p": lambda state: state % 2}, samplers=samplers)


def estimate(model, formula, samples, state=0, **options):
    return evaluate(model, formula, state, method="area", samples=samples, **options)


def test_formula_1():
    assert list(chance_below(3, Fraction(1, 3))) == [
        Fraction(65, 81),
        Fraction(11, 27),
        Fraction(1, 9),
        Fraction(1, 81),
    ]
    assert chance_below(40, Fraction(2, 7), False) == pytest.approx(chance_below(40, Fraction(2, 7)).astype(float))
    assert estimate(scripted(a=[1, 0, 0]), "K(p) < 1/3", 3).value == Fraction(11, 27)
    assert estimate(scripted(a=[1, 0, 0]), "2/3 > K(~p)", 3).value == Fraction(16, 27)


def test_a_bare_likelihood_gets_its_posterior_mean():
    assert estimate(scripted(a=[1, 0, 0]), "K(p)", 3).value == Fraction(2, 5)
    assert estimate(scripted(a=[1, 0, 0]), "K(~p)", 3).value == Fraction(3, 5)


def test_a_repeated_child_is_one_node():
    result = estimate(scripted(a=[0], b=[0, 1]), "K_a(K_b(p) < 1/2) < 1/4", 10)
    assert (round(float(result.value), 4), len(result.tree.unknowns)) == (0.4789, 2)


@pytest.mark.parametrize("inference", ["exact", "sampling"])
@pytest.mark.parametrize(
    "contradiction",
    [
        "K(p) < 1/2 & ~(K(p) < 1/2)",
        "K(p) < 1/3 & ~(K(p) < 2/3)",
        "K(p) < 1/3 & K(~p) < 1/3",
        "K(K(p) < 1/2) < 1/3 & K(K(~p) <= 1/2) < 1/3",
        "K(p) < 1/2 <-> K(p) >= 1/2",
    ],
)
def test_a_contradiction_gets_0(contradiction, inference):
    assert estimate(scripted(a=[1, 0, 0]), contradiction, 3, inference=inference).value == 0


@pytest.mark.parametrize(
    "formula",
    ["K(true) < 1", "K(p) > 0", "K(p) = 1/2", "K(p) != 1/2", "K(p) < 2", "K(p | p) < 1/2", "K(p) < K(~p)", "2*K(p) < 1",
     "2*K(p)", "I(p, p)", "C(p)", "[p] p", "false & K(K(p) = 1/2) < 1/2"],
)  # fmt: skip
def test_what_samples_cannot_show_is_refused(formula):
    with pytest.raises(InputError, match="todo, kbu or gbu") as raised:
        estimate(scripted(a=[0]), formula, 3)
    assert raised.value.code == "method-unsuitable"


def test_it_is_never_chosen_silently_nor_taken_for_a_truth():
    with pytest.raises(InputError, match="area"):
        evaluate(scripted(a=[0]), "K(p) < 1/2", 0)
    result = estimate(scripted(a=[0]), "K(p) < 1/2", 3)
    assert result.verdict == "estimate" and str(result).startswith("estimate")
    with pytest.raises(TypeError, match="estimate"):
        bool(result)


def grid(seed, side=3):
    random, states = Random(seed), np.arange(side * side)
    letters = {name: [random.random() < 0.5 for _ in states] for name in "pq"}
    return knowledge({1: states // side, 2: states % side}, letters, weights=[random.randint(1, 4) for _ in states])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(
    "formula",
    [
        "K1(K2(p) < 1/3) < 1/2",
        "0.2 < K1(q <-> 0.3 < K2(p) < 0.6) < 0.7 or K2(q) > 1/2",
        "K1(K2(K1(p) > 1/2) > 1/3 -> q) >= 2/3",
        "K1(p & K2(q) > 1/4)",
    ],
)
def test_both_inferences_agree_with_derive(seed, formula):
    result = estimate(grid(seed), formula, 4, seed=seed)
    derived = derive(result.network(), "P(query=true)").value
    assert result.inference == "sampling" or result.value == derived
    sampled = estimate(grid(seed), formula, 4, seed=seed, inference="sampling")
    assert abs(sampled.value - derived) <= 4 * sampled.standard_error + 1e-3


def test_shared_descendants_are_not_taken_as_independent():
    formula = "K1(K2(K1(p) > 1/2) > 1/3) > 1/2"
    assert estimate(grid(0), formula, 10).inference == "sampling"
    with pytest.raises(InputError, match="share"):
        estimate(grid(0), formula, 10, inference="exact")


def test_it_is_seeded_and_converges():
    model, term = grid(1, 30), "K1(K2(p) < 1/2)"
    values = [estimate(model, term, 20, seed=seed).value for seed in (1, 1, 2)]
    assert values[0] == values[1] != values[2]
    assert abs(estimate(model, term, 5000).value - evaluate(model, term, 0).value) < 0.05


def test_a_state_of_weight_0_is_never_drawn():
    model = knowledge({1: [0, 0, 0]}, {"p": [1, 0, 1]}, weights=[0, 10**30, 0])
    assert estimate(model, "K(p)", 98).value == Fraction(1, 100)


@pytest.fixture
def drizzle():
    return knowledge({1: [0, 0]}, {"rain": [True, False]}, weights=[1, 9999])


@pytest.mark.parametrize("formula", ["K1(rain) > 0.001", "K1(~rain) < 0.999", "K1(K1(rain) > 0.001) > 1/2"])
def test_a_threshold_near_0_or_1_gets_enough_samples(drizzle, formula):
    result = estimate(drizzle, formula, None)
    assert result.samples == 10_000 and result.value < 0.01
    with pytest.raises(InputError, match="at least 3000 samples") as raised:
        estimate(drizzle, formula, 2999)
    assert raised.value.code == "too-few-samples"
    assert estimate(drizzle, formula, 3000).value < 0.5


def test_the_least_and_the_most_samples(drizzle):
    assert estimate(drizzle, "K1(rain) > 0.1", None).samples == 100
    with pytest.raises(InputError, match="at least 9 samples"):
        estimate(drizzle, "K1(rain) > 0.1", 8)
    with pytest.raises(LimitError, match="3000000000 samples"):
        estimate(drizzle, "K1(rain) > 1e-9", None)


def test_a_rare_event_is_not_estimated_by_the_prior(drizzle):
    result = estimate(drizzle, "K1(rain)", None)
    assert 0.00003 < result.value < 0.0003 and not result.notices
    assert "nearer to 0" in estimate(drizzle, "K1(rain)", 100).notices[0]
    assert "nearer to 1" in estimate(drizzle, "K1(~rain)", 100).notices[0]


def test_limits():
    with pytest.raises(LimitError, match="draws"):
        estimate(grid(0), "K1(p) < 1/2", 10**12)
    fresh = count()
    wide = implicit_structure({"p": bool}, samplers={1: lambda state, random: next(fresh)})
    with pytest.raises(LimitError, match="rows"):
        estimate(wide, "K(K(p) < 1/2) < 1/2", 30).network()
