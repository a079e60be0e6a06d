"""A problem in SMT-LIB 2, with one real for each world. Users' names appear in comments only."""

from __future__ import annotations

from fractions import Fraction
from itertools import product

from cilogic.errors import InputError, LimitError
from cilogic.kernel import Context
from cilogic.logic import algebra
from cilogic.logic.assignments import count_assignments, value_tuples
from cilogic.logic.conditions import guards
from cilogic.logic.formulas import (
    NEGATED,
    TRUE,
    WEAK,
    And,
    Comparison,
    Constant,
    Formula,
    Iff,
    Implies,
    Independence,
    Is,
    Likelihood,
    Not,
    Or,
    Parameter,
    Term,
    atom,
    conjunction,
)
from cilogic.logic.measure import Measure
from cilogic.logic.numbers import fraction_text
from cilogic.logic.traversal import children, variables_of
from cilogic.logic.variables import Variable
from cilogic.provers.independence.lemmas import atoms
from cilogic.provers.independence.triples import Triple
from cilogic.provers.schedule.shape import Shape
from cilogic.structures.bottom_up import BottomUp
from cilogic.structures.crosscheck import measure_structure
from cilogic.syntax.printer import show

MAX_WORLDS = 2**16
MAX_SUMMANDS = 20_000_000
_CONNECTIVES: dict[type, str] = {Not: "not", And: "and", Or: "or", Implies: "=>", Iff: "="}


def export(context: Context, subject: Formula | Term | None) -> str:
    """The premises, and the negation of a goal or the definition of a term."""
    if Shape.of(context.premises, subject or TRUE).nested:
        raise InputError("outside-language", "SMT-LIB export takes likelihoods of events only, for one agent")
    nodes = context.network.variables if context.network else ()
    writer = _Writer(list(dict.fromkeys([*nodes, *variables_of(*context.premises, subject or TRUE)])))
    for premise in (*(context.network.axioms() if context.network else ()), *context.premises):
        writer.require(f"premise: {show(premise)}", premise)
    if isinstance(subject, Term):
        writer.define(subject)
        return writer.text("`term` takes exactly the values that the term can take.", "(get-value (term))")
    if subject is None:
        return writer.text("sat: the premises have a model.")
    writer.require(f"the negation of the goal: {show(subject)}", Not(subject))
    return writer.text("unsat: the goal follows. sat: it does not.")


