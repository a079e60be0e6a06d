"""Formulas under a partial assignment, and events cut into conjunctions of values without listing their worlds.

Every piece here is a formula that a proof can state. To ask which events are equal or overlap, use `diagrams`.
"""

from __future__ import annotations

from collections.abc import Callable
from operator import is_
from typing import TypeAlias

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


def cubes(
    event: Formula, rank: Callable[[Variable], int] | None = None, most_cases: int = MAX_CASES
) -> list[dict[Variable, int]]:
    """Disjoint conjunctions of values whose union is the event. `A & (B or C)` gives `A & B` and `A & ~B & C`.

    From the values that the event forces, it splits on the first variable, or the lowest in rank, that still matters.
    """
    values = forced_values(event)
    found, pending, cases = [], [(values, simplified(event, knowing(values)))], 1
    while pending:
        values, rest = pending.pop()
        if rest is TRUE:
            found.append(values)
        elif rest is not FALSE:
            variables = (leaf.variable for leaf in leaves(rest) if isinstance(leaf, Is))
            variable = min(variables, key=rank) if rank else next(variables)
            for value in reversed(range(len(variable.values))):
                pending.append((values | {variable: value}, simplified(rest, knowing({variable: value}))))
            cases += len(variable.values)
            if cases > most_cases:
                raise LimitError("event-too-complex", f"the event splits into more than {most_cases:,} cases")
    return found
