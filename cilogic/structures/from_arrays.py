"""Structures from NumPy and SciPy arrays. Everything is checked and copied, so a structure that exists is valid."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from cilogic.errors import InputError
from cilogic.logic.variables import Variable
from cilogic.structures.agents import Agent, Beliefs
from cilogic.structures.integers import Array, group_sums, grouped, narrowed, row_starts
from cilogic.structures.names import Key, by_name, checked_name, value_name
from cilogic.structures.structure import Structure
from cilogic.structures.weights import Names, beliefs_agent, knowledge_agent


def kripke(
    weights: Mapping[Key, object],
    letters: Mapping[str, object] | None = None,
    variables: Mapping[Any, object] | None = None,
    names: Names = None,
) -> Structure:
    """A probabilistic Kripke structure.

    `weights` has a square matrix for each agent, dense or sparse, of whole numbers or Fractions. Each row is
    divided by its sum. `letters` has a bool for each state, and `variables` a value for each state.
    """
    matrices = {name: _matrix(name, matrix) for name, matrix in _agents(weights, "weights").items()}
    size = next(iter(matrices.values())).shape[0]
    names = _state_names(names, size)
    agents = {name: _from_matrix(name, matrix, size, names) for name, matrix in matrices.items()}
    return Structure(size, _columns(letters, variables, size), agents, names)


def knowledge(
    classes: Mapping[Key, object],
    letters: Mapping[str, object] | None = None,
    variables: Mapping[Any, object] | None = None,
    names: Names = None,
    weights: object = None,
) -> Structure:
    """A probabilistic knowledge structure.

    `classes` has, for each agent, a label for each state: it cannot tell apart states with the same label.
    `weights` is a common prior, or a mapping with one for each agent. States weigh the same by default.
    """
    labels = _agents(classes, "classes")
    size = len(_labels(next(iter(labels.values())), "the classes"))
    names = _state_names(names, size)
    priors = by_name(weights, "weights") if isinstance(weights, Mapping) else dict.fromkeys(labels, weights)
    if stray := priors.keys() - labels.keys():
        raise InputError("unknown-agent", f"agent `{min(stray)}` has weights, but no classes")
    agents: dict[str, Agent] = {}
    for name, given in labels.items():
        prior = np.ones(size, dtype=np.int8) if priors.get(name) is None else priors[name]
        prior = _per_state(prior, size, f"the weights of agent `{name}`", exact=True)
        _, numbers = _distinct(given, size, f"the classes of agent `{name}`")
        agents[name] = knowledge_agent(name, numbers, prior, names)
    return Structure(size, _columns(letters, variables, size), agents, names)


def _columns(
    letters: Mapping[str, object] | None, variables: Mapping[Any, object] | None, size: int
) -> dict[Variable, Array]:
    """A key of `variables` is a name, whose domain is the values that occur, or a Variable."""
    columns: dict[Variable, Array] = {}
    for name, given in by_name(letters, "letters").items():
        truth = _per_state(given, size, f"the letter `{name}`")
        if truth.dtype == object and all(isinstance(each, bool | np.bool_) for each in truth):
            truth = truth.astype(bool)
        if truth.dtype != bool and (truth.dtype.kind not in "iu" or not np.isin(truth, (0, 1)).all()):
            raise InputError("bad-structure", f"the letter `{name}` needs a bool for each state")
        columns[Variable(checked_name(name))] = (truth == 0).view(np.int8)
    named = by_name(variables, "variables")
    declared = {key.name: key for key in variables or {} if isinstance(key, Variable)}
    for name, given in named.items():
        if Variable(checked_name(name)) in columns:
            raise InputError("bad-structure", f"`{name}` is both a letter and a variable")
        occurring, numbers = _distinct(given, size, f"the variable `{name}`")
        values = [value_name(value) for value in occurring]
        variable = declared.get(name) or Variable(name, dict.fromkeys(values))
        positions = {value: position for position, value in enumerate(variable.values)}
        if outside := set(values) - positions.keys():
            raise InputError("unknown-value", f"`{name}` has no value `{min(outside)}`")
        columns[variable] = narrowed(np.array([positions[value] for value in values]))[numbers]
    return columns


def _agents(given: Mapping[Key, object], what: str) -> dict[str, object]:
    if not (agents := by_name(given, what)):
        raise InputError("bad-structure", "a structure needs at least one agent")
    return agents


def _array(given: object, subject: str, exact: bool = False) -> Array:
    if hasattr(given, "mask") and np.ma.is_masked(given):
        raise InputError("missing-value", f"some entries are masked in {subject}", hint="use `.filled(...)`")
    # Left to itself, NumPy would round a list of large whole numbers to floats.
    try:
        array = np.asarray(given, dtype=object if exact and not hasattr(given, "dtype") else None)
    except ValueError:
        array = np.asarray(None)
    if array.ndim == 0 or (exact and array.dtype.kind in "mM"):
        raise InputError("bad-structure", f"expected a rectangular array for {subject}")
    return array


def _per_state(given: object, size: int, subject: str, exact: bool = False) -> Array:
    array = _array(given, subject, exact)
    if array.shape != (size,):
        message = f"expected one entry for each of {size:,} states in {subject}, found the shape {array.shape}"
        raise InputError("bad-structure", message)
    return array


def _labels(given: object, subject: str) -> Array:
    """NumPy would make rows of tuples, and make 1 equal "1" and large whole numbers equal each other."""
    if isinstance(given, list | tuple) and (kinds := set(map(type, given))) not in ({str}, {bool}):
        small = kinds == {int} and max(map(abs, given)) < 2**63
        return np.fromiter(given, dtype=np.int64 if small else object)
    return _array(given, subject)


def _distinct(given: object, size: int, subject: str) -> tuple[Sequence[object], Array]:
    """The labels that occur, and the position among them of each state's."""
    labels = _per_state(_labels(given, subject), size, subject)
    if labels.dtype.kind in "fO" and any(label != label for label in labels.tolist() if isinstance(label, float)):
        raise InputError("missing-value", f"a state has NaN in {subject}")
    if labels.dtype == object:
        positions: dict[object, int] = {}
        try:
            numbers = np.array([positions.setdefault(label, len(positions)) for label in labels.tolist()])
        except TypeError:
            raise InputError("bad-structure", f"expected a number, a text or a tuple of them in {subject}") from None
        return list(positions), numbers
    if labels.dtype.kind == "i" and labels.min() >= 0 and labels.max() <= 2 * len(labels):  # no need to sort
        occurs = np.bincount(labels) > 0
        return np.flatnonzero(occurs).tolist(), (np.cumsum(occurs) - 1)[labels]
    distinct, numbers = np.unique(labels, return_inverse=True)
    return distinct.tolist(), numbers


