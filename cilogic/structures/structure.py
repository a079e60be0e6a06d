"""Probabilistic Kripke structures and knowledge structures, for any number of agents."""

from __future__ import annotations

import re
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from random import Random
from types import MappingProxyType
from typing import Any, TypeAlias
from unicodedata import normalize

import numpy as np

from cilogic.errors import InputError, nearest
from cilogic.logic.formulas import DEFAULT_AGENT
from cilogic.logic.variables import Variable
from cilogic.structures.agents import Agent, Knowledge
from cilogic.structures.integers import Array
from cilogic.structures.ratios import TermValue
from cilogic.syntax.printer import agent_text
from cilogic.syntax.vocabulary import Vocabulary

# A number in a stored structure. In an implicit one it is whatever hashable value the user's functions take.
State: TypeAlias = Any


class UndeterminedError(InputError):
    """The state that was named leaves a variable open, though each state that an agent considers settles it."""


class StateSpace(ABC):
    """What the top-down and sampling evaluators need of a structure: a view from one state at a time."""

    variables: tuple[Variable, ...]
    agent_names: tuple[str, ...]
    parameters: Mapping[str, TermValue] = MappingProxyType({})
    actual: State = None  # the state to evaluate at when none is named
    notices: tuple[str, ...] = ()

    def vocabulary(self) -> Vocabulary:
        """The names that formulas about this structure may use."""
        vocabulary = Vocabulary(self.variables)
        vocabulary.closed = True
        for name in self.parameters:
            vocabulary.declare_parameter(name)
        return vocabulary

    def agent_name(self, written: str) -> str:
        """The agent that a likelihood is about. Where there is only one, `P` and `K` mean that one."""
        names = self.agent_names
        if written in names:
            return written
        if written == DEFAULT_AGENT and len(names) == 1:
            return names[0]
        operators = ", ".join(map(agent_text, names[:12]))
        if written == DEFAULT_AGENT:
            message = f"`P`, `K` and `I` need a structure with one agent, and this one has {len(names)}"
            raise InputError("unknown-agent", message, hint=f"say whose likelihood it is: {operators}")
        raise InputError("unknown-agent", f"the structure has no agent `{written}`", hint=f"it has {operators}")

    def group(self, written: Sequence[str]) -> list[str]:
        """The agents that a common belief is about: those that it names, or else all."""
        return list(dict.fromkeys(map(self.agent_name, written or self.agent_names)))

    @abstractmethod
    def state(self, name: object) -> State:
        """The state that a user means."""

    @abstractmethod
    def state_name(self, state: State) -> str: ...

    @abstractmethod
    def value_at(self, state: State, variable: Variable) -> int:
        """The position of the variable's value."""

    @abstractmethod
    def view(self, agent: str, state: State) -> Hashable:
        """A key that is equal at two states only if the agent has the same distribution at both."""

    @abstractmethod
    def successors(self, agent: str, state: State) -> Sequence[tuple[State, int]]:
        """The states that the agent gives positive probability, with whole weights in proportion to it."""

    def sample(self, agent: str, state: State, count: int, random: Random) -> list[State]:
        """Independent draws from the agent's distribution."""
        successors = self.successors(agent, state)
        weights = np.array([weight for _, weight in successors], dtype=object)
        return [successors[position][0] for position in _draw(weights, count, random)]


