"""Exact numbers for searches, and sparse vectors of them.

FLINT's rationals are ten times as quick as Fractions, but the two do not mix: they cannot be added or ordered, and
`==` is always False. So a search converts with `rational` on the way in and with `fraction` on the way out.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import floor, lcm
from typing import TypeAlias, TypeVar

from flint import fmpq

Rational: TypeAlias = fmpq
Exact: TypeAlias = int | Rational

Key = TypeVar("Key")
Amount = TypeVar("Amount", Rational, Exact, int | Fraction)


def rational(value: Exact | Fraction) -> Rational:
    return Rational(value.numerator, value.denominator)


def fraction(value: Exact | Fraction) -> Fraction:
    return Fraction(int(value.numerator), int(value.denominator))


def approximate(value: Exact | Fraction) -> float:
    """A float to guide a search, even for a number past the range of floats."""
    try:
        return max(-1e100, min(1e100, int(value.numerator) / int(value.denominator)))  # FLINT 0.8 has no `float`
    except OverflowError:
        return 1e100 if value > 0 else -1e100


def simplest(low: Fraction, high: Fraction) -> Fraction:
    """The fraction with the smallest denominator from `low` to `high`."""
    if low <= 0 <= high:
        return Fraction(0)
    if high < 0:
        return -simplest(-high, -low)
    whole = floor(low)
    if whole == low:
        return low
    if whole + 1 <= high:
        return Fraction(whole + 1)
    return whole + 1 / simplest(1 / (high - whole), 1 / (low - whole))


def near(value: float, tolerance: float) -> Fraction:
    return simplest(Fraction(value - tolerance), Fraction(value + tolerance))


def combination(*parts: tuple[int | Amount, Mapping[Key, Amount]]) -> dict[Key, Amount]:
    """The sum of some sparse vectors, each times a number, without its zeros."""
    total: dict[Key, Amount] = {}
    for factor, vector in parts:
        for key, value in vector.items():
            total[key] = total[key] + factor * value if key in total else factor * value
    return {key: value for key, value in total.items() if value}


def subtract(vector: dict[Key, Rational], factor: Rational, other: Mapping[Key, Rational]) -> None:
    """Take a multiple of another sparse vector from this one, in place."""
    factor = -factor
    for key, value in other.items():
        if key not in vector:
            vector[key] = factor * value
        elif rest := vector[key] + factor * value:
            vector[key] = rest
        else:
            del vector[key]


def whole_numbers(vector: Mapping[Key, Exact | Fraction]) -> tuple[int, dict[Key, int]]:
    """The least common denominator, and the vector times it."""
    scale = lcm(*[int(value.denominator) for value in vector.values()])
    return scale, {key: int(value * scale) for key, value in vector.items()}


def dot(first: Iterable[Exact], second: Iterable[Exact]) -> Exact:
    return sum([one * other for one, other in zip(first, second, strict=True)])
