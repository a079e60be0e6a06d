"""Why a formula has its value at a state: the value of each part, and the states that carry the mass."""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

from cilogic.logic.formulas import TRUE, Announcement, CommonBelief, Constant, Likelihood, Number, Term
from cilogic.logic.traversal import Syntax, children
from cilogic.structures.breakdown import MAX_STATES, Doubt, breakdown
from cilogic.structures.methods import Evaluator
from cilogic.structures.structure import State, StateSpace, Structure, UndeterminedError

CARRIERS_SHOWN = 5


@dataclass(frozen=True, slots=True)
class Explanation:
    part: Syntax
    value: bool | Fraction | None  # None where a term is undefined
    parts: tuple[Explanation, ...] = ()
    carriers: tuple[tuple[str, Fraction], ...] = ()  # of a likelihood: the heaviest states where its event holds
    carrier_count: int = 0
    doubts: tuple[Doubt, ...] = ()  # of a common belief that fails


def explain(space: StateSpace, evaluator: Evaluator, part: Syntax, state: State) -> Explanation:
    value = evaluator.value_at(part, state) if isinstance(part, Term) else evaluator.holds_at(part, state)
    parts = []
    for inner, child in _parts(evaluator, part, state):
        if not isinstance(child, Number | Constant):
            with suppress(UndeterminedError):
                parts.append(explain(space, inner, child, state))
    if isinstance(part, CommonBelief) and not value and isinstance(space, Structure) and space.size <= MAX_STATES:
        return Explanation(part, value, tuple(parts), doubts=tuple(breakdown(space, evaluator, part, state)))
    if not isinstance(part, Likelihood):
        return Explanation(part, value, tuple(parts))
    event, given = evaluator.predicate(part.event), evaluator.predicate(part.given or TRUE)
    carriers: Counter[State] = Counter()
    total = 0
    for successor, weight in space.successors(space.agent_name(part.agent), state):
        if evaluator.remains(successor) and given(successor):
            total += weight
            if event(successor):
                carriers[successor] += weight
    heaviest = [
        (space.state_name(each), Fraction(weight, total)) for each, weight in carriers.most_common(CARRIERS_SHOWN)
    ]
    return Explanation(part, value, tuple(parts), tuple(heaviest), len(carriers))


def _parts(evaluator: Evaluator, part: Syntax, state: State) -> list[tuple[Evaluator, Syntax]]:
    """Each child, with the evaluator that gives it its meaning. Nothing follows a false announcement."""
    if not isinstance(part, Announcement):
        return [(evaluator, child) for child in children(part)]
    if not evaluator.holds_at(part.announced, state):
        return [(evaluator, part.announced)]
    return [(evaluator, part.announced), (evaluator.after(part.announced), part.body)]
