"""A case is a conjunction of comparisons. The searches either give it a model or show that it has none.

Each comparison becomes a polynomial in a few likelihoods that determine the rest, and the sign that it must have.
With x = P(A) and y = P(A & B), `P(~B | A) > P(A)` is `x - y - x² > 0`. The models are the points at which all the
signs are right and no cell has a negative mass.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

from cilogic.kernel.core.inequalities import assumptions
from cilogic.kernel.extensions.polynomial import suits_solver
from cilogic.logic import algebra
from cilogic.logic.formulas import Comparison, Likelihood, Relation
from cilogic.provers.polynomial.forms import Form
from cilogic.provers.polynomial.space import CellSpace, Coordinates, unknowns_of
from cilogic.solvers.deadline import Deadline

MAX_CELLS = 128  # for the methods with one unknown to a cell


class SignCondition(NamedTuple):
    form: Form
    relation: Relation  # to 0: `=`, `!=`, `>=` or `>`


def reading(comparison: Comparison) -> tuple[algebra.Polynomial, Relation]:
    """What an identity may take from the comparison. If it has a divisor, that is less than it says."""
    return next(assumptions(comparison, True))


class Case:
    def __init__(
        self, comparisons: Sequence[Comparison], deadline: Deadline, others: Sequence[algebra.Polynomial] = ()
    ) -> None:
        """The space tells worlds apart finely enough for the other polynomials too."""
        self.comparisons = list(comparisons)
        self.readings = [reading(comparison) for comparison in comparisons]
        self.space = CellSpace(unknowns_of([*others, *(value for value, _ in self.readings)]), deadline)

    @property
    def is_small(self) -> bool:
        return self.space.size <= MAX_CELLS

    @cached_property
    def suits_solver(self) -> bool:
        return self.is_small and all(map(suits_solver, self.comparisons))

    @cached_property
    def cells(self) -> list[Likelihood]:
        return self.space.cells()

    @cached_property
    def coordinates(self) -> Coordinates:
        """The shortest likelihoods first. In these an independence gives its longest one as a ratio of others."""
        return Coordinates(self.space, [*self.space.likelihoods, *self.cells])

    def constraints(self, coordinates: Coordinates) -> list[SignCondition]:
        return [SignCondition(coordinates.form(value), relation) for value, relation in self.readings]

    @cached_property
    def masses(self) -> list[Form]:
        return [self.coordinates.unknown(cell) for cell in self.cells]

    @cached_property
    def system(self) -> list[SignCondition]:
        """The case, and that no cell has a negative mass. Its real solutions are the models."""
        return self.constraints(self.coordinates) + [SignCondition(mass, ">=") for mass in self.masses]
