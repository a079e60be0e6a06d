"""The semigraphoid closure, kept as its strongest statements and grown cheapest first.

Every other statement of the closure follows from one of these by SYM, DEC and WU, so only contraction is searched:

    from I(X, Y | Z) and I(X, W | Y ∪ Z), infer I(X, Y ∪ W | Z)

`I(A, {B, D})` and `I(A, C | B)` give `I(A, {B, C})`, with DEC dropping D first. `I(A, C)` is not kept beside it.
Where variables are positive, so is intersection: `I(A, B | C)` and `I(A, C | B)` give `I(A, {B, C})`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from heapq import heapify, heappop, heappush
from typing import NamedTuple

from cilogic.elaborate.premises import Justification
from cilogic.elaborate.tactics import Tactics
from cilogic.logic.formulas import Independence
from cilogic.provers.independence.purity import Positive
from cilogic.provers.independence.triples import Triple, contract, reshape, trivial, unmask
from cilogic.solvers.deadline import Deadline

MAX_CANDIDATES = 1_000_000


class _Derived(NamedTuple):
    cost: int  # the contractions in its derivation
    breadth: int  # minus the size of its sides, so that the stronger of two equally cheap statements comes first
    triple: Triple
    sources: tuple[Triple, ...]  # two: their contraction; one: a statement that determines `left`; none: a premise
    positive: Positive | None = None  # if given, the intersection of the two sources


class Closure:
    def __init__(
        self, premises: Mapping[Independence, Justification], universe: int, positive: Sequence[Positive] = ()
    ) -> None:
        self._premises, self._positive = premises, positive
        self._kept: list[_Derived] = []
        self._queue: list[_Derived] = []
        self._seen: set[Triple] = set()
        self._universe = universe
        for triple in map(Triple.of, premises):
            self._offer(0, triple)
        heapify(self._queue)

    @property
    def triples(self) -> list[Triple]:
        return [derived.triple for derived in self._kept]

    @property
    def intersections(self) -> list[Triple]:
        return [derived.triple for derived in self._kept if derived.positive]

    def reaches(self, wanted: Triple | None, deadline: Deadline, size: int | None = None) -> bool:
        """Grow until `wanted` follows, nothing more does, or there are `size` statements."""
        if wanted and any(derived.triple.yields(wanted) for derived in self._kept):
            return True
        while self._queue and (size is None or len(self._kept) < size) and len(self._seen) < MAX_CANDIDATES:
            deadline.check()
            derived = heappop(self._queue)
            if not any(other.triple.yields(derived.triple) for other in self._kept):
                self._admit(derived)
                if wanted and derived.triple.yields(wanted):
                    return True
        return False

    def _offer(self, cost: int, triple: Triple, *sources: Triple, positive: Positive | None = None) -> None:
        if not triple.is_trivial and triple not in self._seen:
            self._seen.update((triple, triple.swapped))
            heappush(self._queue, _Derived(cost, -(triple.left | triple.right).bit_count(), triple, sources, positive))

    def _admit(self, derived: _Derived) -> None:
        self._kept.append(derived)
        new = derived.triple
        if determined := new.left & new.right:
            self._offer(derived.cost + 1, Triple(determined, self._universe & ~new.given, new.given), new)
        for other in self._kept:
            if new.given & ~other.triple.variables or other.triple.given & ~new.variables:
                continue
            for one in (new, new.swapped):
                for two in (other.triple, other.triple.swapped):
                    if one.left & two.left:
                        self._offer(derived.cost + other.cost + 1, _contraction(one, two), one, two)
                        self._offer(derived.cost + other.cost + 1, _contraction(two, one), two, one)
                        if self._positive and one.right & two.given and two.right & one.given:
                            self._intersect(one, two)

    def _intersect(self, one: Triple, two: Triple) -> None:
        """It is free, so that the broadest is taken at once, and makes the many narrower ones needless."""
        both = one.given | two.given
        right = (one.right & two.given) | (two.right & one.given)
        if positive := next((each for each in self._positive if not both & ~each.variables.mask), None):
            self._offer(0, Triple(one.left & two.left & ~both, right, both & ~right), one, two, positive=positive)

    def derive(self, tactics: Tactics, wanted: Independence) -> int:
        """A statement that the closure has reached. Each step is cut down to what the next one needs."""
        target = Triple.of(wanted)
        if target.is_trivial:
            return trivial(tactics, wanted)
        derived = next(derived for derived in self._kept if derived.triple.yields(target))
        if not derived.sources:
            premise = next(premise for premise in self._premises if Triple.of(premise).yields(target))
            return reshape(tactics, self._premises[premise](tactics), wanted)
        if derived.positive:
            return reshape(tactics, self._intersection(tactics, derived, derived.positive), wanted)
        target = target if derived.triple.covers(target) else target.swapped
        needed = target.right | target.given
        if len(derived.sources) == 1:
            left = target.left | (target.given & derived.triple.left)
            given, middle = derived.triple.given, left
        else:
            first, second = derived.sources
            left, given = target.left, derived.triple.given | (target.given & derived.triple.left)
            middle = first.right & second.variables & (needed | second.given) & ~given
        rest = needed & ~(middle | given)
        parts = [(left, middle, given), (left, rest, given | middle)]
        lines = [self.derive(tactics, Independence(*map(unmask, part))) for part in parts]
        return reshape(tactics, contract(tactics, *lines), wanted)

    def _intersection(self, tactics: Tactics, derived: _Derived, positive: Positive) -> int:
        left, right, given = derived.triple
        sides = [right & source.given for source in reversed(derived.sources)]
        lines = [self.derive(tactics, Triple(left, side, given | (right & ~side)).formula) for side in sides]
        lines += [tactics.once(premise, "Premise") for premise in positive.premises]
        return tactics.once(derived.triple.formula, "INT", *lines)


def _contraction(first: Triple, second: Triple) -> Triple:
    """The strongest conclusion of CON from what the two statements yield. Each condition lies within the other."""
    given = first.given | (second.given & ~first.right)
    right = (first.right & second.variables) | second.right
    return Triple(first.left & second.left & ~given, right & ~given, given)
