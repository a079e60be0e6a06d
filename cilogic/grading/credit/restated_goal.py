"""Whether the unproved lines of a proof are only its goal in disguise, such as `2*P(A & A) = 0.4` for `P(A) = 0.2`.

Each likelihood is written as a sum over the worlds, and Z3 does linear arithmetic on those. Everything else, such as
an independence or a product, is an unknown. So the answer needs no search, and no limit on time decides it.
"""

from __future__ import annotations

from collections.abc import Sequence

from cilogic.elaborate.arithmetic import is_linear
from cilogic.kernel import Context
from cilogic.kernel.core.solver import SmtText, Solver
from cilogic.logic import algebra
from cilogic.logic.assignments import assignments, count_assignments
from cilogic.logic.formulas import (
    FALSE,
    ONE,
    TRUE,
    ZERO,
    Comparison,
    Formula,
    Implies,
    Likelihood,
    Sum,
    atom,
    conjunction,
)
from cilogic.logic.traversal import is_event, leaves, likelihoods_in, variables_of
from cilogic.solvers.events import knowing, truth

_MOST_WORLDS = 256  # with more, each likelihood is an unknown too


def gives_goal_away(holes: Sequence[Formula], goal: Formula, context: Context) -> bool:
    """Whether they contradict the premises, or give the goal with no premise at all."""
    if _follows(context, FALSE, *holes, *context.premises):
        return True
    if _follows(context, goal):  # anything gives a law of probability, so here a hole must at least be about less
        return set(likelihoods_in(goal)).issubset(likelihoods_in(*holes))
    return _follows(context, goal, *holes)


def says_as_much(claim: Formula, goal: Formula, context: Context) -> bool:
    """Whether the goal needs premises, and the claim could stand in for all of them."""
    return _follows(context, goal, claim) and not _follows(context, goal)


def _follows(context: Context, claim: Formula, *given: Formula) -> bool:
    laws = _laws([claim, *given])
    return Solver(context.solver_seconds).is_valid(Implies(conjunction([TRUE, *given, *laws]), claim), _leaf)


def _leaf(text: SmtText, leaf: Formula) -> str:
    return text.comparison(leaf) if isinstance(leaf, Comparison) and is_linear(leaf) else text.constant(leaf, "Bool")


def _laws(formulas: Sequence[Formula]) -> list[Formula]:
    comparisons = [leaf for leaf in leaves(*formulas) if isinstance(leaf, Comparison)]
    symbols = (symbol for each in comparisons for term in algebra.difference(each).numerator for symbol, _ in term)
    terms = [each for each in dict.fromkeys(symbols) if isinstance(each, Likelihood) and is_event(each.event)]
    variables = variables_of(*terms)
    if count_assignments(variables) > _MOST_WORLDS:
        return []
    worlds = list(assignments(variables))
    laws: list[Formula] = []
    for agent in dict.fromkeys(term.agent for term in terms):
        weights = [Likelihood(atom(world), None, agent) for world in worlds]
        laws += [Comparison(Sum((ZERO, *weights)), "=", ONE), *(Comparison(weight, ">=", ZERO) for weight in weights)]
        for term in (term for term in terms if term.agent == agent):
            parts = [each for each, world in zip(weights, worlds, strict=True) if truth(term.event, knowing(world))]
            laws.append(Comparison(term, "=", Sum((ZERO, *parts))))
    return laws
