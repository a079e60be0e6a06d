"""The joint distribution of a network's nodes, multiplied out: one state for each assignment.

A state's weight is the product of one entry from each node's table. With P(A) = 1/4 and P(B | A) = 2/3, the state
A & B weighs 1 * 2, out of 4 * 3. Each table gets an axis for every node, so that broadcasting does the products.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from fractions import Fraction
from math import lcm, prod
from typing import Any

import numpy as np

from cilogic.errors import InputError, LimitError
from cilogic.logic.network import Network
from cilogic.logic.variables import Variable
from cilogic.structures.integers import Array, type_for
from cilogic.structures.ratios import TermValue

MAX_JOINT_STATES = 2**22


class Joint:
    def __init__(self, network: Network, nodes: Sequence[Variable], parameters: Mapping[str, Fraction]) -> None:
        """`nodes` include all their ancestors."""
        self.size = prod(len(node.values) for node in nodes)
        if self.size > MAX_JOINT_STATES:
            message = f"the {len(nodes):,} nodes have more than {MAX_JOINT_STATES:,} joint states"
            raise LimitError("structure-too-large", message)
        self.parameters = {name: TermValue(value.numerator, value.denominator) for name, value in parameters.items()}
        self._point = [parameters.get(parameter.name) for parameter in network.parameters]
        self._nodes = tuple(nodes)
        # A node with one value gets no axis, because NumPy allows only 64.
        self.variables = tuple(node for node in nodes if len(node.values) > 1)
        self._axis = {variable: axis for axis, variable in enumerate(self.variables)}
        self.weights: Array = np.ones((1,) * len(self.variables), dtype=object)
        for variable in nodes:
            node = network.nodes[variable]
            if not set(node.parents) <= set(nodes):
                raise ValueError(f"the parents of {variable.name} are not all among the nodes")
            table = self.laid_out((*node.parents, variable), node.entries)
            if network.parameters:
                if (table < 0).any():
                    raise InputError("negative-entry", f"these parameters make an entry of {variable.name} negative")
                common = lcm(*(entry.denominator for entry in table.flat))
                table = np.array([int(entry * common) for entry in table.flat], dtype=object).reshape(table.shape)
            self.weights = np.asarray(self.weights * table, dtype=object)

    def laid_out(self, axes: Sequence[Variable], entries: Array) -> Array:
        """A table over some nodes, with the axes of the joint table and with numbers for the parameters."""
        table = np.asarray(entries, dtype=object)
        if self._point:
            table = np.array([self.at_point(entry) for entry in table.flat], dtype=object)
        kept = [variable for variable in axes if len(variable.values) > 1]
        table = table.reshape([len(variable.values) for variable in kept])
        shape = [1] * len(self.variables)
        for variable in kept:
            shape[self._axis[variable]] = len(variable.values)
        return table.transpose(sorted(range(len(kept)), key=lambda at: self._axis[kept[at]])).reshape(shape)

    def at_point(self, entry: Any) -> Fraction:
        if hasattr(entry, "numer") and hasattr(entry, "field"):  # a quotient of polynomials
            divisor = self.at_point(entry.denom)
            return self.at_point(entry.numer) / divisor if divisor else Fraction(0)
        if not hasattr(entry, "terms"):
            return Fraction(int(entry.numerator), int(entry.denominator))
        total = Fraction(0)
        for powers, coefficient in entry.terms():
            term = self.at_point(coefficient)
            for value, power in zip(self._point, powers, strict=True):
                if power and value is None:
                    raise InputError("missing-parameter", "a parameter of the network has no value")
                term *= (value or 0) ** power
            total += term
        return total

    def columns(self) -> dict[Variable, Array]:
        """Each node's value at each state. The last node changes fastest."""
        columns, run = {}, self.size
        for node in self._nodes:
            count = len(node.values)
            run //= count
            columns[node] = np.tile(np.arange(count, dtype=type_for(count)).repeat(run), self.size // (run * count))
        return columns
