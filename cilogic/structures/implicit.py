"""Structures given by Python functions, for state spaces too large or infinite to store."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Mapping
from itertools import islice
from random import Random

import numpy as np

from cilogic.errors import InputError, LimitError
from cilogic.logic.variables import Variable
from cilogic.structures.agents import Beliefs
from cilogic.structures.integers import narrowed
from cilogic.structures.names import Key, by_name, checked_name, value_name
from cilogic.structures.structure import State, StateSpace, Structure
from cilogic.structures.weights import checked_weights

MAX_SUCCESSORS = 2_000_000
MAX_REACHABLE_STATES = 500_000
MAX_LISTED_EDGES = 10_000_000
MAX_LISTED_ROWS = 250_000  # a row costs as much as dozens of edges
SAMPLING_HINT = "the method area can estimate the answer"


class ImplicitStructure(StateSpace):
    """States are any hashable values. Each argument maps names to functions of a state.

    - `letters`: whether the letter is true. `variables`: a pair of the domain and a function for the value.
    - `successors`: an agent's distribution, as a mapping from states to weights or as equally likely states.
    - `samplers`: one draw from it, given the state and a `random.Random`. An agent needs one of the two.
    - `views`: what the agent sees. States with equal views must have the same distribution.
    """

    def __init__(
        self,
        letters: Mapping[str, Callable[[State], object]] | None = None,
        *,
        successors: Mapping[Key, Callable[[State], Iterable[State]]] | None = None,
        samplers: Mapping[Key, Callable[[State, Random], State]] | None = None,
        views: Mapping[Key, Callable[[State], Hashable]] | None = None,
        variables: Mapping[str, tuple[Iterable[object], Callable[[State], object]]] | None = None,
    ) -> None:
        self._listers = by_name(successors, "successors")
        self._samplers = by_name(samplers, "samplers")
        self._views = by_name(views, "views")
        self._values = {Variable(checked_name(name)): test for name, test in by_name(letters, "letters").items()}
        for name, (domain, function) in by_name(variables, "variables").items():
            if Variable(checked_name(name)) in self._values:
                raise InputError("bad-structure", f"`{name}` is both a letter and a variable")
            self._values[Variable(name, dict.fromkeys(map(value_name, domain)))] = function
        self.variables, self.agent_names = tuple(self._values), tuple(self._listers | self._samplers)
        self._letters = {variable for variable in self.variables if variable.is_letter}
        if not self.agent_names or self._views.keys() - set(self.agent_names):
            raise InputError("bad-structure", "there must be an agent, and each needs `successors` or `samplers`")
        parts = (self._listers, self._samplers, self._views, self._values)
        if not all(callable(each) for part in parts for each in part.values()):
            raise InputError("bad-structure", "an implicit structure is made of functions of the state")

    def __repr__(self) -> str:
        return f"<Implicit structure with agents {list(self.agent_names)}>"

    def state(self, name: object) -> State:
        try:
            hash(name)
        except TypeError:
            raise InputError("unknown-state", "a state must be hashable", hint="use a tuple, not a list") from None
        return name

    def state_name(self, state: State) -> str:
        return str(state)

    def value_at(self, state: State, variable: Variable) -> int:
        value = self._values[variable](state)
        if variable in self._letters and not isinstance(value, str):
            return 0 if value else 1
        if (name := value_name(value)) not in variable.values:
            message = f"state `{self.state_name(state)}` gives `{variable.name}` the unknown value `{name}`"
            raise InputError("unknown-value", message)
        return variable.values.index(name)

    def view(self, agent: str, state: State) -> Hashable:
        return self._views[agent](state) if agent in self._views else state

    def successors(self, agent: str, state: State) -> list[tuple[State, int]]:
        if agent not in self._listers:
            message = f"agent `{agent}` has only a sampler, and an exact method must list its successors"
            raise InputError("method-unsuitable", message, hint=SAMPLING_HINT)
        given = self._listers[agent](state)
        states = list(islice(given, MAX_SUCCESSORS + 1))
        subject = f"at state `{self.state_name(state)}`, agent `{agent}`"
        if len(states) > MAX_SUCCESSORS:
            message = f"{subject} has more than {MAX_SUCCESSORS:,} successors"
            raise LimitError("structure-too-large", message, hint=f"with a sampler, {SAMPLING_HINT}")
        weights = [1] * len(states)
        if isinstance(given, Mapping):
            weights = checked_weights(np.fromiter(given.values(), dtype=object), f"{subject} gives a state")
        if not any(weights):
            raise InputError("zero-mass", f"{subject} gives weight 0 to every state")
        return [pair for pair in zip(states, weights, strict=True) if pair[1]]

    def sample(self, agent: str, state: State, count: int, random: Random) -> list[State]:
        if agent not in self._samplers:
            return super().sample(agent, state, count, random)
        return [self._samplers[agent](state, random) for _ in range(count)]


def reachable(space: StateSpace, start: State) -> Structure:
    """The part that can be reached from a state, stored. That state becomes state 0."""
    pending, numbers, edges = deque([start]), {start: 0}, 0
    rows: dict[str, dict[Hashable, int]] = {agent: {} for agent in space.agent_names}
    lists: dict[str, tuple[list[int], ...]] = {agent: ([0], [], [], []) for agent in space.agent_names}
    while pending:
        state = pending.popleft()
        for agent, (starts, targets, weights, row_of) in lists.items():
            if (view := space.view(agent, state)) not in rows[agent]:
                rows[agent][view] = len(rows[agent])
                for successor, weight in space.successors(agent, state):
                    if successor not in numbers:
                        numbers[successor] = len(numbers)
                        pending.append(successor)
                    targets.append(numbers[successor])
                    weights.append(weight)
                edges += len(targets) - starts[-1]
                starts.append(len(targets))
            row_of.append(rows[agent][view])
        if len(numbers) > MAX_REACHABLE_STATES or edges > MAX_LISTED_EDGES:
            message = f"more than {MAX_REACHABLE_STATES:,} states or {MAX_LISTED_EDGES:,} edges can be reached"
            raise LimitError("structure-too-large", message, hint="GBU and common belief need them all")
    agents = {}
    for agent, (starts, targets, weights, row_of) in lists.items():
        whole = narrowed(np.array(weights, dtype=object))
        agents[agent] = Beliefs(len(numbers), np.array(starts), np.array(targets), whole, np.array(row_of))
    columns = {each: np.array([space.value_at(state, each) for state in numbers]) for each in space.variables}
    return Structure(len(numbers), columns, agents, list(map(space.state_name, numbers)))
