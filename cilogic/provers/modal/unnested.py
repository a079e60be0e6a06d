"""A goal about P alone may follow from the premises that are about P alone, for which there are stronger provers."""

from __future__ import annotations

from cilogic.elaborate.premises import stated, transplant
from cilogic.kernel import Proof
from cilogic.logic.formulas import Formula
from cilogic.provers.problem import NOT_MINE, GaveUp, Problem, Prover
from cilogic.systems import is_nested


def decide(problem: Problem, goal: Formula, others: Prover) -> Proof | GaveUp:
    """A model of that part says nothing about the rest."""
    context = problem.context
    if not is_nested(goal):
        part = problem.with_premises([premise for premise in stated(context.premises) if not is_nested(premise)])
        if isinstance(proof := others.decide(part, goal), Proof):
            return transplant(proof, context)
    return NOT_MINE
