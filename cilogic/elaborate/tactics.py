"""Short sequences of kernel steps that every prover needs. A tactic adds its steps and returns the last one's line."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Protocol, TypeAlias, cast

from cilogic.kernel import Context, Derivation, Proof, Rejection, Step, check
from cilogic.kernel.core.abbreviations import normal_form, same
from cilogic.logic.formulas import (
    DEFAULT_AGENT,
    ONE,
    TRUE,
    ZERO,
    And,
    Comparison,
    Formula,
    Iff,
    Independence,
    Likelihood,
    Not,
    Sum,
    Term,
    conjunction,
    number,
    swapped,
)
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import SyntaxT
from cilogic.logic.variables import EMPTY, Assignment, VariableSet

Weight: TypeAlias = int | Fraction | Term  # a term is a polynomial in the parameters


class Substitution(Protocol):
    def __call__(self, syntax: SyntaxT, /) -> SyntaxT: ...


class Tactics(Derivation):
    """A derivation that remembers its axioms and lemmas, so that it states none twice."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._lines: dict[Formula, int] = {}
        self._theorems: dict[Formula, int] = {}

    # The caller knows what kind of line it has. If it is wrong, the kernel rejects whatever it builds on that.

    def formula(self, line: int) -> Formula:
        return cast("Formula", self.step(line).statement)

    def comparison(self, line: int) -> Comparison:
        return cast("Comparison", self.step(line).statement)

    def independence(self, line: int) -> Independence:
        return cast("Independence", self.step(line).statement)

    def scope(self, line: int) -> Scope:
        return cast("Scope", self.step(line).statement)

    def once(
        self,
        statement: Formula,
        rule: str,
        *cited: int,
        multipliers: tuple[Term, ...] | None = None,
        note: str = "",
    ) -> int:
        """The line that states the formula, added if there is none yet."""
        # An axiom is never taken from a premise that says the same, since QUGen may cite what rests on it.
        is_axiom = not cited and rule not in ("Premise", "Ax")
        if statement not in self._lines or (is_axiom and not self.is_theorem(self._lines[statement])):
            self._lines[statement] = self.add(statement, rule, *cited, multipliers=multipliers, note=note)
        return self._lines[statement]

    def repeat(self, step: Step, cited: Iterable[int]) -> int:
        """A step of another derivation, citing these lines in place of its own."""
        return self.add(step.statement, step.rule, *cited, multipliers=step.multipliers, note=step.note)

    def equal(self, first: Formula, second: Formula, agent: str = DEFAULT_AGENT) -> int:
        """`P(first) = P(second)`, for events that are propositionally equivalent."""
        equation = Comparison(Likelihood(first, None, agent), "=", Likelihood(second, None, agent))
        if equation not in self._theorems:
            # Not `once`: QUGen needs a line that rests on no premise.
            self._theorems[equation] = self.add(equation, "QUGen", self.add(Iff(first, second), "Prop"))
        return self._theorems[equation]

    def split(self, event: Formula, case: Formula, otherwise: Formula, agent: str = DEFAULT_AGENT) -> int:
        """`P(event) = P(event & case) + P(event & otherwise)`, for a case and its complement."""
        parts = [Likelihood(And(event, part), None, agent) for part in (case, otherwise)]
        return self.once(Comparison(Likelihood(event, None, agent), "=", Sum(tuple(parts))), "QU3")

    def certain(self, agent: str = DEFAULT_AGENT) -> int:
        return self.once(Comparison(Likelihood(TRUE, None, agent), "=", ONE), "QU2")

    def nonnegative(self, event: Formula, agent: str = DEFAULT_AGENT) -> int:
        return self.once(Comparison(Likelihood(event, None, agent), ">=", ZERO), "QU1")

    def impossible(self, event: Formula, agent: str = DEFAULT_AGENT) -> int:
        """`P(event) = 0`, for a propositional contradiction."""
        statement = Comparison(Likelihood(event, None, agent), "=", ZERO)
        if statement not in self._theorems:
            halves = [(-1, self.equal(And(event, part), event, agent)) for part in (TRUE, Not(TRUE))]
            whole = self.split(event, TRUE, Not(TRUE), agent)
            self._theorems[statement] = self.add_up(statement, [(-1, whole), *halves])
        return self._theorems[statement]

    def entry(self, term: Likelihood, table: int, values: Assignment) -> int:
        """`term = c`, read from an exact table at these values."""
        return self.add(Comparison(term, "=", self.table(table).entry(values)), "entry", table)

    def add_up(
        self,
        statement: Formula,
        lines: Sequence[tuple[Weight, int]],
        own: Sequence[Weight] | None = None,
        note: str = "",
    ) -> int:
        """An Ineq step that needs no solver: the statement is the sum of the lines, each times its weight.

        A comparison is read as left minus right, or the other way round for `<=` and `<`. So `x = 1` is the sum of
        `x + y = 3` with weight 1 and `y = 2` with weight -1. For any other statement, give `own`: the multipliers of
        its own comparisons, when it is supposed false.
        """
        if own is None:
            own = [-1 if isinstance(statement, Comparison) and statement.relation == "=" else 1]
        weights = [*[weight for weight, _ in lines], *own]
        multipliers = tuple([number(each) if isinstance(each, int | Fraction) else each for each in weights])
        return self.add(statement, "Ineq", *[line for _, line in lines], multipliers=multipliers, note=note)

    def join(self, lines: Sequence[int]) -> int:
        """The conjunction of these lines."""
        return lines[0] if len(lines) == 1 else self.add(conjunction(map(self.formula, lines)), "Prop", *lines)

    def symmetric(self, line: int) -> int:
        return self.add(swapped(self.independence(line)), "SYM", line)

    def weaken(self, line: int, right: VariableSet, given: VariableSet | None = None) -> int:
        """From `I(X, Y | Z)`, by DEC and WU, `I(X, right | given)`. Steps that change nothing are left out."""
        known = self.independence(line)
        given = known.given if given is None else given
        kept = right | (given - known.given)
        if not known.right - kept <= (given if given != known.given else EMPTY):
            line = self.add(Independence(known.left, kept, known.given), "DEC", line)
        if given != known.given:
            line = self.add(Independence(known.left, right, given), "WU", line)
        return line

    def narrow(self, line: int, left: VariableSet, right: VariableSet) -> int:
        """From `I(X, Y | Z)` or `I(Y, X | Z)`, by SYM and DEC, `I(left, right | Z)`."""
        known = self.independence(line)
        if left <= known.left and right <= known.right:
            if left == known.left:
                return self.weaken(line, right)
            line = self.symmetric(line)
        return self.weaken(self.symmetric(self.weaken(line, left)), right)

    def conclude(self, goal: Formula, line: int) -> Proof:
        """Finish with `line`, which states the goal, restating it if it is not the last."""
        if line != len(self) - 1:
            self.repeat(self.step(line), self.step(line).cited)
        return self.finish(goal)

    def restate(self, statement: Formula, line: int) -> int:
        """A last line that states the formula as written, which `line` states or abbreviates alike."""
        if line == len(self) - 1 and self.formula(line) == statement:
            return line
        if not same(self.formula(line), statement):
            raise Rejection("restatement", "the steps end in another formula", self.formula(line))
        return self.add(statement, "Prop", line)

    def include(
        self,
        proof: Proof,
        premises: Mapping[Formula, int] | None = None,
        instance: Substitution = lambda syntax: syntax,
    ) -> int:
        """Replay an instance of another proof, taking these premises from existing lines. Returns its last line."""
        known = {normal_form(formula): line for formula, line in (premises or {}).items()}
        lines: list[int] = []
        for step in proof.steps:
            statement = step.statement if isinstance(step.statement, Scope) else instance(step.statement)
            if step.rule == "Premise" and (line := known.get(normal_form(statement))) is not None:
                lines.append(line if self.formula(line) == statement else self.add(statement, "Prop", line))
            else:
                cited = [lines[line] for line in step.cited]
                weights = step.multipliers and tuple(map(instance, step.multipliers))
                lines.append(self.add(statement, step.rule, *cited, multipliers=weights, note=step.note))
        return lines[-1]


def needed_steps(steps: Sequence[Step]) -> list[Step]:
    """The steps that the last one rests on, renumbered."""
    needed = {len(steps) - 1}
    for line in reversed(range(len(steps))):
        if line in needed:
            needed.update(steps[line].cited)
    position = {line: index for index, line in enumerate(sorted(needed))}
    return [steps[line]._replace(cited=tuple(position[other] for other in steps[line].cited)) for line in position]


def trimmed(proof: Proof) -> Proof:
    """The proof without unused steps."""
    steps = needed_steps(proof.steps)
    return proof if len(steps) == len(proof.steps) else check(proof.context, proof.goal, steps)
