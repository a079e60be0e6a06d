"""The prover for `poly`: Boolean combinations of polynomial comparisons, independences and events.

docs/polynomial.md has the method.
"""

from __future__ import annotations

from cilogic.errors import LimitError
from cilogic.kernel import Proof
from cilogic.logic.formulas import Formula, Term
from cilogic.logic.measure import Measure
from cilogic.provers.bound import Bound
from cilogic.provers.polynomial.deciding import settle
from cilogic.provers.problem import GaveUp, Problem

__all__ = ["bound", "decide"]


def decide(problem: Problem, goal: Formula) -> Proof | Measure | GaveUp:
    """A proof of the goal, or a model of the premises in which it fails."""
    try:
        return settle(problem.context, goal, problem.deadline)
    except LimitError as error:
        return GaveUp.at(error)


def bound(problem: Problem, term: Term, upper: bool) -> Bound | Proof | GaveUp:
    """One end of the term's range, or a proof of `false` or that a condition or divisor of the term is 0."""
    from cilogic.provers.polynomial.bounds import Bisection  # it needs Z3, which many proofs do not

    return Bisection(problem, term, upper).run()
