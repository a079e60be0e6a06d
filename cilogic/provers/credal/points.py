"""The Bayesian networks inside an interval network: values in them, and a local search for extreme ones."""

from __future__ import annotations

from collections.abc import Iterator
from random import Random

from cilogic.provers.credal.case_splits import Choices
from cilogic.provers.credal.forms import Form, costs_by_row, expectation, last_node
from cilogic.provers.credal.intervals import Cell, Distribution, IntervalNetwork, IntervalRow
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.rationals import Exact, Rational, combination, dot, rational


class Point:
    """A distribution for each row. One that was not chosen is the centre or, with a seed, a random vertex."""

    def __init__(self, network: IntervalNetwork, choices: Choices, deadline: Deadline, seed: int | None = None) -> None:
        self.network, self.choices, self.deadline = network, dict(choices), deadline
        self._random = None if seed is None else Random(seed)
        self._masses: dict[Cell, Exact] = {(): Rational(1)}

    def at(self, row: IntervalRow) -> Distribution:
        if row not in self.choices:
            costs = self._random and [self._random.random() for _ in row.lower]
            self.choices[row] = row.cheapest(costs).distribution if costs else row.centre()
        return self.choices[row]

    def moved(self, choices: Choices) -> Point:
        return Point(self.network, self.choices | choices, self.deadline)

    def inwards(self, share: Exact) -> Point:
        """This share of the way to the centre."""
        return self.moved({row: _between(at, row.centre(), share) for row, at in self.choices.items() if share})

    def value(self, form: Form) -> Rational:
        while last_node(form) >= 0:
            self.deadline.check()
            rows, rest = costs_by_row(self.network, form)
            form = combination((1, rest), *[(1, expectation(table, self.at(row))) for row, table in rows.items()])
        return rational(form.get((), 0))

    def ratio(self, numerator: Form, denominator: Form) -> Rational | None:
        mass = self.value(denominator)
        return self.value(numerator) / mass if mass else None

    def lowered(self, form: Form) -> Point | None:
        """Move each row in turn to its best vertex. None if no row can lower the form."""
        changes: Choices = {}
        while last_node(form) >= 0:
            rows, rest = costs_by_row(self.network, form)
            for row, table in rows.items():
                if not row.is_point:
                    masses = [self._mass(cell) for cell in table]
                    costs = [dot(column, masses) for column in zip(*table.values(), strict=True)]
                    if dot(costs, best := row.cheapest(costs).distribution) < dot(costs, self.at(row)):
                        changes[row] = best
            parts = [expectation(table, changes.get(row) or self.at(row)) for row, table in rows.items()]
            form = combination(*[(1, part) for part in (rest, *parts)])
        return self.moved(changes) if changes else None

    def _mass(self, wanted: Cell) -> Exact:
        pending = [wanted]
        while pending:
            if (cell := pending.pop()) in self._masses:
                continue
            self.deadline.check()
            rows, _ = costs_by_row(self.network, {cell: 1})
            terms = {finer: self.at(row)[cell[-1][1]] for row, table in rows.items() for finer in table}
            if missing := [finer for finer in terms if finer not in self._masses]:
                pending += [cell, *missing]
            else:
                self._masses[cell] = dot(terms.values(), map(self._masses.__getitem__, terms))
        return self._masses[wanted]


def descents(point: Point, numerator: Form, denominator: Form) -> Iterator[tuple[Rational, Point]]:
    """Ever lower values of a ratio, by Dinkelbach's iteration. None, if the ratio has no value at the start."""
    current: Point | None = point
    while current and (value := current.ratio(numerator, denominator)) is not None:
        yield value, current
        current = current.lowered(combination((1, numerator), (-value, denominator)))


def crossing(low: Point, high: Point, form: Form) -> Point:
    """A point at which the form is 0, between one where it is negative and one where it is positive.

    The form is linear in each node's table, so changing one table at a time keeps the point rational.
    """
    before = low.value(form)
    for node in sorted({row.node for row in (*low.choices, *high.choices)}):
        target = {row: high.at(row) for row in (*low.choices, *high.choices) if row.node == node}
        if (after := (following := low.moved(target)).value(form)) >= 0:
            share = before / (before - after)
            return low.moved({row: _between(low.at(row), end, share) for row, end in target.items()})
        low, before = following, after
    return low


def _between(start: Distribution, end: Distribution, share: Exact) -> Distribution:
    return tuple(one + share * (other - one) for one, other in zip(start, end, strict=True))
