"""Identities that refute a case, found by linear programming (Handelman's form of the Positivstellensatz).

The identity is: a sum of products of inequalities, one of them strict, plus multiples of the equations, is 0.
To refute `!=`, each product also has those comparisons as factors. With p = P(A), the identity

    (p*p - p) + p * (1 - p) = 0

refutes p*p > p, since its first term would be above 0 and its second is a product of two instances of QU1.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement
from math import comb
from typing import NamedTuple

from cilogic.logic import algebra
from cilogic.logic.formulas import (
    ONE,
    ZERO,
    And,
    Comparison,
    Likelihood,
    Not,
    Term,
    product,
    scaled,
    total,
)
from cilogic.provers.polynomial.cases import Case, SignCondition, reading
from cilogic.provers.polynomial.forms import UNITY, Form, Indices, degree, monic, times
from cilogic.provers.polynomial.space import Coordinates
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.equations import LinearSpan
from cilogic.solvers.lp import likely_columns
from cilogic.solvers.rationals import Rational, fraction

_MAX_DEGREE = 8  # unless the comparisons themselves have more
_MAX_TARGETS = 40
_STRICT = (-1,)  # a row beside the monomials, in which the strict products' weights must sum to 1

Identity = dict[Comparison, Term]  # a multiplier for each comparison used. Some are instances of QU1.


class _Column(NamedTuple):
    form: Form
    factors: tuple[int, ...]  # inequalities, or one equation
    monomial: tuple[int, ...] | None = None  # the equation's multiplier


def find_identity(case: Case, sizes: range, reach: int, deadline: Deadline) -> Identity | None:
    """Try the linear programs whose numbers of columns are in `sizes`, up to `reach` degrees above the case's."""
    named = case.space.likelihoods
    complements = [Likelihood(Not(term.event)) for term in named if not isinstance(term.event, And | Not)]
    # Identities in the problem's own likelihoods read better; those in the cells exist more often.
    languages = [_Language(case, Coordinates(case.space, named), named + complements)]
    if case.is_small and case.space.size**2 < 2 * sizes.stop:
        languages.append(_Language(case, Coordinates(case.space, case.cells), case.cells))
    programs = [
        (top + rank, -len(targets), size, rank, top, targets)
        for rank, language in enumerate(languages)
        for targets, top in language.shapes(reach)
        if (size := language.size(targets, top)) in sizes
    ]
    for *_, rank, top, targets in sorted(programs):
        if not deadline.remaining:
            break
        if identity := languages[rank].solve(targets, top, deadline):
            return identity
    return None


