"""Z3, asked one question: is this formula valid? The text sent to it holds no name of the user's."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import lru_cache, partial
from time import perf_counter
from typing import Any

from cilogic.errors import LimitError
from cilogic.logic.algebra import Polynomial, difference
from cilogic.logic.formulas import NEGATED, WEAK, And, Comparison, Constant, Formula, Iff, Implies, Not, Or
from cilogic.logic.numbers import fraction_text
from cilogic.logic.traversal import children

MAX_NUMERAL = 50_000
_CONNECTIVES: dict[type, str] = {Not: "not", And: "and", Or: "or", Implies: "=>", Iff: "="}
_idle: list[Any] = []  # empty solvers, each in its own context, since a context serves one thread at a time


@dataclass(frozen=True, slots=True)
class Solver:
    seconds: float

    def is_valid(self, claim: Formula, leaf: Callable[[SmtText, Any], str] | None = None) -> bool:
        """Whether the claim holds for all values of its unknowns. `leaf` writes a part that is no comparison."""
        text = SmtText()
        return text.is_valid(text.formula(claim, partial(leaf or SmtText.comparison, text)), self.seconds)


class SmtText:
    """A formula in SMT-LIB, with one constant for each opaque letter or unknown."""

    def __init__(self) -> None:
        self._names: dict[tuple[Hashable, str], str] = {}
        self._nonlinear = False

    def constant(self, key: Hashable, sort: str) -> str:
        return self._names.setdefault((key, sort), f"x{len(self._names)}")

    def formula(self, formula: Formula, leaf: Callable[[Any], str]) -> str:
        if isinstance(formula, Constant):
            return "true" if formula.value else "false"
        if type(formula) not in _CONNECTIVES:
            return leaf(formula)
        operands = [self.formula(operand, leaf) for operand in children(formula)]
        return f"({_CONNECTIVES[type(formula)]} {' '.join(operands)})"

    def comparison(self, comparison: Comparison) -> str:
        part, asserted = difference(comparison), comparison.relation in WEAK
        relation = comparison.relation if asserted else NEGATED[comparison.relation]
        value = self._polynomial(part.numerator)
        if part.divisors and relation != "=":
            value, self._nonlinear = f"(* {value} {self._polynomial(part.denominator)})", True
        undefined = "".join(f" (= {self._polynomial(divisor)} 0.0)" for divisor in part.divisors)
        text = f"(or ({relation} {value} 0.0){undefined})"
        return text if asserted else f"(not {text})"

    def _polynomial(self, polynomial: Polynomial) -> str:
        terms = ["0.0"]
        for monomial, coefficient in polynomial.items():
            size = f"(/ {fraction_text(abs(coefficient.numerator))}.0 {fraction_text(coefficient.denominator)}.0)"
            if len(size) > MAX_NUMERAL:  # Z3 reads one in quadratic time, and cannot be stopped meanwhile
                raise LimitError("solver-too-large", f"Z3 is given no number of more than {MAX_NUMERAL:,} digits")
            factors = [self.constant(symbol, "Real") for symbol, power in monomial for _ in range(power)]
            self._nonlinear |= len(factors) > 1
            terms.append(f"(* {size if coefficient > 0 else f'(- {size})'} {' '.join(factors) or '1.0'})")
        return f"(+ {' '.join(terms)})"

    def is_valid(self, claim: str, seconds: float) -> bool:
        declarations = "".join(f"(declare-const {name} {sort})" for (_, sort), name in self._names.items())
        return _is_unsatisfiable(f"{declarations}(assert (not {claim}))", self._nonlinear, seconds)


@lru_cache(maxsize=4096)
def _is_unsatisfiable(text: str, nonlinear: bool, seconds: float) -> bool:
    import z3

    try:
        solver = _idle.pop()
    except IndexError:
        solver = z3.SimpleSolver(ctx=z3.Context())
    try:
        solver.push()
        asked = z3.SolverFor("QF_NRA", ctx=solver.ctx) if nonlinear else solver
        asked.add(z3.parse_smt2_string(text, ctx=solver.ctx))
        satisfiable, reason = ask(asked, seconds)
        solver.pop()
    except z3.Z3Exception as error:
        satisfiable, reason = None, str(error)
    if satisfiable is None:
        raise LimitError("solver-unknown", f"Z3 did not decide this step within {seconds:g} s ({reason})")
    _idle.append(solver)  # only now: one that was interrupted may still hold the denial of this claim
    return not satisfiable


def ask(solver: Any, seconds: float, *assumed: Any) -> tuple[bool | None, str]:
    """Whether what a Z3 solver holds is satisfiable, or None and the reason why it did not say."""
    import z3

    due = perf_counter() + seconds - 0.05
    try:
        solver.set(timeout=round(max(1, min(seconds * 1000, 2**31))))  # to Z3, 0 would mean no limit
        answer, reason = solver.check(*assumed), solver.reason_unknown()
    except z3.Z3Exception as error:  # out of memory, say
        answer, reason = z3.unknown, str(error)
    if answer != z3.unknown:
        return bool(answer == z3.sat), ""
    if "keyboard" in reason or (reason == "canceled" and perf_counter() < due):  # Z3 catches Ctrl-C itself
        raise KeyboardInterrupt
    return None, reason
