"""Table steps as the ordinary lines that they abbreviate, a few for each entry."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from math import prod

from cilogic.elaborate.tactics import Tactics, needed_steps
from cilogic.errors import LimitError
from cilogic.kernel import Derivation, Proof, Step, Table
from cilogic.logic.formulas import ONE, ZERO, And, Comparison, Formula, Likelihood, Not, atom, conjunction
from cilogic.logic.readings import conditional, values_of
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import Assignment, Variable, VariableSet, members

MAX_EXPANDED_ENTRIES = 100_000


def without_tables(proof: Proof) -> Proof:
    steps = needed_steps(proof.steps)
    entries = sum(_size(step.statement) for step in steps if isinstance(step.statement, Scope))
    if entries > MAX_EXPANDED_ENTRIES:
        message = f"the proof's tables have {entries:,} entries, and at most {MAX_EXPANDED_ENTRIES:,} are expanded"
        raise LimitError("expansion-too-large", message, hint="each entry takes about ten strict lines")
    expander = Expander(proof)
    for step in steps:
        line = expander.take(step)
    return expander.tactics.conclude(proof.goal, line)


def _size(scope: Scope) -> int:
    return prod(len(variable.values) for variable in members(scope.variables) if variable not in scope.fixed)


class Expander:
    """Replays a proof with its tables, and beside it builds the same proof without them."""

    def __init__(self, proof: Proof | Derivation) -> None:
        self.original = Derivation(proof.context)
        self.tactics = Tactics(proof.context)
        self.network = self.tactics.context.require_network()
        self.lines: dict[int, int] = {}  # for each formula of the original
        self.members: dict[int, dict[tuple[int, ...], int]] = {}  # for each entry of each table
        self.order: dict[VariableSet, list[Variable]] = {}

    def take(self, step: Step) -> int:
        """Expand the next step, and return the last line that it became."""
        number = self.original.add(step.statement, step.rule, *step.cited, multipliers=step.multipliers)
        if isinstance(step.statement, Scope):
            scope, table = step.statement, self.original.table(number)
            derive = self._method(step, scope)
            self.members[number] = {
                self._key(scope, values): derive(self._equation(table, values), values)
                for values in scope.assignments()
            }
            return len(self.tactics) - 1
        if step.rule == "entry":
            line = self._entry(step.statement, step.cited[0])
        else:
            cited = [self.lines[other] for other in step.cited]
            line = self.tactics.add(step.statement, step.rule, *cited, multipliers=step.multipliers, note=step.note)
        self.lines[number] = line
        return line

    def _sorted(self, variables: VariableSet) -> list[Variable]:
        if variables not in self.order:
            self.order[variables] = sorted(members(variables), key=lambda variable: self.network.rank.get(variable, -1))
        return self.order[variables]

    def _key(self, scope: Scope, values: Assignment) -> tuple[int, ...]:
        return tuple([values[variable] for variable in self._sorted(scope.variables)])

    def _equation(self, table: Table, values: Assignment) -> Comparison:
        event, given = (
            {variable: values[variable] for variable in self._sorted(part)}
            for part in (table.scope.event, table.scope.given)
        )
        value = table.entry(values)
        return Comparison(Likelihood(atom(event), atom(given) if given else None), "=", value)

    def _member(self, table: int, values: Assignment) -> int:
        return self.members[table][self._key(self.original.table(table).scope, values)]

    def _method(self, step: Step, scope: Scope) -> Callable[[Comparison, Assignment], int]:
        tactics = self.tactics
        tables = [line for line in step.cited if line in self.members]
        scopes = [self.original.table(line).scope for line in tables]
        if step.rule == "load":
            return lambda equation, values: tactics.once(equation, "Ax")
        if step.rule in ("chain", "divide"):
            return lambda equation, values: self._combine(equation, [self._member(line, values) for line in tables])
        if scope.event != scopes[0].event:
            dropped = self._sorted(scopes[0].event - scope.event)
            return lambda equation, values: self._sum(equation, values, tables[0], dropped)
        if scope.given != scopes[0].given:
            (fact,) = [self.lines[line] for line in step.cited if line in self.lines]
            exact = tactics.narrow(fact, scope.event, scope.given - scopes[0].given)
            return lambda equation, values: tactics.add(equation, "IND", exact, self._member(tables[0], values))
        return lambda equation, values: self._member(tables[0], values)

    def _sum(self, equation: Comparison, values: Assignment, table: int, dropped: list[Variable]) -> int:
        tactics, cited = self.tactics, []
        parts = [(_joint(equation), dict(values))]
        for variable in dropped:
            finer = []
            for event, known in parts:
                splits, pieces = tactics.cases(event, variable)
                cited += splits
                finer += [(piece, known | {variable: value}) for value, piece in enumerate(pieces)]
            parts = finer
        for event, known in parts:
            member = self._member(table, known)
            cited += [*self._identify([(event, _joint(tactics.formula(member)))]), member]
        return tactics.solve(equation, *cited)

    def _combine(self, equation: Comparison, cited: list[int]) -> int:
        """Chain and divide are the same three equations, once equal events are written alike."""
        tactics = self.tactics
        equations = [equation, *map(tactics.formula, cited)]
        by_values: dict[frozenset[tuple[Variable, int]], list[Formula]] = {}
        for event in [_joint(each) for each in equations] + [_term(each).given for each in equations]:
            if event is not None:
                by_values.setdefault(frozenset(values_of(event) or ()), []).append(event)
        cited = cited + self._identify((alike[0], other) for alike in by_values.values() for other in alike[1:])
        term = _term(equation)
        if term.given is not None and any(
            each.right == ZERO and set(values_of(_joint(each)) or ()) == set(values_of(term.given) or ())
            for each in equations[1:]
        ):
            # The condition has probability 0, and so has each part of it.
            part, rest = And(term.given, term.event), And(term.given, Not(term.event))
            cited += [tactics.split(term.given, term.event), tactics.equal(part, _joint(equation))]
            return tactics.add(equation, "Ineq", *cited, tactics.nonnegative(part), tactics.nonnegative(rest))
        return tactics.solve(equation, *cited)

    def _entry(self, statement: Formula, table: int) -> int:
        tactics, claim = self.tactics, conditional(statement)
        term = claim.likelihood if claim else Likelihood(statement)
        member = self._member(table, dict(values_of(_both(term)) or ()))
        known = tactics.formula(member)
        if known == statement:
            return member
        pairs = [(_both(term), _joint(known))]
        cited = [member]
        if term.given is not None:
            pairs.append((term.given, _term(known).given or conjunction(())))
            if _term(known).given is None:  # the line says `| true`
                cited.append(tactics.once(Comparison(Likelihood(conjunction(())), "=", ONE), "QU2"))
        return tactics.add(statement, "Ineq", *cited, *self._identify(pairs))

    def _identify(self, pairs: Iterable[tuple[Formula, Formula]]) -> list[int]:
        return [self.tactics.equal(first, second) for first, second in dict.fromkeys(pairs) if first != second]


class StepExpander(Expander):
    """Expands chosen entries of one step at a time, taking what the step cites as given."""

    def __init__(self, original: Derivation) -> None:
        super().__init__(original)
        self.original = original
        self.sources: dict[int, int] = {}  # for each line that is taken as given, the original line that holds it

    def expand(self, step: Step, number: int, entries: Iterable[Assignment] = ()) -> list[int]:
        """Start `tactics` afresh with these entries of a table step, or with an `entry` step. Returns their lines."""
        self.tactics, self.lines, self.members, self.sources = Tactics(self.original.context), {}, {}, {}
        for line in step.cited:
            if isinstance(statement := self.original.step(line).statement, Scope):
                self.members[line] = {}
            else:
                self.lines[line] = self._given(statement, line)
        if not isinstance(step.statement, Scope):
            return [self._entry(step.statement, step.cited[0])]
        derive, table = self._method(step, step.statement), self.original.table(number)
        return [derive(self._equation(table, values), values) for values in entries]

    def _given(self, formula: Formula, source: int) -> int:
        line = self.tactics.admit(formula)
        self.sources[line] = source
        return line

    def _member(self, table: int, values: Assignment) -> int:
        checked = self.original.table(table)
        if (key := self._key(checked.scope, values)) not in self.members[table]:
            self.members[table][key] = self._given(self._equation(checked, values), table)
        return self.members[table][key]


def _term(equation: Comparison) -> Likelihood:
    return equation.left  # type: ignore[return-value]


def _both(term: Likelihood) -> Formula:
    return term.event if term.given is None else And(term.event, term.given)


def _joint(equation: Comparison) -> Formula:
    return _both(_term(equation))
