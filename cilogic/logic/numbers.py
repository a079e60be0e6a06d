"""Exact numbers to text and back, at any length: `str` and `int` stop at 4,300 digits."""

from __future__ import annotations

from decimal import Context, Decimal
from fractions import Fraction
from typing import TypeVar

from cilogic.errors import LimitError

MAX_DIGITS = 500_000
MAX_EXPONENT = 10_000
MAX_BITS = 2**21  # of a computed number, numerator and denominator together
_LONG = 4000  # digits, past which GMP converts much faster than Python

Exact = TypeVar("Exact", bound=Fraction | int)


def bit_length(value: Fraction | int) -> int:
    top, bottom = value.as_integer_ratio()
    return top.bit_length() + bottom.bit_length()


def bounded(value: Exact) -> Exact:
    if bit_length(value) > MAX_BITS:
        raise LimitError("number-too-large", f"a number needs more than {MAX_BITS:,} bits")
    return value


def read_decimal(text: str) -> Fraction:
    """The exact value of a numeral such as `3`, `.25` or `1e-4`. The caller has matched its shape."""
    mantissa, _, exponent = text.lower().partition("e")
    if len(mantissa) > MAX_DIGITS:
        raise LimitError("number-too-large", f"a number has more than {MAX_DIGITS:,} digits")
    if exponent and abs(Decimal(exponent)) > MAX_EXPONENT:
        raise LimitError("number-too-large", f"an exponent is beyond ±{MAX_EXPONENT:,}")
    if len(mantissa) <= _LONG:
        return Fraction(Decimal(text))
    from flint import fmpz

    whole, _, decimals = mantissa.removeprefix("+").partition(".")  # FLINT reads no plus sign
    return int(fmpz(whole + decimals)) * Fraction(10) ** (int(Decimal(exponent or 0)) - len(decimals))


def _digits(value: int) -> str:
    if value.bit_length() <= 3 * _LONG:
        return str(Decimal(value))
    from flint import fmpz

    return str(fmpz(value))


def fraction_text(value: Fraction | int) -> str:
    """`3/10`, or `1` for a whole number."""
    numerator = _digits(value.numerator)
    return numerator if value.denominator == 1 else f"{numerator}/{_digits(value.denominator)}"


def number_text(value: Fraction | int) -> str:
    """`3/10` or `0.3`, whichever is exact and shorter. On a tie it is the decimal, but for `1/2`."""
    fraction = fraction_text(value)
    if value.denominator <= 2 or pow(10, len(fraction), value.denominator):
        return fraction
    exact = Context(prec=2 * len(fraction) + 2).divide(value.numerator, value.denominator)
    return min(f"{exact:f}", fraction, key=len)


def decimal_text(value: Fraction | int, digits: int = 10) -> str:
    """The value rounded to some significant digits, for people. It decides nothing."""
    return f"{Context(prec=digits).divide(value.numerator, value.denominator):g}"
