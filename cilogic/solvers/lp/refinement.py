"""HiGHS proposes a basis in floating point. It counts only if exact arithmetic finds it optimal.

Floats cannot see a probability such as 0.8 ** 200. So, from a near solution x with dual y, each round asks for the
correction, magnified:  minimize zoom * (c - yA) d  where  A d = zoom * (b - Ax)  and  d >= -zoom * x.
If x misses b by 1e-12, then with a zoom of 2 ** 40 HiGHS sees a miss of about 1, and x becomes x + d / zoom.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import inf

from cilogic.solvers.deadline import Deadline
from cilogic.solvers.equations import Sparse, primal_and_dual, sparse_dot
from cilogic.solvers.lp.highs import FloatProgram
from cilogic.solvers.lp.programs import Constraint, Solution, Vector
from cilogic.solvers.rationals import Rational, approximate, fraction, rational, subtract

_MAX_ROUNDS = 100
_MAX_GROWTH = 2**24  # of the zoom, in one round
_MAX_COST = 10**8  # a magnified cost or bound beyond this is as good as infinite
_ZERO = Rational(0)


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
    refinement = _Refinement(objective, constraints, width)
    tried = last = None
    for _ in range(_MAX_ROUNDS):
        if not refinement.refine(deadline) or not (basis := refinement.program.basis()):
            break
        # Solving exactly is the dear part, so after the first round it waits until the basis stops changing.
        if last in (None, basis) and tried != basis:
            if solution := refinement.exact(*basis, deadline):
                return solution
            tried = basis
        last = basis
    return None


class _Refinement:
    """The program as equations with slack columns, each row scaled to entries of at most 1."""

    def __init__(self, objective: Vector, constraints: Sequence[Constraint], width: int) -> None:
        self.width = width
        costs = {column: rational(value) for column, value in objective.items() if value}
        self.unit = _largest(costs.values())
        self.costs = {column: value / self.unit for column, value in costs.items()}
        self.rows: list[Sparse] = []
        self.columns: list[Sparse] = [{} for _ in range(width)]
        self.bounds: Sparse = {}
        self.scales: list[Rational] = []
        for index, (coefficients, relation, bound) in enumerate(constraints):
            row = {column: rational(value) for column, value in coefficients.items() if value}
            scale = _largest([*row.values(), rational(bound)])
            row = {column: value / scale for column, value in row.items()}
            if relation != "=":
                row[len(self.columns)] = Rational(1 if relation == "<=" else -1)
                self.columns.append({})
            for column, value in row.items():
                self.columns[column][index] = value
            if bound:
                self.bounds[index] = rational(bound) / scale
            self.rows.append(row)
            self.scales.append(scale)
        self.primal: Sparse = {}
        self.dual: Sparse = {}
        self.primal_zoom = self.dual_zoom = Rational(1, _MAX_GROWTH)
        self.program = FloatProgram([("=", 0.0)] * len(self.rows))
        floats = [{row: approximate(value) for row, value in column.items()} for column in self.columns]
        self.program.add_columns([0.0] * len(floats), floats)

    def refine(self, deadline: Deadline) -> bool:
        """One round. False if HiGHS finds no optimum."""
        misses, reduced = _less(self.bounds, self.primal, self.columns), _less(self.costs, self.dual, self.rows)
        self.primal_zoom = _zoom(
            self.primal_zoom, [*map(abs, misses.values()), -min(self.primal.values(), default=_ZERO)]
        )
        self.dual_zoom = _zoom(self.dual_zoom, [-min(reduced.values(), default=_ZERO)])
        self.program.set_equations(_magnified(misses, self.primal_zoom, len(self.rows), inf))
        self.program.set_ranges([-each for each in _magnified(self.primal, self.primal_zoom, len(self.columns), inf)])
        self.program.set_costs(_magnified(reduced, self.dual_zoom, len(self.columns), _MAX_COST))
        if not self.program.optimize(deadline):
            deadline.check()
            if self.primal_zoom <= 1 or self.program.status == "kInfeasible":
                return False
            # A finer view of the costs can call for a long move, which a magnified primal cannot make.
            self.primal_zoom, self.dual_zoom = Rational(1, _MAX_GROWTH), self.dual_zoom / _MAX_GROWTH
            return self.refine(deadline)
        deadline.check()
        change = self.program.solution()
        subtract(self.primal, -1 / self.primal_zoom, _exactly(change.primal))
        subtract(self.dual, -1 / self.dual_zoom, _exactly(change.dual))
        return True

    def exact(self, columns: list[int], rows: list[int], deadline: Deadline) -> Solution | None:
        """The solution at this basis, if it and its dual are feasible and have one value."""
        basis = {column: self.columns[column] for column in columns}
        if not (solved := primal_and_dual(basis, rows, self.bounds, self.costs, deadline)):
            return None
        primal, dual = solved
        if any(amount < 0 for amount in (*primal.values(), *_less(self.costs, dual, self.rows).values())):
            return None
        if _less(self.bounds, primal, self.columns) or (value := sparse_dot(self.costs, primal)) != sparse_dot(
            self.bounds, dual
        ):
            return None
        return Solution(
            "optimal",
            fraction(value * self.unit),
            {column: fraction(amount) for column, amount in sorted(primal.items()) if column < self.width},
            [fraction(dual.get(row, 0) * self.unit / scale) for row, scale in enumerate(self.scales)],
        )


def _largest(values: Iterable[Rational]) -> Rational:
    return max(map(abs, values), default=_ZERO) or Rational(1)


def _less(start: Sparse, weights: Sparse, vectors: Sequence[Sparse]) -> Sparse:
    """b - Ax by columns, or c - yA by rows."""
    rest = dict(start)
    for index, weight in weights.items():
        subtract(rest, weight, vectors[index])
    return rest


def _zoom(last: Rational, errors: list[Rational]) -> Rational:
    """The power of 2 that brings the worst error up to about 1, unless that is too large a leap."""
    zoom, error = last * _MAX_GROWTH, max(errors)
    while error * zoom > 1 and zoom > 1:
        zoom /= 2
    return zoom


def _magnified(vector: Sparse, zoom: Rational, length: int, ceiling: float) -> list[float]:
    floats = [0.0] * length
    for index, value in vector.items():
        floats[index] = approximate(value * zoom) if value * zoom < _MAX_COST else ceiling
    return floats


def _exactly(floats: Iterable[float]) -> Sparse:
    return {index: Rational(*value.as_integer_ratio()) for index, value in enumerate(floats) if value}
