"""The paper defines every comparison from `>=`. Two formulas that abbreviate the same one are the same."""

from __future__ import annotations

from collections.abc import Hashable

from cilogic.logic.algebra import difference, negate
from cilogic.logic.formulas import NEGATED, WEAK, Comparison, Formula, Not
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import CONNECTIVES, children


def unfold(comparison: Comparison) -> tuple[frozenset[Hashable], bool]:
    """The basic formulas `polynomial >= 0` whose conjunction the comparison asserts (True) or denies."""
    asserted = comparison.relation in WEAK
    relation = comparison.relation if asserted else NEGATED[comparison.relation]
    part = difference(comparison)
    if part.divisors:
        return frozenset([Comparison(comparison.left, relation, comparison.right)]), asserted
    sides = [] if relation == "<=" else [part.numerator]
    if relation != ">=":
        sides.append(negate(part.numerator))
    return frozenset(frozenset(side.items()) for side in sides), asserted


def normal_form(formula: Formula | Scope) -> object:
    if isinstance(formula, Comparison):
        basics, asserted = unfold(formula)
        return basics if asserted else (Not, basics)
    if isinstance(formula, CONNECTIVES):
        return (type(formula), *map(normal_form, children(formula)))
    return formula


def same(first: Formula | Scope, second: Formula | Scope) -> bool:
    return first is second or first == second or normal_form(first) == normal_form(second)
