"""Proofs of sums with many terms: branch and bound in each bag of a tree decomposition.

Each term is a function f of a few letters. Its floor in a cube is its least value there. Fixing one more letter
raises the floor by a gain of at least 0, so that over a tree of cubes

    f = floor(everywhere) + sum of gain(cube) * [cube].

To prove that a sum is at least 0, split on letters until the floors add up to 0 or more, and use only the gains needed.
In  2[A & B] - [B] + [~A]  they start at -1. In ~A the last term gains 1, and B is never split there. In A & ~B the
second gains 1. In A & B the first gains 2, of which 1 is drawn. What is not drawn is dropped by QU1.

A child bag counts as one more function: its message, as in `solvers.minima`. The gains drawn from it are what it must
then prove, so it gets their mirror image as a negative term. That keeps the proof far smaller than the messages.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from cilogic.elaborate.ledger import MAX_LAWS, Ledger
from cilogic.errors import InternalError, LimitError
from cilogic.logic.formulas import Formula, conjunction
from cilogic.solvers.decomposition import MAX_ENTRIES, decompose
from cilogic.solvers.diagrams import ALWAYS, NEVER, Event, Events
from cilogic.solvers.minima import Minima, Summand

Cube: TypeAlias = frozenset[tuple[int, int]]  # letters with their values

_EVERYWHERE: Cube = frozenset()


@dataclass(eq=False, slots=True)
class _Floor:
    """The least value of a function within a cube. The function is constant there if there is no letter to split on."""

    cube: Cube
    low: int
    letter: int | None = None
    summand: Summand | None = None  # until the branches are made
    branches: list[_Floor] = field(default_factory=list)
    drawn: int = 0  # how much of its gain the search uses; for the whole function, `low`
    mirror: _Floor | None = None  # the same cube, as the child bag sees it


@dataclass(eq=False, slots=True)
class _Visit:
    """A cube that the search reached, and the letter on which it split there."""

    cube: Cube
    gains: list[_Floor]  # drawn here
    wanted: set[_Floor]  # drawn here or below
    letter: int | None
    branches: list[_Visit]


def branch(events: Events, terms: Mapping[Formula, int]) -> Ledger | None:
    """A plan for a sum that is at least 0 in every world, unless its tables would be too large."""
    merged = events.terms(terms)
    bags = decompose(events, merged, MAX_ENTRIES)
    if bags is None:
        return None
    influence: dict[int, int] = defaultdict(int)
    for event, amount in merged.items():
        for letter in events.scope(event):
            influence[letter] += abs(amount)
    branching = _Branching(events, sorted(influence, key=lambda letter: -influence[letter]))
    minima = Minima(events, bags, merged, object, branching.rank.__getitem__)
    for formula, amount in terms.items():
        branching.ledger.add(branching.key(events.of(formula)), formula, amount)
    if NEVER in branching.ledger.balances:
        branching.ledger.drop(NEVER, branching.ledger.balances[NEVER])
    promises: dict[int, _Floor] = {}
    for index, bag in reversed(list(enumerate(bags))):
        own = {event: _floor(_EVERYWHERE, minima.terms[event]) for event in bag.cliques}
        promises.update({child: _floor(_EVERYWHERE, minima.messages[child]) for child in bag.children})
        owed = [_mirror(promises[index], 0)] if index in promises else []
        branching.cover([*own.values(), *[promises[child] for child in bag.children], *owed])
        for event, floor in own.items():
            branching.pay(event, merged[event], floor)
        if owed:
            branching.settle(promises.pop(index), 0)
    return branching.ledger


def _floor(cube: Cube, summand: Summand) -> _Floor:
    letters, values = summand
    while letters and (values == values[0]).all():
        letters, values = letters[1:], values[0, ...]
    if not letters:
        return _Floor(cube, values.item())
    return _Floor(cube, values.min(), letters[0], Summand(letters[1:], values))


def _branches(floor: _Floor) -> list[_Floor]:
    if floor.summand is not None and floor.letter is not None:
        (letters, values), floor.summand = floor.summand, None
        floor.branches = [
            _floor(floor.cube | {(floor.letter, value)}, Summand(letters, values[value, ...]))
            for value in range(len(values))
        ]
    return floor.branches


def _mirror(floor: _Floor, above: int) -> _Floor:
    """What the child bag owes: minus the gains that its parent drew, on the same floors."""
    promised = above + floor.drawn
    branches = [_mirror(each, promised) for each in floor.branches]
    if all(each.letter is None and each.low == -promised for each in branches):
        floor.mirror, floor.branches = _Floor(floor.cube, -promised), []
    else:
        floor.mirror = _Floor(floor.cube, min(each.low for each in branches), floor.letter, None, branches)
    return floor.mirror


class _Branching:
    """In the ledger, the key of a cube is the cube. A gain is spent first, which leaves a debt, and paid later."""

    def __init__(self, events: Events, order: list[int]) -> None:
        self.events, self.ledger = events, Ledger(events.deadline)
        self.rank = {letter: place for place, letter in enumerate(order)}
        self.literals = {
            letter: [events.literal(letter, value) for value in range(events.sizes[letter])] for letter in order
        }
        self.visits = 0

    def key(self, event: Event) -> Hashable:
        return _EVERYWHERE if event == ALWAYS else event

    def cover(self, floors: list[_Floor]) -> None:
        """Use up the sum of some functions, which is at least 0 everywhere."""
        for floor in floors:
            floor.drawn = floor.low
        total = sum(floor.low for floor in floors)
        root, _ = self._search(_EVERYWHERE, floors, [], total)
        self._spend(root, total, {floor: floor.cube for floor in root.wanted})

    def _search(
        self, cube: Cube, floors: list[_Floor], gains: list[tuple[int, _Floor]], total: int
    ) -> tuple[_Visit, int]:
        """The tree below a cube, and how much all its leaves have to spare."""
        self.visits += 1
        self.events.deadline.check()
        if self.visits > MAX_LAWS // 4:
            raise LimitError("proof-too-large", f"the proof would have more than {MAX_LAWS:,} steps")
        letter, branches, spare = None, [], total
        if total < 0:
            floors = [floor for floor in floors if floor.letter is not None]
            if not floors:
                raise InternalError("false-certificate", "the linear prover tried to prove a false inequality")
            letter = min([floor.letter for floor in floors if floor.letter is not None], key=self.rank.__getitem__)
            split = [floor for floor in floors if floor.letter == letter]
            others = [floor for floor in floors if floor.letter != letter]
            spares = []
            for value in range(self.events.sizes[letter]):
                reached = [_branches(floor)[value] for floor in split]
                new = [(each.low - floor.low, each) for floor, each in zip(split, reached, strict=True)]
                visit, spare = self._search(
                    cube | {(letter, value)}, others + reached, new, total + sum(gain for gain, _ in new)
                )
                branches.append(visit)
                spares.append(spare)
            spare = min(spares)
        drawn = []
        for gain, floor in sorted(gains, key=lambda pair: pair[0]):
            if gain > spare:
                drawn.append(floor)
                floor.drawn = max(floor.drawn, gain - spare)
            spare = max(0, spare - gain)
        return _Visit(cube, drawn, set(drawn).union(*[visit.wanted for visit in branches]), letter, branches), spare

    def _spend(self, visit: _Visit, total: int, pieces: dict[_Floor, Cube]) -> None:
        """Carry each gain down to the visits that draw it. `pieces` has the part of each that is in this cube."""
        for floor in visit.gains:
            total += floor.drawn
            del pieces[floor]
        if visit.letter is None:
            self._drop(visit.cube, total)
            return
        self._split(visit.cube, total, visit.letter)
        below: list[dict[_Floor, Cube]] = [{} for _ in visit.branches]
        for floor, piece in pieces.items():
            parts = [piece | {(visit.letter, value)} for value in range(len(below))]
            if piece in parts:  # it already fixes the letter
                below[parts.index(piece)][floor] = piece
                continue
            self._split(piece, floor.drawn, visit.letter)
            for part, child, carried in zip(parts, visit.branches, below, strict=True):
                if floor in child.wanted:
                    carried[floor] = part
                else:
                    self._drop(part, floor.drawn)
        for child, carried in zip(visit.branches, below, strict=True):
            self._spend(child, total, carried)

    def pay(self, event: Event, amount: int, floor: _Floor) -> None:
        """Pay what was drawn from the floors of a term, with the term."""
        if event != ALWAYS:
            self._spread(event, amount, floor)
            self.settle(floor, 0, is_term=True)

    def _spread(self, key: Hashable, amount: int, floor: _Floor) -> None:
        """Split the part of a term that is in this floor's cube into whole cubes."""
        if floor.letter is None:
            return
        branches = _branches(floor)
        live = [(value, each) for value, each in enumerate(branches) if each.letter is not None or each.low]
        parts = [
            (self.literals[floor.letter][value], each.cube if each.letter is None else (key, value))
            for value, each in live
        ]
        self.ledger.split(key, amount, parts)
        for (_, part), (_, each) in zip(parts, live, strict=True):
            self._spread(part, amount, each)

    def settle(self, floor: _Floor, carried: int, is_term: bool = False) -> None:
        """Move the debts of a tree of floors down to its leaves, where they are covered."""
        carried -= floor.drawn + (floor.mirror.drawn if floor.mirror else 0)
        if floor.branches and floor.letter is not None:
            self._split(floor.cube, carried, floor.letter)
            for each in floor.branches:
                self.settle(each, carried, is_term)
        else:
            self._drop(floor.cube, carried + (floor.low if is_term else 0))

    def _split(self, cube: Cube, amount: int, letter: int) -> None:
        if amount:
            self._name(cube)
            parts = [(literal, cube | {(letter, value)}) for value, literal in enumerate(self.literals[letter])]
            self.ledger.split(cube, amount, parts)

    def _drop(self, cube: Cube, amount: int) -> None:
        if amount:
            self._name(cube)
            self.ledger.drop(cube, amount)

    def _name(self, cube: Cube) -> None:
        if cube not in self.ledger.spellings:
            ordered = sorted(cube, key=lambda pair: self.rank[pair[0]])
            self.ledger.spellings[cube] = conjunction(self.literals[letter][value] for letter, value in ordered)
