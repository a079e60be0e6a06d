"""The numbers of an exact table: Python objects over one denominator, so nothing overflows and nothing needs a gcd."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from cilogic.logic.network import Entries

Index: TypeAlias = tuple[Any, ...]  # for each axis a value or a whole slice, and then `...`

_MANY_PRODUCTS = 500  # below this, it takes longer to choose a way than to multiply
_WORTH_FLINT = 20_000  # products, for which it is imported
_SPARSE = 3  # it pays to skip the zeros if fewer than one entry in so many is not 0
_LONG_BITS = 300  # so many bits make a product cost Python as much as one more
_COST_OF_COPY = 5  # of one entry, in products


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
        is_one_number = other.is_whole and other.entries.size == 1 and other.entries.item()
        if is_one_number and self.is_whole and self.scale == other.scale:  # as for a table over its own sum
            return Exact(self.entries, int(other.entries.item()), True)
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
    """`left @ right` for whole numbers, in the quickest of three ways."""
    if left.size > right.size:  # let the right be the larger, by transposing
        return _many_products(right.mT, left.mT, bits).mT
    if np.count_nonzero(right) * _SPARSE < right.size:
        return _without_zeros(_like(right, left), right)
    (_, rows, terms), columns = left.shape, right.shape[2]
    saved, copied = rows * terms * columns * (1 + bits // _LONG_BITS), 20 + (rows + columns) * terms + rows * columns
    if left.size * columns > _WORTH_FLINT and saved > _COST_OF_COPY * copied:
        return _by_flint(left, right)
    return np.asarray(_like(right, left) @ right)


def _like(model: Entries, entries: Entries) -> Entries:
    """Python's integers and FLINT's multiply each other slowly, so these become the same kind as the model's."""
    kind = int if isinstance(model.item(0), int) else type(model.item(0))
    return entries if type(entries.item(0)) is kind else np.asarray(np.frompyfunc(kind, 1, 1)(entries))


def _without_zeros(left: Entries, right: Entries) -> Entries:
    """Each entry of `right` but 0 adds a multiple of a column of `left` to a column of the product."""
    matrix, term, column = np.nonzero(right)
    total: Entries = np.full_like(right, 0 * right.item(0), shape=(len(left), right.shape[2], left.shape[1]))
    np.add.at(total, (matrix, column), left[matrix, :, term] * right[matrix, term, column, None])
    return total.mT


def _by_flint(left: Entries, right: Entries) -> Entries:
    from flint import fmpz_mat

    (depth, rows, terms), columns, entries = left.shape, right.shape[2], []
    for first, second in zip(left.reshape(depth, -1).tolist(), right.reshape(depth, -1).tolist(), strict=True):
        entries += (fmpz_mat(rows, terms, first) * fmpz_mat(terms, columns, second)).entries()
    return np.asarray(np.fromiter(entries, object, len(entries))).reshape(depth, rows, columns)
