"""Formulas and terms. They keep the shape in which they were written; `algebra` gives their meaning."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Literal, TypeAlias, TypeVar

from cilogic.logic.numbers import bounded
from cilogic.logic.variables import EMPTY, Assignment, Variable, VariableSet, set_of

Relation: TypeAlias = Literal["=", "!=", "<", "<=", ">", ">="]
NEGATED: dict[Relation, Relation] = {"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
MIRRORED: dict[Relation, Relation] = {"=": "=", "!=": "!=", "<": ">", ">": "<", "<=": ">=", ">=": "<="}
WEAK: frozenset[Relation] = frozenset({"=", "<=", ">="})

DEFAULT_AGENT = ""  # the agent of `P` and of `I`

_Kind = TypeVar("_Kind")


class _Hashed:
    __slots__ = ("_hash",)  # no field, so it stays out of comparisons and pickles


def _hash_once(kind: type[_Kind]) -> type[_Kind]:
    """Provers look the same large formulas up again and again."""
    compute: Any = kind.__hash__

    def remembered(self: Any) -> int:
        if (value := getattr(self, "_hash", None)) is None:
            object.__setattr__(self, "_hash", value := compute(self))
        return value  # type: ignore[no-any-return]

    kind.__hash__ = remembered  # type: ignore[method-assign]
    return kind


@dataclass(frozen=True, slots=True)
class Constant:
    value: bool


TRUE = Constant(True)
FALSE = Constant(False)


@dataclass(frozen=True, slots=True)
class Is:
    """The primitive proposition `variable = variable.values[value]`. Build one with `literal`."""

    variable: Variable
    value: int

    def __post_init__(self) -> None:
        if not 0 <= self.value < len(self.variable.values):
            raise ValueError(f"{self.variable.name} has no value at position {self.value}")
        if self.variable.event:
            raise ValueError(f"a formula says the event itself, and not {self.variable.name}")


@dataclass(frozen=True, slots=True)
class Not:
    operand: Formula


@_hash_once
@dataclass(frozen=True, slots=True, init=False)
class _Junction(_Hashed):
    """Two or more operands, never of the same kind: `(a & b) & c` and `a & (b & c)` are one formula."""

    operands: tuple[Formula, ...]

    def __init__(self, first: Formula, second: Formula, *rest: Formula) -> None:
        flat: list[Formula] = []
        for operand in (first, second, *rest):
            if type(operand) is type(self):
                flat.extend(operand.operands)
            else:
                flat.append(operand)
        object.__setattr__(self, "operands", tuple(flat))


class And(_Junction):
    __slots__ = ()


class Or(_Junction):
    __slots__ = ()


@dataclass(frozen=True, slots=True)
class Implies:
    antecedent: Formula
    consequent: Formula


@dataclass(frozen=True, slots=True)
class Iff:
    left: Formula
    right: Formula


@_hash_once
@dataclass(frozen=True, slots=True)
class Comparison(_Hashed):
    """Where a condition has probability 0 or a divisor is 0, the weak relations hold and the others fail."""

    left: Term
    relation: Relation
    right: Term


@dataclass(frozen=True, slots=True)
class Independence:
    """`I(left, right | given)`. The sets may overlap."""

    left: VariableSet
    right: VariableSet
    given: VariableSet = EMPTY


@dataclass(frozen=True, slots=True)
class Announcement:
    """`[announced] body`."""

    announced: Formula
    body: Formula


@dataclass(frozen=True, slots=True)
class CommonBelief:
    """`C{agents}[threshold](body)`. If it names no agents, it is about all that a structure has."""

    threshold: Fraction
    body: Formula
    agents: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Number:
    value: Fraction

    def __post_init__(self) -> None:
        if type(self.value) is not Fraction:
            raise TypeError("a Number holds a Fraction, so that no float decides anything")
        top, bottom = self.value.as_integer_ratio()
        if type(top) is not int or type(bottom) is not int:  # a Fraction keeps NumPy's integers, which overflow
            object.__setattr__(self, "value", Fraction(int(top), int(bottom)))

    def __hash__(self) -> int:  # a Fraction's own hash takes a modular inverse
        return hash(self.value.as_integer_ratio())


@dataclass(frozen=True, slots=True)
class Parameter:
    """A symbolic real number, the same at every state."""

    name: str


@_hash_once
@dataclass(frozen=True, slots=True)
class Likelihood(_Hashed):
    """`P(event | given)`, or `K_agent(event | given)`."""

    event: Formula
    given: Formula | None = None
    agent: str = DEFAULT_AGENT


@dataclass(frozen=True, slots=True)
class Negative:
    """Build one with `negative`."""

    operand: Term


@dataclass(frozen=True, slots=True)
class Sum:
    operands: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class Product:
    operands: tuple[Term, ...]


@dataclass(frozen=True, slots=True)
class Quotient:
    """Build one with `quotient`."""

    dividend: Term
    divisor: Term


@dataclass(frozen=True, slots=True)
class Power:
    base: Term
    exponent: int

    def __post_init__(self) -> None:
        if self.exponent < 1:
            raise ValueError("an exponent is a positive whole number")


Formula: TypeAlias = (
    Constant | Is | Not | And | Or | Implies | Iff | Comparison | Independence | Announcement | CommonBelief
)
Term: TypeAlias = Number | Parameter | Likelihood | Negative | Sum | Product | Quotient | Power

ZERO = Number(Fraction(0))
ONE = Number(Fraction(1))


def literal(variable: Variable, value: int = 0) -> Formula:
    """`variable` takes the value at this position. For a letter A, that is `A` or `~A`."""
    if variable.event:
        return Not(variable.event) if value else variable.event
    return Not(Is(variable, 0)) if value == 1 and variable.is_letter else Is(variable, value)


def atom(assignment: Assignment) -> Formula:
    return conjunction([literal(variable, value) for variable, value in assignment.items()])


def conjunction(operands: Iterable[Formula]) -> Formula:
    parts = tuple(operands)
    return And(*parts) if len(parts) > 1 else parts[0] if parts else TRUE


def disjunction(operands: Iterable[Formula]) -> Formula:
    parts = tuple(operands)
    return Or(*parts) if len(parts) > 1 else parts[0] if parts else FALSE


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    return formula.operands if isinstance(formula, And) else (formula,)


def opposite(formula: Formula) -> Formula:
    """`~a` for a, and a for `~a`."""
    return formula.operand if isinstance(formula, Not) and not isinstance(formula.operand, Not) else Not(formula)


def negation(comparison: Comparison) -> Comparison:
    """`x >= y` for `x < y`."""
    return Comparison(comparison.left, NEGATED[comparison.relation], comparison.right)


def orientation(comparison: Comparison) -> int:
    """1 or -1. Left minus right, times this, is the side that is said to be greater less the other."""
    return -1 if comparison.relation in ("<", "<=") else 1


def joint_event(term: Likelihood) -> Formula:
    """`a & b` for `P(a | b)`."""
    return term.event if term.given is None else And(term.event, term.given)


def swapped(statement: Independence) -> Independence:
    return Independence(statement.right, statement.left, statement.given)


def independence(left: Iterable[Variable], right: Iterable[Variable], given: Iterable[Variable] = ()) -> Independence:
    return Independence(set_of(left), set_of(right), set_of(given))


def number(value: int | Fraction) -> Number:
    return Number(Fraction(value) if isinstance(value, int) else value)


def negative(term: Term) -> Term:
    """Minus `term`, with the sign in its leading number if it has one."""
    match term:
        case Number(value):
            return Number(-value)
        case Product((Number(value), *factors)):
            return Product((Number(-value), *factors))
    return Negative(term)


def quotient(dividend: Term, divisor: Term) -> Term:
    if isinstance(dividend, Number) and isinstance(divisor, Number) and divisor.value:
        return Number(bounded(dividend.value / divisor.value))
    return Quotient(dividend, divisor)


def total(operands: Iterable[Term]) -> Term:
    parts = tuple(operands)
    return Sum(parts) if len(parts) > 1 else parts[0] if parts else ZERO


def product(operands: Iterable[Term]) -> Term:
    parts = tuple(operands)
    return Product(parts) if len(parts) > 1 else parts[0] if parts else ONE


def scaled(coefficient: int | Fraction, *factors: Term) -> Term:
    """The product of a number and some factors, as a person would write it."""
    if factors and abs(coefficient) == 1:
        return product(factors) if coefficient == 1 else negative(product(factors))
    return product((number(coefficient), *factors))
