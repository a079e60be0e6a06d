"""What the answers look like: short proofs, small models, and what happens at the limits."""

from fractions import Fraction
from functools import reduce

import pytest

from cilogic.elaborate.strict import strict_proof
from cilogic.elaborate.tactics import Tactics
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import FALSE, And, Comparison, Iff, Likelihood, Or, literal, number, total
from cilogic.provers.linear import bound, columns, decide, is_linear
from cilogic.provers.linear.certificates import write_clause
from cilogic.provers.linear.theory import LinearTheory
from cilogic.provers.problem import Cause, GaveUp, Problem
from cilogic.solvers import lp
from cilogic.solvers.deadline import Deadline
from cilogic.structures.crosscheck import holds, value
from cilogic.syntax.parser import parse_formula, parse_term
from cilogic.systems import system
from tests.linear.instances import chain, check_by_z3, clauses, letters, problem

PAGE = 35
MONTY_HALL = "P(C1)=1/3; P(C2)=1/3; P(C3)=1/3; P(C1 or C2 or C3)=1; P(O|C1)=1/2; P(O|C2)=1; P(O|C3)=0"


def ends(premises, term):
    term = parse_term(term) if isinstance(term, str) else term
    return [bound(problem(premises), term, upper) for upper in (False, True)]


@pytest.mark.parametrize(
    ("goal", "lines"),
    [
        ("P(A & B) <= P(A)", 3),
        ("P(~A) = 1 - P(A)", 7),
        ("P(A or B) = P(A) + P(B) - P(A & B)", 10),
        ("P(A or B or C) <= P(A) + P(B) + P(C)", 14),
        ("P(A or B or C) >= P(A) + P(B) + P(C) - P(A & B) - P(A & C) - P(B & C)", 18),
    ],
)
def test_textbook_facts_have_short_proofs(goal, lines):
    proof = decide(problem(""), parse_formula(goal))
    assert len(proof.steps) <= lines
    assert strict_proof(proof).goal == parse_formula(goal)


@pytest.mark.parametrize(
    ("premises", "term", "lower", "upper"),
    [
        ("P(A)=0.7; P(B)=0.8", "P(A & B)", "1/2", "7/10"),
        ("P(A)=0.7; P(A -> B)=0.9", "P(B)", "3/5", "9/10"),
        ("P(A)=0.7; P(B|A)=0.9", "P(B)", "63/100", "93/100"),
        ("P(B|A)=0.9; P(C|A)=0.9", "P(C | A & B)", "8/9", "1"),
        ("P(C|A)=0.9; P(C|B)=0.9", "P(C | A or B)", "9/11", "18/19"),
        ("P(B|A)=0.99; P(C|B)=0.99", "P(C|A)", "0", "1"),
        ("P(B|A)=1; P(C|B)=1", "P(C|A)", "1", "1"),
        (MONTY_HALL, "P(C2|O)", "2/3", "2/3"),
        ("P(A|C)=0.25", "2*P(A|C) - P(B|C) + 1", "1/2", "3/2"),
        ("P(A)=0.2 or P(A)=0.6; P(B)=0.5", "P(A or B)", "1/2", "1"),
        ("", "3", "3", "3"),
    ],
)
def test_bounds_are_attained_and_fit_on_a_page(premises, term, lower, upper):
    for end, expected in zip(ends(premises, term), map(Fraction, (lower, upper)), strict=True):
        assert end.tight and end.value == expected == value(end.model, parse_term(term))
        assert len(end.proof.steps) <= PAGE
        assert strict_proof(end.proof).context.strict


def test_an_end_that_is_only_approached_has_a_strict_proof():
    lower, _ = ends("P(A) > 0.2", "P(A or B)")
    assert lower.tight and lower.witnessed > lower.value
    assert lower.proof.goal == parse_formula("P(A or B) > 0.2")


