"""Plans in `bn`: visit the nodes parents first, holding the joint table of those that are still needed.

That table is the frontier. Each visit multiplies its size by the node's number of values, and a node leaves it with its
last child. For `P(D)` in A → B → C → D, the frontier is {A}, {B}, {C}, {D}, and no table has more than two variables.
"""

from __future__ import annotations

from heapq import heapify, heappop, heappush
from random import Random

from cilogic.provers.networks.ancestry import Ancestry, Plan

_FEW_CHILDREN = 3  # with more left, one fewer hardly changes their priorities


def frontier_plan(graph: Ancestry, random: Random | None = None) -> Plan:
    """Greedily take the node that grows the frontier least. `random` varies the choices."""
    parents, children, sizes, kept = graph.parents, graph.children, graph.sizes, graph.kept
    count = len(graph)
    visited = [False] * count
    unvisited_children = [len(nodes) for nodes in children]
    # A root is visited just before its first child, so no child waits for one.
    waiting = [sum([1 for parent in nodes if parents[parent]]) for nodes in parents]
    noise = [random.lognormvariate(0, 0.7) for _ in sizes] if random else [1.0] * count
    order: list[int] = []
    width, entries = 1, 0

    def priority(node: int) -> tuple[float, int, int]:
        growth = sizes[node] * noise[node]
        for parent in parents[node]:
            if not visited[parent]:
                growth *= sizes[parent]
            if not kept[parent]:  # a parent with few children left will soon be summed out
                growth /= sizes[parent] ** (1 / unvisited_children[parent])
        return growth, -len(order), node

    ready = [priority(node) for node in range(count) if not waiting[node] and (parents[node] or not children[node])]
    heapify(ready)
    while ready:
        chosen = heappop(ready)[2]
        if visited[chosen]:
            continue
        roots = [parent for parent in parents[chosen] if not visited[parent]]
        for node in (*roots, chosen):
            visited[node] = True
            order.append(node)
            width *= sizes[node]
            entries += width
        for parent in parents[chosen]:
            unvisited_children[parent] -= 1
            if not unvisited_children[parent] and not kept[parent]:
                width //= sizes[parent]
        for child in children[chosen]:
            waiting[child] -= 1
            if not waiting[child]:
                heappush(ready, priority(child))
        for parent in parents[chosen]:
            if 0 < unvisited_children[parent] <= _FEW_CHILDREN or parent in roots:
                for sibling in children[parent]:
                    if not visited[sibling] and not waiting[sibling]:
                        heappush(ready, priority(sibling))
    frontiers = [order[0], *range(count, 2 * count)]  # the first node, and then the result of each merge
    return Plan(list(zip(frontiers, order[1:], strict=False)), entries)