class _Language:
    """A case in some coordinates, with some likelihoods known to be at least 0."""

    def __init__(self, case: Case, coordinates: Coordinates, nonnegative: Sequence[Likelihood]) -> None:
        self._coordinates = coordinates
        self._comparisons = case.comparisons + [Comparison(term, ">=", ZERO) for term in nonnegative]
        self._constraints = case.constraints(coordinates)
        self._constraints += [SignCondition(coordinates.unknown(term), ">=") for term in nonnegative]
        self._degrees = [max(1, degree(form)) for form, _ in self._constraints]
        self._own = len(case.comparisons)
        kinds = {monic(self._constraints[index].form): index for index in self._with("!=")}
        absurd = kinds.get(monic({}))
        self._nonzero = sorted(kinds.values()) if absurd is None else [absurd]
        spanned = LinearSpan[Indices, int]()
        self._equations = [i for i in self._with("=") if spanned.add(self._constraints[i].form, i)]
        distinct: dict[frozenset[tuple[Indices, Rational]], int] = {}
        for index in self._with(">") + self._with(">="):
            form = self._constraints[index].form
            if degree(form) or form.get((), 0) < int(self._constraints[index].relation == ">"):
                distinct.setdefault(frozenset(form.items()), index)
        self._inequalities = sorted(distinct.values())

    def _with(self, relation: str) -> list[int]:
        return [index for index, constraint in enumerate(self._constraints) if constraint.relation == relation]

    def shapes(self, reach: int) -> Iterator[tuple[tuple[int, ...], int]]:
        """Which `!=` to refute, and the degree of the identity. The goal's comparisons are last, so they go first."""
        groups = [group for count in (1, 2, 3) for group in combinations(self._nonzero[::-1][:6], count)]
        highest = max(self._degrees)
        for targets in [(), *groups[:_MAX_TARGETS]]:
            least = sum(degree(self._constraints[index].form) for index in targets)
            for top in range(least, min(max(least, highest) + reach, max(_MAX_DEGREE, least, highest)) + 1):
                yield targets, top

    def size(self, targets: tuple[int, ...], top: int) -> int:
        room = top - sum(degree(self._constraints[index].form) for index in targets)
        products = [1] + [0] * room  # how many there are of each degree
        for index in self._inequalities:
            for reached in range(self._degrees[index], room + 1):
                products[reached] += products[reached - self._degrees[index]]
        dimension = len(self._coordinates.basis)
        rooms = [top - self._degrees[index] for index in self._equations]
        return sum(products) + sum(comb(dimension + room, room) for room in rooms if room >= 0)

    def solve(self, targets: tuple[int, ...], top: int, deadline: Deadline) -> Identity | None:
        columns = []
        for column in self._columns(targets, top):
            if not deadline.remaining:
                return None
            columns.append(column)
        # Longer products cost more, and so do those that need QU1.
        costs = [1 + len(c.monomial or ()) + sum(1 + (i >= self._own) / 8 for i in c.factors) for c in columns]
        weights = _solve(columns, costs, deadline)
        return (
            None if weights is None else self._identity(targets, [(columns[i], w) for i, w in sorted(weights.items())])
        )

    def _columns(self, targets: tuple[int, ...], top: int) -> Iterator[_Column]:
        start = UNITY
        for index in targets:
            start = times(start, self._constraints[index].form)
        room = top - sum(degree(self._constraints[index].form) for index in targets)
        pending: list[tuple[Form, tuple[int, ...], int, int]] = [(start, (), 0, room)]
        while pending:
            form, factors, first, room = pending.pop()
            strict = all(self._constraints[index].relation == ">" for index in factors)
            yield _Column({**form, _STRICT: Rational(1)} if strict else form, factors)
            for position, index in enumerate(self._inequalities[first:], first):
                if self._degrees[index] <= room:
                    longer = times(form, self._constraints[index].form)
                    pending.append((longer, (*factors, index), position, room - self._degrees[index]))
        for index in self._equations:
            for length in range(top - self._degrees[index] + 1):
                for monomial in combinations_with_replacement(range(len(self._coordinates.basis)), length):
                    yield _Column(times(self._constraints[index].form, {monomial: Rational(1)}), (index,), monomial)

    def _identity(self, targets: tuple[int, ...], weighted: list[tuple[_Column, Rational]]) -> Identity:
        def value(index: int) -> Term:
            return algebra.term_of(reading(self._comparisons[index])[0])

        sums: dict[int, list[Term]] = {index: [] for column, _ in weighted for index in (*targets, *column.factors)}
        forms: dict[int, Form] = {}
        unit = next(weight for column, weight in weighted if _STRICT in column.form)
        for column, weight in weighted:
            if column.monomial is not None:
                forms.setdefault(column.factors[0], {})[column.monomial] = weight / unit
            elif factors := targets[:1] + column.factors:  # with none, the sum is left as a negative number
                sums[factors[0]].append(scaled(fraction(weight / unit), *map(value, factors[1:])))
        multipliers = {index: total(terms) for index, terms in sums.items()}
        multipliers |= {index: algebra.term_of(self._coordinates.polynomial(form)) for index, form in forms.items()}
        if targets and not algebra.ratio(multipliers[targets[0]]).numerator:
            # The inequalities cancel without the `!=`, and the kernel takes a multiplier of 0 to leave it out.
            return self._identity((), [(column, weight) for column, weight in weighted if column.monomial is None])
        if len(targets) > 1:
            rest = [] if multipliers[targets[0]] == ONE else [multipliers[targets[0]]]
            multipliers[targets[0]] = product([*map(value, targets[1:]), *rest])
        return {self._comparisons[index]: multipliers[index] for index in sorted(multipliers)}


def _solve(columns: list[_Column], costs: list[float], deadline: Deadline) -> dict[int, Rational] | None:
    """Exact weights, negative for equations only, under which only the strict row is left."""
    signed = []
    for index, column in enumerate(columns):
        signed.append((index, dict(sorted(column.form.items()))))
        if column.monomial is not None:
            signed.append((index, {key: -value for key, value in signed[-1][1].items()}))
    span = LinearSpan[Indices, int]()
    for chosen in likely_columns(
        [costs[index] for index, _ in signed], [form for _, form in signed], _STRICT, deadline
    ):
        if deadline.remaining:
            index = signed[chosen][0]
            span.add(columns[index].form, index)
    weights = span.express({_STRICT: 1})
    if weights is None or any(weight < 0 and columns[index].monomial is None for index, weight in weights.items()):
        return None
    return weights
