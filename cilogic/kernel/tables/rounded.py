"""The numbers of a rounded table: doubles, with a bound on how far they are from the exact table of the same steps.

No number is negative, so nothing cancels. With u = 2^-52, one rounding in any direction multiplies a number by
something between 1 - u and 1/(1 - u). Errors of this form add their counts in a product or a quotient, and a sum of k
terms adds at most k - 1 to the largest count, in any order and with or without fused multiply-add.

That fails if a number underflows or overflows, so none is let near either. Flush-to-zero then changes nothing, and an
entry is 0 exactly when the exact entry is.
"""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from math import frexp, ldexp
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cilogic.errors import LimitError
from cilogic.kernel.tables.exact import Exact, Index
from cilogic.logic.numbers import MAX_BITS

Doubles: TypeAlias = NDArray[np.float64]
Exponents: TypeAlias = NDArray[np.int64]

PRECISION = 2**52  # 1/u
MAX_ROUNDINGS = 2**40
SAFE_SPREAD = 1000  # doubles have their full precision from 2^-1022 to 2^1023
_NEGLIGIBLE = -500  # so many powers of two below the largest term of a sum, a term is less than one rounding of it
_LOWEST = -(2**62)


class Rounded:
    """Each exact entry is `entries * 2^exponent`, times something between (1 - u)^roundings and its inverse.

    Every entry but 0 lies between 2^-spread and 2^spread. Where one exponent cannot keep that safe, each entry has its
    own, and BLAS is not used. The count of roundings is the same either way, so it is the same on every machine.
    """

    __slots__ = ("entries", "exponent", "roundings", "spread")

    def __init__(self, entries: Doubles, exponent: int | Exponents, spread: int, roundings: int) -> None:
        if roundings > MAX_ROUNDINGS:
            raise LimitError("too-many-roundings", "the table has been rounded too often to bound its error")
        self.entries, self.exponent, self.spread, self.roundings = entries, exponent, spread, roundings

    @staticmethod
    def of(exact: Exact) -> Rounded:
        """From whole numbers of at most the scale. The entry, the scale and their quotient are each rounded."""
        whole: NDArray[Any] = exact.entries
        bits = exact.scale.bit_length()
        if bits <= SAFE_SPREAD:
            return Rounded(np.asarray(whole.astype(float) / float(exact.scale)), 0, bits, 3)
        lengths = [entry.bit_length() for entry in whole.flat]
        leading = np.array([entry / (1 << length) for entry, length in zip(whole.flat, lengths, strict=True)])
        entries, exponents = leading / (exact.scale / (1 << bits)), np.array(lengths, np.int64) - bits
        return Rounded(entries.reshape(whole.shape), exponents.reshape(whole.shape), 1, 3)

    def bounds(self, index: Index, slack: int = 1) -> tuple[Fraction, Fraction]:
        """Where one exact entry lies, by (1 - u)^n >= 1 - n*u. `slack` multiplies the count of roundings."""
        top, bottom = self.entries.item(index).as_integer_ratio()
        exponent = self.exponent if isinstance(self.exponent, int) else self.exponent.item(index)
        if top and abs(exponent) > MAX_BITS:
            raise LimitError("number-too-large", f"a number needs more than {MAX_BITS:,} bits")
        if top:
            top, bottom = (top << exponent, bottom) if exponent > 0 else (top, bottom << -exponent)
        least = PRECISION - slack * self.roundings
        return Fraction(top * least, bottom * PRECISION), Fraction(top * PRECISION, bottom * least)

    def part(self, index: Index) -> Rounded:
        exponent = self.exponent if isinstance(self.exponent, int) else self.exponent[index]
        return Rounded(self.entries[index], exponent, self.spread, self.roundings)

    def arranged(self, order: list[int], shape: Sequence[int]) -> Rounded:
        exponent = self.exponent if isinstance(self.exponent, int) else self.exponent.transpose(order).reshape(shape)
        return Rounded(self.entries.transpose(order).reshape(shape), exponent, self.spread, self.roundings)

    def summed(self, axis: int) -> Rounded:
        terms = self.entries.shape[axis]
        spread, roundings = self.spread + terms.bit_length(), self.roundings + terms
        if isinstance(self.exponent, int) and spread <= SAFE_SPREAD:
            return Rounded(np.asarray(self.entries.sum(axis=axis)), self.exponent, spread, roundings)
        return _together(*_sum_apart(*self._apart(), axis), roundings)

    def times(self, other: Rounded, shape: list[int]) -> Rounded:
        """The matrix products of two stacks of matrices, laid out in `shape`."""
        terms = self.entries.shape[2]
        roundings, growth = self.roundings + other.roundings + terms + 1, terms.bit_length()
        left, right = self, other
        if left.spread + right.spread + growth > SAFE_SPREAD:
            left, right = left._centred(), right._centred()
        spread = left.spread + right.spread + growth
        if isinstance(left.exponent, int) and isinstance(right.exponent, int) and spread <= SAFE_SPREAD:
            entries = left.entries @ right.entries if terms > 1 else left.entries * right.entries
            return Rounded(entries.reshape(shape), left.exponent + right.exponent, spread, roundings)
        (first, powers), (second, others) = left._apart(), right._apart()
        if first.size * second.shape[2] > 2**25:
            raise LimitError("table-too-large", "a table is too large for entries that differ so much in size")
        entries, exponents = _sum_apart(first[..., None] * second[:, None], powers[..., None] + others[:, None], 2)
        return _together(entries.reshape(shape), exponents.reshape(shape), roundings)

    def over(self, other: Rounded) -> Rounded:
        """Where the other's entry is 0, the quotient's is 0."""
        spread, roundings = self.spread + other.spread, self.roundings + other.roundings + 1
        if isinstance(self.exponent, int) and isinstance(other.exponent, int) and spread <= SAFE_SPREAD:
            return Rounded(_quotient(self.entries, other.entries), self.exponent - other.exponent, spread, roundings)
        (top, powers), (bottom, others) = self._apart(), other._apart()
        return _together(_quotient(top, bottom), powers - others, roundings)

    def bytes_needed(self, other: Rounded, products: int, results: int) -> int:
        """Products are not stored. They count a little, which limits the time."""
        return max(8 * results, products // 64)

    def _centred(self) -> Rounded:
        """The same numbers, with the least spread. Scaling by a power of two is exact."""
        if not isinstance(self.exponent, int):
            return self
        largest = float(self.entries.max())
        high, low = frexp(largest)[1], frexp(self.entries.min(where=self.entries > 0, initial=largest))[1] - 1
        shift = (high + low) // 2
        return Rounded(self.entries * ldexp(1, -shift), self.exponent + shift, high - shift, self.roundings)

    def _apart(self) -> tuple[Doubles, Exponents]:
        """Each entry as 0 or a number from 1/2 to 1, and its own exponent."""
        entries, exponents = np.frexp(self.entries)
        return entries, exponents.astype(np.int64) + self.exponent


def _sum_apart(entries: Doubles, exponents: Exponents, axis: int) -> tuple[Doubles, Exponents]:
    """A negligible term is raised, so that it cannot underflow. Together they cost one rounding."""
    highest = exponents.max(axis=axis, keepdims=True, where=entries > 0, initial=_LOWEST)
    total = np.ldexp(entries, np.clip(exponents - highest, _NEGLIGIBLE, 0).astype(np.int32)).sum(axis=axis)
    return total, np.where(total > 0, highest.squeeze(axis), 0)


def _together(entries: Doubles, exponents: Exponents, roundings: int) -> Rounded:
    """Entries with exponents of their own, under one exponent again if they are close enough."""
    entries, carried = np.frexp(entries)
    exponents = np.where(entries > 0, exponents + carried, 0)
    present = exponents[entries > 0]
    high, low = (int(present.max()), int(present.min()) - 1) if present.size else (0, 0)
    if high - low > SAFE_SPREAD:
        return Rounded(entries, exponents, 1, roundings)
    shift = (high + low) // 2
    shifts: Any = np.where(entries > 0, exponents - shift, 0).astype(np.int32)
    return Rounded(np.asarray(np.ldexp(entries, shifts)), shift, high - shift, roundings)


def _quotient(top: Doubles, bottom: Doubles) -> Doubles:
    return np.asarray(top / np.where(bottom > 0, bottom, np.inf))