class Structure(StateSpace):
    """A finite structure. Its states are the numbers from 0, and may also have names."""

    def __init__(
        self,
        size: int,
        columns: Mapping[Variable, Array],
        agents: Mapping[str, Agent],
        names: Sequence[str] | None = None,
    ) -> None:
        self.size = size
        self.columns = dict(columns)  # the position of each variable's value at each state
        self.agents = dict(agents)
        self.names = names
        self.variables, self.agent_names = tuple(columns), tuple(agents)

    def __repr__(self) -> str:
        return f"<Structure of {self.size:,} states, with agents {list(self.agents)}>"

    def agent(self, written: str) -> Agent:
        return self.agents[self.agent_name(written)]

    def column(self, variable: Variable) -> Array:
        if variable not in self.columns:
            raise InputError("unknown-name", f"the structure has no variable `{variable.name}` with these values")
        return self.columns[variable]

    @cached_property
    def _by_name(self) -> dict[str, int]:
        return {name: state for state, name in enumerate(self.names or ())}

    def state(self, name: object) -> int:
        if isinstance(name, int | np.integer) and not isinstance(name, bool) and 0 <= name < self.size:
            if self._by_name.get(str(name), name) != name:
                message = f"{name} is the position of one state and the name of another"
                raise InputError("ambiguous-state", message, hint=f'give the name as text, such as "{name}"')
            return int(name)
        if isinstance(name, str) and (composed := normalize("NFC", name)) in self._by_name:
            return self._by_name[composed]
        if self.names is None and isinstance(name, str) and re.fullmatch("[0-9]{1,18}", name):
            return self.state(int(name))  # as `state_name` writes it
        hint = f"the states are numbered from 0 to {self.size - 1}"
        if isinstance(name, str) and self.names:
            known = self.names[:2000]
            hint = nearest(name, known) or f"its states are {', '.join(known[:12])}{', ...' if self.size > 12 else ''}"
        raise InputError("unknown-state", f"the structure has no state `{name}`", hint=hint)

    def state_name(self, state: int) -> str:
        return str(state) if self.names is None else self.names[state]

    def value_at(self, state: int, variable: Variable) -> int:
        position: int = self.column(variable).item(state)
        return position

    def view(self, agent: str, state: int) -> int:
        return self.agents[agent].row_of(state)

    def _row(self, agent: str, state: int) -> tuple[Array, Array]:
        beliefs = self.agents[agent].as_beliefs()
        return beliefs.row(beliefs.row_of(state))

    def successors(self, agent: str, state: int) -> list[tuple[int, int]]:
        states, weights = self._row(agent, state)
        return [pair for pair in zip(states.tolist(), weights.tolist(), strict=True) if pair[1]]

    def sample(self, agent: str, state: int, count: int, random: Random) -> list[int]:
        states, weights = self._row(agent, state)
        return list(states[_draw(weights, count, random)].tolist())

    # Plain views of a small structure, for printing and drawing.

    def valuation(self, state: int) -> dict[str, bool | str]:
        """Each letter's truth, and each other variable's value."""
        positions = {variable: self.value_at(state, variable) for variable in self.variables}
        return {key.name: at == 0 if key.is_letter else key.values[at] for key, at in positions.items()}

    def classes(self, agent: str) -> list[list[int]] | None:
        """The states that the agent cannot tell apart, or None if it has only a distribution for each state."""
        knowledge = self.agent(agent)
        if not isinstance(knowledge, Knowledge):
            return None
        return [knowledge.as_beliefs().row(row)[0].tolist() for row in range(knowledge.rows)]

    def distribution(self, agent: str, state: int) -> dict[int, Fraction]:
        """The edges from a state: the positive probabilities that the agent gives there."""
        weights: Counter[int] = Counter()
        for target, weight in self.successors(self.agent_name(agent), state):
            weights[target] += weight  # a sparse matrix may list an edge twice
        total = weights.total()
        return {target: Fraction(weight, total) for target, weight in weights.items()}

    def as_kripke(self) -> Structure:
        """The general structure equivalent to a knowledge structure (Definition 3.2)."""
        agents = {name: agent.as_beliefs() for name, agent in self.agents.items()}
        general = Structure(self.size, self.columns, agents, self.names)
        general.actual, general.parameters = self.actual, self.parameters
        return general


def _draw(weights: Array, count: int, random: Random) -> Array:
    running = np.cumsum(weights, dtype=object if int(weights.max()) * len(weights) >= 2**63 else np.int64)
    total = int(running[-1])
    return np.searchsorted(running, np.array([random.randrange(total) for _ in range(count)], running.dtype), "right")
