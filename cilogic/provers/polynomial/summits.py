"""Models of linear premises and independences in which a linear term is extreme. Floats only guess the conditionals.

Give each `P(x | z)` of an independence its own unknown c. Beside linear premises, only products are then left:

    P(x & y & z) = c·P(y & z),   which near c₀ and P₀ is   P(x & y & z) = c₀·P(y & z) + (c - c₀)·P₀(y & z).

A linear program takes a step in which c moves a little, and pays for each equation that it breaks. The steps shrink
whenever one brings no gain (successive linear programming). At the summit each c is rounded to a simple fraction. What
is left is linear, and is solved exactly.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from importlib.util import find_spec
from itertools import permutations, product
from operator import itemgetter

import numpy as np

from cilogic.elaborate.premises import stated, stated_facts
from cilogic.logic import algebra
from cilogic.logic.assignments import count_assignments
from cilogic.logic.formulas import TRUE, Comparison, Formula, Independence, Likelihood, Term, conjunction, number
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import variables_of
from cilogic.logic.variables import members, set_of
from cilogic.provers import linear
from cilogic.provers.bound import Bound
from cilogic.provers.independence.lemmas import atoms, likelihood
from cilogic.provers.independence.reasoner import Reasoner
from cilogic.provers.independence.triples import Triple
from cilogic.provers.linear.part import LinearPart
from cilogic.provers.polynomial.cases import MAX_CELLS, reading
from cilogic.provers.polynomial.space import CellSpace
from cilogic.provers.problem import Problem
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.lp.programs import Sense
from cilogic.solvers.minima import Floats
from cilogic.solvers.rationals import approximate, near, rational

_STARTS, _STEPS = 8, 40
_TOLERANCES = (1e-4, 1e-9)
_PRICE = 20  # of a broken equation or premise


def bound(problem: Problem, term: Term, upper: bool) -> Bound:
    facts, linear_part, best = stated(problem.context.premises), LinearPart(problem), Bound(term, upper)
    statements = _statements(problem, [each for each in facts if isinstance(each, Independence)])
    worlds = count_assignments(variables_of(term, *facts))
    if not statements or worlds > MAX_CELLS or not all(map(linear.is_linear, facts)) or not find_spec("highspy"):
        return best
    bounds = [each for each in facts if isinstance(each, Comparison) and each.relation != "!="]
    summits = _Summits(term, best.sign, bounds, statements, problem.deadline.share(0.6))
    _, shares = max(map(summits.climb, range(_STARTS)), key=itemgetter(0))
    for tolerance in _TOLERANCES:
        pins = [
            Comparison(likelihood(x, (*z, *y)), "=", number(near(shares[likelihood(x, z)], tolerance)))
            for x, y, z in _atoms(statements)
        ]
        end = linear_part.bound(term, upper, None, *pins)
        if isinstance(end, Bound) and isinstance(end.model, Measure) and linear_part.is_model(end.model):
            best = best.with_model(end.model)
    return best


def _statements(problem: Problem, facts: list[Independence]) -> list[Independence]:
    """Each with its smaller side first, and with the shorter condition that intersection would give it.

    Without that, two statements would share their conditionals, and these could not be rounded apart.
    """
    triples = [triple for triple in map(Triple.of, facts) if not triple.is_trivial]
    found = [min(each.formula, each.swapped.formula, key=lambda way: count_assignments(way.left)) for each in triples]
    for place, fact in enumerate(found):
        others = stated_facts(found[:place] + found[place + 1 :])
        reasoner = Reasoner(others, problem.context.system, tuple(found), problem.deadline)
        for (left, right), variable in product(permutations((fact.left, fact.right)), members(fact.given)):
            rest = fact.given - set_of([variable])
            if reasoner.derivation(Independence(set_of([variable]), right, rest | left)):
                found[place] = Independence(left, right, rest)
    return found


def _atoms(statements: Sequence[Independence]) -> Iterator[tuple[tuple[Formula, ...], ...]]:
    """The x, y and z of each equation. The last x follows from the others."""
    for each in statements:
        yield from product(atoms(each.left)[:-1], atoms(each.right), atoms(each.given))


class _Summits:
    """The masses are scaled so that the term's condition has mass 1, which makes the term linear in them."""

    def __init__(
        self,
        term: Term,
        sign: int,
        bounds: Sequence[Comparison],
        statements: Sequence[Independence],
        deadline: Deadline,
    ) -> None:
        self._deadline, ratio = deadline, algebra.ratio(term)
        self.conditionals: dict[Likelihood, int] = {}
        equations: list[tuple[int, Formula, Formula]] = []
        for x, y, z in _atoms(statements):
            place = self.conditionals.setdefault(likelihood(x, z), len(self.conditionals))
            equations.append((place, conjunction((*x, *y, *z)), conjunction((*y, *z))))
        readings = [reading(each) for each in bounds]
        named = [
            symbol
            for part in (ratio.numerator, *[part for part, _ in readings])
            for monomial in part
            for symbol, _ in monomial
        ]
        events = [Likelihood(event) for _, *pair in equations for event in pair]
        self._space = CellSpace(list(dict.fromkeys([*named, *ratio.conditions, *events])), deadline)
        self._places = np.array([place for place, _, _ in equations])
        self._joint = np.array([self._cells(joint) for _, joint, _ in equations])
        self._given = np.array([self._cells(given) for _, _, given in equations])
        self._gain = sign * self._row(ratio.numerator)
        self._unit = self._cells(ratio.conditions[0].event if ratio.conditions else TRUE)
        sides = [
            side * self._row(part) for part, relation in readings for side in ((1, -1) if relation == "=" else (1,))
        ]
        self._bounds = np.array(sides).reshape(len(sides), self._space.size)

    def climb(self, seed: int) -> tuple[float, dict[Likelihood, float]]:
        """A local maximum, and each conditional there."""
        random = np.random.default_rng(seed)
        shares, masses = random.random(len(self.conditionals)), random.dirichlet([1] * self._space.size)
        reach, height = 0.5, -np.inf
        for _ in range(_STEPS):
            if reach < 1e-9 or not (step := self._step(shares, masses, reach)):
                break
            promised, new_shares, new_masses = step
            if promised < height + 1e-12:
                break
            if (reached := self._height(new_shares, new_masses)) > height:
                is_poor = reached - height < 0.25 * (promised - height)
                shares, masses, height, reach = new_shares, new_masses, reached, reach / 2 if is_poor else reach
            else:
                reach /= 3
        return height, dict(zip(self.conditionals, shares.tolist(), strict=True))

    def _height(self, shares: Floats, masses: Floats) -> float:
        broken = np.abs(self._equations(shares) @ masses).sum() + np.maximum(-self._bounds @ masses, 0).sum()
        return float(self._gain @ masses - _PRICE * broken)

    def _equations(self, shares: Floats) -> Floats:
        return np.asarray(self._joint - shares[self._places, None] * self._given)

    def _step(self, shares: Floats, masses: Floats, reach: float) -> tuple[float, Floats, Floats] | None:
        """The unknowns are the masses, how far each share is above its least value, and the breaches."""
        from cilogic.solvers.lp.highs import FloatProgram

        low, high = np.maximum(shares - reach, 0), np.minimum(shares + reach, 1)
        count, bounds, size = len(self._places), len(self._bounds), self._space.size
        slopes = np.eye(len(shares))[self._places] * (self._given @ masses)[:, None]
        rows: list[tuple[Sense, float]] = [("=", each) for each in slopes @ (low - shares)]
        rows += [(">=", 0)] * bounds
        rows += [("=", 1), *[("<=", each) for each in high - low]]
        matrix = np.zeros((len(rows), size + len(shares)))
        matrix[: count + bounds + 1, :size] = np.vstack([self._equations(shares), self._bounds, self._unit])
        matrix[:count, size:], matrix[-len(shares) :, size:] = -slopes, np.eye(len(shares))
        columns = [{row: entry for row, entry in enumerate(column) if entry} for column in matrix.T.tolist()]
        breaches = [{row: 1.0} for row in range(count + bounds)] + [{row: -1.0} for row in range(count)]
        program = FloatProgram(rows, is_growing=True)
        program.add_columns([*-self._gain, *[0] * len(shares), *[_PRICE] * len(breaches)], columns + breaches)
        if not program.optimize(self._deadline):
            return None
        found = program.solution()
        return -found.value, low + found.primal[size : size + len(shares)], np.array(found.primal[:size])

    def _cells(self, event: Formula) -> Floats:
        return np.asarray(self._space.cells_in(event), dtype=float)

    def _row(self, polynomial: algebra.Polynomial) -> Floats:
        row = np.zeros(self._space.size)
        for monomial, coefficient in polynomial.items():
            event = next((each.event for each, _ in monomial if isinstance(each, Likelihood)), TRUE)
            row += approximate(rational(coefficient)) * self._cells(event)
        return row
