"""Linear premises beside independences that form no network."""

from fractions import Fraction

import pytest

from cilogic.api.question import read_question
from cilogic.kernel import Proof
from cilogic.logic.formulas import FALSE
from cilogic.provers import linear, models
from cilogic.provers.polynomial import boxes, supports
from cilogic.syntax.parser import parse_formula, parse_term
from tests.credal.networks import cyclic

CYCLIC = [
    "0.1 <= P(Late) <= 0.2",
    "0.4 <= P(Rush) <= 0.5",
    "0.2 <= P(Late or Crash | Rush) <= 0.3",
    "0.5 <= P(Jam | Late & Crash) <= 0.6",
    "I(Jam, Rush | {Late, Crash, Horn})",
    "I(Horn, {Late, Rush} | {Crash, Jam})",
]


TERM = "P(Late & Crash & Jam & ~Horn & Rush)"


def bound(term, premises, upper=True):
    question = read_question(term, parse_term, premises, (), None, "poly")
    return supports.bound(question.problem(60), question.subject, upper)


def decide(goal, premises):
    question = read_question(goal, parse_formula, premises, (), None, "poly")
    return supports.decide(question.problem(60), question.subject), question


def test_two_letters_that_condition_each_other():
    premises = [*CYCLIC, "0.6 <= P(Horn <-> Jam | Crash) <= 0.9"]
    end = bound(TERM, premises)
    assert (end.value, end.witnessed) == (Fraction(9, 100), Fraction(9, 100))


def test_intersection_needs_no_floats(monkeypatch):
    monkeypatch.setattr(supports, "find_spec", lambda name: None)
    assert bound(TERM, [*CYCLIC, "0.6 <= P(Horn <-> Jam | Crash) <= 0.9"]).value == Fraction(9, 100)


def test_intersection_gives_nothing_if_the_letters_may_always_differ():
    question = read_question(TERM, parse_term, CYCLIC, (), None, "poly")
    problem = question.problem(60)
    lemmas = supports._Supports(problem).lemmas()
    assert lemmas
    assert linear.bound(problem, question.subject, True, lemmas).value == Fraction(3, 25)


def test_the_best_model_may_tie_two_letters():
    end = bound(TERM, CYCLIC)
    assert (end.value, end.witnessed) == (Fraction(3, 25), Fraction(3, 25))


def test_an_end_that_depends_on_a_conditional_which_no_premise_bounds():
    end = bound(*cyclic(1004))
    assert (end.value, end.witnessed) == (Fraction(11, 75), Fraction(11, 75))


def test_a_lower_end_of_a_conditional():
    end = bound("P(A or B | C)", ["I(A, B | C)", "P(A | C) + 2*P(B | C) >= 2", "P(B | C) <= 0.8"], upper=False)
    assert (end.value, end.witnessed) == (Fraction(7, 8), Fraction(7, 8))


def test_a_summit_between_the_vertices_is_exact():
    end = bound("P(A & B)", ["I(A, B)", "P(A) + 2*P(B) <= 1"])
    assert (end.value, end.witnessed) == (Fraction(1, 8), Fraction(1, 8))


def test_an_irrational_end_is_enclosed():
    """At the end, P(A) = P(B) = 1 - sqrt(1/2), so P(A & B) = 3/2 - sqrt(2)."""
    end = bound("P(A & B)", ["I(A, B)", "P(A or B) <= 1/2"])
    assert (Fraction(3, 2) - end.value) ** 2 < 2 < (Fraction(3, 2) - end.witnessed) ** 2
    assert end.value == Fraction("0.085787") < end.witnessed + 1e-6
    assert not end.tight


def test_variables_may_have_many_values():
    premises = ["I(V, A)", "P(V=a) + P(A) <= 1", "P(V=b) >= 0.6"]
    question = read_question("P(V=a & A)", parse_term, premises, ["V in {a, b, c}"], None, "poly")
    end = supports.bound(question.problem(60), question.subject, True)
    assert (end.value, end.witnessed) == (Fraction(6, 25), Fraction(6, 25))


@pytest.mark.parametrize("goal", ["{0} <= 11/75", "{0} < 0.147"])
def test_what_the_end_implies_is_proved(goal):
    term, premises = cyclic(1004)
    proof, question = decide(goal.format(term), premises)
    assert isinstance(proof, Proof)
    assert proof.goal == question.subject


def test_a_goal_may_be_any_linear_formula():
    proof, question = decide("8*P(A & B) <= 1 or P(A) = 0", ["I(A, B)", "P(A) + 2*P(B) <= 1"])
    assert proof.goal == question.subject


@pytest.mark.parametrize("goal", ["{0} < 11/75", "{0} <= 0.146666666666"])
def test_what_goes_past_the_end_is_refuted(goal):
    term, premises = cyclic(1004)
    model, question = decide(goal.format(term), premises)
    assert models.satisfies(model, question.problem(60).context.premises)
    assert not models.holds(model, question.subject)


@pytest.mark.parametrize("term", ["P(A)", "P(A | B)"])
def test_premises_that_only_their_independence_contradicts(term):
    premises = ["I(A, B)", "P(A) + 2*P(B) <= 1", "P(A & B) >= 0.13"]
    assert bound(term, premises).goal == decide("false", premises)[0].goal == FALSE


def test_numbers_too_large_for_floats_are_left_to_others():
    assert bound("P(A & B)", ["I(A, B)", f"{10**20}*P(A) + P(B) <= {10**19}"]).is_empty


def test_floats_that_close_every_box_prove_nothing(monkeypatch):
    leaf = boxes.Boxes._leaf
    monkeypatch.setattr(boxes.Boxes, "_leaf", lambda *arguments: leaf(*arguments)._replace(excess=0.0))
    end = bound("P(A & B)", ["I(A, B)", "P(A) + 2*P(B) <= 1"])
    assert (end.value, end.witnessed) == (None, Fraction(1, 8))
