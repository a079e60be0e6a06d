"""Proofs of sums with many terms: branch and bound in each bag of a tree decomposition.

Each term, and the least that each bag's subtree can add, is a table. A table is read as a tree of cases in
which every case adds a gain of at least 0 to its parent's lower bound. A bag splits on letters until the gains
cover what it owes. It then asks of its children only the gains that it used, which is what keeps the proof
far smaller than the tables.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from cilogic.elaborate.ledger import MAX_LAWS, Ledger
from cilogic.errors import InternalError, LimitError
from cilogic.logic.formulas import Formula, conjunction
from cilogic.solvers.decomposition import MAX_ENTRIES, decompose
from cilogic.solvers.diagrams import ALWAYS, NEVER, Event, Events
from cilogic.solvers.minima import Factor, Minima

Cube: TypeAlias = frozenset[tuple[int, int]]  # letters with their values

_EVERYWHERE: Cube = frozenset()


@dataclass(eq=False, slots=True)
class _Case:
    """A table within a cube. It is constant if there is no letter to split on."""

    cube: Cube
    low: int
    letter: int | None = None
    table: Factor | None = None  # until the branches are made
    branches: list[_Case] = field(default_factory=list)
    drawn: int = 0  # how much of its gain the search uses; for the whole table, `low`
    mirror: _Case | None = None


@dataclass(eq=False, slots=True)
class _Node:
    cube: Cube
    gains: list[_Case]  # drawn here
    wanted: set[_Case]  # drawn here or below
    letter: int | None
    branches: list[_Node]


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
    planner = _Planner(events, sorted(influence, key=lambda letter: -influence[letter]))
    tables = Minima(events, bags, merged, object, planner.rank.__getitem__)
    for formula, amount in terms.items():
        planner.ledger.add(planner.key(events.of(formula)), formula, amount)
    if NEVER in planner.ledger.balances:
        planner.ledger.drop(NEVER, planner.ledger.balances[NEVER])
    promises: dict[int, _Case] = {}
    for index, bag in reversed(list(enumerate(bags))):
        own = {event: _case(_EVERYWHERE, tables.terms[event]) for event in bag.cliques}
        promises.update({child: _case(_EVERYWHERE, tables.messages[child]) for child in bag.children})
        owed = [_mirror(promises[index], 0)] if index in promises else []
        planner.cover([*own.values(), *[promises[child] for child in bag.children], *owed])
        for event, case in own.items():
            planner.pay(event, merged[event], case)
        if owed:
            planner.settle(promises.pop(index), 0)
    return planner.ledger


def _case(cube: Cube, table: Factor) -> _Case:
    letters, values = table
    while letters and (values == values[0]).all():
        letters, values = letters[1:], values[0, ...]
    if not letters:
        return _Case(cube, values.item())
    return _Case(cube, values.min(), letters[0], Factor(letters[1:], values))


def _branches(case: _Case) -> list[_Case]:
    if case.table is not None and case.letter is not None:
        (letters, values), case.table = case.table, None
        case.branches = [
            _case(case.cube | {(case.letter, value)}, Factor(letters, values[value, ...]))
            for value in range(len(values))
        ]
    return case.branches


def _mirror(case: _Case, above: int) -> _Case:
    """What the child bag owes: minus the gains that its parent drew, on the same cases."""
    promised = above + case.drawn
    branches = [_mirror(each, promised) for each in case.branches]
    if all(each.letter is None and each.low == -promised for each in branches):
        case.mirror, case.branches = _Case(case.cube, -promised), []
    else:
        case.mirror = _Case(case.cube, min(each.low for each in branches), case.letter, None, branches)
    return case.mirror


class _Planner:
    """In the ledger, the key of a cube is the cube. A gain is drawn first, as a debt, and paid afterwards."""

    def __init__(self, events: Events, order: list[int]) -> None:
        self.events, self.ledger = events, Ledger(events.deadline)
        self.rank = {letter: place for place, letter in enumerate(order)}
        self.literals = {
            letter: [events.literal(letter, value) for value in range(events.sizes[letter])] for letter in order
        }
        self.nodes = 0

    def key(self, event: Event) -> Any:
        return _EVERYWHERE if event == ALWAYS else event

    def cover(self, cases: list[_Case]) -> None:
        """Use up the sum of some tables, which is at least 0 everywhere."""
        for case in cases:
            case.drawn = case.low
        total = sum(case.low for case in cases)
        root, _ = self._search(_EVERYWHERE, cases, [], total)
        self._spend(root, total, {case: case.cube for case in root.wanted})

    def _search(self, cube: Cube, cases: list[_Case], gains: list[tuple[int, _Case]], total: int) -> tuple[_Node, int]:
        """The tree below a cube, and how much all its leaves have to spare."""
        self.nodes += 1
        self.events.deadline.check()
        if self.nodes > MAX_LAWS // 4:
            raise LimitError("proof-too-large", f"the proof would have more than {MAX_LAWS:,} steps")
        letter, branches, spare = None, [], total
        if total < 0:
            cases = [case for case in cases if case.letter is not None]
            if not cases:
                raise InternalError("false-certificate", "the linear prover tried to prove a false inequality")
            letter = min([case.letter for case in cases if case.letter is not None], key=self.rank.__getitem__)
            split = [case for case in cases if case.letter == letter]
            others = [case for case in cases if case.letter != letter]
            spares = []
            for value in range(self.events.sizes[letter]):
                reached = [_branches(case)[value] for case in split]
                new = [(each.low - case.low, each) for case, each in zip(split, reached, strict=True)]
                node, spare = self._search(
                    cube | {(letter, value)}, others + reached, new, total + sum(g for g, _ in new)
                )
                branches.append(node)
                spares.append(spare)
            spare = min(spares)
        drawn = []
        for gain, case in sorted(gains, key=lambda pair: pair[0]):
            if gain > spare:
                drawn.append(case)
                case.drawn = max(case.drawn, gain - spare)
            spare = max(0, spare - gain)
        return _Node(cube, drawn, set(drawn).union(*[node.wanted for node in branches]), letter, branches), spare

    def _spend(self, node: _Node, total: int, pieces: dict[_Case, Cube]) -> None:
        """Carry each gain down to the nodes that draw it. `pieces` has the part of each that is in this cube."""
        for case in node.gains:
            total += case.drawn
            del pieces[case]
        if node.letter is None:
            self._drop(node.cube, total)
            return
        self._split(node.cube, total, node.letter)
        below: list[dict[_Case, Cube]] = [{} for _ in node.branches]
        for case, piece in pieces.items():
            parts = [piece | {(node.letter, value)} for value in range(len(below))]
            if decided := piece in parts:
                below[parts.index(piece)][case] = piece
            else:
                self._split(piece, case.drawn, node.letter)
            for part, child, carried in zip(parts, node.branches, below, strict=True) if not decided else ():
                if case in child.wanted:
                    carried[case] = part
                else:
                    self._drop(part, case.drawn)
        for child, carried in zip(node.branches, below, strict=True):
            self._spend(child, total, carried)

    def pay(self, event: Event, amount: int, case: _Case) -> None:
        """Pay what was drawn from the table of a term, with the term."""
        if event != ALWAYS:
            self._spread(event, amount, case)
            self.settle(case, 0, is_term=True)

    def _spread(self, key: Any, amount: int, case: _Case) -> None:
        """Split the part of a term that is in this case's cube into whole cubes."""
        if case.letter is None:
            return
        branches = _branches(case)
        live = [(value, each) for value, each in enumerate(branches) if each.letter is not None or each.low]
        parts = [
            (self.literals[case.letter][value], each.cube if each.letter is None else (key, value))
            for value, each in live
        ]
        self.ledger.split(key, amount, parts)
        for (_, part), (_, each) in zip(parts, live, strict=True):
            self._spread(part, amount, each)

    def settle(self, case: _Case, carried: int, is_term: bool = False) -> None:
        """Move the debts of a tree of cases down to its leaves, where they are covered."""
        carried -= case.drawn + (case.mirror.drawn if case.mirror else 0)
        if case.branches and case.letter is not None:
            self._split(case.cube, carried, case.letter)
            for each in case.branches:
                self.settle(each, carried, is_term)
        else:
            self._drop(case.cube, carried + (case.low if is_term else 0))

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
