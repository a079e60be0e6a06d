"""What a linear program and its solution are. The unknowns are at least 0, and are numbered from 0."""

from __future__ import annotations

from collections.abc import Mapping
from fractions import Fraction
from typing import Literal, NamedTuple, TypeAlias

Vector: TypeAlias = Mapping[int, int | Fraction]  # by column; what is left out is 0
Sense: TypeAlias = Literal["=", ">=", "<="]


class Constraint(NamedTuple):
    coefficients: Vector
    relation: Sense
    bound: int | Fraction


class Solution(NamedTuple):
    """`dual` has a y for each constraint: at least 0 for `>=`, at most 0 for `<=`.

    If optimal, yA <= objective and yb = value. If infeasible, yA <= 0 and yb > 0.
    """

    status: Literal["optimal", "infeasible", "unbounded"]
    value: Fraction
    primal: dict[int, Fraction]  # a vertex, without its zeros
    dual: list[Fraction]
