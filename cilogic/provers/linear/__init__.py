"""The complete prover for Boolean combinations of linear likelihood formulas. docs/methods.md has the method."""

from __future__ import annotations

from contextlib import suppress

from cilogic.elaborate.premises import Facts
from cilogic.errors import LimitError
from cilogic.kernel import Proof
from cilogic.logic import algebra
from cilogic.logic.formulas import ONE, Comparison, Formula, Not, Parameter, Term
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import walk
from cilogic.provers.bound import Bound
from cilogic.provers.linear.bounds import LinearClimbing
from cilogic.provers.linear.deciding import LinearSearch
from cilogic.provers.linear.nearby import nearby_search
from cilogic.provers.problem import EXHAUSTED, Cause, GaveUp, Problem
from cilogic.provers.refute import Refutation
from cilogic.solvers.deadline import Deadline
from cilogic.systems import is_nested

__all__ = ["bound", "decide", "is_linear"]

_SPARE_SECONDS = 1.0  # for the bound that needs no premise, however little time is left
_NOT_LINEAR = GaveUp(Cause.INCOMPLETE, "not every formula is linear")


def is_linear(formula: Formula) -> bool:
    """Whether the formula joins only events, independences, and linear comparisons of P over events."""
    nodes = list(walk(formula))
    if is_nested(formula) or any(isinstance(node, Parameter) for node in nodes):
        return False
    return all(algebra.linear(node) is not None for node in nodes if isinstance(node, Comparison))


def decide(problem: Problem, goal: Formula, lemmas: Facts | None = None) -> Proof | Measure | GaveUp:
    """A proof of the goal, or a model of the premises in which it fails. Independences count as opaque letters.

    Each lemma is a further true formula, with a function that derives it and is called only if it is used.
    """
    try:
        if not all(map(is_linear, (goal, *problem.context.premises, *(lemmas or ())))):
            return _NOT_LINEAR
        if near := nearby_search(problem, goal):
            with suppress(LimitError):
                if isinstance(refutation := near.find(Not(goal)), Refutation):
                    return near.prove(goal, refutation)
        search = LinearSearch(problem, problem.context.premises, lemmas)
        found = search.find(Not(goal))
        if isinstance(found, Refutation):
            return search.prove(goal, found)
        return search.polished(found, Not(goal))
    except EXHAUSTED as error:
        return GaveUp.at(error)


def bound(problem: Problem, term: Term, upper: bool, lemmas: Facts | None = None) -> Bound | Proof | GaveUp:
    """One end of the term's range, or a proof of `false` or that its condition has probability 0.

    An end that is only approached has a strict proof, unless the condition can be impossible: the strict
    comparison is false there.
    """
    if not all(map(is_linear, (Comparison(term, ">=", ONE), *problem.context.premises, *(lemmas or ())))):
        return _NOT_LINEAR

    def proof_by(search: LinearSearch | None) -> Proof | None:
        """Its models are of too few premises to be of use."""
        outer = search and LinearClimbing(search, term, upper, polish=False).run()
        return outer.proof if isinstance(outer, Bound) else None

    # In case the search is cut short, there is a bound from the nearest premises, or failing that from none.
    nearby = proof_by(nearby_search(problem, term))
    end = LinearClimbing(LinearSearch(problem, problem.context.premises, lemmas), term, upper).run()
    if isinstance(end, Proof) or (isinstance(end, Bound) and end.proof):
        return end
    if proof := nearby or proof_by(LinearSearch(Problem(problem.context, Deadline(_SPARE_SECONDS)), ())):
        return end.with_proof(proof) if isinstance(end, Bound) else Bound(term, upper, proof)
    return end