class _Writer:
    def __init__(self, variables: list[Variable]) -> None:
        if count_assignments(variables) > MAX_WORLDS:
            raise LimitError("export-too-large", f"SMT-LIB export lists every world, and at most {MAX_WORLDS:,}")
        self._variables = variables
        self._worlds = tuple(value_tuples(variables))
        weights = (Fraction(1, len(self._worlds)),) * len(self._worlds)
        self._evaluator = BottomUp(measure_structure(Measure(tuple(variables), self._worlds, weights)))
        self._names: dict[object, str] = {}
        self._definitions: list[str] = []
        self._assertions: list[str] = []
        self._is_linear, self._summands = True, 0

    def require(self, comment: str, formula: Formula) -> None:
        self._assertions += [f"; {comment}", f"(assert {self._formula(formula)})"]

    def define(self, term: Term) -> None:
        for guard in guards(term):
            self.require(f"the term has a value: {show(guard)}", guard)
        self._names[symbol := Parameter("")] = "term"  # no user's parameter has the empty name
        self._definitions.append("(declare-const term Real)")
        self._assertions += [f"; term = {show(term)}", f"(assert {self._formula(Comparison(term, '=', symbol))})"]

    def text(self, meaning: str, *queries: str) -> str:
        lines = [f"; {meaning}", "(set-option :produce-models true)"]
        lines.append(f"(set-logic {'QF_LRA' if self._is_linear else 'QF_NRA'})")
        for place, world in enumerate(self._worlds):
            event = show(atom(dict(zip(self._variables, world, strict=True))))
            lines.append(f"(declare-const w{place} Real) (assert (>= w{place} 0.0)) ; {event}")
        lines.append(f"(assert (= {_applied('+', [f'w{place}' for place in range(len(self._worlds))], '0.0')} 1.0))")
        return "\n".join([*lines, *self._definitions, *self._assertions, "(check-sat)", *queries, ""])

    def _formula(self, formula: Formula) -> str:
        match formula:
            case Constant(value):
                return "true" if value else "false"
            case Is(variable, value):
                return f"(= {self._name(variable)} {value}.0)"
            case Comparison():
                return self._comparison(formula)
            case Independence():
                return self._independence(formula)
        return f"({_CONNECTIVES[type(formula)]} {' '.join(map(self._formula, children(formula)))})"

    def _comparison(self, comparison: Comparison) -> str:
        part, asserted = algebra.difference(comparison), comparison.relation in WEAK
        relation = comparison.relation if asserted else NEGATED[comparison.relation]
        value = part.numerator if relation == "=" else algebra.multiply(part.numerator, part.denominator)
        cases = [f"({relation} {self._polynomial(value)} 0.0)"]
        cases += [f"(= {self._polynomial(divisor)} 0.0)" for divisor in part.divisors]
        text = _applied("or", cases, "false")
        return text if asserted else f"(not {text})"

    def _independence(self, statement: Independence) -> str:
        def mass(*literals: Formula) -> str:
            return self._name(Likelihood(conjunction(literals)))

        reduced, equations = Triple.of(statement).formula, []
        for x, y, z in product(*map(atoms, (reduced.left, reduced.right, reduced.given))):
            equations.append(f"(= (* {mass(*x, *y, *z)} {mass(*z)}) (* {mass(*x, *z)} {mass(*y, *z)}))")
        self._is_linear = False
        return _applied("and", equations, "true")

    def _polynomial(self, polynomial: algebra.Polynomial) -> str:
        terms = []
        for monomial, coefficient in polynomial.items():
            symbols = sorted(monomial, key=lambda pair: show(pair[0]))
            factors = [self._name(symbol) for symbol, power in symbols for _ in range(power)]
            self._is_linear &= len(factors) < 2
            terms.append(_applied("*", factors if coefficient == 1 else [_number(coefficient), *factors], "1.0"))
        return _applied("+", terms, "0.0")

    def _name(self, key: Likelihood | Parameter | Variable) -> str:
        if key not in self._names:
            name = self._names[key] = f"x{len(self._names)}"
            self._definitions.append(self._definition(key, name))
        return self._names[key]

    def _definition(self, key: Likelihood | Parameter | Variable, name: str) -> str:
        if isinstance(key, Parameter):
            return f"(declare-const {name} Real) ; {show(key)}"
        if isinstance(key, Variable):
            values = _applied("or", [f"(= {name} {value}.0)" for value in range(len(key.values))], "false")
            return f"(declare-const {name} Real) (assert {values}) ; which value {key.name} has at the actual world"
        worlds = [f"w{place}" for place in self._evaluator.truth(key.event).nonzero()[0].tolist()]
        self._summands += len(worlds) + len(self._worlds) // 64
        if self._summands > MAX_SUMMANDS:
            raise LimitError("export-too-large", f"the SMT-LIB text would add up more than {MAX_SUMMANDS:,} weights")
        return f"(define-fun {name} () Real {_applied('+', worlds, '0.0')}) ; {show(key)}"


def _applied(operator: str, operands: list[str], neutral: str) -> str:
    return f"({operator} {' '.join(operands)})" if len(operands) > 1 else operands[0] if operands else neutral


def _number(value: int | Fraction) -> str:
    size = f"{fraction_text(abs(value.numerator))}.0"
    size = size if value.denominator == 1 else f"(/ {size} {fraction_text(value.denominator)}.0)"
    return size if value >= 0 else f"(- {size})"
