"""One end of a linear term's range under independences, by cases on their conditionals.

`summits` finds a model, and `boxes` plans cases in none of which the term goes further. Each case is then a conflict
for the linear prover, found exactly among the few inequalities that the plan names.

If a box stays open, a better model is looked for in it. Failing that, the bound is proved as far as it has come, and
more boxes are allowed.
"""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from math import ceil

from cilogic.elaborate.premises import stated
from cilogic.kernel import Proof
from cilogic.logic.formulas import WEAK, Comparison, Not, Term, negation
from cilogic.logic.traversal import variables_of
from cilogic.provers import models
from cilogic.provers.linear.certificates import Farkas
from cilogic.provers.linear.deciding import LinearSearch
from cilogic.provers.linear.theory import LinearConflict
from cilogic.provers.narrowing import Narrowing
from cilogic.provers.polynomial.boxes import NOISE, Boxes, Leaf
from cilogic.provers.polynomial.products import Corner, Factoring, never
from cilogic.provers.polynomial.rows import Rows
from cilogic.provers.polynomial.summits import improved
from cilogic.provers.problem import Problem
from cilogic.provers.refute import Refutation
from cilogic.solvers.rationals import approximate, near

_PRECISION = 1e-6  # to which an end is enclosed if it is not found exactly
_BELOW = 0.01  # the least conceivable height. With no model that is the aim, since there may be none
_MAX_GUESSED_DENOMINATOR = 5000
_FEW_WORLDS = 16  # on which Z3 may find an irrational model, or see that an end is approached


class Splitting(Narrowing):
    """Its floats are heights: the term's value for an upper end, and minus that for a lower one."""

    def __init__(
        self, problem: Problem, term: Term, upper: bool, factorings: list[Factoring], wanted: Fraction | None = None
    ) -> None:
        """With a `wanted` bound, it ends once that is proved or a model passes it."""
        super().__init__(term, upper)
        self._problem, self._wanted, facts = problem, wanted, stated(problem.context.premises)
        self._premises = [each for each in facts if isinstance(each, Comparison) and each.relation != "!="]
        self._rows = Rows(term, upper, self._premises, variables_of(term, *facts), problem.deadline)
        self._boxes = Boxes(self._rows, factorings)

    def narrow(self) -> None:
        if not self._rows.suit_floats:
            return
        self.best = improved(self.best, self._problem, self._rows)
        while not self._passes_wanted and self._meets_better_model():
            pass
        is_closed = all(each.relation in WEAK for each in self._premises)
        value, reached = self.best.value, self.best.witnessed
        if value is not None and reached is not None and abs(value - reached) <= _PRECISION:
            self.best = replace(self.best, final=is_closed and self._rows.size > _FEW_WORLDS)

    @property
    def _passes_wanted(self) -> bool:
        reached = self.best.witnessed
        return self._wanted is not None and reached is not None and self.best.sign * (reached - self._wanted) > 0

    def _meets_better_model(self) -> bool:
        """Cut boxes around the present model and prove what they give, until one holds a much better model."""
        model, aim = self.best.model, self.best.witnessed if self._wanted is None else self._wanted
        target = self._rows.gain.min() - _BELOW if aim is None else approximate(self.best.sign * aim)
        summit = [models.value(model, term) if model else None for term in self._boxes.terms]
        for leaves in self._boxes.covers(target, summit, self._problem.deadline):
            excess = leaves[-1].excess
            if excess > NOISE and self._finds_better_model(leaves, by=excess / 100):
                return True
            for value in self._values(aim, target, excess):
                if self.best.is_improved_by(value) and (proof := self._prove(self.best.claim(value), leaves)):
                    self.best = self.best.with_proof(proof)
            if excess < _PRECISION / 2:
                break
        return False

    def _finds_better_model(self, leaves: list[Leaf], by: float) -> bool:
        before, starts = self.best.reach, [leaf.masses for leaf in leaves[-2:] if leaf.excess > NOISE]
        self.best = improved(self.best, self._problem, self._rows, starts)
        return self.best.reach is not None and (before is None or abs(self.best.reach - before) > by)

    def _values(self, aim: Fraction | None, target: float, excess: float) -> list[Fraction]:
        """What the boxes may prove, the best first. The last, a short decimal, leaves room for the errors of floats."""
        values = [aim] if aim is not None and excess <= NOISE else []
        if self._wanted is None:
            height = target + excess
            guess = near(height, NOISE)
            values += [self.best.sign * guess] if guess.denominator <= _MAX_GUESSED_DENOMINATOR else []
            decimals = [Fraction(ceil((height + NOISE) * 10**digits), 10**digits) for digits in range(8)]
            limit = target + max(1.05 * excess, _PRECISION)
            values.append(self.best.sign * next((each for each in decimals if each <= limit), decimals[-1]))
        return list(dict.fromkeys(values))

    def _prove(self, claim: Comparison, leaves: list[Leaf]) -> Proof | None:
        """None if floats misled the plan."""
        corners = list(dict.fromkeys(each for leaf in leaves for each in leaf.reasons if isinstance(each, Corner)))
        lemmas = {corner.lemma: corner.justify for corner in corners}
        search = LinearSearch(self._problem, self._problem.context.premises, lemmas)

        def learn(*comparisons: Comparison) -> bool:
            """Whether they conflict."""
            if isinstance(farkas := search.theory.solve(comparisons), Farkas):
                search.refuter.learn(LinearConflict(search.theory.events, farkas))
            return isinstance(farkas, Farkas)

        cases = [[each.comparison if isinstance(each, Corner) else each for each in leaf.reasons] for leaf in leaves]
        if not all(learn(*case, negation(claim)) for case in dict.fromkeys(map(tuple, reversed(cases)))):
            return None
        # A corner also holds where its condition is impossible.
        for corner in corners:
            if corner.factoring.z:
                learn(never(corner.factoring.z), negation(corner.comparison))
        # A limit follows from the premises, or else it is one side of a cut.
        for limit in dict.fromkeys(limit for corner in corners for limit in (corner.first, corner.second)):
            if not learn(beyond := negation(limit.comparison), *self._premises):
                learn(beyond, negation(limit._replace(upper=not limit.upper).comparison))
        found = search.refuter.branch([Not(claim), *search.facts])
        return search.prove(claim, found) if isinstance(found, Refutation) else None
