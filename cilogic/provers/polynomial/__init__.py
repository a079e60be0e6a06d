"""The prover for `poly`: Boolean combinations of polynomial comparisons, independences and events.

docs/methods.md has the method.
"""

from __future__ import annotations

from cilogic.kernel import Proof
from cilogic.logic.formulas import Term
from cilogic.provers.bound import Bound
from cilogic.provers.polynomial.deciding import NESTED, decide
from cilogic.provers.problem import GaveUp, Problem
from cilogic.systems import is_nested

__all__ = ["bound", "decide"]


def bound(problem: Problem, term: Term, upper: bool) -> Bound | Proof | GaveUp:
    """One end of the term's range, or a proof of `false` or that a condition or divisor of the term is 0."""
    from cilogic.provers.polynomial.bounds import Bisection  # it needs Z3, which many proofs do not

    return NESTED if is_nested(term) else Bisection(problem, term, upper).run()
