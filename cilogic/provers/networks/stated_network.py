"""Premises that amount to a Bayesian network: solve it as one, then derive each member of Ax(B) that was used."""

from __future__ import annotations

from dataclasses import replace
from typing import cast

from cilogic.elaborate.tables import without_tables
from cilogic.elaborate.tactics import Tactics, needed_steps
from cilogic.errors import InternalError
from cilogic.kernel import Proof
from cilogic.logic.formulas import Formula, Independence, Term
from cilogic.provers import linear
from cilogic.provers.bound import Bound
from cilogic.provers.networks import given_network
from cilogic.provers.networks.recognition import Recognised, recognise
from cilogic.provers.networks.stated_tables import read_entry
from cilogic.provers.problem import NOT_MINE, Answer, GaveUp, Problem, Prover


def decide(problem: Problem, goal: Formula, others: Prover) -> Answer:
    if not (recognised := recognise(problem, sharp=True)):
        return NOT_MINE
    answer = given_network.decide(_as_network(problem, recognised), goal, others)
    if isinstance(answer, Proof):
        return _from_premises(problem, recognised, answer) or NOT_MINE
    return answer


def bound(problem: Problem, term: Term, upper: bool, others: Prover) -> Bound | Proof | GaveUp:
    if not (recognised := recognise(problem, sharp=True)):
        return NOT_MINE
    answer = given_network.bound(_as_network(problem, recognised), term, upper, others)
    if isinstance(answer, Proof):
        return _from_premises(problem, recognised, answer) or NOT_MINE
    if isinstance(answer, GaveUp):
        return answer
    proof = answer.proof and _from_premises(problem, recognised, answer.proof)
    return Bound(term, upper, model=answer.model) if answer.proof and not proof else replace(answer, proof=proof)


def _as_network(problem: Problem, recognised: Recognised) -> Problem:
    return replace(problem, context=replace(problem.context, premises=recognised.others, network=recognised.network()))


def _from_premises(problem: Problem, recognised: Recognised, proof: Proof) -> Proof | None:
    """None if an independence that the proof needs is not derivable in the system."""
    steps = needed_steps(without_tables(proof).steps)
    # An independence is derived afresh where it is used, which skips the Markov axiom that it was cut from.
    used = {line for step in steps if not isinstance(step.statement, Independence) for line in step.cited}
    afresh, needed = {}, used | {len(steps) - 1}
    for line in reversed(range(len(steps))):
        statement, rule, cited = steps[line][:3]
        if line in needed and isinstance(statement, Independence):
            if justify := recognised.separation(statement):
                afresh[line] = justify
            elif rule == "Ax":
                return None
            else:
                needed.update(cited)
    tactics, lines = Tactics(problem.context), {}
    for line in sorted(needed):
        problem.deadline.check()
        step = steps[line]
        if line in afresh:
            lines[line] = afresh[line](tactics)
        elif step.rule in ("Premise", "Ax"):
            lines[line] = _from_row(problem, tactics, recognised, cast("Formula", step.statement))
        else:
            lines[line] = tactics.repeat(step, map(lines.__getitem__, step.cited))
    return tactics.conclude(proof.goal, lines[len(steps) - 1])


def _from_row(problem: Problem, tactics: Tactics, recognised: Recognised, formula: Formula) -> int:
    """A conjunct of a premise as it stands, or an entry of a table from the premises about its row."""
    if formula in recognised.facts:
        return recognised.facts[formula](tactics)
    if entry := read_entry(formula):
        family = recognised.families[entry.variable]
        row = [stated.formula for stated in family.bounds[family.row_of(entry)]]
        proof = linear.decide(problem.with_premises(row), formula)
        if isinstance(proof, Proof):
            return tactics.include(proof, {fact: recognised.facts[fact](tactics) for fact in proof.premises_used})
    problem.deadline.check()
    raise InternalError("lost-entry", "an entry of a recognised network does not follow from its row")
