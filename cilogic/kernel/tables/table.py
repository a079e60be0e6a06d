"""A table of likelihoods, and its arithmetic. Whether an operation is a step of the logic is for `steps` to say."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING, Any

from cilogic.errors import LimitError
from cilogic.kernel.core.context import Rejection
from cilogic.logic.formulas import Term
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import Assignment, Variable, VariableSet

if TYPE_CHECKING:
    from cilogic.logic.network import Entries, Network

MAX_TABLE_BYTES = 2**31
MAX_AXES = 32
_LONG_BITS, _MANY_ENTRIES = 300, 500  # past both, FLINT's integers multiply faster than Python's


def table_bytes(size: int, scale_bits: int) -> int:
    return size * (40 + scale_bits // 8)


class Table:
    """For each assignment in the scope, `P(event atom | given atom) = entry(assignment)`.

    Inside, that is `entries[the assignment's values on the axes] / scale`.
    """

    __slots__ = ("_axes", "_entries", "_network", "_scale", "_scope")

    def __init__(self, network: Network, scope: Scope, axes: tuple[Variable, ...], entries: Any, scale: int) -> None:
        import numpy as np

        self._network, self._scope, self._axes, self._scale = network, scope, axes, scale
        self._entries: Entries = np.asarray(entries, dtype=object)  # NumPy unwraps a single entry

    @staticmethod
    def of_node(network: Network, variable: Variable) -> Table:
        node = network.nodes[variable]
        return Table(network, network.scopes[variable], (*node.parents, variable), node.entries, node.scale)

    @property
    def scope(self) -> Scope:
        return self._scope

    @property
    def axes(self) -> tuple[Variable, ...]:
        """The variables on which an entry depends: the event's that are not fixed, and some of the condition's."""
        return self._axes

    @property
    def size(self) -> int:
        return self._entries.size

    def entry(self, values: Assignment) -> Term:
        return self._network.term(self._entries[tuple([values[variable] for variable in self._axes])], self._scale)

    def as_array(self) -> tuple[tuple[Variable, ...], Entries, int]:
        """The axes, a copy of all the entries and their common denominator, for the cross-check."""
        return self._axes, self._entries.copy(), self._scale

    def selected(self, scope: Scope) -> Table:
        return Table(self._network, scope, *self._select(scope), self._scale)

    def summed(self, scope: Scope, dropped: VariableSet) -> Table:
        axes, entries = self._select(scope)
        positions = tuple([position for position, variable in enumerate(axes) if variable in dropped])
        kept = tuple([variable for variable in axes if variable not in dropped])
        return Table(self._network, scope, kept, entries.sum(axis=positions), self._scale)

    def times(self, other: Table, scope: Scope) -> Table:
        scale = self._scale * other._scale
        axes, left, right = self._align(other, scope, scale)
        is_heavy = min(self._scale, other._scale) >> _LONG_BITS and left.size + right.size > _MANY_ENTRIES
        if is_heavy and not self._network.parameters:
            left, right = (_in_flint(left), right) if left.size < right.size else (left, _in_flint(right))
        return Table(self._network, scope, axes, left * right, scale)

    def over(self, other: Table, scope: Scope) -> Table:
        """Where the other's entry is 0, the quotient's is 0."""
        import numpy as np
        from flint import fmpq

        if self._network.parameters:
            raise Rejection("divide-symbolic", "divide needs numbers, since a polynomial may be 0 for some values")
        axes, top, bottom = self._align(other, scope, self._scale * other._scale)
        factor = fmpq(other._scale, self._scale)
        inverse = np.frompyfunc(lambda value: factor / value if value else 0, 1, 1)
        return Table(self._network, scope, axes, top * np.asarray(inverse(bottom), dtype=object), 1)

    def _select(self, scope: Scope) -> tuple[tuple[Variable, ...], Entries]:
        """The axes and entries of the part that agrees with the values that `scope` fixes."""
        old, new = self._scope, scope.fixed
        if old.fixed is new:
            return self._axes, self._entries
        for variable, value in old.fixed.items():
            if new.get(variable) != value and (variable in old.event or variable in old.given):
                raise Rejection("table-value-changed", f"the cited table fixes {variable.name}, so this one must too")
        axes: list[Variable] = []
        index: list[int | slice] = []
        for variable in self._axes:
            if variable in new and (variable in scope.event or variable in scope.given):
                if type(new[variable]) is not int or not 0 <= new[variable] < len(variable.values):
                    raise Rejection("table-value", f"{variable.name} has no such value")
                index.append(new[variable])
            else:
                axes.append(variable)
                index.append(slice(None))
        return tuple(axes), self._entries[(*index, ...)]

    def _align(self, other: Table, scope: Scope, scale: int) -> tuple[tuple[Variable, ...], Entries, Entries]:
        """Both tables' entries, shaped to broadcast over the same axes."""
        (axes, left), (others, right) = self._select(scope), other._select(scope)
        both = tuple([variable for variable in axes if variable not in others]) + others
        order = [axes.index(variable) for variable in both if variable in axes]
        shape = [len(variable.values) if variable in axes else 1 for variable in both]
        size = prod([len(variable.values) for variable in both])
        if table_bytes(size, scale.bit_length()) > MAX_TABLE_BYTES or len(both) > MAX_AXES:
            raise LimitError("table-too-large", f"a table of {size:,} entries is past the limit of 2 GiB")
        return both, left.transpose(order).reshape(shape), right


def _in_flint(entries: Entries) -> Entries:
    import numpy as np
    from flint import fmpz

    return np.asarray(entries * np.array(fmpz(1), object), dtype=object)
