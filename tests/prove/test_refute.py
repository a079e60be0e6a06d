"""The loop that the theories share, and the proofs that it writes."""

from random import Random

import pytest

import cilogic
from cilogic.elaborate.premises import stated_facts
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import Not, disjunction, negation
from cilogic.provers import modal
from cilogic.provers.problem import Problem
from cilogic.provers.refute import ClauseWriter, Conflict, NewLemmas, Refutation, Refuter
from cilogic.solvers.deadline import Deadline
from cilogic.syntax.parser import parse_formula as read
from cilogic.systems import system
from tests.modal.formulas import Formulas

NONNEGATIVE = read("P(A) >= 0")


class Absurd(Conflict):
    def __init__(self, comparisons):
        self.comparisons = comparisons

    def write(self, writer, known):
        denied = [negation(each) for each in self.comparisons if each not in known]
        return writer.add(disjunction(denied), "Ineq", *known.values())


class Strict:
    """It asks for QU1 once, and then calls every choice absurd."""

    def __init__(self):
        self.choices = []

    def settle(self, literals):
        self.choices.append(literals)
        if NONNEGATIVE in literals:
            return Absurd(literals)
        return NewLemmas({NONNEGATIVE: lambda tactics: tactics.nonnegative(read("A"))})


def test_a_new_theory_needs_only_to_settle_literals():
    premises = (read("P(B) = P(A) + 1 or P(B) = P(A) + 2"),)
    goal, theory, refuter = read("P(B) > 0"), Strict(), Refuter(Deadline())
    refutation = refuter.find(theory, [Not(goal), *premises])
    assert isinstance(refutation, Refutation) and list(refutation.lemmas) == [NONNEGATIVE]
    assert len(theory.choices) == 3 and len(refutation.conflicts) == 2
    proof = ClauseWriter(Context(system("meas"), premises), goal, Deadline()).prove(refutation, stated_facts(premises))
    assert proof.goal == goal and proof.premises_used == premises
    assert [step.rule for step in proof.steps] == ["Ineq", "Ineq", "Premise", "QU1", "Prop"]
    refuter.find(theory, [Not(goal), *premises, NONNEGATIVE])
    assert len(theory.choices) == 3


def test_a_premise_never_stands_in_for_an_axiom():
    writer = ClauseWriter(Context(system("meas"), (NONNEGATIVE,)), NONNEGATIVE, Deadline())
    assert not writer.is_theorem(writer.once(NONNEGATIVE, "Premise"))
    assert writer.is_theorem(writer.nonnegative(read("A")))


@pytest.mark.parametrize(
    ("goal", "premises"),
    [
        ("K1(p) - K2(p) <= 1", []),
        ("K1(p) > 1/2", ["K1(p & q) = 3*K2(q) + 1/2", "K2(q & r) > 0"]),
        ("K1(K1(p) + K2(p) > 2) = 0", []),
    ],
)
def test_a_conflict_among_agents_carries_its_multipliers(goal, premises):
    proof = cilogic.prove(goal, premises).proofs["goal"]
    assert "Ineq" in proof.rules_used and not proof.used_solver


@pytest.mark.parametrize("name", ["modal", "knowledge"])
def test_every_sum_in_a_modal_proof_has_multipliers(name):
    sums = []
    for seed in range(15):
        goal, premises = Formulas(Random(seed), mixed=True).entailment(2)
        answer = modal.decide(Problem(Context(system(name), tuple(map(read, premises)))), read(goal))
        if isinstance(answer, Proof):
            sums += [step for step in answer.steps if step.rule == "Ineq"]
    assert len(sums) > 10 and all(step.multipliers for step in sums)
