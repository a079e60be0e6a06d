"""Short proofs, as on paper: split a subtracted event and an added one where they overlap, and cancel.

    P(credit) - P(debt) = P(credit & ~debt) - P(debt & ~credit)

So P(A) - P(A & B) becomes P(A & ~B). Once nothing is subtracted, what is left is at least 0 by QU1.
"""

from __future__ import annotations

from collections.abc import Mapping
from itertools import islice
from random import Random
from typing import cast

from cilogic.elaborate.ledger import Ledger
from cilogic.errors import InternalError
from cilogic.logic.formulas import Formula, conjunction, conjuncts, opposite
from cilogic.logic.traversal import depth, leaves
from cilogic.solvers.diagrams import NEVER, Event, Events

_MAX_COMPARED = 200  # pairs at each step, times the number of terms
_MAX_LEAVES = 2000  # of two events
_MAX_DEPTH = 60  # beyond that of the terms, so that a saved proof can be read back


def cancel(events: Events, terms: Mapping[Formula, int], max_laws: int, seed: int = 0) -> Ledger | None:
    """A plan for a sum that is at least 0 in every world, unless it grows too long.

    Seeds vary the choices. An even one splits only as much of an event as will cancel, and an odd one all of it.
    """
    ledger, random = Ledger(events.deadline), Random(seed)
    balances = cast("dict[Event, int]", ledger.balances)  # every key here is an event
    for formula, amount in terms.items():
        ledger.add(events.of(formula), formula, amount)
    if NEVER in balances:
        ledger.drop(NEVER, balances[NEVER])

    deepest = max(map(depth, terms), default=0) + _MAX_DEPTH

    def cost(pair: tuple[Event, Event]) -> float:
        common = events.both(*pair)
        pieces = [events.without(event, common) for event in pair if event != common]
        return sum(piece not in balances for piece in pieces) + (random.random() * 1.5 if seed else 0)

    while owed := [event for event, amount in balances.items() if amount < 0]:
        events.deadline.check()
        held = [event for event, amount in balances.items() if amount > 0]
        overlapping = ((debt, credit) for debt in owed for credit in held if events.both(debt, credit))
        pairs = list(islice(overlapping, max(1, _MAX_COMPARED // len(terms))))
        if not pairs:
            raise InternalError("false-certificate", "the linear prover tried to prove a false inequality")
        pair = min(pairs, key=cost)
        spellings = [ledger.spellings[event] for event in pair]
        if len(ledger.laws) > max_laws or len(leaves(*spellings)) > _MAX_LEAVES or max(map(depth, spellings)) > deepest:
            return None
        common, least = events.both(*pair), min(-balances[pair[0]], balances[pair[1]])
        for event, other in zip(pair, reversed(spellings), strict=True):
            if event != common and event in balances:
                case = _needed(events, event, other)
                parts = [(case, common), (opposite(case), events.without(event, common))]
                ledger.split(event, balances[event] if seed % 2 else max(-least, min(least, balances[event])), parts)
    for event, amount in list(balances.items()):
        ledger.drop(event, amount)
    return ledger


def _needed(events: Events, event: Event, other: Formula) -> Formula:
    """The conjuncts of `other` that say something new within the event."""
    kept = []
    for part in conjuncts(other):
        if (narrower := events.both(event, events.of(part))) != event:
            kept.append(part)
            event = narrower
    return conjunction(kept)
