"""From a problem to a proof or a model: small models first, then the search over cases."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from cilogic.errors import LimitError
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import (
    DEFAULT_AGENT,
    Comparison,
    Constant,
    Formula,
    Independence,
    Is,
    Likelihood,
    Not,
    Parameter,
)
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import children, is_event, leaves, variables_of, walk
from cilogic.provers.polynomial.small_models import small_model
from cilogic.provers.polynomial.space import require_small
from cilogic.provers.polynomial.theory import PolynomialTheory
from cilogic.provers.problem import Cause, GaveUp
from cilogic.solvers.deadline import Deadline

_NEARBY_SECONDS = 5.0


def premises_of(context: Context) -> list[Formula]:
    if context.network is None:
        return list(context.premises)
    require_small(context.network.variables)
    return [*context.premises, *context.network.axioms()]


def require_language(*formulas: Formula) -> None:
    plain = all(isinstance(leaf, Comparison | Independence | Is | Constant) for leaf in leaves(*formulas))
    terms = [node for node in walk(*formulas) if isinstance(node, Likelihood)]
    if not plain or not all(term.agent == DEFAULT_AGENT and all(map(is_event, children(term))) for term in terms):
        raise LimitError("outside-language", "the polynomial prover is about P of propositional formulas only")


def quick_model(context: Context, goal: Formula, deadline: Deadline) -> Measure | None:
    formulas = [*premises_of(context), Not(goal)]
    require_language(*formulas)
    model = small_model(formulas, deadline)
    return model and completed(model, formulas)


def settle(context: Context, goal: Formula, deadline: Deadline) -> Proof | Measure | GaveUp:
    premises = premises_of(context)
    require_language(*premises, goal)
    try:
        if model := quick_model(context, goal, deadline.share(0.3)):
            return model
    except LimitError:
        pass  # too large for this search; the premises near the goal may still prove it
    if not {"Poly", "CIdef"} <= context.system.rules:
        return GaveUp(
            Cause.INCOMPLETE, f"no small model was found, and {context.system.name} has no rule for polynomials"
        )
    about = set(variables_of(goal))
    nearby = [premise for premise in premises if about.issuperset(variables_of(premise))]
    if about and len(nearby) < len(premises):
        try:
            brief = Deadline(min(_NEARBY_SECONDS, deadline.remaining / 4))
            if not small_model([*nearby, Not(goal)], brief) and isinstance(
                proof := PolynomialTheory(context, nearby, goal, brief).decide(), Proof
            ):
                return proof
        except LimitError:
            pass  # all the premises may make it easier
    outcome = PolynomialTheory(context, premises, goal, deadline).decide()
    return completed(outcome, [*premises, goal]) if isinstance(outcome, Measure) else outcome


def completed(model: Measure, formulas: Sequence[Formula]) -> Measure:
    """The model with a value for each variable and parameter, even one that makes no difference."""
    variables = tuple(variables_of(*formulas))
    worlds = [dict(zip(model.variables, world, strict=True)) for world in model.worlds]
    rows = [tuple(world.get(variable, 0) for variable in variables) for world in worlds]
    order = sorted(range(len(rows)), key=rows.__getitem__)
    parameters = {node.name: Fraction(0) for node in walk(*formulas) if isinstance(node, Parameter)}
    weights = tuple(model.weights[at] for at in order)
    return Measure(variables, tuple(sorted(rows)), weights, order.index(model.actual), parameters | model.parameters)
