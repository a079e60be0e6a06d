"""Choosing how to derive a joint table, and refusing at once if every way costs too much."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Sequence
from itertools import cycle
from math import prod
from random import Random
from typing import NamedTuple

from cilogic.elaborate.tactics import Tactics
from cilogic.errors import LimitError
from cilogic.kernel.tables.exact import table_bytes
from cilogic.kernel.tables.table import MAX_TABLE_BYTES
from cilogic.logic.network import Network
from cilogic.logic.numbers import decimal_text
from cilogic.logic.variables import Assignment, Variable
from cilogic.provers.networks.ancestry import Ancestry, Plan
from cilogic.provers.networks.circuits import ancestry
from cilogic.provers.networks.clusters import greedy_plan, ordered_plan
from cilogic.provers.networks.contraction import (
    CLASS_SIZED,
    SMALL_PLAN,
    Advance,
    SharedTables,
    contract,
    require_bytes,
    require_room,
)
from cilogic.provers.networks.elimination import Passes
from cilogic.provers.networks.frontier import frontier_plan
from cilogic.provers.networks.orders import FreePlan, cost_in_doubles, exact_cost, free_plan
from cilogic.provers.networks.tree import derive_on_tree
from cilogic.solvers.graphs import Elimination
from cilogic.wording import option

MAX_ENTRIES = 100_000_000
MAX_ROUNDED_TABLE = 2**27
MAX_ROUNDED_PRODUCTS = 2**34

# Costs are in table entries for each node. A search is made only while it costs less than it might save.
_CHEAP_IN_BN = 800
_WORTH_ANOTHER_FRONTIER = 1000
_WORTH_ELIMINATION = 1500
_WORTH_RESTART = 4000
_MAX_RESTARTS = 24
_MAX_FRONTIERS = 200
# A tree needs priors as well as messages, in fractions, and about n² independence steps.
_TREE_FACTOR = 40
_ENTRIES_PER_PAIR = 200
_SLOW = 2 * 10**9  # nanoseconds
_READABLE = 2000  # entries. A proof with so few has no factors, so that a trace can unfold it and it can be expanded
_EXPANDABLE = 20  # nodes. The exact marginals of such a network are derived without factors, which expands best

_Planner = Callable[[Ancestry, Random], Plan]


class Work(NamedTuple):
    """How tables are to be derived, and who is told."""

    advance: Advance = lambda part: None
    is_rounded: bool = False
    is_stepwise: bool = True  # no factors, since the proof may be expanded
    on_slow: Callable[[], None] = lambda: None  # is called before exact work that will take seconds

    def shared_among(self, parts: int) -> Work:
        return self if parts == 1 else self._replace(advance=lambda part: self.advance(part / parts))


def joint_tables(
    tactics: Tactics, network: Network, evidence: Assignment, groups: Sequence[Sequence[Variable]], work: Work
) -> Iterator[int]:
    """For each group of variables, the line of its joint table with the evidence."""
    found: dict[Variable, int] = {}
    if len(groups) > 1 and all(len(group) == 1 for group in groups) and not work.is_stepwise:
        found = _marginals(tactics, network, evidence, {variable for (variable,) in groups}, work)
    shared: SharedTables | None = {} if len(groups) > 1 else None
    for group in groups:
        if group[0] in found:
            yield found[group[0]]
        else:
            yield joint_table(tactics, network, evidence, group, shared, work.shared_among(len(groups)))


def joint_table(
    tactics: Tactics,
    network: Network,
    evidence: Assignment,
    kept: Collection[Variable],
    shared: SharedTables | None,
    work: Work,
) -> int:
    """The line of the table of `P(kept & evidence)`."""
    graph = ancestry(network, evidence, kept)
    if work.is_rounded:
        return _rounded_table(tactics, network, graph, kept, shared, work)
    if graph.has_events:
        return _by_elimination(tactics, network, graph, _free_plan(network, graph, work), kept, work)
    system = tactics.context.system
    has_clusters = {"WU", "CON"} <= system.rules
    plan, tree = frontier_plan(graph), None
    if plan.entries > _READABLE and not (work.is_stepwise or network.parameters):
        free = _free_plan(network, graph, work)
        if sum(free.products) > _READABLE or not has_clusters:
            return _by_elimination(tactics, network, graph, free, kept, work)
    if not has_clusters:
        tries = min(_MAX_FRONTIERS, 20_000 // len(graph))
        plan = _restarted(graph, plan, [frontier_plan], tries, _WORTH_ANOTHER_FRONTIER)
        hint = f"{option('system', 'graphoid')} may need far fewer"
    else:
        hint = _way_out(graph)
        if plan.entries > _CHEAP_IN_BN * len(graph):
            plan = _best_clusters(graph, plan)
            tree = None if network.parameters else _better_tree(graph, plan)
    entries = plan.entries if tree is None else _tree_cost(graph, tree)
    _require_affordable(entries, MAX_ENTRIES, f"a proof in {system.name}", hint)
    if tree is None:
        require_room(network, graph, plan)
    if entries > SMALL_PLAN:
        _tell_if_slow(exact_cost(entries, entries, sum(_bits(network, graph)), 0), work)
    if tree is not None:
        return derive_on_tree(tactics, network, graph, tree, work.advance)
    return contract(tactics, network, graph, plan, shared, work.advance)


def _by_elimination(
    tactics: Tactics, network: Network, graph: Ancestry, plan: FreePlan, kept: Collection[Variable], work: Work
) -> int:
    _require_exact_room(plan, _way_out(graph))
    _tell_if_slow(sum(plan.costs), work)
    return Passes(tactics, network, graph, plan, "load").joint(kept, work.advance)


def _rounded_table(
    tactics: Tactics,
    network: Network,
    graph: Ancestry,
    kept: Collection[Variable],
    shared: SharedTables | None,
    work: Work,
) -> int:
    is_small = len(network.nodes) <= CLASS_SIZED and not graph.has_events
    if is_small and (frontier := frontier_plan(graph)).entries <= SMALL_PLAN:
        return contract(tactics, network, graph, frontier, shared, work.advance, "round")
    plan = _free_plan(network, graph, work)
    largest, hint = max(plan.stored, default=0), _way_out(graph)
    _require_affordable(largest, MAX_ROUNDED_TABLE, "even in floating point, one step", hint)
    _require_affordable(sum(plan.products), MAX_ROUNDED_PRODUCTS, "even in floating point, a proof", hint)
    return Passes(tactics, network, graph, plan, "round").joint(kept, work.advance)


def _marginals(
    tactics: Tactics, network: Network, evidence: Assignment, variables: set[Variable], work: Work
) -> dict[Variable, int]:
    """In two passes. Nothing is found if the network is small, or too wide to be taken whole."""
    is_small = len(network.nodes) <= (CLASS_SIZED if work.is_rounded else _EXPANDABLE)
    if is_small and not any(variable.event for variable in evidence):
        return {}
    graph = ancestry(network, evidence, (), variables)
    plan = _free_plan(network, graph, work)
    if work.is_rounded:
        if sum(plan.stored) > MAX_ROUNDED_TABLE or sum(plan.products) > MAX_ROUNDED_PRODUCTS:
            return {}
    else:
        bits = max(plan.bits, default=0)  # going back, a factor can cover nearly all the nodes
        _tell_if_slow(3 * exact_cost(sum(plan.products), sum(plan.stored), bits, 0), work)
        if table_bytes(sum(plan.products), bits) > MAX_TABLE_BYTES:
            return {}
    load = "round" if work.is_rounded else "load"
    return Passes(tactics, network, graph, plan, load).marginals(variables, work.advance)


def _free_plan(network: Network, graph: Ancestry, work: Work) -> FreePlan:
    return free_plan(graph, _bits(network, graph), cost_in_doubles if work.is_rounded else exact_cost)


def _bits(network: Network, graph: Ancestry) -> list[int]:
    return [0 if variable.event else network.nodes[variable].scale.bit_length() for variable in graph.variables]


def _way_out(graph: Ancestry) -> str:
    if graph.has_events:
        return "an event is hard if its parts share many variables, so ask about fewer parts at a time"
    return "observe fewer nodes"


def _require_exact_room(plan: FreePlan, hint: str) -> None:
    _require_affordable(sum(plan.products), MAX_ENTRIES, "an exact proof", hint)
    require_bytes(
        *max(zip(plan.products, plan.bits, strict=True), key=lambda merge: table_bytes(*merge), default=(0, 0))
    )


def _tell_if_slow(cost: int, work: Work) -> None:
    if cost > _SLOW:
        work.on_slow()


def _best_clusters(graph: Ancestry, best: Plan) -> Plan:
    best = _cheaper(best, greedy_plan(graph))
    if best.entries > _WORTH_ELIMINATION * len(graph):
        best = _cheaper(best, ordered_plan(graph))
    return _restarted(graph, best, [greedy_plan, ordered_plan], min(_MAX_RESTARTS, 6000 // len(graph)), _WORTH_RESTART)


def _restarted(graph: Ancestry, best: Plan, planners: list[_Planner], tries: int, worth: int) -> Plan:
    """Let the planners take turns with random choices, for as long as a try costs less than it might save."""
    random = Random(0)
    for attempt, planner in zip(range(1, tries + 1), cycle(planners)):
        if best.entries < attempt * worth * len(graph):
            break
        best = _cheaper(best, planner(graph, random))
    return best


def _better_tree(graph: Ancestry, plan: Plan) -> Elimination | None:
    if plan.entries <= _ENTRIES_PER_PAIR * len(graph) ** 2:
        return None
    tree = graph.eliminate(observed_too=True)
    return tree if _tree_cost(graph, tree) < plan.entries else None


def _tree_cost(graph: Ancestry, tree: Elimination) -> int:
    bags = [graph.asked, *[around | {node} for node, around in tree.items()]]
    entries = sum(prod([len(graph.variables[node].values) for node in bag]) for bag in bags)
    return _TREE_FACTOR * entries + _ENTRIES_PER_PAIR * len(graph) ** 2


def _cheaper(first: Plan, second: Plan) -> Plan:
    return second if second.entries < first.entries else first


def _require_affordable(entries: int, limit: int, subject: str, hint: str) -> None:
    if entries > limit:
        estimate = f"{entries:,}" if entries < 10**15 else decimal_text(entries, 2)
        message = f"{subject} needs about {estimate} table entries, past the limit of {limit:,}"
        raise LimitError("proof-too-large", message, hint=hint)
