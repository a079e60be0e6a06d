"""Kernel steps for a conflict: the axioms that its inequality needs, and Ineq steps that add them up."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

from cilogic.elaborate.tactics import Tactics
from cilogic.errors import LimitError
from cilogic.logic import algebra
from cilogic.logic.formulas import (
    DEFAULT_AGENT,
    NEGATED,
    ONE,
    TRUE,
    And,
    Comparison,
    Formula,
    Likelihood,
    Relation,
    Term,
    disjunction,
    number,
    scaled,
    total,
)
from cilogic.provers.linear.cancellation import cancel
from cilogic.provers.linear.ledger import MAX_FACTS, Fact, Ledger, opposite
from cilogic.provers.linear.theory import Conflict, sum_of
from cilogic.solvers.diagrams import Events

_MAX_CITED = 60  # in one sum of axioms, so that Z3 can check it without the multipliers
# A sum of more axioms than this is stated before it meets the premises; sooner if it reads like a lemma.
_MAX_UNSTATED = 20
_MAX_UNSTATED_LEMMA = 3
_MAX_LEMMA_COEFFICIENT = 3
_FEW_TERMS = 24
_SHORTEST_LINES = 4
_SHORT_LINES = 150
_FEW_LETTERS = 8
_FACTS_PER_TERM = 50
_TRIES = 12


class _Part(NamedTuple):
    """A line, and the multiple of it that is needed: `terms = 0` or `terms >= 0`, already multiplied."""

    line: int
    multiplier: int
    terms: dict[Formula, int]
    is_equation: bool


def negation(comparison: Comparison) -> Comparison:
    return Comparison(comparison.left, NEGATED[comparison.relation], comparison.right)


def refute(
    tactics: Tactics,
    events: Events,
    conflict: Conflict,
    known: Mapping[Comparison, int],
    agent: str = DEFAULT_AGENT,
    goal: Formula | None = None,
) -> int:
    """The line which says that some comparison of the conflict fails, other than those on the `known` lines.

    With none known it rests on no premise. If the same sum proves an equation that is the `goal`, it says that.
    """
    multipliers, terms = _whole(conflict)
    axioms = _Axioms(tactics, events, agent)
    parts = axioms.prove(terms)
    cited = [each for each in multipliers if each in known]
    denied = [each for each in multipliers if each not in known]
    statement = disjunction(map(negation, denied))
    # The sum counts a number as so many P(true), and QU2 makes up the difference.
    unit = -terms.get(TRUE, 0) - sum(value * _of_certainty(each, agent) for each, value in multipliers.items())
    is_lemma = max(map(abs, terms.values()), default=0) <= _MAX_LEMMA_COEFFICIENT
    if len(parts) > (_MAX_UNSTATED_LEMMA if is_lemma else _MAX_UNSTATED) and (cited or len(denied) > 1):
        parts = [axioms.add_up(parts, with_number=True)]
        unit += terms.get(TRUE, 0)
    if (
        len(denied) == 1
        and denied[0].relation in ("<", ">")
        and goal == (equation := Comparison(denied[0].left, "=", denied[0].right))
        and not conflict.margin
        and all(part.is_equation for part in parts)
        and all(each.relation == "=" for each in cited)
    ):
        statement = equation
        multipliers[denied[0]] *= -1 if denied[0].relation == "<" else 1
    weighted: list[tuple[int, int | Fraction]] = [(known[each], multipliers[each]) for each in cited]
    weighted += [(part.line, part.multiplier) for part in parts]
    if unit:
        weighted.append((axioms.certainty(), unit))
    values = [value for _, value in weighted] + [multipliers[each] for each in denied]
    return tactics.add(statement, "Ineq", *[line for line, _ in weighted], multipliers=_numbers(values))


def _whole(conflict: Conflict) -> tuple[dict[Comparison, Fraction], dict[Formula, int]]:
    """The multipliers, scaled so that the sum which is at least 0 in every world has whole coefficients."""
    terms: dict[Formula, Fraction] = defaultdict(Fraction, {TRUE: -conflict.margin})
    for comparison, multiplier in conflict.multipliers.items():
        for event, coefficient in sum_of(comparison).items():
            terms[event] -= multiplier * coefficient
    scale = Fraction(lcm(*[value.denominator for value in terms.values()]))
    scale /= gcd(*[value.numerator for value in terms.values()]) or 1
    multipliers = {comparison: value * scale for comparison, value in conflict.multipliers.items()}
    return multipliers, {event: int(value * scale) for event, value in terms.items() if value}


def _of_certainty(comparison: Comparison, agent: str) -> int | Fraction:
    """The coefficient of a `P(true)` that the comparison itself mentions."""
    value = algebra.difference(comparison).numerator.get(frozenset([(Likelihood(TRUE, None, agent), 1)]), 0)
    return -value if comparison.relation in ("<", "<=") else value


def _numbers(values: list[int | Fraction]) -> tuple[Term, ...]:
    return tuple(map(number, values))


def _plan(events: Events, terms: dict[Formula, int]) -> Ledger:
    """The shortest plan that a few tries find."""
    plans: list[Ledger] = []
    shortest = _SHORT_LINES
    for seed in range(_TRIES if len(terms) <= _FEW_TERMS else 0):
        if shortest <= _SHORTEST_LINES or (seed > 1 and not plans):
            break
        if plan := cancel(events, terms, shortest, seed):
            plans.append(plan)
            shortest = min(shortest, plan.lines())
    # The table of a long event is large, where cancelling it may take only a few lines for each letter.
    is_long = any(len(events.scope(events.of(event))) > _FEW_LETTERS for event in terms)
    if is_long and not plans and (plan := cancel(events, terms, _FACTS_PER_TERM * len(terms))):
        plans.append(plan)
    if not plans or (shortest == _SHORT_LINES and not is_long):
        from cilogic.provers.linear.branching import branch

        if plan := branch(events, terms):
            plans.append(plan)
    if plans:
        return min(plans, key=Ledger.lines)
    if plan := cancel(events, terms, MAX_FACTS, 1):
        return plan
    raise LimitError("proof-too-large", "the premises are too entangled for a proof that fits in memory")


class _Axioms:
    def __init__(self, tactics: Tactics, events: Events, agent: str) -> None:
        self.tactics, self.events, self.agent = tactics, events, agent

    def certainty(self) -> int:
        return self.tactics.once(Comparison(Likelihood(TRUE, None, self.agent), "=", ONE), "QU2")

    def prove(self, terms: dict[Formula, int]) -> list[_Part]:
        """A few lines that add up to the terms."""
        facts: dict[Fact, int] = defaultdict(int)
        for fact, amount in _plan(self.events, terms).facts:
            facts[fact] += amount
        parts = [self._state(fact, amount) for fact, amount in facts.items() if amount]
        while len(parts) > _MAX_CITED:
            parts = [self.add_up(parts[start : start + _MAX_CITED]) for start in range(0, len(parts), _MAX_CITED)]
        return parts

    def add_up(self, parts: list[_Part], with_number: bool = False) -> _Part:
        """State the sum, with what is added on the left, and on request with 1 for `P(true)`."""
        self.events.deadline.check()
        terms = _summed(item for part in parts for item in part.terms.items())
        common = gcd(*terms.values()) or 1
        sides: tuple[list[Term], list[Term]] = ([], [])
        for event, value in sorted(terms.items(), key=lambda item: item[0] is TRUE):
            factors = [] if with_number and event == TRUE else [Likelihood(event, None, self.agent)]
            sides[value < 0].append(scaled(abs(value) // common, *factors))
        is_equation = all(part.is_equation for part in parts)
        relation: Relation = "=" if is_equation else ">="
        weighted = [(part.line, part.multiplier) for part in parts]
        if with_number and TRUE in terms:
            weighted.append((self.certainty(), -terms[TRUE]))
        line = self.tactics.add(
            Comparison(total(sides[0]), relation, total(sides[1])),
            "Ineq",
            *[line for line, _ in weighted],
            multipliers=_numbers([*[value for _, value in weighted], -common if is_equation else common]),
        )
        return _Part(line, common, terms, is_equation)

    def _state(self, fact: Fact, amount: int) -> _Part:
        self.events.deadline.check()
        kind, event, other = fact
        terms = [(event, amount)]
        if other is None:
            line = (self.tactics.nonnegative if kind == "nonnegative" else self.tactics.impossible)(event, self.agent)
        elif kind == "equal":
            line = self.tactics.equal(event, other, self.agent)
            terms.append((other, -amount))
        else:
            line = self.tactics.split(event, other, self.agent, opposite(other))
            terms += [(And(event, case), -amount) for case in (other, opposite(other))]
        return _Part(line, amount, dict(terms), kind != "nonnegative")


def _summed(items: Iterable[tuple[Formula, int]]) -> dict[Formula, int]:
    terms: dict[Formula, int] = defaultdict(int)
    for event, value in items:
        terms[event] += value
    return {event: value for event, value in terms.items() if value}
