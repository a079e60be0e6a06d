"""Directed graphs that independence premises describe. What such a graph separates is derivable."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeAlias

from cilogic.elaborate.tactics import Tactics
from cilogic.logic.formulas import Independence
from cilogic.logic.variables import Variable, VariableSet, members, set_of
from cilogic.provers.independence.d_separation import Arrows, open_walk, separate, side_of
from cilogic.provers.independence.triples import Triple, bits, reshape, unmask

Graph: TypeAlias = dict[int, int]  # each node's parents, which come before it


def described(triples: Iterable[Triple], universe: int) -> Graph:
    """A graph in which the independence of each node from the earlier ones, given its parents, is in one triple."""
    oriented = [way for triple in triples if not triple.left & triple.right for way in (triple, triple.swapped)]
    # Names break the ties, since the masks depend on what else this process has read.
    rank = {1 << variable.index: place for place, variable in enumerate(members(unmask(universe)))}
    last_first: Graph = {}
    rest = universe
    while rest:
        oriented = [way for way in oriented if way.left & rest and way.right & rest and not way.given & ~rest]
        candidates, independent = rest, 0
        if oriented:
            best = min(oriented, key=lambda way: ((rest & ~way.variables).bit_count(), -(way.right & rest).bit_count()))
            uncovered = rest & ~best.variables
            candidates, independent = (uncovered, 0) if uncovered else (best.left & rest, best.right)
        node = max(bits(candidates), key=rank.__getitem__)
        rest ^= node
        last_first[node] = rest & ~independent
    return dict(reversed(last_first.items()))


def active_walk(graph: Graph, triple: Triple) -> list[int] | None:
    """A shortest walk between the two sides that the condition leaves open, or None if they are d-separated."""
    given = set(bits(triple.given))
    walk = open_walk(_arrows(graph), bits(triple.left), set(bits(triple.right)), given, given)
    return None if walk is None else [node for node, _ in walk]


def derive_separation(
    tactics: Tactics, graph: Graph, wanted: Independence, markov: Callable[[Tactics, Independence], int]
) -> int:
    """By induction along the ancestors, each of which joins one side or the condition."""
    target = Triple.of(wanted)
    ancestors = target.variables
    for node in reversed(graph):
        if node & ancestors:
            ancestors |= graph[node]
    variables = {node: members(unmask(node))[0] for node in graph if node & ancestors}
    near = side_of(_arrows(graph), variables, bits(target.left), set(bits(target.given)))

    def local(variable: Variable, others: VariableSet, given: VariableSet) -> int:
        return markov(tactics, Independence(set_of([variable]), others, given))

    line = separate(tactics, local, list(variables.values()), {variables[node] for node in near}, wanted.given)
    return reshape(tactics, line, wanted)


def _arrows(graph: Graph) -> Arrows[int]:
    children: dict[int, list[int]] = {node: [] for node in graph}
    for node, parents in graph.items():
        for parent in bits(parents):
            children[parent].append(node)
    return Arrows(lambda node: bits(graph[node]), children.__getitem__)
