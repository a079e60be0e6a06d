"""Ineq: valid linear inequality formulas, in which each likelihood is an opaque unknown.

Z3 decides a step, unless the step gives multipliers (Farkas' lemma). For `x >= 1 -> 2*x > 0`, suppose the claim
false, so that `x - 1 >= 0` and `-2*x >= 0`. The multipliers 2 and 1 add these up to the absurd `-2 >= 0`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from cilogic.kernel.core.context import Rejection, Step
from cilogic.kernel.core.propositional import instance
from cilogic.kernel.core.rule import View
from cilogic.logic import algebra
from cilogic.logic.algebra import UNIT, Polynomial
from cilogic.logic.formulas import NEGATED, WEAK, And, Comparison, Constant, Formula, Implies, Not, Or, Relation, Term
from cilogic.logic.traversal import leaves


def ineq(step: Step, cited: list[Formula], view: View) -> None:
    claim = instance(step, cited)
    for leaf in leaves(claim):
        if not isinstance(leaf, Comparison | Constant):
            message = "Ineq is about comparisons only, and here an event or an independence stands alone"
            raise Rejection("ineq-not-inequality", message, hint="use Prop to separate it")
        if isinstance(leaf, Comparison) and not algebra.is_linear(algebra.difference(leaf)):
            hint = "products, ratios and likelihoods under different conditions need Poly, in `system poly`"
            raise Rejection("ineq-not-linear", "Ineq is about linear comparisons only", hint=hint)
    if step.multipliers is not None and not view.strict:
        check_multipliers(claim, step.multipliers)
    elif not view.solver().is_valid(claim):
        problem = "does not follow from the cited lines" if cited else "does not hold"
        hint = "Ineq treats each likelihood as an unknown number; it knows nothing of probability"
        raise Rejection("ineq-invalid", f"the formula {problem} by linear arithmetic", hint=hint)


def assumptions(formula: Formula, truth: bool) -> Iterator[tuple[Polynomial, Relation]]:
    """Comparisons with 0, by `=`, `!=`, `>=` or `>`, that all hold if the formula has this truth value."""
    match formula:
        case Comparison():
            relation = formula.relation if truth else NEGATED[formula.relation]
            part = algebra.difference(formula)
            value = part.numerator
            if part.divisors and relation in WEAK:
                value = {}  # it holds where a divisor is 0, so it says nothing about its numerator
            elif part.divisors and relation != "!=":
                value = algebra.multiply(value, part.denominator)
            if relation in ("<", "<="):
                value, relation = algebra.negate(value), ">" if relation == "<" else ">="
            yield value, relation
        case Not(operand):
            yield from assumptions(operand, not truth)
        case And(operands) | Or(operands) if truth == isinstance(formula, And):
            for operand in operands:
                yield from assumptions(operand, truth)
        case Implies(antecedent, consequent) if not truth:
            yield from assumptions(antecedent, True)
            yield from assumptions(consequent, False)


def check_multipliers(claim: Formula, multipliers: Sequence[Term]) -> None:
    """Suppose the claim false. The weighted sum of what then holds must be an absurd comparison of numbers."""
    assumed = list(assumptions(claim, False))
    if len(assumed) != len(multipliers):
        message = f"the step needs {len(assumed)} multipliers: one for each comparison, cited ones first"
        raise Rejection("multiplier-count", message)
    parts: list[Polynomial] = []
    used: list[Relation] = []
    for (value, relation), multiplier in zip(assumed, multipliers, strict=True):
        weight, _, conditions, divisors = algebra.ratio(multiplier)
        if conditions or divisors:
            raise Rejection("multiplier-form", "a multiplier is a polynomial, with no condition or divisor")
        if weight and relation != "=":
            if weight.keys() != {UNIT} or (relation != "!=" and weight[UNIT] < 0):
                raise Rejection("multiplier-sign", "the multiplier of an inequality is a number, at least 0")
            used.append(relation)
        parts.append(algebra.multiply(weight, value))
    if not _is_absurd(algebra.add(*parts), used):
        raise Rejection("multiplier-sum", "the weighted sum of the comparisons is no contradiction")


def _is_absurd(total: Polynomial, used: list[Relation]) -> bool:
    if "!=" in used:  # the sum differs from 0 only if all its other parts are equations
        return len(used) == 1 and not total
    if not total:
        return ">" in used
    return total.keys() == {UNIT} and (total[UNIT] < 0 or not used)
