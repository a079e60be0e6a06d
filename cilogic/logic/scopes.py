"""The statement of a table line."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import product

from cilogic.logic.frozen import Frozen
from cilogic.logic.variables import Assignment, Variable, VariableSet, members, set_of


@dataclass(frozen=True, slots=True)
class Scope:
    """The family of likelihoods `P(x | g)`, for every `event`-atom x and `given`-atom g that agree with `fixed`.

    `fixed` may mention other variables too, so that all the lines of a proof can share one `Frozen`.
    """

    event: VariableSet
    given: VariableSet
    fixed: Assignment
    is_factor: bool = False  # `f(E | G)`, a stage of variable elimination. It states no likelihood

    def __post_init__(self) -> None:
        if type(self.fixed) is not Frozen:  # or a later change to it would change what a checked table says
            object.__setattr__(self, "fixed", Frozen(self.fixed))

    @property
    def variables(self) -> VariableSet:
        return self.event | self.given

    @property
    def has_events(self) -> bool:
        """Whether one of its variables stands for an event."""
        return any(variable.event for variable in self.variables)

    def assignments(self) -> Iterator[dict[Variable, int]]:
        """One assignment to all the variables for each member of the family."""
        variables = members(self.event) + members(self.given)
        choices = [
            (self.fixed[variable],) if variable in self.fixed else range(len(variable.values)) for variable in variables
        ]
        return (dict(zip(variables, values, strict=True)) for values in product(*choices))


def scope_of(event: Iterable[Variable], given: Iterable[Variable], fixed: Assignment) -> Scope:
    return Scope(set_of(event), set_of(given), fixed)
