"""Why a case has no model, and the kernel steps that say so."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from time import monotonic
from typing import NamedTuple

from cilogic.elaborate.tactics import Tactics
from cilogic.errors import LimitError
from cilogic.kernel import Context
from cilogic.kernel.core.solver import Solver
from cilogic.logic import algebra
from cilogic.logic.formulas import (
    ZERO,
    Comparison,
    Implies,
    Likelihood,
    Number,
    Term,
    conjunction,
    disjunction,
)
from cilogic.provers.linear.certificates import negation, refute
from cilogic.provers.linear.theory import Conflict
from cilogic.provers.polynomial.cases import Case, reading
from cilogic.provers.polynomial.forms import degree
from cilogic.provers.polynomial.identities import Identity
from cilogic.provers.polynomial.space import Coordinates, Space, unknowns_of
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.diagrams import Events

_SHRINKING_SECONDS = 1.0


class Refutation(NamedTuple):
    """Comparisons that contradict each other, as polynomials in opaque unknowns, given some linear theorems."""

    comparisons: tuple[Comparison, ...]
    theorems: tuple[Comparison, ...]
    multipliers: Identity | None  # None: Z3 sees the contradiction


def by_identity(comparisons: Sequence[Comparison], identity: Identity, deadline: Deadline) -> Refutation:
    """The identity holds in every measure. To hold for opaque unknowns, it needs the likelihoods' linear relations."""
    rest = algebra.add(
        *[algebra.multiply(algebra.ratio(weight).numerator, reading(each)[0]) for each, weight in identity.items()]
    )
    multipliers = dict(identity)
    # Equal events first: they are the cheapest to prove, and often all that is needed.
    for find in (_synonyms, _dependences):
        for symbol, value in find(Space(unknowns_of([rest]), deadline)):
            quotient, rest = _divide(rest, symbol, value)
            if quotient:
                relation, known = Comparison(symbol, "=", algebra.term_of(value)), algebra.negate(quotient)
                if relation in multipliers:  # a premise says it too
                    known = algebra.add(known, algebra.ratio(multipliers[relation]).numerator)
                multipliers[relation] = algebra.term_of(known)
    own = tuple(each for each in comparisons if each in identity)
    return Refutation(own, tuple(each for each in multipliers if each not in own), multipliers)


def by_solver(case: Case, context: Context, deadline: Deadline) -> Refutation | None:
    """Put the kernel's own question to Z3, and then leave out what it does not need."""
    coordinates = case.coordinates
    relations = _dependences(case.space)
    theorems = [Comparison(symbol, "=", algebra.term_of(value)) for symbol, value in relations]
    theorems += [Comparison(algebra.term_of(coordinates.polynomial(m)), ">=", ZERO) for m in case.masses if degree(m)]
    kept = list(dict.fromkeys([*theorems, *case.comparisons]))

    def is_absurd(parts: list[Comparison], seconds: float) -> bool:
        claim = Implies(conjunction(parts[:-1]), negation(parts[-1]))
        try:
            return Solver(min(seconds, deadline.remaining)).is_valid(claim)
        except LimitError:
            return False

    start = monotonic()
    if not is_absurd(kept, context.solver_seconds):
        return None
    patience, shrinking = 0.05 + monotonic() - start, Deadline(min(_SHRINKING_SECONDS, deadline.remaining / 2))
    for spare in sorted(kept, key=lambda each: each.relation == "!="):  # `!=` settles two cases at once
        if len(kept) > 1 and shrinking.remaining and is_absurd(rest := [k for k in kept if k is not spare], patience):
            kept = rest
    own = tuple(each for each in case.comparisons if each in kept)
    return Refutation(own, tuple(each for each in kept if each not in own), None)


def _synonyms(space: Space) -> Iterator[tuple[algebra.Unknown, algebra.Polynomial]]:
    first: dict[bytes, Likelihood] = {}
    for term in space.likelihoods:
        if (earlier := first.setdefault(space.cells_in(term.event).tobytes(), term)) is not term:
            yield term, algebra.unknown(earlier)


def _dependences(space: Space) -> Iterator[tuple[algebra.Unknown, algebra.Polynomial]]:
    """Each unknown that is an affine combination of earlier ones, and that combination."""
    unknowns = space.likelihoods
    coordinates = Coordinates(space, unknowns)
    basis = set(coordinates.basis)
    return ((each, coordinates.polynomial(coordinates.unknown(each))) for each in unknowns if each not in basis)


def _divide(
    polynomial: algebra.Polynomial, symbol: algebra.Unknown, value: algebra.Polynomial
) -> tuple[algebra.Polynomial, algebra.Polynomial]:
    """The quotient and the remainder on division by `symbol - value`, by Horner's rule."""
    coefficients: dict[int, algebra.Polynomial] = {}
    for monomial, coefficient in polynomial.items():
        power = dict(monomial).get(symbol, 0)
        coefficients.setdefault(power, {})[monomial - {(symbol, power)}] = coefficient
    quotient: algebra.Polynomial = {}
    remainder: algebra.Polynomial = {}
    for power in range(max(coefficients, default=0), -1, -1):
        quotient = algebra.add(algebra.multiply(quotient, algebra.unknown(symbol)), remainder)
        remainder = algebra.add(algebra.multiply(remainder, value), coefficients.get(power, {}))
    return quotient, remainder


class Writer:
    """States refutations in one derivation, and proves each linear theorem once."""

    def __init__(self, tactics: Tactics, deadline: Deadline) -> None:
        self._tactics = tactics
        self._events = Events(deadline)
        self._theorems: dict[Comparison, int] = {}

    def state(self, refutation: Refutation, known: Mapping[Comparison, int]) -> int:
        """The line which says that one of the comparisons fails, other than those on the `known` lines."""
        for theorem in refutation.theorems:
            if theorem not in self._theorems:
                self._theorems[theorem] = self._prove(theorem)
        cited = {each: self._theorems[each] for each in refutation.theorems}
        cited |= {each: known[each] for each in refutation.comparisons if each in known}
        denied = [each for each in refutation.comparisons if each not in known]
        multipliers: tuple[Term, ...] | None = None
        if refutation.multipliers is not None:
            multipliers = tuple(refutation.multipliers[each] for each in (*cited, *denied))
        is_linear = all(algebra.linear(each) for each in (*cited, *denied))
        rule = "Ineq" if is_linear and all(isinstance(weight, Number) for weight in multipliers or ()) else "Poly"
        return self._tactics.add(disjunction(map(negation, denied)), rule, *cited.values(), multipliers=multipliers)

    def _prove(self, theorem: Comparison) -> int:
        """An `=` or `>=` between linear terms that holds in every measure."""
        match theorem:
            case Comparison(Likelihood(event), ">=", right) if right == ZERO:
                return self._tactics.nonnegative(event)
            case Comparison(Likelihood(event), "=", Likelihood(other)):
                return self._tactics.equal(event, other)
            case Comparison(Likelihood(event), "=", right) if right == ZERO:
                return self._tactics.impossible(event)
        line = self._deny(Comparison(theorem.left, "<", theorem.right), theorem)
        if self._tactics.formula(line) == theorem:
            return line
        converse = self._deny(Comparison(theorem.left, ">", theorem.right), None)
        return self._tactics.add(theorem, "Prop", line, converse)

    def _deny(self, absurd: Comparison, goal: Comparison | None) -> int:
        return refute(self._tactics, self._events, Conflict({absurd: Fraction(1)}, Fraction(0)), {}, goal=goal)
