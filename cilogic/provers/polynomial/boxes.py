"""The plan of a proof by cases on the conditionals of independences (spatial branch and bound), in floats.

A box gives each conditional an interval. Its corners (see `products`) are linear, so a linear program bounds the
height within it. The box with the highest bound is cut in two, until none is higher than the best model.

A cut is made at that model's own value where it can be. A corner with that value is an equation in the model, so the
bound can come down to the model's height exactly, and not only near it.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from itertools import product
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from cilogic.logic.formulas import Comparison, Number
from cilogic.logic.readings import conditional
from cilogic.provers.polynomial.products import Corner, Factoring, Limit, Tie
from cilogic.provers.polynomial.rows import Rows
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.lp.highs import FloatProgram
from cilogic.solvers.minima import Floats
from cilogic.solvers.rationals import near

Interval = tuple[Fraction, Fraction]
Reason = Comparison | Corner

NOISE = 1e-9
_CUTS, _GOOD_SCORE = 16, 0.1  # more cuts of a box are tried out only while none has this score
_FIRST_COVER = 24  # boxes
_SHARE = 0.2  # of the time left, after which a cover is given in any case, since its proof takes longer
_LEAST_GAIN = 1e-3  # that a half is credited with, so that the other half still counts


class Box(NamedTuple):
    intervals: tuple[Interval, ...]
    ties: dict[tuple[Tie, ...], Tie]  # of each choice of ties that is settled, the one that holds, or `()` for none

    def halves(self, place: int, value: Fraction) -> list[Box]:
        before, (low, high), after = self.intervals[:place], self.intervals[place], self.intervals[place + 1 :]
        return [Box((*before, half, *after), self.ties) for half in ((low, value), (value, high))]

    def with_tie(self, choice: tuple[Tie, ...], tie: Tie) -> Box:
        return Box(self.intervals, {**self.ties, choice: tie})


class Leaf(NamedTuple):
    box: Box
    excess: float  # by which the height in the box may pass the target
    masses: Floats  # which reach that, but may break the independences
    reasons: list[Reason]  # why none go further


class Boxes:
    def __init__(self, rows: Rows, factorings: Sequence[Factoring]) -> None:
        self._rows, self._factorings = rows, factorings
        self.terms = list(dict.fromkeys(term for each in factorings for term in each.factors))
        places = {term: place for place, term in enumerate(self.terms)}
        self._factors = [(places[first], places[second]) for first, second in (each.factors for each in factorings)]
        self._given = np.array([rows.cells(*filter(None, [term.given])) for term in self.terms])
        self._joint = self._given * [rows.cells(term.event) for term in self.terms]
        self._whole = Box(tuple(map(self._stated_interval, range(len(self.terms)))), {})

    def covers(self, target: float, summit: Sequence[Fraction | None], deadline: Deadline) -> Iterator[list[Leaf]]:
        """Ever more boxes that hold all models between them, the highest last. `summit` has a value for each term."""
        if not (root := self._leaf(self._whole, target, deadline)):
            return
        leaves, enough, pause = [root], _FIRST_COVER, deadline.share(_SHARE)
        while leaves[-1].excess > NOISE and (parts := self._parts(leaves[-1], target, summit, deadline)):
            *leaves, whole = leaves
            leaves += [self._leaf(part, target, deadline) or whole._replace(box=part) for part in parts]
            leaves.sort(key=attrgetter("excess"))
            if len(leaves) >= enough or not pause.remaining:
                yield leaves
                enough, pause = 3 * len(leaves), deadline.share(_SHARE)
        yield leaves

    def _stated_interval(self, place: int) -> Interval:
        low, high = Fraction(0), Fraction(1)
        for premise, row in zip(self._rows.premises, self._rows.bounds, strict=True):
            if (claim := conditional(premise)) and isinstance(claim.bound, Number) and 0 <= claim.bound.value <= 1:
                for value in (claim.bound.value, 1 - claim.bound.value):
                    above = self._joint[place] - float(value) * self._given[place]
                    low = max(low, value) if np.abs(row - above).max() < NOISE else low
                    high = min(high, value) if np.abs(row + above).max() < NOISE else high
        return low, high

    def _corners(self, box: Box, places: Iterable[int]) -> Iterator[tuple[Corner, Floats]]:
        """Those of some factorings, each with its row."""
        for place in places:
            factoring, (first, second) = self._factorings[place], self._factors[place]
            if factoring.ties and box.ties.get(factoring.ties) != ():
                continue
            for one, other in product((False, True), repeat=2):
                t, s = box.intervals[first][one], box.intervals[second][other]
                if t != int(one) or s != int(other):  # else it says only that a mass is not negative
                    row = self._joint[first] - float(t) * self._given[first]
                    row *= (self._joint[second] - float(s)) * (1 if one == other else -1)
                    yield Corner(factoring, Limit(self.terms[first], one, t), Limit(self.terms[second], other, s)), row

    def _program(self, box: Box, target: float) -> tuple[FloatProgram, list[Reason]]:
        """The dual: the least excess with  gain + Σ weight·row <= (target + excess)·unit  in each world."""
        rows = self._rows
        known: list[tuple[Reason, Floats]] = list(zip(rows.premises, rows.bounds, strict=True))
        known += [(each, rows.row(each)) for tie in box.ties.values() for each in tie]
        known += self._corners(box, range(len(self._factorings)))
        program = FloatProgram([("<=", each) for each in target * rows.unit - rows.gain], is_growing=True)
        program.add_columns([1] + [0] * len(known), _columns([-rows.unit, *[row for _, row in known]]))
        return program, [reason for reason, _ in known]

    def _leaf(self, box: Box, target: float, deadline: Deadline) -> Leaf | None:
        program, reasons = self._program(box, target)
        if not program.optimize(deadline):
            return None
        found = program.solution()
        used = [reason for reason, weight in zip(reasons, found.primal[1:], strict=False) if weight > 0]
        return Leaf(box, found.value, -np.array(found.dual), used)

    def _parts(self, leaf: Leaf, target: float, summit: Sequence[Fraction | None], deadline: Deadline) -> list[Box]:
        """The halves of the cut that lowers both the most. If that cut needs intersection, the ties come first."""
        program, _ = self._program(leaf.box, target)
        best, parts = 0.0, list[Box]()
        for tried, (place, value, score) in enumerate(self._cuts(leaf, summit)):
            if best > _GOOD_SCORE and tried >= _CUTS:
                break
            deadline.check()
            box, affected = leaf.box, [at for at, pair in enumerate(self._factors) if place in pair]
            choices = (self._factorings[at].ties for at in affected)
            if ties := next((each for each in choices if each and each not in box.ties), ()):
                box = box.with_tie(ties, ())
                affected = sorted({*affected, *[at for at, each in enumerate(self._factorings) if each.ties == ties]})
            for half in box.halves(place, value):
                if score > best:
                    columns = _columns([row for _, row in self._corners(half, affected)])
                    program.add_columns([0] * len(columns), columns)
                    left = program.solution().value if program.optimize(deadline) else leaf.excess
                    program.retire_columns(len(columns))
                    score *= max(1 - left / leaf.excess, _LEAST_GAIN)
            if score > best * (1 + _LEAST_GAIN):
                best = score
                parts = [box.with_tie(ties, tie) for tie in (*ties, ())] if ties else box.halves(place, value)
        return parts

    def _cuts(self, leaf: Leaf, summit: Sequence[Fraction | None]) -> Iterator[tuple[int, Fraction, float]]:
        """Conditionals whose equations the masses break most, where to cut each, and how much that is preferred."""
        joint, given = self._joint @ leaf.masses, np.maximum(self._given @ leaf.masses, NOISE**2)
        broken: dict[int, float] = defaultdict(float)
        for factoring, (first, second) in zip(self._factorings, self._factors, strict=True):
            if not leaf.box.ties.get(factoring.ties):
                both = self._joint[first] * self._joint[second] @ leaf.masses
                for place in (first, second):
                    broken[place] += abs(both - joint[first] * joint[second] / given[first])
        for place in sorted(broken, key=lambda place: -broken[place]):
            low, high = leaf.box.intervals[place]
            if broken[place] > NOISE / 10 and (margin := float(high - low) / 5) > 0:
                if (value := summit[place]) is not None and low < value < high:
                    yield place, value, 2
                yield place, near(np.clip(joint[place] / given[place], low + margin, high - margin), margin / 2), 1


def _columns(rows: Iterable[Floats]) -> list[Mapping[int, float]]:
    return [{world: entry for world, entry in enumerate(row.tolist()) if entry} for row in rows]
