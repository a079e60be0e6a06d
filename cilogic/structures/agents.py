"""What an agent believes at each state. States with the same distribution share one *row* of weights."""

from __future__ import annotations

from abc import ABC, abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from cilogic.structures.integers import Array, Limbs, Whole, type_for

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SCIPY_PAYS_FROM = 500_000  # edges; importing it takes as long as NumPy needs for some millions


class Agent(ABC):
    """Weights are whole numbers that are not negative. A probability is a weight over its row's total."""

    rows: int
    size: int  # the number of states
    weights: Array
    row_index: Array | None  # each state's row; None if there is one row for all, or one for each

    def row_of(self, state: int) -> int:
        if self.row_index is None:
            return state if self.rows > 1 else 0
        return int(self.row_index[state])

    def row_of_each(self) -> Array:
        return np.broadcast_to(self.spread(np.arange(self.rows)), self.size)

    def considered_from(self, states: Array) -> Array:
        """For each state, whether it has positive weight at one of the states where `states` is true."""
        asked = np.bincount(self.row_of_each()[states], minlength=self.rows) > 0
        rows, targets = self.entries()
        return np.bincount(targets[asked[rows] & (self.weights != 0)], minlength=self.size) > 0

    def spread(self, by_row: Whole) -> Whole:
        """One entry for each state, from one for each row. A single value stays as it is."""
        return by_row[self.row_index] if isinstance(by_row, np.ndarray) and self.row_index is not None else by_row

    @cached_property
    def totals(self) -> Whole:
        """The weight of each row: one number, if they all weigh the same."""
        totals = self.mass(np.ones(self.size, dtype=bool))
        return totals.item(0) if isinstance(totals, np.ndarray) and (totals == totals[0]).all() else totals

    @abstractmethod
    def mass(self, event: Array) -> Whole:
        """For each row, the weight of the states where `event` is true."""

    @abstractmethod
    def entries(self) -> tuple[Array, Array]:
        """The row and the state that each weight belongs to."""

    @abstractmethod
    def as_beliefs(self) -> Beliefs:
        """The same agent in a general structure (Definition 3.2)."""


class Knowledge(Agent):
    """A partition of the states into classes, and a weight for each state (Definition 3.1)."""

    def __init__(self, weights: Array, classes: Array | None = None) -> None:
        """`classes` numbers each state's class from 0, with no gaps. None puts them all in one."""
        self.weights, self.size = weights, len(weights)
        self.rows = 1 if classes is None else int(classes.max()) + 1
        self.row_index = classes if self.rows > 1 else None

    @cached_property
    def class_sizes(self) -> Array:
        return np.array([self.size]) if self.row_index is None else np.bincount(self.row_index)

    @cached_property
    def _limbs(self) -> Limbs:
        return Limbs(self.weights, int(self.class_sizes.max()))

    def mass(self, event: Array) -> Whole:
        if self.row_index is None:
            states = np.flatnonzero(event)
            return self._limbs.join([part.take(states).sum(keepdims=True).item() for part in self._limbs.parts])
        sums = [np.zeros(self.rows, dtype=part.dtype) for part in self._limbs.parts]
        for by_class, part in zip(sums, self._limbs.parts, strict=True):
            np.add.at(by_class, self.row_index, part * event)
        return self._limbs.join(sums)

    def entries(self) -> tuple[Array, Array]:
        return np.zeros(self.size, dtype=np.intp) if self.row_index is None else self.row_index, np.arange(self.size)

    def as_beliefs(self) -> Beliefs:
        return self._beliefs

    @cached_property
    def _beliefs(self) -> Beliefs:
        classes, _ = self.entries()
        states = np.argsort(classes.astype(type_for(self.rows)), kind="stable")
        starts = np.concatenate([[0], np.cumsum(self.class_sizes)])
        return Beliefs(self.size, starts, states, self.weights[states], classes)


class Beliefs(Agent):
    """Any distribution for each state (Definition 2.1), as compressed sparse rows. No row is empty."""

    def __init__(self, size: int, starts: Array, targets: Array, weights: Array, rows: Array | None = None) -> None:
        """Row r puts `weights[starts[r]:starts[r + 1]]` on the same slice of `targets`."""
        self.size, self.starts, self.targets, self.weights = size, starts, targets, weights
        self.rows, self.row_index = len(starts) - 1, rows

    def row(self, row: int) -> tuple[Array, Array]:
        """The states of a row, and their weights."""
        span = slice(self.starts[row], self.starts[row + 1])
        return self.targets[span], self.weights[span]

    @cached_property
    def _limbs(self) -> Limbs:
        return Limbs(self.weights, int(np.diff(self.starts).max()))

    @cached_property
    def _matrices(self) -> list[csr_array] | None:
        parts = self._limbs.parts
        if len(self.targets) < _SCIPY_PAYS_FROM or parts[0].dtype == object:
            return None
        from scipy.sparse import csr_array

        index = np.promote_types(type_for(max(self.size, len(self.targets))), np.int32)
        targets, starts = self.targets.astype(index, copy=False), self.starts.astype(index, copy=False)
        return [csr_array((part, targets, starts), shape=(self.rows, self.size)) for part in parts]

    def mass(self, event: Array) -> Whole:
        if self._matrices is not None:
            return self._limbs.join([matrix @ event.astype(matrix.dtype) for matrix in self._matrices])
        reached = event[self.targets]
        parts = self._limbs.parts
        return self._limbs.join([np.add.reduceat(part * reached, self.starts[:-1], dtype=part.dtype) for part in parts])

    def entries(self) -> tuple[Array, Array]:
        return np.repeat(np.arange(self.rows), np.diff(self.starts)), self.targets

    def as_beliefs(self) -> Beliefs:
        return self
