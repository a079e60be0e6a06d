"""One end of the range of a polynomial term. Floats guess it, and failing that it is found by bisection.

    inner <= end <= outer;  ask whether `term <= v` for a v between them:  a proof moves outer, and a model inner

For `P(A)*P(~A)` the floats give 0.24999999999, so 1/4 is asked first. It is proved, and `P(A) = 1/2` attains it.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property, reduce
from itertools import islice
from math import ceil

from cilogic.kernel import Proof
from cilogic.kernel.extensions.polynomial import suits_solver
from cilogic.logic import algebra
from cilogic.logic.formulas import FALSE, Comparison, Formula, Or, Term
from cilogic.logic.measure import Measure
from cilogic.logic.variables import Assignment
from cilogic.provers.narrowing import Narrowing
from cilogic.provers.polynomial.cases import Case
from cilogic.provers.polynomial.deciding import completed, decide
from cilogic.provers.polynomial.forms import Form, times
from cilogic.provers.polynomial.numerical import Numerical
from cilogic.provers.polynomial.reals import Reals
from cilogic.provers.polynomial.roots import values_at_roots
from cilogic.provers.polynomial.theory import PolynomialTheory
from cilogic.provers.problem import GaveUp, Problem
from cilogic.solvers.rationals import approximate, combination, near, rational, simplest

_PRECISION = Fraction(1, 10**6)  # to which an end is enclosed if it is not found exactly
_NEAR = Fraction(1, 1000)  # how close a witness should come to an end that is only approached
_GUESS_TOLERANCE = 1e-10
_MAX_GUESSED_DENOMINATOR = 20_000  # every float is that near to some fraction with a larger one
_LARGE = 10  # before a height past this is tried, Z3 is asked whether there is any bound
_FAR = Fraction(1000)  # how far out a witness should be if there is no bound
_UNBOUNDED = 10**6  # a summit past this is no guess
_HOPELESS = 10**30
_CASES, _STARTS, _ROUNDS = 8, 8, 100
_CLIMBING_SECONDS, _LIMIT_SECONDS = 5.0, 3.0


class Bisection(Narrowing):
    """Its numbers are heights: the term's value for an upper end, and minus that for a lower one."""

    def __init__(self, problem: Problem, term: Term, upper: bool) -> None:
        super().__init__(term, upper)
        self._context, self._deadline, self._sign = problem.context, problem.deadline, self.best.sign

    def narrow(self) -> Proof | GaveUp | None:
        start = self._ask(self.undefined, 0.5)
        if isinstance(start, Proof) and start.goal != FALSE and isinstance(absurd := self._ask(FALSE, 0.5), Proof):
            return absurd
        if not isinstance(start, Measure):
            return start
        self._witness(start)
        guesses, tried = self._guesses(), set()
        floor = self._inner  # no height below it is worth asking about
        for _ in range(_ROUNDS):
            floor = max(floor, self._inner)
            outer = None if self.best.value is None else self._sign * self.best.value
            guesses = [each for each in guesses if floor <= each and (outer is None or each < outer)]
            if not guesses and (floor > _HOPELESS if outer is None else outer - floor <= _PRECISION):
                break
            if outer is None and max([floor, *guesses]) > _LARGE and self._is_unbounded:
                self.best = replace(self.best, said_unbounded=True)
                if isinstance(far := self._ask(self._claim(max(floor, _FAR)), 0.1), Measure):
                    self._witness(far)
                break
            self._deadline.check()
            height = guesses.pop(0) if guesses else _between(floor, outer)
            tried.add(height)
            answer = self._ask(self._claim(height), 0.3)
            if isinstance(answer, Proof):
                self.best = self.best.with_proof(answer)
                self._try_for_tightness(height)
                if self.best.tight:
                    break
                if not guesses and self.best.witnessed is not None and self._inner not in tried:
                    guesses = [self._inner]
            else:
                floor = height
                if isinstance(answer, Measure):
                    self._witness(answer)
        return None

    @property
    def _inner(self) -> Fraction:
        """The height of the best model. There is one from the start."""
        return self._sign * (self.best.reach or Fraction(0))

    def _ask(self, goal: Formula, share: float) -> Proof | Measure | GaveUp:
        return decide(Problem(self._context, self._deadline.share(share)), goal)

    def _claim(self, height: Fraction, strict: bool = False) -> Comparison:
        return self.best.claim(self._sign * height, strict)

    def _witness(self, model: Measure) -> None:
        self.best = self.best.with_model(completed(model, *self._context.premises, self.best.term))

    def _cases(self) -> Iterator[tuple[Case, Assignment, Form, Form]]:
        """Some cases in which the term is defined, with its numerator and denominator in their coordinates."""
        ratio, deadline = self.ratio, self._deadline
        theory = PolynomialTheory(self._context, self._context.premises, self.undefined, deadline)
        parts = [ratio.numerator, ratio.denominator, *map(algebra.unknown, ratio.conditions)]
        for found, actual in islice(theory.cases(), _CASES):
            case = Case(found.comparisons, deadline, parts)
            if not case.suits_solver or not suits_solver(self._claim(Fraction(0))):
                return
            numerator, denominator, *conditions = map(case.coordinates.form, parts)
            yield case, actual, combination((self._sign, numerator)), reduce(times, conditions, denominator)

    def _guesses(self) -> list[Fraction]:
        """Climb from random points. The highest summit gives a witness and the values to try first."""
        deadline, summits = self._deadline.share(0.25, _CLIMBING_SECONDS), []
        for case, actual, numerator, denominator in self._cases():
            search = Numerical(case)
            for start in search.starts(_STARTS, deadline) if case.coordinates.basis else ():
                if summit := search.summit(numerator, denominator, start):
                    summits.append((*summit, search, actual))
        corners = sorted({self._sign * value for value in values_at_roots(self.best.term, self._context.premises)})
        if not summits:
            return [self._inner, *corners]
        height, point, search, actual = max(summits, key=lambda summit: summit[0])
        if model := search.exact(point, (1e-7,), actual, self._deadline.share(0.2)):
            self._witness(model)
        if height > _UNBOUNDED:
            return []
        guess, above = near(height, _GUESS_TOLERANCE), ceil(Fraction(height) / _PRECISION) * _PRECISION
        guesses = [corner for corner in corners if abs(corner - Fraction(height)) <= _PRECISION]
        guesses += [guess] if guess.denominator <= _MAX_GUESSED_DENOMINATOR else []
        if self.best.witnessed is not None and approximate(self._inner) > height - _GUESS_TOLERANCE:
            guesses.append(self._inner)
        return list(dict.fromkeys([*guesses, above, above - _PRECISION]))

    @cached_property
    def _is_unbounded(self) -> bool:
        """Whether models give the term arbitrarily extreme values."""
        deadline = self._deadline.share(0.2, _LIMIT_SECONDS)
        return any(Reals(case).exceeds_all(top, bottom, deadline.share(0.5)) for case, _, top, bottom in self._cases())

    def _try_for_tightness(self, height: Fraction) -> None:
        """Look for a model with the proved value. Failing that ask Z3 if it is approached, and try the strict claim."""
        if self.best.attained:
            return
        missed = Comparison(self.best.term, "!=", self._claim(height).right)
        answer = self._ask(missed if self.undefined == FALSE else Or(self.undefined, missed), 0.2)
        if isinstance(answer, Measure):
            self._witness(answer)
            return
        deadline = self._deadline.share(0.2, _LIMIT_SECONDS)
        if any(
            Reals(case).approaches(combination((1, top), (-rational(height), bottom)), bottom, deadline.share(0.5))
            for case, _, top, bottom in self._cases()
        ):
            self.best = replace(self.best, said_to_approach=self.best.value)
            if isinstance(strict := self._ask(self._claim(height, strict=True), 0.3), Proof):
                self.best = self.best.with_proof(strict)
            if isinstance(close := self._ask(self._claim(height - _NEAR), 0.1), Measure):
                self._witness(close)


def _between(low: Fraction, high: Fraction | None) -> Fraction:
    """A simple fraction well inside the gap."""
    if high is None:
        return Fraction(10 * ceil(low) if low > 1 else low // 1 + 1)
    low, high = low + (high - low) / 8, high - (high - low) / 8
    for power in range(30, 0, -1) if high - low > 1 else ():
        if (rounded := ceil(low / 10**power) * 10**power) <= high:  # a large end is likely to be a round number
            return Fraction(rounded)
    return simplest(low, high)
