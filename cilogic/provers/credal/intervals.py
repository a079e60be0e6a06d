"""An interval network as the search sees it: numbered nodes, and rows that are polytopes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import prod
from operator import mul
from typing import NamedTuple, TypeAlias

from cilogic.logic.variables import Variable
from cilogic.provers.credal.mixtures import MixedRow, MixedRows
from cilogic.provers.networks.stated_tables import Family
from cilogic.solvers.rationals import Exact, Rational, approximate, fraction, rational

Cell: TypeAlias = tuple[tuple[int, int], ...]  # an atom: nodes in rising order, each with a value
Distribution: TypeAlias = tuple[Exact, ...]


class Vertex(NamedTuple):
    """The values in `high` are at their upper ends and the others at their lower ends, but `pivot` takes the rest."""

    high: frozenset[int]
    pivot: int
    distribution: Distribution
    floats: tuple[float, ...]  # the same, rounded


class IntervalRow:
    """The distributions of a node, given one atom of its parents. A row that nothing fits is taken as unconstrained."""

    def __init__(self, node: int, given: Cell, ends: Sequence[tuple[Fraction, Fraction]]) -> None:
        self.node, self.given = node, given
        lower, upper = ([rational(end) for end in side] for side in zip(*ends, strict=True))
        self.is_empty = any(low > high for low, high in ends) or not sum(lower) <= 1 <= sum(upper)
        self.lower = [Rational(0)] * len(ends) if self.is_empty else lower
        self.upper = [Rational(1)] * len(ends) if self.is_empty else upper
        self.room = [high - low for low, high in zip(self.lower, self.upper, strict=True)]
        self.spare = 1 - sum(self.lower)
        self.free = [value for value, room in enumerate(self.room) if room]
        self.is_point = len(self.free) < 2 or self.spare in (0, sum(self.room))
        self._cheapest: dict[tuple[int, ...], Vertex] = {}

    def vertex(self, high: frozenset[int], pivot: int) -> Vertex:
        entries = [self.upper[value] if value in high else low for value, low in enumerate(self.lower)]
        entries[pivot] += 1 - sum(entries)
        return Vertex(high, pivot, tuple(entries), tuple(map(approximate, entries)))

    def cheapest(self, costs: Sequence[Exact] | Sequence[float]) -> Vertex:
        """The vertex of least expected cost, which fills the cheapest values first."""
        order = tuple(sorted(self.free, key=costs.__getitem__))
        if order not in self._cheapest:
            spare, filled = self.spare, 0
            while filled < len(order) and self.room[order[filled]] < spare:
                spare -= self.room[order[filled]]
                filled += 1
            self._cheapest[order] = self.vertex(frozenset(order[:filled]), order[filled] if order else 0)
        return self._cheapest[order]

    def centre(self) -> Distribution:
        """A distribution in which every value is possible that can be."""
        least = [max(low, 1 - sum(self.upper) + high) for low, high in zip(self.lower, self.upper, strict=True)]
        room = [min(high, low + self.spare) - at for low, high, at in zip(self.lower, self.upper, least, strict=True)]
        share = rational(1 - sum(least)) / sum(room) if any(room) else 0
        return tuple(low + share * more for low, more in zip(least, room, strict=True))


class MixtureRow(IntervalRow):
    """The mixtures of some distributions. Its intervals only enclose them."""

    def __init__(self, node: int, given: Cell, stated: MixedRow) -> None:
        columns = zip(*stated.corners, strict=True)
        super().__init__(node, given, [(fraction(min(column)), fraction(max(column))) for column in columns])
        self.stated = stated
        self._vertices = [Vertex(frozenset(), 0, each, tuple(map(approximate, each))) for each in stated.corners]

    def cheapest(self, costs: Sequence[Exact] | Sequence[float]) -> Vertex:
        is_rounded = isinstance(costs[0], float)
        return min(
            self._vertices, key=lambda each: sum(map(mul, costs, each.floats if is_rounded else each.distribution))
        )

    def centre(self) -> Distribution:
        return tuple(rational(sum(column)) / len(column) for column in zip(*self.stated.corners, strict=True))


class IntervalNetwork:
    """Nodes are numbered parents first, in an order that keeps sums over the `asked` variables short."""

    def __init__(self, families: dict[Variable, Family], asked: Iterable[Variable], mixed: MixedRows) -> None:
        self.variables = _order(families, set(asked))
        self.node = {variable: node for node, variable in enumerate(self.variables)}
        self.families = [families[variable] for variable in self.variables]
        self.sizes = [len(variable.values) for variable in self.variables]
        self.parents = [sorted(self.node[parent] for parent in family.parents) for family in self.families]
        self._rows: dict[tuple[int, Cell], IntervalRow] = {}
        self._mixed = mixed

    def row(self, node: int, given: Cell) -> IntervalRow:
        if (node, given) not in self._rows:
            name = self.positions(node, given)
            if stated := self._mixed.get((self.variables[node], name)):
                self._rows[node, given] = MixtureRow(node, given, stated)
            else:
                self._rows[node, given] = IntervalRow(node, given, self.families[node].intervals(name))
        return self._rows[node, given]

    def positions(self, node: int, given: Cell) -> tuple[int, ...]:
        """The row's name in its family."""
        values = dict(given)
        return tuple(values[self.node[parent]] for parent in self.families[node].parents)

    def rows(self, node: int, names: Iterable[tuple[int, ...]]) -> list[IntervalRow]:
        """The rows that have these names in the node's family."""
        parents = [self.node[parent] for parent in self.families[node].parents]
        return [self.row(node, tuple(sorted(zip(parents, name, strict=True)))) for name in names]


def _order(families: dict[Variable, Family], asked: set[Variable]) -> list[Variable]:
    """Backwards, take the childless ancestor that leaves the smallest frontier. Barren nodes come last."""
    place = {variable: position for position, variable in enumerate(families)}
    ancestors = set(asked)
    for variable in reversed(families):
        if variable in ancestors:
            ancestors.update(families[variable].parents)
    children = Counter(parent for variable in ancestors for parent in families[variable].parents)
    frontier, order = set(asked), []

    def cost(variable: Variable) -> tuple[float, int]:
        growth = prod(len(parent.values) for parent in families[variable].parents if parent not in frontier)
        return growth / len(variable.values), -place[variable]

    while frontier:
        order.append(last := min((variable for variable in frontier if not children[variable]), key=cost))
        frontier.remove(last)
        frontier.update(families[last].parents)
        children.subtract(families[last].parents)
    return order[::-1] + [variable for variable in families if variable not in ancestors]
