"""Short sequences of kernel steps that every prover needs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from cilogic.kernel import Context, Derivation, Proof, Rejection, Step, System, check
from cilogic.kernel.core.abbreviations import normal_form, same
from cilogic.logic.algebra import UNIT, Monomial, difference
from cilogic.logic.formulas import (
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
    Number,
    Sum,
    Term,
    conjunction,
    literal,
)
from cilogic.logic.variables import EMPTY, Variable, VariableSet


class Tactics(Derivation):
    """A derivation that states no formula twice."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._lines: dict[Formula, int] = {}
        self._theorems: dict[Formula, int] = {}

    def formula(self, line: int) -> Any:
        return self.step(line).statement

    def once(
        self,
        statement: Formula,
        rule: str,
        *cited: int,
        multipliers: tuple[Term, ...] | None = None,
        note: str = "",
    ) -> int:
        """The line that states the formula, added if there is none yet."""
        if statement not in self._lines:
            self._lines[statement] = self.add(statement, rule, *cited, multipliers=multipliers, note=note)
        return self._lines[statement]

    def equal(self, first: Formula, second: Formula, agent: str = "") -> int:
        """`P(first) = P(second)`, for events that are propositionally equivalent."""
        equation = Comparison(Likelihood(first, None, agent), "=", Likelihood(second, None, agent))
        if equation not in self._theorems:
            # Not `once`: QUGen needs a line that rests on no premise.
            self._theorems[equation] = self.add(equation, "QUGen", self.add(Iff(first, second), "Prop"))
        return self._theorems[equation]

    def split(self, event: Formula, case: Formula, agent: str = "", otherwise: Formula | None = None) -> int:
        """`P(event) = P(event & case) + P(event & ~case)`."""
        parts = [Likelihood(And(event, part), None, agent) for part in (case, otherwise or Not(case))]
        return self.once(Comparison(Likelihood(event, None, agent), "=", Sum(tuple(parts))), "QU3")

    def nonnegative(self, event: Formula, agent: str = "") -> int:
        return self.once(Comparison(Likelihood(event, None, agent), ">=", ZERO), "QU1")

    def impossible(self, event: Formula, agent: str = "") -> int:
        """`P(event) = 0`, for a propositional contradiction."""
        statement = Comparison(Likelihood(event, None, agent), "=", ZERO)
        if statement not in self._theorems:
            halves = [self.equal(And(event, part), event, agent) for part in (TRUE, Not(TRUE))]
            self._theorems[statement] = self.solve(statement, self.split(event, TRUE, agent), *halves)
        return self._theorems[statement]

    def solve(self, equation: Comparison, *cited: int) -> int:
        """An Ineq step from equations to an equation, with multipliers where substitution finds them."""
        multipliers = _substitutions(equation, [self.formula(line) for line in cited])
        return self.add(equation, "Ineq", *cited, multipliers=multipliers)

    def join(self, lines: Sequence[int]) -> int:
        """The conjunction of these lines."""
        return lines[0] if len(lines) == 1 else self.add(conjunction(map(self.formula, lines)), "Prop", *lines)

    def symmetric(self, line: int) -> int:
        known = self.formula(line)
        return self.add(Independence(known.right, known.left, known.given), "SYM", line)

    def weaken(self, line: int, right: VariableSet, given: VariableSet | None = None) -> int:
        """From `I(X, Y | Z)`, by DEC and WU, `I(X, right | given)`. Steps that change nothing are left out."""
        known = self.formula(line)
        given = known.given if given is None else given
        kept = right | (given - known.given)
        if not known.right - kept <= (given if given != known.given else EMPTY):
            line = self.add(Independence(known.left, kept, known.given), "DEC", line)
        if given != known.given:
            line = self.add(Independence(known.left, right, given), "WU", line)
        return line

    def narrow(self, line: int, left: VariableSet, right: VariableSet) -> int:
        """From `I(X, Y | Z)` or `I(Y, X | Z)`, by SYM and DEC, `I(left, right | Z)`."""
        known = self.formula(line)
        if left <= known.left and right <= known.right:
            if left == known.left:
                return self.weaken(line, right)
            line = self.symmetric(line)
        return self.weaken(self.symmetric(self.weaken(line, left)), right)

    def conclude(self, goal: Formula, line: int) -> Proof:
        """Finish with `line`, which states the goal, restating it if it is not the last."""
        if line != len(self) - 1:
            step = self.step(line)
            self.add(step.statement, step.rule, *step.cited, multipliers=step.multipliers, note=step.note)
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
        instance: Callable[[Any], Any] = lambda node: node,
    ) -> int:
        """Replay an instance of another proof, taking these premises from existing lines. Returns its last line."""
        known = {normal_form(formula): line for formula, line in (premises or {}).items()}
        lines: list[int] = []
        for step in proof.steps:
            statement = instance(step.statement)
            if step.rule == "Premise" and (line := known.get(normal_form(statement))) is not None:
                lines.append(line if self.formula(line) == statement else self.add(statement, "Prop", line))
            else:
                cited = [lines[line] for line in step.cited]
                weights = step.multipliers and tuple(map(instance, step.multipliers))
                lines.append(self.add(statement, step.rule, *cited, multipliers=weights, note=step.note))
        return lines[-1]

    def cases(self, event: Formula, variable: Variable) -> tuple[list[int], list[Formula]]:
        """QU3 lines that split `P(event)` by the variable, and the part of the event for each of its values."""
        if len(variable.values) == 2:
            first, second = literal(variable, 0), literal(variable, 1)
            return [self.split(event, first, otherwise=second)], [And(event, first), And(event, second)]
        lines, parts = [], []
        for value in range(len(variable.values) - 1):
            lines.append(self.split(event, literal(variable, value)))
            parts.append(And(event, literal(variable, value)))
            event = And(event, Not(literal(variable, value)))
        return lines, [*parts, event]


def _substitutions(goal: Comparison, equations: list[Comparison]) -> tuple[Term, ...] | None:
    """Use each equation to cancel an unknown that no other unused one has. None if that does not suffice."""
    forms = [difference(equation).numerator for equation in equations]
    remainder = dict(difference(goal).numerator)
    holders: dict[Monomial, set[int]] = defaultdict(set)
    for index, form in enumerate(forms):
        for monomial in form.keys() - {UNIT}:
            holders[monomial].add(index)
    weights = [Fraction(0)] * len(forms)
    alone = [monomial for monomial, indices in holders.items() if len(indices) == 1]
    for pivot in alone:
        for index in list(holders[pivot]):
            weights[index] = -Fraction(remainder.get(pivot, 0)) / forms[index][pivot]
            for monomial, coefficient in forms[index].items():
                remainder[monomial] = remainder.get(monomial, 0) + weights[index] * coefficient
                if monomial:
                    holders[monomial].remove(index)
                    alone.extend([monomial] if len(holders[monomial]) == 1 else [])
    return None if any(remainder.values()) else (*map(Number, weights), ONE)


def needed_steps(steps: Sequence[Step]) -> list[Step]:
    """The steps that the last one rests on, renumbered."""
    needed = {len(steps) - 1}
    for line in reversed(range(len(steps))):
        if line in needed:
            needed.update(steps[line].cited)
    position = {line: index for index, line in enumerate(sorted(needed))}
    return [steps[line]._replace(cited=tuple(position[other] for other in steps[line].cited)) for line in position]


def trimmed(proof: Proof, system: System | None = None) -> Proof:
    """The proof without unused steps, checked again, in another system if one is given."""
    context = replace(proof.context, system=system) if system else proof.context
    return check(context, proof.goal, needed_steps(proof.steps))
