"""Events as variables, so that `(a0 & b0) or ... or (a39 & b39)` needs no table of all its letters.

The variable `[e]` is true where the event e holds, and false elsewhere. If the variables G settle e, then in every
model `P([e] | G)` is a truth table. G may have other such variables: `[A or B]` and C settle `[A or B or C]`.

Variable elimination takes a truth table as the own table of `[e]`. It reads only events that are smaller than e,
counting a repeated operand once, so nothing is circular: for each assignment to the nodes, the product of the truth
tables is 1 at the events' real values and 0 at all others. No formula can mention `[e]`. An entry says e instead.
"""

from __future__ import annotations

from functools import reduce
from operator import and_, or_
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cilogic.kernel.core.context import Rejection
from cilogic.logic.formulas import And, Constant, Formula, Iff, Implies, Is, Not, Or
from cilogic.logic.network import Network, Node, table_shape
from cilogic.logic.traversal import leaves
from cilogic.logic.variables import Variable


def truth_table(variable: Variable, event: Formula, given: list[Variable], network: Network) -> Node:
    """`P(variable | given)`, for the variable that stands for this event."""
    for leaf in leaves(event, *[each.event or Is(each, 0) for each in given]):
        if not (type(leaf) is Constant or (type(leaf) is Is and leaf.variable in network.nodes)):
            raise Rejection("event-nodes", "a truth table is about the network's nodes, and events made of them")
    table_shape(variable, given)  # refuses one that is too large
    holds = truth_values(event, given)
    return Node(variable, tuple(given), np.stack([holds, ~holds], axis=-1).astype(int).astype(object), 1)


def truth_values(event: Formula, given: list[Variable]) -> NDArray[np.bool_]:
    """Where the event holds, among all the assignments to these variables."""
    shape = [len(each.values) for each in given]
    values = dict(zip(given, np.indices(shape, sparse=True), strict=True))
    known = {each.event: values[each] == 0 for each in given if each.event}

    def part(formula: Formula) -> Any:
        return known[formula] if formula in known else from_parts(formula)

    def from_parts(formula: Formula) -> Any:
        match formula:
            case Constant(value):
                return np.bool_(value)
            case Is(node, value) if node in values:
                return values[node] == value
            case Not(operand):
                return ~part(operand)
            case Implies(antecedent, consequent):
                return ~part(antecedent) | part(consequent)
            case Iff(left, right):
                return part(left) == part(right)
            case And(operands) | Or(operands):
                groups = [each for each in known if type(each) is type(formula) and set(each.operands) < set(operands)]
                rest = set(operands).difference(*[group.operands for group in groups])
                return reduce(and_ if type(formula) is And else or_, map(part, [*groups, *rest]))
        raise Rejection("event-unsettled", "the condition lacks a part of the event")

    return np.broadcast_to(from_parts(event), shape)
