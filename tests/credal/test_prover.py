"""The prover alone, against the listing of every vertex."""

from fractions import Fraction
from random import Random

import pytest

from cilogic.api.question import read_question
from cilogic.elaborate.strict import strict_proof
from cilogic.kernel import Proof
from cilogic.logic.formulas import Not
from cilogic.provers import credal, models
from cilogic.provers.credal import interval_question, relaxation
from cilogic.provers.problem import GaveUp
from cilogic.syntax.parser import parse_formula, parse_term
from cilogic.syntax.printer import show
from tests.credal.networks import Intervals, chain, random_graph

TINY = Fraction(1, 10**9)
COLLIDER, FORK, TRIANGLE = [(), (), (0, 1)], [(), (0,), (0,)], [(), (0,), (0, 1)]
SHAPES = [
    (random_graph(4, 1), None),
    (random_graph(4, 2), None),
    (chain(5), None),
    ([(), (0,), (0,), (1, 2)], None),
    (COLLIDER, [3, 2, 2]),
    (TRIANGLE, [2, 2, 2]),
    (chain(3), [2, 3, 2]),
    (FORK, [2, 3, 2]),
    (chain(3), [2, 2, 3]),
    ([(), (), (1,)], [2, 4, 2]),
]


def ends(term, premises, variables=()):
    question = read_question(term, parse_term, premises, variables, None, "credal")
    found = [credal.bound(question.problem(60), question.subject, upper) for upper in (False, True)]
    for end in found:
        if getattr(end, "model", None):
            models.confirmed(end.model, question.context, question.subject)
            assert models.value(end.model, question.subject) == end.witnessed
    return found


def decide(goal, premises, variables=()):
    """`proved`, `refuted` with a confirmed model, or `unknown`."""
    question = read_question(goal, parse_formula, premises, variables, None, "credal")
    answer = credal.decide(question.problem(60), question.subject)
    if isinstance(answer, Proof):
        assert answer.goal == question.subject
        return "proved"
    if isinstance(answer, GaveUp):
        return "unknown"
    models.confirmed(answer, question.context, question.subject, Not(question.subject))
    return "refuted"


def instance(seed):
    random = Random(seed)
    parents, sizes = SHAPES[seed % len(SHAPES)]
    network = Intervals(parents, seed, sizes, random.choice([10, 40, 90]), extremes=0.3 * (seed % 3 == 0))
    last = len(parents) - 1
    asked, *others = random.sample(range(last), random.randint(1, 2))
    values = {node: random.randrange(size) for node, size in enumerate(network.sizes)}
    return network, {asked: values[asked]}, {node: values[node] for node in (*others[: seed % 2], last)}


@pytest.mark.parametrize("seed", range(50))
def test_bounds_equal_vertex_enumeration(seed):
    network, event, given = instance(seed)
    term, stated = network.term(event, given), (network.premises(), network.variables())
    found, expected = ends(term, *stated), network.enumerated(event, given)
    if expected is None:
        assert [show(proof.goal) for proof in found] == [f"P({network.event(given)}) = 0"] * 2
        return
    assert tuple(end.value for end in found) == tuple(end.witnessed for end in found) == expected
    assert all(end.tight for end in found)
    assert decide(f"{term} >= {expected[0] + TINY}", *stated) == "refuted"
    assert decide(f"{term} <= {expected[1] - TINY}", *stated) == "refuted"
    assert decide(f"{expected[0]} <= {term} <= {expected[1]}", *stated) == "proved"
    if seed < 10:
        assert all(strict_proof(end.proof).context.strict for end in found)


@pytest.mark.parametrize("seed", range(10))
def test_the_case_splits_find_what_the_local_search_misses(seed, monkeypatch):
    monkeypatch.setattr("cilogic.provers.credal.points.Point.lowered", lambda *_: None)
    monkeypatch.setattr(interval_question, "_RESTARTS", 0)
    network, event, given = instance(3 * seed + 1)
    found = ends(network.term(event, given), network.premises(), network.variables())
    assert tuple(end.value for end in found) == network.enumerated(event, given)


@pytest.mark.parametrize("seed", range(10))
def test_past_the_budget_the_bounds_enclose_the_range(seed, monkeypatch):
    monkeypatch.setattr(interval_question, "_TERMS_PER_SECOND", 0)
    monkeypatch.setattr(relaxation, "WIDEST", 3 if seed % 2 else 128)
    network, event, given = instance(3 * seed + 1)
    lower, upper = ends(network.term(event, given), network.premises(), network.variables())
    least, greatest = network.enumerated(event, given)
    assert 0 <= lower.value <= least <= lower.witnessed
    assert upper.witnessed <= greatest <= upper.value <= 1
    assert [end.tight for end in (lower, upper)] == [end.value == end.witnessed for end in (lower, upper)]


