"""Conjunctions of one agent's linear comparisons: weights that satisfy them, or multipliers that refute them."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from cilogic.errors import InternalError
from cilogic.logic import algebra
from cilogic.logic.formulas import TRUE, Comparison, Formula
from cilogic.provers.linear.bags import Bags
from cilogic.provers.linear.flows import Flows, arcs_of
from cilogic.provers.linear.spaces import Listed, Optimum, Space, Weights, listed, magnitude
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.decomposition import decompose
from cilogic.solvers.diagrams import ALWAYS, Event, Events, Terms
from cilogic.solvers.lp import Constraint

_MAX_POLISHED = 30  # comparisons or worlds; past this nobody reads the answer, and polishing takes long
_MAX_ROUNDED_DENOMINATOR = 24
_ENTRIES = 1000  # with more unknowns than these allow, column generation is quicker
_ENTRIES_PER_EVENT = 40


class Conflict(NamedTuple):
    """Comparisons, none by `!=`, that no measure satisfies.

    Each is read as `sum = 0`, `sum >= 0` or `sum > 0`. Their weighted sum is at most `-margin` in every world.
    """

    multipliers: dict[Comparison, Fraction]
    margin: Fraction


def sum_of(comparison: Comparison) -> dict[Formula, int | Fraction]:
    """The side that the comparison says is greater, less the other. A number counts as so many `P(true)`."""
    form = algebra.linear(comparison)
    if form is None:
        raise InternalError("not-linear", "the linear prover was given a comparison that is not linear")
    sign = -1 if comparison.relation in ("<", "<=") else 1
    terms = {likelihood.event: sign * value for likelihood, value in form.coefficients.items()}
    terms[TRUE] = terms.get(TRUE, 0) - sign * form.bound
    return terms


class Theory:
    def __init__(self, deadline: Deadline) -> None:
        self.events = Events(deadline)
        self._rows: dict[Comparison, Terms] = {}
        self._space: Space | None = None
        self._covered: set[Event] = set()

    @property
    def is_small(self) -> bool:
        """Whether the last question was small enough to ask many more like it."""
        return self._space is None or isinstance(self._space, Listed)

    def terms(self, comparison: Comparison) -> Terms:
        if comparison not in self._rows:
            self._rows[comparison] = self.events.terms(sum_of(comparison))
        return self._rows[comparison]

    def solve(self, comparisons: Sequence[Comparison]) -> Weights | Conflict:
        """Weights that sum to 1, or a conflict, which is minimal if it is small."""
        space = self._space_for([self.terms(each) for each in comparisons])
        outcome = self._solve(space, comparisons)
        return self.minimal(outcome) if isinstance(outcome, Conflict) else outcome

    def minimal(self, conflict: Conflict) -> Conflict:
        """If the conflict is small, one among the same comparisons from which none can be dropped."""
        if len(conflict.multipliers) > _MAX_POLISHED:
            return conflict
        if space := listed(self.events, _events_of(map(self.terms, conflict.multipliers))):
            for spare in reversed(list(conflict.multipliers)):
                if spare in conflict.multipliers:
                    smaller = self._solve(space, [each for each in conflict.multipliers if each != spare])
                    conflict = smaller if isinstance(smaller, Conflict) else conflict
        return conflict

    def lowest(self, comparisons: Sequence[Comparison], numerator: Terms, denominator: Terms) -> Optimum:
        """The infimum of a ratio, given that some model has a denominator above 0.

        Strict comparisons count as weak, so the weights may fail them. The denominator's dual is left out.
        """
        rows = [Constraint(self.terms(each), "=" if each.relation == "=" else ">=", 0) for each in comparisons]
        space = self._space_for([numerator, denominator, *[row.coefficients for row in rows]])
        weights, value, dual = space.minimize(numerator, [*rows, Constraint(denominator, "=", 1)])
        if weights is None:
            raise InternalError("lost-model", "the linear prover lost a model that it had found")
        return Optimum(_normalized(weights), value, dual[:-1])

    def satisfies(self, weights: Weights, comparison: Comparison) -> bool:
        value = self.events.weight(self.terms(comparison), weights)
        return comparison.relation in ("=", "<=", ">=") if value == 0 else value > 0 and comparison.relation != "="

    def simplest(self, comparisons: Sequence[Comparison], weights: Weights) -> Weights:
        """A model with fewer worlds or smaller fractions, if one is near."""
        if not self.is_small or len(weights) > _MAX_POLISHED:
            return weights
        used = _events_of(map(self.terms, comparisons))
        for spare, _ in list(weights):
            others = [world for world, _ in weights if world != spare]
            if 0 < len(others) < len(weights):
                smaller = self._solve(Listed(self.events, used, others), comparisons)
                weights = weights if isinstance(smaller, Conflict) else smaller
        denominator = lcm(*[weight.denominator for _, weight in weights])
        for scale in range(1, min(denominator, _MAX_ROUNDED_DENOMINATOR)):
            rounded = _normalized([(world, Fraction(max(1, round(weight * scale)))) for world, weight in weights])
            if lcm(*[weight.denominator for _, weight in rounded]) < denominator and all(
                self.satisfies(rounded, each) for each in comparisons
            ):
                return rounded
        return weights

    def _solve(self, space: Space, comparisons: Sequence[Comparison]) -> Weights | Conflict:
        # Every multiple of a solution is one, so `> 0` can be `>= margin` for any margin. With whole
        # coefficients and a margin of 1, the least total weight is like a count, and gives small fractions.
        is_small, rows = isinstance(space, Listed), []
        for comparison in comparisons:
            terms = self.terms(comparison)
            if comparison.relation not in ("<", ">"):
                rows.append(Constraint(terms, "=" if comparison.relation == "=" else ">=", 0))
            elif is_small:
                rows.append(Constraint(terms, ">=", Fraction(1, lcm(*[value.denominator for value in terms.values()]))))
            else:
                rows.append(Constraint(terms, ">=", magnitude(terms.values())))
        weights, _, dual = space.minimize({ALWAYS: 1} if is_small else {}, [*rows, Constraint({ALWAYS: 1}, ">=", 1)])
        if weights is not None:
            return _normalized(weights)
        return Conflict({each: value for each, value in zip(comparisons, dual[:-1], strict=True) if value}, dual[-1])

    def _space_for(self, sums: list[Terms]) -> Space:
        used = _events_of(sums)
        if self._space is None or not self._covered.issuperset(used):
            self._space, self._covered = listed(self.events, used) or _large_space(self.events, used), set(used)
        return self._space


def _large_space(events: Events, used: list[Event]) -> Space:
    limit = _ENTRIES + _ENTRIES_PER_EVENT * len(used)
    if bags := decompose(events, [ALWAYS, *used], limit):
        return Bags(events, bags)
    if arcs := arcs_of(events, used, limit):
        return Flows(events, arcs)
    from cilogic.provers.linear.columns import Columns  # NumPy and SciPy are slow to import

    return Columns(events, used)


def _events_of(sums: Iterable[Terms]) -> list[Event]:
    return list(dict.fromkeys(event for terms in sums for event in terms if event != ALWAYS))


def _normalized(weights: Weights) -> Weights:
    total = sum(weight for _, weight in weights)
    return [(world, weight / total) for world, weight in weights]
