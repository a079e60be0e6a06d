"""From a problem to a proof or a model: small models first, then the search over cases."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from cilogic.errors import LimitError
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import Formula, Not
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import Syntax, variables_of
from cilogic.provers import models
from cilogic.provers.polynomial.small_models import small_model
from cilogic.provers.polynomial.theory import PolynomialTheory
from cilogic.provers.problem import Cause, GaveUp, Problem
from cilogic.solvers.deadline import Deadline
from cilogic.systems import is_nested

NESTED = GaveUp(Cause.INCOMPLETE, "the polynomial prover is about P of propositional formulas only")
_NEARBY_SECONDS = 5.0


def decide(problem: Problem, goal: Formula) -> Proof | Measure | GaveUp:
    """A proof of the goal, or a model of the premises in which it fails."""
    context, deadline = problem.context, problem.deadline
    if is_nested(goal, *context.premises):
        return NESTED
    with suppress(LimitError):  # if it is too large for this search, the premises near the goal may still prove it
        if model := small_model([*context.premises, Not(goal)], deadline.share(0.3)):
            return completed(model, *context.premises, goal)
    if not {"Poly", "CIdef"} <= context.system.rules:
        reason = f"no small model was found, and {context.system.name} has no rule for polynomials"
        return GaveUp(Cause.INCOMPLETE, reason)
    with suppress(LimitError):  # all the premises may make it easier
        if proof := _from_nearby(context, goal, deadline.share(0.25, _NEARBY_SECONDS)):
            return proof
    try:
        outcome = PolynomialTheory(context, context.premises, goal, deadline).decide()
    except LimitError as error:
        return GaveUp.at(error)
    return completed(outcome, *context.premises, goal) if isinstance(outcome, Measure) else outcome


def _from_nearby(context: Context, goal: Formula, deadline: Deadline) -> Proof | None:
    """From the premises that are about the goal's own variables, if there are others."""
    about = set(variables_of(goal))
    nearby = [premise for premise in context.premises if about.issuperset(variables_of(premise))]
    if not about or len(nearby) == len(context.premises) or small_model([*nearby, Not(goal)], deadline):
        return None
    outcome = PolynomialTheory(context, nearby, goal, deadline).decide()
    return outcome if isinstance(outcome, Proof) else None


def completed(found: Measure, *parts: Syntax) -> Measure:
    """The model with a value for each variable and parameter, even one that makes no difference, and in order."""
    model: Measure = models.arranged(models.covering(found, *parts), variables_of(*parts))
    worlds, weights = zip(*sorted(zip(model.worlds, model.weights, strict=True)), strict=True)
    return replace(model, worlds=worlds, weights=weights, actual=worlds.index(model.worlds[model.actual]))
