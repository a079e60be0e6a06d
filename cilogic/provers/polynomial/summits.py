"""Models of linear premises and independences in which a linear term is extreme. Floats only guess the conditionals.

Give each `P(x | z)` of an independence its own unknown c. Beside linear premises, only products are then left:

    P(x & y & z) = c·P(y & z),   which near c₀ and P₀ is   P(x & y & z) = c₀·P(y & z) + (c - c₀)·P₀(y & z).

A linear program takes a step in which c moves a little, and pays for each equation that it breaks. The steps shrink
whenever one brings no gain (successive linear programming). At the summit one c after another is held at a simple
fraction, if the others can make up for that. Once all are fractions, what is left is linear, and is solved exactly.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import permutations, product
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from cilogic.elaborate.premises import stated, stated_facts
from cilogic.logic.assignments import count_assignments
from cilogic.logic.formulas import Comparison, Independence, scaled
from cilogic.logic.measure import Measure
from cilogic.logic.variables import members, set_of
from cilogic.provers.bound import Bound
from cilogic.provers.independence.lemmas import atoms
from cilogic.provers.independence.reasoner import Reasoner
from cilogic.provers.independence.triples import Triple
from cilogic.provers.linear.part import LinearPart
from cilogic.provers.polynomial.products import Atom, mass
from cilogic.provers.polynomial.rows import Rows
from cilogic.provers.problem import Problem
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.lp.highs import FloatProgram
from cilogic.solvers.lp.programs import Sense
from cilogic.solvers.minima import Floats
from cilogic.solvers.rationals import near

_STARTS, _STEPS = 3, 40
# How much height may be lost, and by how much a conditional may then move to be simpler.
_ROUNDINGS = ((1e-9, (1e-1, 2e-3, 1e-5)), (2e-7, (1e-3, 1e-4)), (1e-4, (1e-2, 1e-3)), (1e-1, (1e-1, 1e-2)))
_SIMPLE = 1000  # a denominator
_PRICES = (2, 20, 1000)  # of what is broken, for one climb after another. The lowest lets a random start roam
_SLIGHT, _TINY = 1e-9, 1e-12


class _Point(NamedTuple):
    height: float  # less the price of what is broken
    shares: Floats  # the conditionals
    masses: Floats
    price: float


def improved(best: Bound, problem: Problem, rows: Rows, starts: Sequence[Floats] = ()) -> Bound:
    """With a better model, if one is reached from these masses, or else from random ones."""
    triples = [Triple.of(each) for each in stated(problem.context.premises) if isinstance(each, Independence)]
    ways = [(each.formula, each.swapped.formula) for each in triples if not each.is_trivial]
    given = tuple(min(pair, key=lambda way: count_assignments(way.left)) for pair in ways)
    # A model in which intersection fails is found only from a start near it.
    for statements in dict.fromkeys([_shortened(problem, given), *([given] if starts else [])]):
        summits = _Summits(rows, statements, problem.deadline.share(0.6))
        summit = summits.highest(starts)
        if summit and (best.reach is None or summit.height > best.sign * best.reach + _SLIGHT):
            pinned = (_pinned_model(problem, rows, pins) for pins in summits.pins(summit))
            if model := next(filter(None, pinned), None):
                best = best.with_model(model)
    return best


def _recognised(share: float) -> Fraction:
    return simple if (simple := near(share, 10 * _SLIGHT)).denominator <= _SIMPLE else near(share, 10 * _TINY)


def _pinned_model(problem: Problem, rows: Rows, pins: list[Comparison]) -> Measure | None:
    linear_part = LinearPart(problem)
    end = linear_part.bound(rows.term, rows.upper, None, *pins)
    model = end.model if isinstance(end, Bound) else None
    return model if isinstance(model, Measure) and linear_part.is_model(model) else None


def _shortened(problem: Problem, facts: Sequence[Independence]) -> tuple[Independence, ...]:
    """Each with the shorter condition that intersection would give it.

    Without that, two statements would share their conditionals, and these could not be rounded apart.
    """
    found = list(facts)
    for place, fact in enumerate(found):
        others = stated_facts(found[:place] + found[place + 1 :])
        reasoner = Reasoner(others, problem.context.system, tuple(found), problem.deadline)
        for (left, right), variable in product(permutations((fact.left, fact.right)), members(fact.given)):
            rest = fact.given - set_of([variable])
            if reasoner.derivation(Independence(set_of([variable]), right, rest | left)):
                found[place] = Independence(left, right, rest)
    return tuple(found)


def _atoms(statements: Sequence[Independence]) -> Iterator[tuple[Atom, Atom, Atom]]:
    """The x, y and z of each equation. The last x follows from the others."""
    for each in statements:
        yield from product(atoms(each.left)[:-1], atoms(each.right), atoms(each.given))


class _Summits:
    def __init__(self, rows: Rows, statements: Sequence[Independence], deadline: Deadline) -> None:
        self._rows, self._deadline, self._atoms = rows, deadline, list(_atoms(statements))
        places: dict[tuple[Atom, Atom], int] = {}
        self._places = np.array([places.setdefault((x, z), len(places)) for x, _, z in self._atoms])
        self._joint = np.array([rows.cells(*x, *y, *z) for x, y, z in self._atoms])
        self._given = np.array([rows.cells(*y, *z) for _, y, z in self._atoms])

    def highest(self, starts: Sequence[Floats]) -> _Point | None:
        """The best local maximum that breaks nothing."""
        found = []
        for start in starts or np.random.default_rng(0).dirichlet([0.3] * self._rows.size, _STARTS):
            joint, given = (np.bincount(self._places, each @ start) for each in (self._joint, self._given))
            shares, masses = joint / np.maximum(given, _TINY), start / max(float(self._rows.unit @ start), _TINY)
            for price in _PRICES[1:] if starts else _PRICES:
                _, shares, masses, _ = point = self._climb(self._point(shares, masses, price), np.ones(len(shares)))
                if self._broken(shares, masses) < 100 * _SLIGHT:
                    found.append(point)
                    break
        return max(found, key=attrgetter("height"), default=None)

    def pins(self, summit: _Point) -> Iterator[list[Comparison]]:
        """Linear equations that imply the independences. Later ones lose more height, and have simpler numbers.

        A share that the others determine must be recognised exactly, which takes small denominators.
        """
        point, tried = summit, set()
        free = np.array([near(share, _SLIGHT).denominator > _SIMPLE for share in point.shares])
        for loss, roundings in _ROUNDINGS:
            for rounding, place in product(roundings, np.flatnonzero(free)):
                if free[place]:
                    shares, free[place] = point.shares.copy(), False
                    shares[place] = near(shares[place], rounding)
                    moved = self._climb(self._point(shares, point.masses, point.price), free, summit.height - loss)
                    point, free[place] = (moved, False) if moved.height >= summit.height - loss else (point, True)
            values = tuple(map(_recognised, point.shares))
            if values not in tried:
                tried.add(values)
                yield [
                    Comparison(mass(x, y, z), "=", scaled(values[place], mass(y, z)))
                    for place, (x, y, z) in zip(self._places, self._atoms, strict=True)
                ]

    def _climb(self, point: _Point, free: Floats, least: float = -np.inf) -> _Point:
        """Only the free shares move. It ends early if the least height that is of use is out of sight."""
        reach = 0.5
        for _ in range(_STEPS):
            if reach < _SLIGHT or not self._deadline.remaining or not (step := self._step(point, reach * free)):
                break
            promised, shares, masses = step
            if promised < max(point.height + _TINY, least):
                break
            reached = self._point(shares, masses, point.price)
            if (gain := reached.height - point.height) > 0:
                point, reach = reached, reach / 2 if gain < 0.25 * (promised - point.height) else reach
            else:
                reach /= 3
        return point

    def _point(self, shares: Floats, masses: Floats, price: float) -> _Point:
        return _Point(float(self._rows.gain @ masses - price * self._broken(shares, masses)), shares, masses, price)

    def _broken(self, shares: Floats, masses: Floats) -> float:
        return float(np.abs(self._equations(shares) @ masses).sum() + np.maximum(-self._rows.bounds @ masses, 0).sum())

    def _equations(self, shares: Floats) -> Floats:
        return np.asarray(self._joint - shares[self._places, None] * self._given)

    def _step(self, point: _Point, reach: Floats) -> tuple[float, Floats, Floats] | None:
        """The unknowns are the masses, how far each share is above its least value, and the breaches."""
        _, shares, masses, price = point
        low, high = np.maximum(shares - reach, 0), np.minimum(shares + reach, 1)
        count, bounds, size = len(self._places), len(self._rows.bounds), self._rows.size
        slopes = np.eye(len(shares))[self._places] * (self._given @ masses)[:, None]
        rows: list[tuple[Sense, float]] = [("=", each) for each in slopes @ (low - shares)]
        rows += [(">=", 0)] * bounds
        rows += [("=", 1), *[("<=", each) for each in high - low]]
        matrix = np.zeros((len(rows), size + len(shares)))
        matrix[: count + bounds + 1, :size] = np.vstack([self._equations(shares), self._rows.bounds, self._rows.unit])
        matrix[:count, size:], matrix[-len(shares) :, size:] = -slopes, np.eye(len(shares))
        columns = [{row: entry for row, entry in enumerate(column) if entry} for column in matrix.T.tolist()]
        breaches = [{row: 1.0} for row in range(count + bounds)] + [{row: -1.0} for row in range(count)]
        program = FloatProgram(rows, is_growing=True)
        program.add_columns([*-self._rows.gain, *[0] * len(shares), *[price] * len(breaches)], columns + breaches)
        if not program.optimize(self._deadline):
            return None
        found = program.solution()
        return -found.value, low + found.primal[size : size + len(shares)], np.array(found.primal[:size])
