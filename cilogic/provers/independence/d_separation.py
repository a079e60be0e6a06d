"""d-separation in any directed graph: the search for an open walk, and the proof by induction when there is none."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from cilogic.elaborate.tactics import Tactics
from cilogic.logic.formulas import Independence
from cilogic.logic.variables import EMPTY, Variable, VariableSet, set_of

Node = TypeVar("Node", bound=Hashable)
# The line of `I(variable, others | given)`, where the two sets hold earlier nodes and `given` has all the parents.
Markov: TypeAlias = Callable[[Variable, VariableSet, VariableSet], int]


class Arrows(NamedTuple, Generic[Node]):
    parents: Callable[[Node], Iterable[Node]]
    children: Callable[[Node], Iterable[Node]]


def open_walk(
    arrows: Arrows[Node], left: Iterable[Node], right: Container[Node], given: Container[Node], opens: Container[Node]
) -> list[tuple[Node, bool]] | None:
    """A shortest open walk from left to right: each node, and whether it was entered from a parent.

    A collider lets the walk through if it is in `opens`. With `given` there, the walk goes down to the observed
    descendant and back; with the ancestors of `given` too, it is a path.
    """
    came_from: dict[tuple[Node, bool], tuple[Node, bool] | None] = {(node, False): None for node in left}
    pending = deque(came_from)
    while pending:
        visit = node, downwards = pending.popleft()
        if node in right:
            walk = [visit]
            while previous := came_from[walk[-1]]:
                walk.append(previous)
            return walk[::-1]
        passes = node not in given
        onwards = [(child, True) for child in arrows.children(node)] if passes else []
        if node in opens if downwards else passes:
            onwards += [(parent, False) for parent in arrows.parents(node)]
        for following in onwards:
            if following not in came_from:
                came_from[following] = visit
                pending.append(following)
    return None


def side_of(
    arrows: Arrows[Node], ancestral: Container[Node], left: Iterable[Node], given: Container[Node]
) -> set[Node]:
    """The nodes whose families the moral graph connects with `left` without passing through `given`."""
    pending, near = list(left), set()
    seen = set(pending)
    for node in pending:
        for child in (node, *arrows.children(node)):
            if child in ancestral and child not in near:
                near.add(child)
                family = {member for member in (child, *arrows.parents(child)) if member not in given}
                pending.extend(family - seen)
                seen |= family
    return near


def separate(
    tactics: Tactics, markov: Markov, order: Sequence[Variable], near: Container[Variable], given: VariableSet
) -> tuple[int, dict[Variable, int]]:
    """Prove the two sides of an ancestral set independent, where each family lies on one side and in `given`.

    `near` holds the nodes whose families are on one side. Returns the line, or -1 if a side is empty, and for
    each node of `given`, a line that makes it independent of the other side so far, given `given` so far.
    """
    sides = {True: EMPTY, False: EMPTY}
    condition, line, reached = EMPTY, -1, {}
    for variable in order:
        own, other, node = sides[variable in near], sides[variable not in near], set_of([variable])
        if other:
            step = swap(tactics, markov(variable, other, own | condition))
            if own:
                line = line if tactics.independence(line).left == other else swap(tactics, line)
                step = tactics.add(Independence(other, own | node, condition), "CON", line, step)
            line = step
        if variable in given:
            reached[variable] = line
            condition |= node
            line = tactics.weaken(line, own, condition) if own and other else -1
        else:
            sides[variable in near] = own | node
    return line, reached


def swap(tactics: Tactics, line: int) -> int:
    """SYM, or the line that SYM came from."""
    step = tactics.step(line)
    return step.cited[0] if step.rule == "SYM" else tactics.symmetric(line)
