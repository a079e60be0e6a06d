"""For sparse premises: one unknown for each assignment to each bag of a tree decomposition.

For P(A & B) and P(B & C) the bags are {A, B} and {B, C}, tied by  w(A, B) + w(~A, B) = w(B, C) + w(B, ~C)  and the
same for ~B. So a chain of n letters needs about 4n unknowns, and not 2 ** n.
"""

from __future__ import annotations

from collections import defaultdict
from fractions import Fraction
from itertools import product
from typing import TypeAlias

from cilogic.provers.linear.spaces import Weights, WholeProgram
from cilogic.solvers.diagrams import Events, World
from cilogic.solvers.graphs import Bag
from cilogic.solvers.lp import Constraint
from cilogic.solvers.rationals import whole_numbers

_Counts: TypeAlias = list[tuple[World, int]]


class Bags(WholeProgram):
    """Weights on bags that agree where they overlap are the marginals of one measure, so nothing is lost."""

    def __init__(self, events: Events, bags: list[Bag]) -> None:
        super().__init__(events)
        self.bags = bags
        self.atoms: list[dict[int, World]] = []  # for each bag, by column
        width = 0
        for bag in bags:
            events.deadline.check()
            letters = sorted(bag.nodes)
            choices = product(*[range(events.sizes[letter]) for letter in letters])
            atoms = {column: dict(zip(letters, values, strict=True)) for column, values in enumerate(choices, width)}
            width += len(atoms)
            self.atoms.append(atoms)
            for event in bag.cliques:
                self.members[event] = [column for column, atom in atoms.items() if events.holds(event, atom)]
            for child in bag.children:
                rows: dict[tuple[int, ...], dict[int, int]] = defaultdict(dict)
                for side, sign in ((atoms, 1), (self.atoms[child], -1)):
                    for column, atom in side.items():
                        rows[_part(atom, bags[child])][column] = sign
                self.ties += [Constraint(row, "=", 0) for row in rows.values()]

    def weights(self, primal: dict[int, Fraction]) -> Weights:
        """From the root down, pour each bag's weights into the worlds, splitting a world only where one runs out."""
        scale, whole = whole_numbers(primal)
        weights: _Counts = [({}, whole[column]) for column in self.atoms[-1]]
        for bag, atoms in zip(reversed(self.bags[:-1]), reversed(self.atoms[:-1]), strict=True):
            self.events.deadline.check()
            supplies: dict[tuple[int, ...], _Counts] = defaultdict(list)
            for column in atoms.keys() & primal.keys():
                supplies[_part(atoms[column], bag)].append((atoms[column], whole[column]))
            extended: _Counts = []
            for world, weight in weights:
                supply = supplies[_part(world, bag)]
                while supply[-1][1] < weight:
                    atom, amount = supply.pop()
                    extended.append((world | atom, amount))
                    weight -= amount
                atom, amount = supply.pop()
                world.update(atom)
                extended.append((world, weight))
                if amount != weight:
                    supply.append((atom, amount - weight))
            weights = extended
        return [(world, Fraction(weight, scale)) for world, weight in weights]


def _part(world: World, bag: Bag) -> tuple[int, ...]:
    return tuple([world[letter] for letter in bag.shared])
