"""Reading a formula as an atom, or as a bound on one conditional likelihood."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

from cilogic.logic import algebra
from cilogic.logic.formulas import (
    MIRRORED,
    TRUE,
    Comparison,
    Formula,
    Is,
    Likelihood,
    Not,
    Number,
    Relation,
    Term,
    conjunction,
    conjuncts,
    number,
)
from cilogic.logic.traversal import walk
from cilogic.logic.variables import Variable


def value_of(formula: Formula) -> tuple[Variable, int] | None:
    """The one value that a literal gives its variable. `Z != 0` gives none if Z has three."""
    if type(formula) is Is:
        return formula.variable, formula.value
    if type(formula) is Not and (inner := value_of(formula.operand)) and len(inner[0].values) == 2:
        return inner[0], 1 - inner[1]
    return None


def values_of(formula: Formula | None, variables: Iterable[Variable] = ()) -> list[tuple[Variable, int]] | None:
    """What a conjunction of literals assigns. It is a list, so that `B & ~B` keeps its clash.

    An event that one of the `variables` stands for counts as a literal, which makes that variable true.
    """
    pairs, standing_for = [], None
    for part in () if formula is None else conjuncts(formula):
        if pair := value_of(part):
            pairs.append(pair)
        elif part != TRUE:
            standing_for = standing_for or {each.event: each for each in variables}
            if part not in standing_for:
                return None
            pairs.append((standing_for[part], 0))
    return pairs


def assignment_of(*formulas: Formula | None) -> dict[Variable, int] | None:
    """The one value that conjunctions of literals give each of their variables. None for `A or B` and `B & ~B`."""
    values: dict[Variable, int] = {}
    for pairs in map(values_of, formulas):
        if pairs is None:
            return None
        for variable, value in pairs:
            if values.setdefault(variable, value) != value:
                return None
    return values


class Conditional(NamedTuple):
    """`likelihood  relation  bound`, where the bound mentions no likelihood."""

    likelihood: Likelihood
    relation: Relation
    bound: Term


def conditional(formula: object) -> Conditional | None:
    """Read `P(a | b) >= c`, `c <= P(a | b)`, or the `P(a & b) - c*P(b) >= 0` that they abbreviate."""
    if not isinstance(formula, Comparison):
        return None
    left, relation, right = formula.left, formula.relation, formula.right
    if isinstance(left, Likelihood) and is_bound(right):
        return Conditional(left, relation, right)
    if isinstance(right, Likelihood) and is_bound(left):
        return Conditional(right, MIRRORED[relation], left)
    form = algebra.linear(formula)
    if form is None or form.bound or len(form.coefficients) != 2:
        return None
    base, joint = sorted(form.coefficients, key=lambda likelihood: len(conjuncts(likelihood.event)))
    condition, both, sign = conjuncts(base.event), conjuncts(joint.event), form.coefficients[joint]
    if abs(sign) != 1 or both[-len(condition) :] != condition or base.agent != joint.agent:
        return None
    likelihood = Likelihood(conjunction(both[: -len(condition)]), base.event, base.agent)
    bound = number(-sign * form.coefficients[base])
    return Conditional(likelihood, relation if sign == 1 else MIRRORED[relation], bound)


def is_bound(term: Term) -> bool:
    """Whether the term mentions no likelihood."""
    return isinstance(term, Number) or not any(isinstance(node, Likelihood) for node in walk(term))
