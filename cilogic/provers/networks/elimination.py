"""Variable elimination in a free order, and every marginal in two passes.

A plan merges the nodes' own tables two at a time, so it is a binary tree. The first pass finds for each subtree the
factor of the nodes inside it. The second, from the root down, finds the factor of all the nodes outside it. A node's
own table times the factor outside it gives that node's joint table with the evidence.
In A → B → C, merging A with B leaves `P(B)`. That lies outside C, and with `P(C | B)` it gives `P(C)`.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection

from cilogic.elaborate.tactics import Tactics
from cilogic.logic.network import Network
from cilogic.logic.scopes import Scope, scope_of
from cilogic.logic.variables import EMPTY, Variable, VariableSet, set_of
from cilogic.provers.networks.ancestry import Ancestry
from cilogic.provers.networks.contraction import Advance
from cilogic.provers.networks.orders import FreePlan


class Passes:
    """Carries out a plan. A factor that keeps none of its nodes is 1 everywhere, and is None in place of a line."""

    def __init__(self, tactics: Tactics, network: Network, graph: Ancestry, plan: FreePlan, load: str) -> None:
        self._tactics, self._graph, self._plan, self._load = tactics, graph, plan, load
        self._scopes = [
            scope_of([each], [graph.variables[parent] for parent in parents], {})
            if each.event
            else network.scopes[each]
            for each, parents in zip(graph.variables, graph.parents, strict=True)
        ]
        self._observed = set_of(graph.evidence)
        self._mentioned = mentioned = [scope.variables for scope in self._scopes]  # inside each subtree
        for first, second in plan.merges:
            mentioned.append(mentioned[first] | mentioned[second])
        self._loaded: dict[int, int] = {}

    def joint(self, kept: Collection[Variable], advance: Advance) -> int:
        """The line of the joint table of these variables and the evidence."""
        line = self._inward(set_of(kept), advance, keeps_all=False)[-1]
        return self._own(0) if line is None else line

    def marginals(self, variables: Collection[Variable], advance: Advance) -> dict[Variable, int]:
        """For each variable, the line of its joint table with the evidence."""
        graph, merges, total = self._graph, self._plan.merges, 3 * sum(self._plan.costs)
        inside = self._inward(EMPTY, lambda part: advance(part / 3), keeps_all=True)
        is_wanted = [variable in variables for variable in graph.variables]
        for first, second in merges:
            is_wanted.append(is_wanted[first] or is_wanted[second])
        found, holders = {}, Counter(inside)  # a factor alone is passed on as it is, so a line can have several
        pending: list[tuple[int, int | None]] = [(len(inside) - 1, None)]  # a subtree, and the factor outside it
        while pending:
            number, outside = pending.pop()
            if number < len(graph):
                needed = self._scopes[number].event | self._observed
                line = self._product(self._own(number), outside, needed)
                found[graph.variables[number]] = self._own(number) if line is None else line
                holders[line] += 1
                continue
            pair = merges[number - len(graph)]
            for one, other in (pair, pair[::-1]):
                if is_wanted[one]:
                    needed = self._mentioned[one] | self._observed
                    pending.append((one, line := self._product(outside, inside[other], needed)))
                    holders[line] += 1
            holders.subtract(used := [outside, inside[pair[0]], inside[pair[1]]])
            self._release([line for line in used if not holders[line]])
            advance(2 * self._plan.costs[number - len(graph)] / total)
        return found

    def _inward(self, kept: VariableSet, advance: Advance, keeps_all: bool) -> list[int | None]:
        """The factor inside each subtree."""
        leaves, merges, total = len(self._graph), self._plan.merges, sum(self._plan.costs)
        needed = [kept | self._observed] * len(self._mentioned)  # what the nodes outside each subtree mention
        for number in reversed(range(leaves, len(needed))):
            first, second = merges[number - leaves]
            needed[first] = needed[number] | self._mentioned[second]
            needed[second] = needed[number] | self._mentioned[first]
        inside: list[int | None] = [None] * leaves
        for pair, cost, wanted in zip(merges, self._plan.costs, needed[leaves:], strict=True):
            for node in pair:
                if node < leaves and self._scopes[node].event <= needed[node]:
                    inside[node] = self._own(node)  # just before it is merged, which reads best
            lines = inside[pair[0]], inside[pair[1]]
            inside.append(self._product(*lines, wanted))
            if not keeps_all:
                self._release([line for line in lines if line != inside[-1]])
            advance(cost / total)
        return inside

    def _own(self, node: int) -> int:
        if node not in self._loaded:
            scope = self._scopes[node]
            self._loaded[node] = self._tactics.add(Scope(scope.event, scope.given, self._graph.evidence), self._load)
        return self._loaded[node]

    def _product(self, one: int | None, other: int | None, needed: VariableSet) -> int | None:
        """Summed over what is not needed. A factor alone is left as it is, for the next product to sum."""
        tactics = self._tactics
        if one is None or other is None:
            line = other if one is None else one
            return line if line is not None and tactics.scope(line).event & needed else None
        first, second = tactics.scope(one), tactics.scope(other)
        event = first.event | second.event
        kept, given = event & needed, (first.given | second.given) - event
        return tactics.add(Scope(kept, given, first.fixed, bool(given)), "eliminate", one, other) if kept else None

    def _release(self, lines: list[int | None]) -> None:
        for line in lines:
            if line is not None and self._tactics.step(line).cited:  # a node's own table may be needed again
                self._tactics.release(line)
