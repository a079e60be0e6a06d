"""Bounds without case splits: a row may take another vertex for each atom of the other variables.

    Σ c[y][x]·P(x & y & d)   >=   Σ m[y]·P(y & d),      where m[y] is the least Σ p[x]·c[y][x] for any p in the row.

With `I(A, B)` and P(B) in [0.4, 0.5], `P(A & B) + P(~A & ~B)` is at least `0.4*P(A) + 0.5*P(~A)`. That takes P(B) = 0.4
under A and 0.5 under ~A, which no one network does. So it is quick and sound, but may fall short of the tight bound.
"""

from __future__ import annotations

from collections import defaultdict
from typing import NamedTuple

from cilogic.provers.credal.forms import ClaimKey, Costs, Form, costs_by_row, is_nonnegative, last_node
from cilogic.provers.credal.intervals import Cell, IntervalNetwork, IntervalRow
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.rationals import Exact, combination, dot

WIDEST = 128  # terms


class Relaxed(NamedTuple):
    """`form` is at most the form before it, by these rows or by forgetting a node."""

    form: Form
    rows: dict[IntervalRow, Costs]
    forgotten: int | None = None


class RowRelaxation:
    def __init__(self, network: IntervalNetwork, deadline: Deadline) -> None:
        self.network, self.deadline = network, deadline
        self.work = 0  # terms visited
        self.has_forgotten = False
        self.set_width(WIDEST)

    def set_width(self, terms: int) -> None:
        """A longer form forgets a variable."""
        self._width = terms
        self._costs: dict[ClaimKey, int | None] = {}

    def relax(self, form: Form, to_zero: bool = True) -> Relaxed:
        """With `to_zero`, all that matters is whether the form is at least 0."""
        self.deadline.check()
        self.work += len(form)
        if len(form) - (() in form) > self._width and (shorter := self._forget(form)):
            self.has_forgotten = True
            return shorter
        rows, rest = costs_by_row(self.network, form)
        if to_zero and is_nonnegative(rest) and all(min(map(min, table.values())) >= 0 for table in rows.values()):
            return Relaxed(rest, {})
        return Relaxed(combination((1, rest), *[(1, least(row, table)) for row, table in rows.items()]), rows)

    def lowest(self, form: Form) -> Exact:
        """A number that the form is provably at least."""
        while last_node(form) >= 0:
            form = self.relax(form, to_zero=False).form
        return form.get((), 0)

    def cost(self, key: ClaimKey) -> int | None:
        """The number of terms in the proof, or None if the claim needs case splits or is false."""
        if key not in self._costs:
            form: Form = dict(key)
            terms = 0
            while not is_nonnegative(form) and last_node(form) >= 0:
                terms += len(form)
                form = self.relax(form).form
            self._costs[key] = terms if is_nonnegative(form) else None
        return self._costs[key]

    def _forget(self, form: Form) -> Relaxed | None:
        """Take the least coefficient over the values of the node for which that loses least."""
        options = []
        for node in sorted({node for cell in form for node, _ in cell}):
            groups = groups_of(form, node, self.network.sizes[node])
            shorter = {cell: coefficient for cell, coefficient in form.items() if node not in dict(cell)}
            if len(shorter) + len(groups) < len(form):
                loss = sum(sum(costs) - len(costs) * min(costs) for costs in groups.values())
                options.append((loss, node, shorter, {cell: min(costs) for cell, costs in groups.items()}))
        if not options:
            return None
        _, node, shorter, merged = min(options)
        return Relaxed(combination((1, shorter), (1, merged)), {}, node)


def least(row: IntervalRow, table: Costs) -> Form:
    return {cell: total for cell, costs in table.items() if (total := dot(costs, row.cheapest(costs).distribution))}


def groups_of(form: Form, node: int, size: int) -> Costs:
    """The terms that mention the node, grouped by the rest of their atoms."""
    groups: dict[Cell, list[Exact]] = defaultdict(lambda: [0] * size)
    for cell, coefficient in form.items():
        for place, (other, value) in enumerate(cell):
            if other == node:
                groups[cell[:place] + cell[place + 1 :]][value] = coefficient
    return groups
