"""Events as reduced ordered decision diagrams, so that equivalent events are one number."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from functools import reduce
from typing import TypeAlias, TypeVar

from cilogic.errors import LimitError
from cilogic.logic.formulas import And, Constant, Formula, Iff, Implies, Is, Not, Or, literal
from cilogic.logic.traversal import leaves
from cilogic.logic.variables import Variable
from cilogic.solvers.deadline import Deadline

Event: TypeAlias = int
Terms: TypeAlias = Mapping[Event, int | Fraction]  # a weighted sum of likelihoods
World: TypeAlias = dict[int, int]  # a value for each letter, by position; one that is left out has its last value
Amount = TypeVar("Amount", int, int | Fraction)

NEVER: Event = 0
ALWAYS: Event = 1
MAX_OPERATIONS = 3_000_000


class Events:
    """A letter is a variable, or any other leaf of an event, which is opaque: value 0 is true and 1 is false."""

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.letters: list[Variable | Formula] = []
        self.sizes: list[int] = []
        self.nodes: list[tuple[int, tuple[Event, ...]]] = [(sys.maxsize, ())] * 2  # a letter, and a branch by value
        self._positions: dict[Variable | Formula, int] = {}
        self._unique: dict[tuple[int, tuple[Event, ...]], Event] = {}
        self._meets: dict[tuple[Event, Event], Event] = {}
        self._complements = {NEVER: ALWAYS, ALWAYS: NEVER}
        self._known: dict[Formula, Event] = {}
        self._scopes: dict[Event, tuple[int, ...]] = {}

    def of(self, formula: Formula) -> Event:
        if formula not in self._known:
            for leaf in leaves(formula):
                letter = leaf.variable if isinstance(leaf, Is) else leaf
                if not isinstance(letter, Constant) and letter not in self._positions:
                    self._positions[letter] = len(self.letters)
                    self.letters.append(letter)
                    self.sizes.append(len(letter.values) if isinstance(letter, Variable) else 2)
            self._known[formula] = self._build(formula)
        return self._known[formula]

    def terms(self, amounts: Mapping[Formula, Amount]) -> dict[Event, Amount]:
        """A weighted sum of likelihoods, with equivalent events merged and what adds nothing left out."""
        merged: dict[Event, Amount] = {}
        for formula, amount in amounts.items():
            event = self.of(formula)
            merged[event] = merged.get(event, 0) + amount
        return {event: amount for event, amount in merged.items() if event != NEVER and amount}

    def literal(self, position: int, value: int) -> Formula:
        letter = self.letters[position]
        return literal(letter, value) if isinstance(letter, Variable) else Not(letter) if value else letter

    def both(self, first: Event, second: Event) -> Event:
        if first > second:
            first, second = second, first
        if first <= ALWAYS or first == second:
            return second if first else NEVER
        if (first, second) not in self._meets:
            if not len(self._meets) % 4096:
                self.deadline.check()
                if len(self._meets) > MAX_OPERATIONS:
                    raise LimitError("events-too-large", "the events are too intricate to fit in memory")
            top = min(self.nodes[first][0], self.nodes[second][0])
            branches = map(self.both, self._branches(first, top), self._branches(second, top))
            self._meets[first, second] = self._node(top, tuple(branches))
        return self._meets[first, second]

    def complement(self, event: Event) -> Event:
        if event not in self._complements:
            position, branches = self.nodes[event]
            other = self._node(position, tuple(map(self.complement, branches)))
            self._complements[event], self._complements[other] = other, event
        return self._complements[event]

    def without(self, first: Event, second: Event) -> Event:
        return self.both(first, self.complement(second))

    def holds(self, event: Event, world: World) -> bool:
        while event > ALWAYS:
            position, branches = self.nodes[event]
            event = branches[world.get(position, -1)]
        return event == ALWAYS

    def weight(self, terms: Terms, weights: list[tuple[World, Fraction]]) -> Fraction:
        masses = {event: sum(mass for world, mass in weights if self.holds(event, world)) for event in terms}
        return Fraction(sum(terms[event] * mass for event, mass in masses.items()))

    def cubes(self, event: Event) -> Iterator[World]:
        """Disjoint partial worlds that make up the event."""
        pending: list[tuple[Event, World]] = [(event, {})]
        while pending:
            event, path = pending.pop()
            position, branches = self.nodes[event]
            if event == ALWAYS:
                yield path
            pending.extend((branch, {**path, position: value}) for value, branch in enumerate(branches) if branch)

    def cells(self, used: Iterable[Event], max_cells: int) -> list[Event] | None:
        """The sets of worlds that none of these events tells apart, unless they are too many."""
        cells = [ALWAYS]
        for event in used:
            cells = [part for cell in cells for part in (self.both(cell, event), self.without(cell, event)) if part]
            if len(cells) > max_cells:
                return None
        return cells

    def parts(self, *events: Event) -> list[Event]:
        """The inner nodes of the diagrams, each after its branches."""
        found, pending = set(), list(events)
        while pending:
            event = pending.pop()
            if event > ALWAYS and event not in found:
                found.add(event)
                pending.extend(self.nodes[event][1])
        return sorted(found)

    def scope(self, event: Event) -> tuple[int, ...]:
        """The letters on which the event depends, in order."""
        if event not in self._scopes:
            self._scopes[event] = tuple(sorted({self.nodes[part][0] for part in self.parts(event)}))
        return self._scopes[event]

    def _build(self, formula: Formula) -> Event:
        match formula:
            case Constant(value):
                return int(value)
            case Not(operand):
                return self.complement(self._build(operand))
            case And(operands):
                return self._all([self._build(operand) for operand in operands])
            case Or(operands):
                return self.complement(self._all([self.complement(self._build(operand)) for operand in operands]))
            case Implies(antecedent, consequent):
                return self.complement(self.without(self._build(antecedent), self._build(consequent)))
            case Iff(left, right):
                first, second = self._build(left), self._build(right)
                return self.without(self.complement(self.without(first, second)), self.without(second, first))
        position = self._positions[formula.variable if isinstance(formula, Is) else formula]
        chosen = formula.value if isinstance(formula, Is) else 0
        return self._node(position, tuple(int(value == chosen) for value in range(self.sizes[position])))

    def _all(self, events: list[Event]) -> Event:
        # From the last letter up, each step only adds to the top of the diagram.
        return reduce(self.both, sorted(events, key=lambda event: -self.nodes[event][0]))

    def _branches(self, event: Event, position: int) -> tuple[Event, ...]:
        own, branches = self.nodes[event]
        return branches if own == position else (event,) * self.sizes[position]

    def _node(self, position: int, branches: tuple[Event, ...]) -> Event:
        if branches.count(branches[0]) == len(branches):
            return branches[0]
        event = self._unique.setdefault((position, branches), len(self.nodes))
        if event == len(self.nodes):
            self.nodes.append((position, branches))
        return event
