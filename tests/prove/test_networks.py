"""Networks in the context, and premises that amount to one."""

from dataclasses import replace
from fractions import Fraction
from random import Random

import pytest

import cilogic
from cilogic.elaborate.tactics import Tactics
from cilogic.errors import InternalError
from cilogic.kernel import Context, Step, check
from cilogic.logic.formulas import FALSE
from cilogic.logic.measure import Measure
from cilogic.provers import models
from cilogic.provers.models import NetworkDistribution
from cilogic.provers.networks.recognition import recognise
from cilogic.provers.problem import Problem
from cilogic.provers.schedule import decide
from cilogic.structures.crosscheck import holds
from cilogic.syntax.parser import parse_formula
from cilogic.syntax.printer import show
from cilogic.systems import system
from tests.prove.problems import bounds, is_range, listed, prove, sat

CHAIN = "P(A) = 0.3; P(B | A) = 0.2; P(B | ~A) = 0.6; P(C | B) = 0.7; P(C | ~B) = 0.1"


def recognised(premises, name="graphoid"):
    context = Context(system(name), tuple(map(parse_formula, listed(premises))))
    return recognise(Problem(context)), context


def long_chain(length):
    rows = [f"P(X{at} | X{at - 1}) = 0.8; P(~X{at} | ~X{at - 1}) = 0.9" for at in range(1, length)]
    markov = [f"I(X{at}, {{{', '.join(f'X{k}' for k in range(at))}}} | X{at - 1})" for at in range(2, length)]
    return ";".join(["P(X0) = 0.3", *rows, *markov])


def test_intervals_keep_their_premises_and_markov_statements_their_derivations():
    found, context = recognised("P(A) in [0.4, 0.6]; P(~B | A) <= 0.3; P(C | B) = 0.5; I({C, D}, A | B); P(A & C) > 0")
    assert [variable.name for variable in found.families] == ["A", "B", "C"] and found.network() is None
    _, b, c = found.families.values()
    assert b.intervals((0,)) == [(0, 1), (0, Fraction(3, 10))] and b.intervals((1,)) == [(0, 1), (0, 1)]
    assert list(map(show, found.others)) == ["I({C, D}, A | B)", "P(A & C) > 0"]
    tactics = Tactics(context)
    assert show(tactics.formula(found.markov[c.variable](tactics))) == "I(C, A | B)"
    for bound in next(iter(found.families.values())).bounds[()]:
        assert tactics.formula(found.facts[bound.formula](tactics)) == bound.formula


@pytest.mark.parametrize(
    "premises", [CHAIN, f"{CHAIN}; I(C, A)", "P(A | B) = 0.5; P(B | A) = 0.5; I(A, B)", "P(A) = 0.5; P(B) = 0.5"]
)
def test_a_missing_markov_statement_or_a_cycle_is_no_network(premises):
    assert recognised(premises)[0] is None


@pytest.mark.parametrize(
    "further",
    [
        "P(A | C) <= 0.5",
        "P(A | C) <= 0.5; P(A | ~C) >= 0.1",
        "P(B | C) <= 0.9; P(B | ~C) >= 0.1",
        "P(A | C) <= 0.5; P(A | ~C) >= 0.1; P(C) <= 0.9",
        "P(A | B & C) < 0.5; P(B | C) > 0.1",
    ],
)
def test_bounds_against_the_arrows_are_further_premises(further):
    for premises in (f"{CHAIN}; I(C, A | B); {further}", f"{further}; {CHAIN}; I(C, A | B)"):
        found, context = recognised(premises)
        for each in (found, recognise(Problem(context), sharp=True)):
            assert [[parent.name for parent in family.parents] for family in each.families.values()] == [
                [],
                ["A"],
                ["B"],
            ]
            assert each.others == tuple(map(parse_formula, listed(further)))


def test_a_large_network_with_a_bound_on_a_cause_given_an_effect():
    expected = Fraction(1, 3) + (Fraction(3, 10) - Fraction(1, 3)) * Fraction(7, 10) ** 15
    assert is_range(cilogic.bounds("P(X15)", listed(f"{long_chain(16)}; P(X0 | X15) <= 0.5")), expected, expected)


def test_a_rounded_row_is_not_repaired():
    premises = "P(S=a) = 0.333; P(S=b) = 0.333; P(S=c) = 0.333; P(A) = 0.5; I(A, S)"
    result = bounds("P(A & S=a)", premises, variables="S in {a, b, c}")
    assert result.verdict == "inconsistent" and len(result.conflict) == 3


def test_a_row_outside_the_unit_interval_makes_its_condition_impossible():
    assert sat("P(A) = 0.5; P(B | A) = 1.5; P(B | ~A) = 0.5; P(C) = 0.5; I(C, {A, B})").verdict == "inconsistent"


def test_many_valued_tables_with_an_entry_left_out():
    premises = "P(S=a) = 0.2; P(S=b) = 0.3; P(W | S=a) = 1; P(~W | S=b) = 0.5; P(W | S=c) in [0.1, 0.1]"
    result = bounds("P(S=c | L)", f"{premises}; P(L | W) = 0.5; P(L | ~W) = 0; I(S, L | W)", variables="S in {a, b, c}")
    assert is_range(result, "1/8", "1/8") and result.system == "bn"