def test_the_proof_is_weak_where_the_condition_may_be_impossible():
    lower, _ = ends("P(B) = 0 or P(A|B) > 0.2", "P(A|B)")
    assert lower.tight and lower.witnessed > lower.value
    assert lower.proof.goal == parse_formula("P(A|B) >= 0.2")


@pytest.mark.parametrize(
    ("premises", "goal"), [("P(A|B)=0.3; P(A|B)=0.7", "P(B) = 0"), ("P(A)=0.3; P(A & B)=0.7", "false")]
)
def test_no_bound_without_a_possible_condition(premises, goal):
    assert [proof.goal for proof in ends(premises, "P(A|B)")] == [parse_formula(goal)] * 2


def test_a_countermodel_is_small():
    model = decide(problem("P(A|B) > 0.3; P(A|B) < 0.4"), parse_formula("P(A) > 0.5"))
    assert sorted(model.weights) == [Fraction(1, 3), Fraction(2, 3)]


def test_a_countermodel_keeps_the_conditions_that_can_be_possible():
    model = decide(problem("P(A|B)=0.3; P(A|B)=0.7; P(A|C)=1; P(A|D)=0"), parse_formula("P(A|E) > 0.5"))
    assert [holds(model, parse_formula(f"P({letter}) > 0")) for letter in "BCDE"] == [False, True, True, True]


def test_the_actual_world_may_have_no_weight():
    model = decide(problem("A; P(A) = 0"), FALSE)
    assert model.weights[model.actual] == 0 and holds(model, parse_formula("A & P(A) = 0"))


def test_a_bare_event_constrains_no_probability():
    assert not isinstance(decide(problem("A <-> B"), parse_formula("P(A) = P(B)")), Proof)


def test_only_the_conflicting_premises_are_used():
    noise = ";".join(f"P(N{index} or A) >= 0.5" for index in range(12))
    proof = decide(problem(f"{noise}; P(A) >= 0.6; P(C) > 0 or D; P(B) >= 0.6; P(A & B) < 0.2"), FALSE)
    assert proof.premises_used == problem("P(A) >= 0.6; P(B) >= 0.6; P(A & B) < 0.2").context.premises


def test_a_lemma_is_derived_only_if_it_is_used():
    premises = tuple(map(parse_formula, ("I(A, B)", "P(A) = 0.3", "P(B) = 0.5")))
    useful, idle = parse_formula("P(A|B) = 0.3"), parse_formula("P(C) >= 0")

    def derive(tactics):
        return tactics.add(useful, "IND", *[tactics.once(premise, "Premise") for premise in premises[:2]])

    lemmas = {useful: derive, idle: lambda _: pytest.fail("this lemma is not needed")}
    proof = decide(Problem(Context(system("bn"), premises)), parse_formula("P(A & B) <= 0.15"), lemmas)
    assert proof.premises_used == premises and "IND" in proof.rules_used


def test_an_independence_is_an_opaque_letter():
    goal = parse_formula("P(A) > 0")
    assert decide(problem("I(A, B); I(A, B) -> P(A) = 1"), goal).goal == goal
    assert not isinstance(decide(problem("I(B, A); I(A, B) -> P(A) = 1"), goal), Proof)


def test_certificates_serve_any_agent_and_opaque_leaves():
    comparisons = [parse_formula(text) for text in ("K1(K2(p) = 1 & q) > 0.5", "K1(K2(p) = 1) <= 0.5")]
    solver, tactics = LinearTheory(Deadline()), Tactics(Context(system("modal")))
    line = write_clause(tactics, solver.events, solver.solve(comparisons), {}, "1")
    assert tactics.formula(line) == parse_formula("K1(K2(p) = 1 & q) <= 0.5 or K1(K2(p) = 1) > 0.5")


@pytest.mark.parametrize("text", ["P(A)*P(B) = 0.1", "P(A|B) > P(A)", "K1(A) = 1", "P(P(A) = 1) = 1", "[A] B"])
def test_other_formulas_are_declined(text):
    assert not is_linear(parse_formula(text))
    assert decide(problem(text), FALSE) == bound(problem(text), parse_term("P(A)"), True)
    assert decide(problem(text), FALSE) == GaveUp(Cause.INCOMPLETE, "not every formula is linear")


