"""Directed graphs that independence premises describe. What such a graph separates is derivable."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from cilogic.elaborate.tactics import Tactics
from cilogic.logic.formulas import Independence
from cilogic.logic.variables import Variable, VariableSet, members, set_of, variables_at
from cilogic.provers.independence.d_separation import separate
from cilogic.provers.independence.triples import Triple, unmask
from cilogic.solvers.graphs import Graph


def described(triples: Iterable[Triple], universe: int) -> Graph:
    """A graph in which the independence of each node from the earlier ones, given its parents, is in one triple."""
    oriented = [way for triple in triples if not triple.left & triple.right for way in (triple, triple.swapped)]
    # Names break the ties, since the masks depend on what else this process has read.
    rank = {variable: place for place, variable in enumerate(members(unmask(universe)))}
    last_first = {}
    rest = universe
    while rest:
        oriented = [way for way in oriented if way.left & rest and way.right & rest and not way.given & ~rest]
        candidates, independent = rest, 0
        if oriented:
            best = min(oriented, key=lambda way: ((rest & ~way.variables).bit_count(), -(way.right & rest).bit_count()))
            uncovered = rest & ~best.variables
            candidates, independent = (uncovered, 0) if uncovered else (best.left & rest, best.right)
        node = max(variables_at(candidates), key=rank.__getitem__)
        rest ^= 1 << node.index
        last_first[node] = sorted(variables_at(rest & ~independent), key=rank.__getitem__)
    return Graph(dict(reversed(last_first.items())))


def derive_separation(
    tactics: Tactics, graph: Graph, wanted: Independence, markov: Callable[[Tactics, Independence], int]
) -> int:
    """By induction along the ancestors, each of which joins one side or the condition."""

    def local(variable: Variable, others: VariableSet, given: VariableSet) -> int:
        return markov(tactics, Independence(set_of([variable]), others, given))

    return separate(tactics, local, graph, wanted)
