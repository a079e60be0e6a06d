"""Measures with small whole weights, tried many at a time. Floats pick the candidates for the model checker.

With a row of masses for each measure and a 0/1 column for each event, `masses @ events` is every likelihood at once.
For `P(A & B) > P(A)*P(B)`, the weights 1, 0, 0, 1 on the four worlds give 1/2 > 1/4, so that row is a candidate.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations_with_replacement, islice
from math import comb
from operator import eq, ge, le

import numpy as np

from cilogic.kernel.extensions.definition import equations
from cilogic.logic import algebra
from cilogic.logic.assignments import assignments
from cilogic.logic.formulas import NEGATED, WEAK, Comparison, Formula, Independence, Is, Likelihood, conjunction
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import leaves, variables_of
from cilogic.logic.variables import Assignment
from cilogic.provers import models
from cilogic.provers.polynomial.space import CellSpace, truth, unknowns_of
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.minima import Floats, Integers, Truths
from cilogic.solvers.rationals import approximate

_BATCH = 4096
_ENTRIES = 2**21  # in one batch's table of likelihoods
_ACTUAL_WORLDS = 16
_ROUNDING = 1e-13
_CANDIDATES = 8  # from each batch
_PARAMETER_TWELFTHS = (0, 12, 6, 4, 8, 3, 9, 24, -12)
_COMPARE = {"=": eq, ">=": ge, "<=": le}


def small_model(formulas: Sequence[Formula], deadline: Deadline) -> Measure | None:
    """A model of the formulas; if any is found in which every conditional and quotient is defined, such a one."""
    return next(models.satisfying(_candidates(formulas, deadline), formulas), None)


def _candidates(formulas: Sequence[Formula], deadline: Deadline) -> Iterator[Measure]:
    parts = [algebra.difference(comparison) for comparison in _comparisons(formulas)]
    divisors = [divisor for part in parts for divisor in part.divisors]
    divisors += [algebra.unknown(condition) for part in parts for condition in part.conditions]
    sides = [side for part in parts for side in (part.numerator, part.denominator)]
    space = CellSpace(unknowns_of([*divisors, *sides]), deadline)
    bare = variables_of(*[leaf for leaf in leaves(*formulas) if isinstance(leaf, Is)])
    actuals = list(islice(assignments(bare), _ACTUAL_WORLDS))
    random = np.random.default_rng(0)
    degenerate: list[Callable[[], Measure]] = []  # a condition or a divisor is 0 in these, so they come last
    for weights, actual in ((weights, actual) for weights in _batches(space, random) for actual in actuals):
        if not deadline.remaining:
            break
        twelfths = random.choice(_PARAMETER_TWELFTHS, (len(weights), len(space.parameters)))
        with np.errstate(all="ignore"):
            batch = _Batch(space, weights / weights.sum(axis=1, keepdims=True), twelfths / 12, actual)
            rows = batch.satisfying(formulas, deadline)
            defined = batch.all_nonzero(divisors)
        yield from (_measure(space, weights[row], twelfths[row], actual) for row in rows[defined][:_CANDIDATES])
        degenerate += [
            partial(_measure, space, weights[row], twelfths[row], actual) for row in rows[~defined][:_CANDIDATES]
        ]
    yield from (measure() for measure in degenerate)


def _measure(space: CellSpace, weights: Integers, twelfths: Integers, actual: Assignment) -> Measure:
    masses = [Fraction(int(weight), int(weights.sum())) for weight in weights]
    return space.measure(masses, [Fraction(int(value), 12) for value in twelfths], actual)


def _comparisons(formulas: Sequence[Formula]) -> Iterator[Comparison]:
    for leaf in leaves(*formulas):
        if isinstance(leaf, Independence):
            yield from equations(leaf)
        elif isinstance(leaf, Comparison):
            yield leaf


class _Batch:
    """Measures, one to a row, in floats."""

    def __init__(self, space: CellSpace, masses: Floats, parameters: Floats, actual: Assignment) -> None:
        self._space, self._masses, self._actual = space, masses, actual
        self._values: dict[algebra.Unknown, Floats] = dict(zip(space.parameters, parameters.T, strict=True))

    def satisfying(self, formulas: Sequence[Formula], deadline: Deadline) -> Integers:
        """Keep only the rows that satisfy the formulas, and return their first positions."""
        rows = np.arange(len(self._masses))
        for formula in formulas:
            kept = np.broadcast_to(truth(formula, self._leaf) if deadline.remaining else False, len(rows))
            rows, self._masses = rows[kept], self._masses[kept]
            self._values = {symbol: column[kept] for symbol, column in self._values.items()}
            if not len(rows):
                break
        return rows

    def all_nonzero(self, polynomials: Sequence[algebra.Polynomial]) -> Truths:
        found = np.ones(len(self._masses), dtype=bool)
        for polynomial in polynomials:
            found &= self._sign(polynomial) != 0
        return found

    def _leaf(self, leaf: Is | Comparison | Independence) -> Truths | np.bool_:
        if isinstance(leaf, Is):
            return np.bool_(self._actual[leaf.variable] == leaf.value)
        if isinstance(leaf, Independence):
            return np.asarray(truth(conjunction(equations(leaf)), self._leaf))
        part, weak = algebra.difference(leaf), leaf.relation in WEAK
        sign = self._sign(part.numerator) * self._sign(part.denominator)
        holds: Truths = _COMPARE[leaf.relation if weak else NEGATED[leaf.relation]](sign, 0)
        holds |= ~self.all_nonzero(part.divisors)
        return holds if weak else ~holds

    def _sign(self, polynomial: algebra.Polynomial) -> Integers:
        total = size = np.zeros(len(self._masses))
        for monomial, coefficient in polynomial.items():
            term = np.full(len(self._masses), approximate(coefficient))
            for symbol, power in monomial:
                term *= self._value(symbol) ** power
            total, size = total + term, size + abs(term)
        margin = _ROUNDING * size
        return np.where(total > margin, 1, np.where(total < -margin, -1, 0))

    def _value(self, symbol: algebra.Unknown) -> Floats:
        if isinstance(symbol, Likelihood) and symbol not in self._values:
            self._values[symbol] = self._masses @ self._space.cells_in(symbol.event).astype(float)
        return self._values[symbol]


def _batches(space: CellSpace, random: np.random.Generator) -> Iterator[Integers]:
    """Weights for the cells, roughly the simplest first."""
    cells = space.size
    count = max(16, min(_BATCH, _ENTRIES // (len(space.worlds) + len(space.likelihoods))))
    totals = [total for total in range(1, 25) if comb(cells + total - 1, total) <= count]
    picks = [np.array(list(combinations_with_replacement(range(cells), total))) for total in totals]
    if picks:
        yield np.concatenate([(pick[:, :, None] == np.arange(cells)).sum(axis=1) for pick in picks])[:count]
    yield _networks(space, random, count // 4)
    if cells <= 16:
        yield (np.arange(1, 2**cells)[:, None] >> np.arange(cells)) & 1
    for low, high in ((0, 3), (0, 6), (1, 6), (0, 30)):
        weights = random.integers(low, high, (count, cells))
        yield weights[weights.any(axis=1)]


def _networks(space: CellSpace, random: np.random.Generator, count: int) -> Integers:
    """Random Bayesian networks with coarse tables. Independences hold in them, as they never do by chance."""
    weights = np.ones((count, len(space.worlds)), dtype=np.int64)
    rank = random.random((count, len(space.variables)))
    rank[0] = 0  # no edges
    for child, variable in enumerate(space.variables):
        if (size := len(variable.values)) == 1:
            continue  # it would only double every weight, and enough such variables would overflow them
        parents = (rank < rank[:, [child]]) & (random.random(rank.shape) < 0.5)
        row = (parents * random.integers(1, 8, rank.shape)) @ space.worlds.T % 8
        tables = random.multinomial(2 * size, random.dirichlet([0.7] * size, (count, 8)))
        tables[0] = 2
        weights *= tables[np.arange(count)[:, None], row, space.worlds[:, child]]
    masses = np.zeros((space.size, count), dtype=np.int64)
    np.add.at(masses, space.cell_of, weights.T)
    masses = masses.T // np.gcd.reduce(masses, axis=0)[:, None]
    simplest_first: Integers = masses[np.argsort(masses.sum(axis=1), kind="stable")]
    return simplest_first
