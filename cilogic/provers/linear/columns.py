"""For dense premises: column generation. Floating point gathers the worlds that matter; exact arithmetic decides.

With the duals y of the program over the worlds so far, a new world helps exactly when its reduced cost

    objective(world) - sum of y * constraint(world)

is below 0. If the only world has A, and P(A) <= 1/2 is missed, y makes every world with ~A worth adding.
When no world is below 0, the duals hold over all worlds, and are the certificate.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

import numpy as np
from scipy.sparse import csr_array

from cilogic.errors import LimitError
from cilogic.provers.linear.pricing import LocalSearch, negative_world
from cilogic.provers.linear.spaces import Optimum, by_column, magnitude
from cilogic.solvers.decomposition import MAX_ENTRIES, decompose
from cilogic.solvers.diagrams import ALWAYS, Event, Events, Terms, World
from cilogic.solvers.lp import Constraint, Solution, minimize
from cilogic.solvers.lp.highs import FloatProgram
from cilogic.solvers.lp.programs import Sense
from cilogic.solvers.minima import Floats, Integers, Minima, Truths, truths
from cilogic.solvers.rationals import combination

MAX_MATRIX_ENTRIES = 20_000_000
_TOLERANCE = 1e-8
_STARTS = 100  # random worlds in a round of local search
_RESTARTS = 4  # rounds that find nothing before the search is made exhaustive


class Columns:
    """The program has one more unknown, the total weight, so that a likely event can be the total less a rare one.

    That keeps the columns sparse. `marks[world, event]` says that the world is on the event's rare side.
    """

    def __init__(self, events: Events, used: Sequence[Event]) -> None:
        if (len(used) + sum(events.sizes)) * len(used) > MAX_MATRIX_ENTRIES:
            raise LimitError("too-entangled", "the premises are too many and too entangled to fit in memory")
        self.events, self.used = events, list(used)
        self.index = {event: index for index, event in enumerate(used)}
        self.local = LocalSearch(events, used)
        self.random = np.random.default_rng(0)
        self.likely = self._truths(self._random_worlds(_STARTS)).mean(axis=0) > 0.5
        self.worlds = self._random_worlds(1)
        self.marks = self._truths(self.worlds) ^ self.likely

    def minimize(self, objective: Terms, constraints: Sequence[Constraint]) -> Optimum:
        self._gather(objective, constraints)
        while True:
            solution = self._exact(objective, constraints)
            dual, feasible = solution.dual[:-1], solution.status == "optimal"
            priced = [(-value, row.coefficients) for row, value in zip(constraints, dual, strict=True)]
            reduced = combination((int(feasible), objective), *priced)
            if feasible and not objective:
                dual, reduced = [Fraction(0)] * len(dual), {}
            if (world := negative_world(self.events, reduced)) is None:
                break
            # The worlds that local search reaches from this one spare many exact rounds.
            start = self._row(world)
            costs = self._floats(reduced, magnitude(reduced.values()))
            found = self._improving(np.vstack([start, self.worlds]), costs)
            self._add(np.vstack([start, found]))
        weights = [
            (dict(enumerate(self.worlds[column - 1].tolist())), weight)
            for column, weight in solution.primal.items()
            if column
        ]
        return Optimum(weights if feasible else None, solution.value, dual)

    def _exact(self, objective: Terms, constraints: Sequence[Constraint]) -> Solution:
        """Column 0 is the total weight."""
        members = {event: (np.flatnonzero(self.marks[:, index]) + 1).tolist() for event, index in self.index.items()}

        def row(terms: Terms) -> dict[int, int | Fraction]:
            self.events.deadline.check()
            likely = {event for event in terms if event == ALWAYS or self.likely[self.index[event]]}
            rare = {event: -value if event in likely else value for event, value in terms.items() if event != ALWAYS}
            return {0: sum(terms[event] for event in likely), **by_column(rare, members)}

        rows = [each._replace(coefficients=row(each.coefficients)) for each in constraints]
        rows.append(Constraint({0: -1, **dict.fromkeys(range(1, len(self.worlds) + 1), 1)}, "=", 0))
        return minimize(row(objective), rows, self.events.deadline)

    def _gather(self, objective: Terms, constraints: Sequence[Constraint]) -> None:
        """Replace the worlds by those that a floating-point optimum needs."""
        scales = [magnitude([*each.coefficients.values(), each.bound]) for each in constraints]
        matrix = np.array(
            [self._floats(row.coefficients, scale) for row, scale in zip(constraints, scales, strict=True)]
        )
        bounds = [(each.relation, float(each.bound / scale)) for each, scale in zip(constraints, scales, strict=True)]
        master = _Master(matrix, bounds, self.likely)
        master.add(self.marks)
        goals = [np.zeros(matrix.shape[1])]
        if objective:
            goals.append(self._floats(objective, magnitude(objective.values())))
        keep = np.ones(len(self.worlds), bool)
        for goal in goals:
            is_first = goal is goals[0]
            if not is_first:
                master.pursue(goal, self.marks)
            while master.program.optimize(self.events.deadline):
                self.events.deadline.check()
                value, weights, reduced, dual = master.solution()
                met = is_first and value < _TOLERANCE
                keep = weights > 0 if met else reduced < _TOLERANCE
                if met or not len(found := self._price(self.worlds[weights > 0], goal - dual @ matrix)):
                    break
                master.add(self._add(found))
            else:
                return
            if not met:
                break
        if keep.any():
            self.worlds, self.marks = self.worlds[keep], self.marks[keep]

    def _price(self, support: Integers, costs: Floats) -> Integers:
        for attempt in range(_RESTARTS):
            moved = self.random.random(support.shape) < 0.1 * attempt
            shaken = np.where(moved, self._random_worlds(len(support)), support)
            aimed = self.local.aimed(self._random_worlds(_STARTS), costs, self.random)
            if len(found := self._improving(np.vstack([shaken, aimed]), costs)):
                return found
        terms = {event: cost for event, cost in zip(self.used, costs[:-1], strict=True) if abs(cost) > _TOLERANCE / 100}
        if bags := decompose(self.events, terms, MAX_ENTRIES):
            best = self._row(Minima(self.events, bags, terms, float).least()[1])
            return self._improving(best, costs, descend=False)
        return found

    def _improving(self, starts: Integers, costs: Floats, descend: bool = True) -> Integers:
        """New worlds of negative cost, best first. The last cost is that of `true`."""
        worlds = self.local.descend(starts, costs[:-1]) if descend else starts
        holding = self._truths(worlds)
        values = (holding * costs[:-1]).sum(axis=1) + costs[-1]
        seen, chosen = {marks.tobytes() for marks in self.marks}, []
        for index in np.argsort(values)[: np.count_nonzero(values < -_TOLERANCE)]:
            if (marks := (holding[index] ^ self.likely).tobytes()) not in seen:
                seen.add(marks)
                chosen.append(index)
        return worlds[chosen[: max(20, len(self.used) // 2)]]

    def _add(self, worlds: Integers) -> Truths:
        marks: Truths = self._truths(worlds) ^ self.likely
        self.worlds, self.marks = np.vstack([self.worlds, worlds]), np.vstack([self.marks, marks])
        return marks

    def _floats(self, terms: Terms, scale: int | Fraction) -> Floats:
        values = np.zeros(len(self.used) + 1)
        for event, value in terms.items():
            values[-1 if event == ALWAYS else self.index[event]] = value / scale
        return values

    def _row(self, world: World) -> Integers:
        return np.array([[world.get(letter, size - 1) for letter, size in enumerate(self.local.sizes)]])

    def _random_worlds(self, count: int) -> Integers:
        return self.random.integers(self.local.sizes, size=(count, len(self.local.sizes)))

    def _truths(self, worlds: Integers) -> Truths:
        return np.column_stack([truths(self.events, event, worlds.T) for event in self.used])


class _Master:
    """The program over the worlds so far. At first it minimizes by how much the constraints are missed."""

    def __init__(self, matrix: Floats, bounds: Sequence[tuple[Sense, float]], likely: Truths) -> None:
        self.program = FloatProgram([*bounds, ("=", 0.0)], is_growing=True)
        self.likely, self.matrix = likely, matrix
        self.goal = np.zeros(matrix.shape[1])
        self.misses = 2 * len(bounds)
        self.program.add_columns([1.0] * self.misses, [{row: sign} for row in range(len(bounds)) for sign in (1, -1)])
        self._add_columns(np.zeros(1), np.append(self._of_total(matrix), -1.0)[None])

    def add(self, marks: Truths) -> None:
        columns = np.column_stack([self._of_worlds(self.matrix, marks), np.ones(len(marks))])
        self._add_columns(self._of_worlds(self.goal, marks), columns)

    def pursue(self, goal: Floats, marks: Truths) -> None:
        """Allow no more misses, and minimize the goal."""
        self.goal, zeros = goal, [0.0] * self.misses
        self.program.set_ranges(zeros, upper=0.0)
        self.program.set_costs([*zeros, float(self._of_total(goal)), *self._of_worlds(goal, marks).tolist()])

    def solution(self) -> tuple[float, Floats, Floats, Floats]:
        """The value, the weights and reduced costs of the worlds, and the dual values of the constraints."""
        (value, primal, reduced, dual), first = self.program.solution(), self.misses + 1
        return value, np.array(primal[first:]), np.array(reduced[first:]), np.array(dual[:-1])

    def _of_total(self, rows: Floats) -> Floats:
        return np.asarray(rows[..., -1] + rows[..., :-1] @ self.likely)

    def _of_worlds(self, rows: Floats, marks: Truths) -> Floats:
        return np.asarray(csr_array(marks * np.where(self.likely, -1.0, 1.0)) @ rows[..., :-1].T)

    def _add_columns(self, costs: Floats, columns: Floats) -> None:
        entries = [(column, np.flatnonzero(column)) for column in columns]
        sparse = [dict(zip(rows.tolist(), column[rows].tolist(), strict=True)) for column, rows in entries]
        self.program.add_columns(costs.tolist(), sparse)
