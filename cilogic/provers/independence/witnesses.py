"""Models of problems with independence that are quick to find. This engine proves nothing."""

from __future__ import annotations

from cilogic.elaborate.premises import stated, stated_facts
from cilogic.logic.formulas import Formula, Independence, Not, Term
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import variables_of
from cilogic.provers import models
from cilogic.provers.bound import Bound
from cilogic.provers.independence import small_models
from cilogic.provers.independence.reasoner import Reasoner
from cilogic.provers.problem import GaveUp, Problem


def decide(problem: Problem, goal: Formula) -> Measure | GaveUp:
    premises = problem.context.premises
    required = [Not(goal), *stated(premises)]
    pure = [formula for formula in required if small_models.is_pure(formula)]
    found: Measure | None = None
    if isinstance(goal, Independence):
        graph = Reasoner(stated_facts(premises), problem.context.system, tuple(required), problem.deadline).graph
        found = small_models.along_walk(graph, goal, variables_of(*premises, goal))
        if found and models.satisfies(found := models.covering(found, *required), required):
            if len(found.worlds) == 2 or len(pure) < len(required) or len(found.variables) > 6:
                return found
            return min(small_models.find(pure, problem.deadline) or found, found, key=lambda each: len(each.worlds))
    if len(pure) == len(required):
        return small_models.find(pure, problem.deadline) or small_models.NONE_FOUND

    from cilogic.provers.independence import pinning

    return pinning.decide(problem, goal, attempts=1)


def bound(problem: Problem, term: Term, upper: bool) -> Bound | GaveUp:
    from cilogic.provers.independence import pinning

    return pinning.bound(problem, term, upper, attempts=1)
