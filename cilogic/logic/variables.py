"""Finite-domain variables, and compact sets of them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count
from threading import Lock
from typing import Any, TypeAlias
from weakref import WeakValueDictionary, ref

LETTER_VALUES = ("true", "false")
_TRUE_OF_PAIR = {frozenset(pair): pair[0] for pair in (("yes", "no"), ("true", "false"), ("1", "0"))}


@dataclass(frozen=True, slots=True, weakref_slot=True, eq=False, init=False)
class Variable:
    """A name with a finite domain. There is one object for each pair, so `is` compares them."""

    name: str
    values: tuple[str, ...]
    index: int  # its bit in a VariableSet. No two living variables share one
    event: Any  # None; or for a variable `[e]`, which only a table can have, the formula e that it stands for

    def __new__(cls, name: str, values: Iterable[str] = LETTER_VALUES, event: object = None) -> Variable:
        domain = LETTER_VALUES if event else tuple(values)
        with _lock:
            if (variable := _living.get((name, domain, event))) is None:
                if not domain or len(set(domain)) != len(domain):
                    raise ValueError(f"the values of {name} must be distinct, and at least one")
                variable = object.__new__(cls)
                index = heappop(_freed_indices) if _freed_indices else next(_new_indices)
                object.__setattr__(variable, "name", name)
                object.__setattr__(variable, "values", domain)
                object.__setattr__(variable, "index", index)
                object.__setattr__(variable, "event", event)
                _by_index[index] = ref(variable, lambda _: heappush(_freed_indices, index))
                _living[name, domain, event] = variable  # last, so that Ctrl-C leaves no half-made one to be found
            return variable

    def __reduce__(self) -> tuple[type[Variable], tuple[object, ...]]:
        return Variable, (self.name, self.values, self.event)

    def __repr__(self) -> str:
        return f"Variable({self.name!r})" if self.is_letter else f"Variable({self.name!r}, {self.values!r})"

    @property
    def is_letter(self) -> bool:
        return self.values == LETTER_VALUES

    @property
    def true_value(self) -> int | None:
        """The position of the value that the bare name stands for, if it can be used as a letter."""
        folded = [value.casefold() for value in self.values]
        true = _TRUE_OF_PAIR.get(frozenset(folded)) if len(folded) == 2 else None
        return None if true is None else folded.index(true)


# A variable is forgotten once nothing refers to it, and its index then serves another.
_lock = Lock()
_living: WeakValueDictionary[tuple[str, tuple[str, ...], object], Variable] = WeakValueDictionary()
_by_index: dict[int, ref[Variable]] = {}
_freed_indices: list[int] = []
_new_indices = count()


class VariableSet:
    """An immutable set of variables, with one bit for each. Build one with `set_of`, and list it with `members`.

    A chain of n nodes has n Markov axioms of up to n variables each, which is too much for frozensets.
    """

    __slots__ = ("_held", "_mask")

    def __init__(self, mask: int, held: object) -> None:
        self._mask = mask
        self._held = held  # refers to every member, so that none is forgotten and no bit changes its meaning

    @property
    def mask(self) -> int:
        return self._mask

    def __contains__(self, variable: Variable) -> bool:
        return self._mask >> variable.index & 1 == 1

    def __iter__(self) -> Iterator[Variable]:
        """In no particular order."""
        return iter(variables_at(self._mask))

    def __len__(self) -> int:
        return self._mask.bit_count()

    def __bool__(self) -> bool:
        return self._mask != 0

    def __eq__(self, other: object) -> bool:
        return type(other) is VariableSet and self._mask == other._mask

    def __hash__(self) -> int:  # an int's own hash repeats every 61 bits
        return hash((self._mask, self._mask.bit_length()))

    def __le__(self, other: VariableSet) -> bool:
        return self._mask & other._mask == self._mask

    def __lt__(self, other: VariableSet) -> bool:
        return self <= other and self != other

    # A set that does not change is returned itself, since proofs keep their sets and the collector visits each.

    def __or__(self, other: VariableSet) -> VariableSet:
        mask = self._mask | other._mask
        if mask == self._mask or mask == other._mask:
            return self if mask == self._mask else other
        return VariableSet(mask, (self._held, other._held))

    def __and__(self, other: VariableSet) -> VariableSet:
        mask = self._mask & other._mask
        return self if mask == self._mask else VariableSet(mask, self._held) if mask else EMPTY

    def __sub__(self, other: VariableSet) -> VariableSet:
        mask = self._mask ^ self._mask & other._mask
        return self if mask == self._mask else VariableSet(mask, self._held) if mask else EMPTY

    def __reduce__(self) -> tuple[object, tuple[list[Variable]]]:
        return set_of, (members(self),)

    def __repr__(self) -> str:
        return f"set_of({members(self)})"


# The position of each variable's value in its domain.
Assignment: TypeAlias = Mapping[Variable, int]


def set_of(variables: Iterable[Variable]) -> VariableSet:
    held, mask = tuple(variables), 0
    for variable in held:
        mask |= 1 << variable.index
    return VariableSet(mask, held)


EMPTY = set_of(())


def union(sets: Iterable[VariableSet]) -> VariableSet:
    found = EMPTY
    for part in sets:
        found |= part
    return found


def variables_at(mask: int) -> list[Variable]:
    """The variables whose bits these are. Something must still refer to each."""
    found = []
    while mask:
        index = mask.bit_length() - 1
        if (variable := _by_index[index]()) is None:
            raise ValueError("a bit has outlived its variable")
        found.append(variable)
        mask ^= 1 << index
    return found


def members(variables: VariableSet) -> list[Variable]:
    """The variables of a set, in an order that depends on their names and domains alone."""
    found = variables_at(variables.mask)
    return sorted(found, key=_natural_order) if len(found) > 1 else found


def _natural_order(variable: Variable) -> tuple[str, int, str, tuple[str, ...]]:
    name = variable.name
    return name.rstrip("0123456789"), len(name), name, variable.values
