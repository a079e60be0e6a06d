"""Seeded random structures, with many zeros and ties: that is where a wrong claim fails.

The model checker reads the whole language, so these may refute what the modal prover cannot see into.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import chain, count, islice
from random import Random

from cilogic.logic.formulas import CommonBelief, Formula, Not, conjunction
from cilogic.logic.traversal import walk
from cilogic.provers import models
from cilogic.provers.modal.language import is_introspective
from cilogic.provers.modal.sketches import Distribution, Signature, Sketch, SketchedState, shrunk, structure_of
from cilogic.provers.problem import NOT_MINE, GaveUp, Problem
from cilogic.structures.bottom_up import BottomUp
from cilogic.structures.structure import Structure

_TRIES = 1000
_SIZES = (1, 2, 2, 3, 3, 4, 4, 5, 6, 8)


def decide(problem: Problem, goal: Formula, signature: Signature | None = None) -> Structure | GaveUp:
    """The last resort: a small countermodel, by chance."""
    for sketch, chosen in _countermodels(problem, goal, signature, _TRIES, _TRIES // 5):
        serves = partial(models.satisfies, formulas=(Not(goal), *problem.context.premises))
        return structure_of(shrunk(sketch, chosen, serves, problem.deadline.share(0.5)), chosen)
    return NOT_MINE


def guess(problem: Problem, goal: Formula) -> Structure | GaveUp:
    """One try at each size, which is often enough and costs less than a search. The structure is not made small."""
    return next((structure_of(*found) for found in _countermodels(problem, goal, None, len(_SIZES))), NOT_MINE)


def _countermodels(
    problem: Problem, goal: Formula, signature: Signature | None, tries: int, tries_with_stranger: int = 0
) -> Iterator[tuple[Sketch, Signature]]:
    """Any state may be the actual one, so the model checker reads all of a structure's states at once."""
    wanted = conjunction((Not(goal), *problem.context.premises))
    signature = signature or Signature.of([goal, *problem.context.premises], is_introspective(problem.context.system))
    sketches: Iterator[tuple[Sketch, Signature]] = islice(random_sketches(signature), tries)
    if tries_with_stranger and any(isinstance(node, CommonBelief) and not node.agents for node in walk(wanted)):
        # A plain `C` is about all agents, so one whom the question does not name may refute it.
        stranger = next(name for name in map(str, count(1)) if name not in signature.agents)
        wider = signature._replace(agents=(*signature.agents, stranger))
        sketches = chain(sketches, islice(random_sketches(wider), tries_with_stranger))
    for sketch, chosen in () if problem.context.network else sketches:
        problem.deadline.check()
        if (truth := BottomUp(structure_of(sketch, chosen)).truth(wanted)).any():
            actual = int(truth.argmax())
            yield {actual: sketch[actual]} | sketch, chosen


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
