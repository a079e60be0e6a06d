"""Counts, lists, exact numbers and what is true at a state, as they stand in a sentence."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from typing import TYPE_CHECKING

from cilogic.logic.formulas import Is
from cilogic.logic.numbers import fraction_text, number_text
from cilogic.logic.variables import Assignment, Variable
from cilogic.render.notation import LONGEST_EXACT_CELL, cut_decimal
from cilogic.syntax.names import name_text
from cilogic.syntax.printer import show

if TYPE_CHECKING:
    from sympy import Expr

    from cilogic.structures.structure import Structure

_PLAIN_DENOMINATOR = 20
_LONGEST_FRACTION = 40  # characters


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def joined(items: Sequence[str]) -> str:
    """`a, b and c`."""
    return items[0] if len(items) == 1 else f"{', '.join(items[:-1])} and {items[-1]}"


def exact_text(number: Fraction | int | Expr) -> str:
    """A fraction, or an algebraic number as SymPy writes it."""
    return fraction_text(number) if isinstance(number, Fraction | int) else str(number)


def decimal_first(number: Fraction | int, digits: int = 10) -> str:
    """`0.1538461538… (2/13)`. A long fraction is folded: only its length is given."""
    fraction = fraction_text(number)
    if is_long(number):
        return f"{cut_decimal(number, digits)} (exactly, a fraction of {len(fraction) - 1:,} digits)"
    return fraction if number.denominator == 1 else f"{cut_decimal(number, digits)} ({fraction})"


def readable_text(number: Fraction | int | Expr) -> str:
    """The exact number alone if its size is easy to see, and otherwise its decimal first."""
    if not isinstance(number, Fraction | int):
        return f"{cut_decimal(Fraction(str(number.evalf(30))), 6)} ({number})"
    text = number_text(number)
    is_plain = number.denominator <= _PLAIN_DENOMINATOR if "/" in text else len(text) <= LONGEST_EXACT_CELL
    return text if is_plain else decimal_first(number, 6)


def is_long(number: Fraction | int) -> bool:
    return number.denominator > 1 and len(fraction_text(number)) > _LONGEST_FRACTION


def facts_at(structure: Structure, state: int) -> list[str]:
    values = {variable: structure.value_at(state, variable) for variable in structure.variables}
    return [
        name_text(variable.name) if variable.is_letter else show(Is(variable, value))
        for variable, value in values.items()
        if not (variable.is_letter and value)
    ]


def named_value(variable: Variable, value: int) -> str | bool:
    return value == 0 if variable.is_letter else variable.values[value]


def named_values(assignment: Assignment) -> dict[str, str | bool]:
    return {variable.name: named_value(variable, value) for variable, value in assignment.items()}