def _matrix(name: str, given: object) -> Any:
    return given if hasattr(given, "tocsr") else _array(given, f"the weights of agent `{name}`", exact=True)


def _from_matrix(name: str, matrix: Any, size: int, names: Names) -> Beliefs:
    if matrix.shape != (size, size):
        message = f"the weights of agent `{name}` have the shape {matrix.shape}, not {(size, size)}"
        raise InputError("bad-structure", message)
    if isinstance(matrix, np.ndarray):
        states, targets = np.nonzero(matrix != 0)
        return beliefs_agent(name, row_starts(states, size), targets, matrix[states, targets], names)
    if matrix.format == "csr":
        starts = matrix.indptr.copy()
        targets, weights = matrix.indices[: starts[-1]].copy(), matrix.data[: starts[-1]]
    else:
        listed = matrix.tocoo()  # going straight to rows would add up repeated entries in too narrow a type
        order, starts = grouped(listed.row, size)
        targets, weights = listed.col[order], listed.data[order]
    broken = (np.diff(starts) < 0).any() or starts[0] != 0 or starts[-1] != len(targets)
    if broken or targets.min(initial=0) < 0 or targets.max(initial=0) >= size:
        raise InputError("bad-structure", f"the sparse matrix of agent `{name}` points outside its {size:,} states")
    if weights.dtype == bool or (weights.dtype.kind == "i" and weights.min(initial=0) < 0):
        starts, targets, weights = _merged(starts, targets, weights)
    return beliefs_agent(name, starts, targets, weights, names)


def _merged(starts: Array, targets: Array, weights: Array) -> tuple[Array, Array, Array]:
    """Repeated entries as SciPy reads them: bools are joined by `or`, and a negative part may cancel."""
    size = len(starts) - 1
    cells = np.repeat(np.arange(size, dtype=np.int64), np.diff(starts)) * size + targets
    if (np.diff(cells) > 0).all():
        return starts, targets, weights
    cells, groups = np.unique(cells, return_inverse=True)
    sums = group_sums(weights, groups, len(cells))
    return row_starts(cells // size, size), cells % size, sums > 0 if weights.dtype == bool else sums


def _state_names(names: Names, size: int) -> Names:
    if size == 0:
        raise InputError("bad-structure", "a structure needs at least one state")
    if names is None:
        return None
    listed = [checked_name(str(name)) for name in names] if isinstance(names, Iterable) else []
    if len(listed) != size or len(set(listed)) != size:
        raise InputError("bad-structure", f"expected a different name for each of the {size:,} states")
    return listed
