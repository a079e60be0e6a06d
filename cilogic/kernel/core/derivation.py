"""The checker: a list of lines that grows only by steps that their rules accept, and the proof that it ends in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, final

from cilogic.kernel.core.abbreviations import same
from cilogic.kernel.core.context import Context, Rejection, Step, System
from cilogic.kernel.core.rule import Rule, View
from cilogic.kernel.rules import RULES
from cilogic.kernel.tables.table import Table
from cilogic.logic.formulas import Formula, Implies, Term, conjuncts
from cilogic.logic.scopes import Scope

_NETWORK = 1  # in a line's mask of what it rests on; premise i is the bit 2 << i


@final
@dataclass(frozen=True, slots=True, init=False, repr=False)
class Proof:
    """Steps that the kernel has checked, the last of which states the goal. Only `Derivation.finish` makes one."""

    context: Context
    goal: Formula
    steps: tuple[Step, ...]
    rules_used: frozenset[str]
    premises_used: tuple[Formula, ...]  # those that the goal rests on
    uses_network: bool  # the goal rests on Ax(B)
    used_solver: bool  # Z3 decided a step
    needs: System  # just what the steps use. They are a proof in every system that includes it

    def __init__(self, *arguments: object, **options: object) -> None:
        raise TypeError("only the kernel makes a Proof: give the steps to `check`")

    def __reduce__(self) -> tuple[object, tuple[object, ...]]:
        return check, (self.context, self.goal, self.steps)  # a copy is checked again

    def __repr__(self) -> str:
        return f"<Proof of {len(self.steps)} steps in {self.context.system.name}>"

    def in_system(self, system: System) -> Proof:
        """The same proof, in another system that has all that it uses."""
        if not system.includes(self.needs):
            raise Rejection("rule-not-in-system", f"the proof uses more than {system.name} has")
        parts = {field.name: getattr(self, field.name) for field in fields(self)}
        return _sealed(**parts | {"context": replace(self.context, system=system)})


def _sealed(**parts: object) -> Proof:
    proof = object.__new__(Proof)
    for name, part in parts.items():
        object.__setattr__(proof, name, part)
    return proof


class Derivation:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._premises = {premise: index for index, premise in enumerate(context.premises)}
        self._rules: dict[str, tuple[Rule, View]] = {}  # those that the system has been found to have
        self._steps: list[Step] = []
        self._facts: list[Formula | Table | None] = []  # None: a table that was freed or never computed
        self._rests_on: list[int] = []
        self._has_gap = self._used_solver = self._used_nesting = self._used_implication = False

    @property
    def context(self) -> Context:
        return self._context

    def __len__(self) -> int:
        return len(self._steps)

    def step(self, line: int) -> Step:
        return self._steps[line]

    def is_theorem(self, line: int) -> bool:
        """Whether the line rests on no premise and no network."""
        return not self._rests_on[line]

    def table(self, line: int) -> Table:
        fact = self._facts[line]
        if not isinstance(fact, Table):
            raise _unavailable()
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
        step = Step(statement, rule, cited, None if multipliers is None else tuple(multipliers), note)
        tables, formulas, rests_on = self._cited(cited) if cited else ([], [], 0)
        declared, view = self._rules.get(rule) or self._admitted(rule)
        conclusion, is_implication = step, declared.as_implication and not cited and isinstance(statement, Implies)
        if is_implication:
            formulas, conclusion = self._as_rule(step)
        self._require_shape(step, declared, tables, len(formulas))
        view.used_solver = view.used_nesting = False
        table = declared.check(conclusion, [*tables, *formulas], view)
        if declared.cites_only_theorems and rests_on:
            hint = "a bare `A <-> B` holds at the actual world only; `P(A <-> B) = 1` constrains probabilities"
            raise Rejection("qugen-premise", f"{rule} applies only to a line that rests on no premise", hint=hint)
        if declared.reads == "network":
            rests_on |= _NETWORK
        elif declared.reads == "premise":
            rests_on |= 2 << self._premise_index(statement)
        self._used_solver |= view.used_solver
        self._used_nesting |= view.used_nesting
        self._used_implication |= is_implication
        return self._record(step, table if isinstance(table, Table) else None, rests_on)

    def admit(self, statement: Formula | Scope) -> int:
        """Leave a gap, so that later lines can be checked. The derivation can then never finish."""
        self._has_gap = True
        return self._record(Step(statement, "?"), None, 0)

    def release(self, line: int) -> None:
        """Free a table that no later step will cite."""
        if isinstance(self._facts[line], Table):
            self._facts[line] = None

    def finish(self, goal: Formula) -> Proof:
        if not self._steps or isinstance(goal, Scope) or not same(self._steps[-1].statement, goal):
            raise Rejection("goal-mismatch", "the last line is not the goal", goal)
        if self._has_gap:
            raise Rejection("gap", "the proof has a gap")
        rests_on, rules = self._rests_on[-1], frozenset([step.rule for step in self._steps])
        needed = frozenset().union(*[RULES[rule].needs for rule in rules])
        return _sealed(
            context=self._context,
            goal=goal,
            steps=tuple(self._steps),
            rules_used=rules,
            premises_used=tuple(each for index, each in enumerate(self._context.premises) if rests_on & (2 << index)),
            uses_network=bool(rests_on & _NETWORK),
            used_solver=self._used_solver,
            needs=System("", needed, self._used_nesting, self._used_implication),
        )

    def _record(self, step: Step, table: Table | None, rests_on: int) -> int:
        self._steps.append(step)
        self._facts.append(table if isinstance(step.statement, Scope) else step.statement)
        self._rests_on.append(rests_on)
        return len(self._steps) - 1

    def _cited(self, cited: tuple[int, ...]) -> tuple[list[Table], list[Formula], int]:
        """The tables and the formulas on these lines, and what they rest on."""
        tables: list[Table] = []
        formulas: list[Formula] = []
        rests_on = 0
        for line in cited:
            if type(line) is not int or not 0 <= line < len(self._facts):
                raise Rejection("bad-citation", "a step may cite only earlier lines")
            rests_on |= self._rests_on[line]
            fact = self._facts[line]
            if isinstance(fact, Table):
                tables.append(fact)
            elif fact is None:
                raise _unavailable()
            else:
                formulas.append(fact)
        return tables, formulas, rests_on

    def _admitted(self, name: str) -> tuple[Rule, View]:
        if (rule := RULES.get(name)) is None:
            raise Rejection("unknown-rule", f"there is no rule `{name}`")
        if not rule.needs <= self._context.system.rules:
            raise Rejection("rule-not-in-system", f"{name} is not a rule of {self._context.system.name}")
        return self._rules.setdefault(name, (rule, View(self._context, rule)))

    def _as_rule(self, step: Step) -> tuple[list[Formula], Step]:
        """`f & g -> h` is checked as the step from f and g to h."""
        system, statement = self._context.system, step.statement
        if not system.implications:
            message = f"in {system.name}, {step.rule} is a rule and cannot be stated as an implication"
            raise Rejection("rule-as-implication", message, hint="use `system graphoid`")
        assumed: list[Formula] = []
        while isinstance(statement, Implies):
            assumed.extend(conjuncts(statement.antecedent))
            statement = statement.consequent
        return assumed, step._replace(statement=statement)

    def _require_shape(self, step: Step, rule: Rule, tables: list[Table], formulas: int) -> None:
        """The step must state and cite the kinds of line that its rule declares."""
        statement = step.statement
        if rule.makes_table != isinstance(statement, Scope):
            kind = "a table" if rule.makes_table else "a formula, not a table"
            raise Rejection("wrong-kind", f"{step.rule} states {kind}")
        if step.multipliers is not None and not rule.takes_multipliers:
            raise Rejection("unexpected-multipliers", f"{step.rule} takes no multipliers")
        if len(tables) != rule.tables or rule.formulas not in (formulas, None):
            raise Rejection("citation-count", f"{step.rule} cites {rule.cites()}")
        has_factor = isinstance(statement, Scope) and statement.is_factor
        for table in tables:
            has_factor |= table.scope.is_factor
        if has_factor and not rule.takes_factors:
            raise Rejection("not-a-likelihood", f"{step.rule} is about likelihoods, and a factor holds none")
        if self._context.strict and (tables or rule.makes_table or (rule.abbreviates_mp and formulas)):
            what = f"{step.rule} with citations" if rule.formulas is None else "a table step"
            raise Rejection("not-strict", f"a strict proof cannot use {what}", hint="expand the proof first")

    def _premise_index(self, statement: Any) -> int:
        if statement in self._premises:
            return self._premises[statement]
        for premise, index in self._premises.items():
            if same(premise, statement):
                return index
        raise Rejection("not-a-premise", "this formula is not one of the premises")


def _unavailable() -> Rejection:
    return Rejection("table-unavailable", "the cited table has no checked numbers")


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
