"""Exact arithmetic on whole numbers and arrays of them. An array is widened before it could overflow."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
# One exact number, or an array of them: machine integers while they fit, then Python objects.
Whole: TypeAlias = Any

_WIDTHS = tuple((int(np.iinfo(kind).max), np.dtype(kind)) for kind in (np.int8, np.int16, np.int32, np.int64))
_OBJECT = np.dtype(object)
_MAX_LIMBS = 12
_FEW = 256  # below this many numbers, splitting them costs more than it saves


def type_for(bound: int | None) -> np.dtype[Any]:
    """The narrowest type that holds every number from -bound to bound. Narrow arrays stay in the cache."""
    return next((kind for largest, kind in _WIDTHS if bound is not None and bound <= largest), _OBJECT)


def magnitude(value: Whole) -> int | None:
    """The largest absolute value, or None for an array of Python objects."""
    if not isinstance(value, np.ndarray):
        return abs(value) if isinstance(value, int) else None
    return None if value.dtype == _OBJECT else max(int(value.max(initial=0)), -int(value.min(initial=0)))


def narrowed(values: Array) -> Array:
    """An array of whole numbers that are not negative, in the narrowest type that holds them."""
    return values.astype(type_for(int(values.max(initial=0))), copy=False)


def add(left: Whole, right: Whole) -> Whole:
    return _combine(operator.add, left, right)


def multiply(left: Whole, right: Whole) -> Whole:
    if type(left) is int and left == 1:
        return right
    return left if type(right) is int and right == 1 else _combine(operator.mul, left, right)


def _combine(operation: Callable[[Whole, Whole], Whole], left: Whole, right: Whole) -> Whole:
    if not isinstance(left, np.ndarray) and not isinstance(right, np.ndarray):
        return operation(left, right)
    first, second = magnitude(left), magnitude(right)
    kind = type_for(None if first is None or second is None else max(first, second, operation(first, second)))
    return operation(np.asarray(left, dtype=kind), np.asarray(right, dtype=kind))


def group_sums(values: Array, groups: Array, count: int) -> Array:
    """The sum of the values in each of `count` groups."""
    largest = magnitude(values)
    sums = np.zeros(count, dtype=type_for(None if largest is None else largest * len(values)))
    np.add.at(sums, groups, values.astype(sums.dtype, copy=False))
    return sums


def row_starts(rows: Array, count: int) -> Array:
    """Where each of `count` rows starts among sorted row numbers, and where the last one ends."""
    return np.searchsorted(rows, np.arange(count + 1))


def grouped(rows: Array, count: int) -> tuple[Array, Array]:
    """The positions in the order of their rows, and the rows' starts among them."""
    order = np.argsort(rows, kind="stable")
    return order, row_starts(rows[order], count)


class Limbs:
    """Weights cut into machine integers, short enough that no sum of `longest` of them overflows.

    A weight is the sum of `parts[k] * 2^(k * bits)`, as 523 is 23 + 5 * 100. Sums of parts are joined the same way.
    """

    def __init__(self, weights: Array, longest: int) -> None:
        self.bits = 62 - longest.bit_length()
        if weights.dtype == _OBJECT and len(weights) < _FEW:
            self.parts = [weights]
            return
        largest = weights.max(initial=0)
        if not isinstance(largest, int | np.integer) or int(largest).bit_length() > _MAX_LIMBS * self.bits:
            self.parts = [weights]
        elif (kind := type_for(int(largest) * longest)) != _OBJECT:
            self.parts = [weights.astype(kind, copy=False)]
        else:
            shifts = range(0, int(largest).bit_length(), self.bits)
            self.parts = [((weights >> shift) & (2**self.bits - 1)).astype(np.int64) for shift in shifts]

    def join(self, sums: list[Whole]) -> Whole:
        """The sums of the weights, from the same sums of each part."""
        total = sums[-1]
        for lower in reversed(sums[:-1]):
            total = add(multiply(total, 2**self.bits), lower)
        return total
