"""Exact real algebraic numbers, for the models that have no rational form."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import total_ordering
from typing import Any

import sympy

from cilogic.errors import InternalError

_MAX_WORKING_DIGITS = 100_000


@total_ordering
class Algebraic:
    """A member of one number field. There zero has one form, so equality is decided by arithmetic alone."""

    def __init__(self, field: Any, element: Any) -> None:
        self.field, self.element = field, element

    def _element_of(self, other: Any) -> Any:
        return other.element if isinstance(other, Algebraic) else self.field.convert(int(other))

    def __add__(self, other: Algebraic | int) -> Algebraic:
        return Algebraic(self.field, self.element + self._element_of(other))

    def __mul__(self, other: Algebraic | int) -> Algebraic:
        return Algebraic(self.field, self.element * self._element_of(other))

    __radd__, __rmul__ = __add__, __mul__

    def __neg__(self) -> Algebraic:
        return Algebraic(self.field, -self.element)

    def __bool__(self) -> bool:
        return bool(self.element)

    def __eq__(self, other: object) -> bool:
        return not self.element - self._element_of(other)

    def __lt__(self, other: Algebraic | int) -> bool:
        difference = self.element - self._element_of(other)
        if not difference:
            return False
        # It is not 0, so enough digits show its sign. With `strict`, SymPy raises rather than guess.
        return bool(self.field.to_sympy(difference).evalf(15, maxn=_MAX_WORKING_DIGITS, strict=True) < 0)


def in_one_field(numbers: Sequence[Any]) -> list[Algebraic]:
    exact = [sympy.Rational(*each.as_integer_ratio()) if isinstance(each, Fraction | int) else each for each in numbers]
    for number in exact:
        if not isinstance(number, sympy.Expr) or number.has(sympy.Float) or number.is_real is False:
            raise InternalError("bad-model", f"the model holds {number!r}, which is not an exact real number")
    field, elements = sympy.construct_domain(exact, extension=True, field=True)
    if not (field.is_AlgebraicField or field.is_QQ):
        raise InternalError("bad-model", "the model holds a number that is not algebraic")
    return [Algebraic(field, element) for element in elements]


def divide(numerator: Any, denominator: Any) -> Any:
    """The quotient as a Fraction if it is rational, else as SymPy's number. One of the two is `Algebraic`."""
    known = numerator if isinstance(numerator, Algebraic) else denominator
    value = known.field.to_sympy(known._element_of(numerator) / known._element_of(denominator))
    return Fraction(int(value.p), int(value.q)) if value.is_Rational else value
