"""Theorem 2: the value of any conditional likelihood, and that its condition is possible.

`P(a | b) = P(a & b)/P(b)`, and the probability of an event is the sum over disjoint atoms, each an entry of a table.
So `P(A or B | C)` is `P(C & A) + P(C & ~A & B)` over `P(C)`, all read from the one table of `P(A, B, C=true)`.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from math import prod
from typing import NamedTuple

from cilogic.elaborate.partitions import partition
from cilogic.elaborate.tactics import Tactics
from cilogic.logic import algebra
from cilogic.logic.formulas import (
    ONE,
    TRUE,
    ZERO,
    And,
    Comparison,
    Formula,
    Likelihood,
    Number,
    Term,
    atom,
    negative,
    quotient,
)
from cilogic.logic.frozen import Frozen
from cilogic.logic.readings import values_of
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import variables_of
from cilogic.logic.variables import EMPTY, Assignment, Variable, set_of
from cilogic.provers.networks.contraction import Advance, SharedTables
from cilogic.provers.networks.planning import joint_table
from cilogic.provers.networks.separation import network_of
from cilogic.solvers.events import cubes, forced_values

# One table with all the open variables costs about as much as this many entries for each separate derivation.
_ENTRIES_PER_CASE = 8


class DerivedValue(NamedTuple):
    value: Term | None  # a Number unless the network has parameters; None if the condition has probability 0
    line: int  # `term = value`, or `P(condition) = 0`
    possible: int | None  # `P(condition) > 0`, or with parameters, its value; None with no condition or no value


def likelihoods(
    tactics: Tactics, groups: Sequence[Sequence[Likelihood]], advance: Advance | None = None
) -> list[DerivedValue]:
    """Terms with one condition. Those of a group are read from one table, and groups share what they can.

    `advance` is told what fraction of the work each step was. If the condition is impossible there is one answer.
    """
    prover = _UnderCondition(tactics, groups[0][0].given, shares=len(groups) > 1)
    answers = []
    for group in groups:
        prover.open([term.event for term in group], lambda part: advance(part / len(groups)) if advance else None)
        for term in group:
            answers.append(prover.answer(term))
            if answers[-1].value is None:
                return answers[-1:]
    return answers


class _UnderCondition:
    def __init__(self, tactics: Tactics, given: Formula | None, shares: bool) -> None:
        self.tactics, self.given = tactics, given
        self.network = network_of(tactics.context)
        self.evidence = Frozen({} if given is None else forced_values(given))
        self.shared: SharedTables | None = {} if shares else None
        self.cubes: Mapping[Formula, Sequence[Assignment]] = {}  # disjoint atoms that make up each event
        self.table: int | None = None  # of all the open variables and the evidence, if that is small
        self.sums: dict[frozenset[Variable], int] = {}
        self.condition: tuple[int, int] | None = None  # the lines of its value, and that it is possible
        self.advance: Advance = lambda part: None

    def open(self, events: list[Formula], advance: Advance) -> None:
        """Get ready for the terms with these events."""
        if self.given is not None:
            events = [And(event, self.given) for event in events]
            if self.condition is None:
                events.append(self.given)
        mentioned = variables_of(*events)
        network_of(self.tactics.context, mentioned)
        free = [variable for variable in mentioned if variable not in self.evidence]
        self.cubes = {event: cubes(event) for event in events}
        cases = sum(map(len, self.cubes.values()))
        self.table, self.sums = None, {}
        self.advance = lambda part: advance(part / cases)
        small = len(free) < 2 or prod(len(variable.values) for variable in free) <= _ENTRIES_PER_CASE * cases
        if small and mentioned and cases:
            self.table = joint_table(self.tactics, self.network, self.evidence, free, self.shared, advance)

    def answer(self, term: Likelihood) -> DerivedValue:
        tactics = self.tactics
        if self.given is None:
            line = self._mass(term.event)
            return DerivedValue(tactics.comparison(line).right, line, None)
        if self.condition is None:
            line = self._mass(self.given)
            if (mass := tactics.comparison(line).right) == ZERO:
                return DerivedValue(None, line, None)
            positive = Comparison(Likelihood(self.given), ">", ZERO)
            self.condition = (line, tactics.add_up(positive, [(1, line)]) if isinstance(mass, Number) else line)
        joint, (condition, possible) = self._mass(And(term.event, self.given)), self.condition
        top, bottom = _lowest_terms(tactics.comparison(joint).right, tactics.comparison(condition).right)
        value = top if bottom == ONE else quotient(top, bottom)
        line = tactics.add_up(Comparison(term, "=", value), [(bottom, joint), (negative(top), condition)])
        return DerivedValue(value, line, possible)

    def _mass(self, event: Formula) -> int:
        """The line `P(event) = c`."""
        tactics, atoms = self.tactics, self.cubes[event]
        if not atoms:
            return tactics.impossible(event)
        if event == TRUE or (atoms[0] and values_of(event) is not None):
            return self._entry(atoms[0], event)
        parts = list(map(atom, atoms))
        entries = list(map(self._entry, atoms, parts))
        mass = algebra.add(*[algebra.ratio(tactics.comparison(line).right).numerator for line in entries])
        lines = partition(tactics, event, parts) + [(1, line) for line in entries]
        return tactics.add_up(Comparison(Likelihood(event), "=", algebra.term_of(mass)), lines)

    def _entry(self, values: Assignment, event: Formula) -> int:
        """The line `P(event) = c`, for an event that gives exactly these values."""
        tactics = self.tactics
        if not values:
            return tactics.certain()
        if self.table is None:
            line = joint_table(tactics, self.network, values, (), None, self.advance)
        elif len(values) == len(tactics.scope(self.table).event):
            line = self.table
        else:
            if (kept := frozenset(values)) not in self.sums:
                self.sums[kept] = tactics.add(Scope(set_of(kept), EMPTY, self.evidence), "sum", self.table)
            line = self.sums[kept]
        return tactics.add(Comparison(Likelihood(event), "=", tactics.table(line).entry(values)), "entry", line)


def _lowest_terms(top: Term, bottom: Term) -> tuple[Term, Term]:
    """The same ratio, whose bottom is 1 unless it has a parameter."""
    if isinstance(top, Number) and isinstance(bottom, Number):
        return Number(top.value / bottom.value), ONE
    from cilogic.provers.networks.symbolic import cancel

    return cancel(top, bottom)
