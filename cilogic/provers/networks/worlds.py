"""A small network's distribution as a list of worlds."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from fractions import Fraction
from functools import lru_cache

from cilogic.logic.assignments import value_tuples
from cilogic.logic.measure import Measure
from cilogic.logic.network import Network
from cilogic.logic.variables import Variable
from cilogic.structures.joint import Joint

MAX_LISTED_WORLDS = 4096


@lru_cache(maxsize=2)
def listed(network: Network) -> Measure:
    return listed_at(network, {})


def listed_at(network: Network, parameters: Mapping[str, Fraction]) -> Measure:
    """The worlds of positive probability."""
    weights = Joint(network, list(network.nodes), parameters).weights.ravel().tolist()
    worlds, scale = value_tuples(network.nodes), sum(weights)
    possible = {world: Fraction(weight, scale) for world, weight in zip(worlds, weights, strict=True) if weight}
    return Measure(tuple(network.nodes), tuple(possible), tuple(possible.values()), parameters=dict(parameters))


def joined(network: Network, inner: Measure, shared: Sequence[Variable]) -> Measure:
    """The network's distribution, with the other variables depending on the shared nodes as they do in `inner`."""
    own = listed(network)
    others = [variable for variable in inner.variables if variable not in network.nodes]
    assignments = [dict(zip(inner.variables, world, strict=True)) for world in inner.worlds]
    given: dict[tuple[int, ...], dict[tuple[int, ...], Fraction]] = defaultdict(lambda: defaultdict(Fraction))
    for values, weight in zip(assignments, inner.weights, strict=True):
        if weight:
            given[tuple(map(values.__getitem__, shared))][tuple(map(values.__getitem__, others))] += weight
    weights = {}
    for world, weight in zip(own.worlds, own.weights, strict=True):
        rests = given[tuple(world[network.rank[node]] for node in shared)]
        weights.update({world + rest: weight * part / sum(rests.values()) for rest, part in rests.items()})
    # The actual world agrees with the inner one, and is a possible world if one does.
    variables = (*own.variables, *others)
    wanted = list(enumerate(map(assignments[inner.actual].get, variables)))
    agreeing = (world for world in weights if all(value in (None, world[place]) for place, value in wanted))
    actual = next(agreeing, tuple(value or 0 for _, value in wanted))
    return Measure.of(variables, weights, actual, inner.parameters)
