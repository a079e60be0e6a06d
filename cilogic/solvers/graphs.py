"""Graphs on numbered nodes: directed ones, sets of nodes as masks, orders of elimination, and junction trees."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence, Set
from heapq import heapify, heappop, heappush
from math import prod
from random import Random
from typing import TYPE_CHECKING, NamedTuple, TypeAlias, TypeVar

from cilogic.logic.variables import Variable

if TYPE_CHECKING:
    from cilogic.logic.network import Network

Member = TypeVar("Member")
Elimination: TypeAlias = dict[int, frozenset[int]]  # the nodes in order, each with its neighbours when it goes

_HOPELESS = 2**64  # entries


class Graph:
    """A directed acyclic graph of variables, which are given and numbered parents first."""

    def __init__(self, parents: Mapping[Variable, Iterable[Variable]]) -> None:
        self.variables = list(parents)
        self.number = number = {variable: node for node, variable in enumerate(parents)}
        self.parents = [[number[parent] for parent in each] for each in parents.values()]
        self.children: list[list[int]] = [[] for _ in parents]
        for node, each in enumerate(self.parents):
            for parent in each:
                self.children[parent].append(node)

    @staticmethod
    def of(network: Network, variables: Iterable[Variable]) -> Graph:
        """These nodes and all their ancestors."""
        return Graph({variable: network.nodes[variable].parents for variable in network.ancestral(variables)})

    def __len__(self) -> int:
        return len(self.variables)

    def ancestral(self, variables: Iterable[Variable]) -> set[int]:
        """The nodes of these variables and of all their ancestors."""
        found = {self.number[variable] for variable in variables}
        for node in reversed(range(len(self))):
            if node in found:
                found.update(self.parents[node])
        return found


def linked(start: Iterable[Member], groups: Collection[Set[Member]]) -> set[Member]:
    """The start, and all that a chain of overlapping groups joins to it: {a, b} and {b, c} join c to a."""
    found, size = set(start), None
    while size != len(found):
        size = len(found)
        for group in groups:
            if not found.isdisjoint(group):
                found |= group
    return found


def bits(mask: int) -> Iterator[int]:
    """The positions of the ones, from the lowest."""
    while mask:
        lowest = mask & -mask
        yield lowest.bit_length() - 1
        mask ^= lowest


def minimum_fill(
    cliques: Iterable[Set[int]], sizes: Sequence[int], last: Set[int] = frozenset(), random: Random | None = None
) -> Iterator[tuple[int, frozenset[int]]]:
    """Eliminate every node outside `last`: join its neighbours to each other, and remove it. `random` varies the order.

    The next node has the least fill, which is the sum of  size(a) * size(b)  over its neighbours a, b that are not yet
    joined; and among those, the smallest table. In the square a-b-c-d-a, a goes first and joins b to d.
    """
    near: dict[int, set[int]] = defaultdict(set)
    for clique in (*cliques, last):
        for node in clique:
            near[node] |= clique
    for node, around in near.items():
        around.remove(node)
    size_of = sizes.__getitem__
    # Fills are counted once and then kept up to date, with the help of the sum of the sizes around each node.
    total = {node: sum(map(size_of, around)) for node, around in near.items()}
    table = {node: prod(map(size_of, around)) for node, around in near.items()}
    fill = dict.fromkeys(near, 0)  # that of a node in `last` is never read
    for node in near.keys() - last:
        around = near[node]
        apart = [sizes[one] * (total[node] - sizes[one] - sum(map(size_of, around & near[one]))) for one in around]
        fill[node] = sum(apart) // 2
    noise = {node: random.lognormvariate(0, 0.3) if random else 1 for node in sorted(near)}
    queue = [(fill[node] * noise[node], table[node], node) for node in near.keys() - last]
    heapify(queue)

    def join(one: int, other: int) -> set[int]:
        common = near[one] & near[other]
        for node in common:
            fill[node] -= sizes[one] * sizes[other]
        shared = sum(map(size_of, common))
        for end, new in ((one, other), (other, one)):
            fill[end] += sizes[new] * (total[end] - shared)
            total[end] += sizes[new]
            table[end] *= sizes[new]
            near[end].add(new)
        return common

    while queue:
        score, entries, node = heappop(queue)
        if node not in near or score != fill[node] * noise[node] or entries != table[node]:
            continue
        if entries > _HOPELESS:  # nobody will build this table, so take what is left as one clique
            rest = frozenset(near)
            for node in sorted(rest - last):
                yield node, (rest := rest - {node})
            return
        around, changed = near[node], set(near[node])
        yield node, frozenset(around)
        for one in around if fill[node] else ():
            for other in around - near[one] - {one}:
                changed |= join(one, other)
        for one in around:
            fill[one] -= sizes[node] * (total[one] - sizes[node] - (total[node] - sizes[one]))
            total[one] -= sizes[node]
            table[one] //= sizes[node]
            near[one].remove(node)
        del near[node]
        for one in changed - last - {node}:
            heappush(queue, (fill[one] * noise[one], table[one], one))


class Bag(NamedTuple):
    nodes: frozenset[int]
    shared: frozenset[int]  # with the parent
    children: list[int]  # earlier bags; the last bag is the root
    cliques: list[int]  # by their keys; each is in one bag, which has all its nodes


def junction_tree(
    elimination: Elimination, cliques: Mapping[int, Collection[int]], last: Set[int] = frozenset()
) -> list[Bag]:
    """A bag for each node and its neighbours, below that of the first of them to go. The root is `last`.

    A bag that adds nothing to a child takes that child's place.
    """
    rank = {node: position for position, node in enumerate(elimination)}
    root = len(rank)

    def home(nodes: Collection[int]) -> int:
        return min([rank.get(node, root) for node in nodes], default=root)

    owned, below = defaultdict(list), defaultdict[int, list[int]](list)
    for key, clique in cliques.items():
        owned[home(clique)].append(key)
    bags: dict[int, Bag] = {}
    for position, (node, around) in enumerate(elimination.items()):
        bag = Bag(around | {node}, around, below[position], owned[position])
        if twins := [child for child in bag.children if bags[child].shared == bag.nodes]:
            bag.children.remove(twins[0])
            twin = bags.pop(twins[0])
            bag = Bag(twin.nodes, around, twin.children + bag.children, twin.cliques + bag.cliques)
        bags[position] = bag
        below[home(around)].append(position)
    bags[root] = Bag(frozenset(last), frozenset(), below[root], owned[root])
    places = {position: place for place, position in enumerate(bags)}
    return [bag._replace(children=[places[child] for child in bag.children]) for bag in bags.values()]
