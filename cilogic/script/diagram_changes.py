"""Influence diagrams made from others: with decisions taken, with interventions, or with more that is known."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

from cilogic.errors import Place
from cilogic.formats.diagrams import remembering
from cilogic.logic.influence import InfluenceDiagram
from cilogic.logic.network import Network, node_from_fractions
from cilogic.logic.variables import Assignment, Variable
from cilogic.script.changes import ChangedNetwork


def with_choices(diagram: InfluenceDiagram, choices: Assignment) -> InfluenceDiagram:
    """The diagram in which these decisions have been taken: each is a chance node that is sure of its value."""
    nodes = dict(diagram.network.nodes)
    for decision, chosen in choices.items():
        nodes[decision] = node_from_fractions(
            decision, (), [Fraction(at == chosen) for at in range(len(decision.values))]
        )
    knows = {decision: known for decision, known in diagram.knows.items() if decision not in choices}
    return InfluenceDiagram(Network([nodes[each] for each in diagram.network.variables]), knows, diagram.utilities)


def with_changes(diagram: InfluenceDiagram, changes: Iterable[Variable]) -> InfluenceDiagram:
    """The diagram with these interventions and this soft evidence. A decision that `do` sets is no longer open."""
    network = ChangedNetwork(diagram.network, [change.name for change in changes])
    knows = {decision: known for decision, known in diagram.knows.items() if not network.nodes[decision].parents}
    return InfluenceDiagram(network, knows, diagram.utilities)


def first_to_learn(diagram: InfluenceDiagram, variable: Variable) -> Variable | None:
    """The first decision that does not know the variable, and could, because it has no effect on it."""
    for decision in diagram.knows:
        axiom = diagram.markov_axiom(decision)
        if variable in axiom.right and variable not in axiom.given:
            return decision
    return None


def with_knowledge(diagram: InfluenceDiagram, arcs: Iterable[tuple[Variable, Variable]]) -> InfluenceDiagram:
    """The diagram in which each of these variables is known to its decision, and so to the later ones."""
    knows = dict(diagram.knows)
    for variable, decision in arcs:
        knows[decision] = (*knows[decision], variable)
    return remembering(diagram.network, knows, diagram.utilities, Place())
