"""The part of a network that one table depends on, in a form that is quick to plan over."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from random import Random
from typing import NamedTuple

from cilogic.logic.frozen import Frozen
from cilogic.logic.network import Network
from cilogic.logic.variables import Assignment, Variable
from cilogic.solvers.graphs import Elimination, Graph, minimum_fill


class Ancestry(Graph):
    """The ancestors of the evidence, of the kept variables, and of any `others`. `events` has more nodes' parents."""

    def __init__(
        self,
        network: Network,
        evidence: Assignment,
        kept: Collection[Variable],
        others: Collection[Variable] = (),
        events: Mapping[Variable, Sequence[Variable]] = Frozen({}),
    ) -> None:
        self.evidence = evidence if isinstance(evidence, Frozen) else Frozen(evidence)  # so that tables can share it
        self.has_events = bool(events)  # then only variable elimination can derive its tables
        nodes = network.ancestral({*evidence, *kept, *others}.difference(events))
        super().__init__({**{each: network.nodes[each].parents for each in nodes}, **events})
        # How many entries a node multiplies a table by.
        self.sizes = [1 if variable in evidence else len(variable.values) for variable in self.variables]
        self.kept = [variable in evidence or variable in kept for variable in self.variables]
        self.asked = {self.number[variable] for variable in kept}

    def eliminate(self, observed_too: bool = False, random: Random | None = None) -> Elimination:
        """Of the moral graph, but for the query's variables. Observed nodes may be left out."""
        sizes = [len(variable.values) for variable in self.variables] if observed_too else self.sizes
        nodes = {node for node, size in enumerate(sizes) if observed_too or size > 1}
        families = [{node, *parents} & nodes for node, parents in enumerate(self.parents)]
        return dict(minimum_fill(families, sizes, nodes & self.asked, random))


class Plan(NamedTuple):
    """Clusters are merged two at a time. The nodes are the first clusters, and each merge makes the next.

    No path leads from the second cluster of a merge to the first, nor from the first to the second through
    a third. So each cluster's table is a true conditional likelihood, given the cluster's parents.
    """

    merges: list[tuple[int, int]]
    entries: int  # in all its tables
