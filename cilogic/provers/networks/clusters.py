"""Plans in `graphoid` that need no division: merge clusters so that the graph of clusters stays acyclic.

A cluster's table is `P(its nodes | its parents)`. Two may merge unless a path between them passes through a third.
In A → B → C, B and C may merge into `P(C | A)`, with B summed out. A and C may not, as B lies between them.
"""

from __future__ import annotations

from heapq import heappop, heappush
from itertools import islice
from math import log, prod
from random import Random

from cilogic.provers.networks.ancestry import Ancestry, Plan
from cilogic.solvers.graphs import bits

_SIBLINGS_TRIED = 12


class _Clusters:
    """The graph of clusters. A set of clusters is a mask over the one node that stands for each."""

    def __init__(self, graph: Ancestry) -> None:
        self.graph = graph
        count = len(graph)
        self.merges: list[tuple[int, int]] = []
        self.entries = 0
        self.number = {node: node for node in range(count)}  # in the plan
        free = [size > 1 for size in graph.sizes]
        self.axes = [{other for other in (node, *graph.parents[node]) if free[other]} for node in range(count)]
        self.size = [self.product(axes) for axes in self.axes]
        self.users = [{node, *graph.children[node]} for node in range(count)]  # whose tables have this axis
        self.above, self.below = [0] * count, [0] * count
        for node in range(count):
            for parent in graph.parents[node]:
                self.above[node] |= self.above[parent] | 1 << parent
        for node in reversed(range(count)):
            for child in graph.children[node]:
                self.below[node] |= self.below[child] | 1 << child

    def product(self, axes: set[int]) -> int:
        return prod(map(self.graph.sizes.__getitem__, axes))

    def between(self, one: int, other: int) -> int:
        return (self.below[one] & self.above[other]) | (self.below[other] & self.above[one])

    def finished(self, one: int, other: int) -> set[int]:
        """The axes that merging the two would sum out."""
        users, kept = self.users, self.graph.kept
        return {axis for axis in self.axes[one] & self.axes[other] if len(users[axis]) == 2 and not kept[axis]}

    def merge(self, one: int, other: int) -> int:
        if self.below[other] >> one & 1:
            one, other = other, one
        axes, finished = self.axes[one] | self.axes[other], self.finished(one, other)
        self.entries += self.product(axes)
        for axis in self.axes[other]:
            self.users[axis].discard(other)
            self.users[axis].add(one)
        self.axes[one] = axes - finished
        self.size[one] = self.product(self.axes[one])
        self.merges.append((self.number[one], self.number.pop(other)))
        self.number[one] = len(self.graph) + len(self.merges) - 1
        both, above, below = 1 << one | 1 << other, self.above, self.below
        up, down = (above[one] | above[other]) & ~both, (below[one] | below[other]) & ~both
        above[one], below[one] = up, down
        others = ~(1 << other)
        for cluster in bits(up):
            below[cluster] = below[cluster] & others | down | 1 << one
        for cluster in bits(down):
            above[cluster] = above[cluster] & others | up | 1 << one
        return one

    def merge_all(self, group: set[int]) -> None:
        """Merge these clusters and all that lie between them, the cheapest allowed pair first."""
        up = down = 0
        for cluster in group:
            up, down = up | self.above[cluster], down | self.below[cluster]
        group = group | set(bits(up & down))
        while len(group) > 1:
            smallest = sorted(group, key=self.size.__getitem__)
            pairs = [
                (self.product(self.axes[one] | self.axes[other]), one, other)
                for at, one in enumerate(smallest[:_SIBLINGS_TRIED])
                for other in smallest[at + 1 :]
                if not self.between(one, other)
            ]
            _, one, other = min(pairs)
            group -= {one, other}
            group.add(self.merge(one, other))

    def plan(self) -> Plan:
        self.merge_all(set(self.number))
        return Plan(self.merges, self.entries)


def ordered_plan(graph: Ancestry, random: Random | None = None) -> Plan:
    """Follow an elimination order as closely as acyclicity allows."""
    clusters = _Clusters(graph)
    for node in graph.eliminate(random=random):
        clusters.merge_all(clusters.users[node])
    return clusters.plan()


def greedy_plan(graph: Ancestry, random: Random | None = None) -> Plan:
    """Always merge the pair whose table is smallest beside the two that it replaces."""
    clusters = _Clusters(graph)
    axes, size, number, users = clusters.axes, clusters.size, clusters.number, clusters.users
    heap: list[tuple[float, int, int, int, int, int]] = []

    # An observed leaf with one parent costs nothing to take into that parent.
    for node, parents in enumerate(graph.parents):
        if len(parents) == 1 and graph.sizes[node] == 1 and not graph.children[node]:
            clusters.merge(parents[0], node)

    def offer(one: int) -> None:
        for other in {other for axis in axes[one] for other in islice(users[axis], _SIBLINGS_TRIED)}:
            if number[other] < number[one] and not clusters.between(one, other):
                joint = clusters.product(axes[one] | axes[other])
                result = joint // clusters.product(clusters.finished(one, other))
                score = log(result) - log(size[one] + size[other]) + (random.gauss(0, 0.3) if random else 0)
                heappush(heap, (score, joint, one, other, number[one], number[other]))

    for cluster in number:
        offer(cluster)
    while heap:
        _, _, one, other, first, second = heappop(heap)
        if number.get(one) == first and number.get(other) == second and not clusters.between(one, other):
            offer(clusters.merge(one, other))
    return clusters.plan()
