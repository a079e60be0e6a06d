"""Models of likelihoods and independence together, found by linear programs alone.

Once each `P(x | z)` is pinned to a number, `I(X, Y | Z)` and its negation both follow from linear formulas.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from random import Random

from cilogic.errors import LimitError
from cilogic.logic.formulas import (
    And,
    Comparison,
    Formula,
    Independence,
    Not,
    Or,
    Term,
    conjunction,
    disjunction,
    number,
)
from cilogic.logic.measure import Measure
from cilogic.provers import models
from cilogic.provers.bound import Bound
from cilogic.provers.independence.lemmas import atoms, count_atoms, likelihood, polarities
from cilogic.provers.independence.small_models import NONE_FOUND
from cilogic.provers.independence.triples import Triple
from cilogic.provers.linear.part import Relaxation
from cilogic.provers.problem import NOT_MINE, GaveUp, Problem

_ATTEMPTS = 6
_MAX_PINS = 512  # for one statement


def decide(problem: Problem, goal: Formula, attempts: int = _ATTEMPTS) -> Measure | GaveUp:
    """A model of the premises in which the goal is false."""
    relaxation = Relaxation(problem)

    def solve(pins: list[Formula]) -> Measure | None:
        answer = relaxation.decide(goal, None, *pins)
        return answer if isinstance(answer, Measure) else None

    return next(_models(problem, [Not(goal)], solve([]), solve, attempts), NONE_FOUND)


def bound(problem: Problem, term: Term, upper: bool, attempts: int = _ATTEMPTS) -> Bound | GaveUp:
    """A model in which the term is as large, or as small, as could be found."""
    relaxation = Relaxation(problem)

    def solve(pins: list[Formula]) -> Measure | None:
        end = relaxation.bound(term, upper, None, *pins)
        return end.model if isinstance(end, Bound) else None

    found: dict[Fraction, Measure] = {}
    start = solve([])
    try:
        for model in _models(problem, [], start, solve, attempts):
            found.setdefault(models.value(model, term), model)
            if start and models.value(start, term) in found:
                break
    except LimitError:
        if not found:
            raise
    if not found:
        return NOT_MINE
    best = max(found) if upper else min(found)
    return Bound(term, upper, model=found[best])


def _models(
    problem: Problem,
    more: list[Formula],
    start: Measure | None,
    solve: Callable[[list[Formula]], Measure | None],
    attempts: int,
) -> Iterator[Measure]:
    """Pin one statement after another that the latest model gets wrong."""
    required = [*more, *problem.context.premises]
    statements = [(part, truth) for part, truth in polarities(required) if isinstance(part, Independence)]
    for attempt in range(attempts if start else 0):
        random, pending, model = Random(attempt), list(statements), start
        pins: list[Formula] = []
        if attempt > 1:
            random.shuffle(pending)
        while model and not models.satisfies(model, required):
            problem.deadline.check()
            wrong = next((each for each in pending if models.holds(model, each[0]) != each[1]), None)
            if wrong is None:
                break
            pending.remove(wrong)
            for pin in _pins(*wrong, model, attempt, random):
                if model := solve([*pins, pin]):
                    pins.append(pin)
                    break
            else:
                break
        else:
            if model:
                yield model


def _pins(statement: Independence, truth: bool, model: Measure, attempt: int, random: Random) -> Iterator[Formula]:
    """Formulas under which the statement has this truth value wherever the linear prover, blind to it, says so."""
    triple = Triple.of(statement)
    if triple.is_trivial:
        yield statement
        return
    ways = [way.formula for way in (triple, triple.swapped)][:: -1 if attempt % 2 else 1]
    if count_atoms(ways[0].left) * count_atoms(ways[0].right) * count_atoms(ways[0].given) > _MAX_PINS:
        return
    for guess in (attempt > 3, attempt <= 3):
        for way in ways:
            parts: list[Formula] = []
            xs, ys = atoms(way.left), atoms(way.right)
            for z in atoms(way.given):
                shares = [models.value(model, likelihood(x, z)) for x in xs]
                if guess or None in shares:
                    weights = [random.randint(1, 1 + attempt) for _ in xs]
                    shares = [Fraction(weight, sum(weights)) for weight in weights]
                for x, share in zip(xs, map(number, shares), strict=True):
                    if truth:
                        parts += [Comparison(likelihood(x, (*z, *y)), "=", share) for y in ys]
                    else:
                        differs = disjunction(Comparison(likelihood(x, (*z, *y)), ">", share) for y in ys)
                        parts.append(And(Comparison(likelihood(x, z), "<=", share), differs))
            yield Or(Not(statement), conjunction(parts)) if truth else Or(statement, disjunction(parts))
