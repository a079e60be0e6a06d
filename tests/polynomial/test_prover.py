from collections import Counter
from fractions import Fraction
from random import Random

import pytest
import sympy

import cilogic
from cilogic.elaborate.strict import strict_proof
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import FALSE, Comparison, Not, number
from cilogic.logic.measure import Measure
from cilogic.logic.variables import Variable
from cilogic.provers import schedule
from cilogic.provers.polynomial import bound, decide
from cilogic.provers.polynomial.small_models import small_model
from cilogic.provers.problem import Problem
from cilogic.script.writer import script_text
from cilogic.solvers.deadline import Deadline
from cilogic.structures.crosscheck import holds, value
from cilogic.syntax.parser import parse_formula, parse_formula_or_term
from cilogic.syntax.vocabulary import Vocabulary
from cilogic.systems import system
from tests.polynomial.generate import random_formula, random_measure
from tests.polynomial.problems import PROBLEMS


def find_model(asked, goal):
    return small_model([*asked.context.premises, Not(goal)], asked.deadline)


def read(text):
    vocabulary = Vocabulary([Variable("V", "012")])
    vocabulary.closed = False
    vocabulary.declare_parameter("p")
    return parse_formula_or_term(text, vocabulary)


def problem(premises, seconds=60, name="poly"):
    formulas = tuple(read(text) for text in premises.split(";") if text)
    return Problem(Context(system(name), formulas), Deadline(seconds))


def refutes(model, asked, goal):
    return all(holds(model, premise) for premise in asked.context.premises) and not holds(model, goal)


def rechecks(proof):
    return cilogic.check(text=script_text({"found": strict_proof(proof)}), strict=True).verdict == "valid"


@pytest.mark.parametrize("name", PROBLEMS)
def test_classic_problem(name):
    premises, text, follows = PROBLEMS[name]
    asked, goal = problem(premises), read(text)
    answer = decide(asked, goal)
    if follows:
        assert isinstance(answer, Proof) and answer.goal == goal and rechecks(answer)
    else:
        assert isinstance(answer, Measure) and refutes(answer, asked, goal)


@pytest.mark.parametrize(("name", "lines"), [("bayes", 3), ("bayes, odds", 5), ("screened chain", 25)])
def test_short_proofs_that_need_no_solver(name, lines):
    premises, goal, _ = PROBLEMS[name]
    steps = decide(problem(premises), read(goal)).steps
    assert len(steps) <= lines and all(step.multipliers for step in steps if step.rule == "Poly")


@pytest.mark.parametrize(
    ("premises", "term", "expected"),
    [
        (PROBLEMS["irrational model"][0], "P(B & ~C)", (sympy.sqrt(17) - 3) / 8),
        ("I(A, B); P(A) = P(B); P(A & B) = 1/2", "P(A)", sympy.sqrt(2) / 2),
        ("p*p = 2; p < 0; P(A) = 2 + p", "P(A)", 2 - sympy.sqrt(2)),
        ("P(A)^3 = 1/5", "P(A)^6", Fraction(1, 25)),
    ],
)
def test_irrational_models_are_exact(premises, term, expected):
    asked = problem(premises)
    model = decide(asked, FALSE)
    assert refutes(model, asked, FALSE) and value(model, read(term)) == expected
    assert find_model(asked, FALSE) is None


def test_a_model_is_rational_where_equations_leave_room():
    asked = problem("I(A, B | C); I(C, D); P(A | C) = 0.37; P(B | C) > 0.91; P(C) = 0.113; P(D) > P(A); P(B) < 0.2")
    model = decide(asked, FALSE)
    assert refutes(model, asked, FALSE) and {type(weight) for weight in model.weights} == {Fraction}


def test_conditions_are_possible_in_a_small_model_if_they_can_be():
    model = find_model(problem("P(A | B) = 1/2; P(A | ~B) = 1/4"), FALSE)
    assert value(model, read("P(A | B)*P(A | ~B)")) == Fraction(1, 8)


@pytest.mark.parametrize("premises", ["A; P(A) = 0; P(B)*P(C) = 1/3", "V!=0 & ~D; P(V=0)*P(A) = 0.713; P(V=0) = 1"])
def test_a_bare_event_constrains_no_probability(premises):
    asked = problem(premises)
    model = decide(asked, FALSE)
    assert refutes(model, asked, FALSE) and model.weights[model.actual] == 0


def test_one_disjunct_may_prove_the_goal():
    assert rechecks(decide(problem(""), read("P(A | B) >= 0 or P(A)*P(B) < 1/3")))


def test_parameters_stand_for_any_number():
    asked = problem("P(A) = p; P(B | A) = p")
    assert rechecks(decide(asked, read("P(A & B) = p^2 & p <= 1")))
    assert refutes(decide(asked, goal := read("P(A & B) = p")), asked, goal)


