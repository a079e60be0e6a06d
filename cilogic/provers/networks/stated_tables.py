"""Formulas such as `P(Wet | Rain) >= 0.7`, read as the entries of a network's tables."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from cilogic.elaborate.premises import stated
from cilogic.logic import algebra
from cilogic.logic.assignments import count_assignments, value_tuples
from cilogic.logic.formulas import DEFAULT_AGENT, WEAK, Formula, Likelihood, Relation, Term
from cilogic.logic.readings import conditional, values_of
from cilogic.logic.variables import Assignment, Variable, members, set_of

ParentValues: TypeAlias = tuple[int, ...]  # the name of a row: the position of each parent's value


class Entry(NamedTuple):
    """`P(variable = its value at this position | given)  relation  bound`."""

    formula: Formula  # as it was written
    likelihood: Likelihood
    variable: Variable
    value: int
    given: Assignment
    relation: Relation  # never `!=`
    bound: Term  # a polynomial in the parameters
    number: Fraction | None  # the bound, if it has no parameter

    def limits(self, upper: bool) -> bool:
        """Whether it gives an upper end, or a lower one. An equation gives both."""
        return self.relation not in ((">", ">=") if upper else ("<", "<="))


def read_entry(formula: Formula) -> Entry | None:
    claim = conditional(formula)
    if claim is None or claim.relation == "!=" or claim.likelihood.agent != DEFAULT_AGENT:
        return None
    likelihood, relation, bound = claim
    event, given, ratio = values_of(likelihood.event), values_of(likelihood.given), algebra.ratio(bound)
    if not event or len(event) > 1 or given is None or len(dict(given)) != len(given) or ratio.divisors:
        return None
    number = None if ratio.numerator.keys() - {algebra.UNIT} else Fraction(ratio.numerator.get(algebra.UNIT, 0))
    return Entry(formula, likelihood, *event[0], dict(given), relation, bound, number)


@dataclass(frozen=True, slots=True, eq=False)
class Family:
    """A variable with its parents, and what is stated of each row. A row that is missing is unconstrained."""

    variable: Variable
    parents: tuple[Variable, ...] = ()
    bounds: dict[ParentValues, list[Entry]] = field(default_factory=dict)

    def row_of(self, entry: Entry) -> ParentValues:
        return tuple([entry.given[parent] for parent in self.parents])

    def add(self, entry: Entry) -> None:
        self.bounds.setdefault(self.row_of(entry), []).append(entry)

    def rows(self) -> Iterator[ParentValues]:
        return value_tuples(self.parents)

    @property
    def fullness(self) -> Fraction:
        """The share of its rows that are stated."""
        return Fraction(len(self.bounds), count_assignments(self.parents))

    def intervals(self, row: ParentValues) -> list[tuple[Fraction, Fraction]]:
        """The stated ends for each value, within [0, 1]. An open interval counts as the closed one."""
        lower, upper = ([Fraction(end)] * len(self.variable.values) for end in (0, 1))
        for entry in self.bounds.get(row, ()):
            if entry.number is not None and entry.limits(upper=False):
                lower[entry.value] = max(lower[entry.value], entry.number)
            if entry.number is not None and entry.limits(upper=True):
                upper[entry.value] = min(upper[entry.value], entry.number)
        return list(zip(lower, upper, strict=True))

    def reachable(self, row: ParentValues) -> list[tuple[Fraction, Fraction]]:
        """The same ends, given that the row sums to 1. If no distribution fits, some lower end is above its upper."""
        ends = self.intervals(row)
        least, most = (sum(side) for side in zip(*ends, strict=True))
        return [(max(lower, 1 - (most - upper)), min(upper, 1 - (least - lower))) for lower, upper in ends]

    def numbers(self) -> list[Fraction] | None:
        """The rows laid end to end, if the table is sharp: each row allows exactly one distribution."""
        numbers: list[Fraction] = []
        for row in self.rows():
            ends = self.reachable(row)
            if row not in self.bounds or any(lower != upper for lower, upper in ends):
                return None
            numbers += [lower for lower, _ in ends]
        return numbers


@lru_cache(maxsize=2)  # each prover that takes a turn at a question asks for these
def stated_tables(premises: tuple[Formula, ...], parametric: bool = False) -> dict[Variable, list[Family]]:
    """For each variable that the premises bound by numbers, one table for each set of conditions. Never change it."""
    tables: dict[Variable, dict[frozenset[Variable], Family]] = defaultdict(dict)
    for entry in map(read_entry, stated(premises)):
        if entry is None or (entry.number is None and not parametric) or entry.variable in entry.given:
            continue
        if entry.relation not in WEAK and entry.likelihood.given is None and not entry.number:
            continue  # `P(b) > 0` only says that a condition is possible
        own, parents = tables[entry.variable], frozenset(entry.given)
        if parents not in own:
            own[parents] = Family(entry.variable, tuple(members(set_of(parents))))
        own[parents].add(entry)
    return {variable: list(own.values()) for variable, own in tables.items()}
