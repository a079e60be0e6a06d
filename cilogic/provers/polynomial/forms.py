"""Polynomials in numbered coordinates. The searches need them to be quicker than those of `logic.algebra`."""

from __future__ import annotations

from collections.abc import Hashable
from typing import TypeAlias

from cilogic.errors import LimitError
from cilogic.logic.algebra import MAX_PRODUCTS
from cilogic.solvers.rationals import Rational

Indices: TypeAlias = tuple[int, ...]  # coordinates in rising order, with repeats
Form: TypeAlias = dict[Indices, Rational]  # no coefficient is 0

UNITY: Form = {(): Rational(1)}


def times(first: Form, second: Form) -> Form:
    if len(first) * len(second) > MAX_PRODUCTS:
        raise LimitError("polynomial-too-large", f"multiplying out takes more than {MAX_PRODUCTS:,} products")
    result: Form = {}
    for left, factor in first.items():
        for right, value in second.items():
            key = tuple(sorted(left + right))
            result[key] = result.get(key, 0) + factor * value
    return {key: value for key, value in result.items() if value}


def degree(form: Form) -> int:
    return max(map(len, form), default=0)


def monic(form: Form) -> Hashable:
    """A key that is the same for all nonzero multiples of the form."""
    leading = form[max(form)] if form else 1
    return frozenset((monomial, value / leading) for monomial, value in form.items())