def test_the_other_premises_still_count():
    assert is_range(bounds("P(D)", f"{CHAIN}; I(C, A | B); P(D | C) = 1"), "0.388", "1")
    assert sat(f"{CHAIN}; I(C, A | B); P(C) = 0.5").verdict == "inconsistent"
    assert sat(f"{CHAIN}; I(C, A | B); I(A, C)").verdict == "inconsistent"


@pytest.mark.parametrize("seed", range(3))
def test_ax_b_as_shuffled_premises_gives_what_derive_does(seed):
    random, network = Random(seed), cilogic.load_network(["asia", "burglary", "sprinkler"][seed])
    premises = list(map(show, network.axioms()))
    random.shuffle(premises)
    target, observed = random.sample(network.variables, 2)
    query = f"P({target.name} | {observed.name})"
    expected = cilogic.derive(network, query).value
    assert is_range(bounds(query, ";".join(premises), variables=network.variables), expected, expected)


def test_a_network_too_large_to_list():
    premises = listed(long_chain(16))
    expected = Fraction(1, 3) + (Fraction(3, 10) - Fraction(1, 3)) * Fraction(7, 10) ** 15
    assert is_range(cilogic.bounds("P(X15)", premises), expected, expected)
    result = cilogic.prove("P(X15) > 0.5", premises)
    assert result.verdict == "refuted" and isinstance(result.model, NetworkDistribution)
    assert result.to_json()["network_facts"] == [show(parse_formula(f"P(X15) = {expected}"))]
    assert cilogic.sat([*premises, "P(X15) > 0.5"], timeout=3).verdict == "inconsistent"


@pytest.mark.parametrize(
    ("goal", "premises", "verdict"),
    [
        ("I(smoke, asia)", "", "proved"),
        ("I(tub, bronc | smoke)", "", "proved"),
        ("I(smoke, xray)", "", "refuted"),
        ("~I(smoke, lung)", "", "proved"),
        ("P(lung | xray) > P(lung)", "", "proved"),
        ("P(lung | xray) < 0.1", "", "refuted"),
        ("P(lung | tub & ~either) = 1", "", "undefined"),
        ("P(smoke) = 0.5", "P(lung) = 0.5", "inconsistent"),
        ("P(Cough) >= 0.0275", "P(Cough | lung) = 0.5", "proved"),
        ("P(Cough) >= 0.03", "P(Cough | lung) = 0.5", "refuted"),
        ("either", "tub", "refuted"),
    ],
)
def test_questions_about_a_given_network(goal, premises, verdict):
    result = prove(goal, premises, source="asia", variables=["Cough"] * ("Cough" in goal))
    assert result.verdict == verdict
    assert not result.model or all(
        holds(result.finding.model, axiom) for axiom in cilogic.load_network("asia").axioms()
    )


def test_a_network_in_meas_gives_only_its_tables():
    assert prove("P(lung) = 0.055", source="asia", system="meas").verdict == "proved"
    assert prove("I(asia, smoke)", source="asia", system="meas", timeout=1).verdict == "unknown"


@pytest.fixture(scope="module")
def unlisted():
    return decide(Problem(recognised(long_chain(14))[1]), parse_formula("P(X13 | X0) > 0.9"))


@pytest.mark.parametrize(
    ("formula", "confirmed"),
    [
        ("P(X13 | X0) < 0.9 & P(X0) > 0", True),
        ("P(X5 | X4) = 0.8 & P(~X5 | ~X4) >= 0.5", True),
        ("I(X2, X9 | X5)", True),
        ("P(X5 | X4) = 0.7", False),
        ("P(X5 | X3) = 0.8", False),
        ("I(X2, X9)", False),
        ("P(X0) = 1", False),
        ("P(X13) >= 0", False),
    ],
)
def test_an_unlisted_model_confirms_only_what_was_checked(unlisted, formula, confirmed):
    assert models.holds(unlisted, parse_formula(formula)) is confirmed


def test_an_unlisted_model_is_not_taken_on_a_provers_word(unlisted):
    stand_in, premise = unlisted.stand_in, parse_formula("P(X0) >= 0")
    certain = replace(stand_in, worlds=((0,) * len(stand_in.variables),), weights=(Fraction(1),), actual=0)
    assumed = check(replace(unlisted.values.context, premises=(premise,)), premise, [Step(premise, "Premise")])
    asia = Context(system("bn"), (), cilogic.load_network("asia"))
    for faulty in (
        lambda: NetworkDistribution(unlisted.values, certain),
        lambda: NetworkDistribution(assumed, stand_in),
        lambda: models.confirmed(unlisted, recognised("P(X5 | X4) = 0.7")[1], FALSE),
        lambda: models.confirmed(unlisted, asia, FALSE),
        lambda: models.confirmed(Measure(asia.network.variables, ((0,) * 8,), (Fraction(1),)), asia, FALSE),
    ):
        with pytest.raises(InternalError) as caught:
            faulty()
        assert caught.value.code == "model-rejected"
