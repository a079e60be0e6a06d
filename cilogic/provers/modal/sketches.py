"""Structures in the making: from the search's states, by merging states, to a small finite structure.

The search gives a tree of states, each of which leaves open what does not matter to it. Two states are merged if the
model checker still accepts the result. For `K1(p) = 1`, the root leaves p open and its child leaves K1 open, so they
become one state at which p holds and of which agent 1 is certain.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from itertools import accumulate
from typing import NamedTuple, TypeAlias

import numpy as np

from cilogic.logic.formulas import Is, Not
from cilogic.logic.traversal import Syntax, parameters_in, variables_of
from cilogic.logic.variables import Variable
from cilogic.provers.modal.language import agents_of
from cilogic.provers.modal.tableau import Belief, State
from cilogic.solvers.deadline import Deadline
from cilogic.structures.agents import Agent
from cilogic.structures.ratios import TermValue
from cilogic.structures.structure import Structure
from cilogic.structures.weights import beliefs_agent, in_proportion, knowledge_agent

_MAX_TRIED_MERGES = 300
_MAX_MERGED_STATES = 150

Distribution: TypeAlias = dict[int, Fraction]  # positive probabilities, by state


class SketchedState(NamedTuple):
    values: dict[Variable, frozenset[int]]  # those that a variable may take; any, if it is left out
    rows: dict[str, Distribution]  # an agent that is left out is certain of this very state


Sketch: TypeAlias = dict[int, SketchedState]  # the first is the actual state


class Signature(NamedTuple):
    """What a structure must interpret, and whether it is to be a knowledge structure."""

    variables: Sequence[Variable]
    agents: Sequence[str]
    parameters: Mapping[str, Fraction]
    introspective: bool

    @staticmethod
    def of(parts: Sequence[Syntax], introspective: bool) -> Signature:
        parameters = {parameter.name: Fraction(0) for parameter in parameters_in(*parts)}
        return Signature(variables_of(*parts), agents_of(*parts), parameters, introspective)


def sketch_of(root: State, introspective: bool) -> Sketch:
    """In a knowledge structure a state in an agent's support is in its class, and so shares that distribution."""
    # A state, with the agent in whose class it lies and that agent's distribution.
    pending = deque[tuple[State, str, Belief | None]]([(root, "", None)])
    places = {pending[0]: 0}
    sketch: Sketch = {}
    while pending:
        place, (state, host, inherited) = len(sketch), pending.popleft()
        sketch[place] = SketchedState(_values(state), {})
        for agent, belief in (state.beliefs | ({host: inherited} if inherited else {})).items():
            row = sketch[place].rows[agent] = {}
            for successor, weight in belief.support:
                key = (successor, agent, belief) if introspective else (successor, "", None)
                if key not in places:
                    places[key] = len(places)
                    pending.append(key)
                row[places[key]] = row.get(places[key], 0) + weight
    return sketch


def _values(state: State) -> dict[Variable, frozenset[int]]:
    values: dict[Variable, frozenset[int]] = {}
    for literal in state.literals:
        fact = literal.operand if isinstance(literal, Not) else literal
        if isinstance(fact, Is):
            allowed = values.get(fact.variable, frozenset(range(len(fact.variable.values))))
            values[fact.variable] = allowed & {fact.value} if fact is literal else allowed - {fact.value}
    return values


def structure_of(sketch: Sketch, signature: Signature) -> Structure:
    """A letter that is left open is false. For a knowledge structure, states with the same row are one class."""
    position = {key: place for place, key in enumerate(sketch)}
    names = [f"s{place}" for place in position.values()]
    columns = {
        variable: np.array([max(node.values.get(variable, [len(variable.values) - 1])) for node in sketch.values()])
        for variable in signature.variables
    }
    agents: dict[str, Agent] = {}
    for name in signature.agents:
        rows = [dict(sorted((position[at], p) for at, p in _row(sketch, key, name).items())) for key in sketch]
        whole = [dict(zip(row, in_proportion(row.values()), strict=True)) for row in rows]
        if signature.introspective:
            classes: dict[int, int] = {}
            labels = np.array([classes.setdefault(min(row), len(classes)) for row in rows])
            weights = np.array([row.get(place, 0) for place, row in enumerate(whole)], dtype=object)
            agents[name] = knowledge_agent(name, labels, weights, names)
        else:
            starts, targets = np.array([0, *accumulate(map(len, rows))]), np.array([at for row in rows for at in row])
            weights = np.array([weight for row in whole for weight in row.values()], dtype=object)
            agents[name] = beliefs_agent(name, starts, targets, weights, names)
    structure = Structure(len(sketch), columns, agents, names)
    structure.actual = 0
    structure.parameters = {name: TermValue(*value.as_integer_ratio()) for name, value in signature.parameters.items()}
    return structure


def shrunk(sketch: Sketch, signature: Signature, serves: Callable[[Structure], bool], deadline: Deadline) -> Sketch:
    """Merge two states at a time, for as long as the structure still serves."""
    sketch = _reachable(sketch, next(iter(sketch)))
    tries = _MAX_TRIED_MERGES if len(sketch) <= _MAX_MERGED_STATES else 0
    size = None
    while size != len(sketch):
        size = len(sketch)
        # Merges that leave no choice of distribution come first, as they seldom fail.
        for lossless in (True, False):
            pairs = [(kept, dropped) for dropped in reversed(sketch) for kept in sketch if kept != dropped]
            for kept, dropped in pairs:
                if not tries or not deadline.remaining:
                    return sketch
                if kept in sketch and dropped in sketch and lossless == _agree(sketch[kept], sketch[dropped]):
                    merged = _merged(sketch, kept, dropped)
                    if merged and (not signature.introspective or _has_classes(merged)):
                        if serves(structure_of(merged, signature)):
                            sketch = merged
                        else:
                            tries -= 1
    return sketch


def _row(sketch: Sketch, key: int, agent: str) -> Distribution:
    return sketch[key].rows.get(agent) or {key: Fraction(1)}


def _agree(first: SketchedState, second: SketchedState) -> bool:
    return all(row == second.rows.get(agent, row) for agent, row in first.rows.items())


def _merged(sketch: Sketch, kept: int, dropped: int) -> Sketch | None:
    """The kept state takes the other's place, and its values and distributions wherever it has none of its own."""
    first, second = sketch[kept], sketch[dropped]
    values = second.values | {key: each & second.values.get(key, each) for key, each in first.values.items()}
    if not all(values.values()):
        return None

    def redirected(row: Distribution) -> Distribution:
        if dropped not in row:
            return row
        return {at: p for at, p in row.items() if at != dropped} | {kept: row.get(kept, 0) + row[dropped]}

    nodes = sketch | {kept: SketchedState(values, second.rows | first.rows)}
    nodes = {
        key: SketchedState(node.values, {at: redirected(row) for at, row in node.rows.items()})
        for key, node in nodes.items()
    }
    actual = next(iter(sketch))
    return _reachable(nodes, kept if actual == dropped else actual)


def _reachable(sketch: Sketch, actual: int) -> Sketch:
    reached: Sketch = {}
    pending = deque([actual])
    while pending:
        if (key := pending.popleft()) not in reached:
            reached[key] = sketch[key]
            pending.extend(at for _, row in sorted(sketch[key].rows.items()) for at in row)
    return reached


def _has_classes(sketch: Sketch) -> bool:
    """Whether each agent has the same distribution at every state to which it gives some probability."""
    rows = [(agent, row) for node in sketch.values() for agent, row in node.rows.items()]
    return all(_row(sketch, at, agent) == row for agent, row in rows for at in row)
