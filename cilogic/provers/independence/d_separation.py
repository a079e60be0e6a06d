"""d-separation in any directed graph: the search for an open walk, and the proof by induction when there is none.

If Z d-separates X from Y, their ancestors fall into two sides and Z, with each node's family on one side or in Z.
Take the nodes parents first, keeping `I(one side so far, the other so far | Z so far)`. A node joins its side by CON
with its Markov statement, and a member of Z then moves into the condition by WU.
In A → B → C → D given B, C gives `I(A, C | B)`. With `I(A, D | B, C)`, CON gives `I(A, {C, D} | B)`.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Container, Hashable, Iterable, Sequence
from typing import Generic, NamedTuple, TypeAlias, TypeVar

from cilogic.elaborate.tactics import Tactics
from cilogic.errors import InternalError
from cilogic.logic.formulas import Independence
from cilogic.logic.variables import EMPTY, Variable, VariableSet, set_of
from cilogic.provers.independence.triples import symmetric

NodeT = TypeVar("NodeT", bound=Hashable)
# The line of `I(variable, others | given)`, where the two sets hold earlier nodes and `given` has all the parents.
Markov: TypeAlias = Callable[[Variable, VariableSet, VariableSet], int]


class Arrows(NamedTuple, Generic[NodeT]):
    parents: Callable[[NodeT], Iterable[NodeT]]
    children: Callable[[NodeT], Iterable[NodeT]]


def open_walk(
    arrows: Arrows[NodeT],
    left: Iterable[NodeT],
    right: Container[NodeT],
    given: Container[NodeT],
    opens: Container[NodeT],
) -> list[tuple[NodeT, bool]] | None:
    """A shortest open walk from left to right: each node, and whether it was entered from a parent.

    A collider lets the walk through if it is in `opens`. With `given` there, the walk goes down to the observed
    descendant and back; with the ancestors of `given` too, it is a path.
    """
    came_from: dict[tuple[NodeT, bool], tuple[NodeT, bool] | None] = {(node, False): None for node in left}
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
    arrows: Arrows[NodeT], ancestral: Container[NodeT], left: Iterable[NodeT], given: Container[NodeT]
) -> set[NodeT]:
    """The nodes whose families the moral graph connects with `left` without passing through `given`."""
    pending, near = list(left), set()
    seen = set(pending)
    while pending:
        node = pending.pop()
        for child in (node, *arrows.children(node)):
            if child in ancestral and child not in near:
                near.add(child)
                family = {member for member in (child, *arrows.parents(child)) if member not in given}
                pending.extend(family - seen)
                seen |= family
    return near


def separate(
    tactics: Tactics, markov: Markov, order: Sequence[Variable], near: Container[Variable], given: VariableSet
) -> int:
    """The line that makes the two sides independent. `near` holds the nodes whose families are on one side."""
    line, _ = separate_in_stages(tactics, markov, order, near, given)
    if line is None:
        raise InternalError("lost-independence", "a side of a separation is empty")
    return line


def separate_in_stages(
    tactics: Tactics, markov: Markov, order: Sequence[Variable], near: Container[Variable], given: VariableSet
) -> tuple[int | None, dict[Variable, int]]:
    """The same line, or None if a side is empty. Also the line so far on reaching each node of `given`, if any."""
    sides = {True: EMPTY, False: EMPTY}
    condition, line, reached = EMPTY, None, {}
    for variable in order:
        own, other, node = sides[variable in near], sides[variable not in near], set_of([variable])
        if other:
            step = symmetric(tactics, markov(variable, other, own | condition))
            if line is not None:
                line = line if tactics.independence(line).left == other else symmetric(tactics, line)
                step = tactics.add(Independence(other, own | node, condition), "CON", line, step)
            line = step
        if variable not in given:
            sides[variable in near] = own | node
            continue
        condition |= node
        if line is not None:
            reached[variable] = line
            line = tactics.weaken(line, own, condition) if own else None
    return line, reached
