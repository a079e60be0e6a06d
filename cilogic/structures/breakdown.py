"""Where common p-belief breaks down.

Level 1 holds where everyone p-believes the body, and level n + 1 where level n holds and everyone p-believes that it
does. `C[p](a)` holds where every level does. So where it fails, a chain of doubts leads to a state where `a` is false:
here agent 1 doubts level 1, since that fails at s; and at s agent 2 doubts `a`, since that fails at t.
"""

from __future__ import annotations

from collections.abc import Container
from fractions import Fraction
from typing import NamedTuple

from cilogic.logic.formulas import CommonBelief
from cilogic.structures.methods import Evaluator
from cilogic.structures.structure import Structure

MAX_STATES = 512  # there may be as many levels as states, and each looks at every edge


class Doubt(NamedTuple):
    state: str
    agent: str
    level: int  # that the agent doubts there; level 0 is the body
    probability: Fraction  # that it gives to that level, which is below the threshold
    because: str  # a state that it thinks possible, at which that level fails


def breakdown(structure: Structure, evaluator: Evaluator, formula: CommonBelief, state: int) -> list[Doubt]:
    """The doubts, from the first level that fails at the state down to the body. There are none if all levels hold."""
    beliefs = _Beliefs(structure, evaluator, formula)
    levels = [set(filter(evaluator.predicate(formula.body), range(structure.size)))]
    while len(levels) == 1 or state in levels[-1]:
        candidates = levels[-1] if len(levels) > 1 else range(structure.size)
        doubting = beliefs.doubting(levels[-1])
        levels.append({each for each in candidates if not any(view in doubting for view in beliefs.views(each))})
        if len(levels) > 2 and levels[-1] == levels[-2]:
            return []

    def first_to_fail(state: int) -> int:
        return next(level for level in range(1, len(levels)) if state not in levels[level])

    doubts: list[Doubt] = []
    while not doubts or doubts[-1].level:
        level = first_to_fail(state) - 1
        doubting = beliefs.doubting(levels[level])
        view = next(view for view in beliefs.views(state) if view in doubting)
        failing = [other for other, _ in beliefs.rows[view] if other not in levels[level]]
        because = min(failing, key=first_to_fail) if level else failing[0]
        doubts.append(Doubt(structure.state_name(state), view[0], level, doubting[view], structure.state_name(because)))
        state = because
    return doubts


class _Beliefs:
    """A view is an agent with one of its distributions, over the states that the announcements have left."""

    def __init__(self, structure: Structure, evaluator: Evaluator, formula: CommonBelief) -> None:
        self._structure, self._threshold, self._agents = structure, formula.threshold, structure.group(formula.agents)
        states = {view: state for state in range(structure.size) for view in self.views(state)}
        remaining = set(filter(evaluator.remains, range(structure.size)))
        self.rows = {
            view: [edge for edge in structure.successors(view[0], state) if edge[0] in remaining]
            for view, state in states.items()
        }

    def views(self, state: int) -> list[tuple[str, int]]:
        return [(agent, self._structure.view(agent, state)) for agent in self._agents]

    def doubting(self, event: Container[int]) -> dict[tuple[str, int], Fraction]:
        """The views that give the event less than the threshold, and what they give it."""
        given = {
            view: Fraction(sum(weight for state, weight in row if state in event), sum(weight for _, weight in row))
            for view, row in self.rows.items()
            if row
        }
        return {view: probability for view, probability in given.items() if probability < self._threshold}
