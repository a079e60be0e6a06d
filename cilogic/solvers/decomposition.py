"""Tree decompositions of the letters of some events, and minimizing a weighted sum of events along one."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from heapq import heapify, heappop, heappush
from math import prod
from typing import Any, NamedTuple

import numpy as np

from cilogic.solvers.diagrams import ALWAYS, NEVER, Event, Events, World

MAX_ENTRIES = 1 << 22  # in all the tables of an elimination


class Bag(NamedTuple):
    letters: frozenset[int]
    shared: frozenset[int]  # with the parent
    children: list[int]  # earlier bags; the last bag is the root
    events: list[Event]  # each event is in one bag, which has all its letters


class Table(NamedTuple):
    letters: tuple[int, ...]
    values: Any  # an array with an axis for each letter


def decompose(events: Events, used: Iterable[Event], max_entries: int) -> list[Bag] | None:
    """By the min-fill rule. None if the bags would have more assignments than this, all told."""
    scopes = {event: frozenset(events.scope(event)) for event in used}
    if any(1 << len(scope) > max_entries for scope in scopes.values()):
        return None
    waiting: dict[int, list[Event]] = defaultdict(list)
    for event, scope in scopes.items():
        for letter in scope:
            waiting[letter].append(event)
    bags: list[Bag] = []
    orphans: dict[int, set[int]] = defaultdict(set)  # by shared letter, the bags that have no parent yet
    placed: set[Event] = set()
    for letter, others in _eliminate(events, scopes.values()):
        own = [event for event in waiting[letter] if event not in placed]
        placed.update(own)
        children = sorted(orphans[letter])
        for child in children:
            for other in bags[child].shared:
                orphans[other].discard(child)
        bag = Bag(others | {letter}, others, children, own)
        if twins := [child for child in children if bags[child].shared == bag.letters]:
            twin = bags[twins[0]]
            children.remove(twins[0])
            bags[twins[0]] = Bag(frozenset(), frozenset(), [], [])
            bag = Bag(twin.letters, others, twin.children + children, twin.events + own)
        else:
            max_entries -= prod(events.sizes[each] for each in bag.letters)
            if max_entries < 0:
                return None
        for other in others:
            orphans[other].add(len(bags))
        bags.append(bag)
    kept = {old: new for new, old in enumerate(index for index, bag in enumerate(bags) if bag.letters)}
    bags = [bags[old]._replace(children=[kept[child] for child in bags[old].children]) for old in kept]
    roots = [index for index, bag in enumerate(bags) if not bag.shared]
    return [*bags, Bag(frozenset(), frozenset(), roots, [event for event in scopes if event not in placed])]


def _eliminate(events: Events, scopes: Iterable[frozenset[int]]) -> Iterable[tuple[int, frozenset[int]]]:
    neighbours: dict[int, set[int]] = defaultdict(set)
    for scope in scopes:
        for letter in scope:
            neighbours[letter] |= scope - {letter}

    def score(letter: int) -> tuple[int, int, int]:
        near = neighbours[letter]
        if len(near) > 64:  # far too many for a bag, so the count is not worth its time
            return len(near) ** 2, len(near), letter
        return sum(len(near - neighbours[other]) - 1 for other in near), len(near), letter

    scores = {letter: score(letter) for letter in neighbours}
    queue = list(scores.values())
    heapify(queue)
    while queue:
        entry = heappop(queue)
        if scores.get(letter := entry[2]) != entry:
            continue
        events.deadline.check()
        del scores[letter]
        near = neighbours.pop(letter)
        yield letter, frozenset(near)
        for other in near:
            neighbours[other] = (neighbours[other] | near) - {other, letter}
        for other in near.union(*[neighbours[other] for other in near if entry[0]]):
            scores[other] = score(other)
            heappush(queue, scores[other])


def truth(events: Events, event: Event, values: Any) -> Any:
    """Whether the event holds, where `values[letter]` is an array of that letter's values."""
    known: dict[Event, Any] = {NEVER: np.False_, ALWAYS: np.True_}
    for part in events.parts(event):
        letter, branches = events.nodes[part]
        result = np.False_
        for value, branch in enumerate(branches):
            if branch:
                result = result | ((values[letter] == value) & known[branch])
        known[part] = result
    return known[event]


def table_of(events: Events, event: Event, letters: Sequence[int]) -> Any:
    shape = [events.sizes[letter] for letter in letters]
    values = dict(zip(letters, np.indices(shape, sparse=True), strict=True))
    return np.broadcast_to(truth(events, event, values), shape)


class Elimination:
    """For each bag, the least that the terms in and below it can add up to, given the letters that it shares.

    `kind` is `object` for exact whole numbers or `float`. Each table has its letters in the order of `rank`.
    """

    def __init__(self, events: Events, bags: list[Bag], terms: dict[Event, Any], kind: type, rank: Any = None) -> None:
        self.bags = bags
        self.terms: dict[Event, Table] = {}
        self.sums: list[Table] = []
        self.messages: list[Table] = []
        for bag in bags:
            letters = tuple(sorted(bag.letters, key=rank))
            for event in bag.events:
                scope = tuple(sorted(events.scope(event), key=rank))
                values: Any = np.zeros([events.sizes[letter] for letter in scope], kind)
                values[table_of(events, event, scope)] = terms[event]
                self.terms[event] = Table(scope, values)
            total: Any = np.zeros([events.sizes[letter] for letter in letters], kind)
            for table in [self.terms[event] for event in bag.events] + [self.messages[each] for each in bag.children]:
                events.deadline.check()
                total += table.values.reshape([events.sizes[each] if each in table.letters else 1 for each in letters])
            own = tuple(axis for axis, letter in enumerate(letters) if letter not in bag.shared)
            shared = tuple(letter for letter in letters if letter in bag.shared)
            self.sums.append(Table(letters, total))
            self.messages.append(Table(shared, np.asarray(total.min(axis=own), kind)))

    def minimum(self) -> tuple[Any, World]:
        world: World = {}
        for letters, values in reversed(self.sums[:-1]):
            rest = values[tuple(world.get(letter, slice(None)) for letter in letters)]
            free = [letter for letter in letters if letter not in world]
            world.update(zip(free, map(int, np.unravel_index(rest.argmin(), rest.shape)), strict=True))
        return self.messages[-1].values.item(), world
