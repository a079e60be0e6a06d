"""The equations of independences, and the linear inequalities that they give once their factors are bounded.

If x and y are independent within z, then `P(x | z) >= t` and `P(y | z) >= s` give (McCormick)

    (P(x | z) - t)·(P(y | z) - s) >= 0,    which is    P(x & y & z) - t·P(y & z) - s·P(x & z) + t·s·P(z) >= 0.

So with `I(A, B)`, `P(A) >= 0.5` and `P(B) <= 0.4` give `P(A & B) - 0.5*P(B) - 0.4*P(A) + 0.2 <= 0`.
"""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations, product
from typing import NamedTuple

from cilogic.elaborate.premises import Justification
from cilogic.elaborate.tactics import Tactics
from cilogic.logic import algebra
from cilogic.logic.formulas import (
    ONE,
    ZERO,
    And,
    Comparison,
    Formula,
    Implies,
    Independence,
    Likelihood,
    Or,
    Product,
    conjunction,
    negation,
    number,
    scaled,
    total,
)
from cilogic.logic.variables import VariableSet, members, set_of
from cilogic.provers.independence.lemmas import atoms, likelihood
from cilogic.provers.independence.reasoner import Reasoner
from cilogic.provers.independence.triples import Triple
from cilogic.provers.polynomial.cases import reading

Atom = tuple[Formula, ...]  # its literals
Tie = tuple[Comparison, ...]  # some atoms are impossible


class Factoring(NamedTuple):
    """That x and y are independent within z, or else one of the ties holds."""

    x: Atom
    y: Atom
    z: Atom
    ties: tuple[Tie, ...]
    justify: Justification

    @property
    def factors(self) -> tuple[Likelihood, Likelihood]:
        return likelihood(self.x, self.z), likelihood(self.y, self.z)


class Limit(NamedTuple):
    """One end of a conditional's interval."""

    term: Likelihood
    upper: bool
    value: Fraction

    @property
    def comparison(self) -> Comparison:
        return Comparison(self.term, "<=" if self.upper else ">=", number(self.value))


class Corner(NamedTuple):
    """The inequality that a limit on each factor gives."""

    factoring: Factoring
    first: Limit
    second: Limit

    @property
    def comparison(self) -> Comparison:
        (x, y, z, *_), t, s = self.factoring, self.first.value, self.second.value
        parts = [(Fraction(1), x + y + z), (-t, y + z), (-s, x + z), (t * s, z)]
        terms = [scaled(weight, mass(event)) if event else number(weight) for weight, event in parts if weight]
        return Comparison(total(terms), ">=" if self.first.upper == self.second.upper else "<=", ZERO)

    @property
    def conditions(self) -> list[Comparison]:
        z = self.factoring.z
        return [self.first.comparison, self.second.comparison, *([negation(never(z))] if z else [])]

    @property
    def lemma(self) -> Formula:
        return Or(*map(negation, self.conditions), self.comparison, *map(conjunction, self.factoring.ties))

    def justify(self, tactics: Tactics) -> int:
        """The product of the two limits is `P(z)` times the inequality, but for the equation."""
        x, y, z, _, justify = self.factoring
        sign = number(1 if self.first.upper == self.second.upper else -1)
        second = algebra.term_of(reading(self.second.comparison)[0])
        multipliers = (sign, second, ZERO, *((ZERO, mass(z)) if z else (ONE,)))
        claim = Implies(And(equation(x, y, z), *self.conditions), self.comparison)
        return tactics.add(self.lemma, "Prop", justify(tactics), tactics.add(claim, "Poly", multipliers=multipliers))


def factorings(reasoner: Reasoner) -> Iterator[Factoring]:
    """Those of the statements that the semigraphoid rules give, the shortest conditions first."""
    found: dict[Triple, None] = {}
    for fact in (triple.formula for triple in reasoner.strongest):
        for left, right in product(subsets(fact.left - fact.right)[1:], subsets(fact.right - fact.left)[1:]):
            for more in subsets((fact.left | fact.right) - left - right):
                if (triple := Triple(left.mask, right.mask, (fact.given | more).mask)).swapped not in found:
                    found[triple] = None
    for fact in sorted((triple.formula for triple in found), key=lambda fact: len(fact.given)):
        for x, y, z in product(free_atoms(fact.left), free_atoms(fact.right), atoms(fact.given)):
            yield Factoring(x, y, z, (), partial(by_definition, reasoner, fact, x, y, z))


def by_definition(reasoner: Reasoner, fact: Independence, x: Atom, y: Atom, z: Atom, tactics: Tactics) -> int:
    return tactics.once(equation(x, y, z), "CIdef", reasoner.derive(tactics, fact))


def subsets(variables: VariableSet) -> list[VariableSet]:
    """The smallest first."""
    return [set_of(part) for size in range(len(variables) + 1) for part in combinations(members(variables), size)]


def free_atoms(variables: VariableSet) -> list[Atom]:
    """Of two atoms, one says all there is to say of the other."""
    found = atoms(variables)
    return found[:1] if len(found) == 2 else found


def mass(*parts: Atom) -> Likelihood:
    return Likelihood(conjunction(each for part in parts for each in part))


def never(*parts: Atom) -> Comparison:
    return Comparison(mass(*parts), "<=", ZERO)


def equation(x: Atom, y: Atom, z: Atom) -> Comparison:
    joint = Product((mass(x, y, z), mass(z))) if z else mass(x, y)
    return Comparison(joint, "=", Product((mass(x, z), mass(y, z))))
