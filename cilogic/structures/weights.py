"""Agents from users' weights, which must be exact and not negative, and become whole numbers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from math import lcm
from numbers import Rational
from typing import TypeAlias

import numpy as np

from cilogic.errors import InputError, LimitError
from cilogic.structures.agents import Beliefs, Knowledge
from cilogic.structures.integers import Array, type_for

Names: TypeAlias = Sequence[str] | None
MAX_WEIGHT_BITS = 2**32
_EXACT_HINT = "use whole numbers in proportion to the probabilities, or Fractions: a float would decide ties wrongly"


def knowledge_agent(name: str, classes: Array, weights: Array, names: Names) -> Knowledge:
    """`classes` numbers them from 0, with no gaps."""
    if (bad := _first_bad(weights)) is not None:
        raise _bad_weight(weights[bad], f"agent `{name}` gives state `{_label(names, bad)}`")
    if weights.dtype == object:  # only a class's own weights need a common denominator
        order = np.argsort(classes, kind="stable")
        weights = _whole(weights[order], [0, *np.cumsum(np.bincount(classes))])[np.argsort(order)]
    else:
        weights = _whole(weights, ())
    agent = Knowledge(weights, classes)
    if not np.all(agent.totals != 0):
        state = int(np.argmax(agent.spread(agent.totals == 0)))
        message = f"agent `{name}` gives weight 0 to the whole class of state `{_label(names, state)}`"
        raise InputError("zero-mass", message, hint="give at least one state of each class a positive weight")
    return agent


def beliefs_agent(name: str, starts: Array, targets: Array, weights: Array, names: Names) -> Beliefs:
    """One row for each state."""
    if (bad := _first_bad(weights)) is not None:
        state, target = _label(names, int(np.searchsorted(starts, bad, "right")) - 1), _label(names, targets[bad])
        raise _bad_weight(weights[bad], f"at state `{state}`, agent `{name}` gives state `{target}`")
    agent = Beliefs(len(starts) - 1, starts, targets, _whole(weights, starts))
    empty = np.diff(starts) == 0
    if empty.any() or np.any(empty := agent.totals == 0):
        message = f"at state `{_label(names, int(np.argmax(empty)))}`, agent `{name}` gives weight 0 to every state"
        raise InputError("zero-mass", message, hint="each state needs a distribution, if only over itself")
    return agent


def exact(weight: object) -> Fraction | int | None:
    """The weight as an exact number, or None if it is not one. A whole float is, if it is small enough."""
    if type(weight) is int or type(weight) is Fraction:
        return weight
    if isinstance(weight, Rational):
        return Fraction(int(weight.numerator), int(weight.denominator))
    if isinstance(weight, float | np.floating):
        return int(weight) if weight.is_integer() and abs(int(weight)) < _unrounded(weight) else None
    if isinstance(weight, Decimal) and weight.is_finite():
        return Fraction(weight)
    return int(weight) if isinstance(weight, np.bool_) else None


def _unrounded(floats: float | np.floating | Array) -> int:
    """From here on, floats of this type skip whole numbers, so one may be a rounded count."""
    return 1 << min(53, int(np.finfo(np.result_type(floats)).nmant) + 1)


def in_proportion(weights: Iterable[object]) -> list[int]:
    """Whole numbers in the same proportion as some exact ones."""
    numbers = [exact(weight) or 0 for weight in weights]
    scale = 1
    for denominator in {number.denominator for number in numbers}:
        scale = lcm(scale, denominator)
        if scale.bit_length() * len(numbers) > MAX_WEIGHT_BITS:
            message = f"over their common denominator, the weights take more than {MAX_WEIGHT_BITS >> 23} MiB"
            raise LimitError("structure-too-large", message)
    return [number.numerator * (scale // number.denominator) for number in numbers]


def checked_weights(weights: Array, subject: str) -> list[int]:
    if (bad := _first_bad(weights)) is not None:
        raise _bad_weight(weights[bad], subject)
    return in_proportion(weights)


def _first_bad(weights: Array) -> int | None:
    """The position of the first weight that is negative or not exact."""
    if weights.dtype.kind in "biu":
        bad = weights < 0
    elif weights.dtype.kind == "f":
        bad = ~((weights >= 0) & (weights < _unrounded(weights)) & (weights == np.floor(weights)))
    else:
        bad = np.array([(number := exact(weight)) is None or number < 0 for weight in weights], dtype=bool)
    return int(np.argmax(bad)) if bad.any() else None


def _bad_weight(weight: object, subject: str) -> InputError:
    if exact(weight) is None:
        return InputError("inexact-weight", f"{subject} the weight {weight}, which is not exact", hint=_EXACT_HINT)
    return InputError("negative-weight", f"{subject} a negative weight")


def _whole(weights: Array, starts: Iterable[int]) -> Array:
    """A narrow copy, with each row scaled to whole numbers."""
    if weights.dtype == object:
        listed = weights.tolist()
        if set(map(type, listed)) != {int}:
            listed = [whole for start, end in pairwise(starts) for whole in in_proportion(listed[start:end])]
        weights = np.array(listed, dtype=object)
    return weights.astype(type_for(int(weights.max(initial=0))))


def _label(names: Names, state: int) -> str:
    return str(state) if names is None else names[state]