@pytest.mark.parametrize("parents", [chain(10), random_graph(6, 3), random_graph(6, 4, window=3)])
def test_the_targets_are_tight_with_short_proofs(parents):
    found = ends(f"P(X0 | X{len(parents) - 1})", Intervals(parents, 7, width=40).premises())
    assert all(end.tight and end.value == end.witnessed and len(end.proof.steps) < 1500 for end in found)


def test_a_barren_node_is_not_in_the_proof():
    for end in ends("P(X0 | X2)", Intervals(chain(6), 1).premises()):
        assert not any(f"P(X{node}" in show(premise) for premise in end.proof.premises_used for node in (3, 4, 5))


PAIR = ["I(A, B)", "0.4 <= P(A) <= 0.5", "0.4 <= P(B) <= 0.5"]


@pytest.mark.parametrize(
    ("goal", "verdict"),
    [
        ("P(A <-> B) > 0.499", "proved"),
        ("P(A <-> B) > 0.5", "refuted"),
        ("P(A <-> B) < 0.52", "refuted"),
        ("P(A <-> B) != 0.53", "proved"),
        ("P(A <-> B) != 0.5123", "refuted"),
        ("P(A <-> B) = 0.505", "refuted"),
        ("~(P(A <-> B) < 0.5)", "proved"),
        ("P(A) > 0.45 -> P(A <-> B) >= 0.5", "proved"),
        ("P(A <-> B) <= 0.52 & I(B, A)", "proved"),
        ("P(A <-> B) <= 0.51 or P(A) >= 0.6", "refuted"),
        ("2*P(A & B) + 0.5 >= P(A) + P(B)", "proved"),
        ("P(A & ~A) = 0", "proved"),
        ("false", "refuted"),
    ],
)
def test_goals(goal, verdict):
    assert decide(goal, PAIR) == verdict


def test_rows_may_be_written_in_any_way():
    premises = ["I(A, B)", "0.5 <= P(~A)", "P(~A | true) <= 0.6", "P(B) >= 0.1", "P(B) >= 0.4", "0.5 >= P(B)"]
    assert [end.value for end in ends("P(A <-> B)", premises)] == [Fraction(1, 2), Fraction(13, 25)]


def test_a_missing_row_is_unconstrained():
    premises = ["I(C, A | B)", "P(A) = 0.5", "P(B | A) = 1", "P(C | B) = 0.8", "P(C | ~B) = 0.2"]
    assert [end.value for end in ends("P(A | C)", premises)] == [Fraction(1, 2), Fraction(4, 5)]


def test_without_the_markov_statements_there_is_no_network():
    assert all(isinstance(end, GaveUp) for end in ends("P(A <-> B)", [*PAIR[1:], "I(A, B | C)"]))


def test_a_further_premise_spoils_the_vertex_but_not_the_proof():
    lower, upper = ends("P(A & B)", ["I(A, B)", "P(A) >= 0", "P(B) >= 0", "P(A) + P(B) = 1"])
    assert (lower.value, upper.value) == (0, 1)
    assert not upper.tight
    assert upper.witnessed in (None, Fraction(1, 4))
    assert decide("P(A & B) <= 1/4", ["I(A, B)", "P(A) >= 0", "P(B) >= 0", "P(A) + P(B) = 1"]) == "unknown"


def test_an_open_interval_is_bounded_as_the_closed_one():
    lower, upper = ends("P(A <-> B)", ["I(A, B)", "0.4 < P(A) < 0.5", "0.4 < P(B) < 0.5"])
    assert (lower.value, upper.value) == (Fraction(1, 2), Fraction(13, 25))
    assert 0 < upper.value - upper.witnessed < Fraction(1, 1000)
    assert not upper.tight


def test_a_row_that_nothing_fits():
    clash = ["P(C | A & B) >= 0.7", "P(C | A & B) <= 0.3"]
    assert decide("false", [*PAIR, *clash]) == "proved"
    assert decide("false", ["I(A, B)", "P(A) <= 0.5", "P(B) <= 0.5", *clash]) == "refuted"


def test_a_premise_that_the_network_contradicts():
    assert decide("false", [*PAIR, "P(A <-> B) >= 0.53"]) == "proved"
    assert decide("false", [*PAIR, "P(A <-> B) >= 0.515"]) == "refuted"


@pytest.mark.parametrize(("bound", "verdict"), [("< 0.47", "proved"), ("<= 0.47", "proved"), ("<= 0.48", "refuted")])
def test_a_bound_against_the_arrows(bound, verdict):
    rows = ["0.7 <= P(B | A) <= 0.9", "0.1 <= P(B | ~A) <= 0.3", "0.7 <= P(C | B) <= 0.9", "0.1 <= P(C | ~B) <= 0.3"]
    assert decide("false", ["0.4 <= P(A) <= 0.6", *rows, "I(C, A | B)", f"P(A | C) {bound}"]) == verdict
