"""Bayesian networks with exact tables. Unless it has parameters, a `Network` has a consistent Ax(B)."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from math import gcd, lcm, prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cilogic.errors import InputError, LimitError, Place
from cilogic.logic import algebra
from cilogic.logic.formulas import (
    Comparison,
    Formula,
    Independence,
    Likelihood,
    Number,
    Parameter,
    Term,
    atom,
    literal,
)
from cilogic.logic.numbers import decimal_text
from cilogic.logic.scopes import scope_of
from cilogic.logic.variables import Assignment, Variable, VariableSet, set_of

# Python objects, so nothing overflows: ints, or in a network with parameters, SymPy's polynomials.
Entries: TypeAlias = NDArray[np.object_]

MAX_NODES = 50_000
MAX_TABLE_ENTRIES = 2**24
MAX_TABLE_VARIABLES = 30
MAX_SCALE_BITS = 2**18
MAX_TABLE_BITS = 2**32
ROW_TOLERANCE = Fraction(1, 100)
_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]")


def table_shape(variable: Variable, parents: Sequence[Variable], place: Place | None = None) -> tuple[int, ...]:
    """The shape of a node's table. Readers call this before they allocate one."""
    shape = tuple(len(member.values) for member in (*parents, variable))
    if len(shape) > MAX_TABLE_VARIABLES or prod(shape) > MAX_TABLE_ENTRIES:
        limit = f"{MAX_TABLE_ENTRIES:,} entries and {MAX_TABLE_VARIABLES - 1} parents"
        raise LimitError("table-too-large", f"the table of {variable.name} is past the limit of {limit}", place)
    return shape