def test_a_network_gives_premises():
    context = Context(system("poly"), network=cilogic.load_network("sprinkler"))
    first, second = [f"{variable.name}={variable.values[0]}" for variable in list(context.network.variables)[:2]]
    vocabulary = Vocabulary(network=context.network)
    assert schedule.decide(
        Problem(context), parse_formula(f"P({first})*P({second} | {first}) < 0.5", vocabulary)
    ).uses_network
    model = schedule.decide(Problem(context), FALSE)
    assert all(holds(model, axiom) for axiom in context.network.axioms())


def test_far_premises_do_not_stop_a_proof():
    premises = "; ".join(f"P(A{index} | A{index + 1}) > P(A{index})" for index in range(30))
    assert len(decide(problem(premises), read("P(A1 | A0) > P(A1)")).premises_used) == 1
    assert "4,096 worlds" in decide(problem(premises), read("P(A30 | A0) > P(A30)")).reason


@pytest.mark.parametrize(
    ("asked", "goal", "reason"),
    [
        (lambda: problem("", 0), "P(A)*P(B) <= 1", "ran out of time"),
        (lambda: problem("", name="credal"), "P(A)*P(B) <= 1", "no rule for polynomials"),
        (lambda: problem(""), "K1(A)*P(B) <= 1", "propositional formulas only"),
        (lambda: problem("P(P(A) > 0) = 1"), "P(A)*P(A) > 0", "propositional formulas only"),
    ],
)
def test_unknown(asked, goal, reason):
    assert reason in decide(asked(), read(goal)).reason


def test_random_problems_agree_with_random_models():
    random, counts, letters = Random(4), Counter(), ["A", "B", "C"]
    measures = [random_measure(random, list(map(Variable, letters))) for _ in range(40)]
    for _ in range(70):
        used = letters[: random.choice((2, 3))]
        asked = problem("; ".join(random_formula(random, used) for _ in range(random.randrange(4))), 10)
        answer = decide(asked, goal := read(random_formula(random, used)))
        counts[type(answer)] += 1
        if isinstance(answer, Measure):
            assert refutes(answer, asked, goal)
        elif isinstance(answer, Proof):
            assert rechecks(answer) and not any(refutes(measure, asked, goal) for measure in measures)
    assert counts[Proof] > 10 and counts[Measure] > 30


@pytest.mark.parametrize(
    ("premises", "text", "lower", "upper"),
    [
        ("I(A, B); P(A) + P(B) = 1", "P(A & B)", "0", "1/4"),
        ("I(A, B); P(A) in [0.4, 0.5]; P(B) in [0.4, 0.5]", "P(A <-> B)", "1/2", "13/25"),
        ("", "P(A & B) - P(A)*P(B)", "-1/4", "1/4"),
        ("P(E | H) = 0.9; P(E | ~H) in [0.1, 0.2]; P(H) in [0.01, 0.3]", "P(H | E) - P(H)", "77/2300", "1/2"),
        ("P(A) = 0.1 or P(A) = 0.7", "P(A)*P(~A)", "9/100", "21/100"),
        ("P(A) = p; P(A)*P(~A) >= 3/16", "p", "1/4", "3/4"),
    ],
)
def test_tight_bounds(premises, text, lower, upper):
    term = read(text)
    for relation, expected in ((">=", Fraction(lower)), ("<=", Fraction(upper))):
        asked = problem(premises)
        end = bound(asked, term, relation == "<=")
        assert end.tight and end.value == end.witnessed == value(end.model, term) == expected
        assert end.proof.goal == Comparison(term, relation, number(expected)) and refutes(end.model, asked, FALSE)


def test_an_end_that_is_only_approached_has_a_strict_proof():
    end = bound(problem("P(H | E) > P(H); P(H) = 0.3"), read("P(H | E)"), False)
    assert end.tight and end.proof.goal == read("P(H | E) > 0.3") and 0.3 < end.witnessed < 0.31


def test_an_irrational_end_is_enclosed():
    end = bound(problem("I(A, B); P(A) = P(B); P(A & B) <= 1/2"), read("P(A)"), True)
    assert not end.tight and end.witnessed**2 < Fraction(1, 2) < end.value**2
    assert end.value - end.witnessed <= Fraction(1, 10**6) and rechecks(end.proof)


def test_a_ratio_may_have_no_bound():
    end = bound(problem("P(A) >= 0.5"), read("P(B)/P(A & B)"), True)
    assert (end.value, end.proof, end.tight) == (None, None, True) and end.witnessed > 1000


@pytest.mark.parametrize(("premises", "proved"), [("P(A)*P(A) = 0", "P(A) = 0"), ("P(A)*P(B) > 1", "false")])
def test_a_term_with_no_value(premises, proved):
    assert bound(problem(premises), read("P(B | A)"), True).goal == read(proved)


def test_a_bound_is_found_when_the_numerical_search_has_no_time(monkeypatch):
    monkeypatch.setattr("cilogic.provers.polynomial.bounds._CLIMBING_SECONDS", 0)
    end = bound(problem("I(A, B); P(A) + P(B) = 1"), read("P(A & B)"), True)
    assert end.tight and end.value == Fraction(1, 4)
