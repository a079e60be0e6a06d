"""Asking Z3 for a real solution of a case. Rational solutions become Fractions, and others SymPy's exact numbers."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from math import prod
from operator import eq, ge, gt, ne
from typing import Any

import z3

from cilogic.logic.measure import Measure
from cilogic.logic.numbers import fraction_text, read_decimal
from cilogic.logic.variables import Assignment
from cilogic.provers.polynomial.cases import Case
from cilogic.provers.polynomial.forms import Form
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.rationals import Exact, fraction, simplest
from cilogic.solvers.smt import z3_answer

_COMPARE = {"=": eq, "!=": ne, ">=": ge, ">": gt}


class Reals:
    """A case in Z3's nonlinear arithmetic."""

    def __init__(self, case: Case) -> None:
        self._case = case
        self._context = z3.Context()
        self._point = [z3.Real(f"x{index}", self._context) for index in range(len(case.coordinates.basis))]
        self._system = [_COMPARE[relation](self._term(form), 0) for form, relation in case.system]

    def solve(
        self, actual: Assignment, deadline: Deadline, fixed: Mapping[int, Fraction] | None = None
    ) -> Measure | bool:
        """A model with some coordinates fixed; else False if there is none, and True if there may be."""
        model = self._solution(fixed or {}, deadline)
        if isinstance(model, bool):
            return model
        model = self._more_rational(model, dict(fixed or {}), deadline.share(0.5))
        point = [_exact(model.eval(coordinate, True)) for coordinate in self._point]
        masses = []
        for mass in self._case.masses:
            value = model.eval(self._term(mass), True)
            # A sum of the coordinates' roots reads better than a root of its own, and is quicker to compute with.
            terms = (fraction(factor) * prod(point[index] for index in key) for key, factor in mass.items())
            masses.append(_exact(value) if z3.is_rational_value(value) else sum(terms))
        return self._case.space.measure(masses, point[: len(self._case.space.parameters)], actual)

    def approaches(self, gap: Form, divisor: Form, deadline: Deadline) -> bool:
        """Whether Z3 finds that `gap / divisor` comes arbitrarily close to 0, from either side, over the models."""
        margin = z3.Real("margin", self._context)
        distance, size = self._term(gap), self._term(divisor)
        close = z3.Or(
            z3.And(size > 0, distance < margin * size, -distance < margin * size),
            z3.And(size < 0, distance > margin * size, -distance > margin * size),
        )
        return self._for_every(margin, close, deadline)

    def exceeds_all(self, top: Form, divisor: Form, deadline: Deadline) -> bool:
        """Whether Z3 finds that `top / divisor` is above any given number in some model."""
        height = z3.Real("height", self._context)
        value, size = self._term(top), self._term(divisor)
        above = z3.Or(z3.And(size > 0, value > height * size), z3.And(size < 0, value < height * size))
        return self._for_every(height, above, deadline)

    def _for_every(self, positive: z3.ArithRef, wanted: z3.BoolRef, deadline: Deadline) -> bool:
        """Whether, for every value above 0 of this number, some model is as wanted."""
        solver, never = z3.Tactic("nlqsat", self._context).solver(), z3.Not(z3.And(*self._system, wanted))
        solver.add(positive > 0, z3.ForAll(self._point, never) if self._point else never)
        return z3_answer(solver, deadline) is False

    def _solution(self, fixed: Mapping[int, Fraction], deadline: Deadline) -> z3.ModelRef | bool:
        solver = z3.SolverFor("QF_NRA", ctx=self._context)
        solver.add(*[self._point[index] == self._number(value) for index, value in fixed.items()], *self._system)
        found = z3_answer(solver, deadline)
        return solver.model() if found else found is None

    def _more_rational(self, model: z3.ModelRef, fixed: dict[int, Fraction], deadline: Deadline) -> z3.ModelRef:
        """Z3 may pick a root where a fraction would do, so try a nearby fraction for each root."""
        deadline = deadline.share(most_seconds=1)
        for index, coordinate in enumerate(self._point):
            value = model.eval(coordinate, True)
            if z3.is_algebraic_value(value):
                centre, radius = _exact(value.approx(9)), Fraction(1, 1000)
                guess = simplest(centre - radius, centre + radius)
                if not isinstance(other := self._solution({**fixed, index: guess}, deadline.share(0.5)), bool):
                    model, fixed[index] = other, guess
            else:
                fixed[index] = _exact(value)
        return model

    def _number(self, value: Exact | Fraction) -> z3.ArithRef:
        return z3.RealVal(fraction_text(fraction(value)), self._context)

    def _term(self, form: Form) -> z3.ArithRef:
        products = [z3.Product(self._number(form[key]), *[self._point[index] for index in key]) for key in sorted(form)]
        return z3.Sum(self._number(0), *products)


def _exact(value: z3.ArithRef) -> Any:
    """A Fraction, or one of SymPy's numbers."""
    if z3.is_rational_value(value):
        return read_decimal(value.numerator().as_string()) / read_decimal(value.denominator().as_string())
    import sympy

    coefficients = [int(_exact(coefficient)) for coefficient in reversed(value.poly())]
    # Z3 counts the real roots from 1, in rising order. SymPy writes a root of a quadratic with a square root.
    root = sympy.Poly(coefficients, sympy.Symbol("x")).sqf_part().real_roots()[value.index() - 1]
    return Fraction(int(root.p), int(root.q)) if root.is_Rational else root