def common_scale(denominators: Iterable[int], entries: int, place: Place | None = None) -> int:
    """The least common multiple, unless a table of that many entries over it would fill the memory."""
    scale = 1
    for denominator in denominators:
        scale = lcm(scale, denominator)
        check_digits(scale.bit_length() * max(entries, MAX_TABLE_BITS // MAX_SCALE_BITS), place)
    return scale


def check_digits(bits: int, place: Place | None) -> None:
    if bits > MAX_TABLE_BITS:
        message = "the exact entries need a common denominator too long to work with"
        raise LimitError("table-too-large", message, place, "use fewer digits, in rows that sum to exactly 1")


def check_name(name: str, place: Place) -> None:
    if not name or _CONTROL.search(name):
        raise InputError("bad-name", f"the name {name[:40]!r} is empty or has a control character", place)


@dataclass(frozen=True, slots=True, eq=False)
class Node:
    """`P(variable = v | parents = u)` is `entries[*u, v] / scale`."""

    variable: Variable
    parents: tuple[Variable, ...]
    entries: Entries
    scale: int
    place: Place = field(default_factory=Place)

    def row_name(self, row: int) -> str:
        values = np.unravel_index(row, self.entries.shape[:-1]) if self.parents else ()
        pairs = [f"{parent.name}={parent.values[value]}" for parent, value in zip(self.parents, values, strict=True)]
        return f"the row ({', '.join(pairs)}) of {self.variable.name}" if pairs else f"the row of {self.variable.name}"


class Network:
    """A directed acyclic graph of nodes. A row within 0.01 of 1 is divided by its exact sum."""

    def __init__(self, nodes: Iterable[Node], parameters: Sequence[Parameter] = (), source: str | None = None) -> None:
        self.parameters = tuple(parameters)  # the generators of the polynomials in the tables
        self.source = source  # the absolute path of its file, or the name of a shipped example
        listed = list(nodes)
        _check_names(listed, Place(source))
        self.variables = tuple(node.variable for node in listed)  # in the file's order
        self.by_name = {variable.name: variable for variable in self.variables}
        errors: Counter[Fraction] = Counter()
        self.nodes: dict[Variable, Node] = {}  # parents come before their children
        bits = 0
        for given in _parents_first(listed):
            self.nodes[given.variable] = node = _normalise(given, self.parameters, errors)
            bits += node.entries.size * node.scale.bit_length()
            check_digits(bits, node.place)
        self.rank = {variable: position for position, variable in enumerate(self.nodes)}
        self.notices = _rounding_notices(errors)
        self.children: dict[Variable, list[Variable]] = {variable: [] for variable in self.nodes}
        for variable, node in self.nodes.items():
            for parent in node.parents:
                self.children[parent].append(variable)
        # The scope `P(X | Pa(X))` of each node's own table.
        self.scopes = {variable: scope_of([variable], node.parents, {}) for variable, node in self.nodes.items()}
        everything = set_of(self.nodes)
        self._markov: dict[Variable, Independence] = {}
        for variable in reversed(self.nodes):
            scope, rest = self.scopes[variable], everything
            for child in self.children[variable]:  # what descends from none of its children
                rest &= self._markov[child].right
            self._markov[variable] = Independence(scope.event, rest - scope.event, scope.given)

    def __reduce__(self) -> tuple[object, ...]:
        return Network, (tuple(map(self.nodes.get, self.variables)), self.parameters, self.source)

    def __repr__(self) -> str:
        return f"<Network of {len(self.nodes)} nodes>"

    def non_descendants(self, variable: Variable) -> VariableSet:
        return self._markov[variable].right

    def ancestral(self, variables: Iterable[Variable]) -> list[Variable]:
        """The variables and all their ancestors, parents first."""
        found = set(variables)
        pending = list(found)
        while pending:
            for parent in self.nodes[pending.pop()].parents:
                if parent not in found:
                    found.add(parent)
                    pending.append(parent)
        return sorted(found, key=self.rank.__getitem__)

    def term(self, entry: Any, scale: int) -> Term:
        """`entry / scale` as a term, for an entry of this network's tables or one computed from them."""
        if not hasattr(entry, "terms"):
            return Number(Fraction(int(entry.numerator), int(entry.denominator) * scale))
        polynomial: algebra.Polynomial = {}
        for powers, coefficient in reversed(entry.terms()):
            monomial = frozenset(pair for pair in zip(self.parameters, powers, strict=True) if pair[1])
            polynomial[monomial] = Fraction(int(coefficient), scale)
        return algebra.term_of(polynomial)

    def markov_axiom(self, variable: Variable) -> Independence:
        return self._markov[variable]

    def table_axiom(self, variable: Variable, assignment: Assignment) -> Comparison:
        """The member of Ax(B) for the values that `assignment` gives to a node and its parents."""
        node = self.nodes[variable]
        row = {parent: assignment[parent] for parent in node.parents}
        likelihood = Likelihood(literal(variable, assignment[variable]), atom(row) if row else None)
        entry = node.entries[(*row.values(), assignment[variable])]
        return Comparison(likelihood, "=", self.term(entry, node.scale))

    def axioms(self) -> Iterator[Formula]:
        """Ax(B)."""
        for variable, node in self.nodes.items():
            for values in np.ndindex(node.entries.shape):
                yield self.table_axiom(variable, dict(zip((*node.parents, variable), values, strict=True)))
            yield self.markov_axiom(variable)


def node_from_fractions(
    variable: Variable, parents: Sequence[Variable], values: Sequence[Fraction], place: Place | None = None
) -> Node:
    """A node from its rows laid end to end, the last parent changing fastest."""
    scale = common_scale({value.denominator for value in values}, len(values), place)
    entries = np.array([value.numerator * (scale // value.denominator) for value in values], dtype=object)
    shape = table_shape(variable, parents, place)
    return Node(variable, tuple(parents), entries.reshape(shape), scale, place or Place())


def _check_names(nodes: list[Node], file: Place) -> None:
    if not nodes:
        raise InputError("empty-network", "the network has no variables", file)
    if len(nodes) > MAX_NODES:
        raise LimitError("network-too-large", f"the network has more than {MAX_NODES:,} nodes", file)
    known: dict[str, Variable] = {}
    for node in nodes:
        if node.variable.name in known:
            raise InputError("repeated-table", f"{node.variable.name} has two tables", node.place)
        known[node.variable.name] = node.variable
        for name in (node.variable.name, *node.variable.values):
            check_name(name, node.place)
    for node in nodes:
        name = node.variable.name
        if len(set(node.parents)) != len(node.parents):
            raise InputError("repeated-parent", f"{name} lists a parent twice", node.place)
        for parent in node.parents:
            if known.get(parent.name) is not parent:
                raise InputError("missing-table", f"{parent.name}, a parent of {name}, has no table", node.place)


def _parents_first(nodes: list[Node]) -> list[Node]:
    from graphlib import CycleError, TopologicalSorter

    by_variable = {node.variable: node for node in nodes}
    try:
        order = TopologicalSorter({node.variable: node.parents for node in nodes}).static_order()
        return [by_variable[variable] for variable in order]
    except CycleError as error:
        cycle = error.args[1]
        names = " -> ".join(variable.name for variable in cycle)
        raise InputError("cycle", f"the network has a cycle: {names}", by_variable[cycle[0]].place) from None


def _normalise(node: Node, parameters: Sequence[Parameter], errors: Counter[Fraction]) -> Node:
    """The node with every row summing to exactly 1. `errors` counts the other rows, under the worst one's error."""
    shape = table_shape(node.variable, node.parents, node.place)
    if node.entries.shape != shape or node.entries.dtype != object or type(node.scale) is not int or node.scale < 1:
        raise ValueError(f"the table of {node.variable.name} must hold Python objects in the shape {shape}")
    rows, scale = node.entries.reshape(-1, shape[-1]), node.scale
    flat = rows.ravel().tolist()
    numeric = set(map(type, flat)) == {int}

    def refuse(code: str, problem: str, row: int, hint: str | None = None) -> InputError:
        return InputError(code, f"{node.row_name(row)} {problem}", node.place, hint)

    if not numeric:
        _check_symbolic(rows, scale, [parameter.name for parameter in parameters], refuse)
    elif min(flat) < 0:
        raise refuse("negative-entry", "has a negative entry", flat.index(min(flat)) // shape[-1])
    elif set(sums := rows.sum(axis=1).tolist()) != {scale}:
        counts, slack = Counter(sums), int(ROW_TOLERANCE * scale)
        for value in counts:
            if abs(value - scale) > slack:
                hint = "only a row within 0.01 of 1 is rescaled" if value else "the row was left without probabilities"
                raise refuse(
                    "row-sum", f"sums to {decimal_text(Fraction(value, scale))}, not 1", sums.index(value), hint
                )
        errors[Fraction(max(abs(value - scale) for value in counts), scale)] += len(sums) - counts[scale]
        scale = common_scale(counts, len(flat), node.place)
        factors = {value: scale // value for value in counts}
        rows = rows * np.fromiter(map(factors.__getitem__, sums), object, len(sums))[:, None]
        flat = rows.ravel().tolist()
    common = gcd(*set(flat)) if numeric and scale.bit_length() < 4096 else 1  # Longer ones take too long to cancel.
    entries = (rows // common if common > 1 else rows.copy()).reshape(shape)
    entries.flags.writeable = False
    return Node(node.variable, node.parents, entries, scale // common, node.place)


def _check_symbolic(rows: Entries, scale: int, names: list[str], refuse: Callable[[str, str, int], InputError]) -> None:
    from sympy import ZZ
    from sympy.polys.rings import PolyElement

    for position, row in enumerate(rows):
        if not all(isinstance(entry, PolyElement) and entry.ring.domain == ZZ for entry in row):
            raise ValueError("a table holds ints, or polynomials with whole coefficients")
        if any([symbol.name for symbol in entry.ring.symbols] != names for entry in row):
            raise ValueError("a table's polynomials are in the network's parameters, in their order")
        if sum(row) != scale:
            raise refuse("row-sum", "does not sum to 1 for all values of the parameters", position)
        if any(entry.is_ground and entry.LC < 0 for entry in row):
            raise refuse("negative-entry", "has a negative entry", position)


def _rounding_notices(errors: Counter[Fraction]) -> tuple[str, ...]:
    if not errors:
        return ()
    rows = "1 row does" if errors.total() == 1 else f"{errors.total():,} rows do"
    return (f"{rows} not sum to 1 (off by at most {decimal_text(max(errors), 3)}); each was divided by its sum",)
