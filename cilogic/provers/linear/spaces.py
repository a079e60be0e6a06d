"""Linear programs whose unknowns are the weights of worlds, which need not sum to 1."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, Protocol, TypeAlias

from cilogic.solvers.diagrams import ALWAYS, Event, Events, Terms, World
from cilogic.solvers.lp import Constraint, minimize

Weights: TypeAlias = list[tuple[World, Fraction]]

MAX_CELLS = 300


class Optimum(NamedTuple):
    """With no weights the constraints cannot be met. `dual` is as in `simplex.Solution`, over all worlds."""

    weights: Weights | None
    value: Fraction
    dual: list[Fraction]


class Space(Protocol):
    def minimize(self, objective: Terms, constraints: Sequence[Constraint]) -> Optimum:
        """The columns of the constraints are events. The objective must be bounded."""


def magnitude(values: Iterable[int | Fraction]) -> int | Fraction:
    """The largest absolute value, or 1 if that is 0."""
    return max((value if value > 0 else -value for value in values), default=0) or 1


def by_column(terms: Terms, members: Mapping[Event, Sequence[int]]) -> dict[int, int | Fraction]:
    """The sum as a row of a program, given the columns that make up each event."""
    row: dict[int, int | Fraction] = {}
    for event, coefficient in terms.items():
        for column in members[event] if event else ():
            row[column] = row[column] + coefficient if column in row else coefficient
    return row


class Listed:
    """One unknown for each of some worlds."""

    def __init__(self, events: Events, used: Iterable[Event], worlds: list[World]) -> None:
        self.events, self.worlds = events, worlds
        self.members = {
            event: [column for column, world in enumerate(worlds) if events.holds(event, world)]
            for event in (ALWAYS, *used)
        }

    def minimize(self, objective: Terms, constraints: Sequence[Constraint]) -> Optimum:
        rows = [each._replace(coefficients=by_column(each.coefficients, self.members)) for each in constraints]
        solution = minimize(by_column(objective, self.members), rows, self.events.deadline)
        weights = [(self.worlds[column], weight) for column, weight in sorted(solution.primal.items())]
        return Optimum(weights if solution.status == "optimal" else None, solution.value, solution.dual)


def listed(events: Events, used: Sequence[Event]) -> Listed | None:
    """One world from each cell into which the events divide all worlds, if the cells are few."""
    cells = events.cells(used, MAX_CELLS)
    return None if cells is None else Listed(events, used, [next(events.cubes(cell)) for cell in cells])
