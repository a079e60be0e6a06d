"""`graph A -> B, B -> C`: a network with no numbers. Its Markov axioms are ordinary premises."""

from __future__ import annotations

import numpy as np

from cilogic.errors import InputError, LimitError, Place
from cilogic.logic.assignments import count_assignments
from cilogic.logic.network import Network, Node
from cilogic.logic.variables import Variable
from cilogic.script.document import Script
from cilogic.syntax.names import name_text
from cilogic.syntax.source import Source
from cilogic.syntax.statements import Arrows

MAX_GRAPH_NODES = 1000
MAX_FAMILY_ASSIGNMENTS = 2**20


class BareGraph(Network):
    """It gives the parents, the Markov axioms and the picture. Its uniform tables are never put in a Context."""

    def arrows_text(self) -> str:
        """As it can be written after `graph`."""
        parts = []
        for variable in self.variables:
            name, children = name_text(variable.name), self.children[variable]
            parts += [f"{name} -> {name_text(child.name)}" for child in children]
            if not children and not self.nodes[variable].parents:
                parts.append(name)
        return ", ".join(parts)


def define_graph(script: Script, arrows: Arrows, source: Source) -> None:
    """A node that has not been declared is a letter."""
    if script.vocabulary.network or script.vocabulary.diagram:
        raise InputError("syntax", "a script has one network or graph", hint="join all the arrows with commas")
    vocabulary = script.vocabulary
    places = {word.text: source.place(word.span) for word in reversed(arrows.nodes)}
    if len(places) > MAX_GRAPH_NODES:
        raise LimitError("graph-too-large", f"a graph has at most {MAX_GRAPH_NODES:,} nodes")
    nodes = {word.text: vocabulary.variables.get(word.text) or Variable(word.text) for word in arrows.nodes}
    parents: dict[str, dict[Variable, None]] = {name: {} for name in nodes}
    for parent, child in arrows.edges:
        parents[child][nodes[parent]] = None
    graph = BareGraph([_uniform(nodes[name], tuple(parents[name]), places[name]) for name in nodes])
    undeclared = vocabulary.undeclared | {node for name, node in nodes.items() if name not in vocabulary.variables}
    vocabulary.use_network(graph)
    vocabulary.undeclared = undeclared
    script.interval_axioms = list(map(graph.markov_axiom, graph.variables))


def _uniform(variable: Variable, parents: tuple[Variable, ...], place: Place) -> Node:
    if count_assignments([*parents, variable]) > MAX_FAMILY_ASSIGNMENTS:
        message = f"{variable.name} and its parents have more than {MAX_FAMILY_ASSIGNMENTS:,} assignments"
        raise LimitError("graph-too-large", message, place)
    shape = [len(member.values) for member in (*parents, variable)]
    return Node(variable, parents, np.ones(shape, dtype=object), len(variable.values), place)
