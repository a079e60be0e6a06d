"""The numbers of an exact table: Python objects over one denominator, so nothing overflows and nothing needs a gcd."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np

from cilogic.logic.network import Entries

Index: TypeAlias = tuple[Any, ...]  # for each axis a value or a whole slice, and then `...`

_LONG_BITS, _MANY_ENTRIES = 300, 500  # past both, FLINT's integers multiply faster than Python's


def table_bytes(size: int, scale_bits: int) -> int:
    return size * (40 + scale_bits // 8)


class Exact:
    """`entries / scale`. An entry is a whole number, a fraction after a division, or a polynomial."""

    __slots__ = ("entries", "scale")

    def __init__(self, entries: Entries, scale: int) -> None:
        self.entries, self.scale = entries, scale

    def part(self, index: Index) -> Exact:
        return Exact(self.entries[index], self.scale)

    def arranged(self, order: list[int], shape: list[int]) -> Exact:
        return Exact(self.entries.transpose(order).reshape(shape), self.scale)

    def summed(self, axis: int) -> Exact:
        return Exact(np.asarray(self.entries.sum(axis=axis), dtype=object), self.scale)  # NumPy unwraps one entry

    def times(self, other: Exact, shape: list[int]) -> Exact:
        """The matrix products of two stacks of matrices, laid out in `shape`."""
        left, right = self.entries, other.entries
        is_heavy = min(self.scale, other.scale) >> _LONG_BITS and left.size + right.size > _MANY_ENTRIES
        if is_heavy and not hasattr(left.flat[0], "terms") and not hasattr(right.flat[0], "terms"):
            from flint import fmpz

            one = np.array(fmpz(1), object)
            left, right = (left * one, right) if left.size < right.size else (left, right * one)
        return Exact((left @ right).reshape(shape), self.scale * other.scale)

    def over(self, other: Exact) -> Exact:
        """Where the other's entry is 0, the quotient's is 0."""
        from flint import fmpq

        factor = fmpq(other.scale, self.scale)
        inverse = np.frompyfunc(lambda value: factor / value if value else 0, 1, 1)
        return Exact(np.asarray(self.entries * np.asarray(inverse(other.entries), dtype=object), dtype=object), 1)

    def bytes_needed(self, other: Exact, products: int, results: int) -> int:
        """Products are counted as if they were stored, which limits the time too."""
        return table_bytes(products, self.scale.bit_length() + other.scale.bit_length())
