"""CIdef, which reads `I(X, Y | Z)` as its equations `P(x & y & z)*P(z) = P(x & z)*P(y & z)`."""

from __future__ import annotations

from collections.abc import Hashable, Iterator
from functools import lru_cache, reduce
from itertools import product
from math import prod
from typing import TypeAlias

from cilogic.errors import LimitError
from cilogic.kernel.core.context import Rejection, Step
from cilogic.kernel.core.propositional import instance
from cilogic.kernel.core.rule import View
from cilogic.logic import algebra, formulas
from cilogic.logic.algebra import Polynomial
from cilogic.logic.formulas import (
    DEFAULT_AGENT,
    Comparison,
    Formula,
    Iff,
    Implies,
    Independence,
    Likelihood,
    conjunction,
    conjuncts,
    literal,
)
from cilogic.logic.readings import values_of
from cilogic.logic.traversal import children, walk
from cilogic.logic.variables import Variable, members

MAX_EQUATIONS = 4096  # of one independence

_Values: TypeAlias = frozenset[tuple[Variable, int]]


def cidef(step: Step, cited: list[Formula], view: View) -> None:
    """An independence gives any of its equations, and all of them give it."""
    claim = instance(step, cited)
    if isinstance(claim, Iff):
        _check_definition(Implies(claim.right, claim.left))
        claim = Implies(claim.left, claim.right)
    _check_definition(claim)


def _check_definition(claim: Formula) -> None:
    assumed: list[Formula] = []
    while isinstance(claim, Implies):
        assumed += conjuncts(claim.antecedent)
        claim = claim.consequent
    # Only the equations about the values in the conclusion can matter, and a wide independence has very many others.
    named = _named_values(claim)
    known = set[Hashable]().union(*[_equations(part, named) for part in assumed])
    for part in conjuncts(claim):
        if isinstance(part, Independence) and not _equations(part) <= known:
            missing = next(equation for equation in equations(part) if not _equations(equation) <= known)
            raise Rejection("cidef-missing", "an independence needs every one of its equations", missing)
        if not _equations(part) <= known:
            raise Rejection(
                "cidef-equation", "this is no equation `P(x & y & z)*P(z) = P(x & z)*P(y & z)` of a cited I"
            )


def equations(fact: Independence, named: _Values | None = None) -> Iterator[Comparison]:
    """`P(x & y & z)*P(z) = P(x & z)*P(y & z)` for all atoms x, y and z of the three sets, or those of named values."""
    sets = [
        [_literals(each, named) for each in members(variables)] for variables in (fact.left, fact.right, fact.given)
    ]
    if prod(len(literals) for domains in sets for literals in domains) > MAX_EQUATIONS:
        message = f"the independence has more than {MAX_EQUATIONS:,} equations"
        raise LimitError("too-many-equations", message, hint="shrink its sets by DEC first")
    for x, y, z in product(*[product(*domains) for domains in sets]):
        sides = [
            formulas.product(Likelihood(conjunction(dict.fromkeys(event))) for event in events if event)
            for events in ((x + y + z, z), (x + z, y + z))
        ]
        yield Comparison(sides[0], "=", sides[1])


def _literals(variable: Variable, named: _Values | None) -> list[Formula]:
    values = range(len(variable.values))
    return [literal(variable, value) for value in values if named is None or (variable, value) in named]


def _named_values(claim: Formula) -> _Values | None:
    """The values in its likelihoods. None if it has an independence, which is about all values."""
    if not all(isinstance(part, Comparison) for part in conjuncts(claim)):
        return None
    events = [event for node in walk(claim) if isinstance(node, Likelihood) for event in children(node)]
    return frozenset(pair for event in events for pair in values_of(event) or ())


@lru_cache(maxsize=4096)
def _equations(formula: Formula, named: _Values | None = None) -> frozenset[Hashable]:
    """What the formula says, as polynomials that are 0. Signs and the order of conjuncts make no difference."""
    if isinstance(formula, Independence):
        return frozenset().union(*map(_equations, equations(formula, named)))
    if not isinstance(formula, Comparison) or formula.relation != "=" or algebra.difference(formula).divisors:
        raise Rejection("cidef-form", "CIdef goes between an independence and equations without a divisor")
    terms = [
        reduce(algebra.multiply, [_atom(symbol) for symbol, n in monomial for _ in range(n)], algebra.constant(factor))
        for monomial, factor in algebra.difference(formula).numerator.items()
    ]
    value = algebra.add(*terms)
    return frozenset(frozenset(side.items()) for side in (value, algebra.negate(value)) if side)


def _atom(symbol: algebra.Unknown) -> Polynomial:
    """The likelihood of an atom, in one spelling. It is 1 for no values, and 0 for values that clash."""
    pairs = values_of(symbol.event) if isinstance(symbol, Likelihood) and symbol.agent == DEFAULT_AGENT else None
    if pairs is None:
        raise Rejection("cidef-not-atom", "CIdef needs P of atoms: conjunctions that give each variable one value")
    values = dict(sorted(pairs, key=lambda pair: pair[0].index))
    if len(values) != len(set(pairs)):
        return {}
    return algebra.unknown(Likelihood(formulas.atom(values))) if values else algebra.constant(1)
