"""Conjunctions of one agent's linear comparisons: weights that satisfy them, or multipliers that refute them.

A comparison is a row  Σ c·P(event) >= 0, `= 0` or `> 0`  over the weights of worlds. By Farkas' lemma, if the rows have
no solution then some weighted sum of them is absurd in every world. `P(A & B) >= 0.6` and `P(A) <= 0.5` sum to
`P(A & B) - P(A) - 0.1 >= 0`, whose left side is at most -0.1 in each.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from cilogic.elaborate.sums import weighted_events
from cilogic.errors import InternalError
from cilogic.logic.formulas import Comparison
from cilogic.provers.linear.bags import Bags
from cilogic.provers.linear.certificates import Farkas, write_clause
from cilogic.provers.linear.flows import Flows, arcs_of
from cilogic.provers.linear.spaces import Listed, Optimum, Space, Weights, listed, magnitude
from cilogic.provers.refute import ClauseWriter, Conflict
from cilogic.solvers.boolean import Literals, comparisons_in
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.decomposition import decompose
from cilogic.solvers.diagrams import ALWAYS, Event, Events, Terms
from cilogic.solvers.lp import Constraint

_MAX_POLISHED = 30  # comparisons or worlds; past this nobody reads the answer, and polishing takes long
_MAX_ROUNDED_DENOMINATOR = 24
_ENTRIES = 1000  # with more unknowns than these allow, column generation is quicker
_ENTRIES_PER_EVENT = 40


class WeightedLiterals(NamedTuple):
    """Literals, and weights under which their comparisons hold."""

    literals: Literals
    weights: Weights


@dataclass(eq=False)
class LinearConflict(Conflict):
    events: Events
    farkas: Farkas

    def __post_init__(self) -> None:
        self.comparisons = tuple(self.farkas.multipliers)

    def write(self, writer: ClauseWriter, known: Mapping[Comparison, int]) -> int:
        return write_clause(writer, self.events, self.farkas, known, goal=writer.goal)


class LinearTheory:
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
            self._rows[comparison] = self.events.terms(weighted_events(comparison))
        return self._rows[comparison]

    def settle(self, literals: Literals) -> WeightedLiterals | Conflict:
        outcome = self.solve(comparisons_in(literals))
        return (
            LinearConflict(self.events, outcome) if isinstance(outcome, Farkas) else WeightedLiterals(literals, outcome)
        )

    def solve(self, comparisons: Sequence[Comparison]) -> Weights | Farkas:
        """Weights that sum to 1, or multipliers, which are as few as can be if the problem is small."""
        space = self._space_for([self.terms(each) for each in comparisons])
        outcome = self._solve(space, comparisons)
        return self.minimal(outcome) if isinstance(outcome, Farkas) else outcome

    def minimal(self, farkas: Farkas) -> Farkas:
        """If the comparisons are few, a refutation of some of them from which none can be dropped."""
        if len(farkas.multipliers) > _MAX_POLISHED:
            return farkas
        if space := listed(self.events, _events_of(map(self.terms, farkas.multipliers))):
            for spare in reversed(list(farkas.multipliers)):
                if spare in farkas.multipliers:
                    smaller = self._solve(space, [each for each in farkas.multipliers if each != spare])
                    farkas = smaller if isinstance(smaller, Farkas) else farkas
        return farkas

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
                weights = weights if isinstance(smaller, Farkas) else smaller
        denominator = lcm(*[weight.denominator for _, weight in weights])
        for scale in range(1, min(denominator, _MAX_ROUNDED_DENOMINATOR)):
            rounded = _normalized([(world, Fraction(max(1, round(weight * scale)))) for world, weight in weights])
            if lcm(*[weight.denominator for _, weight in rounded]) < denominator and all(
                self.satisfies(rounded, each) for each in comparisons
            ):
                return rounded
        return weights

    def _solve(self, space: Space, comparisons: Sequence[Comparison]) -> Weights | Farkas:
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
        return Farkas({each: value for each, value in zip(comparisons, dual[:-1], strict=True) if value}, dual[-1])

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
