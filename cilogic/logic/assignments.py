"""All the ways to give some variables one value each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from math import prod

from cilogic.logic.variables import Variable


def count_assignments(variables: Iterable[Variable]) -> int:
    return prod(len(variable.values) for variable in variables)


def value_tuples(variables: Iterable[Variable]) -> Iterator[tuple[int, ...]]:
    """The positions of their values. The last variable changes fastest."""
    return product(*[range(len(variable.values)) for variable in variables])


def assignments(variables: Sequence[Variable]) -> Iterator[dict[Variable, int]]:
    return (dict(zip(variables, values, strict=True)) for values in value_tuples(variables))
