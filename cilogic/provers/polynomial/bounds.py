"""One end of a term's range. Floats guess it; proofs push the outer value in, and models the inner value out."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, reduce
from itertools import islice
from math import ceil
from typing import Any

from cilogic.errors import LimitError
from cilogic.kernel import Proof
from cilogic.kernel.extensions.polynomial import suits_solver
from cilogic.logic import algebra
from cilogic.logic.formulas import FALSE, MIRRORED, ZERO, Comparison, Formula, Relation, Term, disjunction, number
from cilogic.logic.measure import Measure
from cilogic.provers.bound import Bound
from cilogic.provers.polynomial.cases import Case
from cilogic.provers.polynomial.deciding import completed, premises_of, settle
from cilogic.provers.polynomial.engine import Engine
from cilogic.provers.polynomial.forms import Form, times
from cilogic.provers.polynomial.numerical import Numerical
from cilogic.provers.polynomial.reals import Reals
from cilogic.provers.problem import GaveUp, Problem
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.rationals import approximate, combination, near, rational, simplest

_PRECISION = Fraction(1, 10**6)  # to which an end is enclosed if it is not found exactly
_NEAR = Fraction(1, 1000)  # how close a witness should come to an end that is only approached
_GUESS_TOLERANCE = 1e-10
_MAX_GUESSED_DENOMINATOR = 20_000  # every float is that near to some fraction with a larger one
_UNBOUNDED = 10**6  # past this, Z3 is asked whether there is any bound
_HOPELESS = 10**30
_CASES, _STARTS, _ROUNDS = 8, 8, 100
_CLIMBING_SECONDS, _LIMIT_SECONDS = 5.0, 3.0


class Bounder:
    """Inside, the term is negated for a lower end, so that larger is always more extreme."""

    def __init__(self, problem: Problem, term: Term, upper: bool) -> None:
        self._context, self._deadline, self._term = problem.context, problem.deadline, term
        self._sign = 1 if upper else -1
        self._ratio = ratio = algebra.ratio(term)
        zeros = [*ratio.conditions, *map(algebra.term_of, ratio.divisors)]
        self._undefined = [Comparison(each, "=", ZERO) for each in dict.fromkeys(zeros)]
        self._inner: Fraction | None = None  # some model reaches it
        self.best = Bound(term, upper)

    def run(self) -> Bound | Proof | GaveUp:
        start = self._ask(disjunction(self._undefined), 0.5)
        if isinstance(start, Proof) and self._undefined and isinstance(absurd := self._ask(FALSE, 0.5), Proof):
            return absurd
        if not isinstance(start, Measure):
            return start
        self._witness(start)
        guesses, doubtful, tried = self._guesses(), None, set()
        for _ in range(_ROUNDS):
            floor = max(each for each in (self._inner, doubtful) if each is not None)
            outer = None if self.best.value is None else self._sign * self.best.value
            guesses = [each for each in guesses if floor <= each and (outer is None or each < outer)]
            if not guesses and (floor > _HOPELESS if outer is None else outer - floor <= _PRECISION):
                break
            if not guesses and outer is None and floor > _UNBOUNDED and self._is_unbounded:
                return replace(self.best, said_unbounded=True)
            self._deadline.check()
            value = guesses.pop(0) if guesses else _between(floor, outer)
            tried.add(value)
            answer = self._ask(self._claim("<=", value), 0.3)
            if isinstance(answer, Measure):
                self._witness(answer, value)
            elif isinstance(answer, GaveUp):
                doubtful = value
            else:
                self.best = self.best.with_proof(answer)
                if self._is_tight(value):
                    return replace(self.best, said_to_approach=self.best.value)
                if not guesses and self.best.witnessed is not None and self._inner not in tried:
                    guesses = [self._sign * self.best.witnessed]
        return self.best

    def _ask(self, goal: Formula, share: float) -> Proof | Measure | GaveUp:
        try:
            return settle(self._context, goal, self._deadline.share(share))
        except LimitError as error:
            return GaveUp.at(error)

    def _claim(self, relation: Relation, value: Fraction) -> Comparison:
        relation = relation if self._sign > 0 else MIRRORED[relation]
        return Comparison(self._term, relation, number(self._sign * value))

    def _witness(self, model: Measure, beyond: Fraction | None = None) -> None:
        model = completed(model, [*premises_of(self._context), self._claim("=", Fraction(0))])
        self.best = self.best.with_model(model)
        reached = None if self.best.reach is None else self._sign * self.best.reach
        self._inner = max((each for each in (self._inner, reached, beyond) if each is not None), default=None)

    def _cases(self) -> Iterator[tuple[Case, Any, Form, Form]]:
        """Some cases in which the term is defined, with its numerator and denominator in their coordinates."""
        ratio, deadline = self._ratio, self._deadline
        engine = Engine(self._context, premises_of(self._context), disjunction(self._undefined), deadline)
        parts = [ratio.numerator, ratio.denominator, *map(algebra.unknown, ratio.conditions)]
        for found, actual in islice(engine.cases(), _CASES):
            case = Case(found.comparisons, deadline, parts)
            if not case.suits_solver or not suits_solver(self._claim("=", Fraction(0))):
                return
            numerator, denominator, *conditions = map(case.coordinates.form, parts)
            yield case, actual, combination((self._sign, numerator)), reduce(times, conditions, denominator)

    def _guesses(self) -> list[Fraction]:
        """Climb from random points. The highest summit gives a witness and the values to try first."""
        deadline, summits = Deadline(min(_CLIMBING_SECONDS, self._deadline.remaining / 4)), []
        for case, actual, numerator, denominator in self._cases():
            search = Numerical(case)
            for start in search.starts(_STARTS, deadline) if case.coordinates.basis else ():
                if summit := search.summit(numerator, denominator, start):
                    summits.append((*summit, search, actual))
        if not summits or self._inner is None:
            return [] if self._inner is None else [self._inner]
        height, point, search, actual = max(summits, key=lambda summit: summit[0])
        if model := search.exact(point, (1e-7,), actual, self._deadline.share(0.2)):
            self._witness(model)
        if height > _UNBOUNDED:
            return []
        guess, above = near(height, _GUESS_TOLERANCE), ceil(Fraction(height) / _PRECISION) * _PRECISION
        guesses = [guess] if guess.denominator <= _MAX_GUESSED_DENOMINATOR else []
        if self.best.witnessed is not None and approximate(self._inner) > height - _GUESS_TOLERANCE:
            guesses.append(self._inner)
        return list(dict.fromkeys([*guesses, above, above - _PRECISION]))

    @cached_property
    def _is_unbounded(self) -> bool:
        """Whether models give the term arbitrarily extreme values."""
        deadline = Deadline(min(_LIMIT_SECONDS, self._deadline.remaining / 5))
        return any(Reals(case).exceeds_all(top, bottom, deadline.share(0.5)) for case, _, top, bottom in self._cases())

    def _is_tight(self, value: Fraction) -> bool:
        """Whether a proved value is attained or approached. If it is never attained, try for the strict claim."""
        if self.best.witnessed == self.best.value:
            return True
        answer = self._ask(disjunction([*self._undefined, self._claim("!=", value)]), 0.2)
        if isinstance(answer, Measure):
            self._witness(answer)
            return self.best.witnessed == self.best.value
        deadline = Deadline(min(_LIMIT_SECONDS, self._deadline.remaining / 5))
        if not any(
            Reals(case).approaches(combination((1, top), (-rational(value), bottom)), bottom, deadline.share(0.5))
            for case, _, top, bottom in self._cases()
        ):
            return False
        if isinstance(strict := self._ask(self._claim("<", value), 0.3), Proof):
            self.best = self.best.with_proof(strict)
        if isinstance(close := self._ask(self._claim("<=", value - _NEAR), 0.1), Measure):
            self._witness(close)
        return True


def _between(low: Fraction, high: Fraction | None) -> Fraction:
    """A simple fraction well inside the gap."""
    if high is None:
        return Fraction(10 * ceil(low) if low > 1 else low // 1 + 1)
    low, high = low + (high - low) / 8, high - (high - low) / 8
    for power in range(30, 0, -1) if high - low > 1 else ():
        if (rounded := ceil(low / 10**power) * 10**power) <= high:  # a large end is likely to be a round number
            return Fraction(rounded)
    return simplest(low, high)
