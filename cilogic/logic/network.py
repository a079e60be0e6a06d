"""Bayesian networks with exact tables. Unless it has parameters, a `Network` has a consistent Ax(B)."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from math import lcm, prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cilogic.errors import InputError, LimitError, Place
from cilogic.logic import algebra
from cilogic.logic.formulas import Comparison, Formula, Independence, Likelihood, Number, Parameter, Term, atom, literal
from cilogic.logic.frozen import Frozen
from cilogic.logic.scopes import Scope, scope_of
from cilogic.logic.variables import Assignment, Variable, VariableSet, set_of

# Python objects, so nothing overflows: ints, or in a network with parameters, SymPy's polynomials.
Entries: TypeAlias = NDArray[np.object_]

MAX_NODES = 50_000
MAX_TABLE_ENTRIES = 2**24
MAX_TABLE_VARIABLES = 30
MAX_SCALE_BITS = 2**18
MAX_TABLE_BITS = 2**32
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
        check_digits(scale.bit_length() * entries, place, longest=scale.bit_length())
    return scale


def check_digits(bits: int, place: Place | None = None, longest: int = 0) -> None:
    """Refuse entries that take so many `bits` in all, or of which the `longest` takes so many."""
    if bits > MAX_TABLE_BITS or longest > MAX_SCALE_BITS:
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
    is_added: bool = False  # by a reader, to split a huge table. It means nothing to the kernel

    @property
    def rows(self) -> Entries:
        """A row for each assignment to the parents, the last parent changing fastest."""
        return self.entries.reshape(-1, len(self.variable.values))

    def refusal(self, code: str, row: int, problem: str, hint: str | None = None) -> InputError:
        return InputError(code, f"{row_name(self.variable, self.parents, row)} {problem}", self.place, hint)


def row_name(variable: Variable, parents: Sequence[Variable], row: int) -> str:
    values = np.unravel_index(row, [len(parent.values) for parent in parents]) if parents else ()
    pairs = [f"{parent.name}={parent.values[value]}" for parent, value in zip(parents, values, strict=True)]
    return f"the row ({', '.join(pairs)}) of {variable.name}" if pairs else f"the row of {variable.name}"


@dataclass(frozen=True, eq=False, init=False)
class Network:
    """A directed acyclic graph of nodes, in which no entry is negative and each row sums to exactly 1."""

    nodes: Mapping[Variable, Node]  # parents come before their children
    parameters: tuple[Parameter, ...]  # the generators of the polynomials in the tables
    source: str | None  # the absolute path of its file, or the name of a shipped example
    notices: tuple[str, ...]  # what its reader has to tell the user; they mean nothing to the kernel
    variables: tuple[Variable, ...]  # in the order given
    by_name: Mapping[str, Variable]
    rank: Mapping[Variable, int]  # the position in `nodes`
    children: Mapping[Variable, tuple[Variable, ...]]
    scopes: Mapping[Variable, Scope]  # `P(X | Pa(X))`, the scope of each node's own table
    _markov: Mapping[Variable, Independence]

    def __init__(
        self,
        nodes: Iterable[Node],
        parameters: Sequence[Parameter] = (),
        source: str | None = None,
        notices: Sequence[str] = (),
    ) -> None:
        listed, parameters = list(nodes), tuple(parameters)
        _check_names(listed, Place(source))
        checked = {node.variable: _checked_copy(node, parameters) for node in parents_first(listed)}
        check_digits(sum(node.entries.size * node.scale.bit_length() for node in checked.values()), Place(source))
        children: dict[Variable, list[Variable]] = {variable: [] for variable in checked}
        for variable, node in checked.items():
            for parent in node.parents:
                children[parent].append(variable)
        scopes = {variable: scope_of([variable], node.parents, {}) for variable, node in checked.items()}
        vars(self).update(
            nodes=Frozen(checked),
            parameters=parameters,
            source=source,
            notices=tuple(notices),
            variables=tuple(node.variable for node in listed),
            by_name=Frozen({node.variable.name: node.variable for node in listed}),
            rank=Frozen({variable: position for position, variable in enumerate(checked)}),
            children=Frozen({variable: tuple(found) for variable, found in children.items()}),
            scopes=Frozen(scopes),
            _markov=Frozen(markov_axioms(scopes, children)),
        )

    def __reduce__(self) -> tuple[object, ...]:
        return Network, (tuple(map(self.nodes.get, self.variables)), self.parameters, self.source, self.notices)

    def __repr__(self) -> str:
        return f"<Network of {len(self.nodes)} nodes>"

    @property
    def own_variables(self) -> list[Variable]:
        """Without those that a reader added."""
        return [variable for variable in self.variables if not self.nodes[variable].is_added]

    def own_parents(self, variable: Variable) -> list[Variable]:
        """The parents as the file has them: an added node gives way to its own."""
        found, pending = [], list(self.nodes[variable].parents)
        while pending:
            if (node := self.nodes[pending.pop()]).is_added:
                pending += node.parents
            else:
                found.append(node.variable)
        return found[::-1]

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
        if node.variable.event:
            raise ValueError(f"{node.variable.name} stands for an event, so it cannot be a node")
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


def parents_first(nodes: list[Node]) -> list[Node]:
    by_variable = {node.variable: node for node in nodes}
    try:
        order = TopologicalSorter({node.variable: node.parents for node in nodes}).static_order()
        return [by_variable[variable] for variable in order]
    except CycleError as error:
        cycle = error.args[1]
        names = " -> ".join(variable.name for variable in cycle)
        raise InputError("cycle", f"the network has a cycle: {names}", by_variable[cycle[0]].place) from None


def markov_axioms(
    scopes: dict[Variable, Scope], children: dict[Variable, list[Variable]]
) -> dict[Variable, Independence]:
    """Each node is independent of its non-descendants, given its parents. `scopes` has parents first."""
    everything, axioms = set_of(scopes), dict[Variable, Independence]()
    for variable, scope in reversed(scopes.items()):
        rest = everything
        for child in children[variable]:  # what descends from none of its children
            rest &= axioms[child].right
        axioms[variable] = Independence(scope.event, rest - scope.event, scope.given)
    return axioms


def _checked_copy(given: Node, parameters: Sequence[Parameter]) -> Node:
    entries = np.array(given.entries, order="C")
    node = Node(given.variable, tuple(given.parents), entries, given.scale, given.place, given.is_added)
    node.entries.flags.writeable = False
    shape = table_shape(node.variable, node.parents, node.place)
    if node.entries.shape != shape or node.entries.dtype != object or type(node.scale) is not int or node.scale < 1:
        raise ValueError(f"the table of {node.variable.name} must hold Python objects in the shape {shape}")
    constants = node.entries.ravel().tolist()
    if set(map(type, constants)) != {int}:
        constants = [_constant_or_zero(entry, parameters) for entry in constants]
    if (least := min(constants)) < 0:
        raise node.refusal("negative-entry", constants.index(least) // shape[-1], "has a negative entry")
    sums = node.rows.sum(axis=1).tolist()
    if sums.count(node.scale) != len(sums):
        row = next(row for row, total in enumerate(sums) if total != node.scale)
        raise node.refusal(
            "row-sum", row, "does not sum to 1" + (" for all values of the parameters" if parameters else "")
        )
    return node


def _constant_or_zero(entry: object, parameters: Sequence[Parameter]) -> int:
    """The sign of a polynomial that is not constant is left to Ax(B)."""
    from sympy import ZZ
    from sympy.polys.rings import PolyElement

    if not isinstance(entry, PolyElement) or entry.ring.domain != ZZ:
        raise ValueError("a table holds ints, or polynomials with whole coefficients")
    if [symbol.name for symbol in entry.ring.symbols] != [parameter.name for parameter in parameters]:
        raise ValueError("a table's polynomials are in the network's parameters, in their order")
    return int(entry.LC) if entry.is_ground else 0
