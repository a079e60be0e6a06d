"""The numbers of an exact table: Python objects over one denominator, so nothing overflows and nothing needs a gcd."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from cilogic.logic.network import Entries

Index: TypeAlias = tuple[Any, ...]  # for each axis a value or a whole slice, and then `...`

_MANY_PRODUCTS = 5000  # below this, FLINT is not worth importing
_LONG_BITS = 300  # so many bits make a product cost Python as much as one more
_COST_OF_COPY = 8  # of one entry, in products


def table_bytes(size: int, scale_bits: int) -> int:
    return size * (40 + scale_bits // 8)


class Exact:
    """`entries / scale`. The entries are whole numbers; or else fractions after a division, or polynomials."""

    __slots__ = ("entries", "is_whole", "scale")

    def __init__(self, entries: Entries, scale: int, is_whole: bool) -> None:
        self.entries, self.scale, self.is_whole = entries, scale, is_whole

    def part(self, index: Index) -> Exact:
        return Exact(self.entries[index], self.scale, self.is_whole)

    def arranged(self, order: list[int], shape: Sequence[int]) -> Exact:
        return Exact(self.entries.transpose(order).reshape(shape), self.scale, self.is_whole)

    def summed(self, axis: int) -> Exact:
        total = np.asarray(self.entries.sum(axis=axis), dtype=object)  # NumPy unwraps a single entry
        return Exact(total, self.scale, self.is_whole)

    def times(self, other: Exact, shape: list[int]) -> Exact:
        """The matrix products of two stacks of matrices, laid out in `shape`."""
        left, right, scale = self.entries, other.entries, self.scale * other.scale
        is_whole = self.is_whole and other.is_whole
        if is_whole and left.size * right.shape[2] > _MANY_PRODUCTS:
            return Exact(_many_products(left, right, scale.bit_length()).reshape(shape), scale, is_whole)
        return Exact((left @ right).reshape(shape), scale, is_whole)

    def over(self, other: Exact) -> Exact:
        """Where the other's entry is 0, the quotient's is 0."""
        from flint import fmpq

        factor = fmpq(other.scale, self.scale)
        inverse = np.frompyfunc(lambda value: factor / value if value else 0, 1, 1)
        return Exact(
            np.asarray(self.entries * np.asarray(inverse(other.entries), dtype=object), dtype=object), 1, False
        )

    def bytes_needed(self, other: Exact, products: int, results: int) -> int:
        """Products are counted as if they were stored, which limits the time too."""
        return table_bytes(products, self.scale.bit_length() + other.scale.bit_length())


def _many_products(left: Entries, right: Entries, bits: int) -> Entries:
    """By FLINT's matrices, if they save more than it costs to copy the entries in and out."""
    from flint import fmpz_mat

    (_, rows, terms), columns = left.shape, right.shape[2]
    saved, copied = rows * terms * columns * (1 + bits // _LONG_BITS), 20 + (rows + columns) * terms + rows * columns
    if saved < _COST_OF_COPY * copied:
        return left @ right
    entries = []
    for first, second in zip(left.reshape(len(left), -1).tolist(), right.reshape(len(left), -1).tolist(), strict=True):
        entries += (fmpz_mat(rows, terms, first) * fmpz_mat(terms, columns, second)).entries()
    return np.fromiter(entries, object, len(entries))
