"""The search for one end of a term's range, which keeps what it has found if it is cut short."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import replace
from fractions import Fraction
from typing import Generic, Protocol, TypeVar

from cilogic.errors import InternalError, LimitError
from cilogic.kernel import Proof
from cilogic.logic import algebra
from cilogic.logic.formulas import FALSE, ZERO, Comparison, Formula, Not, Term, disjunction, number
from cilogic.provers.bound import Bound
from cilogic.provers.models import Model
from cilogic.provers.problem import GaveUp
from cilogic.provers.refute import Refutation, Solution

Branch = TypeVar("Branch")


class Narrowing(ABC):
    """Proofs move `best` inwards, and models move it outwards."""

    def __init__(self, term: Term, upper: bool) -> None:
        self.best = Bound(term, upper)
        self.ratio = algebra.ratio(term)
        zeros = dict.fromkeys([*self.ratio.conditions, *map(algebra.term_of, self.ratio.divisors)])
        self.undefined = disjunction(Comparison(each, "=", ZERO) for each in zeros)  # that the term has no value

    def run(self) -> Bound | Proof | GaveUp:
        """The end, or a proof of `false` or of `undefined`."""
        try:
            return self.narrow() or self.best
        except (LimitError, MemoryError, RecursionError) as error:
            return GaveUp.at(error) if self.best.is_empty else self.best

    @abstractmethod
    def narrow(self) -> Proof | GaveUp | None:
        """Improve `best`. An answer that is returned takes its place."""


class CaseSearch(Protocol[Solution]):
    """A theory at work on the premises of one problem."""

    def find(self, *extra: Formula) -> Solution | Refutation:
        """A choice of literals under which the premises and the extra formulas hold."""

    def model(self, *extra: Formula) -> Model | None:
        """A model of the same, fit to be shown."""

    def prove(self, goal: Formula, refutation: Refutation) -> Proof:
        """The proof that `find(Not(goal))` stands for."""


class Climbing(Narrowing, Generic[Branch]):
    """For a theory that can optimize within one choice of literals.

        v = the extreme value in the branch of some model;  repeat with a model beyond v, until there is none

    From `P(A) <= 0.2 or P(A) <= 0.6`, the first branch gives 0.2 and the second 0.6. Then `P(A) > 0.6` is refuted.
    """

    is_exact = True  # models come arbitrarily close to each value that `extreme` gives

    def __init__(self, search: CaseSearch[Branch], term: Term, upper: bool) -> None:
        super().__init__(term, upper)
        self.search = search
        self.defined = [Comparison(condition, ">", ZERO) for condition in self.ratio.conditions]

    @abstractmethod
    def extreme(self, branch: Branch) -> Fraction:
        """A value that the term does not pass in this branch."""

    def attaining(self, *formulas: Formula) -> Model | None:
        """A model with the last extreme value, which is what the formulas say."""
        return self.search.model(*formulas)

    def start(self) -> Branch | Refutation:
        return self.search.find(*self.defined)

    def narrow(self) -> Proof | None:
        branch = self.start()
        if isinstance(branch, Refutation):
            return self.proof_of(FALSE if isinstance(self.search.find(), Refutation) else self.undefined)
        value, refutation = self.climb(branch)
        is_strict = False
        if model := self.attaining(*self.defined, Comparison(self.best.term, "=", number(value))):
            self.best = replace(self.best, model=model)
        else:
            if isinstance(stricter := self.search.find(Not(self.best.claim(value, strict=True))), Refutation):
                is_strict, refutation = True, stricter
            model = self.best.model or self.search.model(*self.defined)
            self.best = replace(self.best, model=model, said_to_approach=value if self.is_exact else None)
        if self.best.is_improved_by(value, is_strict):
            self.best = self.best.with_proof(self.search.prove(self.best.claim(value, is_strict), refutation))
        return None

    def climb(self, branch: Branch) -> tuple[Fraction, Refutation]:
        """The extreme value over all branches, and why no model passes it."""
        while True:
            value = self.extreme(branch)
            beyond = self.search.find(Not(self.best.claim(value)))
            if isinstance(beyond, Refutation):
                return value, beyond
            branch = beyond

    def proof_of(self, goal: Formula) -> Proof:
        refutation = self.search.find(Not(goal))
        if not isinstance(refutation, Refutation):
            raise InternalError("lost-bound", "a prover found a model of what it had refuted")
        return self.search.prove(goal, refutation)
