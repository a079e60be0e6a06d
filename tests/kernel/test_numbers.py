"""Numerals that are too long for Python's own `int`."""

from decimal import Decimal
from fractions import Fraction

import pytest

from cilogic.logic.numbers import read_decimal


@pytest.mark.parametrize("sign", ["", "+", "-"])
@pytest.mark.parametrize("shape", ["{}", ".{}", "0.{}e+2"])
def test_a_long_numeral_is_read_like_a_short_one(sign, shape):
    text = sign + shape.format("012" * 1500)
    assert read_decimal(text) == Fraction(Decimal(text))
