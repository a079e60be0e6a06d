"""Carrying out a plan: the table steps for each merge, and the independences that they need.

A cluster of nodes has the table `P(its nodes | its parents)`. A merge is `P(E, L | G) = P(L | E, G) * P(E | G)`: extend
both conditions, chain, and sum out the nodes that nothing else needs. One `combine` step does all that.
In A → B → C, `I(C, A | B)` extends `P(C | B)` to `P(C | A, B)`. Chained onto `P(A, B)` that gives `P(A, B, C)`.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from cilogic.elaborate.tactics import Tactics
from cilogic.errors import LimitError
from cilogic.kernel.tables.exact import table_bytes
from cilogic.kernel.tables.table import MAX_TABLE_BYTES
from cilogic.logic.assignments import count_assignments
from cilogic.logic.formulas import Independence
from cilogic.logic.network import Network
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import EMPTY, VariableSet, set_of
from cilogic.provers.networks.ancestry import Ancestry, Plan

# Tables under one evidence that have been derived and not freed, by their event and condition.
SharedTables: TypeAlias = dict[tuple[VariableSet, VariableSet], int]
Advance: TypeAlias = Callable[[float], None]  # is told what fraction of the work a step was

CLASS_SIZED = 10  # nodes. In such a network a merge is three steps, since somebody may read each of their tables
SMALL_PLAN = 5000  # entries; below this, freeing tables and reporting progress cost more than they are worth


@dataclass(slots=True, eq=False)
class _Cluster:
    event: VariableSet  # its nodes that are observed, asked about or needed by a node outside it
    given: VariableSet  # its parents
    joint: VariableSet = EMPTY  # the event before the finished nodes are summed out
    wanted: VariableSet = EMPTY  # what a later step will add to the condition
    used: bool = False  # whether its table is needed


def contract(
    tactics: Tactics,
    network: Network,
    graph: Ancestry,
    plan: Plan,
    shared: SharedTables | None,
    advance: Advance,
    load: str = "load",
) -> int:
    """The line of the joint table of the kept variables. With `shared`, tables are used again and not freed."""
    clusters = _clusters(network, graph, plan)
    tables = _mark_needs(clusters, plan, len(graph), shared or {})
    independences: dict[_Cluster, int] = {}  # the line `I(event, wanted | given)`, or for a node its Markov axiom
    evidence, is_large = graph.evidence, plan.entries > SMALL_PLAN

    def prepare(number: int) -> _Cluster:
        cluster = clusters[number]
        if number < len(graph):  # a node is loaded just before it is merged, which reads best
            if cluster.used:
                tables[cluster] = tactics.add(Scope(cluster.event, cluster.given, evidence), load)
            if cluster.wanted:
                independences[cluster] = tactics.add(network.markov_axiom(graph.variables[number]), "Ax")
        return cluster

    def at_once(earlier: _Cluster, later: _Cluster, merged: _Cluster) -> int:
        cited = [tables[later], tables[earlier]]
        for cluster, given in ((later, earlier.event | merged.given), (earlier, merged.given)):
            if given != cluster.given:
                cited.append(independences[cluster])
        return tactics.add(Scope(merged.event, merged.given, evidence), "combine", *cited)

    def under(cluster: _Cluster, given: VariableSet) -> int:
        if given == cluster.given:
            return tables[cluster]
        return tactics.add(Scope(cluster.event, given, evidence), "extend", tables[cluster], independences[cluster])

    def step_by_step(earlier: _Cluster, later: _Cluster, merged: _Cluster) -> int:
        factors = under(later, earlier.event | merged.given), under(earlier, merged.given)
        line = tactics.add(Scope(merged.joint, merged.given, evidence), "chain", *factors)
        if merged.event is merged.joint:
            return line
        return tactics.add(Scope(merged.event, merged.given, evidence), "sum", line)

    merge = at_once if is_large or len(network.nodes) > CLASS_SIZED else step_by_step
    for (first, second), merged in zip(plan.merges, clusters[len(graph) :], strict=True):
        earlier, later = prepare(first), prepare(second)
        if merged.used and merged not in tables:
            tables[merged] = merge(earlier, later, merged)
            if is_large:
                advance(_products(tactics, tables[earlier], tables[later]) / plan.entries)
            if shared is not None:
                shared[merged.event, merged.given] = tables[merged]
            elif is_large:
                tactics.release(tables[earlier])
                tactics.release(tables[later])
        if merged.wanted:
            lines = independences[earlier], independences[later]
            independences[merged] = _merge_independences(tactics, *lines, earlier.event, merged)
    if not is_large:
        advance(1)
    return tables[prepare(len(clusters) - 1)]


def _products(tactics: Tactics, one: int, other: int) -> int:
    """How many multiplications it takes to merge two tables."""
    return count_assignments({*tactics.table(one).axes, *tactics.table(other).axes})


def _clusters(network: Network, graph: Ancestry, plan: Plan) -> list[_Cluster]:
    variables = graph.variables
    clusters = [_Cluster(scope.event, scope.given) for scope in map(network.scopes.__getitem__, variables)]
    # For each cluster, how many of each node's family (itself and its children) it holds, while not all.
    held = [{other: 1 for other in (node, *graph.parents[node]) if not graph.kept[other]} for node in range(len(graph))]
    for first, second in plan.merges:
        counts, fewer = held[first], held[second]
        if len(counts) < len(fewer):
            counts, fewer = fewer, counts
        finished = []
        for node, count in fewer.items():
            counts[node] = counts.get(node, 0) + count
            if counts[node] > len(graph.children[node]):
                del counts[node]
                finished.append(variables[node])
        held.append(counts)
        earlier, later = clusters[first], clusters[second]
        event = earlier.event | later.event
        given = (earlier.given | later.given) - event
        clusters.append(_Cluster(event - set_of(finished) if finished else event, given, event))
    return clusters


def require_room(network: Network, graph: Ancestry, plan: Plan) -> None:
    """Exact numbers grow with the nodes that a table covers, so few entries can still be too many."""
    bits = [network.nodes[variable].scale.bit_length() for variable in graph.variables]
    if table_bytes(plan.entries, sum(bits)) <= MAX_TABLE_BYTES:
        return
    observed, clusters = set_of(graph.evidence), _clusters(network, graph, plan)
    for (first, second), merged in zip(plan.merges, clusters[len(graph) :], strict=True):
        bits.append(bits[first] + bits[second])
        require_bytes(count_assignments((merged.joint | merged.given) - observed), bits[-1])


def require_bytes(entries: int, bits: int) -> None:
    if (size := table_bytes(entries, bits)) > MAX_TABLE_BYTES:
        message = f"the proof needs a table of {entries:,} exact numbers, about {size / 2**30:.1f} GiB"
        raise LimitError("proof-too-large", f"{message}, past the limit of {MAX_TABLE_BYTES >> 30} GiB")


def _mark_needs(clusters: list[_Cluster], plan: Plan, leaves: int, shared: SharedTables) -> dict[_Cluster, int]:
    """From the last merge back: which tables must be derived, and what each must be independent of.

    Returns the lines of the tables that are there already.
    """
    tables = {}
    clusters[-1].used = True
    for (first, second), merged in zip(reversed(plan.merges), reversed(clusters[leaves:]), strict=True):
        earlier, later = clusters[first], clusters[second]
        if shared and (merged.event, merged.given) in shared:
            tables[merged] = shared[merged.event, merged.given]
        earlier.used = later.used = merged.used and merged not in tables
        if earlier.used or merged.wanted:
            outside = merged.wanted | merged.given
            earlier.wanted = outside - earlier.given
            later.wanted = (outside | earlier.event) - later.given
    return tables


def _merge_independences(tactics: Tactics, earlier: int, later: int, first_event: VariableSet, merged: _Cluster) -> int:
    """`I(W, E | G)` and `I(W, L | E, G)` give `I(W, {E, L} | G)` by CON, for what is wanted of the merged cluster."""
    wanted, given = merged.wanted, merged.given
    first = tactics.symmetric(tactics.weaken(earlier, wanted, given))
    second = tactics.symmetric(tactics.weaken(later, wanted, given | first_event))
    both = tactics.add(Independence(wanted, merged.joint, given), "CON", first, second)
    return tactics.symmetric(tactics.weaken(both, merged.event))
