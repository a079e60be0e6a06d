"""The knowledge structure of a Bayesian network whose agents each observe some of its variables."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction

import numpy as np

from cilogic.errors import InputError
from cilogic.logic.formulas import atom
from cilogic.logic.network import Network
from cilogic.logic.variables import Variable
from cilogic.structures.agents import Knowledge
from cilogic.structures.bottom_up import BottomUp
from cilogic.structures.independence import refine, renumber
from cilogic.structures.integers import narrowed
from cilogic.structures.joint import Joint
from cilogic.structures.names import Key, by_name
from cilogic.structures.structure import Structure
from cilogic.structures.weights import exact
from cilogic.syntax.parser import parse_formula
from cilogic.syntax.printer import show
from cilogic.syntax.vocabulary import Vocabulary


class ObservedNetwork(Structure):
    """The states are the assignments of positive probability, and the network is the common prior."""

    def __init__(
        self,
        network: Network,
        observes: Mapping[Key, Iterable[str]],
        about: Iterable[str] | None = None,
        parameters: Mapping[str, object] | None = None,
    ) -> None:
        """With `about`, only those variables, the observed ones and their ancestors are kept."""
        vocabulary = Vocabulary(network=network)

        def variables(names: Iterable[str]) -> list[Variable]:
            return [vocabulary.variable(str(name)) for name in ([names] if isinstance(names, str) else names)]

        seen = {agent: variables(names) for agent, names in by_name(observes, "observes").items()}
        if not seen:
            raise InputError("bad-structure", "a structure needs at least one agent")
        wanted = network.variables if about is None else variables(about)
        nodes = network.ancestral([*wanted, *(variable for each in seen.values() for variable in each)])
        joint = Joint(network, nodes, {name: _parameter(name, value) for name, value in (parameters or {}).items()})
        possible = np.flatnonzero(joint.weights.ravel())
        weights = narrowed(joint.weights.ravel()[possible])
        every = joint.columns()
        columns = {variable: every[variable][possible] for variable in network.variables if variable in every}
        agents = {}
        for agent, observed in seen.items():
            groups, _ = refine(np.zeros(len(possible), np.int64), 1, ((each, columns[each]) for each in observed))
            agents[agent] = Knowledge(weights, renumber(groups)[0])
        super().__init__(len(possible), columns, agents)
        self.parameters, self.notices = joint.parameters, network.notices

    def state(self, name: object) -> int:
        """A state is named by a formula that is true there alone."""
        if not isinstance(name, str):
            return super().state(name)
        matching = np.flatnonzero(BottomUp(self).truth(parse_formula(name, self.vocabulary())))
        if len(matching) == 0:
            raise InputError("unknown-state", f"`{name}` has probability 0, so no state fits it")
        if len(matching) > 1:
            message = f"`{name}` fits {len(matching):,} states"
            raise InputError("ambiguous-state", message, hint=f"one is `{self.state_name(int(matching[0]))}`")
        return int(matching[0])

    def state_name(self, state: int) -> str:
        return show(atom({variable: self.value_at(state, variable) for variable in self.variables}))


def _parameter(name: str, value: object) -> Fraction:
    if (number := exact(value)) is None:
        raise InputError("inexact-weight", f"the value of `{name}` is not exact", hint="use a Fraction")
    return Fraction(number)
