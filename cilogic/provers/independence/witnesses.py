"""Models of problems with independence that are quick to find. This prover proves nothing."""

from __future__ import annotations

from cilogic.elaborate.premises import stated
from cilogic.logic.formulas import Formula, Independence, Not, Term
from cilogic.logic.traversal import variables_of
from cilogic.logic.variables import VariableSet, members, union
from cilogic.provers import models
from cilogic.provers.bound import Bound
from cilogic.provers.independence import positive_models, small_models
from cilogic.provers.independence.purity import asserted_positive, is_pure, other_premises
from cilogic.provers.independence.reasoner import Reasoner
from cilogic.provers.problem import NOT_MINE, GaveUp, Problem

_FEW_VARIABLES = 6  # on which a search for a smaller model is quick


def decide(problem: Problem, goal: Formula) -> models.Model | GaveUp:
    premises = problem.context.premises
    if positive := asserted_positive(premises):
        others = other_premises(premises, positive)
        if is_pure(goal, *others):
            return _with_positive(problem.with_premises(others), goal, union(each.variables for each in positive))
    required = [Not(goal), *stated(premises)]
    pure = [formula for formula in required if is_pure(formula)]
    if isinstance(goal, Independence):
        graph = Reasoner.of(problem, goal).graph
        candidates = small_models.along_walk(graph, goal, variables_of(*premises, goal))
        for found in models.satisfying(candidates, required):
            if len(found.worlds) == 2 or len(pure) < len(required) or len(found.variables) > _FEW_VARIABLES:
                return found
            return min(small_models.find(pure, problem.deadline) or found, found, key=lambda each: len(each.worlds))
    if len(pure) == len(required):
        return small_models.find(pure, problem.deadline) or small_models.NONE_FOUND

    from cilogic.provers.independence import pinning

    return pinning.decide(problem, goal, attempts=1)


def decide_by_parities(problem: Problem, goal: Formula) -> models.Model | GaveUp:
    """For a goal with products, which the other searches here cannot take."""
    premises = list(stated(problem.context.premises))
    if not is_pure(*premises):
        return NOT_MINE
    return next(models.satisfying(small_models.with_one_parity(premises, goal), [Not(goal), *premises]), NOT_MINE)


def _with_positive(problem: Problem, goal: Formula, positive: VariableSet) -> models.Model | GaveUp:
    premises = problem.context.premises
    required = [Not(goal), *premises]
    graph = Reasoner.of(problem, goal).graph
    variables = list(dict.fromkeys([*variables_of(*premises, goal), *members(positive)]))
    for candidate in positive_models.candidates(required, variables, graph, goal):
        problem.deadline.check()
        if models.satisfies(candidate, required):
            return candidate
    return small_models.NONE_FOUND


def bound(problem: Problem, term: Term, upper: bool) -> Bound:
    from cilogic.provers.independence import pinning

    return pinning.bound(problem, term, upper, attempts=1)
