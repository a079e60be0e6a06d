"""Worlds in which a weighted sum of events is negative: many by local search, or one with certainty."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import islice

import numpy as np
from scipy.sparse import csr_array

from cilogic.logic.numbers import fraction_text
from cilogic.solvers.decomposition import MAX_ENTRIES, decompose
from cilogic.solvers.diagrams import ALWAYS, NEVER, Event, Events, Terms, World
from cilogic.solvers.minima import Floats, Integers, Minima
from cilogic.solvers.rationals import whole_numbers
from cilogic.solvers.smt import is_satisfiable

_MAX_CUBES = 256  # of one event; local search is blind to an event that has more


class LocalSearch:
    """Steepest descent from many worlds at once. A world is a row of values, one for each letter."""

    def __init__(self, events: Events, used: Sequence[Event]) -> None:
        self.events = events
        self.sizes = np.array(events.sizes)
        self.starts = np.cumsum(self.sizes) - self.sizes  # a literal is its letter's start plus its value
        self.owners = np.repeat(np.arange(len(self.sizes)), self.sizes)
        cubes: list[World] = []
        sources, signs = [], []
        for index, event in enumerate(used):
            inside, outside = (
                list(islice(events.cubes(each), _MAX_CUBES + 1)) for each in (event, events.complement(event))
            )
            if len(fewer := min(inside, outside, key=len)) <= _MAX_CUBES:
                cubes += fewer
                sources += [index] * len(fewer)
                signs += [1 if fewer is inside else -1] * len(fewer)
        self.partial_worlds = cubes
        self.sources, self.signs = np.array(sources, int), np.array(signs)
        rows = [row for row, cube in enumerate(cubes) for _ in cube]
        literals = [self.starts[letter] + value for cube in cubes for letter, value in cube.items()]
        # Sparse also because dense products start threads, which make them slower on a busy machine.
        self.cubes = csr_array((np.ones(len(rows), np.float32), (rows, literals)), (len(cubes), len(self.owners)))

    def aimed(self, worlds: Integers, costs: Floats, random: np.random.Generator) -> Integers:
        """Move each world into some cube that lowers the cost: descent would never stumble on a long one."""
        if len(rewarding := np.flatnonzero(costs[self.sources] * self.signs < 0)):
            for world, index in zip(worlds, random.choice(rewarding, len(worlds)), strict=True):
                world[list(self.partial_worlds[index])] = list(self.partial_worlds[index].values())
        return worlds

    def descend(self, worlds: Integers, costs: Floats) -> Integers:
        """Change one value at a time until no change lowers the sum of the costs of the events that hold."""
        weights = (costs[self.sources] * self.signs / (np.abs(costs).max() or 1)).astype(np.float32)
        cubes = self.cubes[np.flatnonzero(weights)]
        weighted, lengths = csr_array(cubes.T.multiply(weights[weights != 0])), cubes.sum(axis=1)[:, None]
        worlds, moving = worlds.copy(), np.arange(len(worlds))
        for _ in range(2 * len(self.sizes)):
            self.events.deadline.check()
            current = (worlds[moving] + self.starts).T, np.arange(len(moving))
            literals = np.zeros((len(self.owners), len(moving)), np.float32)
            literals[current] = 1
            missing = lengths - cubes @ literals
            lost = (weighted @ (missing == 0).astype(np.float32))[current]
            change = weighted @ (missing == 1).astype(np.float32) - lost[self.owners]
            change[current] = 0
            improves = change.min(axis=0) < -1e-6
            moving, best = moving[improves], change.argmin(axis=0)[improves]
            if not len(moving):
                break
            worlds[moving, self.owners[best]] = best - self.starts[self.owners[best]]
        return worlds


def negative_world(events: Events, terms: Terms) -> World | None:
    """A world in which the sum is below 0, if there is one. Exact."""
    _, whole = whole_numbers(terms)
    if bags := decompose(events, whole, MAX_ENTRIES):
        value, world = Minima(events, bags, whole, object).least()
        return world if value < 0 else None
    return _by_solver(events, whole)


def _by_solver(events: Events, terms: dict[Event, int]) -> World | None:
    import z3

    parts = events.parts(*terms)
    letters = sorted({events.nodes[part][0] for part in parts})
    text = [f"(define-const e{NEVER} Bool false)(define-const e{ALWAYS} Bool true)"]
    text += [f"(declare-const v{letter}_{value} Bool)" for letter in letters for value in range(events.sizes[letter])]
    for part in parts:  # a letter takes the first value whose Boolean is true, or else its last
        letter, branches = events.nodes[part]
        cases = "".join(f"(ite v{letter}_{value} e{branch} " for value, branch in enumerate(branches[:-1]))
        text.append(f"(define-const e{part} Bool {cases}e{branches[-1]}{')' * (len(branches) - 1)})")
    sides = [
        " ".join(f"(ite e{event} {fraction_text(abs(value))} 0)" for event, value in terms.items() if value * sign > 0)
        for sign in (1, -1)
    ]
    text.append(f"(assert (< (+ 0 0 {sides[0]}) (+ 0 0 {sides[1]})))")
    context = z3.Context()
    solver = z3.SimpleSolver(ctx=context)
    solver.from_string("".join(text))
    if not is_satisfiable(solver, events.deadline):
        return None
    model = solver.model()
    return {
        letter: value
        for letter in letters
        for value in reversed(range(events.sizes[letter]))
        if z3.is_true(model[z3.Bool(f"v{letter}_{value}", context)])
    }
