"""Rows that are mixtures of listed distributions, with parameters as the weights.

With `0 <= w <= 1`, the entries `P(X=a) = 0.1*w + 0.5*(1 - w)` and `P(X=b) = 0.2*w + 0.4*(1 - w)` allow whatever lies
between (0.1, 0.2, 0.7) and (0.5, 0.4, 0.1). In general the entries are affine in parameters that belong to this row
alone, and linear premises keep those in a polytope. Its corners give the row's vertices.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import combinations
from math import comb
from typing import NamedTuple, TypeAlias

from flint import fmpq_mat

from cilogic.kernel.core.inequalities import assumptions
from cilogic.logic import algebra
from cilogic.logic.formulas import WEAK, Comparison, Formula, Parameter
from cilogic.logic.traversal import Syntax, parameters_in, variables_of
from cilogic.logic.variables import Variable
from cilogic.provers.networks.recognition import Recognised
from cilogic.provers.networks.stated_tables import Entry, ParentValues
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.lp import Constraint, Solution, minimize
from cilogic.solvers.rationals import Exact, Rational, dot, fraction, rational

Affine: TypeAlias = tuple[Exact, ...]  # a coefficient for each weight, and then a constant

_MAX_BASES = 5_000  # sets of limits that are tried as a corner


class Limit(NamedTuple):
    """A premise about the weights, which says that `value` is 0 or at least 0."""

    premise: Comparison
    value: Affine


class MixedRow(NamedTuple):
    weights: list[Parameter]
    limits: list[Limit]
    entries: list[tuple[Entry, Affine]]  # for all values but one, which takes the rest
    corners: dict[tuple[Exact, ...], Affine]  # the distribution at each, with the weights and a 1

    def multipliers(self, costs: Sequence[Exact], deadline: Deadline) -> list[Fraction]:
        """Those of the limits, whose sum is the cost of `entries` less its least value."""
        objective = [dot(costs, column) for column in zip(*[value for _, value in self.entries], strict=True)]
        return _least(objective, self.limits, deadline).dual

    def parameters(self, distribution: tuple[Exact, ...], deadline: Deadline) -> dict[str, Fraction]:
        """Weights that give this distribution, which is a mixture of the corners."""
        point = self.corners.get(distribution)
        if point is None:
            columns = [dict(enumerate(map(fraction, column))) for column in zip(*self.corners, strict=True)]
            rows = [
                Constraint(column, "=", fraction(entry)) for column, entry in zip(columns, distribution, strict=True)
            ]
            shares = minimize({}, rows, deadline).primal
            used = [list(self.corners.values())[at] for at in shares]
            point = tuple(dot(map(rational, shares.values()), column) for column in zip(*used, strict=True))
        return {weight.name: fraction(value) for weight, value in zip(self.weights, point, strict=False)}


MixedRows: TypeAlias = dict[tuple[Variable, ParentValues], MixedRow]


def mixed_rows(recognised: Recognised, subject: Syntax, deadline: Deadline) -> MixedRows | None:
    """None unless every row that has a parameter is a mixture."""
    stated = {
        (variable, name): (entries, weights)
        for variable, family in recognised.families.items()
        for name, entries in family.bounds.items()
        if (weights := parameters_in(*[entry.bound for entry in entries]))
    }
    uses = Counter([*parameters_in(subject), *[weight for _, weights in stated.values() for weight in weights]])
    about = defaultdict(list)
    for premise in recognised.others:
        for weight in parameters_in(premise):
            about[weight].append(premise)
    found = {}
    for key, (entries, weights) in stated.items():
        premises = dict.fromkeys(premise for weight in weights for premise in about[weight])
        if any(uses[weight] > 1 for weight in weights) or not (row := _read(entries, weights, premises, deadline)):
            return None
        found[key] = row
    return found


def _read(
    entries: list[Entry], weights: list[Parameter], premises: Iterable[Formula], deadline: Deadline
) -> MixedRow | None:
    limits, size = [], len(entries[0].variable.values)
    for premise in premises:
        if not isinstance(premise, Comparison) or premise.relation not in WEAK or variables_of(premise):
            return None
        if algebra.difference(premise).divisors or not (value := _affine(next(assumptions(premise, True))[0], weights)):
            return None
        limits.append(Limit(premise, value))
    values = {
        entry.value: (entry, value)
        for entry in entries
        if entry.relation == "=" and (value := _affine(algebra.ratio(entry.bound).numerator, weights))
    }
    if len(values) < max(len(entries), size - 1):
        return None
    corners = {}
    for point in _corners(limits, len(weights), deadline):
        known = {position: dot(value, point) for position, (_, value) in values.items()}
        distribution = tuple(known.get(position, 1 - sum(known.values())) for position in range(size))
        if min(distribution) < 0 or sum(distribution) != 1:
            return None
        corners[distribution] = point
    return MixedRow(weights, limits, list(values.values())[: size - 1], corners) if corners else None


def _corners(limits: list[Limit], count: int, deadline: Deadline) -> Iterable[Affine]:
    """There are none if the weights are unbounded, or if there may be too many."""
    if not limits or comb(len(limits), count) > _MAX_BASES:
        return
    outwards = [-sum(column) for column in zip(*[limit.value for limit in limits], strict=True)]
    if _least(outwards, limits, deadline).status != "optimal":
        return
    for basis in combinations([limit.value for limit in limits], count):
        deadline.check()
        if (matrix := fmpq_mat([value[:-1] for value in basis])).det():
            point = (*matrix.solve(fmpq_mat([[-value[-1]] for value in basis])).entries(), Rational(1))
            slacks = [(dot(value, point), premise.relation) for premise, value in limits]
            if all(slack == 0 or (slack > 0 and relation != "=") for slack, relation in slacks):
                yield point


def _least(objective: Sequence[Exact], limits: list[Limit], deadline: Deadline) -> Solution:
    """Each weight is a difference of two unknowns, since those are at least 0."""

    def signed(value: Sequence[Exact]) -> dict[int, Fraction]:
        return dict(enumerate(fraction(sign * each) for each in value[:-1] for sign in (1, -1)))

    rows = [
        Constraint(signed(value), "=" if each.relation == "=" else ">=", -fraction(value[-1])) for each, value in limits
    ]
    return minimize(signed(objective), rows, deadline)


def _affine(polynomial: algebra.Polynomial, weights: list[Parameter]) -> Affine | None:
    monomials = [*[monomial for weight in weights for monomial in algebra.unknown(weight)], algebra.UNIT]
    return None if polynomial.keys() - monomials else tuple(rational(polynomial.get(each, 0)) for each in monomials)
