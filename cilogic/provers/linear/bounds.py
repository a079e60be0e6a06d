"""One end of the range of a linear term, with weaker bounds to fall back on if the search is cut short."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from fractions import Fraction

from cilogic.kernel import Proof
from cilogic.logic.formulas import TRUE, Formula, Term
from cilogic.logic.measure import Measure
from cilogic.provers.linear.certificates import Farkas, negation
from cilogic.provers.linear.deciding import LinearSearch
from cilogic.provers.linear.nearby import nearby_search
from cilogic.provers.linear.theory import Found, LinearConflict
from cilogic.provers.narrowing import Climbing
from cilogic.provers.problem import EXHAUSTED
from cilogic.provers.refute import Refutation
from cilogic.solvers.boolean import comparisons_in
from cilogic.solvers.deadline import Deadline

_TRIVIAL_SECONDS = 1.0  # for the bound that needs no premise, however little time is left


class LinearClimbing(Climbing[Found]):
    """The term is a ratio of two sums, and the theory finds its least value. For an upper end it is negated."""

    def __init__(self, search: LinearSearch, term: Term, upper: bool) -> None:
        super().__init__(search, term, upper)
        self._search, self._theory = search, search.theory
        self._aim = self.best.claim(Fraction(0))  # its row is the numerator
        self._condition = self.ratio.conditions[0].event if self.ratio.conditions else TRUE
        self._optimum: Found | None = None  # a model with the latest extreme value

    def narrow(self) -> Proof | None:
        problem, term, upper = self._search.problem, self.best.term, self.best.upper
        if near := nearby_search(problem, term):
            with suppress(*EXHAUSTED):
                self.best = replace(self.best, proof=LinearClimbing(near, term, upper).outer_proof())
        try:
            return super().narrow()
        except EXHAUSTED:
            if self.best.proof is None:
                bare = LinearSearch(replace(problem, deadline=Deadline(_TRIVIAL_SECONDS)), ())
                self.best = self.best.with_proof(LinearClimbing(bare, term, upper).trivial_proof())
            raise

    def outer_proof(self) -> Proof | None:
        """Of the weak claim, with no care for models. None if the term has no value."""
        if isinstance(found := self.start(), Refutation):
            return None
        value, refutation = self.climb(found)
        return self.search.prove(self.best.claim(value), refutation)

    def trivial_proof(self) -> Proof:
        """Each likelihood lies between 0 and 1."""
        terms = dict(self._theory.terms(self._aim))
        constant = terms.pop(self._theory.events.of(self._condition), 0)
        least = Fraction(constant + sum(min(0, coefficient) for coefficient in terms.values()))
        claim = self.best.claim(-self.best.sign * least)
        self._learn(Farkas({negation(claim): Fraction(1)}, Fraction(0)))
        return self.proof_of(claim)

    def extreme(self, branch: Found) -> Fraction:
        theory, comparisons = self._theory, comparisons_in(branch.literals)
        self._witness(branch)
        denominator = {theory.events.of(self._condition): 1}
        weights, least, dual = theory.lowest(comparisons, theory.terms(self._aim), denominator)
        value = -self.best.sign * least
        # The dual already refutes any value beyond this one, which saves the search a linear program.
        multipliers = {each: multiplier for each, multiplier in zip(comparisons, dual, strict=True) if multiplier}
        beyond = negation(self.best.claim(value))
        multipliers[beyond] = multipliers.get(beyond, 0) + Fraction(1)
        self._learn(theory.minimal(Farkas(multipliers, Fraction(0))))
        self._optimum = None
        if weights and all(theory.satisfies(weights, each) for each in comparisons if each.relation in ("<", ">")):
            self._optimum = Found(branch.literals, weights)
            self._witness(self._optimum)
        return value

    def attaining(self, *formulas: Formula) -> Measure | None:
        if self._optimum and not self._theory.is_small:
            return self._search.polished(self._optimum, *formulas)
        return self._search.model(*formulas)  # a small problem is solved anew, for a plainer model

    def _witness(self, found: Found) -> None:
        self.best = replace(self.best, model=self._search.measure(found, self._aim))

    def _learn(self, farkas: Farkas) -> None:
        self._search.refuter.learn(LinearConflict(self._theory.events, farkas))
