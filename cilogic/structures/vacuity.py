"""Where a formula leans on an undefined term or a false announcement, at any depth.

`K1(K2(p | q) >= 0.9) = 1` is true if agent 2 rules out `q` at each state that agent 1 considers. So the states
that matter are followed down the formula: under `K1` they are those that agent 1 gives positive weight.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cache

import numpy as np

from cilogic.logic.formulas import TRUE, Announcement, CommonBelief, Comparison, Likelihood, Quotient
from cilogic.logic.traversal import Syntax, children, walk
from cilogic.structures.bottom_up import BottomUp
from cilogic.structures.integers import Array


def vacuous_parts(evaluator: BottomUp, part: Syntax, asked: Callable[[], Array]) -> Iterator[tuple[Syntax, Array]]:
    """Each such term or announcement, with the states where it is so.

    `asked` tells, for each state, whether `part` matters there. It is called only once something has been found.
    """
    if evaluator.announced is None and not any(map(_is_partial, walk(part))):
        return
    remaining = evaluator.truth(TRUE) if evaluator.announced is None else evaluator.announced
    if isinstance(part, Announcement):
        said = evaluator.truth(part.announced)
        if not said.all() and (false := asked() & ~said).any():
            yield part.announced, np.flatnonzero(false)
        yield from vacuous_parts(evaluator, part.announced, lambda: remaining)
        yield from vacuous_parts(evaluator.after(part.announced), part.body, cache(lambda: asked() & said))
        return
    if isinstance(part, Comparison):
        for side in (part.left, part.right):
            value = evaluator.value(side)
            if np.any(value.denominator == 0) and (undefined := asked() & (value.by_state().denominator == 0)).any():
                yield side, np.flatnonzero(undefined)

    @cache
    def asked_inside() -> Array:
        if isinstance(part, Likelihood):
            return remaining & evaluator.structure.agent(part.agent).considered_from(asked())
        return remaining if isinstance(part, CommonBelief) else asked()

    for child in children(part):
        yield from vacuous_parts(evaluator, child, asked_inside)


def _is_partial(node: Syntax) -> bool:
    return isinstance(node, Quotient | Announcement) or (isinstance(node, Likelihood) and node.given is not None)
