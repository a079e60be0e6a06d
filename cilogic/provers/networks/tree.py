"""The tree derivation in `graphoid`. Its tables are those of a junction tree, whatever the edges' directions.

Each tree edge gets an independence, each bag its prior table, and the evidence is collected to the root.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from cilogic.elaborate.tactics import Tactics
from cilogic.logic.frozen import Frozen
from cilogic.logic.network import Network
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import EMPTY, Assignment, Variable, VariableSet, set_of
from cilogic.provers.networks.ancestry import Ancestry
from cilogic.provers.networks.separation import separate
from cilogic.solvers.graphs import Elimination, junction_tree

_NO_EVIDENCE: Assignment = Frozen()


@dataclass(slots=True, eq=False)
class _Bag:
    variables: VariableSet
    parent: _Bag | None = None
    children: list[_Bag] = field(default_factory=list)
    families: set[Variable] = field(default_factory=set)  # the nodes whose tables belong here
    independence: int = -1  # of what lies below and above, given the variables shared with the parent
    reached: dict[Variable, int] = field(default_factory=dict)  # the same, on reaching each shared variable
    table: int | None = None  # first the prior of its variables so far, and in the end its message


def derive_on_tree(
    tactics: Tactics, network: Network, graph: Ancestry, elimination: Elimination, advance: Callable[[float], None]
) -> int:
    """The line of the joint table of the kept variables."""
    bags = _bags(graph, elimination)
    homes = {variable: bag for bag in bags for variable in bag.families}
    tree = _Tree(tactics, network, graph.evidence)
    below: dict[_Bag, set[Variable]] = {}
    for bag in bags[:-1]:
        below[bag] = bag.families.union(*map(below.pop, bag.children))
        bag.independence, bag.reached = separate(tactics, network, graph.variables, below[bag], _shared(bag))
        advance(0.4 / len(bags))
    for variable in graph.variables:
        tree.spread(variable, homes[variable])
        advance(0.3 / len(graph))
    asked = set_of(graph.variables[node] for node in graph.asked)
    for bag in bags:
        tree.collect(bag, _shared(bag) if bag.parent else asked)
        advance(0.3 / len(bags))
    return -1 if bags[-1].table is None else bags[-1].table


def _shared(bag: _Bag) -> VariableSet:
    return bag.variables & bag.parent.variables if bag.parent else EMPTY


def _bags(graph: Ancestry, elimination: Elimination) -> list[_Bag]:
    """Children first."""
    families = {node: (node, *parents) for node, parents in enumerate(graph.parents)}
    bags: list[_Bag] = []
    for nodes, _, children, owned in junction_tree(elimination, families, graph.asked):
        bag = _Bag(
            set_of(graph.variables[node] for node in nodes), children=[bags[child] for child in sorted(children)]
        )
        bag.families = {graph.variables[node] for node in owned}
        for child in bag.children:
            child.parent = bag
        bags.append(bag)
    return bags


class _Tree:
    def __init__(self, tactics: Tactics, network: Network, evidence: Assignment) -> None:
        self.tactics, self.network, self.evidence = tactics, network, evidence
        self.observed = set_of(evidence)

    def spread(self, variable: Variable, home: _Bag) -> None:
        """Add a variable to the prior of each bag that has it, outwards from the bag of its family."""
        tactics, node = self.tactics, set_of([variable])
        axiom = self.network.markov_axiom(variable)
        own = tactics.add(Scope(node, axiom.given, _NO_EVIDENCE), "load")
        self._multiply(home, own, tactics.once(axiom, "Ax"), _NO_EVIDENCE)
        pending = [(home, home)]
        for bag, source in pending:
            for other in (*bag.children, bag.parent):
                if other and other is not source and variable in other.variables:
                    earlier = (self._event(bag) & other.variables) - node
                    conditional = self._conditional(bag.table, node, earlier, None, _NO_EVIDENCE)
                    edge = bag if other is bag.parent else other
                    self._multiply(other, conditional, edge.reached[variable], _NO_EVIDENCE)
                    pending.append((other, bag))

    def collect(self, bag: _Bag, kept: VariableSet) -> None:
        """Leave in the bag `P(evidence below | kept)`, or at the root the joint of `kept` and the evidence."""
        tactics, prior = self.tactics, bag.table
        messages = [child for child in bag.children if child.table is not None]
        if bag.parent and not messages and not self.observed & (bag.variables - kept):
            bag.table = None
            return
        marginal = self._sum(prior, kept, self.evidence) if bag.parent and kept else None
        for child in messages:
            self._multiply(bag, child.table, child.independence, self.evidence)
        observed = (self._event(bag) & self.observed) - kept
        joint = bag.table
        if bag.parent:
            bag.table = self._conditional(joint, observed, kept, marginal, self.evidence)
        else:
            bag.table = self._sum(joint, observed | kept, self.evidence)
        if joint is not None and joint != bag.table:
            tactics.release(joint)

    def _event(self, bag: _Bag) -> VariableSet:
        return EMPTY if bag.table is None else self.tactics.scope(bag.table).event

    def _sum(self, line: int | None, event: VariableSet, fixed: Assignment) -> int:
        cited = -1 if line is None else line
        rule = "fix" if event == self.tactics.scope(cited).event else "sum"
        return self.tactics.add(Scope(event, EMPTY, fixed), rule, cited)

    def _conditional(
        self, line: int | None, event: VariableSet, given: VariableSet, marginal: int | None, fixed: Assignment
    ) -> int:
        joint = self._sum(line, event | given, fixed)
        if not given:
            return joint
        marginal = self._sum(joint, given, fixed) if marginal is None else marginal
        result = self.tactics.add(Scope(event, given, fixed), "divide", joint, marginal)
        self.tactics.release(joint)
        self.tactics.release(marginal)
        return result

    def _multiply(self, bag: _Bag, factor: int | None, independence: int, fixed: Assignment) -> None:
        """Chain a conditional table onto the bag's, first extending its condition to all of the bag's."""
        if bag.table is None or factor is None:
            bag.table = factor
            return
        tactics, event, scope = self.tactics, self._event(bag), self.tactics.scope(factor)
        finished = [factor, bag.table]
        if scope.given != event:
            factor = tactics.add(Scope(scope.event, event, fixed), "extend", factor, independence)
        bag.table = tactics.add(Scope(scope.event | event, EMPTY, fixed), "chain", factor, bag.table)
        for line in (*finished, factor):
            tactics.release(line)
