"""d-separation, proved from the Markov axioms by induction along a topological order."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from typing import NamedTuple

from cilogic.elaborate.tactics import Tactics
from cilogic.errors import InputError
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import Independence
from cilogic.logic.network import Network
from cilogic.logic.variables import Variable, VariableSet, members
from cilogic.provers.independence import d_separation
from cilogic.provers.independence.triples import trivial
from cilogic.solvers.graphs import Graph
from cilogic.syntax.names import name_text
from cilogic.systems import system


class OpenPath(NamedTuple):
    """A path that the condition does not block. `forward[i]` says whether node i is the parent of node i + 1."""

    nodes: tuple[Variable, ...]
    forward: tuple[bool, ...]

    def __str__(self) -> str:
        first, *names = [name_text(variable.name) for variable in self.nodes]
        return first + "".join(
            f" {'->' if down else '<-'} {name}" for down, name in zip(self.forward, names, strict=True)
        )


def network_of(context: Context, variables: Collection[Variable] = ()) -> Network:
    """The context's network, of which these must be nodes."""
    network = context.network
    if network is None:
        raise InputError("no-network", "this needs a network")
    for variable in variables:
        if variable not in network.nodes:
            raise InputError("not-a-node", f"`{variable.name}` is not a node of the network")
    return network


def separation(network: Network, goal: Independence) -> Proof | OpenPath:
    """A proof from the network alone, if its graph implies the goal. WU, CON and TRIV are used only if needed."""
    tactics = Tactics(Context(system("graphoid"), (), network))
    found = _line_or_path(tactics, goal)
    return found if isinstance(found, OpenPath) else tactics.conclude(goal, found)


def _line_or_path(tactics: Tactics, goal: Independence) -> int | OpenPath:
    given = goal.given
    mentioned = members(goal.left | goal.right | given)
    network = network_of(tactics.context, mentioned)
    for side, other in ((goal.left, goal.right), (goal.right, goal.left)):
        if len(side) == 1:
            axiom = network.markov_axiom(members(side)[0])
            if axiom.given == given and other <= axiom.right:
                return tactics.narrow(tactics.add(axiom, "Ax"), goal.left, goal.right)
    if goal.left <= given or goal.right <= given:
        return trivial(tactics, goal)
    graph = Graph.of(network, mentioned)
    if path := d_separation.open_walk(graph, goal, is_path=True):
        return OpenPath(tuple(node for node, _ in path), tuple(downwards for _, downwards in path[1:]))
    return d_separation.separate(tactics, partial(by_markov_axiom, tactics), graph, goal)


def by_markov_axiom(tactics: Tactics, variable: Variable, others: VariableSet, given: VariableSet) -> int:
    """`I(variable, others | given)`, where neither set holds a descendant and `given` has all the parents."""
    axiom = network_of(tactics.context).markov_axiom(variable)
    return tactics.weaken(tactics.once(axiom, "Ax"), others, given)
