"""The scheduler trusts no prover, and a search that is cut short says so."""

from dataclasses import replace
from fractions import Fraction

import pytest

import cilogic
from cilogic.errors import InternalError, LimitError
from cilogic.kernel import Context, Proof, Step, check
from cilogic.logic.formulas import FALSE, Parameter
from cilogic.logic.measure import Measure
from cilogic.logic.variables import Variable
from cilogic.provers import linear, polynomial
from cilogic.provers.models.sampled_measures import sample_models
from cilogic.provers.problem import OUT_OF_TIME, Cause, GaveUp, Problem
from cilogic.provers.schedule import decide
from cilogic.structures.crosscheck import holds
from cilogic.syntax.parser import parse_formula, parse_term
from cilogic.systems import system
from tests.prove.problems import listed

honest_decide, honest_bound = linear.decide, linear.bound
CERTAIN = Measure((Variable("A"),), ((0,),), (Fraction(1),))


def context(premises, name="poly"):
    return Context(system(name), tuple(map(parse_formula, listed(premises))))


def proof_of(goal):
    return honest_decide(Problem(context("")), parse_formula(goal))


@pytest.mark.parametrize(
    ("faulty", "code"),
    [
        (lambda problem, goal, lemmas: CERTAIN, "model-rejected"),
        (lambda problem, goal, lemmas: honest_decide(problem, parse_formula("P(A) >= 0")), "wrong-goal"),
    ],
)
def test_a_wrong_answer_is_an_internal_error(monkeypatch, faulty, code):
    monkeypatch.setattr(linear, "decide", faulty)
    with pytest.raises(InternalError) as caught:
        cilogic.prove("P(A) <= 0.1", ["P(A) = 0.5"])
    assert caught.value.code == code


def test_a_proof_from_other_premises_is_an_internal_error(monkeypatch):
    monkeypatch.setattr(polynomial, "decide", lambda problem, goal: honest_decide(problem.assuming(FALSE), FALSE))
    with pytest.raises(InternalError) as caught:
        cilogic.prove("P(A)*P(A) <= 0.1")
    assert caught.value.code == "wrong-premises"


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"proof": proof_of("P(B) >= 0")}, "wrong-goal"),
        ({"term": parse_term("P(B)"), "proof": None}, "wrong-goal"),
        ({"model": CERTAIN}, "model-rejected"),
    ],
)
def test_a_wrong_bound_is_an_internal_error(monkeypatch, change, code):
    monkeypatch.setattr(linear, "bound", lambda *asked: replace(honest_bound(*asked), **change))
    with pytest.raises(InternalError) as caught:
        cilogic.bounds("P(A)", ["P(A) = 0.5"])
    assert caught.value.code == code


@pytest.mark.parametrize(
    ("error", "reason"),
    [(MemoryError(), "out of memory"), (LimitError("timeout", "the search ran out of time after 1 s"), "out of time")],
)
def test_a_search_that_is_cut_short_keeps_the_bounds_so_far(monkeypatch, command, error, reason):
    def lower_only(problem, term, upper, lemmas):
        if upper:
            raise error
        return honest_bound(problem, term, upper, lemmas)

    monkeypatch.setattr(linear, "bound", lower_only)
    run = command("bounds", "P(B)", "-a", "P(A & B) = 0.3", "-o", "kept.cil", "--json")
    assert (run.status, run.json["verdict"], run.json["tight"]) == (3, "unknown", False)
    assert (run.json["lower"], run.json["upper"]) == ("3/10", None) and reason in run.json["reason"]
    assert command("check", "kept.cil").status == 0


def test_unsettled_consistency_is_said_plainly(monkeypatch):
    def proofs_only(problem, goal, lemmas):
        answer = honest_decide(problem, goal)
        return answer if isinstance(answer, Proof) else GaveUp(Cause.TIME, "the search ran out of time")

    monkeypatch.setattr(linear, "decide", proofs_only)
    result = cilogic.prove("P(A) >= 0.2", ["P(A) = 0.5"])
    assert result.to_json()["consistent"] is None and "not settled whether the premises are consistent" in str(result)
    monkeypatch.setattr(linear, "bound", lambda *asked: replace(honest_bound(*asked), model=None))
    result = cilogic.bounds("P(A | B)", ["P(A | B) = 0.5"])
    assert result.verdict == "unknown" and "may hold vacuously" in str(result)


def test_decide_keeps_to_the_system_of_its_problem():
    goal = parse_formula("I(A, B | C)")
    assert isinstance(decide(Problem(context("I(A, {B, C})", "bn")), goal), GaveUp)
    asked = context("I(A, {B, C})", "poly+modal")
    assert decide(Problem(asked), goal).context == asked


@pytest.mark.parametrize(
    "premises",
    [
        "",
        "P(A) = 0.7; P(A -> B) = 0.9",
        "I(A, B | C); I(A, C)",
        "I(A, B); P(A) = 0.3; P(B) >= 0.2",
        "A & ~B; P(A | B) > 0.5 or P(C) = 1",
        "P(B | A) > P(B)",
    ],
)
def test_sampled_models_are_varied_and_some_have_zeros(premises):
    asked, letters = context(premises), [Variable(name) for name in "ABCD"]
    models = sample_models(asked, 8, 1, letters)
    assert all(holds(model, premise) for model in models for premise in asked.premises)
    assert len(models) >= 6 and all(set(model.variables) == set(letters) for model in models)
    possible = {sum(weight != 0 for weight in model.weights) for model in models}
    assert len(possible) > 1 and min(possible) < 16


def test_sampled_models_give_values_to_free_parameters():
    assert len({model.parameters["t"] for model in sample_models(context(""), 8, 0, [Parameter("t")])}) > 1


def test_inconsistent_premises_have_no_samples():
    assert sample_models(context("P(A) > 1"), 8, 0) == []


def test_a_step_that_the_kernel_rejects_is_no_verdict(monkeypatch, command):
    monkeypatch.setattr(
        linear, "decide", lambda problem, goal, lemmas: check(problem.context, goal, [Step(goal, "QU1")])
    )
    run = command("sat", "-a", "P(A) = 0.5", "--json")
    assert (run.status, run.json["errors"][0]["code"]) == (4, "prover-rejected")


def test_a_prover_without_its_library_gives_up_and_says_so(monkeypatch):
    monkeypatch.setattr(polynomial, "decide", lambda problem, goal: __import__("absent_solver"))
    answer = decide(Problem(context("")), parse_formula("P(A)*P(~A) <= 1/4"))
    assert answer.kind is Cause.LIBRARY and "`absent_solver`" in answer.reason
    assert cilogic.prove("P(A) <= 1").verdict == "proved"


def test_a_prover_that_ran_out_of_time_gets_a_second_turn(monkeypatch):
    answers = iter([lambda *asked: OUT_OF_TIME, honest_decide])
    monkeypatch.setattr(linear, "decide", lambda *asked: next(answers)(*asked))
    assert isinstance(decide(Problem(context("")), parse_formula("P(A) <= 1")), Proof)
