"""For events with many letters but small diagrams, such as a long conjunction: a flow through all the diagrams.

What enters a state leaves it, and P(event) is the flow on the arcs that fulfil the event. For A & B & C there are
two states after each letter, "all true so far" and "failed", so n letters need about 4n unknowns.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from cilogic.provers.linear.spaces import Weights, WholeProgram
from cilogic.solvers.diagrams import ALWAYS, Event, Events, World
from cilogic.solvers.lp import Constraint

_State: TypeAlias = tuple[tuple[Event, Event], ...]  # each event that is begun and undecided, with what is left of it


class Arc(NamedTuple):
    """One value of one letter. States are numbered from 0, the start, and each arc leads to a later one."""

    source: int
    target: int
    letter: int
    value: int
    fulfils: list[Event]


def arcs_of(events: Events, used: Sequence[Event], max_arcs: int) -> list[Arc] | None:
    """Read the letters in order, merging the worlds that leave the same of every event."""
    starting: dict[int, list[tuple[Event, Event]]] = defaultdict(list)
    for event in used:
        starting[events.nodes[event][0]].append((event, event))
    arcs: list[Arc] = []
    states: dict[_State, int] = {(): 0}
    for letter in sorted({letter for event in used for letter in events.scope(event)}):
        following: dict[_State, int] = {}
        first = max(states.values()) + 1
        for state, source in states.items():
            events.deadline.check()
            for value in range(events.sizes[letter]):
                rests = [
                    (event, events.nodes[rest][1][value] if events.nodes[rest][0] == letter else rest)
                    for event, rest in (*state, *starting[letter])
                ]
                target = following.setdefault(tuple(pair for pair in rests if pair[1] > ALWAYS), first + len(following))
                arcs.append(Arc(source, target, letter, value, [event for event, rest in rests if rest == ALWAYS]))
            if len(arcs) > max_arcs:
                return None
        states = following
    return arcs


class Flows(WholeProgram):
    """One unknown for each arc. A world is a path from the first state to the last."""

    def __init__(self, events: Events, arcs: list[Arc]) -> None:
        super().__init__(events)
        self.arcs, self.members = arcs, defaultdict(list)
        rows: dict[int, dict[int, int]] = defaultdict(dict)
        for column, arc in enumerate(arcs):
            rows[arc.source][column], rows[arc.target][column] = 1, -1
            for event in arc.fulfils:
                self.members[event].append(column)
        self.members[ALWAYS] = list(rows.pop(0))
        del rows[arcs[-1].target]
        self.ties = [Constraint(row, "=", 0) for row in rows.values()]

    def weights(self, primal: dict[int, Fraction]) -> Weights:
        """Take one path after another out of the flow."""
        flow = dict(primal)
        leaving: dict[int, list[int]] = defaultdict(list)
        for column in flow:
            leaving[self.arcs[column].source].append(column)
        weights: Weights = []
        while leaving[0]:
            self.events.deadline.check()
            path = [leaving[0][-1]]
            while onward := leaving[self.arcs[path[-1]].target]:
                path.append(onward[-1])
            world: World = {self.arcs[column].letter: self.arcs[column].value for column in path}
            weights.append((world, weight := min(flow[column] for column in path)))
            for column in path:
                flow[column] -= weight
                if not flow[column]:
                    leaving[self.arcs[column].source].pop()
        return weights
