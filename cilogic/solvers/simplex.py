"""Linear programs in exact rational numbers, with primal and dual solutions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeAlias

from gmpy2 import mpq

from cilogic.solvers.deadline import Deadline
from cilogic.solvers.equations import RIGHT

Vector: TypeAlias = Mapping[int, int | Fraction]  # by column; what is left out is 0

_MAX_UNGUIDED_WORK = 1_500_000  # rows ** 3 * columns; past this, importing HiGHS pays


class Constraint(NamedTuple):
    coefficients: Vector
    relation: Literal["=", ">=", "<="]
    bound: int | Fraction


class Solution(NamedTuple):
    """`dual` has a y for each constraint: at least 0 for `>=`, at most 0 for `<=`.

    If optimal, yA <= objective and yb = value. If infeasible, yA <= 0 and yb > 0.
    """

    status: Literal["optimal", "infeasible", "unbounded"]
    value: Fraction
    primal: dict[int, Fraction]  # a vertex, without its zeros
    dual: list[Fraction]


def minimize(objective: Vector, constraints: Sequence[Constraint], deadline: Deadline) -> Solution:
    """Minimize over variables that are at least 0, numbered from 0. Raises LimitError at the deadline."""
    width = 1 + max(max(row, default=-1) for row in (objective, *[each.coefficients for each in constraints]))
    preferred: frozenset[int] = frozenset()
    if len(constraints) ** 3 * width > _MAX_UNGUIDED_WORK:
        from cilogic.solvers.float_basis import guess

        outcome = guess(objective, constraints, width, deadline)
        if isinstance(outcome, Solution):
            return outcome
        preferred = outcome
    return _Tableau(constraints, width, preferred, deadline).solve(objective)


def fraction(value: Any) -> Fraction:
    return Fraction(int(value.numerator), int(value.denominator))


class _Tableau:
    """The two-phase simplex method on sparse rows. Slack columns follow the given ones, then artificial ones."""

    def __init__(
        self, constraints: Sequence[Constraint], width: int, preferred: frozenset[int], deadline: Deadline
    ) -> None:
        self.width, self.preferred, self.deadline = width, preferred, deadline
        self.artificial = width + len(constraints)
        self.rows: list[dict[int, Any]] = []
        self.signs: list[int] = []
        self.units: list[int] = []
        for index, (coefficients, relation, bound) in enumerate(constraints):
            sign = -1 if bound < 0 or (bound == 0 and relation == ">=") else 1
            row = {column: sign * mpq(value) for column, value in (*coefficients.items(), (RIGHT, bound)) if value}
            if relation != "=":
                row[width + index] = mpq(sign if relation == "<=" else -sign)
            unit = width + index if row.get(width + index) == 1 else self.artificial + index
            row[unit] = mpq(1)
            self.rows.append(row)
            self.signs.append(sign)
            self.units.append(unit)
        self.basis = list(self.units)

    def solve(self, objective: Vector) -> Solution:
        shortfall = self._optimize({unit: 1 for unit in self.units if unit >= self.artificial}, False)
        if shortfall.value:
            return Solution("infeasible", Fraction(0), {}, shortfall.dual)
        return self._optimize(objective, True)

    def _optimize(self, objective: Vector, feasible: bool) -> Solution:
        costs = {column: mpq(value) for column, value in objective.items() if value}
        for column, row in zip(self.basis, self.rows, strict=True):
            _eliminate(costs, row, column)
        stalls = 0
        while feasible or RIGHT in costs:
            self.deadline.check()
            gains = [column for column, cost in costs.items() if cost < 0 and 0 <= column < self.artificial]
            if not gains:
                break
            if stalls > 20 + 2 * len(self.rows):  # Bland's rule cannot cycle
                entering = min(gains)
            else:
                entering = min(self.preferred.intersection(gains) or gains, key=costs.__getitem__)
            leaving = self._leaving(entering, feasible)
            if leaving is None:
                return Solution("unbounded", Fraction(0), {}, [])
            stalls = 0 if RIGHT in self.rows[leaving] else stalls + 1
            self._pivot(leaving, entering, costs)
        primal = {
            column: fraction(row[RIGHT])
            for column, row in zip(self.basis, self.rows, strict=True)
            if column < self.width and RIGHT in row
        }
        dual = [
            sign * fraction((0 if feasible else objective.get(unit, 0)) - costs.get(unit, 0))
            for sign, unit in zip(self.signs, self.units, strict=True)
        ]
        return Solution("optimal", -fraction(costs.get(RIGHT, 0)), primal, dual)

    def _leaving(self, entering: int, feasible: bool) -> int | None:
        candidates = []
        for index, row in enumerate(self.rows):
            if entry := row.get(entering):
                if feasible and self.basis[index] >= self.artificial:
                    return index  # it must stay at 0
                if entry > 0:
                    candidates.append((row.get(RIGHT, 0) / entry, self.basis[index], index))
        return min(candidates)[2] if candidates else None

    def _pivot(self, leaving: int, entering: int, costs: dict[int, Any]) -> None:
        entry = self.rows[leaving][entering]
        pivot = {column: value / entry for column, value in self.rows[leaving].items()}
        self.rows[leaving], self.basis[leaving] = pivot, entering
        for row in (*self.rows, costs):
            if entering in row and row is not pivot:
                self.deadline.check()
                _eliminate(row, pivot, entering)


def _eliminate(row: dict[int, Any], pivot: dict[int, Any], column: int) -> None:
    if factor := row.get(column):
        for other, value in pivot.items():
            if rest := row.get(other, 0) - factor * value:
                row[other] = rest
            else:
                del row[other]
