"""Formulas under a partial assignment, and events cut into conjunctions of values without listing their worlds.

Every piece here is a formula that a proof can state. To ask which events are equal or overlap, use `diagrams`.
"""

from __future__ import annotations

from collections.abc import Callable
from operator import is_
from typing import NamedTuple, TypeAlias

from cilogic.errors import LimitError
from cilogic.logic.formulas import (
    FALSE,
    TRUE,
    And,
    Constant,
    Formula,
    Iff,
    Implies,
    Is,
    Not,
    conjunction,
    conjuncts,
    disjunction,
)
from cilogic.logic.readings import value_of
from cilogic.logic.traversal import CONNECTIVES, children, leaves, rebuild
from cilogic.logic.variables import Assignment, Variable

Valuation: TypeAlias = Callable[[Formula], bool | None]  # of the parts that connectives join; None if not known

MAX_CASES = 20_000


def simplified(formula: Formula, valuation: Valuation) -> Formula:
    """The formula once the known leaves are put in: a constant, or a formula with no constant among its leaves."""
    if not isinstance(formula, CONNECTIVES):
        known = formula.value if isinstance(formula, Constant) else valuation(formula)
        return formula if known is None else TRUE if known else FALSE
    operands = children(formula)
    parts = [simplified(operand, valuation) for operand in operands]
    if Constant not in map(type, parts):
        return formula if all(map(is_, parts, operands)) else rebuild(formula, parts)
    match formula:
        case Not():
            return _denied(parts[0])
        case And():
            return FALSE if FALSE in parts else conjunction(part for part in parts if part is not TRUE)
        case Iff():
            constant, other = parts if isinstance(parts[0], Constant) else reversed(parts)
            return other if constant is TRUE else _denied(other)
        case Implies():
            parts[0] = _denied(parts[0])
    return TRUE if TRUE in parts else disjunction(part for part in parts if part is not FALSE)


def _denied(formula: Formula) -> Formula:
    return FALSE if formula is TRUE else TRUE if formula is FALSE else Not(formula)


def truth(formula: Formula, valuation: Valuation) -> bool | None:
    """None if the known leaves do not plainly settle the formula."""
    rest = simplified(formula, valuation)
    return rest.value if isinstance(rest, Constant) else None


def knowing(values: Assignment) -> Valuation:
    """What these values say of the leaves of an event."""
    return lambda leaf: values[leaf.variable] == leaf.value if type(leaf) is Is and leaf.variable in values else None


def forced_values(event: Formula) -> dict[Variable, int]:
    """The values that the event's own conjuncts give."""
    return dict(pair for pair in map(value_of, conjuncts(event)) if pair)


class Branch(NamedTuple):
    """A node of a decision tree: the values so far, and the event's truth there or else the variable to test."""

    values: dict[Variable, int]
    outcome: Variable | bool


def decision_tree(event: Formula, rank: Callable[[Variable], int] | None = None) -> list[Branch]:
    """Each node is followed by its subtrees, one for each value. The root has the values that the event forces.

    The variable tested is the first, or the lowest in rank, that still matters. For `A & (B or C)` the tree is
    A: test B;  A, B: True;  A, ~B: test C;  A, ~B, C: True;  A, ~B, ~C: False.
    """
    values = forced_values(event)
    tree, pending = [], [(values, simplified(event, knowing(values)))]
    while pending:
        values, rest = pending.pop()
        if isinstance(rest, Constant):
            tree.append(Branch(values, rest.value))
            continue
        variables = (leaf.variable for leaf in leaves(rest) if isinstance(leaf, Is))
        variable = min(variables, key=rank) if rank else next(variables)
        tree.append(Branch(values, variable))
        for value in reversed(range(len(variable.values))):
            pending.append((values | {variable: value}, simplified(rest, knowing({variable: value}))))
        if len(tree) + len(pending) > MAX_CASES:
            raise LimitError("event-too-complex", f"the event splits into more than {MAX_CASES:,} cases")
    return tree


def cubes(event: Formula, rank: Callable[[Variable], int] | None = None) -> list[dict[Variable, int]]:
    """Disjoint conjunctions of values whose union is the event."""
    return [values for values, outcome in decision_tree(event, rank) if outcome is True]
