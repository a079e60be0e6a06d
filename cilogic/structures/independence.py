"""`I(X, Y | Z)` by its defining equations, in many distributions at once."""

from __future__ import annotations

from collections.abc import Callable, Iterable

import numpy as np

from cilogic.logic.formulas import Independence
from cilogic.logic.variables import Variable, members
from cilogic.structures.integers import Array, group_sums, multiply


def independent_rows(
    formula: Independence, rows: Array, count: int, weights: Array, column: Callable[[Variable], Array]
) -> Array:
    """Whether `P(x & y & z) * P(z) = P(x & z) * P(y & z)` for all x, y and z, in each of `count` rows.

    The arrays have one entry for each weight. Only the x, y and z that occur together are tried: for each z
    both sides sum to `P(z)^2`, so if these equations hold, both sides of every other one are 0.
    """
    everything = members(formula.left | formula.right | formula.given)
    columns = {variable: column(variable) for variable in everything}
    cells, cell_count = refine(rows, count, columns.items())
    witness, occurs = np.zeros(cell_count, dtype=np.intp), np.zeros(cell_count, dtype=bool)
    witness[cells], occurs[cells] = np.arange(len(cells)), True  # one entry stands for each cell
    joint, witness = group_sums(weights, cells, cell_count)[occurs], witness[occurs]
    rows = rows[witness]

    def margin(variables: list[Variable]) -> Array:
        groups, group_count = refine(rows, count, ((variable, columns[variable][witness]) for variable in variables))
        sums: Array = group_sums(joint, groups, group_count)[groups]
        return sums

    given = formula.given
    left, right = margin(members(formula.left | given)), margin(members(formula.right | given))
    holds = np.ones(count, dtype=bool)
    holds[rows[multiply(joint, margin(members(given))) != multiply(left, right)]] = False
    return holds


def refine(groups: Array, count: int, columns: Iterable[tuple[Variable, Array]]) -> tuple[Array, int]:
    """Split groups by the values of some variables. Some of the new numbers may go unused."""
    groups = groups.astype(np.int64)
    for variable, column in columns:
        if count * len(variable.values) >= 2**62:
            groups, count = renumber(groups)
        groups *= len(variable.values)
        groups += column
        count *= len(variable.values)
    return renumber(groups) if count > 2 * len(groups) else (groups, count)


def renumber(labels: Array) -> tuple[Array, int]:
    """The same groups, numbered from 0 with no gaps, and how many there are."""
    distinct, groups = np.unique(labels, return_inverse=True)
    return groups, len(distinct)
