"""Choosing how to derive a joint table, and refusing at once if every way costs too much."""

from __future__ import annotations

from collections.abc import Callable, Collection
from itertools import cycle
from math import prod
from random import Random

from cilogic.elaborate.tactics import Tactics
from cilogic.errors import LimitError
from cilogic.logic.network import Network
from cilogic.logic.numbers import decimal_text
from cilogic.logic.variables import Assignment, Variable
from cilogic.provers.networks.ancestry import Ancestry, Plan
from cilogic.provers.networks.clusters import greedy_plan, ordered_plan
from cilogic.provers.networks.contraction import Advance, SharedTables, contract
from cilogic.provers.networks.frontier import frontier_plan
from cilogic.provers.networks.tree import derive_on_tree
from cilogic.solvers.graphs import Elimination
from cilogic.wording import option

MAX_ENTRIES = 100_000_000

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

_Planner = Callable[[Ancestry, Random], Plan]


def joint_table(
    tactics: Tactics,
    network: Network,
    evidence: Assignment,
    kept: Collection[Variable],
    shared: SharedTables | None,
    advance: Advance,
) -> int:
    """The line of the table of `P(kept & evidence)`."""
    graph = Ancestry(network, evidence, kept)
    system = tactics.context.system
    plan = frontier_plan(graph)
    if not {"WU", "CON"} <= system.rules:
        tries = min(_MAX_FRONTIERS, 20_000 // len(graph))
        plan = _restarted(graph, plan, [frontier_plan], tries, _WORTH_ANOTHER_FRONTIER)
        _require_affordable(plan.entries, system.name, f"{option('system', 'graphoid')} may need far fewer")
    elif plan.entries > _CHEAP_IN_BN * len(graph):
        plan = _best_clusters(graph, plan)
        tree = None if network.parameters else _better_tree(graph, plan)
        cost = plan.entries if tree is None else _tree_cost(graph, tree)
        _require_affordable(cost, system.name, "observe fewer nodes")
        if tree is not None:
            return derive_on_tree(tactics, network, graph, tree, advance)
    return contract(tactics, network, graph, plan, shared, advance)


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


def _require_affordable(entries: int, system: str, hint: str) -> None:
    if entries > MAX_ENTRIES:
        estimate = f"{entries:,}" if entries < 10**15 else decimal_text(entries, 2)
        message = f"a proof in {system} needs about {estimate} table entries, past the limit of {MAX_ENTRIES:,}"
        raise LimitError("proof-too-large", message, hint=hint)
