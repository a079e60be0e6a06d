"""Theorem 2: the value of any conditional likelihood, and that its condition is possible.

`P(a | b) = P(a & b)/P(b)`, and the probability of an event is the sum over disjoint atoms, each an entry of a table.
So `P(A or B | C)` is `P(C & A) + P(C & ~A & B)` over `P(C)`, all read from the one table of `P(A, B, C=true)`.
Where those atoms would be many, each conjunct is a variable of the tables, and the event is one entry: see `circuits`.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple

from cilogic.elaborate.partitions import added_up
from cilogic.elaborate.tactics import Tactics
from cilogic.errors import LimitError
from cilogic.logic.assignments import count_assignments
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
from cilogic.provers.networks.circuits import as_atom, cost_in_cases
from cilogic.provers.networks.contraction import CLASS_SIZED, Advance, SharedTables
from cilogic.provers.networks.planning import Work, joint_table, joint_tables
from cilogic.provers.networks.separation import network_of
from cilogic.solvers.events import MAX_CASES, cubes, forced_values

# One table with all the open variables costs about as much as this many entries for each separate derivation.
_ENTRIES_PER_CASE = 8
_FEW_GROUPS, _FEW_TERMS = 10, 32
_FEW_CASES, _EXPANDABLE_CASES = 64, 2000


class DerivedValue(NamedTuple):
    value: Term | None  # a Number unless the network has parameters; None if the condition has probability 0
    line: int  # `term = value`, or `P(condition) = 0`
    possible: int | None  # `P(condition) > 0`, or with parameters, its value; None with no condition or no value


def likelihoods(
    tactics: Tactics, groups: Sequence[Sequence[Likelihood]], advance: Advance | None = None
) -> list[DerivedValue]:
    """The exact values of terms with one condition."""
    return UnderCondition(tactics, groups[0][0].given, Work(advance) if advance else Work()).answers(groups)


class UnderCondition:
    def __init__(self, tactics: Tactics, given: Formula | None, work: Work) -> None:
        self.tactics, self.given, self.work = tactics, given, work
        self.network = network_of(tactics.context)
        self.evidence = Frozen({} if given is None else forced_values(given))
        self.possible: int | None = None  # the line that says so of the condition
        self.cubes: dict[Formula, Sequence[Assignment]] = {}  # disjoint atoms that make up each event
        self.has_circuits = False  # whether each event is one atom, of variables that may stand for its conjuncts
        self._shared: SharedTables | None = None
        self._table: int | None = None  # of all the open variables and the evidence, if that is small
        self._sums: dict[frozenset[Variable], int] = {}
        self._case_work = work  # for an atom that needs a derivation of its own
        self._condition: int | None = None  # the line of its value

    def answers(self, groups: Sequence[Sequence[Likelihood]]) -> list[DerivedValue]:
        """The terms of a group are read from one table, and groups share what they can.

        If the condition is impossible there is one answer.
        """
        self._shared = {} if len(groups) > 1 else None
        self.has_circuits = self._needs_circuits(groups)
        if self.has_circuits and self.given is not None:
            self.evidence = Frozen(as_atom(self.given) or {})
        if self.reads_directly(groups) and (atoms := self._open_atoms(groups)):
            return self._read_all(groups, atoms)
        answers = []
        for group in groups:
            self._open([term.event for term in group], self.work.shared_among(len(groups)))
            for term in group:
                answers.append(self.answer(term))
                if answers[-1].value is None:
                    return answers[-1:]
        return answers

    def _needs_circuits(self, groups: Sequence[Sequence[Likelihood]]) -> bool:
        """A few cases are easier to follow, but each group would need tables of its own for them."""
        events = [term.event for group in groups for term in group if values_of(term.event) is None]
        if self.given is not None and (events or values_of(self.given) is None):
            events = [self.given, *[And(event, self.given) for event in events]]
        few = _EXPANDABLE_CASES if self.work.is_stepwise else _FEW_CASES if len(groups) <= _FEW_GROUPS else 0
        for event in events:
            if not self._splits(event, few):
                network = network_of(self.tactics.context, variables_of(event))
                if not self._splits(event, min(MAX_CASES, cost_in_cases(network, event) // len(groups))):
                    return True
        return False

    def _splits(self, event: Formula, most_cases: int) -> bool:
        try:
            self.cubes[event] = cubes(event, most_cases=most_cases)
        except LimitError:
            return False
        return True

    # An atom given an atom is an entry of one table divided by another.

    def reads_directly(self, groups: Sequence[Sequence[Likelihood]]) -> bool:
        """A few values of a small network are easier to follow, and to expand, without that."""
        is_many = len(groups) > _FEW_GROUPS or len(groups[0]) > _FEW_TERMS
        is_large = len(self.network.nodes) > CLASS_SIZED and not self.work.is_stepwise
        return (is_many or is_large) and not self.network.parameters

    def _open_atoms(self, groups: Sequence[Sequence[Likelihood]]) -> list[list[Assignment]] | None:
        """What each event assigns, if the events of each group are atoms over the same few unobserved nodes."""
        evidence, observed = self.evidence, values_of(self.given, self.evidence)
        if observed is None or len(observed) != len(evidence) or (self.given is not None and not evidence):
            return None
        found: list[list[Assignment]] = []
        for group in groups:
            found.append([])
            for term in group:
                values = dict(pairs := values_of(term.event) or ())
                found[-1].append(values)
                if not values or len(values) != len(pairs) or values.keys() != found[-1][0].keys():
                    return None
            if any(variable in evidence for variable in values) or not _is_worth_one_table(values, len(group)):
                return None
        asked = [variable for atoms in found for variable in atoms[0]]
        network_of(self.tactics.context, [*variables_of(self.given or TRUE), *asked])
        return found

    def _read_all(self, groups: Sequence[Sequence[Likelihood]], atoms: list[list[Assignment]]) -> list[DerivedValue]:
        tactics, evidence, observed = self.tactics, self.evidence, set_of(self.evidence)
        joints = joint_tables(tactics, self.network, evidence, [list(each[0]) for each in atoms], self.work)
        answers, total = [], None
        for group, assignments, table in zip(groups, atoms, joints, strict=True):
            if self.given is not None:
                if total is None:
                    total = tactics.add(Scope(observed, EMPTY, evidence), "sum", table)
                    if (impossible := self.settle(total, self.given)) is not None:
                        return [DerivedValue(None, impossible, None)]
                table = tactics.add(Scope(set_of(assignments[0]), observed, evidence), "divide", table, total)
            for term, values in zip(group, assignments, strict=True):
                answers.append(self.read(term, table, values))
                self.work.advance(0)
        return answers

    def settle(self, table: int, given: Formula) -> int | None:
        """Show from the evidence's own table that it is possible, or return the line that it is not."""
        return self._settle(given, self.tactics.entry(Likelihood(given), table, self.evidence))

    def _settle(self, given: Formula, line: int) -> int | None:
        if (mass := self.tactics.comparison(line).right) == ZERO:
            return line
        positive = Comparison(Likelihood(given), ">", ZERO)
        self.possible = self.tactics.add_up(positive, [(1, line)]) if isinstance(mass, Number) else line
        return None

    def read(self, term: Likelihood, table: int, values: Assignment) -> DerivedValue:
        value = self.tactics.table(table).entry(values)
        return DerivedValue(value, self.tactics.add(Comparison(term, "=", value), "entry", table), self.possible)

    # Any other event is a sum of atoms.

    def _open(self, events: list[Formula], work: Work) -> None:
        """Get ready for the terms with these events."""
        if self.given is not None:
            events = [And(event, self.given) for event in events]
            if self.possible is None:
                events.append(self.given)
        mentioned = variables_of(*events)
        network_of(self.tactics.context, mentioned)
        if self.has_circuits:
            self.cubes = {event: [] if (values := as_atom(event)) is None else [values] for event in events}
            mentioned = list({variable: None for atoms in self.cubes.values() for each in atoms for variable in each})
        else:
            self.cubes = {event: self.cubes[event] if event in self.cubes else cubes(event) for event in events}
        free = [variable for variable in mentioned if variable not in self.evidence]
        cases = sum(map(len, self.cubes.values()))
        self._table, self._sums, self._case_work = None, {}, work.shared_among(cases)
        if _is_worth_one_table(free, cases) and mentioned and cases:
            self._table = joint_table(self.tactics, self.network, self.evidence, free, self._shared, work)

    def table_for(self, values: Assignment) -> int:
        """The line of a table that has the entry for this atom."""
        tactics = self.tactics
        if self._table is None:
            return joint_table(tactics, self.network, values, (), None, self._case_work)
        if len(values) == len(tactics.scope(self._table).event):
            return self._table
        if (kept := frozenset(values)) not in self._sums:
            self._sums[kept] = tactics.add(Scope(set_of(kept), EMPTY, self.evidence), "sum", self._table)
        return self._sums[kept]

    def is_entry(self, event: Formula) -> bool:
        """Whether the event can be read from a table as it stands."""
        atoms = self.cubes[event]
        return len(atoms) == 1 and bool(atoms[0]) and (self.has_circuits or values_of(event) is not None)

    def answer(self, term: Likelihood) -> DerivedValue:
        tactics = self.tactics
        if self.given is None:
            line = self._mass(term.event)
            return DerivedValue(tactics.comparison(line).right, line, None)
        if self._condition is None:
            self._condition = self._mass(self.given)
            if (impossible := self._settle(self.given, self._condition)) is not None:
                return DerivedValue(None, impossible, None)
        joint, condition = self._mass(And(term.event, self.given)), self._condition
        top, bottom = _lowest_terms(tactics.comparison(joint).right, tactics.comparison(condition).right)
        value = top if bottom == ONE else quotient(top, bottom)
        line = tactics.add_up(Comparison(term, "=", value), [(bottom, joint), (negative(top), condition)])
        return DerivedValue(value, line, self.possible)

    def _mass(self, event: Formula) -> int:
        """The line `P(event) = c`."""
        tactics, atoms = self.tactics, self.cubes[event]
        if not atoms:
            return tactics.impossible(event)
        if event == TRUE or self.is_entry(event):
            return self._entry(atoms[0], event)
        parts = list(map(atom, atoms))
        return added_up(tactics, event, parts, list(map(self._entry, atoms, parts)))

    def _entry(self, values: Assignment, event: Formula) -> int:
        """The line `P(event) = c`, for an event that gives exactly these values."""
        if not values:
            return self.tactics.certain()
        return self.tactics.entry(Likelihood(event), self.table_for(values), values)


def _is_worth_one_table(variables: Collection[Variable], cases: int) -> bool:
    return len(variables) < 2 or count_assignments(variables) <= _ENTRIES_PER_CASE * cases


def _lowest_terms(top: Term, bottom: Term) -> tuple[Term, Term]:
    """The same ratio, whose bottom is 1 unless it has a parameter."""
    if isinstance(top, Number) and isinstance(bottom, Number):
        return Number(top.value / bottom.value), ONE
    from cilogic.provers.networks.symbolic import cancel

    return cancel(top, bottom)
