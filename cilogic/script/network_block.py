"""A network defined inside a script, by the rows of its Ax(B)."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from fractions import Fraction
from math import lcm, prod

import numpy as np

from cilogic.errors import InputError, Place
from cilogic.formats.repair import repaired_network
from cilogic.logic import algebra
from cilogic.logic.algebra import UNIT, Polynomial
from cilogic.logic.formulas import WEAK, Comparison, Formula, Parameter, atom, conjuncts
from cilogic.logic.network import Network, Node, node_from_fractions, table_shape
from cilogic.logic.traversal import Syntax, parameters_in, variables_of, walk
from cilogic.logic.variables import Variable
from cilogic.provers.networks.stated_tables import Entry, Family, ParentValues, read_entry
from cilogic.script.document import Script
from cilogic.syntax.printer import show
from cilogic.syntax.source import Source

_FORM = "write `P(Wet | Rain & ~Sprinkler) = 0.9`, or `... in [0.8, 0.95]`"


def define_network(script: Script, rows: list[tuple[Formula, Source]], block: Source) -> None:
    tables: dict[Variable, tuple[Family, Place]] = {}  # each with the place of its first row
    parts = [(part, source) for formula, source in rows for part in conjuncts(formula)]
    limits = [part for part, _ in parts if _is_limit(part)]
    entries = [_enter(tables, part, source.place()) for part, source in parts if not _is_limit(part)]
    if not tables:
        raise InputError("empty-network", "the network has no rows", block.place(), _FORM)
    if not limits and all(entry.relation == "=" for entry in entries):
        parameters = parameters_of_entries(map(_polynomial, entries))
        nodes = [_node(*table, parameters) for table in tables.values()]
        graph = script.network = Network(nodes, parameters) if parameters else repaired_network(nodes)
    else:
        graph = Network([_interval_node(*table, set(walk(*limits))) for table in tables.values()])
        bounds = [Comparison(entry.likelihood, entry.relation, entry.bound) for entry in entries]
        script.interval_axioms = [*bounds, *limits, *map(graph.markov_axiom, graph.variables)]
    script.vocabulary.use_network(graph)


def numeric_nodes(rows: list[tuple[Formula, Source]]) -> list[Node]:
    """The tables in these rows, which must have plain numbers."""
    tables: dict[Variable, tuple[Family, Place]] = {}
    for formula, source in rows:
        for part in conjuncts(formula):
            entry = _enter(tables, part, source.place())
            if entry.relation != "=" or entry.number is None:
                message = "beside decisions a row has a number, and no interval or parameter"
                raise InputError("network-row", message, source.place())
    return [_node(*table, []) for table in tables.values()]


def _is_limit(formula: Formula) -> bool:
    """Whether it compares parameters alone, as the weights of a mixture need."""
    return isinstance(formula, Comparison) and bool(parameters_in(formula)) and not variables_of(formula)


def _enter(tables: dict[Variable, tuple[Family, Place]], formula: Formula, place: Place) -> Entry:
    entry = read_entry(formula)
    if entry is None or entry.relation not in WEAK:
        message = "a row gives one value of a node, for one value of each parent, as a number, polynomial or interval"
        raise InputError("network-row", message, place, _FORM)
    if entry.variable not in tables:
        table_shape(entry.variable, tuple(entry.given), place)
        tables[entry.variable] = Family(entry.variable, tuple(entry.given)), place
    family, _ = tables[entry.variable]
    if entry.given.keys() != set(family.parents):
        parents = ", ".join(parent.name for parent in family.parents) or "none"
        raise InputError("network-row", f"the first row of {entry.variable.name} has other parents: {parents}", place)
    for earlier in family.bounds.get(family.row_of(entry), ()):
        if earlier.value == entry.value and {earlier.relation, entry.relation} != {"<=", ">="}:
            raise InputError("repeated-row", "this entry has already been given", place)
    family.add(entry)
    return entry


def _rows(family: Family, place: Place) -> Iterator[ParentValues]:
    for row in family.rows():
        if row not in family.bounds:
            raise InputError("missing-row", f"{_row_name(family, row)} is missing", place)
        yield row


def _row_name(family: Family, row: ParentValues) -> str:
    given = f" given {show(atom(dict(zip(family.parents, row, strict=True))))}" if row else ""
    return f"the row of {family.variable.name}{given}"


def _polynomial(entry: Entry) -> Polynomial:
    return algebra.ratio(entry.bound).numerator


def _node(family: Family, place: Place, parameters: list[Parameter]) -> Node:
    variable, parents = family.variable, family.parents
    entries: list[Polynomial] = []
    for row in _rows(family, place):
        stated = {entry.value: _polynomial(entry) for entry in family.bounds[row]}
        if len(stated) < len(variable.values) - 1:
            raise InputError("missing-row", f"{_row_name(family, row)} may leave out one value at most", place)
        rest = algebra.add(algebra.constant(1), *map(algebra.negate, stated.values()))
        entries += [stated.get(value, rest) for value in range(len(variable.values))]
    return polynomial_node(variable, parents, entries, parameters, place)


def parameters_of_entries(entries: Iterable[Polynomial]) -> list[Parameter]:
    symbols = {symbol for entry in entries for monomial in entry for symbol, _ in monomial}
    return sorted((each for each in symbols if isinstance(each, Parameter)), key=lambda each: each.name)


def polynomial_node(
    variable: Variable,
    parents: tuple[Variable, ...],
    entries: list[Polynomial],
    parameters: list[Parameter],
    place: Place | None = None,
) -> Node:
    """A node from its rows laid end to end, in a network that has these parameters."""
    if not parameters:
        return node_from_fractions(variable, parents, [Fraction(entry.get(UNIT, 0)) for entry in entries], place)
    from sympy import ZZ, Symbol
    from sympy.polys.rings import PolyRing

    ring = PolyRing([Symbol(parameter.name) for parameter in parameters], ZZ)
    scale = lcm(*[coefficient.denominator for entry in entries for coefficient in entry.values()])
    polynomials = np.empty(len(entries), dtype=object)
    for position, entry in enumerate(entries):
        powers = [tuple(dict(monomial).get(parameter, 0) for parameter in parameters) for monomial in entry]
        polynomials[position] = ring.from_dict(dict(zip(powers, [int(c * scale) for c in entry.values()], strict=True)))
    return Node(variable, parents, polynomials.reshape(table_shape(variable, parents)), scale, place or Place())


def _interval_node(family: Family, place: Place, limited: set[Syntax]) -> Node:
    """Refuses a row that nothing fits. The node only gives the graph, so its table is uniform."""
    for row in _rows(family, place):
        numbers = [entry.number for entry in family.bounds[row] if entry.number is not None]
        for weight in parameters_in(*[entry.bound for entry in family.bounds[row]]):
            if weight not in limited:
                message = f"an interval network cannot have parameters without limits, such as {weight.name}"
                raise InputError(
                    "network-row", message, place, f"add a line like `0 <= {weight.name} <= 1` to the block"
                )
        if any(not 0 <= number <= 1 for number in numbers) or any(
            lower > upper for lower, upper in family.reachable(row)
        ):
            raise InputError("row-sum", f"no distribution fits the intervals in {_row_name(family, row)}", place)
    shape = table_shape(family.variable, family.parents)
    return node_from_fractions(family.variable, family.parents, [Fraction(1, shape[-1])] * prod(shape), place)
