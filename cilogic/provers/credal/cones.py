"""Few vectors of which many given ones are positive combinations, and which still pass some linear tests.

Start with those of the given vectors that lie furthest in some direction. Then replace two neighbours a and b by one
vector v further out, found by a linear program:

    v = s·a - Σ μᵢ·others = t·b - Σ νᵢ·others,      with s, t, μ, ν >= 0 and Σ μ + Σ ν least.

In a plane, v is where the sides before a and after b meet. Floats only propose: each combination is found exactly.
"""

from __future__ import annotations

from collections.abc import Sequence
from importlib.util import find_spec
from itertools import combinations
from math import ceil, log2
from typing import TypeAlias

import numpy as np
from flint import fmpq_mat

from cilogic.provers.credal.forms import Message
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.lp import Constraint, minimize
from cilogic.solvers.lp.programs import Sense
from cilogic.solvers.minima import Floats
from cilogic.solvers.rationals import Exact, Rational, approximate, fraction, rational

Weights: TypeAlias = list[tuple[Exact, Message]]

_MARGIN = 1e-3  # by which a new vector is moved outwards, so that it may be rounded
_LEAST_BOLDNESS = 0.02
_DIRECTIONS = 2_000  # in each of which the furthest vector is taken at the start
_TESTS = 3  # that a linear program is told of, each time that its answer fails some
_ROUNDS = 4
_MAX_MOVE = 20  # the most that Σ μ + Σ ν may be
_PATIENCE = 2  # failures in a row, for each vector that is left


class Cone:
    """The positive combinations of some vectors."""

    def __init__(self, vectors: list[Message], deadline: Deadline) -> None:
        self.vectors, self._deadline = vectors, deadline
        self._bases: list[tuple[list[Message], fmpq_mat]] = []  # that served before, each with its inverse

    def weights(self, wanted: Message) -> Weights | None:
        """None if it is no such combination."""
        self._deadline.check()
        if wanted in self.vectors:
            return [(1, wanted)]
        target = fmpq_mat([wanted])
        for basis, inverse in self._bases:
            if min(weights := (target * inverse).entries()) >= 0:
                return [(weight, vector) for weight, vector in zip(weights, basis, strict=True) if weight]
        constraints = [
            Constraint({at: fraction(each[value]) for at, each in enumerate(self.vectors)}, "=", fraction(entry))
            for value, entry in enumerate(wanted)
        ]
        if (solution := minimize({}, constraints, self._deadline)).status != "optimal":
            return None
        if len(basis := [self.vectors[at] for at in solution.primal]) == len(wanted):
            self._bases.append((basis, fmpq_mat(basis).inv()))
        return [(rational(weight), self.vectors[at]) for at, weight in solution.primal.items()]

    def cover(self, vectors: list[Message]) -> None:
        for vector in vectors:
            if self.weights(vector) is None:
                self.vectors.append(vector)


def enclosing(vectors: list[Message], tests: Floats, boldness: float, deadline: Deadline) -> Cone:
    """The vectors have no negative entry, and none is 0.

    A vector passes a test if their scalar product is at least 0. A new one may lose the share `boldness` of that.
    """
    cone = Cone([], deadline)
    if not vectors:
        return cone
    reduced, rank = fmpq_mat(vectors).rref()
    points = to_unit_sum(as_floats(vectors))
    # The vectors tend to lie close to a line. In these coordinates they are spread alike in all directions.
    spread, sizes, axes = np.linalg.svd(points, full_matrices=False)
    spread, frame = spread[:, :rank], sizes[:rank, None] * axes[:rank]
    scale, tests = len(vectors) ** 0.5, np.vstack([tests, np.eye(len(vectors[0]))]) @ frame.T
    directions = np.vstack([tests, np.random.default_rng(0).normal(size=(_DIRECTIONS, rank))])
    extreme = np.unique(np.argmin(directions @ spread.T, axis=1)).tolist()
    cone.vectors = [vectors[at] for at in extreme]
    if boldness >= _LEAST_BOLDNESS and sizes[rank - 1] > 1e-13 and find_spec("highspy"):
        # A new vector is rounded within the span of the given ones.
        rows = reduced.tolist()[:rank]
        pivots, grid = [row.index(Rational(1)) for row in rows], 2 ** ceil(-log2(sizes[rank - 1] / scale * _MARGIN**2))

        def rounded(point: Floats) -> Message:
            entries = [Rational(round(entry * grid), grid) for entry in (point @ frame / scale)[pivots]]
            return tuple((fmpq_mat([entries]) * fmpq_mat(rows)).entries())

        merged = _merged(spread[extreme] * scale, tests, boldness, deadline)
        found = [cone.vectors[at] if at < len(extreme) else rounded(point) for at, point in merged.items()]
        cone.vectors = [each for each in found if min(each) >= 0]
    cone.cover([vectors[at] for at in np.argsort(-np.linalg.norm(spread, axis=1), kind="stable")])
    return cone


