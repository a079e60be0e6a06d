"""The tree derivation in `graphoid`. Its tables are those of a junction tree, whatever the edges' directions.

Each bag first gets its prior table. Then it sends its parent `P(evidence below | S) = Σ prior * messages / P(S)`, where
S is what the two share and the sum is over the rest. Each product is a chain step, as S separates below from above.
In A → B → C with C observed, the bag {B, C} gets `P(B, C)` and sends `P(c | B)`, and {A, B} chains that onto `P(A, B)`.
"""

from __future__ import annotations

from collections import deque
from dataclasses import dataclass, field
from functools import partial

from cilogic.elaborate.tactics import Tactics
from cilogic.logic.frozen import Frozen
from cilogic.logic.network import Network
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import EMPTY, Assignment, Variable, VariableSet, set_of
from cilogic.provers.independence.d_separation import separate_in_stages
from cilogic.provers.networks.ancestry import Ancestry
from cilogic.provers.networks.contraction import Advance
from cilogic.provers.networks.separation import by_markov_axiom
from cilogic.solvers.graphs import Elimination, junction_tree

_NO_EVIDENCE: Assignment = Frozen()


@dataclass(slots=True, eq=False)
class _Bag:
    variables: VariableSet
    parent: _Bag | None = None
    children: list[_Bag] = field(default_factory=list)
    families: set[Variable] = field(default_factory=set)  # the nodes whose tables belong here
    independence: int | None = None  # of what lies below and above, given the variables shared with the parent
    reached: dict[Variable, int] = field(default_factory=dict)  # the same, on reaching each shared variable


def derive_on_tree(
    tactics: Tactics, network: Network, graph: Ancestry, elimination: Elimination, advance: Advance
) -> int:
    """The line of the joint table of the kept variables."""
    bags = _bags(graph, elimination)
    homes = {variable: bag for bag in bags for variable in bag.families}
    tree = _Tree(tactics, network, graph.evidence)
    below: dict[_Bag, set[Variable]] = {}
    markov = partial(by_markov_axiom, tactics)
    for bag in bags[:-1]:
        below[bag] = bag.families.union(*map(below.pop, bag.children))
        bag.independence, bag.reached = separate_in_stages(tactics, markov, graph.variables, below[bag], _shared(bag))
        advance(0.4 / len(bags))
    for variable in graph.variables:
        tree.spread(variable, homes[variable])
        advance(0.3 / len(graph))
    asked = set_of(graph.variables[node] for node in graph.asked)
    for bag in bags:
        tree.collect(bag, _shared(bag) if bag.parent else asked)
        advance(0.3 / len(bags))
    return tree.tables[bags[-1]]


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
        self.tables: dict[_Bag, int] = {}  # first the prior of its variables so far, and in the end its message

    def spread(self, variable: Variable, home: _Bag) -> None:
        """Add a variable to the prior of each bag that has it, outwards from the bag of its family."""
        tactics, node = self.tactics, set_of([variable])
        axiom = self.network.markov_axiom(variable)
        own = tactics.add(Scope(node, axiom.given, _NO_EVIDENCE), "load")
        self._multiply(home, own, tactics.once(axiom, "Ax"), _NO_EVIDENCE)
        pending = deque([(home, home)])
        while pending:
            bag, source = pending.popleft()
            for other in (*bag.children, bag.parent):
                if other and other is not source and variable in other.variables:
                    earlier = (self._event(bag) & other.variables) - node
                    conditional = self._conditional(self.tables[bag], node, earlier, None, _NO_EVIDENCE)
                    edge = bag if other is bag.parent else other
                    self._multiply(other, conditional, edge.reached.get(variable), _NO_EVIDENCE)
                    pending.append((other, bag))

    def collect(self, bag: _Bag, kept: VariableSet) -> None:
        """Leave in the bag `P(evidence below | kept)`, or at the root the joint of `kept` and the evidence."""
        tables, evidence = self.tables, self.evidence
        senders = [child for child in bag.children if child in tables]
        if bag.parent and not senders and not self.observed & (bag.variables - kept):
            del tables[bag]  # with no evidence below, it has no message
            return
        marginal = self._sum(tables[bag], kept, evidence) if bag.parent and kept else None
        for child in senders:
            self._multiply(bag, tables[child], child.independence, evidence)
        joint, observed = tables[bag], (self._event(bag) & self.observed) - kept
        if bag.parent:
            tables[bag] = self._conditional(joint, observed, kept, marginal, evidence)
        else:
            tables[bag] = self._sum(joint, observed | kept, evidence)
        self.tactics.release(joint)

    def _event(self, bag: _Bag) -> VariableSet:
        return self.tactics.scope(self.tables[bag]).event

    def _sum(self, line: int, event: VariableSet, fixed: Assignment) -> int:
        rule = "fix" if event == self.tactics.scope(line).event else "sum"
        return self.tactics.add(Scope(event, EMPTY, fixed), rule, line)

    def _conditional(
        self, line: int, event: VariableSet, given: VariableSet, marginal: int | None, fixed: Assignment
    ) -> int:
        joint = self._sum(line, event | given, fixed)
        if not given:
            return joint
        marginal = self._sum(joint, given, fixed) if marginal is None else marginal
        result = self.tactics.add(Scope(event, given, fixed), "divide", joint, marginal)
        self.tactics.release(joint)
        self.tactics.release(marginal)
        return result

    def _multiply(self, bag: _Bag, factor: int, independence: int | None, fixed: Assignment) -> None:
        """Chain a conditional table onto the bag's, first extending its condition to all of the bag's."""
        if bag not in self.tables:
            self.tables[bag] = factor
            return
        tactics, table, event, scope = self.tactics, self.tables[bag], self._event(bag), self.tactics.scope(factor)
        extended = factor
        if independence is not None and scope.given != event:
            extended = tactics.add(Scope(scope.event, event, fixed), "extend", factor, independence)
        self.tables[bag] = tactics.add(Scope(scope.event | event, EMPTY, fixed), "chain", extended, table)
        for line in (table, factor, extended):
            tactics.release(line)
