"""A table of likelihoods, and how its axes line up. Whether an operation is a step of the logic is for `steps` to say.

Its numbers are of one of two kinds, in `exact` and `rounded`, which have the same operations.
"""

from __future__ import annotations

from fractions import Fraction
from math import prod
from typing import TYPE_CHECKING, Any, TypeAlias

from cilogic.errors import LimitError
from cilogic.kernel.core.context import Rejection
from cilogic.logic.formulas import Term
from cilogic.logic.frozen import Frozen
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import EMPTY, Assignment, Variable, VariableSet

if TYPE_CHECKING:
    from cilogic.kernel.tables.exact import Exact
    from cilogic.kernel.tables.rounded import Rounded
    from cilogic.logic.network import Entries, Network, Node

Axes: TypeAlias = list[Variable]
Numbers: TypeAlias = "Exact | Rounded"

MAX_TABLE_BYTES = 2**31
MAX_AXES = 32
_LONGEST_SUM = 2048  # terms. A longer one is done in stages, which rounds far less often
_FREE: Assignment = Frozen({})


class Table:
    """For each assignment in the scope, `P(event atom | given atom)` is the number at its values on the axes."""

    __slots__ = ("_axes", "_network", "_nodes", "_numbers", "_scope")

    def __init__(
        self, network: Network, scope: Scope, axes: Axes, numbers: Numbers, nodes: VariableSet = EMPTY
    ) -> None:
        self._network, self._scope, self._axes, self._numbers, self._nodes = network, scope, axes, numbers, nodes

    @staticmethod
    def of_node(network: Network, node: Node, scope: Scope, is_rounded: bool) -> Table:
        """The part of a node's own table that agrees with `scope`."""
        from cilogic.kernel.tables.exact import Exact

        numbers: Any = Exact(node.entries, node.scale, not network.parameters)
        axes = [*node.parents, node.variable]
        if not scope.fixed.keys().isdisjoint(axes):
            axes, numbers = Table(network, Scope(scope.event, scope.given, _FREE), axes, numbers)._select(scope)
        if is_rounded:
            from cilogic.kernel.tables.rounded import Rounded

            numbers = Rounded.of(numbers)
        return Table(network, scope, axes, numbers, scope.event)

    @property
    def scope(self) -> Scope:
        return self._scope

    @property
    def axes(self) -> tuple[Variable, ...]:
        """The variables on which an entry depends: the event's that are not fixed, and some of the condition's."""
        return tuple(self._axes)

    @property
    def size(self) -> int:
        return self._numbers.entries.size

    @property
    def nodes(self) -> VariableSet:
        """If it is a factor, the nodes whose own tables it multiplies. See `factors`."""
        return self._nodes

    @property
    def is_rounded(self) -> bool:
        return self._numbers.entries.dtype != object

    def entry(self, values: Assignment) -> Term:
        numbers = self._exact()
        return self._network.term(numbers.entries[self._index(values)], numbers.scale)

    def bounds(self, values: Assignment, slack: int = 1) -> tuple[Fraction, Fraction]:
        """Of an entry of a rounded table. With more `slack` they are wider, as if it had been rounded more often."""
        numbers: Any = self._numbers
        low, high = numbers.bounds(self._index(values), slack)
        return low, high if high.numerator < high.denominator else Fraction(1)

    def as_array(self) -> tuple[tuple[Variable, ...], Entries, int]:
        """The axes, a copy of all the entries and their common denominator, for the cross-check."""
        return self.axes, self._exact().entries.copy(), self._exact().scale

    def selected(self, scope: Scope) -> Table:
        return Table(self._network, scope, *self._select(scope))

    def summed(self, scope: Scope, dropped: VariableSet) -> Table:
        return Table(self._network, scope, *_without(*self._select(scope), dropped))

    def times(self, other: Table, scope: Scope, dropped: VariableSet = EMPTY, nodes: VariableSet = EMPTY) -> Table:
        """The product, summed over the dropped axes. It is a stack of matrix products, so it is never stored whole."""
        (axes, left), (others, right) = self._select(scope), other._select(scope)
        if alone := [each for each in set(axes) ^ set(others) if each in dropped]:
            # The other table is a common factor of the sum over these, so that sum comes first.
            (axes, left), (others, right) = _without(axes, left, alone), _without(others, right, alone)
        # The positions of the axes on the left, and of the same on the right.
        stack, inner, rows, stack_too, inner_too = [], [], [], [], []
        depth = terms = 1
        for position, variable in enumerate(axes):
            if variable not in others:
                rows.append(position)
            elif variable in dropped and (terms == 1 or terms * len(variable.values) <= _LONGEST_SUM):
                inner.append(position)
                inner_too.append(others.index(variable))
                terms *= len(variable.values)
            else:
                stack.append(position)
                stack_too.append(others.index(variable))
                depth *= len(variable.values)
        columns = [position for position, variable in enumerate(others) if variable not in axes]
        kept = [*map(axes.__getitem__, stack + rows), *map(others.__getitem__, columns)]
        shape = [len(variable.values) for variable in kept]
        _require_room(left, right, shape, terms)
        left = left.arranged(stack + rows + inner, (depth, -1, terms))
        numbers = left.times(right.arranged(stack_too + inner_too + columns, (depth, terms, -1)), shape)
        if len(inner) < len(dropped):
            kept, numbers = _without(kept, numbers, dropped)
        return Table(self._network, scope, kept, numbers, nodes)

    def over(self, other: Table, scope: Scope) -> Table:
        """Where the other's entry is 0, the quotient's is 0."""
        if self._network.parameters:
            raise Rejection("divide-symbolic", "divide needs numbers, since a polynomial may be 0 for some values")
        (axes, top), (others, bottom) = self._select(scope), other._select(scope)
        both = [variable for variable in axes if variable not in others] + others
        _require_room(top, bottom, [len(variable.values) for variable in both], 1)
        order = [axes.index(variable) for variable in both if variable in axes]
        shape = [len(variable.values) if variable in axes else 1 for variable in both]
        return Table(self._network, scope, both, top.arranged(order, shape).over(bottom))

    def _exact(self) -> Any:
        if self.is_rounded:
            raise Rejection("table-rounded", "this needs an exact table, and the cited one is rounded")
        return self._numbers

    def _index(self, values: Assignment) -> tuple[int, ...]:
        return tuple([values[variable] for variable in self._axes])

    def _select(self, scope: Scope) -> tuple[Axes, Any]:
        """The axes and numbers of the part that agrees with the values that `scope` fixes."""
        old, new = self._scope, scope.fixed
        if old.fixed is new:
            return self._axes, self._numbers
        for variable, value in old.fixed.items():
            if new.get(variable) != value and (variable in old.event or variable in old.given):
                raise Rejection("table-value-changed", f"the cited table fixes {variable.name}, so this one must too")
        axes: Axes = []
        index: list[int | slice] = []
        for variable in self._axes:
            if variable in new and (variable in scope.event or variable in scope.given):
                if type(new[variable]) is not int or not 0 <= new[variable] < len(variable.values):
                    raise Rejection("table-value", f"{variable.name} has no such value")
                index.append(new[variable])
            else:
                axes.append(variable)
                index.append(slice(None))
        return axes, self._numbers if len(axes) == len(index) else self._numbers.part((*index, ...))


def _without(axes: Axes, numbers: Numbers, dropped: Axes | VariableSet) -> tuple[Axes, Numbers]:
    kept: Axes = []
    for variable in axes:
        if variable in dropped:
            numbers = numbers.summed(len(kept))
        else:
            kept.append(variable)
    return kept, numbers


def _require_room(left: Any, right: Any, shape: list[int], terms: int) -> None:
    if type(left) is not type(right):
        raise Rejection("table-kinds", "one table is exact and the other is rounded", hint="use load or round for both")
    size = prod(shape)
    if left.bytes_needed(right, size * terms, size) > MAX_TABLE_BYTES or len(shape) > MAX_AXES:
        raise LimitError("table-too-large", f"a table of {size * terms:,} entries is past the limit of 2 GiB")
