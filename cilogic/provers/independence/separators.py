"""The independences that a graph implies: for each two nodes, each minimal set that d-separates them.

Such a set separates the two in the moral graph of their ancestors. One lies next to the first node, and from any of
them another is reached by stepping over one of its members (Kloks and Kratsch). A → B → C → D separates A from D by
{B}, and stepping over B gives {C}.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from cilogic.logic.formulas import Independence, independence
from cilogic.solvers.graphs import Graph


def implied(graph: Graph) -> Iterator[Independence]:
    variables = graph.variables
    for one, other in combinations(range(len(graph)), 2):
        if one not in graph.parents[other]:
            near = _moral(graph, graph.ancestral([variables[one], variables[other]]))
            for separator in _minimal_separators(near, one, other):
                yield independence([variables[one]], [variables[other]], [variables[node] for node in separator])


def _moral(graph: Graph, nodes: set[int]) -> dict[int, set[int]]:
    """Each node with all that share a family with it, itself among them."""
    near: dict[int, set[int]] = {node: set() for node in nodes}
    for child in nodes:
        for member in (family := {child, *graph.parents[child]}):
            near[member] |= family
    return near


def _minimal_separators(near: dict[int, set[int]], one: int, other: int) -> Iterator[frozenset[int]]:
    def border(removed: set[int]) -> frozenset[int]:
        """The removed nodes that can be reached from the other."""
        reached, pending = {other}, [other]
        while pending:
            new = near[pending.pop()] - reached
            reached |= new
            pending += new - removed
        return frozenset(reached & removed)

    pending = [border(near[one])]
    seen = set(pending)
    while pending:
        yield (separator := pending.pop())
        for node in sorted(separator - near[other]):
            if (following := border(near[node] | separator)) not in seen:
                seen.add(following)
                pending.append(following)
