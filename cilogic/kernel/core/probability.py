"""QU1, QU2, QU3 and QUGen."""

from __future__ import annotations

from typing import Any

from cilogic.kernel.core.abbreviations import same
from cilogic.kernel.core.context import Rejection, Step
from cilogic.kernel.core.rule import View
from cilogic.logic import algebra, formulas
from cilogic.logic.formulas import DEFAULT_AGENT, ONE, TRUE, ZERO, Comparison, Formula, Iff, Likelihood, Not, Sum
from cilogic.logic.readings import value_of
from cilogic.logic.traversal import is_event


def qu1(step: Step, cited: list[Formula], view: View) -> None:
    match likelihoods(step.statement):
        case [term] if same(step.statement, Comparison(term, ">=", ZERO)):
            return _require_language(term, view)
    raise Rejection("qu1-form", "QU1 states `P(a) >= 0`")


def qu2(step: Step, cited: list[Formula], view: View) -> None:
    for term in likelihoods(step.statement):
        if term.event == TRUE and same(step.statement, Comparison(term, "=", ONE)):
            return _require_language(term, view)
    raise Rejection("qu2-form", "QU2 states one formula", Comparison(Likelihood(TRUE), "=", ONE))


def qu3(step: Step, cited: list[Formula], view: View) -> None:
    match sorted(_sides(step.statement), key=len):
        case [whole], [first, second] if whole.agent == first.agent == second.agent:
            one, other = _beyond(whole.event, first.event), _beyond(whole.event, second.event)
            if one and other and _are_complements(one, other):
                return _require_language(first, view)
    hint = "keep the order of the conjuncts; Prop and QUGen can change it afterwards"
    raise Rejection("qu3-form", "QU3 states `P(a) = P(a & b) + P(a & ~b)`", hint=hint)


def qugen(step: Step, cited: list[Formula], view: View) -> None:
    """From `a <-> b`, which must rest on no premise, `P(a) = P(b)`."""
    (equivalence,) = cited
    if not isinstance(equivalence, Iff):
        raise Rejection("qugen-not-iff", "QUGen cites an equivalence `a <-> b`")
    events = [(equivalence.left, equivalence.right), (equivalence.right, equivalence.left)]
    match _sides(step.statement):
        case [left], [right] if left.agent == right.agent and (left.event, right.event) in events:
            _require_language(left, view)
            return _require_language(right, view)
    expected = Comparison(Likelihood(equivalence.left), "=", Likelihood(equivalence.right))
    raise Rejection("qugen-conclusion", "QUGen equates the likelihoods of the two sides", expected)


def _require_language(term: Likelihood, view: View) -> None:
    if term.agent != DEFAULT_AGENT or not is_event(term.event):
        view.require_nesting()


def likelihoods(statement: object) -> list[Likelihood]:
    """The unconditional likelihoods of a linear comparison."""
    if not isinstance(statement, Comparison):
        return []
    if isinstance(statement.left, Likelihood) and statement.left.given is None:
        return [statement.left]
    form = algebra.linear(statement)
    return list(form.coefficients) if form else []


def _sides(statement: object) -> tuple[list[Likelihood], list[Likelihood]]:
    """Read an equation between two sums of unconditional likelihoods."""
    if not isinstance(statement, Comparison) or statement.relation != "=":
        return [], []
    left: list[Any] = [statement.left]
    right: list[Any] = list(statement.right.operands) if type(statement.right) is Sum else [statement.right]
    if all(type(term) is Likelihood and term.given is None for term in left + right):
        return left, right
    form = algebra.linear(statement)
    if form is None or form.bound or any(abs(value) != 1 for value in form.coefficients.values()):
        return [], []
    terms = form.coefficients.items()
    return [term for term, value in terms if value > 0], [term for term, value in terms if value < 0]


def _beyond(start: Formula, whole: Formula) -> Formula | None:
    """b, if `whole` is `start & b`."""
    head, parts = formulas.conjuncts(start), formulas.conjuncts(whole)
    rest = parts[len(head) :]
    return formulas.conjunction(rest) if rest and head + rest == parts else None


def _are_complements(one: Formula, other: Formula) -> bool:
    first, second = value_of(one), value_of(other)
    if first and second and len(first[0].values) == 2:
        return first[0] is second[0] and first[1] != second[1]
    return other == Not(one) or one == Not(other)
