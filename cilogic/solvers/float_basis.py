"""HiGHS proposes a basis in floating point. It counts only if exact arithmetic finds it optimal."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import accumulate, chain
from typing import Any

import highspy
from gmpy2 import mpq

from cilogic.solvers.deadline import Deadline
from cilogic.solvers.equations import RIGHT, solve
from cilogic.solvers.running import highs_optimum, new_highs
from cilogic.solvers.simplex import Constraint, Solution, Vector, fraction

_MAX_ROUNDS = 100
_MAX_GROWTH = 2**24  # of the magnification, in one round
_MAX_COST = 10**8  # a magnified cost or bound beyond this is as good as infinite
_STATUS = highspy.HighsModelStatus


def new_solver() -> Any:
    solver = new_highs()
    solver.setOptionValue("solver", "simplex")
    solver.setOptionValue("primal_feasibility_tolerance", 1e-9)
    solver.setOptionValue("dual_feasibility_tolerance", 1e-9)
    return solver


def run(solver: Any, deadline: Deadline) -> bool:
    """Whether HiGHS reports an optimum. Raises LimitError at the deadline."""
    deadline.check()
    found = highs_optimum(solver, deadline)
    deadline.check()
    return found


def guess(
    objective: Vector, constraints: Sequence[Constraint], width: int, deadline: Deadline
) -> Solution | frozenset[int]:
    """The exact solution, or else the columns that the exact simplex method should try first."""
    outcome = _attempt(objective, constraints, width, deadline)
    if outcome is not None:
        return outcome
    # Let every constraint be missed at a price. This program has an optimum, whose dual shows infeasibility.
    elastic, prices = [], {}
    for index, (coefficients, relation, bound) in enumerate(constraints):
        signs = {"=": (1, -1), ">=": (1,), "<=": (-1,)}[relation]
        misses = {width + 2 * index + (sign < 0): sign for sign in signs}
        elastic.append(Constraint({**coefficients, **misses}, relation, bound))
        prices.update(dict.fromkeys(misses, 1))
    outcome = _attempt(prices, elastic, width + 2 * len(constraints), deadline)
    if outcome and outcome.value:
        return Solution("infeasible", Fraction(0), {}, outcome.dual)
    return frozenset(outcome.primal if outcome else ())


def _attempt(objective: Vector, constraints: Sequence[Constraint], width: int, deadline: Deadline) -> Solution | None:
    program = _Program(objective, constraints, width)
    tried = last = None
    for _ in range(_MAX_ROUNDS):
        if not program.refine(deadline) or not (basis := program.solver.getBasis()).valid:
            break
        basic = highspy.HighsBasisStatus.kBasic
        columns = {column for column, status in enumerate(basis.col_status) if status == basic}
        tight = [index for index, status in enumerate(basis.row_status) if status != basic]
        # Solving exactly is the dear part, so after the first round it waits until the basis stops changing.
        if last in (None, (columns, tight)) and tried != (columns, tight):
            if solution := program.exact(columns, tight, deadline):
                return solution
            tried = columns, tight
        last = columns, tight
    return None


class _Program:
    """The program as equations with slack columns, each row scaled to entries of at most 1.

    Floats cannot see a probability such as 0.8 ** 200. So each round solves for the error of the last one,
    magnified (iterative refinement), until the basis is exactly optimal.
    """

    def __init__(self, objective: Vector, constraints: Sequence[Constraint], width: int) -> None:
        self.width = count = width
        self.unit = mpq(max(map(abs, map(mpq, objective.values())), default=0) or 1)
        self.costs = {column: mpq(value) / self.unit for column, value in objective.items() if value}
        self.rows: list[dict[int, Any]] = []
        self.bounds, self.scales = [], []
        for coefficients, relation, bound in constraints:
            row = {column: mpq(value) for column, value in coefficients.items() if value}
            scale = mpq(max(map(abs, (*row.values(), mpq(bound)))) or 1)
            row = {column: value / scale for column, value in row.items()}
            if relation != "=":
                row[count], count = mpq(1 if relation == "<=" else -1), count + 1
            self.rows.append(row)
            self.bounds.append(mpq(bound) / scale)
            self.scales.append(scale)
        self.primal, self.dual = [mpq(0)] * count, [mpq(0)] * len(self.rows)
        self.zooms = [mpq(1, _MAX_GROWTH)] * 2  # of the primal and the dual
        self.solver, zeros = new_solver(), [0.0] * len(self.rows)
        self.solver.addVars(count, [0.0] * count, [highspy.kHighsInf] * count)
        starts = list(accumulate(map(len, self.rows), initial=0))
        values = [float(value) for row in self.rows for value in row.values()]
        self.solver.addRows(len(zeros), zeros, zeros, len(values), starts[:-1], list(chain(*self.rows)), values)

    def refine(self, deadline: Deadline) -> bool:
        misses, reduced = self._misses(dict(enumerate(self.primal))), self._reduced(dict(enumerate(self.dual)))
        errors = max([*map(abs, misses), -min(self.primal, default=0)]), -min(reduced, default=0)
        self.zooms = primal_zoom, dual_zoom = list(map(_zoom, self.zooms, errors))
        for index, miss in enumerate(misses):
            self.solver.changeRowBounds(index, float(miss * primal_zoom), float(miss * primal_zoom))
        count, infinity = len(reduced), highspy.kHighsInf
        lowers = [
            float(-value * primal_zoom) if value * primal_zoom < _MAX_COST else -infinity for value in self.primal
        ]
        self.solver.changeColsBounds(count, range(count), lowers, [infinity] * count)
        self.solver.changeColsCost(count, range(count), [float(min(cost * dual_zoom, _MAX_COST)) for cost in reduced])
        if not run(self.solver, deadline):
            if primal_zoom <= 1 or self.solver.getModelStatus() == _STATUS.kInfeasible:
                return False
            # A finer view of the costs can call for a long move, which a magnified primal cannot make.
            self.zooms = [mpq(1, _MAX_GROWTH), dual_zoom / _MAX_GROWTH]
            return self.refine(deadline)
        change = self.solver.getSolution()
        self.primal = [old + mpq(step) / primal_zoom for old, step in zip(self.primal, change.col_value, strict=True)]
        self.dual = [old + mpq(step) / dual_zoom for old, step in zip(self.dual, change.row_dual, strict=True)]
        return True

    def exact(self, columns: set[int], tight: list[int], deadline: Deadline) -> Solution | None:
        """The solution at this basis, if it and its dual are feasible and have one value."""
        equations = [
            {column: self.rows[index][column] for column in self.rows[index].keys() & columns} for index in tight
        ]
        transposed: dict[int, dict[int, Any]] = {column: {RIGHT: self.costs.get(column, mpq(0))} for column in columns}
        for index, equation in zip(tight, equations, strict=True):
            for column, value in equation.items():
                transposed[column][index] = value
            equation[RIGHT] = self.bounds[index]
        primal = solve(equations, deadline)
        if any(amount < 0 for amount in primal.values()) or any(self._misses(primal)):
            return None
        dual = solve(list(transposed.values()), deadline) if columns & self.costs.keys() else {}
        value = sum(self.costs.get(column, 0) * amount for column, amount in primal.items())
        if min(self._reduced(dual), default=0) < 0 or value != sum(dual[index] * self.bounds[index] for index in dual):
            return None
        return Solution(
            "optimal",
            fraction(value * self.unit),
            {column: fraction(amount) for column, amount in primal.items() if column < self.width},
            [fraction(dual.get(index, 0) * self.unit / scale) for index, scale in enumerate(self.scales)],
        )

    def _misses(self, primal: dict[int, Any]) -> list[Any]:
        used = {column for column, amount in primal.items() if amount}
        return [
            bound - sum([row[column] * primal[column] for column in row.keys() & used])
            for row, bound in zip(self.rows, self.bounds, strict=True)
        ]

    def _reduced(self, dual: dict[int, Any]) -> list[Any]:
        costs = [self.costs.get(column, 0) for column in range(len(self.primal))]
        for index, amount in dual.items():
            for column, value in self.rows[index].items() if amount else ():
                costs[column] -= amount * value
        return costs


def _zoom(last: Any, error: Any) -> Any:
    """The power of 2 that brings the error up to about 1, unless that is too large a leap."""
    zoom = last * _MAX_GROWTH
    while error * zoom > 1 and zoom > 1:
        zoom /= 2
    return zoom
