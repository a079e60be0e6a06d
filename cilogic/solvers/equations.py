"""Gaussian elimination on sparse vectors, in exact numbers.

Each vector that joins the span is stored as  vector = scale * row + sum(factor * earlier row),  where the row is 1
at its pivot and 0 at all earlier pivots. This is an LU factorization, so it solves a system and its transpose.

    span.add({x: 1, y: 1}, "a"), span.add({y: 2}, "b")
    span.express({x: 3, y: 4}) == {"a": 3, "b": 1/2}
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping
from contextlib import suppress
from heapq import heapify, heappop, heappush
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from flint import fmpq_mat

from cilogic.solvers.deadline import Deadline
from cilogic.solvers.rationals import Exact, Rational, subtract

Key = TypeVar("Key", bound=Hashable)
Label = TypeVar("Label", bound=Hashable)
Sparse: TypeAlias = dict[int, Rational]  # what is left out is 0

_DENSE = 10  # entries in a column
_MAX_DENSE_WORK = 5 * 10**9  # columns ** 3 * bits of an entry: a few seconds, in which FLINT cannot be stopped


class _Reduced(NamedTuple, Generic[Key, Label]):
    label: Label
    pivot: Key
    scale: Rational
    row: dict[Key, Rational]  # without the 1 at its pivot
    factors: dict[int, Rational]  # by the place of the earlier row


class LinearSpan(Generic[Key, Label]):
    """The linear combinations of some labelled vectors. It stays sparser if it is told the vectors to come."""

    def __init__(self, expected: Iterable[Iterable[Key]] = ()) -> None:
        self._rows: list[_Reduced[Key, Label]] = []
        self._places: dict[Key, int] = {}  # of the row that has this pivot
        self._uses_to_come = Counter(key for vector in expected for key in vector)

    def add(self, vector: Mapping[Key, Exact], label: Label) -> bool:
        """Whether the vector is no combination of the earlier ones. Only then does it join them."""
        self._uses_to_come.subtract(vector.keys())
        rest, factors = self._reduce(vector)
        if not rest:
            return False
        pivot = min(rest, key=self._uses_to_come.__getitem__)
        scale = rest.pop(pivot)
        self._places[pivot] = len(self._rows)
        self._rows.append(_Reduced(label, pivot, scale, {key: value / scale for key, value in rest.items()}, factors))
        return True

    def express(self, vector: Mapping[Key, Exact]) -> dict[Label, Rational] | None:
        """The weights, other than 0, with which the labelled vectors add up to this one."""
        rest, factors = self._reduce(vector)
        if rest:
            return None
        weights = {}
        for place in reversed(range(len(self._rows))):
            if place in factors:
                reduced = self._rows[place]
                weights[reduced.label] = factors[place] / reduced.scale
                subtract(factors, weights[reduced.label], reduced.factors)
        return weights

    def prices(self, costs: Mapping[Label, Rational]) -> dict[Key, Rational]:
        """A y for which  y . vector = costs[label]  for every labelled vector. What is left out is 0."""
        of_rows: dict[int, Rational] = {}
        for place, reduced in enumerate(self._rows):
            if rest := costs.get(reduced.label, 0) - sparse_dot(reduced.factors, of_rows):
                of_rows[place] = rest / reduced.scale
        prices: dict[Key, Rational] = {}
        for place, reduced in reversed(list(enumerate(self._rows))):
            if price := of_rows.get(place, 0) - sparse_dot(reduced.row, prices):
                prices[reduced.pivot] = price
        return prices

    def _reduce(self, vector: Mapping[Key, Exact]) -> tuple[dict[Key, Rational], dict[int, Rational]]:
        """What is left of the vector once every pivot is cleared, and the multiple of each row that was taken."""
        rest = {key: Rational(value) for key, value in vector.items() if value}
        factors = {}
        pending = [self._places[key] for key in rest.keys() & self._places.keys()]
        heapify(pending)
        while pending:
            reduced = self._rows[place := heappop(pending)]
            if reduced.pivot in rest:
                for key in (reduced.row.keys() - rest.keys()) & self._places.keys():
                    heappush(pending, self._places[key])
                factors[place] = rest.pop(reduced.pivot)
                subtract(rest, factors[place], reduced.row)
        return rest, factors


def primal_and_dual(
    columns: dict[int, Sparse], rows: list[int], bounds: Sparse, costs: Sparse, deadline: Deadline
) -> tuple[Sparse, Sparse] | None:
    """An x with Ax = bounds and a y with yA = costs, where A has these columns, cut down to these rows."""
    kept = set(rows)
    vectors = {label: {row: value for row, value in column.items() if row in kept} for label, column in columns.items()}
    if len(rows) == len(columns) and sum(map(len, vectors.values())) > _DENSE * len(columns):
        # Elimination would fill the matrix with long fractions. FLINT works modulo primes instead.
        bits = max(value.height_bits() for vector in (bounds, costs, *vectors.values()) for value in vector.values())
        if len(rows) ** 3 * bits <= _MAX_DENSE_WORK:
            matrix = fmpq_mat([[vector.get(row, 0) for row in rows] for vector in vectors.values()])
            with suppress(ZeroDivisionError):  # it is singular
                return _solved(matrix.transpose(), bounds, rows, vectors), _solved(matrix, costs, vectors, rows)
    span = LinearSpan[int, int](vectors.values())
    for label in sorted(vectors, key=lambda label: len(vectors[label])):
        deadline.check()
        span.add(vectors[label], label)
    primal = span.express({row: bound for row, bound in bounds.items() if row in kept})
    return None if primal is None else (primal, span.prices(costs))


def _solved(matrix: fmpq_mat, right: Sparse, equations: Iterable[int], unknowns: Iterable[int]) -> Sparse:
    values = matrix.solve(fmpq_mat([[right.get(each, 0)] for each in equations])).entries()
    return {unknown: value for unknown, value in zip(unknowns, values, strict=True) if value}


def sparse_dot(first: Mapping[Key, Rational], second: Mapping[Key, Rational]) -> Rational:
    return sum([value * second[key] for key, value in first.items() if key in second], Rational(0))
