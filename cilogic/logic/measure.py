"""A one-agent model: a probability measure on finitely many worlds."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from cilogic.logic.variables import Variable


@dataclass(frozen=True, slots=True)
class Measure:
    """Numbers are Fractions or, where no rational model exists, SymPy's exact real algebraic numbers."""

    variables: tuple[Variable, ...]
    worlds: tuple[tuple[int, ...], ...]  # the position of each variable's value
    weights: tuple[Any, ...]  # one for each world, summing to 1
    actual: int = 0  # the world at which bare events are read; its weight may be 0
    parameters: dict[str, Any] = field(default_factory=dict)

    @staticmethod
    def of(
        variables: Iterable[Variable],
        weights: dict[tuple[int, ...], Any],
        actual: tuple[int, ...],
        parameters: dict[str, Any],
    ) -> Measure:
        """The actual world weighs 0 unless it is listed."""
        weights = weights | {actual: weights.get(actual, Fraction(0))}
        return Measure(tuple(variables), tuple(weights), tuple(weights.values()), [*weights].index(actual), parameters)
