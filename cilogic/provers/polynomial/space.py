"""The measures on some events, as a space with as few dimensions as those events allow.

P(A or B) and P(A) cut the four worlds into three cells: A, ~A & B and ~A & ~B. Those two likelihoods are coordinates,
and every other is an affine combination of them, such as  P(~A & B) = P(A or B) - P(A).
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from operator import and_, or_
from typing import Any

import numpy as np

from cilogic.errors import LimitError
from cilogic.logic import algebra
from cilogic.logic.assignments import count_assignments, value_tuples
from cilogic.logic.formulas import (
    And,
    Constant,
    Formula,
    Iff,
    Implies,
    Is,
    Likelihood,
    Not,
    Or,
    Parameter,
    conjunction,
    literal,
)
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import variables_of, walk
from cilogic.logic.variables import Assignment, Variable
from cilogic.provers.polynomial.forms import UNITY, Form, Indices, times
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.equations import LinearSpan
from cilogic.solvers.minima import Truths
from cilogic.solvers.rationals import Rational, combination, fraction, rational

MAX_WORLDS = 4096


def require_small(variables: Iterable[Variable]) -> None:
    if count_assignments(variables) > MAX_WORLDS:
        raise LimitError("too-many-worlds", f"the polynomial prover works on at most {MAX_WORLDS:,} worlds")


def truth(formula: Formula, leaf: Callable[[Any], Any]) -> Any:
    """The formula's truth values, given an array of them for each leaf."""
    match formula:
        case Constant(value):
            return np.bool_(value)
        case Not(operand):
            return ~truth(operand, leaf)
        case And(operands) | Or(operands):
            return reduce(and_ if isinstance(formula, And) else or_, [truth(part, leaf) for part in operands])
        case Implies(antecedent, consequent):
            return ~truth(antecedent, leaf) | truth(consequent, leaf)
        case Iff(left, right):
            return truth(left, leaf) == truth(right, leaf)
    return leaf(formula)


def unknowns_of(polynomials: Iterable[algebra.Polynomial]) -> list[algebra.Unknown]:
    """The likelihoods and parameters, the shortest first, in an order that is the same in every run."""
    found = {symbol for polynomial in polynomials for monomial in polynomial for symbol, _ in monomial}
    return sorted(found, key=_brevity)


def _brevity(symbol: algebra.Unknown) -> tuple[int, int, str]:
    nodes = list(walk(symbol))
    return sum(isinstance(node, Is) for node in nodes), len(nodes), repr(symbol)


class CellSpace:
    """The worlds of some likelihoods, grouped into cells: sets of worlds that no likelihood tells apart."""

    def __init__(self, unknowns: Sequence[algebra.Unknown], deadline: Deadline) -> None:
        self.deadline = deadline
        self.likelihoods = [symbol for symbol in unknowns if isinstance(symbol, Likelihood)]
        self.parameters = [symbol for symbol in unknowns if isinstance(symbol, Parameter)]
        self.variables = variables_of(*self.likelihoods)
        require_small(self.variables)
        worlds = list(value_tuples(self.variables))
        self.worlds = np.array(worlds, dtype=int).reshape(len(worlds), len(self.variables))
        self._columns = dict(zip(self.variables, self.worlds.T, strict=True))
        self._extents: dict[Formula, Truths] = {}
        table = np.array([self.extent(term.event) for term in self.likelihoods]).reshape(-1, len(worlds))
        cells: dict[bytes, int] = {}
        self.cell_of = np.array([cells.setdefault(row.tobytes(), len(cells)) for row in table.T])
        self._first_world = np.unique(self.cell_of, return_index=True)[1]
        self.size = len(cells)

    def extent(self, event: Formula) -> Truths:
        """Which worlds the event holds at."""
        if event not in self._extents:
            self.deadline.check()
            holds = truth(event, lambda part: self._columns[part.variable] == part.value)
            self._extents[event] = np.broadcast_to(holds, len(self.worlds))
        return self._extents[event]

    def cells_in(self, event: Formula) -> Truths:
        return self.extent(event)[self._first_world]

    def cells(self) -> list[Likelihood]:
        return [Likelihood(self._describe(cell)) for cell in range(self.size)]

    def _describe(self, cell: int) -> Formula:
        """The values that the cell's worlds share, and as many other events as it takes to single them out."""
        inside = self.cell_of == cell
        world = int(self._first_world[cell])
        shared = [
            literal(variable, int(column[world]))
            for variable, column in self._columns.items()
            if (column[inside] == column[world]).all()
        ]
        for term in self.likelihoods:
            rest = self.extent(conjunction(shared)) & ~inside
            if not rest.any():
                break
            part = term.event if self.extent(term.event)[world] else Not(term.event)
            if (rest & ~self.extent(part)).any():
                shared.append(part)
        return conjunction(shared)

    def measure(self, masses: Sequence[Any], parameters: Sequence[Any], actual: Assignment) -> Measure:
        """The measure that puts each cell's mass on its first world, with an actual world that has these values."""
        variables = list(dict.fromkeys([*self.variables, *actual]))
        padding = [actual[variable] for variable in variables[len(self.variables) :]]
        weights = {
            (*map(int, self.worlds[world]), *padding): mass
            for world, mass in zip(self._first_world, masses, strict=True)
            if mass != 0
        }
        agreeing = (world for world in weights if actual.items() <= dict(zip(variables, world, strict=True)).items())
        here = next(agreeing, tuple(actual.get(variable, 0) for variable in variables))
        values = {parameter.name: value for parameter, value in zip(self.parameters, parameters, strict=True)}
        return Measure.of(variables, weights, here, values)


class Coordinates:
    """Likelihoods, none an affine combination of the others, and parameters. Those asked for first are chosen."""

    def __init__(self, space: CellSpace, preferred: Iterable[algebra.Unknown]) -> None:
        self.space = space
        self.basis: list[algebra.Unknown] = []
        self._span = LinearSpan[int, Indices]()
        self._span.add(dict.fromkeys(range(space.size), 1), ())
        self._forms: dict[algebra.Unknown, Form] = {}
        for symbol in (*space.parameters, *preferred):
            self.unknown(symbol)

    def unknown(self, symbol: algebra.Unknown) -> Form:
        if symbol not in self._forms:
            self.space.deadline.check()
            own, form = (len(self.basis),), None
            if isinstance(symbol, Likelihood):
                cells = dict.fromkeys(np.flatnonzero(self.space.cells_in(symbol.event)).tolist(), 1)
                form = None if self._span.add(cells, own) else self._span.express(cells)
            if form is None:
                self.basis.append(symbol)
            self._forms[symbol] = {own: Rational(1)} if form is None else form
        return self._forms[symbol]

    def form(self, polynomial: algebra.Polynomial) -> Form:
        """What the polynomial comes to in every measure."""
        terms = []
        for monomial, value in polynomial.items():
            term = UNITY
            for symbol in [symbol for symbol, power in monomial for _ in range(power)]:
                self.space.deadline.check()
                term = times(term, self.unknown(symbol))
            terms.append((rational(value), term))
        return combination(*terms)

    def polynomial(self, form: Form) -> algebra.Polynomial:
        return {
            frozenset((self.basis[index], monomial.count(index)) for index in monomial): fraction(form[monomial])
            for monomial in sorted(form, key=lambda monomial: (form[monomial] < 0, monomial))
        }
