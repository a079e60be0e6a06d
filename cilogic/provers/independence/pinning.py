"""Models of likelihoods and independence together, found by linear programs alone.

Once each `P(x | z)` is pinned to a number, `I(X, Y | Z)` and its negation both follow from linear formulas:
the statement from `P(x | y & z) = c` for every y, and its negation from `P(x | z) <= c < P(x | y & z)` for some y.
If a first model has P(A) = 0.3 and breaks `I(A, B)`, the next must have `P(A | B) = 0.3` and `P(A | ~B) = 0.3`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from random import Random
from typing import TypeAlias

from cilogic.errors import LimitError
from cilogic.logic.assignments import count_assignments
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
from cilogic.provers.independence.lemmas import atoms, likelihood
from cilogic.provers.independence.small_models import NONE_FOUND
from cilogic.provers.independence.triples import Triple
from cilogic.provers.linear.part import LinearPart
from cilogic.provers.models import Model
from cilogic.provers.problem import GaveUp, Problem
from cilogic.solvers.boolean import polarities

Solve: TypeAlias = Callable[[list[Formula]], Model | None]  # the linear part, with these pins

_ATTEMPTS = 6
_FIRST_SHUFFLED = 2  # from this attempt on, the statements are pinned in a random order
_FIRST_GUESSED = 4  # and from this one, random numbers are tried before the model's own
_MAX_PINS = 512  # for one statement


def decide(problem: Problem, goal: Formula, attempts: int = _ATTEMPTS) -> Model | GaveUp:
    """A model of the premises in which the goal is false."""
    linear_part = LinearPart(problem)

    def solve(pins: list[Formula]) -> Measure | None:
        answer = linear_part.decide(goal, None, *pins)
        return answer if isinstance(answer, Measure) else None

    return next(_models(problem, [Not(goal)], solve([]), solve, attempts), NONE_FOUND)


def bound(problem: Problem, term: Term, upper: bool, attempts: int = _ATTEMPTS) -> Bound:
    """A model in which the term is as large, or as small, as could be found."""
    linear_part, best = LinearPart(problem), Bound(term, upper)

    def solve(pins: list[Formula]) -> Model | None:
        end = linear_part.bound(term, upper, None, *pins)
        return end.model if isinstance(end, Bound) else None

    start = solve([])
    try:
        for model in _models(problem, [], start, solve, attempts):
            best = best.with_model(model)
            if start and best.witnessed == models.value(start, term):  # no pin can improve on that
                break
    except LimitError:
        if best.is_empty:
            raise
    return best


def _models(problem: Problem, more: list[Formula], start: Model | None, solve: Solve, attempts: int) -> Iterator[Model]:
    """Pin one statement after another that the latest model gets wrong."""
    if start is None:
        return
    required = [*more, *problem.context.premises]
    statements = [(part, truth) for part, truth in polarities(required) if isinstance(part, Independence)]
    for attempt in range(attempts):
        random, pending, model = Random(attempt), list(statements), start
        pins: list[Formula] = []
        if attempt >= _FIRST_SHUFFLED:
            random.shuffle(pending)
        while not models.satisfies(model, required):
            problem.deadline.check()
            wrong = next((each for each in pending if models.holds(model, each[0]) != each[1]), None)
            if wrong is None:
                break
            pending.remove(wrong)
            tried = ((pin, solve([*pins, pin])) for pin in _pins(*wrong, model, attempt, random))
            if (pinned := next(((pin, found) for pin, found in tried if found), None)) is None:
                break
            pins.append(pinned[0])
            model = pinned[1]
        else:
            yield model


def _pins(statement: Independence, truth: bool, model: Model, attempt: int, random: Random) -> Iterator[Formula]:
    """Formulas under which the statement has this truth value wherever the linear prover, blind to it, says so."""
    triple = Triple.of(statement)
    if triple.is_trivial:
        yield statement
        return
    ways = [triple.formula, triple.swapped.formula]
    if attempt % 2:
        ways.reverse()
    if (
        count_assignments(ways[0].left) * count_assignments(ways[0].right) * count_assignments(ways[0].given)
        > _MAX_PINS
    ):
        return
    for guess in (True, False) if attempt >= _FIRST_GUESSED else (False, True):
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
