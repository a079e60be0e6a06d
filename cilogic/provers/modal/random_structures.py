"""Seeded random structures, with many zeros and ties: that is where a wrong claim fails."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count
from random import Random

from cilogic.provers.modal.sketches import Distribution, Signature, Sketch, SketchedState

_SIZES = (1, 2, 2, 3, 3, 4, 4, 5, 6, 8)


def random_sketches(signature: Signature, seed: int = 0) -> Iterator[tuple[Sketch, Signature]]:
    """Each comes with values for the parameters."""
    random = Random(seed)
    for place in count():
        states = range(_SIZES[place % len(_SIZES)])
        sketch = {state: SketchedState({}, {}) for state in states}
        for variable in signature.variables:
            for node in sketch.values():
                node.values[variable] = frozenset([random.randrange(len(variable.values))])
        for agent in signature.agents:
            for state, row in _rows(states, signature.introspective, random).items():
                sketch[state].rows[agent] = row
        parameters = {name: Fraction(random.randint(-1, 7), 6) for name in signature.parameters}
        yield sketch, signature._replace(parameters=parameters)


def _rows(states: Sequence[int], introspective: bool, random: Random) -> dict[int, Distribution]:
    if not introspective:
        return {state: _distribution(states, random) for state in states}
    classes = random.randint(1, len(states))
    labels = [random.randrange(classes) for _ in states]
    rows = {label: _distribution([at for at in states if labels[at] == label], random) for label in sorted(set(labels))}
    return {state: rows[labels[state]] for state in states}


def _distribution(states: Sequence[int], random: Random) -> Distribution:
    weights = {state: random.choice((1, 1, 2, 3, 9)) for state in random.sample(states, random.randint(1, len(states)))}
    return {state: Fraction(weight, sum(weights.values())) for state, weight in weights.items()}
