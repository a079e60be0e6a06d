"""Why a case has no model, and the kernel steps that say so.

An identity  Σ multiplier · comparison = 0  holds in every measure, but Poly sees likelihoods as unrelated numbers.
So what is left of the sum is divided by the linear relations among them, and each relation that is used is proved.
If `P(B)*P(A & B) - P(B)*P(B & A)` is left, the theorem `P(A & B) = P(B & A)` gets the multiplier `-P(B)`.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import partial
from time import monotonic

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
    Relation,
    conjunction,
    disjunction,
    negation,
)
from cilogic.provers.linear.certificates import Farkas, write_clause
from cilogic.provers.polynomial.cases import Case, reading
from cilogic.provers.polynomial.forms import degree
from cilogic.provers.polynomial.identities import Identity
from cilogic.provers.polynomial.space import CellSpace, Coordinates, unknowns_of
from cilogic.provers.refute import ClauseWriter, Conflict
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.diagrams import Events

_SHRINKING_SECONDS = 1.0


@dataclass(eq=False)
class RealConflict(Conflict):
    """Comparisons that contradict each other, as polynomials in opaque unknowns, given some linear theorems."""

    comparisons: tuple[Comparison, ...]
    theorems: tuple[Comparison, ...]
    multipliers: Identity | None  # None: Z3 sees the contradiction

    def write(self, writer: ClauseWriter, known: Mapping[Comparison, int]) -> int:
        events = Events(writer.deadline)
        cited = {each: writer.remembered(each, partial(_theorem, writer, events, each)) for each in self.theorems}
        cited.update(known)
        denied = [each for each in self.comparisons if each not in known]
        multipliers = None if self.multipliers is None else tuple(self.multipliers[each] for each in (*cited, *denied))
        is_linear = all(algebra.linear(each) for each in (*cited, *denied))
        rule = "Ineq" if is_linear and all(isinstance(weight, Number) for weight in multipliers or ()) else "Poly"
        return writer.add(disjunction(map(negation, denied)), rule, *cited.values(), multipliers=multipliers)


def by_identity(comparisons: Sequence[Comparison], identity: Identity, deadline: Deadline) -> RealConflict:
    """The identity holds in every measure. To hold for opaque unknowns, it needs the likelihoods' linear relations."""
    rest = algebra.add(
        *[algebra.multiply(algebra.ratio(weight).numerator, reading(each)[0]) for each, weight in identity.items()]
    )
    multipliers = dict(identity)
    # Equal events first: they are the cheapest to prove, and often all that is needed.
    for find in (_synonyms, _dependences):
        for symbol, value in find(CellSpace(unknowns_of([rest]), deadline)):
            quotient, rest = _divide(rest, symbol, value)
            if quotient:
                relation, known = Comparison(symbol, "=", algebra.term_of(value)), algebra.negate(quotient)
                if relation in multipliers:  # a premise says it too
                    known = algebra.add(known, algebra.ratio(multipliers[relation]).numerator)
                multipliers[relation] = algebra.term_of(known)
    own = tuple(each for each in comparisons if each in identity)
    return RealConflict(own, tuple(each for each in multipliers if each not in own), multipliers)


def by_solver(case: Case, context: Context, deadline: Deadline) -> RealConflict | None:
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
    patience, shrinking = 0.05 + monotonic() - start, deadline.share(0.5, _SHRINKING_SECONDS)
    for spare in sorted(kept, key=lambda each: each.relation == "!="):  # `!=` settles two cases at once
        if len(kept) > 1 and shrinking.remaining and is_absurd(rest := [k for k in kept if k is not spare], patience):
            kept = rest
    own = tuple(each for each in case.comparisons if each in kept)
    return RealConflict(own, tuple(each for each in kept if each not in own), None)


def _synonyms(space: CellSpace) -> Iterator[tuple[algebra.Unknown, algebra.Polynomial]]:
    first: dict[bytes, Likelihood] = {}
    for term in space.likelihoods:
        if (earlier := first.setdefault(space.cells_in(term.event).tobytes(), term)) is not term:
            yield term, algebra.unknown(earlier)


def _dependences(space: CellSpace) -> Iterator[tuple[algebra.Unknown, algebra.Polynomial]]:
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


def _theorem(tactics: Tactics, events: Events, theorem: Comparison) -> int:
    """The line of an `=` or `>=` between linear terms that holds in every measure."""
    match theorem:
        case Comparison(Likelihood(event), ">=", right) if right == ZERO:
            return tactics.nonnegative(event)
        case Comparison(Likelihood(event), "=", Likelihood(other)):
            return tactics.equal(event, other)
        case Comparison(Likelihood(event), "=", right) if right == ZERO:
            return tactics.impossible(event)

    def denial(relation: Relation, goal: Comparison | None) -> int:
        absurd = Farkas({Comparison(theorem.left, relation, theorem.right): Fraction(1)}, Fraction(0))
        return write_clause(tactics, events, absurd, {}, goal=goal)

    line = denial("<", theorem)
    return line if tactics.formula(line) == theorem else tactics.add(theorem, "Prop", line, denial(">", None))
