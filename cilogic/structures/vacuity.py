"""Where a formula leans on an undefined term or a false announcement, at any depth.

`K1(K2(p | q) >= 0.9) = 1` is true if agent 2 rules out `q` at each state that agent 1 considers. So the states
that matter are followed down the formula: under `K1` they are those that agent 1 gives positive weight.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from cilogic.logic.formulas import TRUE, Announcement, CommonBelief, Comparison, Likelihood, Quotient
from cilogic.logic.traversal import Syntax, children, walk
from cilogic.structures.bottom_up import BottomUp
from cilogic.structures.integers import Array


def vacuous_parts(evaluator: BottomUp, part: Syntax, states: Array) -> Iterator[tuple[Syntax, Array]]:
    """Each such term or announcement, with the states where it is so. `part` is asked where `states` is true."""
    if evaluator.announced is None and not any(map(_is_partial, walk(part))):
        return
    remaining = evaluator.truth(TRUE) if evaluator.announced is None else evaluator.announced
    match part:
        case Announcement(announced, body):
            said = evaluator.truth(announced)
            if (states & ~said).any():
                yield announced, np.flatnonzero(states & ~said)
            yield from vacuous_parts(evaluator, announced, remaining)
            yield from vacuous_parts(evaluator.after(announced), body, states & said)
            return
        case Comparison(left, _, right):
            for side in (left, right):
                if (undefined := states & (evaluator.value(side).by_state().denominator == 0)).any():
                    yield side, np.flatnonzero(undefined)
        case Likelihood():
            states = remaining & evaluator.structure.agent(part.agent).considered_from(states)
        case CommonBelief():
            states = remaining
    for child in children(part):
        yield from vacuous_parts(evaluator, child, states)


def _is_partial(node: Syntax) -> bool:
    return isinstance(node, Quotient | Announcement) or (isinstance(node, Likelihood) and node.given is not None)