def test_a_long_chain():
    premises, term = chain(60, conditional=True)
    end = bound(problem(premises), term, upper=False)
    assert end.value == value(end.model, term) == reduce(lambda rest, each: rest * each.right.value, premises, 1)
    assert all(holds(end.model, premise) for premise in premises)
    assert check_by_z3(end.proof).premises_used == tuple(premises)


def test_a_bound_too_small_for_floats_needs_no_exact_pivoting(monkeypatch):
    monkeypatch.setattr(lp, "Simplex", lambda *_: pytest.fail("refinement did not reach the optimum"))
    monkeypatch.setattr(lp, "_MAX_UNGUIDED_WORK", 0)
    premises = ";".join(["P(X0) = 1", *[f"P(X{index + 1} | X{index}) >= 0.1" for index in range(35)]])
    assert bound(problem(premises), parse_term("P(X35)"), upper=False).value == Fraction(1, 10**35)


@pytest.mark.parametrize("join", [And, Iff])
def test_an_event_of_many_letters(join):
    events = [literal(variable) for variable in letters(24)]
    premises = [Comparison(Likelihood(event), "=", number(Fraction(99, 100))) for event in events]
    end = bound(problem(premises), Likelihood(reduce(join, events)), upper=False)
    assert end.value == Fraction(76, 100) and end.tight and len(end.proof.steps) < 400


def test_dense_premises_have_an_exact_model():
    premises, _ = clauses(30, 60, seed=1)
    model = decide(problem(premises), FALSE)
    assert len(model.worlds) <= 61 and all(holds(model, premise) for premise in premises)


def test_a_bound_that_rests_on_many_dense_premises():
    premises, _ = clauses(14, 28, seed=1)
    term = total(Likelihood(literal(variable)) for variable in letters(14))
    end = bound(problem(premises), term, upper=False)
    assert end.value == value(end.model, term) and all(holds(end.model, premise) for premise in premises)
    assert len(check_by_z3(end.proof).premises_used) > 5


def test_a_goal_that_nearby_premises_settle_needs_no_model_of_the_rest(monkeypatch):
    monkeypatch.setattr(columns, "Columns", lambda *_: pytest.fail("the whole problem was solved"))
    premises, _ = clauses(100, 200, seed=1)
    goal = Comparison(Likelihood(premises[7].left.event.operands[0]), "<=", premises[7].right)
    assert len(decide(problem(premises), goal).premises_used) == 1


def test_with_no_time_a_goal_is_unknown_and_a_likelihood_has_its_trivial_bounds():
    assert "out of time" in decide(problem("P(A) = 0.3", 0), parse_formula("P(A) > 0")).reason
    for upper in (False, True):
        end = bound(problem("P(A) = 0.3", 0), parse_term("P(A|B)"), upper)
        assert (end.value, end.tight, end.model, end.proof.premises_used) == (upper, False, None, ())


def test_with_no_memory_the_nearby_bound_is_kept(monkeypatch):
    def exhaust(*_):
        raise MemoryError

    monkeypatch.setattr(columns, "Columns", exhaust)
    premises, term = clauses(100, 200, seed=2)
    end = bound(problem(premises), term, upper=False)
    assert end.value > 0 and end.proof.premises_used and not end.tight
    assert "memory" in decide(problem(premises), FALSE).reason


def test_a_proof_that_would_be_too_long_is_unknown(monkeypatch):
    monkeypatch.setattr("cilogic.elaborate.ledger.MAX_LAWS", 3)
    events = [literal(variable) for variable in letters(5)]
    goal = Comparison(Likelihood(Or(*events)), "<=", total(map(Likelihood, events)))
    assert "steps" in decide(problem(""), goal).reason
