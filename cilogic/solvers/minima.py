"""The least value that a weighted sum of events takes in any world, bag by bag along a tree decomposition.

    message(bag) = min over the letters that it does not share of  (its own terms + its children's messages)

For  2[A & B] - 3[B] + [B & C],  the bag {A, B} sends B: -3 and ~B: 0, and the bag {B, C} finds -3, at ~A & B & ~C.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cilogic.solvers.diagrams import ALWAYS, NEVER, Event, Events, World
from cilogic.solvers.graphs import Bag

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int_]
Truths: TypeAlias = NDArray[np.bool_]


class Summand(NamedTuple):
    letters: tuple[int, ...]
    values: NDArray[Any]  # with an axis for each letter; of floats, or of Python's whole numbers


def truths(events: Events, event: Event, values: Mapping[int, Integers] | Integers) -> Truths:
    """Whether the event holds in each of many worlds, where `values[letter]` has that letter's values."""
    known: dict[Event, Truths] = {NEVER: np.array(False), ALWAYS: np.array(True)}
    for part in events.parts(event):
        letter, branches = events.nodes[part]
        result = known[NEVER]
        for value, branch in enumerate(branches):
            if branch:
                result = result | ((values[letter] == value) & known[branch])
        known[part] = result
    return known[event]


class Minima:
    """`kind` is `object` for exact whole numbers, or `float`. Each summand has its letters in the order of `rank`."""

    def __init__(
        self,
        events: Events,
        bags: list[Bag],
        terms: Mapping[Event, float],
        kind: type,
        rank: Callable[[int], int] = int,
    ) -> None:
        self.terms: dict[Event, Summand] = {}
        self.messages: list[Summand] = []
        self._sums: list[Summand] = []
        for bag in bags:
            letters = tuple(sorted(bag.nodes, key=rank))
            for event in bag.cliques:
                scope = tuple(sorted(events.scope(event), key=rank))
                values: NDArray[Any] = np.zeros([events.sizes[letter] for letter in scope], kind)
                worlds: dict[int, Integers] = dict(zip(scope, np.indices(values.shape, sparse=True), strict=True))
                values[np.broadcast_to(truths(events, event, worlds), values.shape)] = terms[event]
                self.terms[event] = Summand(scope, values)
            total: NDArray[Any] = np.zeros([events.sizes[letter] for letter in letters], kind)
            for part in [self.terms[event] for event in bag.cliques] + [self.messages[each] for each in bag.children]:
                events.deadline.check()
                total += part.values.reshape([events.sizes[each] if each in part.letters else 1 for each in letters])
            own = tuple(axis for axis, letter in enumerate(letters) if letter not in bag.shared)
            shared = tuple(letter for letter in letters if letter in bag.shared)
            self._sums.append(Summand(letters, total))
            self.messages.append(Summand(shared, np.asarray(total.min(axis=own), kind)))

    def least(self) -> tuple[float, World]:
        """The least value, which is a whole number if the terms are, and a world that has it."""
        world: World = {}
        for letters, values in reversed(self._sums[:-1]):
            rest = values[tuple(world.get(letter, slice(None)) for letter in letters)]
            free = [letter for letter in letters if letter not in world]
            world.update(zip(free, map(int, np.unravel_index(rest.argmin(), rest.shape)), strict=True))
        return self.messages[-1].values.item(), world
