"""Kernel steps for a conflict: the axioms that its inequality needs, and Ineq steps that add them up.

A conflict's weighted sum is minus some Σ c·P(event) that is at least 0 in every world. For `P(A & B) > 0.5` with
`P(A) <= 0.5` that is `P(A) - P(A & B)`, which QU3 and QU1 give. Adding those to the two comparisons leaves `0 > 0`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from fractions import Fraction
from math import gcd, lcm
from typing import NamedTuple

from cilogic.elaborate.ledger import MAX_LAWS, Ledger
from cilogic.elaborate.sums import weighted_events
from cilogic.elaborate.tactics import Tactics, Weight
from cilogic.errors import LimitError
from cilogic.logic import algebra
from cilogic.logic.formulas import (
    DEFAULT_AGENT,
    TRUE,
    Comparison,
    Formula,
    Likelihood,
    Term,
    disjunction,
    negation,
    orientation,
    scaled,
    total,
)
from cilogic.provers.linear.cancellation import cancel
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
_LAWS_PER_TERM = 50
_TRIES = 12


class Farkas(NamedTuple):
    """Comparisons, none by `!=`, that no measure satisfies.

    Each is read as `sum = 0`, `sum >= 0` or `sum > 0`. Their weighted sum is at most `-margin` in every world.
    """

    multipliers: dict[Comparison, Fraction]
    margin: Fraction


def write_clause(
    tactics: Tactics,
    events: Events,
    farkas: Farkas,
    known: Mapping[Comparison, int],
    agent: str = DEFAULT_AGENT,
    goal: Formula | None = None,
) -> int:
    """The line which says that some comparison of the conflict fails, other than those on the `known` lines.

    With none known it rests on no premise. If the same sum proves an equation that is the `goal`, it says that.
    """
    multipliers, terms = _whole(farkas)
    laws = _plan(events, terms).write(tactics, agent)
    while len(laws) > _MAX_CITED:
        events.deadline.check()
        laws = [_subtotal(tactics, laws[start : start + _MAX_CITED]) for start in range(0, len(laws), _MAX_CITED)]
    cited = [each for each in multipliers if each in known]
    denied = [each for each in multipliers if each not in known]
    statement = disjunction(map(negation, denied))
    # The sum counts a number as so many P(true), and QU2 makes up the difference.
    unit = -terms.get(TRUE, 0) - sum(value * _of_certainty(each, agent) for each, value in multipliers.items())
    is_lemma = max(map(abs, terms.values()), default=0) <= _MAX_LEMMA_COEFFICIENT
    if len(laws) > (_MAX_UNSTATED_LEMMA if is_lemma else _MAX_UNSTATED) and (cited or len(denied) > 1):
        if TRUE in terms:
            laws.append((-terms[TRUE], tactics.certain(agent)))
            unit += terms[TRUE]
        laws = [_subtotal(tactics, laws)]
    if (
        len(denied) == 1
        and denied[0].relation in ("<", ">")
        and goal == (equation := Comparison(denied[0].left, "=", denied[0].right))
        and not farkas.margin
        and _are_equations(tactics, laws)
        and all(each.relation == "=" for each in cited)
    ):
        statement = equation
        multipliers[denied[0]] *= -1 if denied[0].relation == "<" else 1
    lines: list[tuple[Weight, int]] = [*[(multipliers[each], known[each]) for each in cited], *laws]
    if unit:
        lines.append((unit, tactics.certain(agent)))
    return tactics.add_up(statement, lines, [multipliers[each] for each in denied])


def _whole(farkas: Farkas) -> tuple[dict[Comparison, Fraction], dict[Formula, int]]:
    """The multipliers, scaled so that the sum which is at least 0 in every world has whole coefficients."""
    terms: dict[Formula, Fraction] = defaultdict(Fraction, {TRUE: -farkas.margin})
    for comparison, multiplier in farkas.multipliers.items():
        for event, coefficient in weighted_events(comparison).items():
            terms[event] -= multiplier * coefficient
    scale = Fraction(lcm(*[value.denominator for value in terms.values()]))
    scale /= gcd(*[value.numerator for value in terms.values()]) or 1
    multipliers = {comparison: value * scale for comparison, value in farkas.multipliers.items()}
    return multipliers, {event: int(value * scale) for event, value in terms.items() if value}


def _of_certainty(comparison: Comparison, agent: str) -> int | Fraction:
    """The coefficient of a `P(true)` that the comparison itself mentions."""
    value = algebra.difference(comparison).numerator.get(frozenset([(Likelihood(TRUE, None, agent), 1)]), 0)
    return orientation(comparison) * value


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
    if is_long and not plans and (plan := cancel(events, terms, _LAWS_PER_TERM * len(terms))):
        plans.append(plan)
    if not plans or (shortest == _SHORT_LINES and not is_long):
        from cilogic.provers.linear.branching import branch

        if plan := branch(events, terms):
            plans.append(plan)
    if plans:
        return min(plans, key=Ledger.lines)
    if plan := cancel(events, terms, MAX_LAWS, 1):
        return plan
    raise LimitError("proof-too-large", "the premises are too entangled for a proof that fits in memory")


def _subtotal(tactics: Tactics, laws: list[tuple[int, int]]) -> tuple[int, int]:
    """One weighted line in place of several. It has what is added on the left, and any number last."""
    terms: dict[algebra.Monomial, int] = defaultdict(int)
    for weight, line in laws:
        for monomial, coefficient in algebra.difference(tactics.comparison(line)).numerator.items():
            terms[monomial] += weight * int(coefficient)
    common = gcd(*terms.values()) or 1
    sides: dict[bool, list[Term]] = {True: [], False: []}
    for monomial, value in sorted(terms.items(), key=lambda term: not term[0]):
        if value:
            sides[value > 0].append(scaled(abs(value) // common, *[likelihood for likelihood, _ in monomial]))
    is_equation = _are_equations(tactics, laws)
    statement = Comparison(total(sides[True]), "=" if is_equation else ">=", total(sides[False]))
    return common, tactics.add_up(statement, laws, [-common if is_equation else common])


def _are_equations(tactics: Tactics, laws: list[tuple[int, int]]) -> bool:
    return all(tactics.comparison(line).relation == "=" for _, line in laws)
