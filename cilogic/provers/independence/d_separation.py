"""d-separation in any directed graph: the search for an open walk, and the proof by induction when there is none.

If Z d-separates X from Y, their ancestors fall into two sides and Z, with each node's family on one side or in Z.
Take the nodes parents first, keeping `I(one side so far, the other so far | Z so far)`. A node joins its side by CON
with its Markov statement, and a member of Z then moves into the condition by WU.
In A → B → C → D given B, C gives `I(A, C | B)`. With `I(A, D | B, C)`, CON gives `I(A, {C, D} | B)`.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Container, Sequence
from itertools import pairwise
from typing import TypeAlias

from cilogic.elaborate.tactics import Tactics
from cilogic.errors import InternalError
from cilogic.logic.formulas import Independence
from cilogic.logic.variables import EMPTY, Variable, VariableSet, members, set_of
from cilogic.provers.independence.triples import reshape, symmetric
from cilogic.solvers.graphs import Graph

# The line of `I(variable, others | given)`, where the two sets hold earlier nodes and `given` has all the parents.
Markov: TypeAlias = Callable[[Variable, VariableSet, VariableSet], int]


def open_walk(graph: Graph, statement: Independence, is_path: bool = False) -> list[tuple[Variable, bool]] | None:
    """A shortest walk between the two sides that the condition leaves open, or None if they are d-separated.

    With each node comes whether it was entered from a parent. A walk passes a collider by going down to its observed
    descendant and back, and a path passes it directly.
    """
    variables, given = graph.variables, statement.given
    opened = graph.ancestral(given) if is_path else set()
    starts = [(graph.number[variable], False) for variable in members(statement.left - given)]
    came_from: dict[tuple[int, bool], tuple[int, bool] | None] = dict.fromkeys(starts)
    pending = deque(starts)
    while pending:
        visit = node, downwards = pending.popleft()
        passes = variables[node] not in given
        if passes and variables[node] in statement.right:
            walk = [visit]
            while previous := came_from[walk[-1]]:
                walk.append(previous)
            return [(variables[node], downwards) for node, downwards in reversed(walk)]
        onwards = [(child, True) for child in graph.children[node]] if passes else []
        if (node in opened or not passes) if downwards else passes:
            onwards += [(parent, False) for parent in graph.parents[node]]
        for following in onwards:
            if following not in came_from:
                came_from[following] = visit
                pending.append(following)
    return None


def parents_along(walk: Sequence[tuple[Variable, bool]]) -> dict[Variable, set[Variable]]:
    """For each node of a walk, those of its parents that the walk joins it to."""
    parents: dict[Variable, set[Variable]] = {node: set() for node, _ in walk}
    for (one, _), (other, downwards) in pairwise(walk):
        child, parent = (other, one) if downwards else (one, other)
        parents[child].add(parent)
    return parents


def separate(tactics: Tactics, markov: Markov, graph: Graph, wanted: Independence) -> int:
    """The line of a statement that the graph separates, neither side of which lies within its condition."""
    variables, ancestors = graph.variables, graph.ancestral(wanted.left | wanted.right | wanted.given)
    # The near side has the nodes whose families the moral graph connects with the left, outside the condition.
    pending = [graph.number[variable] for variable in wanted.left - wanted.given]
    seen, near = set(pending), set()
    while pending:
        node = pending.pop()
        for child in (node, *graph.children[node]):
            if child in ancestors and variables[child] not in near:
                near.add(variables[child])
                family = {each for each in (child, *graph.parents[child]) if variables[each] not in wanted.given}
                pending.extend(family - seen)
                seen |= family
    line, _ = separate_in_stages(tactics, markov, [variables[node] for node in sorted(ancestors)], near, wanted.given)
    if line is None:
        raise InternalError("lost-independence", "a side of a separation is empty")
    return reshape(tactics, line, wanted)


def separate_in_stages(
    tactics: Tactics, markov: Markov, order: Sequence[Variable], near: Container[Variable], given: VariableSet
) -> tuple[int | None, dict[Variable, int]]:
    """The line that makes the two sides independent, or None if one is empty. `near` has the families of one side.

    Also the line so far on reaching each node of `given`, if there is one.
    """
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
