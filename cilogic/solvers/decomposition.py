"""Tree decompositions of the letters of some events."""

from __future__ import annotations

from collections.abc import Iterable
from math import prod

from cilogic.solvers.diagrams import Event, Events
from cilogic.solvers.graphs import Bag, Elimination, junction_tree, minimum_fill

MAX_ENTRIES = 1 << 22  # assignments to all the bags of a decomposition


def decompose(events: Events, used: Iterable[Event], max_entries: int) -> list[Bag] | None:
    """Bags of letters, whose cliques are the events. None if they would have more assignments than this, all told."""
    scopes = {event: frozenset(events.scope(event)) for event in used}
    if any(1 << len(scope) > max_entries for scope in scopes.values()):
        return None
    elimination: Elimination = {}
    counted: set[frozenset[int]] = set()  # as part of an earlier bag
    for letter, others in minimum_fill(scopes.values(), events.sizes):
        events.deadline.check()
        if (letters := others | {letter}) not in counted:
            max_entries -= prod(events.sizes[each] for each in letters)
            if max_entries < 0:
                return None
        counted.add(others)
        elimination[letter] = others
    return junction_tree(elimination, scopes)
