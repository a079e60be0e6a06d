"""The fixed point of common p-belief, state by state: for when each bottom-up pass would remove only a few."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from cilogic.structures.agents import Agent
from cilogic.structures.integers import Array, grouped


def evident_part(agents: Iterable[Agent], event: Array, announced: Array | None, threshold: Fraction) -> Array:
    """The largest part of the event throughout which every agent gives that part at least the threshold.

    A row's margin is `weight(part) - threshold * weight(all)`. Removing a state lowers the margins of the rows
    that count it, and a row below 0 loses its own states. With classes {a, b} {c} and {a} {b, c}, threshold 1 and
    the event {a, b}: {b, c} fails, so b goes, so {a, b} fails, so a goes. Each state goes once, so this is linear.
    """
    tallies = [_Margins(agent, event, announced, threshold) for agent in agents]
    kept = event.tolist()
    pending = [state for margins in tallies for row in margins.failing() for state in margins.states_of(row)]
    while pending:
        if kept[state := pending.pop()]:
            kept[state] = False
            for margins in tallies:
                margins.remove(state, pending)
    return np.array(kept, dtype=bool)


class _Margins:
    """By how much each row of one agent clears the threshold, in whole numbers."""

    def __init__(self, agent: Agent, event: Array, announced: Array | None, threshold: Fraction) -> None:
        given = np.ones(agent.size, dtype=bool) if announced is None else announced
        masses, totals = (np.broadcast_to(agent.mass(each), agent.rows).tolist() for each in (event & given, given))
        least, self._scale = threshold.numerator, threshold.denominator
        self._by_row = [mass * self._scale - total * least for mass, total in zip(masses, totals, strict=True)]
        rows, targets = agent.entries()
        counted = np.flatnonzero((event & given)[targets])
        order, self._first_edge = grouped(targets[counted], agent.size)
        self._rows, self._weights = rows[counted[order]], agent.weights[counted[order]]
        self._states, self._first_state = grouped(agent.row_of_each(), agent.rows)

    def failing(self) -> list[int]:
        return [row for row, margin in enumerate(self._by_row) if margin < 0]

    def states_of(self, row: int) -> list[int]:
        return list(self._states[self._first_state[row] : self._first_state[row + 1]].tolist())

    def remove(self, state: int, pending: list[int]) -> None:
        """Take the state's weight from the rows that count it, and queue the states of those that now fall short."""
        span = slice(self._first_edge[state], self._first_edge[state + 1])
        for row, weight in zip(self._rows[span].tolist(), self._weights[span].tolist(), strict=True):
            before = self._by_row[row]
            self._by_row[row] = after = before - weight * self._scale
            if after < 0 <= before:
                pending += self.states_of(row)
