"""A linear term and linear premises in floats, as rows with one entry for each world."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from cilogic.logic import algebra
from cilogic.logic.formulas import TRUE, Comparison, Formula, Likelihood, Term, conjunction
from cilogic.logic.variables import Variable, set_of
from cilogic.provers.independence.lemmas import atoms
from cilogic.provers.polynomial.cases import reading
from cilogic.provers.polynomial.space import CellSpace
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.minima import Floats
from cilogic.solvers.rationals import approximate

_LARGE = 1e9


class Rows:
    """The masses are scaled so that `unit @ masses` is 1, for the term's condition.

    Then the height, which is the term or for a lower end minus the term, is `gain @ masses`.
    The premises say that `bounds @ masses >= 0`.
    """

    def __init__(
        self, term: Term, upper: bool, premises: Sequence[Comparison], variables: list[Variable], deadline: Deadline
    ) -> None:
        self.term, self.upper = term, upper
        values = [Likelihood(value) for variable in variables for (value,) in atoms(set_of([variable]))]
        self._space = CellSpace(values, deadline)
        self.size, ratio = self._space.size, algebra.ratio(term)
        self.gain = (1 if upper else -1) * self._row(ratio.numerator)
        self.unit = self.cells(*[each.event for each in ratio.conditions])
        sides = [(each, sign) for each in premises for sign in ((1, -1) if each.relation == "=" else (1,))]
        self.premises = [each for each, _ in sides]  # of the rows of `bounds`
        self.bounds = np.array([sign * self.row(each) for each, sign in sides]).reshape(-1, self.size)

    @property
    def suit_floats(self) -> bool:
        return bool(np.abs(np.vstack([self.gain, self.bounds])).max() < _LARGE)

    def cells(self, *events: Formula) -> Floats:
        """1 where all the events hold, and 0 elsewhere."""
        return np.asarray(self._space.cells_in(conjunction(events)), dtype=float)

    def row(self, comparison: Comparison) -> Floats:
        return self._row(reading(comparison)[0])

    def _row(self, polynomial: algebra.Polynomial) -> Floats:
        row = np.zeros(self.size)
        for monomial, coefficient in polynomial.items():
            event = next((each.event for each, _ in monomial if isinstance(each, Likelihood)), TRUE)
            row += approximate(coefficient) * self.cells(event)
        return row
