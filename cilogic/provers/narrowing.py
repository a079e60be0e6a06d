"""The search for one end of a term's range, which keeps what it has found if it is cut short."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import replace
from fractions import Fraction
from typing import Generic, TypeVar

from cilogic.errors import InternalError, LimitError
from cilogic.kernel import Proof
from cilogic.logic import algebra
from cilogic.logic.formulas import FALSE, ZERO, Comparison, Formula, Not, Term, disjunction, number
from cilogic.provers.bound import Bound
from cilogic.provers.models import Model
from cilogic.provers.problem import GaveUp
from cilogic.provers.refute import CaseSearch, Refutation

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
        """A model with the last extreme value, which is what the formulas say. With one, no strict claim is tried."""
        return self.search.model(*formulas)

    def start(self) -> Branch | Refutation:
        return self.search.find(*self.defined)

    def narrow(self) -> Proof | None:
        search, found = self.search, self.start()
        if isinstance(found, Refutation):
            return self._without_value()
        while not isinstance(found, Refutation):
            value = self.extreme(found)
            found = search.find(Not(self.best.claim(value)))
        is_strict = False
        if model := self.attaining(*self.defined, Comparison(self.best.term, "=", number(value))):
            self.best = replace(self.best, model=model)
        else:
            if isinstance(stricter := search.find(Not(self.best.claim(value, strict=True))), Refutation):
                is_strict, found = True, stricter
            model = self.best.model or search.model(*self.defined)
            self.best = replace(self.best, model=model, said_to_approach=value if self.is_exact else None)
        self.best = self.best.with_proof(search.prove(self.best.claim(value, is_strict), found))
        return None

    def _without_value(self) -> Proof:
        for goal in (FALSE, self.undefined):
            if isinstance(refutation := self.search.find(Not(goal)), Refutation):
                return self.search.prove(goal, refutation)
        raise InternalError("lost-bound", "a prover found a model of what it had refuted")
