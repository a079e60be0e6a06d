"""Linear programs whose unknowns are the weights of worlds, which need not sum to 1."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, Protocol, TypeAlias

from cilogic.solvers.diagrams import ALWAYS, Event, Events, Terms, World
from cilogic.solvers.lp import Constraint, minimize

Weights: TypeAlias = list[tuple[World, Fraction]]

MAX_CELLS = 300


class Optimum(NamedTuple):
    """With no weights the constraints cannot be met. `dual` is as in `lp.Solution`, over all worlds."""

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


class WholeProgram(ABC):
    """A space with all its unknowns there from the start. An event's weight is the sum of its `members`."""

    def __init__(self, events: Events) -> None:
        self.events = events
        self.members: dict[Event, list[int]] = {}
        self.ties: list[Constraint] = []  # that make the unknowns those of one measure

    @abstractmethod
    def weights(self, primal: dict[int, Fraction]) -> Weights:
        """The worlds that a solution stands for."""

    def minimize(self, objective: Terms, constraints: Sequence[Constraint]) -> Optimum:
        rows = [each._replace(coefficients=by_column(each.coefficients, self.members)) for each in constraints]
        solution = minimize(by_column(objective, self.members), rows + self.ties, self.events.deadline)
        weights = self.weights(solution.primal) if solution.status == "optimal" else None
        return Optimum(weights, solution.value, solution.dual[: len(rows)])


class Listed(WholeProgram):
    """One unknown for each of some worlds."""

    def __init__(self, events: Events, used: Iterable[Event], worlds: list[World]) -> None:
        super().__init__(events)
        self.worlds = worlds
        for event in (ALWAYS, *used):
            self.members[event] = [column for column, world in enumerate(worlds) if events.holds(event, world)]

    def weights(self, primal: dict[int, Fraction]) -> Weights:
        return [(self.worlds[column], weight) for column, weight in sorted(primal.items())]


def listed(events: Events, used: Sequence[Event]) -> Listed | None:
    """One world from each cell into which the events divide all worlds, if the cells are few."""
    cells = events.cells(used, MAX_CELLS)
    return None if cells is None else Listed(events, used, [next(events.cubes(cell)) for cell in cells])
