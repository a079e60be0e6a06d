"""Influence diagrams: networks in which some nodes are decisions, with utilities that add up.

Ax(D) is each node's Markov axiom and each chance node's table. A decision has no table, so the models of Ax(D) are
the strategies, mixed ones included, in which each decision depends only on what it knows.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import NamedTuple

from cilogic.errors import InputError, Place
from cilogic.logic.formulas import Comparison, Formula, Independence, Likelihood, Term, scaled, total
from cilogic.logic.frozen import Frozen
from cilogic.logic.network import Network, markov_axioms, parents_first
from cilogic.logic.scopes import scope_of
from cilogic.logic.traversal import is_event, variables_of
from cilogic.logic.variables import Variable, VariableSet


class Utility(NamedTuple):
    """So much is gained if the event happens."""

    amount: Fraction
    event: Formula


@dataclass(frozen=True, eq=False, init=False)
class InfluenceDiagram:
    network: Network  # has the chance nodes' tables. A decision stands in it as a root, whose table means nothing
    knows: Mapping[Variable, tuple[Variable, ...]]  # for each decision, its parents
    utilities: tuple[Utility, ...]
    notices: tuple[str, ...]  # what its reader has to tell the user; they mean nothing to the kernel
    parents: Mapping[Variable, tuple[Variable, ...]]  # of every node, parents first
    valued: tuple[Variable, ...]  # the nodes that the utilities mention
    _markov: Mapping[Variable, Independence]

    def __init__(
        self,
        network: Network,
        knows: Mapping[Variable, Iterable[Variable]],
        utilities: Iterable[Utility],
        notices: Sequence[str] = (),
    ) -> None:
        known = Frozen({decision: tuple(parents) for decision, parents in knows.items()})
        listed = tuple([Utility(Fraction(amount), event) for amount, event in utilities])
        events = [event for _, event in listed]
        valued, file = tuple(variables_of(*events)), Place(network.source)
        if network.parameters:
            raise InputError("diagram-parameters", "an influence diagram has numbers, not parameters", file)
        if not listed or not all(map(is_event, events)):
            raise InputError("no-utility", "an influence diagram needs utilities, each of an event", file)
        for variable in (*known, *(parent for parents in known.values() for parent in parents), *valued):
            if variable not in network.nodes:
                raise InputError("missing-table", f"{variable.name} has no table, and is no decision", file)
        nodes = [replace(node, parents=known[each]) if each in known else node for each, node in network.nodes.items()]
        parents = Frozen({node.variable: node.parents for node in parents_first(nodes)})
        children: dict[Variable, list[Variable]] = {variable: [] for variable in parents}
        for variable, own in parents.items():
            for parent in own:
                children[parent].append(variable)
        scopes = {variable: scope_of([variable], own, {}) for variable, own in parents.items()}
        vars(self).update(
            network=network,
            knows=known,
            utilities=listed,
            notices=tuple(notices),
            parents=parents,
            valued=valued,
            _markov=Frozen(markov_axioms(scopes, children)),
        )

    def __reduce__(self) -> tuple[object, ...]:
        return InfluenceDiagram, (self.network, self.knows, self.utilities, self.notices)

    def __repr__(self) -> str:
        return f"<Influence diagram of {len(self.parents)} nodes, {len(self.knows)} of them decisions>"

    @property
    def nodes(self) -> Collection[Variable]:
        return self.parents.keys()

    def markov_axiom(self, variable: Variable) -> Independence:
        return self._markov[variable]

    def non_descendants(self, variable: Variable) -> VariableSet:
        return self._markov[variable].right

    def expected_utility(self, given: Formula | None = None) -> Term:
        return total([scaled(amount, Likelihood(event, given)) for amount, event in self.utilities])

    def utility_scopes(self) -> list[list[Variable]]:
        """The different sets of variables that utilities mention."""
        scopes = [variables_of(event) for _, event in self.utilities]
        return list({frozenset(scope): scope for scope in scopes}.values())

    def table_axioms(self) -> Iterator[Comparison]:
        for variable in self.network.nodes:
            if variable not in self.knows:
                for values in self.network.scopes[variable].assignments():
                    yield self.network.table_axiom(variable, values)
