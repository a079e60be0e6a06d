"""`positive(X, Y)`, which abbreviates `P(x & y) > 0` for all values x and y."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import product

from cilogic.errors import LimitError
from cilogic.logic.assignments import count_assignments
from cilogic.logic.formulas import ZERO, Comparison, Formula, Likelihood, conjunction, conjuncts, literal
from cilogic.logic.readings import values_of
from cilogic.logic.variables import VariableSet, members, set_of

MAX_ASSIGNMENTS = 8192


@lru_cache(maxsize=16)
def positivity(variables: VariableSet) -> Formula:
    if count_assignments(variables) > MAX_ASSIGNMENTS:
        message = f"`positive` would be about more than {MAX_ASSIGNMENTS:,} assignments"
        hint = "assume it of the variables that need it, as in `positive(A, B, C)`"
        raise LimitError("too-many-assignments", message, hint=hint)
    domains = [[literal(each, value) for value in range(len(each.values))] for each in members(variables)]
    return conjunction(Comparison(Likelihood(conjunction(values)), ">", ZERO) for values in product(*domains))


def positive_variables(parts: Sequence[Formula]) -> VariableSet | None:
    """The variables, if these formulas are just the conjuncts of their `positive(...)`, in any order."""
    variables, assignments = None, set()
    for part in parts:
        if not isinstance(part, Comparison) or not isinstance(part.left, Likelihood):
            return None
        values = values_of(part.left.event)
        if values is None or part != Comparison(Likelihood(part.left.event), ">", ZERO):
            return None
        assigned = set_of(variable for variable, _ in values)
        if len(values) != len(assigned) or variables not in (None, assigned):
            return None
        variables = assigned
        assignments.add(frozenset(values))
    return variables if variables is not None and len(assignments) == count_assignments(variables) else None


def with_positives(parts: tuple[Formula, ...], fewest: int = 1) -> Iterator[Formula | VariableSet]:
    """The conjuncts, with each run that spells out `positive` of at least `fewest` variables replaced by those."""
    at = 0
    while at < len(parts):
        part, values = parts[at], None
        if isinstance(part, Comparison) and part.relation == ">" and isinstance(part.left, Likelihood):
            values = values_of(part.left.event)
        if values and len(values) >= fewest and not any(value for _, value in values):
            variables = set_of(variable for variable, _ in values)
            run = parts[at : at + count_assignments(variables)]
            is_whole = 1 < len(run) <= MAX_ASSIGNMENTS and positive_variables(run) == variables
            if is_whole and run == conjuncts(positivity(variables)):
                yield variables
                at += len(run)
                continue
        yield part
        at += 1
