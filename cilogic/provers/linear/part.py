"""The linear prover on the linear part of a problem. Its proofs stand; its models may fail the other part."""

from __future__ import annotations

from dataclasses import replace

from cilogic.elaborate.premises import Facts, stated, transplant
from cilogic.kernel import Proof
from cilogic.logic.formulas import Formula, Independence, Not, Term
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import Syntax, leaves
from cilogic.provers import linear, models
from cilogic.provers.bound import Bound
from cilogic.provers.models import ModelT
from cilogic.provers.problem import Cause, GaveUp, Problem

_BEYOND = GaveUp(Cause.INCOMPLETE, "the linear premises do not settle it")


class LinearPart:
    def __init__(self, problem: Problem) -> None:
        self.whole = self.problem = problem
        premises = problem.context.premises
        if not all(map(linear.is_linear, premises)):
            self.problem = problem.with_premises(filter(linear.is_linear, stated(premises)))
        self.is_exact = self.problem is problem and not mentions_independence(*premises)

    def decide(self, goal: Formula, lemmas: Facts | None = None, *more: Formula) -> Proof | Measure | GaveUp:
        """With `more` premises, only a model is of use."""
        answer = linear.decide(self.problem.assuming(*more) if more else self.problem, goal, lemmas)
        return self._widened(answer, goal) if isinstance(answer, Measure) else answer

    def bound(self, term: Term, upper: bool, lemmas: Facts | None = None, *more: Formula) -> Bound | Proof | GaveUp:
        end = linear.bound(self.problem.assuming(*more) if more else self.problem, term, upper, lemmas)
        if isinstance(end, Bound) and end.model:
            return replace(end, model=self._widened(end.model, term))
        return end

    def is_model(self, measure: Measure, *more: Formula) -> bool:
        return models.satisfies(measure, (*more, *self.whole.context.premises))

    def restored(self, proof: Proof) -> Proof:
        """The proof, from the premises as they were given."""
        return transplant(proof, self.whole.context)

    def verified(self, end: Bound) -> Bound:
        """What is true of the whole problem in an end of the linear part's range."""
        end = replace(end, proof=end.proof and self.restored(end.proof))
        if self.is_exact:
            return end
        model = end.model if isinstance(end.model, Measure) and self.is_model(end.model) else None
        return Bound(end.term, end.upper, end.proof, model)

    def _widened(self, model: ModelT, subject: Syntax) -> ModelT:
        return models.covering(model, *self.whole.context.premises, subject)


def mentions_independence(*formulas: Formula) -> bool:
    return any(isinstance(leaf, Independence) for leaf in leaves(*formulas))


def decide(problem: Problem, goal: Formula) -> Proof | Measure | GaveUp:
    linear_part = LinearPart(problem)
    answer = linear_part.decide(goal)
    if isinstance(answer, Proof):
        return linear_part.restored(answer)
    if isinstance(answer, GaveUp) or (linear_part.is_exact and not mentions_independence(goal)):
        return answer
    return answer if linear_part.is_model(answer, Not(goal)) else _BEYOND


def bound(problem: Problem, term: Term, upper: bool) -> Bound | Proof | GaveUp:
    linear_part = LinearPart(problem)
    end = linear_part.bound(term, upper)
    if isinstance(end, Proof):
        return linear_part.restored(end)
    return linear_part.verified(end) if isinstance(end, Bound) else end
