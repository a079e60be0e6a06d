"""The values of terms: exact quotients, one for each row of an agent or for each state."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import reduce
from typing import NamedTuple

import numpy as np

from cilogic.errors import InputError, LimitError
from cilogic.logic.formulas import (
    Likelihood,
    Negative,
    Number,
    Parameter,
    Power,
    Product,
    Quotient,
    Relation,
    Sum,
    Term,
)
from cilogic.logic.numbers import MAX_DIGITS
from cilogic.structures.agents import Agent
from cilogic.structures.integers import Array, Whole, add, multiply

RELATIONS: dict[Relation, Callable[[Whole, Whole], Whole]] = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_MAX_POWER_BITS = 4 * MAX_DIGITS
_MAX_POWER_BITS_IN_ALL = 2**32


class TermValue(NamedTuple):
    """The denominator is never negative, and is 0 exactly where the term is undefined."""

    numerator: Whole
    denominator: Whole
    agent: Agent | None = None  # whose rows the arrays run over; with None they run over the states

    @property
    def is_constant(self) -> bool:
        return not isinstance(self.numerator, np.ndarray) and not isinstance(self.denominator, np.ndarray)

    def by_state(self) -> TermValue:
        if self.agent is None:
            return self
        return TermValue(self.agent.spread(self.numerator), self.agent.spread(self.denominator))

    def at(self, state: int = 0) -> Fraction | None:
        """The value at one state, or None where it is undefined."""
        position = state if self.agent is None else self.agent.row_of(state)
        numerator, denominator = (int(part[position] if isinstance(part, np.ndarray) else part) for part in self[:2])
        return Fraction(numerator, denominator) if denominator else None

    def at_each(self, size: int) -> Array:
        """The value at each state: a Fraction, or None where it is undefined."""
        if self.is_constant:
            return np.full(size, self.at(), dtype=object)
        pairs = list(zip(*(part.tolist() for part in np.broadcast_arrays(*self[:2])), strict=True))
        fractions = {pair: Fraction(*pair) if pair[1] else None for pair in set(pairs)}
        values = np.fromiter(map(fractions.get, pairs), dtype=object)
        return values if self.agent is None else np.asarray(self.agent.spread(values))


def term_value(
    term: Term, likelihood: Callable[[Likelihood], TermValue], parameters: Mapping[str, TermValue]
) -> TermValue:
    """The value of a term, given those of its likelihoods."""

    def value(part: Term) -> TermValue:
        match part:
            case Likelihood():
                return likelihood(part)
            case Number(number):
                return TermValue(number.numerator, number.denominator)
            case Negative(operand):
                inner = value(operand)
                return TermValue(-inner.numerator, inner.denominator, inner.agent)
            case Sum(operands):
                return reduce(_plus, map(value, operands), TermValue(0, 1))
            case Product(operands):
                return reduce(_times, map(value, operands), TermValue(1, 1))
            case Quotient(dividend, divisor):
                return _times(value(dividend), _inverse(value(divisor)))
            case Power(base, exponent):
                return _power(value(base), exponent)
            case Parameter(name):
                if name not in parameters:
                    raise InputError("unknown-name", f"the structure gives no value to the parameter `{name}`")
                return parameters[name]

    return value(term)


def compare(left: TermValue, relation: Relation, right: TermValue) -> bool | Array:
    """The truth of a comparison: one bool, or one for each state. Undefined sides count as equal."""
    left, right, agent = _aligned(left, right)
    first, second = multiply(left.numerator, right.denominator), multiply(right.numerator, left.denominator)
    truth: bool | Array = RELATIONS[relation](first, second)
    for denominator in (left.denominator, right.denominator):
        if not isinstance(denominator, np.ndarray):
            if denominator == 0:
                return bool(RELATIONS[relation](0, 0))
        elif not denominator.all():
            truth = np.where(denominator == 0, RELATIONS[relation](0, 0), truth)
    return truth if agent is None else agent.spread(truth)


def _aligned(left: TermValue, right: TermValue) -> tuple[TermValue, TermValue, Agent | None]:
    if left.agent is right.agent or right.is_constant:
        return left, right, left.agent
    return (left, right, right.agent) if left.is_constant else (left.by_state(), right.by_state(), None)


def _plus(left: TermValue, right: TermValue) -> TermValue:
    left, right, agent = _aligned(left, right)
    first, second = left.denominator, right.denominator
    if first is second:
        return TermValue(add(left.numerator, right.numerator), first, agent)
    if type(first) is int and type(second) is int and first and second:
        total = Fraction(first, second)  # so that a long sum keeps a small denominator
        first, second = total.numerator, total.denominator
    numerator = add(multiply(left.numerator, second), multiply(right.numerator, first))
    return TermValue(numerator, multiply(left.denominator, second), agent)


def _times(left: TermValue, right: TermValue) -> TermValue:
    left, right, agent = _aligned(left, right)
    return TermValue(multiply(left.numerator, right.numerator), multiply(left.denominator, right.denominator), agent)


def _inverse(ratio: TermValue) -> TermValue:
    # The sign is 0 where the ratio is 0 or undefined, so that the inverse is undefined at both.
    sign = (1 * (ratio.numerator > 0) - 1 * (ratio.numerator < 0)) * (ratio.denominator != 0)
    return TermValue(multiply(ratio.denominator, sign), multiply(ratio.numerator, sign), ratio.agent)


def _power(base: TermValue, exponent: int) -> TermValue:
    for part in (base.numerator, base.denominator):
        if isinstance(part, int | np.ndarray):
            largest = int(np.abs(part).max()) if isinstance(part, np.ndarray) else part
            bits = largest.bit_length() * exponent
            if bits > _MAX_POWER_BITS or bits * np.size(part) > _MAX_POWER_BITS_IN_ALL:
                raise LimitError("number-too-large", "the exact values of a power have too many digits to hold")
    result = base
    for digit in f"{exponent:b}"[1:]:
        result = _times(result, result)
        if digit == "1":
            result = _times(result, base)
    return result
