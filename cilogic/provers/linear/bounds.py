"""One end of the range of a linear term."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction

from cilogic.logic.formulas import TRUE, Formula, Term, negation
from cilogic.provers.linear.certificates import Farkas
from cilogic.provers.linear.deciding import LinearSearch
from cilogic.provers.linear.theory import LinearConflict, WeightedLiterals
from cilogic.provers.models import Model
from cilogic.provers.narrowing import Climbing
from cilogic.solvers.boolean import comparisons_in


class LinearClimbing(Climbing[WeightedLiterals]):
    """The term is a ratio of two sums, and the theory finds its least value. For an upper end it is negated."""

    def __init__(self, search: LinearSearch, term: Term, upper: bool, polish: bool = True) -> None:
        super().__init__(search, term, upper)
        self._search, self._theory, self._polish = search, search.theory, polish
        self._aim = self.best.claim(Fraction(0))  # its row is the numerator
        self._optimum: WeightedLiterals | None = None  # a model with the latest extreme value

    def extreme(self, branch: WeightedLiterals) -> Fraction:
        theory, comparisons = self._theory, comparisons_in(branch.literals)
        self._witness(branch)
        denominator = {theory.events.of(self.ratio.conditions[0].event if self.ratio.conditions else TRUE): 1}
        weights, least, dual = theory.lowest(comparisons, theory.terms(self._aim), denominator)
        value = -self.best.sign * least
        # The dual already refutes any value beyond this one, which saves the search a linear program.
        multipliers = {each: multiplier for each, multiplier in zip(comparisons, dual, strict=True) if multiplier}
        beyond = negation(self.best.claim(value))
        multipliers[beyond] = multipliers.get(beyond, 0) + Fraction(1)
        self._search.refuter.learn(LinearConflict(theory.events, theory.minimal(Farkas(multipliers, Fraction(0)))))
        self._optimum = None
        if weights and all(theory.satisfies(weights, each) for each in comparisons if each.relation in ("<", ">")):
            self._optimum = WeightedLiterals(branch.literals, weights)
            self._witness(self._optimum)
        return value

    def attaining(self, *formulas: Formula) -> Model | None:
        if not self._polish:
            return self.best.model
        if self._optimum and not self._theory.is_small:
            return self._search.polished(self._optimum, *formulas)
        return self._search.model(*formulas)  # a small problem is solved anew, for a plainer model

    def _witness(self, found: WeightedLiterals) -> None:
        self.best = replace(self.best, model=self._search.measure(found, self._aim))
