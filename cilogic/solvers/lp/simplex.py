"""The two-phase simplex method, in exact numbers on sparse rows."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from cilogic.solvers.deadline import Deadline
from cilogic.solvers.lp.programs import Constraint, Solution, Vector
from cilogic.solvers.rationals import Rational, fraction, rational, subtract

RIGHT = -1  # the column of the right-hand side
_ZERO, _ONE = Rational(0), Rational(1)


class Simplex:
    """Slack columns follow the given ones, then artificial ones. Each row starts with one of these, its unit, basic."""

    def __init__(
        self, constraints: Sequence[Constraint], width: int, preferred: frozenset[int], deadline: Deadline
    ) -> None:
        self.width, self.preferred, self.deadline = width, preferred, deadline
        self.artificial = width + len(constraints)
        self.rows: list[dict[int, Rational]] = []
        self.signs: list[int] = []
        self.units: list[int] = []
        for index, (coefficients, relation, bound) in enumerate(constraints):
            sign = -1 if bound < 0 or (bound == 0 and relation == ">=") else 1
            row = {column: rational(value) for column, value in (*coefficients.items(), (RIGHT, bound)) if value}
            if relation != "=":
                row[width + index] = _ONE if relation == "<=" else -_ONE
            if sign < 0:
                row = {column: -value for column, value in row.items()}
            unit = width + index if row.get(width + index) == 1 else self.artificial + index
            row[unit] = _ONE
            self.rows.append(row)
            self.signs.append(sign)
            self.units.append(unit)
        self.basis = list(self.units)

    def solve(self, objective: Vector) -> Solution:
        shortfall = self._optimize({unit: 1 for unit in self.units if unit >= self.artificial}, feasible=False)
        if shortfall.value:
            return Solution("infeasible", Fraction(0), {}, shortfall.dual)
        return self._optimize(objective, feasible=True)

    def _optimize(self, objective: Vector, feasible: bool) -> Solution:
        costs = {column: rational(value) for column, value in objective.items() if value}
        for column, row in zip(self.basis, self.rows, strict=True):
            if column in costs:
                subtract(costs, costs[column], row)
        stalls = 0
        while feasible or RIGHT in costs:
            self.deadline.check()
            gains = [column for column, cost in costs.items() if 0 <= column < self.artificial and cost < _ZERO]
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
            fraction(sign * (int(unit in objective and not feasible) - costs.get(unit, _ZERO)))
            for sign, unit in zip(self.signs, self.units, strict=True)
        ]
        return Solution("optimal", -fraction(costs.get(RIGHT, 0)), primal, dual)

    def _leaving(self, entering: int, feasible: bool) -> int | None:
        candidates = []
        for index, row in enumerate(self.rows):
            if entry := row.get(entering):
                if feasible and self.basis[index] >= self.artificial:
                    return index  # it must stay at 0
                if entry > _ZERO:
                    candidates.append((row.get(RIGHT, _ZERO) / entry, self.basis[index], index))
        return min(candidates)[2] if candidates else None

    def _pivot(self, leaving: int, entering: int, costs: dict[int, Rational]) -> None:
        entry = self.rows[leaving][entering]
        pivot = {column: value / entry for column, value in self.rows[leaving].items()}
        self.rows[leaving], self.basis[leaving] = pivot, entering
        for row in (*self.rows, costs):
            if entering in row and row is not pivot:
                self.deadline.check()
                subtract(row, row[entering], pivot)
