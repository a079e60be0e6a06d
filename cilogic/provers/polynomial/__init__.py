"""The prover for `poly`: Boolean combinations of polynomial comparisons, independences and events.

docs/polynomial.md has the method. Past a limit of size or time the answer is GaveUp.
"""

from __future__ import annotations

from cilogic.errors import LimitError
from cilogic.kernel import Proof
from cilogic.logic.formulas import ZERO, Comparison, Formula, Term
from cilogic.logic.measure import Measure
from cilogic.provers.bound import Bound
from cilogic.provers.polynomial.deciding import quick_model, require_language, settle
from cilogic.provers.problem import GaveUp, Problem

__all__ = ["bound", "decide", "find_model"]


def decide(problem: Problem, goal: Formula) -> Proof | Measure | GaveUp:
    """A proof of the goal, or a model of the premises in which it fails."""
    try:
        return settle(problem.context, goal, problem.deadline)
    except LimitError as error:
        return GaveUp.at(error)


def find_model(problem: Problem, goal: Formula) -> Measure | None:
    """A model of the premises with small rational weights in which the goal fails, if a quick search finds one."""
    try:
        return quick_model(problem.context, goal, problem.deadline)
    except LimitError:
        return None


def bound(problem: Problem, term: Term, upper: bool) -> Bound | Proof | GaveUp:
    """One end of the term's range, or a proof of `false` or that a condition or divisor of the term is 0.

    `witnessed` is None if the term's value in the model is irrational.
    """
    from cilogic.provers.polynomial.bounds import Bounder

    bounder = None
    try:
        require_language(Comparison(term, "=", ZERO))
        bounder = Bounder(problem, term, upper)
        return bounder.run()
    except LimitError as error:
        return bounder.best if bounder and bounder.best.model else GaveUp.at(error)
