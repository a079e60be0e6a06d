"""In which order to multiply the nodes' own tables, when any two may be merged.

An order is a binary tree. It starts from an order of elimination or, as suits a grid, from a frontier. Then each costly
merge is taken apart into a few pieces, and the cheapest way to put those together is found by trying every split.
For three matrices that is the choice between (AB)C and A(BC).
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from math import prod
from random import Random
from typing import NamedTuple, TypeAlias

from cilogic.provers.networks.ancestry import Ancestry
from cilogic.provers.networks.frontier import frontier_plan

# Nanoseconds for a merge, from its products, the entries that it reads and writes, and the bits of each side's numbers.
Cost: TypeAlias = Callable[[int, int, int, int], int]

# A search is made only where the work that it might save takes several times as long as the search does.
_WORTH_RESTART = 600_000  # nanoseconds, for each node and each order so far
_WORTH_REGROUPING = 1_000_000  # nanoseconds, for one merge
_MAX_RESTARTS = 24
_PIECES = 5
_HOPELESS = 10**13  # nanoseconds. No regrouping will make this affordable
_PAST_LUCK = 10**22  # nor will another random order this


def cost_in_doubles(products: int, entries: int, bits: int, other_bits: int) -> int:
    return products // 8 + 2 * entries


def exact_cost(products: int, entries: int, bits: int, other_bits: int) -> int:
    length = bits + other_bits
    return products * (30 + length // 40 + bits * other_bits // 5000) + entries * (20 + length // 50)


class FreePlan(NamedTuple):
    """As in a `Plan`, the nodes are the first factors and each merge makes the next. Any two may merge."""

    merges: list[tuple[int, int]]
    costs: list[int]  # of each merge
    products: list[int]
    stored: list[int]  # entries of its result
    bits: list[int]  # of its numbers


@dataclass(slots=True, eq=False)
class _Factor:
    axes: set[int]
    size: int
    bits: int
    parts: tuple[_Factor, ...] = ()  # none in a node's own table
    number: int = 0  # in the plan
    products: int = 0
    cost: int = 0


def free_plan(graph: Ancestry, bits: Sequence[int], cost: Cost) -> FreePlan:
    """`bits` has the length of the numbers in each node's own table."""
    search = _Search(graph, bits, cost)
    best = search.improved(search.by_elimination(None))
    for attempt in range(1, 2 + min(_MAX_RESTARTS, 12_000 // len(graph))):
        if _total(best) < attempt * _WORTH_RESTART * len(graph) or (attempt > 1 and _total(best) > _PAST_LUCK):
            break
        root = search.by_frontier() if attempt == 1 else search.by_elimination(Random(attempt))
        best = min(best, search.improved(root), key=_total)
    for number, merge in enumerate(best, len(graph)):
        merge.number = number
    return FreePlan(
        [(merge.parts[0].number, merge.parts[1].number) for merge in best],
        [1 + merge.cost for merge in best],
        [merge.products for merge in best],
        [merge.size for merge in best],
        [merge.bits for merge in best],
    )


def _total(merges: list[_Factor]) -> int:
    return sum([merge.cost for merge in merges])


def _merges(root: _Factor) -> list[_Factor]:
    """Each after its parts."""
    found, pending = [], [root]
    while pending:
        if (factor := pending.pop()).parts:
            found.append(factor)
            pending += factor.parts
    return found[::-1]


class _Search:
    def __init__(self, graph: Ancestry, bits: Sequence[int], cost: Cost) -> None:
        self._graph, self._bits, self._cost, self._size_of = graph, bits, cost, graph.sizes.__getitem__

    def improved(self, root: _Factor) -> list[_Factor]:
        """The merges of the tree, once the costly ones have been regrouped."""
        merges = _merges(root)
        while _WORTH_REGROUPING < (total := _total(merges)) < _HOPELESS:
            least, pending = max(_WORTH_REGROUPING, total // len(merges)), [root]
            while pending:
                if (merge := pending.pop()).cost + sum([part.cost for part in merge.parts]) > least:
                    self._regroup(merge)
                pending += merge.parts
            if _total(merges := _merges(root)) > 0.8 * total:
                break
        return merges

    def by_elimination(self, random: Random | None) -> _Factor:
        """For each variable of an elimination order, merge the factors that have it, the smallest first."""
        rank = {node: position for position, node in enumerate(self._graph.eliminate(random=random))}
        last, (factors, holders) = len(rank), self._own_tables()
        buckets: list[list[_Factor]] = [[] for _ in range(last + 1)]
        for factor in factors:
            buckets[min([rank.get(axis, last) for axis in factor.axes], default=last)].append(factor)
        for bucket in filter(None, buckets):
            factor, *others = sorted(bucket, key=lambda each: each.size)
            for other in others:
                factor = self._summed_product(factor, other, holders)
            if bucket is not buckets[last]:
                later = [rank.get(axis, last) for axis in factor.axes if holders[axis] > 1]
                buckets[min(later, default=last)].append(factor)
        return factor

    def by_frontier(self) -> _Factor:
        factors, holders = self._own_tables()
        for first, second in frontier_plan(self._graph).merges:
            factors.append(self._summed_product(factors[first], factors[second], holders))
        return factors[-1]

    def _own_tables(self) -> tuple[list[_Factor], list[int]]:
        """Each node's factor; and for each node, how many factors have it as an axis, counting the query."""
        graph, size_of, factors = self._graph, self._size_of, []
        for node, parents in enumerate(graph.parents):
            axes = {member for member in (node, *parents) if size_of(member) > 1}
            factors.append(_Factor(axes, prod(map(size_of, axes)), self._bits[node], (), node))
        return factors, [1 + len(children) + (node in graph.asked) for node, children in enumerate(graph.children)]

    def _summed_product(self, one: _Factor, other: _Factor, holders: list[int]) -> _Factor:
        for axis in one.axes & other.axes:
            holders[axis] -= 1
        return self._merged(one, other, {axis for axis in one.axes | other.axes if holders[axis] > 1})

    def _merged(self, one: _Factor, other: _Factor, axes: set[int]) -> _Factor:
        size, products = prod(map(self._size_of, axes)), prod(map(self._size_of, one.axes | other.axes))
        cost = self._cost(products, one.size + other.size + size, one.bits, other.bits)
        return _Factor(axes, size, one.bits + other.bits, (one, other), 0, products, cost)

    def _regroup(self, merge: _Factor) -> None:
        """Take its costliest parts apart, and merge the pieces again."""
        pieces, cost = list(merge.parts), merge.cost
        while len(pieces) < _PIECES and (part := max(pieces, key=lambda piece: piece.cost)).cost:
            pieces.remove(part)
            pieces += part.parts
            cost += part.cost
        least, best = self._cheapest(pieces, merge.axes)
        if least < cost:
            merge.parts, merge.products, merge.cost = best.parts, best.products, best.cost

    def _cheapest(self, pieces: list[_Factor], kept: set[int]) -> tuple[int, _Factor]:
        """A subset of the pieces is a mask."""
        mentioned: list[set[int]] = [set()]
        for piece in pieces:
            mentioned += [axes | piece.axes for axes in mentioned]
        whole = len(mentioned) - 1
        best = {1 << position: (0, piece) for position, piece in enumerate(pieces)}
        for subset in range(1, whole + 1):
            axes = mentioned[subset] & (kept | mentioned[whole - subset])
            for half in _halves(subset):
                (cost, one), (more, other) = best[half], best[subset - half]
                if subset not in best or cost + more < best[subset][0]:
                    merged = self._merged(one, other, axes)
                    if subset not in best or cost + more + merged.cost < best[subset][0]:
                        best[subset] = cost + more + merged.cost, merged
        return best[whole]


def _halves(subset: int) -> Iterator[int]:
    """One side of each way to split it in two."""
    half = rest = subset & (subset - 1)
    while half:
        yield half
        half = (half - 1) & rest