def _merged(start: Floats, tests: Floats, boldness: float, deadline: Deadline) -> dict[int, Floats]:
    """The nearest pairs go first. A point that is left as it was keeps its number."""
    points, centre, fresh = dict(enumerate(start)), start.mean(axis=0), len(start)
    tests = tests[tests @ centre > 0]
    tests = tests / (tests @ centre)[:, None]
    floors = {at: (1 - boldness) * (tests @ point) for at, point in points.items()}
    pairs = {pair: np.linalg.norm(start[pair[0]] - start[pair[1]]) for pair in combinations(points, 2)}
    failures = 0
    while pairs and failures < _PATIENCE * len(points) and len(points) > max(2, len(centre)):
        deadline.check()
        first, second = pair = min(pairs, key=pairs.__getitem__)
        del pairs[pair]
        floor = np.minimum(floors[first], floors[second])
        if floor.min() < _MARGIN**2:  # the vector of the extreme network has nothing to lose
            continue
        others = np.array([point for at, point in points.items() if at not in pair])
        found = _meeting(points[first], points[second], others, tests, floor, deadline)
        failures += 1
        if found is not None:
            found = found + min(_MARGIN, floor.min() / 8) * (found - centre)
            del points[first], points[second]
            pairs = {each: distance for each, distance in pairs.items() if first not in each and second not in each}
            pairs |= {(at, fresh): np.linalg.norm(point - found) for at, point in points.items()}
            points[fresh], floors[fresh], fresh, failures = found, floor, fresh + 1, 0
    return points


def _meeting(
    first: Floats, second: Floats, others: Floats, tests: Floats, floor: Floats, deadline: Deadline
) -> Floats | None:
    """The vector v of the formula above, with `tests @ v >= floor`. The unknowns are μ and ν; s is 1 + Σ μ."""
    from cilogic.solvers.lp.highs import FloatProgram

    moves, told = first - others, np.argsort(floor)[:_TESTS]
    for _ in range(_ROUNDS):
        upper = np.hstack([moves, moves @ tests[told].T])
        lower = np.hstack([others - second, np.zeros((len(others), len(told)))])
        rows: list[tuple[Sense, float]] = [("=", each) for each in second - first]
        rows += [(">=", each) for each in (floor - tests @ first)[told]]
        program = FloatProgram(rows, is_growing=True)
        program.add_columns(
            [1] * 2 * len(others), [dict(enumerate(each)) for each in np.vstack([upper, lower]).tolist()]
        )
        if not program.optimize(deadline) or (solution := program.solution()).value > _MAX_MOVE:
            break
        found: Floats = first + solution.primal[: len(others)] @ moves
        if (shares := tests @ found / floor).min() >= 0.9:
            return found
        told = np.append(told, np.argsort(shares)[:_TESTS])
    return None


def as_floats(vectors: Sequence[Sequence[Exact]]) -> Floats:
    """Each is scaled, since a claim in whole numbers may be too large for floats."""
    sizes = [rational(max(max(each), -min(each)) or 1) for each in vectors]
    return np.array([[approximate(entry / size) for entry in each] for each, size in zip(vectors, sizes, strict=True)])


def to_unit_sum(vectors: Floats) -> Floats:
    return np.asarray(vectors / np.maximum(vectors.sum(axis=1, keepdims=True), 1e-300))
