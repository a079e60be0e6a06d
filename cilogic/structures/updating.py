"""The structure that an announcement leaves: the states where it is true, with every agent's weights on those."""

from __future__ import annotations

import numpy as np

from cilogic.errors import InputError
from cilogic.structures.agents import Agent, Beliefs, Knowledge
from cilogic.structures.integers import Array
from cilogic.structures.structure import Structure


def updated(structure: Structure, kept: Array) -> Structure:
    """`kept` tells whether the announcement is true at each state. The states that remain keep their names."""
    states = np.flatnonzero(kept)
    if not len(states):
        raise InputError("false-announcement", "the announcement is false at every state")
    for name, agent in structure.agents.items():
        surprised = np.broadcast_to(agent.mass(kept), agent.rows)[agent.row_of_each()[states]] == 0
        if surprised.any():
            state = structure.state_name(int(states[surprised.argmax()]))
            message = (
                f"at state {state}, agent `{name}` gives the announcement probability 0, and cannot condition on it"
            )
            raise InputError("impossible-announcement", message)
    result = Structure(
        len(states),
        {variable: column[states] for variable, column in structure.columns.items()},
        {name: _restricted(agent, kept) for name, agent in structure.agents.items()},
        list(map(structure.state_name, states.tolist())),
    )
    result.parameters, result.notices = structure.parameters, structure.notices
    if structure.actual is not None and kept[structure.actual]:
        result.actual = int(np.searchsorted(states, structure.actual))
    return result


def _restricted(agent: Agent, kept: Array) -> Agent:
    used, row_of_each = np.unique(agent.row_of_each()[kept], return_inverse=True)
    if isinstance(agent, Knowledge):
        return Knowledge(agent.weights[kept], row_of_each)
    rows, targets = agent.entries()
    edges = kept[targets] & np.isin(rows, used)
    starts = np.append(np.searchsorted(rows[edges], used), edges.sum())
    return Beliefs(len(row_of_each), starts, (np.cumsum(kept) - 1)[targets[edges]], agent.weights[edges], row_of_each)
