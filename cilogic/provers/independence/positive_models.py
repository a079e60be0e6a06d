"""Models of independence statements in which every assignment is possible.

Each starts from the uniform distribution and favours some parities. If X, Y and Z are fair coins and an even number of
heads is three times as likely as an odd one, the pairs are independent, and `I(X, {Y, Z})` fails.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from math import prod

from cilogic.logic.assignments import count_assignments, value_tuples
from cilogic.logic.formulas import Formula, Independence
from cilogic.logic.measure import Measure
from cilogic.logic.positivity import MAX_ASSIGNMENTS
from cilogic.logic.variables import Variable
from cilogic.provers.independence.d_separation import open_walk, parents_along
from cilogic.provers.independence.small_models import allowed_parities
from cilogic.solvers.graphs import Graph


def candidates(
    required: Sequence[Formula], variables: Sequence[Variable], graph: Graph, goal: Formula
) -> Iterator[Measure]:
    """Guesses at a model of Boolean combinations of independences. The goal is to fail, and the graph to be obeyed."""
    if count_assignments(variables) > MAX_ASSIGNMENTS:
        return
    for chosen in allowed_parities(required, variables):
        yield _favouring(variables, [chosen] if chosen else [])
    if isinstance(goal, Independence) and (walk := open_walk(graph, goal)):
        yield _favouring(variables, [{node, *parents} for node, parents in parents_along(walk).items() if parents])


def _favouring(variables: Sequence[Variable], parities: Sequence[Iterable[Variable]]) -> Measure:
    """A variable's first value counts as +1, its second as -1, and any other as 0."""
    worlds = list(value_tuples(variables))
    places = [[variables.index(variable) for variable in parity] for parity in parities]
    signs = {0: 1, 1: -1}
    weights = [prod(2 + prod(signs.get(world[at], 0) for at in parity) for parity in places) for world in worlds]
    total = sum(weights)
    return Measure(tuple(variables), tuple(worlds), tuple(Fraction(weight, total) for weight in weights))
