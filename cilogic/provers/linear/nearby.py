"""In a large problem, the premises nearest to the question often answer it, and cost almost nothing to try."""

from __future__ import annotations

from dataclasses import replace

from cilogic.logic.formulas import Formula
from cilogic.logic.traversal import Syntax, variables_of
from cilogic.provers.linear.deciding import LinearSearch
from cilogic.provers.problem import Problem

_SHARE = 0.2  # of the time left
_MANY_VARIABLES = 20
_NEARBY_PREMISES = 20


def nearby_search(problem: Problem, subject: Syntax) -> LinearSearch | None:
    """Over a few premises, in rings outwards from the variables of the subject. None for a problem that is small."""
    premises = problem.context.premises
    if len(premises) < 2 * _NEARBY_PREMISES or len(variables_of(*premises)) <= _MANY_VARIABLES:
        return None
    rest = {premise: set(variables_of(premise)) for premise in premises}
    near, chosen = set(variables_of(subject)), list[Formula]()
    while len(chosen) < _NEARBY_PREMISES and (ring := [premise for premise in rest if rest[premise] & near]):
        chosen += sorted(ring, key=lambda premise: len(rest[premise] - near))
        near.update(*[rest.pop(premise) for premise in ring])
    brief = replace(problem, deadline=problem.deadline.share(_SHARE))
    return LinearSearch(brief, chosen[:_NEARBY_PREMISES]) if chosen else None
