"""Premises that amount to a Bayesian network: solve it as one, then derive each member of Ax(B) that was used."""

from __future__ import annotations

from dataclasses import replace

from cilogic.elaborate.tables import without_tables
from cilogic.elaborate.tactics import Tactics, needed_steps
from cilogic.errors import InternalError
from cilogic.kernel import Proof
from cilogic.logic.formulas import Formula, Independence, Term
from cilogic.logic.readings import conditional, values_of
from cilogic.provers import linear
from cilogic.provers.bound import Bound
from cilogic.provers.models import Model
from cilogic.provers.networks import given_network
from cilogic.provers.networks.recognition import Recognised, recognise
from cilogic.provers.problem import NOT_MINE, GaveUp, Problem, Prover


def decide(problem: Problem, goal: Formula, others: Prover) -> Proof | Model | GaveUp:
    if not (found := _as_network(problem)):
        return NOT_MINE
    answer = given_network.decide(found[1], goal, others)
    if isinstance(answer, Proof):
        return _from_premises(problem, found[0], answer) or NOT_MINE
    return answer


def bound(problem: Problem, term: Term, upper: bool, others: Prover) -> Bound | Proof | GaveUp:
    if not (found := _as_network(problem)):
        return NOT_MINE
    answer = given_network.bound(found[1], term, upper, others)
    if isinstance(answer, Proof):
        return _from_premises(problem, found[0], answer) or NOT_MINE
    if isinstance(answer, GaveUp):
        return answer
    proof = answer.proof and _from_premises(problem, found[0], answer.proof)
    return Bound(term, upper, model=answer.model) if answer.proof and not proof else replace(answer, proof=proof)


def _as_network(problem: Problem) -> tuple[Recognised, Problem] | None:
    recognised = recognise(problem, sharp=True)
    network = recognised and recognised.network()
    if not recognised or not network:
        return None
    return recognised, replace(problem, context=replace(problem.context, premises=recognised.others, network=network))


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
        statement, rule, cited, multipliers, note = steps[line]
        if line in afresh:
            lines[line] = afresh[line](tactics)
        elif rule == "Premise":
            lines[line] = recognised.facts[statement](tactics)  # type: ignore[index]
        elif rule == "Ax":
            lines[line] = _entry(problem, tactics, recognised, statement)  # type: ignore[arg-type]
        else:
            lines[line] = tactics.add(
                statement, rule, *map(lines.__getitem__, cited), multipliers=multipliers, note=note
            )
    return tactics.conclude(proof.goal, lines[len(steps) - 1])


def _entry(problem: Problem, tactics: Tactics, recognised: Recognised, axiom: Formula) -> int:
    """An entry of a table, from the premises about its row."""
    if axiom in recognised.facts:
        return recognised.facts[axiom](tactics)
    claim = conditional(axiom)
    event, given = (values_of(claim.likelihood.event), values_of(claim.likelihood.given)) if claim else ([], [])
    family, values = recognised.families[(event or [])[0][0]], dict(given or ())
    row = [bound.formula for bound in family.bounds[tuple(values[parent] for parent in family.parents)]]
    proof = linear.decide(problem.with_premises(row), axiom)
    problem.deadline.check()
    if not isinstance(proof, Proof):
        raise InternalError("lost-entry", "an entry of a recognised network does not follow from its row")
    return tactics.include(proof, {fact: recognised.facts[fact](tactics) for fact in proof.premises_used})
