"""One end of a term's range: the best proof and the best model that have been found for it.

For the upper end of `P(A)`, a proof of `P(A) <= 0.6` and a model with `P(A) = 0.5` put the end in [0.5, 0.6].
Neither number is stored: the first is read from the goal that the kernel checked, the second by the model checker.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import SupportsFloat

from cilogic.errors import InternalError
from cilogic.kernel import Proof
from cilogic.logic.formulas import WEAK, Comparison, Number, Relation, Term, number
from cilogic.provers import models
from cilogic.provers.models import Model

_ROUNDING = Fraction(1, 10**9)  # more than a float loses of an irrational value


@dataclass(frozen=True)
class Bound:
    """The range is over the models in which the term has a value."""

    term: Term
    upper: bool
    proof: Proof | None = None  # of `claim(value)` or `claim(value, strict=True)`
    model: Model | None = None  # the scheduler confirms it against the premises before anyone is shown it
    # These two rest on a prover alone. Neither the kernel nor the model checker can confirm them.
    said_to_approach: Fraction | None = None  # models come arbitrarily close to this; one may or may not attain it
    said_unbounded: bool = False  # models pass every number
    final: bool = False  # no other prover is likely to do better, so none is asked

    def __post_init__(self) -> None:
        if self.proof and (self.value is None or self.proof.goal != self.claim(self.value, self.strict)):
            raise InternalError("wrong-goal", "a prover proved something other than a bound on the term")

    @property
    def sign(self) -> int:
        """Times this, a larger number is further out."""
        return 1 if self.upper else -1

    def claim(self, value: Fraction, strict: bool = False) -> Comparison:
        """That the term does not pass the value or, if `strict`, does not reach it."""
        relation: Relation = ("<" if strict else "<=") if self.upper else (">" if strict else ">=")
        return Comparison(self.term, relation, number(value))

    @property
    def value(self) -> Fraction | None:
        """The number in the proof's goal. None if there is no proof."""
        goal = self.proof and self.proof.goal
        return goal.right.value if isinstance(goal, Comparison) and isinstance(goal.right, Number) else None

    @property
    def strict(self) -> bool:
        """Whether the proof's goal has `<` or `>`."""
        goal = self.proof and self.proof.goal
        return isinstance(goal, Comparison) and goal.relation not in WEAK

    @property
    def witnessed(self) -> Fraction | None:
        """The term's value in the model, unless that is irrational."""
        return self._reached if isinstance(self._reached, Fraction) else None

    @property
    def reach(self) -> Fraction | None:
        """`witnessed`, or a fraction just short of an irrational value. It steers searches and decides nothing."""
        if self._reached is None or isinstance(self._reached, Fraction):
            return self._reached
        return Fraction(float(self._reached)) - self.sign * _ROUNDING

    @property
    def attained(self) -> bool | None:
        """True if the model has the proved value, False if the proof says that none has, and None otherwise."""
        if self.strict:
            return False
        return True if self.value is not None and self.value == self.witnessed else None

    @property
    def tight(self) -> bool:
        """Whether no better bound exists. Unless the bound is attained, this is a prover's word."""
        if self.model is None:
            return False
        return self.said_unbounded if self.value is None else self.attained or self.value == self.said_to_approach

    @property
    def is_empty(self) -> bool:
        return self.proof is None and self.model is None

    def is_improved_by(self, value: Fraction, strict: bool = False) -> bool:
        """Whether a proof of this claim would say more than the one that is kept."""
        if self.value is None or self.value == value:
            return self.value is None or (strict and not self.strict)
        return self.sign * value < self.sign * self.value

    def with_proof(self, proof: Proof) -> Bound:
        return self.joined(Bound(self.term, self.upper, proof))

    def with_model(self, model: Model) -> Bound:
        return self.joined(Bound(self.term, self.upper, model=model))

    def joined(self, new: Bound) -> Bound:
        """The better proof and the better model of the two. Of equals the older stays, as its system is the weaker."""
        is_proved_better = new.value is not None and self.is_improved_by(new.value, new.strict)
        is_further = new.reach is not None and (self.reach is None or self.sign * new.reach > self.sign * self.reach)
        witness = new if is_further or self.model is None else self
        best = replace(
            self,
            proof=new.proof if is_proved_better else self.proof,
            model=witness.model,
            said_to_approach=self.said_to_approach if new.said_to_approach is None else new.said_to_approach,
            said_unbounded=self.said_unbounded or new.said_unbounded,
            final=self.final or new.final,
        )
        if best.value is not None and witness.witnessed is not None:
            excess = self.sign * (witness.witnessed - best.value)
            if excess > 0 or (excess == 0 and best.strict):
                raise InternalError("cross-check", "a model lies beyond a bound that was proved")
        return best

    @cached_property
    def _reached(self) -> Fraction | SupportsFloat | None:
        reached: Fraction | SupportsFloat | None = None if self.model is None else models.value(self.model, self.term)
        return reached
