"""Table steps as the ordinary lines that they abbreviate, a few for each entry.

`load` is Ax, `extend` is IND, `sum` is a partition, `combine` is several steps, and `chain` and `divide` both read
`P(x & g | h) = P(x | g & h) * P(g | h)`. So the entry `P(B & A) = 0.06` of a chain becomes the Ineq step that adds
`P(B | A) = 0.2`, which abbreviates `P(B & A) - 0.2*P(A) = 0`, to 0.2 times `P(A) = 0.3`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import cast

from cilogic.elaborate.enclosures import exact_steps, restated
from cilogic.elaborate.partitions import partition
from cilogic.elaborate.tactics import Tactics, Weight, needed_steps
from cilogic.errors import InternalError, LimitError
from cilogic.kernel import Derivation, Proof, Step
from cilogic.kernel.tables.steps import covers
from cilogic.logic import algebra
from cilogic.logic.assignments import assignments, count_assignments
from cilogic.logic.formulas import (
    TRUE,
    ZERO,
    And,
    Comparison,
    Formula,
    Likelihood,
    Not,
    Product,
    atom,
    joint_event,
    negative,
)
from cilogic.logic.readings import conditional, values_of
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import Assignment, Variable, VariableSet, members, union

MAX_EXPANDED_ENTRIES = 100_000


def without_tables(proof: Proof, between_steps: Callable[[], None] = lambda: None) -> Proof:
    steps = needed_steps(proof.steps)
    if proof.rules_used & {"round", "eliminate"}:
        steps = exact_steps(proof.context, steps, _Budget().spend)
    _Budget().spend(*_families(steps))
    original = Tactics(proof.context)
    expander = Expander(original)
    for step in steps:
        between_steps()
        lines = expander.expand(step, original.repeat(step, step.cited))
    return expander.tactics.conclude(proof.goal, lines[-1])


def _families(steps: Sequence[Step]) -> Iterator[Scope]:
    """Each table, and the product that a `combine` sums."""
    for step in steps:
        if isinstance(scope := step.statement, Scope):
            yield scope
            if step.rule == "combine":
                cited = [steps[line].statement for line in step.cited]
                yield replace(scope, event=union(each.event for each in cited if isinstance(each, Scope)))


class _Budget:
    entries = 0

    def spend(self, *scopes: Scope) -> None:
        self.entries += sum(map(_size, scopes))
        if self.entries > MAX_EXPANDED_ENTRIES:
            limit = f"at most {MAX_EXPANDED_ENTRIES:,} are expanded"
            message = f"the proof's tables have {self.entries:,} entries or more, and {limit}"
            raise LimitError("expansion-too-large", message, hint="each entry takes about ten strict lines")


def _size(scope: Scope) -> int:
    return count_assignments(variable for variable in scope.variables if variable not in scope.fixed)


class Expander:
    """Writes in `tactics` what steps of the original abbreviate. A cited line that was not expanded becomes a gap."""

    def __init__(self, original: Derivation) -> None:
        self.original, self.tactics = original, Tactics(original.context)
        self.sources: dict[int, int] = {}  # for each gap, the line of the original that holds its formula
        self._lines: dict[tuple[int, ...], int] = {}  # by the original's line, followed for an entry by its values
        rank = original.context.require_network().rank
        self._sorted = cache(lambda variables: sorted(members(variables), key=lambda each: rank.get(each, -1)))

    def expand(self, step: Step, number: int, entries: Iterable[Assignment] | None = None) -> list[int]:
        """The line that a step of the original becomes. For a table, the lines of these entries, or of them all."""
        if not isinstance(step.statement, Scope):
            if step.rule == "entry":
                self._lines[number,] = self._entry(step.statement, step.cited[0])
            else:
                self._lines[number,] = self.tactics.repeat(step, map(self._line, step.cited))
            return [self._lines[number,]]
        derive, lines = self._method(step, step.statement), []
        for values in step.statement.assignments() if entries is None else entries:
            lines.append(derive(self._equation(number, values), values))
            self._lines[self._key(number, values)] = lines[-1]
        return lines

    def _line(self, source: int, values: Assignment | None = None) -> int:
        """The line of a formula of the original, or of the entry of a table at these values."""
        key = (source,) if values is None else self._key(source, values)
        if key not in self._lines:
            statement = self.original.step(source).statement if values is None else self._equation(source, values)
            self._lines[key] = self.tactics.admit(statement)
            self.sources[self._lines[key]] = source
        return self._lines[key]

    def _scope(self, table: int) -> Scope:
        return self.original.table(table).scope

    def _key(self, table: int, values: Assignment) -> tuple[int, ...]:
        return (table, *[values[variable] for variable in self._sorted(self._scope(table).variables)])

    def _likelihood(self, scope: Scope, values: Assignment) -> Likelihood:
        event, given = ({each: values[each] for each in self._sorted(part)} for part in (scope.event, scope.given))
        return Likelihood(atom(event), atom(given) if given else None)

    def _equation(self, table: int, values: Assignment) -> Comparison:
        return Comparison(self._likelihood(self._scope(table), values), "=", self.original.table(table).entry(values))

    def _method(self, step: Step, scope: Scope) -> Callable[[Comparison, Assignment], int]:
        """How to derive one entry of this step's table."""
        tactics = self.tactics
        if step.rule == "load" and scope.has_events:
            return lambda equation, values: self._settled(equation)
        if step.rule == "load":
            return lambda equation, values: tactics.once(equation, "Ax")
        if step.rule in ("chain", "divide"):
            marginal, other = sorted(step.cited, key=lambda line: len(self._scope(line).variables))
            combine = self._chain if step.rule == "chain" else self._divide
            return lambda equation, values: combine(equation, self._line(other, values), self._line(marginal, values))
        tables = [line for line in step.cited if isinstance(self.original.step(line).statement, Scope)]
        facts = [line for line in step.cited if line not in tables]
        if step.rule == "combine":
            return self._combine(scope, tables[0], tables[1], facts)
        if dropped := self._sorted(self._scope(tables[0]).event - scope.event):
            return lambda equation, values: self._sum(equation, values, dropped, partial(self._line, tables[0]))
        under = self._under(tables[0], scope.given, facts)
        return lambda equation, values: under(values)

    def _settled(self, equation: Comparison) -> int:
        """An entry of a truth table: `e & g` is a contradiction, or else it is equivalent to g."""
        tactics, term = self.tactics, _term(equation)
        if equation.right == ZERO:
            return tactics.add_up(equation, [(1, tactics.impossible(joint_event(term)))])
        lines = self._identify(1, joint_event(term), term.given or TRUE)
        return tactics.add_up(equation, lines if term.given is not None else [*lines, (1, tactics.certain())])

    def _under(self, table: int, given: VariableSet, facts: list[int]) -> Callable[[Assignment], int]:
        """How to derive an entry of the table under this condition, which may be larger than its own."""
        tactics, scope = self.tactics, self._scope(table)
        if not (added := given - scope.given):
            return partial(self._line, table)
        fact = next(line for line in facts if covers(cast(Formula, self.original.step(line).statement), scope, added))
        exact, extended = tactics.narrow(self._line(fact), scope.event, added), replace(scope, given=given)

        def derive(values: Assignment) -> int:
            line = self._line(table, values)
            equation = Comparison(self._likelihood(extended, values), "=", tactics.comparison(line).right)
            return tactics.add(equation, "IND", exact, line)

        return derive

    def _combine(
        self, scope: Scope, later: int, earlier: int, facts: list[int]
    ) -> Callable[[Comparison, Assignment], int]:
        first = self._under(later, self._scope(earlier).event | scope.given, facts)
        second = self._under(earlier, scope.given, facts)
        joint = replace(scope, event=self._scope(later).event | self._scope(earlier).event)

        def chained(values: Assignment) -> int:
            lines = first(values), second(values)
            value = algebra.ratio(Product(tuple(self.tactics.comparison(line).right for line in lines))).numerator
            return self._chain(Comparison(self._likelihood(joint, values), "=", algebra.term_of(value)), *lines)

        if dropped := self._sorted(joint.event - scope.event):
            return lambda equation, values: self._sum(equation, values, dropped, chained)
        return lambda equation, values: self._chain(equation, first(values), second(values))

    def _sum(
        self, equation: Comparison, values: Assignment, dropped: list[Variable], summand: Callable[[Assignment], int]
    ) -> int:
        """`P(x | g) = Σ P(x & y | g)`, over the values y of the dropped variables."""
        lines = [summand({**values, **each}) for each in assignments(dropped)]
        laws = partition(self.tactics, joint_event(_term(equation)), [joint_event(self._term(line)) for line in lines])
        return self.tactics.add_up(equation, laws + [(1, line) for line in lines])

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
        condition = joint_event(self._term(marginal))
        rest = And(condition, Not(term.event))
        laws = partition(tactics, condition, [joint_event(term), rest])
        at_most = tactics.add_up(Comparison(term, "<=", ZERO), [(-1, marginal), *laws, (1, tactics.nonnegative(rest))])
        return tactics.add(equation, "Prop", at_most, tactics.nonnegative(joint_event(term)))

    def _two_entries(self, equation: Comparison, first: int, weight: Weight, marginal: int, factor: Likelihood) -> int:
        """The first line plus a multiple of the marginal, once `x & g & h` and `g & h` are each written one way."""
        joints = self._identify(1, joint_event(_term(equation)), joint_event(self._term(first)))
        conditions = self._identify(weight, factor.given or TRUE, joint_event(self._term(marginal)))
        return self.tactics.add_up(equation, [(1, first), (weight, marginal), *joints, *conditions])

    def _entry(self, statement: Formula, table: int) -> int:
        """An entry as the step wrote it, which may differ from the table's own line in its order and its form."""
        claim = conditional(statement)
        if claim is None:
            raise InternalError("lost-entry", "the kernel accepted an entry that cannot be read")
        tactics, term = self.tactics, claim.likelihood
        line = self._line(table, dict(values_of(joint_event(term), self._scope(table).variables) or ()))
        known = tactics.comparison(line)
        if known == statement:
            return line
        lines = [(1, line), *self._identify(1, joint_event(term), joint_event(_term(known)))]
        if term.given is not None:
            lines += self._identify(negative(known.right), term.given, _term(known).given or TRUE)
            if _term(known).given is None:  # the step says `| true`
                lines.append((negative(known.right), tactics.certain()))
        return restated(tactics, statement, joint_event(term), lines)

    def _identify(self, weight: Weight, first: Formula, second: Formula) -> list[tuple[Weight, int]]:
        return [] if first == second else [(weight, self.tactics.equal(first, second))]

    def _term(self, line: int) -> Likelihood:
        return _term(self.tactics.comparison(line))


def _term(equation: Comparison) -> Likelihood:
    return cast("Likelihood", equation.left)
