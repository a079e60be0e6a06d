"""The checker: a list of lines that grows only by steps that their rules accept."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from cilogic.kernel.core.abbreviations import same
from cilogic.kernel.proof import Context, Proof, Rejection, Step, Table
from cilogic.kernel.rules import RULES
from cilogic.logic.formulas import Formula, Implies, Term, conjuncts
from cilogic.logic.scopes import Scope

_NETWORK = 1  # in a line's mask of premises; premise i is the bit 2 << i


class Derivation:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._steps: list[Step] = []
        self._facts: list[Formula | Table | None] = []  # None: a table that was freed or never computed
        self._rests_on: list[int] = []
        self._has_gap = False
        self._premises = {premise: index for index, premise in enumerate(context.premises)}
        self._rules = {name: rule for name, rule in RULES.items() if rule.needs <= context.system.rules}

    @property
    def context(self) -> Context:
        return self._context

    def __len__(self) -> int:
        return len(self._steps)

    def step(self, line: int) -> Step:
        return self._steps[line]

    def table(self, line: int) -> Table:
        fact = self._facts[line]
        if not isinstance(fact, Table):
            raise Rejection("table-unavailable", "the cited table has no checked numbers")
        return fact

    def add(
        self,
        statement: Formula | Scope,
        rule: str,
        *cited: int,
        multipliers: tuple[Term, ...] | None = None,
        note: str = "",
    ) -> int:
        """Check one step and return its line, or raise a Rejection and change nothing."""
        step, known = Step(statement, rule, cited, multipliers, note), self._facts
        rests_on = 0
        tables: list[Any] = []
        formulas: list[Any] = []
        for line in cited:
            if type(line) is not int or not 0 <= line < len(known):
                raise Rejection("bad-citation", "a step may cite only earlier lines")
            rests_on |= self._rests_on[line]
            fact = known[line] or self.table(line)
            (tables if type(fact) is Table else formulas).append(fact)
        table = self._apply(step, tables, formulas)
        if rule == "Ax" or rule == "load":
            rests_on = _NETWORK
        elif rule == "Premise":
            rests_on = 2 << self._premise_index(statement)
        elif rule == "QUGen" and rests_on:
            hint = "a bare `A <-> B` holds at the actual world only; `P(A <-> B) = 1` constrains probabilities"
            raise Rejection("qugen-premise", "QUGen applies only to a line that rests on no premise", hint=hint)
        return self._record(step, table if isinstance(statement, Scope) else statement, rests_on)

    def admit(self, statement: Formula | Scope) -> int:
        """Leave a gap, so that later lines can be checked. The derivation can then never finish."""
        self._has_gap = True
        return self._record(Step(statement, "?"), None if isinstance(statement, Scope) else statement, 0)

    def release(self, line: int) -> None:
        """Free a table that no later step will cite."""
        if isinstance(self._facts[line], Table):
            self._facts[line] = None

    def finish(self, goal: Formula) -> Proof:
        if not self._steps or not same(self._steps[-1].statement, goal):
            raise Rejection("goal-mismatch", "the last line is not the goal", goal)
        if self._has_gap:
            raise Rejection("gap", "the proof has a gap")
        mask = self._rests_on[-1]
        used = tuple(premise for index, premise in enumerate(self._context.premises) if mask & (2 << index))
        rules = frozenset(step.rule for step in self._steps)
        return Proof(self._context, goal, tuple(self._steps), rules, used, bool(mask & _NETWORK))

    def _record(self, step: Step, fact: Formula | Table | None, rests_on: int) -> int:
        self._steps.append(step)
        self._facts.append(fact)
        self._rests_on.append(rests_on)
        return len(self._steps) - 1

    def _premise_index(self, statement: Any) -> int:
        if statement in self._premises:
            return self._premises[statement]
        for premise, index in self._premises.items():
            if same(premise, statement):
                return index
        raise Rejection("not-a-premise", "this formula is not one of the premises")

    def _apply(self, step: Step, tables: list[Table], formulas: list[Formula]) -> Table | None:
        statement, name, context = step.statement, step.rule, self._context
        rule = self._rules.get(name)
        if rule is None:
            if name not in RULES:
                raise Rejection("unknown-rule", f"there is no rule `{name}`")
            raise Rejection("rule-not-in-system", f"{name} is not a rule of {context.system.name}")
        check, _, formula_count, table_count, makes_table, as_implication, takes_multipliers = rule
        if makes_table != isinstance(statement, Scope):
            raise Rejection("wrong-kind", f"{name} states {'a table' if makes_table else 'a formula, not a table'}")
        if step.multipliers is not None and not takes_multipliers:
            raise Rejection("unexpected-multipliers", f"{name} takes no multipliers")
        if as_implication and not step.cited and isinstance(statement, Implies):
            if not context.system.implications:
                message = f"in {context.system.name}, {name} is a rule and cannot be stated as an implication"
                raise Rejection("rule-as-implication", message, hint="use `system graphoid`")
            while isinstance(statement, Implies):
                formulas.extend(conjuncts(statement.antecedent))
                statement = statement.consequent
            step = step._replace(statement=statement)
        if len(tables) != table_count or (len(formulas) != formula_count and formula_count is not None):
            raise Rejection("citation-count", f"{name} cites {rule.cites()}")
        if context.strict and (tables or makes_table or (formula_count is None and formulas)):
            what = f"{name} with citations" if formula_count is None else "a table step"
            raise Rejection("not-strict", f"a strict proof cannot use {what}", hint="run `cilogic expand`")
        return check(step, tables + formulas, context)


def check(context: Context, goal: Formula, steps: Sequence[Step]) -> Proof:
    """Replay the steps, freeing each table after its last use."""
    last_use = {line: index for index, step in enumerate(steps) for line in step.cited}
    derivation = Derivation(context)
    for index, step in enumerate(steps):
        derivation.add(step.statement, step.rule, *step.cited, multipliers=step.multipliers, note=step.note)
        for line in step.cited:
            if last_use[line] == index:
                derivation.release(line)
    return derivation.finish(goal)
