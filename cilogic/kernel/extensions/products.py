"""PROD: two linear inequalities about independent events may be multiplied."""

from __future__ import annotations

from collections import defaultdict
from typing import TypeAlias

from cilogic.errors import LimitError
from cilogic.kernel.core.context import Rejection, Step
from cilogic.kernel.core.rule import View
from cilogic.logic import algebra
from cilogic.logic.formulas import DEFAULT_AGENT, TRUE, Comparison, Formula, Independence, conjuncts
from cilogic.logic.readings import value_of
from cilogic.logic.traversal import is_event, variables_of
from cilogic.logic.variables import VariableSet, set_of

# `sum(coefficient * P(event)) >= 0`. An event is the set of its conjuncts, so `true` is the empty set.
Inequality: TypeAlias = dict[frozenset[Formula], algebra.Coefficient]


def prod(step: Step, cited: list[Formula], view: View) -> None:
    """From `I(X, Y | Z)`, `Σ a P(f & d) >= 0` and `Σ b P(g & d) >= 0`, `Σ a b P(f & g & d) >= 0`."""
    facts = [part for part in cited if isinstance(part, Independence)]
    if len(facts) != 1:
        raise Rejection("prod-form", "PROD cites one `I(X, Y | Z)` and two linear inequalities")
    (fact,) = facts
    first, second = [_inequality(part) for part in cited if not isinstance(part, Independence)]

    values = [set(filter(None, map(value_of, event))) for event in (*first, *second)]
    if values and not fact.given <= set_of(variable for variable, _ in set.intersection(*values)):
        hint = "write `P(a | d) >= c` for `P(a & d) - c*P(d) >= 0`; a number alone counts as a multiple of `P(true)`"
        raise Rejection("prod-condition", "every event must give each given variable the same one value", hint=hint)
    # Under d, a variable of Z is a constant, so it may stand in f or g too.
    left, right, one, other = fact.left | fact.given, fact.right | fact.given, _variables(first), _variables(second)
    if not ((one <= left and other <= right) or (one <= right and other <= left)):
        raise Rejection("prod-variables", "one inequality must be about the first set, and the other about the second")

    if len(first) * len(second) > algebra.MAX_PRODUCTS:
        raise LimitError("polynomial-too-large", f"multiplying out takes more than {algebra.MAX_PRODUCTS:,} products")
    if _inequality(step.statement) != _collect([(f | g, a * b) for f, a in first.items() for g, b in second.items()]):
        raise Rejection("prod-conclusion", "PROD gives `a*b*P(f & g & d)` for each `a*P(f & d)` and `b*P(g & d)`")


def _inequality(formula: object) -> Inequality:
    form = algebra.linear(formula) if isinstance(formula, Comparison) else None
    if form is None:
        raise Rejection("prod-form", "PROD is about linear inequalities with numbers as coefficients")
    if form.relation not in ("<=", ">="):
        raise Rejection("prod-relation", "PROD applies to `<=` and `>=` only", hint="weaken the comparison by Ineq")
    if not all(term.agent == DEFAULT_AGENT and is_event(term.event) for term in form.coefficients):
        raise Rejection("prod-language", "independence is about P of propositional formulas")
    sign = 1 if form.relation == ">=" else -1
    terms = [(frozenset(conjuncts(term.event)) - {TRUE}, sign * value) for term, value in form.coefficients.items()]
    return _collect([*terms, (frozenset(), -sign * form.bound)])


def _collect(terms: list[tuple[frozenset[Formula], algebra.Coefficient]]) -> Inequality:
    sums: Inequality = defaultdict(int)
    for event, coefficient in terms:
        sums[event] += coefficient
    return {event: coefficient for event, coefficient in sums.items() if coefficient}


def _variables(inequality: Inequality) -> VariableSet:
    return set_of(variables_of(*frozenset().union(*inequality)))
