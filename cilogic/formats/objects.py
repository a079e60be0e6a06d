"""pgmpy's and pyAgrum's networks, known by their methods so that neither library is imported.

A float stands for the shortest decimal that rounds to it, so the 0.1 that a user typed is 1/10.
"""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cilogic.errors import InputError, Place
from cilogic.formats.builder import NetworkBuilder, unsupported
from cilogic.logic.network import table_shape

Floats: TypeAlias = NDArray[np.floating[Any]]


def read(model: object, builder: NetworkBuilder) -> None:
    place = Place(builder.file)
    if hasattr(model, "get_intra_edges"):
        raise InputError("unsupported-network", "this is a dynamic network", place, "unroll it first")
    if hasattr(model, "cpds") and hasattr(model, "predecessors"):
        _from_pgmpy(model, builder, place)
    elif hasattr(model, "cpt") and hasattr(model, "variable"):
        _from_pyagrum(model, builder, place)
    else:
        wanted, makers = ("a diagram", "pyAgrum") if builder.is_diagram else ("a network", "pgmpy or pyAgrum")
        hint = f"give a path, an example's name, or a model of {makers}"
        raise InputError("not-a-network", f"a value of type {type(model).__name__} is not {wanted}", place, hint)


def _from_pgmpy(model: Any, builder: NetworkBuilder, place: Place) -> None:
    by_node = {cpd.variable: cpd for cpd in model.cpds}
    for node in model.nodes():
        if node not in by_node:
            raise InputError("missing-table", f"{node} has no table", place)
        if not hasattr(by_node[node], "state_names"):
            raise unsupported(str(node), "a continuous or functional node", place)
        builder.declare(str(node), [str(state) for state in by_node[node].state_names[node]], place)
    for cpd in model.cpds:
        node, *given = cpd.variables
        variable, *parents = (builder.variable(str(member), place) for member in cpd.variables)
        if set(given) != set(model.predecessors(node)):
            raise InputError("parents-differ", f"the table of {node} and the graph give it different parents", place)
        values = np.asarray(cpd.values)
        for axis, (member, parent) in enumerate(zip(given, parents, strict=True), 1):
            states = [str(state) for state in cpd.state_names[member]]
            if sorted(states) != sorted(parent.values) or len(states) != values.shape[axis]:
                message = f"the tables of {node} and of {member} give {member} different states"
                raise InputError("unknown-value", message, place, "pass the same `state_names` to both")
            values = values.take([states.index(value) for value in parent.values], axis)
        builder.add_flat(variable, parents, _numerals(values), place, child_first=True)


def _from_pyagrum(model: Any, builder: NetworkBuilder, place: Place) -> None:
    nodes = sorted(model.nodes())
    for node in nodes:
        variable = model.variable(node)
        if hasattr(model, "isChanceNode") and not model.isChanceNode(node):
            kind = "decision" if model.isDecisionNode(node) else "utility"
            builder.require_diagram(variable.name(), kind, place)
            if kind == "decision":
                builder.declare_decision(variable.name(), list(variable.labels()), place)
            else:
                builder.declare_utility(variable.name(), place)
        else:
            builder.declare(variable.name(), list(variable.labels()), place)
    tables, utilities = [], []
    for node in nodes:
        name = model.variable(node).name()
        if builder.is_utility(name):
            utilities.append((name, model.utility(node)))
            continue
        if builder.variables[name] in builder.knows:
            known = [builder.variable(model.variable(parent).name(), place) for parent in sorted(model.parents(node))]
            builder.add_knowledge(builder.variables[name], known, place)
            continue
        table = model.cpt(node)
        # Its first variable is the child and changes fastest, and the array's axes run the other way.
        *parents, child = (builder.variable(table.variable(i).name(), place) for i in reversed(range(table.nbrDim())))
        width = table_shape(child, parents, place)[-1]
        # Not `toarray`, which gives uninitialised memory for noisy and aggregating nodes.
        tables.append((child, parents, np.array(table.tolist(), dtype=float).reshape(-1, width)))
    from_file = any(_shows_rounding(rows[_are_single(rows)]) for _, _, rows in tables)
    for child, parents, rows in tables:
        numerals = np.array(_numerals(rows), dtype=object).reshape(rows.shape)
        if from_file:  # Row by row, since a row that the user has set since is in double precision.
            single = _are_single(rows)
            numerals[np.broadcast_to(single[:, None], rows.shape)] = _numerals(rows[single].astype(np.float32))
        builder.add_flat(child, parents, numerals.ravel().tolist(), place)
    for name, table in utilities:
        parents = [builder.variable(table.variable(i).name(), place) for i in reversed(range(1, table.nbrDim()))]
        builder.add_utilities(name, parents, _numerals(np.array(table.tolist(), dtype=float)), place)


def _are_single(rows: Floats) -> NDArray[np.bool_]:
    """pyAgrum reads files in single precision, which turns 0.1 into 0.10000000149011612."""
    return np.asarray((rows == rows.clip(-1, 1).astype(np.float32)).all(axis=1))


def _shows_rounding(rows: Floats) -> bool:
    """Whether a sum is spoilt or a short decimal is just missed, which exact values such as 2^-12 never show."""
    short = rows.round(4)
    return bool((rows.sum(axis=1) != 1).any() or ((short != rows) & (short.astype(np.float32) == rows)).any())


def _numerals(values: Floats) -> list[str]:
    distinct, positions = np.unique(values.ravel(), return_inverse=True)
    return list(np.array(list(map(str, distinct)), dtype=object)[positions])
