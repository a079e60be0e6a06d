"""One end of a term's range: find an extreme network, then prove that no other is beyond it.

    N/D >= v  in every network   exactly when   N - v·D >= 0  in every network, which is a linear claim

For `P(A | C)`, a local search finds v = 58/121. The plan for `P(A & C) - v*P(C) >= 0` gives a proof, or a lower v.
"""

from __future__ import annotations

from contextlib import suppress
from math import floor

from cilogic.errors import LimitError
from cilogic.kernel import Proof
from cilogic.logic import algebra
from cilogic.logic.formulas import Term
from cilogic.provers.credal.case_splits import CasePlan
from cilogic.provers.credal.deciding import decide
from cilogic.provers.credal.forms import Form, form_of, normalised
from cilogic.provers.credal.interval_question import IntervalQuestion
from cilogic.provers.credal.points import Point
from cilogic.provers.credal.relaxation import WIDEST
from cilogic.provers.narrowing import Narrowing
from cilogic.provers.problem import NOT_MINE, GaveUp
from cilogic.solvers.rationals import Exact, Rational, combination, fraction

_SAFE_SHARE = 0.3  # of the time left; before a proof that may take more, an outer bound is proved to fall back on
_NARROWINGS = 3  # of an outer bound, by case splits, before it is proved anew
_FIRST_SHARE, _LAST_SHARE = 0.02, 0.3  # of the time left, for one of these
_UNSPENT = 0.35  # of the time, which is left for checking
_BISECTIONS = 30


class CredalNarrowing(Narrowing):
    """An upper end is the lower end of minus the term."""

    def __init__(self, question: IntervalQuestion, term: Term, upper: bool) -> None:
        super().__init__(term, upper)
        self._question, self._sign = question, -self.best.sign
        self._numerator = combination((self._sign, form_of(question.network, self.ratio.numerator)))
        unit = algebra.unknown(self.ratio.conditions[0]) if self.ratio.conditions else algebra.constant(1)
        self._denominator = form_of(question.network, unit)

    def narrow(self) -> Proof | GaveUp | None:
        try:
            found = self._question.lowest(self._numerator, self._denominator)
        except LimitError:  # Too wide to evaluate, but a relaxation can forget variables.
            self._prove(self._outer(Rational(max(self._sign, 0))), CasePlan())
            self._witness(self._question.point())
            return None
        if found is None:
            answer = decide(self._question, self.undefined)
            return answer if isinstance(answer, Proof) else NOT_MINE
        self._witness(found[1])
        self._roughly(found[0])
        inner, plan = self._tightest(found)
        if plan is None or plan.terms > self._question.budget(_SAFE_SHARE):
            self._prove(outer := self._outer(inner), CasePlan())
        if plan is None:
            self._move_inwards(outer, inner)
        else:
            self._prove(inner, plan)
        return None

    def _tightest(self, found: tuple[Exact, Point]) -> tuple[Exact, CasePlan | None]:
        """The least value found, and unless the budget ran out, the plan to prove that none is less."""
        with suppress(LimitError):
            while not isinstance(outcome := self._question.plan(self._claim(found[0])), CasePlan):
                found = self._question.lowest(self._numerator, self._denominator, outcome) or found
                self._witness(found[1])
            return found[0], outcome
        return found[0], None

    def _roughly(self, inner: Exact) -> None:
        """In a wide network even a proof without cases is long, so start with a much shorter one."""
        relaxation = self._question.relaxation
        relaxation.cost(normalised(self._claim(inner))[1])
        if relaxation.has_forgotten:
            relaxation.set_width(WIDEST // 8)
            with suppress(LimitError):
                self._prove(self._outer(inner), CasePlan())
            relaxation.set_width(WIDEST)

    def _claim(self, value: Exact) -> Form:
        return combination((1, self._numerator), (-value, self._denominator))

    def _witness(self, point: Point) -> None:
        if model := self._question.model(point):
            self.best = self.best.with_model(model)

    def _prove(self, value: Exact, plan: CasePlan) -> None:
        bound = fraction(self._sign * value)
        if self.best.is_improved_by(bound):
            self.best = self.best.with_proof(self._question.proof(self.best.claim(bound), self._claim(value), plan))

    def _outer(self, inner: Exact) -> Exact:
        """A short number near the best that needs no case split."""
        relaxation = self._question.relaxation

        def is_easy(value: Exact) -> bool:
            return relaxation.cost(normalised(self._claim(value))[1]) is not None

        if not self.ratio.conditions:
            return relaxation.lowest(self._numerator)
        starts = (Rational(floor(fraction(inner))) + 1 - 2**power for power in range(_BISECTIONS))
        if (low := next(filter(is_easy, starts), None)) is None:
            raise LimitError("too-many-atoms", "the interval network is too wide for an outer bound")
        high = inner
        for _ in range(_BISECTIONS):
            if 30 * (high - low) <= inner - low:
                break
            low, high = (middle, high) if is_easy(middle := _middle(low, high)) else (low, middle)
        return low

    def _move_inwards(self, outer: Exact, inner: Exact) -> None:
        """Move the outer bound inwards with ever more cases, until most of the time is spent."""
        deadline, share, hard = self._question.problem.deadline, _FIRST_SHARE, inner
        for _ in range(_BISECTIONS):
            if deadline.remaining < _UNSPENT * deadline.seconds:
                break
            if share < _LAST_SHARE:  # what was too hard may be no longer
                share, hard = 2 * share, inner
            best = None
            for _ in range(_NARROWINGS):
                middle, plan = _middle(outer, hard), None
                with suppress(LimitError):
                    plan = self._question.plan(self._claim(middle), share)
                if isinstance(plan, CasePlan):
                    outer, best = middle, plan
                else:
                    hard = middle
            if best:
                self._prove(outer, best)


def _middle(low: Exact, high: Exact) -> Exact:
    """A short decimal near the middle."""
    unit = Rational(1)
    while 0 < high - low < 5 * unit:
        unit /= 10
    return floor((low + high) / (2 * unit)) * unit
