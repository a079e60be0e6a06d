"""A found proof as a textbook would write it: its routine steps are folded into the lines that need them.

    P(A) = P(A & B) + P(A & ~B)  by QU3                  P(A) = P(A & B) + P(A & ~B)  by QU3
    P(A & ~B) >= 0               by QU1         becomes  P(A & B) <= P(A)             by Ineq 1, QU1
    P(A & B) <= P(A)             by Ineq 1, 2

A line is folded only if the elaborator gets its steps back and the kernel accepts them. Otherwise it stays as it is.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import islice
from typing import NamedTuple, cast

from cilogic.elaborate.arithmetic import is_for_sums
from cilogic.elaborate.sight import Sight, terms_of
from cilogic.errors import LimitError
from cilogic.kernel import RULES, Proof, Step
from cilogic.logic.formulas import FALSE, TRUE, ZERO, Comparison, Formula, Likelihood, conjunction, total
from cilogic.logic.traversal import is_event, walk
from cilogic.script.unsaid import Request, Unsaid, unsaid_steps
from cilogic.solvers.diagrams import NEVER

MAX_STEPS = 150  # a longer proof is not for reading, and checks faster as it stands

_FOLDED_INTO = {
    "Ineq": ("QUGen", "QU1", "QU2"),
    "Poly": ("QUGen",),
    **dict.fromkeys(("SYM", "DEC", "WU", "CON", "IND"), ("SYM", "DEC")),
}
_ROUTINE = frozenset().union(*_FOLDED_INTO.values())


class Folded(NamedTuple):
    step: Step  # it cites other folded lines, by their position
    named: tuple[str, ...] = ()  # the axioms that it cites by name
    only_renames: bool = False  # it is arithmetic, once equivalent events are one


def unfolded(proof: Proof) -> list[Folded]:
    return [Folded(step) for step in proof.steps]


def folded(proof: Proof) -> list[Folded]:
    if len(proof.steps) > MAX_STEPS or proof.context.strict or proof.rules_used.isdisjoint(_ROUTINE):
        return unfolded(proof)
    if any(RULES[rule].makes_table for rule in proof.rules_used):  # table steps are short as they are
        return unfolded(proof)
    try:
        return _Folder(proof, respells=True).lines() or _Folder(proof, respells=False).lines() or unfolded(proof)
    except LimitError:
        return unfolded(proof)


class _Folder:
    def __init__(self, proof: Proof, respells: bool) -> None:
        self.proof, self.steps = proof, list(proof.steps)
        self.context = replace(proof.context, network=None)
        self.theorems: set[int] = set()
        for index, step in enumerate(self.steps):
            is_given = RULES[step.rule].reads
            if not is_given and self.theorems.issuperset(step.cited):
                self.theorems.add(index)
        self.sight, self.spellings = Sight(True), dict[int, Likelihood]()
        if respells:
            self._respell()

    def _respell(self) -> None:
        """Each split in the words of the question where it has some, and otherwise in the fewest."""
        formulas = list(map(self._formula, range(len(self.steps))))
        terms = [term for formula in formulas for term in terms_of(formula)]
        terms += [Likelihood(event, None, term.agent) for term in terms[:1] for event in (TRUE, FALSE)]
        asked = [term for formula in (self.proof.goal, *self.proof.premises_used) for term in terms_of(formula)]
        for term in [*asked, *sorted([*terms, *map(self._shortened, terms)], key=lambda each: len(list(walk(each))))]:
            self.spellings.setdefault(self.sight.number(term), term)
        for index, step in enumerate(self.steps[:-1]):
            if step.rule == "QU3" and len(parts := terms_of(self._formula(index))) == 3:
                whole, *halves = [self.spellings[self.sight.number(term)] for term in parts]
                if self._formula(index) == Comparison(parts[0], "=", total(parts[1:])):
                    self.steps[index] = step._replace(statement=Comparison(whole, "=", total(halves)))

    def _shortened(self, term: Likelihood) -> Likelihood:
        """As a conjunction of values, if it is one."""
        events = self.sight.events
        cubes = list(islice(events.cubes(self.sight.worlds(term.event)), 2)) if is_event(term.event) else []
        if len(cubes) != 1:
            return term
        return Likelihood(conjunction(events.literal(*pair) for pair in cubes[0].items()), None, term.agent)

    def _formula(self, index: int) -> Formula:
        return cast(Formula, self.steps[index].statement)

    def lines(self) -> list[Folded] | None:
        """None if a line that must stay as it is cites one that was respelt."""
        found: dict[int, Folded] = {}
        wanted = {len(self.steps) - 1}
        for index in reversed(range(len(self.steps))):
            if index in wanted:
                line = self._folded(index)
                if line is None and any(
                    self.steps[at] != self.proof.steps[at] for at in (index, *self.steps[index].cited)
                ):
                    return None
                found[index] = line or Folded(self.steps[index])
                wanted.update(found[index].step.cited)
        position = {index: at for at, index in enumerate(sorted(found))}
        lines = [found[index] for index in position]
        return [
            line._replace(step=line.step._replace(cited=tuple(map(position.__getitem__, line.step.cited))))
            for line in lines
        ]

    def _folded(self, index: int) -> Folded | None:
        step = self.steps[index]
        if step.rule == "QU3" and step != self.proof.steps[index]:
            return self._line(step, "QU3", (), ())
        if self._is_renaming(index):
            return self._line(step, "QUGen", (), ())
        if self._is_impossibility(index):
            return self._line(step, "QU3", (), ())
        if step.rule not in _FOLDED_INTO or (step.rule == "Poly" and step.multipliers):
            return None
        cited: dict[int, None] = {}
        rules, pending = set(), list(reversed(step.cited))
        while pending:
            rule = self.steps[at := pending.pop()].rule
            is_routine = rule in _FOLDED_INTO[step.rule] and (rule != "QUGen" or self._is_renaming(at))
            if is_routine and (rule not in ("SYM", "DEC") or self.steps[at].cited):
                rules.add(rule)
                pending += self.steps[at].cited if rule != "QUGen" else ()
            else:
                cited[at] = None
        if not rules and all(self.steps[at] == self.proof.steps[at] for at in cited):
            return None
        own = "DEC" if step.rule == "SYM" and "DEC" in rules else step.rule
        return self._line(step, own, tuple(sorted(rules & {"QU1", "QU2"})), tuple(cited))

    def _is_renaming(self, index: int) -> bool:
        step = self.steps[index]
        return step.rule == "QUGen" and self.steps[step.cited[0]][1:3] == ("Prop", ())

    def _is_impossibility(self, index: int) -> bool:
        statement = self.steps[index].statement
        return (
            self.steps[index].rule == "Ineq"
            and isinstance(statement, Comparison)
            and (statement.relation, statement.right) == ("=", ZERO)
            and isinstance(statement.left, Likelihood)
            and self.sight.worlds(statement.left.event) == NEVER
        )

    def _line(self, step: Step, rule: str, named: tuple[str, ...], cited: tuple[int, ...]) -> Folded | None:
        lines = {self._formula(at): at for at in cited}
        theorems = frozenset([formula for formula, at in lines.items() if at in self.theorems])
        statement, rules = cast(Formula, step.statement), self.context.system.rules
        if step.multipliers and not is_for_sums(statement, list(lines)):
            return None  # it needs no solver as it stands
        found = unsaid_steps(Request(statement, (rule, *named), tuple(lines), theorems, self.context, rules))
        if isinstance(found, str) and found in named:
            return self._line(step, rule, tuple([name for name in named if name != found]), cited)
        if not isinstance(found, Unsaid):
            return None
        if step.multipliers and any(each.rule == "Ineq" and not each.multipliers for each in found.steps):
            return None
        *given, last = found.steps
        if last.rule == rule and all(each.rule == "?" for each in given):  # one step, which keeps its multipliers
            own = tuple([lines[cast(Formula, given[at].statement)] for at in last.cited])
            return Folded(last._replace(cited=own, note=step.note))
        is_renaming = rule == "Ineq" and not named  # and nothing else is unsaid
        if rule == "Ineq" and not lines and (named or "QUGen" in found.routine):
            rule, named, is_renaming = named[0] if named else "QUGen", named[1:], False
        return Folded(Step(statement, rule, tuple(lines.values()), None, step.note), named, is_renaming)
