"""One method for each rule of the grammar: what the parser builds when it reduces."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from lark import Transformer

from cilogic.logic import formulas
from cilogic.logic.formulas import (
    Announcement,
    CommonBelief,
    Comparison,
    Formula,
    Iff,
    Implies,
    Independence,
    Likelihood,
    Not,
    Number,
    Power,
    Sum,
    Term,
)
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import EMPTY, LETTER_VALUES, Variable, VariableSet, set_of, union
from cilogic.syntax.lexer import Token
from cilogic.syntax.statements import Assertion, Declaration, Directive, ProofLine, Quantity, Word

MAX_POWER = 1000


@dataclass(frozen=True, slots=True)
class Distribution:
    """The query `P(X | given)`: one likelihood for each value of X."""

    variable: Variable
    given: Formula | None


class BuildError(Exception):
    """Text that fits the grammar and means nothing. The parser adds the place."""

    def __init__(self, offset: int | None, message: str, hint: str | None = None) -> None:
        self.offset, self.message, self.hint = offset, message, hint


class Builder(Transformer[Any, Any]):
    def value(self, parts: list[Token]) -> Any:
        return parts[0].value

    def iff(self, parts: list[Formula]) -> Formula:
        return Iff(*parts)

    def implies(self, parts: list[Formula]) -> Formula:
        return Implies(*parts)

    def disjunction(self, parts: list[Formula]) -> Formula:
        return formulas.disjunction(parts)

    def conjunction(self, parts: list[Formula]) -> Formula:
        return formulas.conjunction(parts)

    def negation(self, parts: list[Formula]) -> Formula:
        return Not(*parts)

    def announcement(self, parts: list[Formula]) -> Formula:
        return Announcement(*parts)

    def common_belief(self, parts: list[Any]) -> Formula:
        threshold, body = parts
        if threshold is not None and not (isinstance(threshold, Number) and 0 <= threshold.value <= 1):
            raise BuildError(None, "the threshold of C[...] is a number from 0 to 1")
        return CommonBelief(Fraction(1) if threshold is None else threshold.value, body)

    def independence(self, parts: list[Any]) -> Formula:
        return Independence(parts[0], parts[1], parts[2] or EMPTY)

    def braces(self, parts: list[VariableSet | None]) -> VariableSet:
        return parts[0] or EMPTY

    def sets(self, parts: list[VariableSet]) -> VariableSet:
        return union(parts)

    def comparison(self, parts: list[Any]) -> Formula:
        links = range(1, len(parts), 2)
        return formulas.conjunction([Comparison(parts[at - 1], parts[at].value, parts[at + 1]) for at in links])

    def interval(self, parts: list[Term]) -> Formula:
        term, lower, upper = parts
        return formulas.And(Comparison(term, ">=", lower), Comparison(term, "<=", upper))

    def term(self, parts: list[Any]) -> Term:
        return Sum((parts[0], *[self.sign(parts[at : at + 2]) for at in range(1, len(parts), 2)]))

    def sign(self, parts: list[Any]) -> Term:
        operand: Term = parts[1]
        return formulas.negative(operand) if parts[0].value == "-" else operand

    def product(self, parts: list[Any]) -> Term:
        factors: list[Term] = []
        for previous, part in zip([None, *parts], parts, strict=False):
            if isinstance(part, Token):
                operator = part
            elif isinstance(previous, Token) and previous.value == "/":
                if part == formulas.ZERO:
                    raise BuildError(operator.offset, "division by zero")
                factors = [formulas.quotient(formulas.product(factors), part)]
            elif not isinstance(previous, Token | Number) and factors and _ends_in_divisor(factors, previous):
                hint = "write `a/(b*c)` or `(a/b)*c`"
                raise BuildError(operator.offset, "it is unclear how far this divisor reaches", hint)
            else:
                factors.append(part)
        return formulas.product(factors)

    def power(self, parts: list[Any]) -> Term:
        base, exponent = parts[0], parts[1].value.value
        if exponent.denominator != 1 or not 1 <= exponent <= MAX_POWER:
            raise BuildError(parts[1].offset, f"an exponent is a whole number from 1 to {MAX_POWER:,}")
        return Power(base, int(exponent))

    def likelihood(self, parts: list[Any]) -> Term:
        return Likelihood(parts[1], parts[2], parts[0].value)

    def distribution(self, parts: list[Any]) -> Distribution:
        if parts[0].value != formulas.DEFAULT_AGENT:
            raise BuildError(parts[1].offset, f"`{parts[1].value.name}` needs a value here")
        return Distribution(parts[1].value, parts[2])

    def words(self, parts: list[Token]) -> tuple[Word, ...]:
        return tuple(Word(token.value, token.offset) for token in parts)

    def terms(self, parts: list[Term]) -> tuple[Term, ...]:
        return tuple(parts)

    def members(self, parts: list[Token]) -> list[Token]:
        return parts

    def scope(self, parts: list[Any]) -> Scope:
        """A member is a variable and its value or None, or else a run of the evidence and all of its values."""
        sides = [EMPTY, EMPTY]
        evidence: dict[Variable, Any] = {}
        values: dict[Variable, int | None] = {}
        for side, tokens in enumerate(parts):
            for token in tokens or ():
                named, value = token.value
                if isinstance(named, Variable):
                    values[named], named = value, set_of([named])
                else:
                    evidence = value
                if named & sides[0] or named & sides[1]:
                    raise BuildError(token.offset, "the table names a variable twice")
                sides[side] |= named
        if evidence and all(evidence.get(variable) == value for variable, value in values.items()):
            return Scope(sides[0], sides[1], evidence)  # shared, since a copy for each line would be quadratic
        fixed = {variable: value for variable, value in (evidence | values).items() if value is not None}
        return Scope(sides[0], sides[1], fixed)

    def directive(self, parts: list[Any]) -> Directive:
        return Directive(parts[0].value, parts[1] or ())

    def declaration(self, parts: list[Any]) -> Declaration:
        names, values = parts
        domain = LETTER_VALUES if values is None else _distinct(values)
        return Declaration(tuple(Variable(name, domain) for name in _distinct(names)))

    def assertion(self, parts: list[Any]) -> Assertion:
        keyword, name, formula = parts
        return Assertion(keyword.value, name and name.value, formula)

    def quantity(self, parts: list[Any]) -> Quantity:
        return Quantity(parts[0].value, parts[1], parts[2])

    def proof_line(self, parts: list[Any]) -> ProofLine:
        label, statement, words, multipliers = parts
        return ProofLine(label.value, statement, words[0], words[1:], multipliers)


def _ends_in_divisor(factors: list[Term], previous: object) -> bool:
    last = factors[-1]
    return isinstance(last, formulas.Quotient) and last.divisor is previous


def _distinct(words: Sequence[Word]) -> tuple[str, ...]:
    seen: dict[str, None] = {}
    for word in words:
        if word.text in seen:
            raise BuildError(word.offset, f"`{word.text}` is listed twice")
        seen[word.text] = None
    return tuple(seen)
