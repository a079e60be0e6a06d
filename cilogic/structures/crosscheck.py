"""The cross-check: a measure or a network as a one-agent structure, whose one row is stored once."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from math import lcm, prod
from typing import Any

import numpy as np

from cilogic.errors import InternalError
from cilogic.logic.formulas import DEFAULT_AGENT, Comparison, Formula, Likelihood, Number, Term, atom
from cilogic.logic.measure import Measure
from cilogic.logic.network import Network
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import Assignment, Variable, VariableSet, members, set_of
from cilogic.structures.agents import Knowledge
from cilogic.structures.bottom_up import BottomUp
from cilogic.structures.integers import Array, narrowed
from cilogic.structures.joint import Joint
from cilogic.structures.ratios import TermValue
from cilogic.structures.structure import Structure

# Callers ask many questions of one measure in a row, and a Measure cannot be a key.
_latest: tuple[Measure, dict[str, object], BottomUp] | None = None


def holds(measure: Measure, formula: Formula) -> bool:
    """Whether the formula is true at the measure's actual world."""
    return _evaluator(measure).holds_at(formula, measure.actual)


def value(measure: Measure, term: Term) -> Any:
    """A Fraction, SymPy's exact number if the value is irrational, or None where it is undefined."""
    numerator, denominator, _ = _evaluator(measure).value(term)
    if denominator == 0:
        return None
    if isinstance(numerator, int) and isinstance(denominator, int):
        return Fraction(numerator, denominator)
    from cilogic.structures.algebraic import divide

    return divide(numerator, denominator)


def _evaluator(measure: Measure) -> BottomUp:
    global _latest
    latest = _latest
    if latest is None or latest[0] is not measure or latest[1] != measure.parameters:
        _latest = latest = (measure, dict(measure.parameters), BottomUp(measure_structure(measure)))
    return latest[2]


def measure_structure(measure: Measure) -> Structure:
    """The structure whose every row is the measure. Anything but a probability measure is a loud failure."""
    size = len(measure.worlds)
    numbers: list[Any] = [*measure.weights, *measure.parameters.values()]
    if all(isinstance(number, Fraction | int) for number in numbers):
        scale = lcm(*{number.denominator for number in numbers})
        numbers = [int(number.numerator * (scale // number.denominator)) for number in numbers]
    else:
        from cilogic.structures.algebraic import in_one_field

        scale, numbers = 1, in_one_field(numbers)
    weights = numbers[: len(measure.weights)]
    if len(weights) != size or sum(weights) != scale or any(weight < 0 for weight in weights):
        raise InternalError("bad-model", "the weights of a model are not a probability measure on its worlds")
    worlds = np.array(measure.worlds, dtype=np.int64).reshape(size, len(measure.variables))
    domains = [len(variable.values) for variable in measure.variables]
    if (worlds < 0).any() or (worlds >= domains).any() or not 0 <= measure.actual < size:
        raise InternalError("bad-model", "a model has a value outside its variable's domain, or no actual world")
    columns = dict(zip(measure.variables, np.ascontiguousarray(narrowed(worlds).T), strict=True))
    row = np.array(weights, dtype=object)
    structure = Structure(size, columns, {DEFAULT_AGENT: Knowledge(narrowed(row) if type(weights[0]) is int else row)})
    structure.actual = measure.actual
    structure.parameters = {
        name: TermValue(number, scale) for name, number in zip(measure.parameters, numbers[size:], strict=True)
    }
    return structure


class NetworkModel:
    """The structure of some nodes of a network, which include all their ancestors."""

    def __init__(
        self, network: Network, variables: Sequence[Variable], parameters: Mapping[str, Fraction] | None = None
    ) -> None:
        self._joint = joint = Joint(network, variables, parameters or {})
        self.structure = Structure(joint.size, joint.columns(), {DEFAULT_AGENT: Knowledge(joint.weights.ravel())})
        self.structure.parameters = joint.parameters
        self._evaluator = BottomUp(self.structure)
        self._nodes = set_of(variables)
        self._margins = {self._nodes: joint.weights}

    def holds(self, formula: Formula) -> bool:
        """Whether the formula is true at every state, as any consequence of Ax(B) must be."""
        return self._evaluator.holds_everywhere(formula)

    def greatest_likelihood(self, variables: Iterable[Variable], evidence: Assignment) -> Fraction | None:
        """Of any assignment to the variables, given the evidence. None if that is impossible."""
        margin = self._margin(set_of([*variables, *evidence]))
        weights = margin[(*[evidence.get(variable, slice(None)) for variable in self._joint.variables], ...)].ravel()
        return Fraction(max(weights), sum(weights)) if any(weights) else None

    def table_holds(self, scope: Scope, axes: Sequence[Variable], entries: Array, scale: int) -> bool:
        """Whether `P(event & given) = entry / scale * P(given)` for every assignment in the scope."""
        if scope.has_events:
            return self._entries_hold(scope, axes, entries, scale)
        order = self._joint.variables
        if outside := scope.variables - self._nodes:
            name = members(outside)[0].name
            raise InternalError("bad-model", f"a table mentions {name}, which is not in the structure")
        if scale <= 0 or not set_of(axes) <= scope.variables:
            return False

        def within_scope(table: Array) -> Array:
            spans = [
                slice(scope.fixed[variable], scope.fixed[variable] + 1)
                if length > 1 and variable in scope.fixed
                else slice(None)
                for variable, length in zip(order, table.shape, strict=True)
            ]
            part: Array = table[(*spans, ...)]
            return part

        claimed = within_scope(self._joint.laid_out(axes, entries))
        both, given = within_scope(self._margin(scope.variables)), within_scope(self._margin(scope.given))
        return bool(np.all(both * scale == claimed * given))

    def _entries_hold(self, scope: Scope, axes: Sequence[Variable], entries: Array, scale: int) -> bool:
        """One likelihood at a time, with each event in place of the variable that stands for it."""
        for values in scope.assignments():
            event, given = (atom({each: values[each] for each in members(side)}) for side in (scope.event, scope.given))
            entry = self._joint.at_point(entries[tuple(values[each] for each in axes)]) / scale
            if not self.holds(Comparison(Likelihood(event, given), "=", Number(entry))):
                return False
        return True

    def _margin(self, variables: VariableSet) -> Array:
        """The weights summed over all other variables, from the smallest table so far that allows it."""
        if variables not in self._margins:
            source = min((table for known, table in self._margins.items() if variables <= known), key=np.size)
            others = [axis for axis, variable in enumerate(self._joint.variables) if variable not in variables]
            kept = prod(length for axis, length in enumerate(source.shape) if axis not in others)
            margin = np.asarray(source.sum(axis=tuple(others), keepdims=True), dtype=object)
            if kept * len(self._margins) > 16 * self.structure.size + 2**20:
                return margin  # too large to be worth its memory
            self._margins[variables] = margin
        return self._margins[variables]
