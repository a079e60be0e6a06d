"""XDSL, the format of GeNIe and SMILE. Deterministic and noisy-max nodes become ordinary tables."""

from __future__ import annotations

from fractions import Fraction
from math import prod

import numpy as np

from cilogic.errors import InputError, nearest
from cilogic.formats.builder import NetworkBuilder, check_count, read_number, refuse_agrum_order, unsupported
from cilogic.formats.markup import Element
from cilogic.formats.noisy import add_noisy_max, split_notices
from cilogic.formats.repair import NOISE, first_stray_sum
from cilogic.formats.scanner import shown
from cilogic.logic.network import Entries, Node
from cilogic.logic.numbers import bounded
from cilogic.logic.variables import Variable

_KINDS = {
    "equation": "a continuous (equation) node",
    "noisyadder": "a noisy-adder node",
}


def read(root: Element, builder: NetworkBuilder) -> None:
    nodes = root.one("nodes")
    for element in nodes.children:
        name = element.attribute("id")
        if element.tag in ("decision", "utility", "mau"):
            builder.require_diagram(name, "decision" if element.tag == "decision" else "utility", element.place)
        elif element.tag not in ("cpt", "deterministic", "noisymax"):
            raise unsupported(name, _KINDS.get(element.tag, f"a node of type {shown(element.tag)}"), element.place)
        if "dynamic" in element.attributes:
            raise unsupported(name, "a temporal node of a dynamic network", element.place)
        if element.tag in ("utility", "mau"):
            builder.declare_utility(name, element.place)
        else:
            declare = builder.declare_decision if element.tag == "decision" else builder.declare
            declare(name, [state.attribute("id") for state in element.all("state")], element.place)
    _utilities(nodes.all("utility", "mau"), builder)
    writers = [genie.attributes.get("app", "") for part in root.all("extensions") for genie in part.all("genie")]
    by_agrum = any("agrum" in writer.lower() for writer in writers)
    elements = nodes.all("cpt", "deterministic", "noisymax", "decision")
    for element, variable in zip(elements, list(builder.variables.values()), strict=True):
        parents = _parents(element, builder)
        if element.tag == "decision":
            builder.add_knowledge(variable, parents, element.place)
            continue
        if by_agrum:
            refuse_agrum_order(variable, parents, "the `app` of `<genie>`", element.place)
        if element.tag == "cpt":
            table = element.one("probabilities")
            builder.add_flat(variable, parents, table.text.split(), table.place)
        elif element.tag == "noisymax":
            _noisy_max(element, variable, parents, builder)
        else:
            shape = builder.reserve(variable, parents, element.place)
            entries = _deterministic(element.one("resultingstates"), variable, prod(shape[:-1]))
            builder.add(Node(variable, tuple(parents), entries.reshape(shape), 1, element.place))
    builder.notices += split_notices(builder.nodes)


def _parents(element: Element, builder: NetworkBuilder) -> list[Variable]:
    return [builder.variable(name, element.place) for name in element.optional_text("parents").split()]


def _utilities(elements: list[Element], builder: NetworkBuilder) -> None:
    """A `mau` node is a weighted sum of utility nodes above it. Those that are in no such sum count once."""
    weights: dict[str, Fraction] = {}
    above = {element.attribute("id") for element in elements}
    for element in reversed(elements):
        name, place = element.attribute("id"), element.place
        weight = weights.get(name, Fraction(1))
        above.remove(name)
        if element.tag == "utility":
            table = element.one("utilities")
            builder.add_utilities(name, _parents(element, builder), table.text.split(), table.place, weight)
            continue
        parts, numerals = element.optional_text("parents").split(), element.optional_text("weights").split()
        if element.all("expressions") or not above.issuperset(parts):
            hint = "cilogic reads `mau` nodes that have `<weights>`"
            message = f"{shown(name)} is not a weighted sum of utility nodes that stand above it"
            raise InputError("unsupported-node", message, place, hint)
        check_count(f"`<weights>` of {shown(name)}", len(numerals), len(parts), place)
        for part, numeral in zip(parts, numerals, strict=True):
            weights[part] = bounded(weights.get(part, 0) + weight * read_number(numeral, place))
        builder.add_utilities(name, (), ["0"], place)  # it has none of its own


def _deterministic(element: Element, variable: Variable, rows: int) -> Entries:
    results = element.text.split(maxsplit=rows)
    if len(results) != rows:
        raise InputError("table-size", f"{variable.name} needs {rows:,} resulting states", element.place)
    positions = {value: position for position, value in enumerate(variable.values)}
    entries = np.zeros((rows, len(positions)), dtype=object)
    for row, result in enumerate(results):
        if result not in positions:
            message = f"{shown(result)} is not a value of {variable.name}"
            raise InputError("unknown-value", message, element.place, nearest(result, positions))
        entries[row, positions[result]] = 1
    return entries


def _noisy_max(element: Element, variable: Variable, parents: list[Variable], builder: NetworkBuilder) -> None:
    """The parameters hold a distribution for each state of each parent, strongest first, and then the leak's.

    They are Díez's net parameters, so a parent's distribution leaves the leak out.
    """
    width, sizes = len(variable.values), [len(parent.values) for parent in parents]
    parameters = element.one("parameters")
    place, numerals = parameters.place, parameters.text.split()
    check_count(f"the noisy-max node {variable.name}", len(numerals), (sum(sizes) + 1) * width, place)
    flat, scale = builder.scaled(numerals, place, len(numerals))
    draws = flat.reshape(-1, width)
    if -min(flat) > NOISE * scale:
        message = f"distribution {flat.argmin() // width + 1} of {variable.name} has a negative entry"
        raise InputError("negative-entry", message, place)
    if (stray := first_stray_sum(draws.sum(axis=1).tolist(), scale)) is not None:
        raise InputError("row-sum", f"distribution {stray + 1} of {variable.name} does not sum to 1", place)
    strengths = element.optional_text("strengths").split() or [str(state) for size in sizes for state in range(size)]
    check_count(f"`<strengths>` of {variable.name}", len(strengths), sum(sizes), element.place)
    causes, start = {}, 0
    for parent, size in zip(parents, sizes, strict=True):
        if parent in causes:
            raise InputError("repeated-parent", f"{variable.name} lists a parent twice", element.place)
        ranks = {state: start + rank for rank, state in enumerate(strengths[start : start + size])}
        if set(ranks) != {str(state) for state in range(size)}:
            message = f"the strengths of {variable.name} must list each state of {parent.name} once, counting from 0"
            raise InputError("noisy-max", message, element.place)
        start += size
        if draws[start - 1, :-1].any():
            message = f"the last, distinguished state of {parent.name} must have no effect on {variable.name}"
            raise InputError("noisy-max", message, place)
        causes[parent] = draws[[ranks[str(state)] for state in range(size)]]
    add_noisy_max(builder, variable, causes, draws[-1], scale, element.place)
