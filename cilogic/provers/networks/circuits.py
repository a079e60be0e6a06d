"""An event as a circuit of small truth tables, which variable elimination takes along with the network's own tables.

A long disjunction is taken one operand at a time. For `(a0 & b0) or (a1 & b1) or (a2 & b2)` the tables are
`P([(a0 & b0) or (a1 & b1)] | a0, b0, a1, b1)`, and that of the whole event given this part, a2 and b2. Operands are
taken in the order of a walk round the network's elimination tree, which crosses each edge twice. So the chain of parts
adds only a few variables to any table, however the event was written.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from math import prod

from cilogic.logic.assignments import count_assignments
from cilogic.logic.formulas import TRUE, And, Formula, Not, Or, conjuncts
from cilogic.logic.network import Network
from cilogic.logic.readings import assignment_of, value_of
from cilogic.logic.traversal import children, variables_of, walk
from cilogic.logic.variables import Assignment, Variable
from cilogic.provers.networks.ancestry import Ancestry
from cilogic.solvers.graphs import minimum_fill
from cilogic.syntax.printer import event_variable

_SMALL_PART = 4  # assignments to its variables. Such a part has no table of its own
_LONGEST_CHAIN = 8  # operands. More are joined in groups, since each link is written out in full
_CLOSE_KNIT = 4  # variables. An operand with so few is kept together when the operands are ordered
_ENTRIES_PER_STEP = 1000  # that take as long to compute as one step takes to check


def as_atom(event: Formula) -> dict[Variable, int] | None:
    """A value for each conjunct: `A & (B or C)` makes A and `[B or C]` true. None if two literals clash."""
    literals = assignment_of(*filter(value_of, parts := conjuncts(event)))
    others = {event_variable(part): 0 for part in parts if part != TRUE and not value_of(part)}
    return None if literals is None else literals | others


def ancestry(
    network: Network, evidence: Assignment, kept: Collection[Variable], others: Collection[Variable] = ()
) -> Ancestry:
    """With the circuit of each event that is observed or kept."""
    events = [variable.event for variable in (*evidence, *kept) if variable.event]
    if not events:
        return Ancestry(network, evidence, kept, others)
    observed = {variable: value for variable, value in evidence.items() if not variable.event}
    nodes = Ancestry(
        network, observed, (), [*others, *[each for each in kept if not each.event], *variables_of(*events)]
    )
    circuit = _Circuit(_walk_order(nodes, events))
    for event in events:
        circuit.add(event)
    return Ancestry(network, evidence, kept, nodes.variables, circuit.parents)


def cost_in_cases(network: Network, event: Formula) -> int:
    """How many derivations of an atom cost as much as the circuit, which is wide if operands share many variables."""
    circuit = ancestry(network, as_atom(event) or {}, ())
    atom = Ancestry(network, dict.fromkeys(variables_of(event), 0), ())
    return _cost(circuit) // _cost(atom)


def _cost(graph: Ancestry) -> int:
    tables = [prod([graph.sizes[each] for each in (node, *around)]) for node, around in graph.eliminate().items()]
    return _ENTRIES_PER_STEP * (1 + len(graph)) + sum(tables)


class _Circuit:
    def __init__(self, order: dict[Variable, int]) -> None:
        self._order = order
        self.parents: dict[Variable, list[Variable]] = {}  # parts come before the events that they are parts of

    def add(self, event: Formula) -> Variable:
        """The event's variable, once it has parents."""
        if (variable := event_variable(event)) not in self.parents:
            parts = self._split(event) if isinstance(event, And | Or) else children(event) or (event,)
            self.parents[variable] = list(dict.fromkeys(each for part in parts for each in self._inputs(part)))
        return variable

    def _inputs(self, part: Formula) -> list[Variable]:
        """Variables that settle the part."""
        variables = variables_of(part)
        if len(variables) < 2 or count_assignments(variables) <= _SMALL_PART:
            return variables
        return self._inputs(part.operand) if isinstance(part, Not) else [self.add(part)]

    def _split(self, event: And | Or) -> Sequence[Formula]:
        """The last operand or group of operands, and all those before it."""
        operands = list(dict.fromkeys(event.operands))
        if len(operands) <= 2:
            return operands
        group = 1
        while group * _LONGEST_CHAIN < len(operands):
            group *= _LONGEST_CHAIN
        earlier = set(sorted(operands, key=self._position)[: (len(operands) - 1) // group * group])
        sides = [[each for each in operands if (each in earlier) == is_earlier] for is_earlier in (True, False)]
        return [type(event)(*side) if len(side) > 1 else side[0] for side in sides]

    def _position(self, operand: Formula) -> int:
        return min([self._order[each] for each in variables_of(operand) if each in self._order], default=0)


def _walk_order(graph: Ancestry, events: list[Formula]) -> dict[Variable, int]:
    """The unobserved nodes, each just after those below it in an elimination tree. Branches go as they were written."""
    cliques = [{node, *parents} for node, parents in enumerate(graph.parents)]
    cliques += [
        {graph.number[each] for each in variables}
        for variables in map(variables_of, walk(*events))
        if 1 < len(variables) <= _CLOSE_KNIT
    ]
    unobserved = {node for node, size in enumerate(graph.sizes) if size > 1}
    elimination = dict(minimum_fill([clique & unobserved for clique in cliques], graph.sizes))
    rank = {node: position for position, node in enumerate(elimination)}
    written = {graph.number[variable]: position for position, variable in enumerate(variables_of(*events))}
    below: dict[int | None, list[tuple[int, int]]] = defaultdict(list)  # each child, after its branch's first mention
    for node, around in elimination.items():
        first = min([written.get(node, len(written)), *[mention for mention, _ in below[node]]])
        below[min(around, key=rank.__getitem__, default=None)].append((first, node))
    backwards, pending = [], sorted(below[None])
    while pending:
        _, node = pending.pop()
        backwards.append(graph.variables[node])
        pending += sorted(below[node])
    return {variable: position for position, variable in enumerate(reversed(backwards))}
