"""Table steps as the ordinary lines that they abbreviate, a few for each entry.

`load` is Ax, `extend` is IND, `sum` is a partition, and `chain` and `divide` are two ways to read
`P(x & g | h) = P(x | g & h) * P(g | h)`. So the entry `P(B & A) = 0.06` of a chain becomes the Ineq step that adds
`P(B | A) = 0.2`, which abbreviates `P(B & A) - 0.2*P(A) = 0`, to 0.2 times `P(A) = 0.3`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from itertools import product
from math import prod
from typing import cast

from cilogic.elaborate.partitions import partition
from cilogic.elaborate.tactics import Tactics, Weight, needed_steps
from cilogic.errors import InternalError, LimitError
from cilogic.kernel import Derivation, Proof, Step, Table
from cilogic.logic import algebra
from cilogic.logic.formulas import TRUE, ZERO, And, Comparison, Formula, Likelihood, Not, atom, negative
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
        self.entries: dict[int, dict[tuple[int, ...], int]] = {}  # the line of each entry of each table
        self.order: dict[VariableSet, list[Variable]] = {}

    def take(self, step: Step) -> int:
        """Expand the next step, and return the last line that it became."""
        number = self.original.add(step.statement, step.rule, *step.cited, multipliers=step.multipliers)
        if isinstance(step.statement, Scope):
            scope, table = step.statement, self.original.table(number)
            derive = self._method(step, scope)
            self.entries[number] = {
                self._key(scope, values): derive(self._equation(table, values), values)
                for values in scope.assignments()
            }
            return len(self.tactics) - 1
        if step.rule == "entry":
            line = self._entry(step.statement, step.cited[0])
        else:
            line = self.tactics.repeat(step, [self.lines[other] for other in step.cited])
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
        return Comparison(Likelihood(atom(event), atom(given) if given else None), "=", table.entry(values))

    def _entry_line(self, table: int, values: Assignment) -> int:
        return self.entries[table][self._key(self.original.table(table).scope, values)]

    def _method(self, step: Step, scope: Scope) -> Callable[[Comparison, Assignment], int]:
        tactics = self.tactics
        tables = [line for line in step.cited if line in self.entries]
        scopes = [self.original.table(line).scope for line in tables]
        if step.rule == "load":
            return lambda equation, values: tactics.once(equation, "Ax")
        if step.rule in ("chain", "divide"):
            marginal, other = sorted(tables, key=lambda line: len(self.original.table(line).scope.variables))
            combine = self._chain if step.rule == "chain" else self._divide
            return lambda equation, values: combine(
                equation, self._entry_line(other, values), self._entry_line(marginal, values)
            )
        if scope.event != scopes[0].event:
            dropped = self._sorted(scopes[0].event - scope.event)
            return lambda equation, values: self._sum(equation, values, tables[0], dropped)
        if scope.given != scopes[0].given:
            (fact,) = [self.lines[line] for line in step.cited if line in self.lines]
            exact = tactics.narrow(fact, scope.event, scope.given - scopes[0].given)
            return lambda equation, values: tactics.add(equation, "IND", exact, self._entry_line(tables[0], values))
        return lambda equation, values: self._entry_line(tables[0], values)

    def _sum(self, equation: Comparison, values: Assignment, table: int, dropped: list[Variable]) -> int:
        """`P(x | g) = Σ P(x & y | g)`, over the values y of the dropped variables."""
        choices = product(*[range(len(variable.values)) for variable in dropped])
        summands = [{**values, **dict(zip(dropped, each, strict=True))} for each in choices]
        parts = [_joint(_term(self._equation(self.original.table(table), each))) for each in summands]
        laws = partition(self.tactics, _joint(_term(equation)), parts)
        return self.tactics.add_up(equation, laws + [(1, self._entry_line(table, each)) for each in summands])

    def _chain(self, equation: Comparison, factor: int, marginal: int) -> int:
        """`P(x & g | h) = a*b`, from `P(x | g & h) = a` and a times `P(g | h) = b`."""
        weight = self.tactics.comparison(factor).right
        return self._two_entries(equation, factor, weight, marginal, self._term(factor))

    def _divide(self, equation: Comparison, joint: int, marginal: int) -> int:
        """`P(x | g & h) = a`, from `P(x & g | h) = a*b` less a times `P(g | h) = b`."""
        tactics, term = self.tactics, _term(equation)
        if tactics.comparison(marginal).right != ZERO:
            return self._two_entries(equation, joint, negative(equation.right), marginal, term)
        # The condition has probability 0, and so has each part of it.
        condition = _joint(self._term(marginal))
        rest = And(condition, Not(term.event))
        laws = partition(tactics, condition, [_joint(term), rest])
        at_most = tactics.add_up(Comparison(term, "<=", ZERO), [(-1, marginal), *laws, (1, tactics.nonnegative(rest))])
        return tactics.add(equation, "Prop", at_most, tactics.nonnegative(_joint(term)))

    def _two_entries(self, equation: Comparison, first: int, weight: Weight, marginal: int, factor: Likelihood) -> int:
        """The first line plus a multiple of the marginal, once `x & g & h` and `g & h` are each written one way."""
        joints = self._identify(1, _joint(_term(equation)), _joint(self._term(first)))
        conditions = self._identify(weight, factor.given or TRUE, _joint(self._term(marginal)))
        return self.tactics.add_up(equation, [(1, first), (weight, marginal), *joints, *conditions])

    def _entry(self, statement: Formula, table: int) -> int:
        """An entry as the step wrote it, which may differ from the table's own line in its order and its form."""
        claim = conditional(statement)
        if claim is None:
            raise InternalError("lost-entry", "the kernel accepted an entry that cannot be read")
        tactics, term = self.tactics, claim.likelihood
        line = self._entry_line(table, dict(values_of(_joint(term)) or ()))
        known = tactics.comparison(line)
        if known == statement:
            return line
        lines = [(1, line), *self._identify(1, _joint(term), _joint(_term(known)))]
        if term.given is not None:
            lines += self._identify(negative(known.right), term.given, _term(known).given or TRUE)
            if _term(known).given is None:  # the step says `| true`
                lines.append((negative(known.right), tactics.certain()))
        (joint,) = algebra.unknown(Likelihood(_joint(term)))
        sign = algebra.difference(cast(Comparison, statement)).numerator[joint]
        return tactics.add_up(statement, lines, [-sign])

    def _identify(self, weight: Weight, first: Formula, second: Formula) -> list[tuple[Weight, int]]:
        return [] if first == second else [(weight, self.tactics.equal(first, second))]

    def _term(self, line: int) -> Likelihood:
        return _term(self.tactics.comparison(line))


class StepExpander(Expander):
    """Expands chosen entries of one step at a time, taking what the step cites as given."""

    def __init__(self, original: Derivation) -> None:
        super().__init__(original)
        self.original = original
        self.sources: dict[int, int] = {}  # for each line that is taken as given, the original line that holds it

    def expand(self, step: Step, number: int, entries: Iterable[Assignment] = ()) -> list[int]:
        """Start `tactics` afresh with these entries of a table step, or with an `entry` step. Returns their lines."""
        self.tactics, self.lines, self.entries, self.sources = Tactics(self.original.context), {}, {}, {}
        for line in step.cited:
            if isinstance(statement := self.original.step(line).statement, Scope):
                self.entries[line] = {}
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

    def _entry_line(self, table: int, values: Assignment) -> int:
        checked = self.original.table(table)
        if (key := self._key(checked.scope, values)) not in self.entries[table]:
            self.entries[table][key] = self._given(self._equation(checked, values), table)
        return self.entries[table][key]


def _term(equation: Comparison) -> Likelihood:
    return cast("Likelihood", equation.left)


def _joint(term: Likelihood) -> Formula:
    return term.event if term.given is None else And(term.event, term.given)
