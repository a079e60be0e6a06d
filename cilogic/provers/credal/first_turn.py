"""A first turn on small problems. A proof is kept only if IND could not take the place of its PROD steps.

Otherwise the provers of weaker systems get their turn, and their proofs are shorter.
"""

from __future__ import annotations

from dataclasses import replace

from cilogic.kernel import Proof
from cilogic.logic.formulas import Formula, Term, independence
from cilogic.logic.traversal import likelihoods_in, variables_of
from cilogic.provers import credal
from cilogic.provers.bound import Bound
from cilogic.provers.models import Model
from cilogic.provers.networks.recognition import recognise
from cilogic.provers.problem import NOT_MINE, GaveUp, Problem


def decide(problem: Problem, goal: Formula) -> Proof | Model | GaveUp:
    if not _suits(problem, goal):
        return NOT_MINE
    answer = credal.decide(problem, goal)
    return NOT_MINE if isinstance(answer, Proof) and not _needs_products(answer) else answer


def bound(problem: Problem, term: Term, upper: bool) -> Bound | GaveUp:
    end = _suits(problem, term) and credal.bound(problem, term, upper)
    if not isinstance(end, Bound):
        return NOT_MINE
    if end.proof and _needs_products(end.proof):
        return replace(end, final=False)  # this turn is short
    return Bound(term, upper, model=end.model)


def _suits(problem: Problem, subject: Formula | Term) -> bool:
    """Not if a node has no rows or a part of a condition is irrelevant: IND is made for those."""
    found = recognise(problem, variables_of(subject))
    if found is None or not all(family.bounds for family in found.families.values()):
        return False
    for term in likelihoods_in(subject):
        if term.given is not None:
            event, given = variables_of(term.event), set(variables_of(term.given))
            if any(found.separation(independence(event, [each], given - {each})) for each in given):
                return False
    return True


def _needs_products(proof: Proof) -> bool:
    """IND gives the product of a row's bound with an instance of QU1."""
    products = [step for step in proof.steps if step.rule == "PROD"]
    return any(not step.cited or proof.steps[step.cited[-1]].rule != "QU1" for step in products)
