"""Kernel lines about forms. Forms over different variables are added up by splitting their atoms until they match."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection
from functools import cache
from math import lcm
from typing import NamedTuple, TypeAlias

from cilogic.elaborate.partitions import partition
from cilogic.elaborate.tactics import Tactics
from cilogic.errors import InternalError
from cilogic.logic import algebra
from cilogic.logic.formulas import (
    ONE,
    TRUE,
    Comparison,
    Formula,
    Implies,
    Likelihood,
    Number,
    Term,
    conjunction,
    literal,
    orientation,
    scaled,
    total,
)
from cilogic.provers.credal.forms import CERTAINTY, Form, form_of, is_nonnegative
from cilogic.provers.credal.intervals import Cell, IntervalNetwork
from cilogic.solvers.rationals import Exact, combination, fraction, rational

_SHORT = 10**9  # a denominator


class FormLine(NamedTuple):
    """A comparison whose two sides differ by `form`, and its line. One without a line is only supposed."""

    statement: Formula
    form: Form
    line: int | None = None


Weighted: TypeAlias = list[tuple[Exact, FormLine]]


class FormLines:
    def __init__(self, tactics: Tactics, network: IntervalNetwork) -> None:
        self.tactics, self.network = tactics, network
        self.atom, self.term = cache(self._atom), cache(self._likelihood)
        self.split, self.nonnegative, self._event = cache(self._split), cache(self._qu1), cache(self._partition)

    def claim(self, form: Form) -> FormLine:
        """`form >= 0`, written with positive coefficients on both sides."""
        sides: dict[bool, list[Term]] = {True: [], False: []}
        for cell, coefficient in sorted(form.items()):
            size = abs(fraction(coefficient))
            sides[coefficient > 0].append(scaled(size, self.term(cell)) if cell else Number(size))
        return FormLine(Comparison(total(sides[True]), ">=", total(sides[False])), form)

    def derive(self, goal: FormLine, parts: Weighted, note: str = "") -> FormLine:
        """The goal, which at each world is at least the weighted sum. What is supposed becomes its antecedent."""
        remainder = combination((1, goal.form), *[(-weight, part.form) for weight, part in parts])
        weights: dict[int, Exact] = defaultdict(int)
        supposed: Weighted = []
        for weight, part in (*parts, *self._balance(remainder)):
            if part.line is not None:
                weights[part.line] += weight
            elif part.statement != TRUE:
                supposed.append((weight, part))
        # Long fractions are multiplied out, since the kernel adds whole numbers several times faster.
        unit = lcm(*[int(rational(weight).q) for weight in (*weights.values(), *[weight for weight, _ in supposed])])
        unit = unit if unit > _SHORT else 1
        cited = [(fraction(weight * unit), line) for line, weight in weights.items() if weight]
        statement = goal.statement
        if supposed:
            statement = Implies(conjunction(part.statement for _, part in supposed), statement)
        line = self.tactics.add_up(statement, cited, [*[fraction(weight * unit) for weight, _ in supposed], unit], note)
        return FormLine(statement, goal.form, line)

    def evident(self, form: Form) -> Weighted:
        """A form with no negative coefficient, as a sum of instances of QU1."""
        return [(coefficient, self.nonnegative(cell)) for cell, coefficient in form.items()]

    def reading(self, comparison: Comparison) -> tuple[Form, Weighted]:
        """A user's comparison as a form, and equations whose sum is its own left minus right, less that form.

        A `<=` or `<` is read as right minus left.
        """
        parts: list[tuple[Exact, Form]] = []
        equations: Weighted = []
        for monomial, coefficient in algebra.difference(comparison).numerator.items():
            weight = orientation(comparison) * rational(coefficient)
            terms = [term for term, _ in monomial if isinstance(term, Likelihood)]
            form, line = self._event(terms[0].event) if terms else (CERTAINTY, None)
            parts.append((weight, form))
            if line is not None:
                equations.append((weight, FormLine(self.tactics.formula(line), {}, line)))
        return combination(*parts), equations

    def respelt(self, term: Likelihood) -> int | None:
        """The line that equates an atom's likelihood with the same as it is written here, if the two differ."""
        return self._event(term.event)[1]

    def _balance(self, remainder: Form) -> Weighted:
        """Split the coarsest atoms until no coefficient is negative."""
        parts: Weighted = []
        while not is_nonnegative(remainder):
            scope = {node for cell in remainder for node, _ in cell}
            coarsest = min(map(len, remainder))
            if coarsest == len(scope):
                raise InternalError("lost-claim", "a step of an interval network's proof does not add up")
            layer = [
                (coefficient, self.split(cell, min(scope - dict(cell).keys())))
                for cell, coefficient in remainder.items()
                if len(cell) == coarsest
            ]
            remainder = combination((1, remainder), *[(-weight, part.form) for weight, part in layer])
            parts += layer
        return parts + self.evident(remainder)

    def _atom(self, cell: Cell) -> Formula:
        return conjunction(literal(self.network.variables[node], value) for node, value in cell)

    def _likelihood(self, cell: Cell) -> Term:
        return Likelihood(self.atom(cell)) if cell else ONE

    def _qu1(self, cell: Cell) -> FormLine:
        if not cell:
            return FormLine(TRUE, CERTAINTY)
        line = self.tactics.nonnegative(self.atom(cell))
        return FormLine(self.tactics.formula(line), {cell: 1}, line)

    def _split(self, cell: Cell, node: int) -> FormLine:
        """An atom's likelihood is the sum over the values of another node."""
        finer = [tuple(sorted((*cell, (node, value)))) for value in range(self.network.sizes[node])]
        line = self._equation(self.term(cell), self.atom(cell), finer)
        return FormLine(self.tactics.formula(line), {cell: 1, **dict.fromkeys(finer, -1)}, line)

    def _partition(self, event: Formula) -> tuple[Form, int | None]:
        """The atoms that make up an event, and the line that says so unless the event is an atom."""
        form = form_of(self.network, algebra.unknown(Likelihood(event)))
        is_atom = [Likelihood(event)] == list(map(self.term, form))
        return form, None if is_atom else self._equation(Likelihood(event), event, form)

    def _equation(self, whole: Term, event: Formula, cells: Collection[Cell]) -> int:
        """The event's likelihood is the sum of these atoms'. On either side, 1 may stand for `P(true)`."""
        tactics, equation = self.tactics, Comparison(whole, "=", total(map(self.term, cells)))
        lines = partition(tactics, event, list(map(self.atom, cells)))
        if whole == ONE or () in cells:
            lines.append((-1 if whole == ONE else 1, tactics.certain()))
        if len(lines) == 1 and tactics.formula(lines[0][1]) == equation:
            return lines[0][1]
        return tactics.add_up(equation, lines)
