"""Counts, lists, exact numbers and what is true at a state, as they stand in a sentence."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from cilogic.logic.formulas import Is
from cilogic.logic.numbers import decimal_text, fraction_text, number_text
from cilogic.syntax.names import name_text
from cilogic.syntax.printer import show

if TYPE_CHECKING:
    from sympy import Expr

    from cilogic.structures.structure import Structure


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def joined(items: Sequence[str]) -> str:
    """`a, b and c`."""
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


def exact_text(number: Fraction | int | Expr) -> str:
    """A fraction, or an algebraic number as SymPy writes it."""
    return fraction_text(number) if isinstance(number, Fraction | int) else str(number)


def readable_text(number: Fraction | int | Expr) -> str:
    """The exact number, and beside it its size if that is hard to see."""
    if not isinstance(number, Fraction | int):
        return f"{number} (about {number.evalf(6)})"
    text = number_text(number)
    return f"{text} (about {decimal_text(number, 6)})" if "/" in text and number.denominator > 20 else text


def facts_at(structure: Structure, state: int) -> list[str]:
    values = {variable: structure.value_at(state, variable) for variable in structure.variables}
    return [
        name_text(variable.name) if variable.is_letter else show(Is(variable, value))
        for variable, value in values.items()
        if not (variable.is_letter and value)
    ]
