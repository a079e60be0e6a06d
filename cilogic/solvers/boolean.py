"""The Boolean search: ways to make formulas true that avoid every conflict learnt so far.

It knows what Prop knows and no more, so when no way is left, one Prop step says so. Only the literals that matter are
given: for `a & (b or c)` they are `a, b` or `a, c`. A conjunction of comparisons, the commonest case, needs no Z3.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from functools import cache
from typing import Any, NamedTuple, TypeAlias

from cilogic.kernel.core.abbreviations import unfold
from cilogic.logic.formulas import NEGATED, WEAK, And, Comparison, Constant, Formula, Iff, Implies, Is, Not, Or
from cilogic.logic.traversal import CONNECTIVES, children
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.smt import is_satisfiable

Literals: TypeAlias = tuple[Formula, ...]  # comparisons not by `!=`; other leaves, perhaps under one Not

_MAX_MINIMIZED = 100


class Core(NamedTuple):
    """Some of the formulas, which are contradictory once these conjunctions are ruled out."""

    formulas: list[Formula]
    forbidden: list[Literals]


def comparisons_in(literals: Literals) -> list[Comparison]:
    return [each for each in literals if isinstance(each, Comparison)]


def forced_literals(formula: Formula, truth: bool = True) -> tuple[list[Formula], bool]:
    """The literals that the formula's truth value forces at a glance, and whether they say all of it."""
    match formula:
        case Not(operand):
            return forced_literals(operand, not truth)
        case Constant(value):
            return [], value == truth
        case Comparison(left, relation, right):
            relation = relation if truth else NEGATED[relation]
            return ([], False) if relation == "!=" else ([Comparison(left, relation, right)], True)
        case And(operands) | Or(operands) if truth == isinstance(formula, And):
            parts = [forced_literals(operand, truth) for operand in operands]
        case Implies(antecedent, consequent) if not truth:
            parts = [forced_literals(antecedent), forced_literals(consequent, False)]
        case _:
            return ([], False) if isinstance(formula, CONNECTIVES) else ([formula if truth else Not(formula)], True)
    return [each for literals, _ in parts for each in literals], all(whole for _, whole in parts)


class BooleanSearch:
    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self._encoding: _Encoding | None = None
        self._basics = cache(lambda comparison: unfold(comparison)[0])

    def branch(self, formulas: Sequence[Formula], forbidden: Sequence[Literals] = ()) -> Literals | Core:
        """Literals that imply all the formulas, with no forbidden conjunction among them.

        A core keeps earlier formulas in preference to later ones.
        """
        self.deadline.check()
        sources: dict[Formula, Formula] = {}
        is_conjunction = True
        for formula in formulas:
            literals, whole = forced_literals(formula)
            is_conjunction &= whole and all(isinstance(each, Comparison) for each in literals)
            for each in literals:
                sources.setdefault(each, formula)
        for conflict in forbidden:
            if all(each in sources for each in conflict):
                return Core(list(dict.fromkeys(sources[each] for each in conflict)), [conflict])
        if is_conjunction:
            clash = self._clash([each for each in sources if isinstance(each, Comparison)])
            return Core(list(dict.fromkeys(sources[each] for each in clash)), []) if clash else tuple(sources)
        self._encoding = self._encoding or _Encoding()
        return self._encoding.branch(formulas, forbidden, self.deadline)

    def _clash(self, comparisons: list[Comparison]) -> list[Comparison]:
        """A strict comparison and a weak one that Prop reads as its denial, in their order. Or none."""
        denied = {basic: each for each in comparisons if each.relation not in WEAK for basic in self._basics(each)}
        for weak in comparisons if denied else ():
            for basic in self._basics(weak) if weak.relation in WEAK else ():
                if basic in denied:
                    return [each for each in comparisons if each in (weak, denied[basic])]
        return []


class _Encoding:
    """Z3 as a SAT solver. Each formula and each conflict has a switch, from which cores are read."""

    def __init__(self) -> None:
        import z3

        self.z3 = z3
        self.context = z3.Context()
        self.solver = z3.SimpleSolver(ctx=self.context)
        self.letters: dict[Hashable, Any] = {}
        self.encoded: dict[Formula, Any] = {}
        self.switches: dict[Formula | Literals, Any] = {}

    def branch(self, formulas: Sequence[Formula], forbidden: Sequence[Literals], deadline: Deadline) -> Literals | Core:
        core = self._core([*formulas, *forbidden], deadline)
        if core is None:
            model, literals = self.solver.model(), list[Formula]()
            for formula in formulas:
                self._exis_conjunction(formula, True, model, literals)
            return tuple(dict.fromkeys(literals))
        for spare in reversed(list(core)) if len(core) <= _MAX_MINIMIZED else ():
            if spare in core:
                core = self._core([each for each in core if each != spare], deadline) or core
        return Core(
            [each for each in core if not isinstance(each, tuple)], [each for each in core if isinstance(each, tuple)]
        )

    def _core(self, items: list[Formula | Literals], deadline: Deadline) -> list[Formula | Literals] | None:
        z3 = self.z3
        for item in items:
            if item not in self.switches:
                deadline.check()
                self.switches[item] = z3.FreshBool(ctx=self.context)
                if isinstance(item, tuple):
                    claim = z3.Not(z3.And(*map(self._encode, item), self.context))
                else:
                    claim = self._encode(item)
                self.solver.add(z3.Implies(self.switches[item], claim))
        if is_satisfiable(self.solver, deadline, *[self.switches[item] for item in items]):
            return None
        used = {switch.get_id() for switch in self.solver.unsat_core()}
        return [item for item in dict.fromkeys(items) if self.switches[item].get_id() in used]

    def _letter(self, key: Hashable) -> Any:
        if key not in self.letters:
            self.letters[key] = self.z3.FreshBool(ctx=self.context)
        return self.letters[key]

    def _encode(self, formula: Formula) -> Any:
        if formula not in self.encoded:
            self.encoded[formula] = self._translate(formula)
        return self.encoded[formula]

    def _translate(self, formula: Formula) -> Any:
        z3 = self.z3
        match formula:
            case Constant(value):
                return z3.BoolVal(value, self.context)
            case Is(variable, value):  # the variable takes the first value whose letter is true, or else its last
                earlier = [z3.Not(self._letter((variable, other))) for other in range(value)]
                own = [self._letter((variable, value))] if value < len(variable.values) - 1 else []
                return z3.And(*earlier, *own, self.context)
            case Comparison():
                basics, asserted = unfold(formula)
                both = z3.And(*map(self._letter, basics))
                return both if asserted else z3.Not(both)
            case Iff(left, right):
                return self._encode(left) == self._encode(right)
            case Not() | And() | Or() | Implies():
                return getattr(z3, type(formula).__name__)(*map(self._encode, children(formula)))
        return self._letter(formula)

    def _exis_conjunction(self, formula: Formula, truth: bool, model: Any, literals: list[Formula]) -> None:
        """Collect only the literals that the formula needs for its truth value in the model."""

        def value(part: Formula) -> bool:
            return bool(self.z3.is_true(model.eval(self._encode(part), model_completion=True)))

        forced, whole = forced_literals(formula, truth)
        if whole:
            literals.extend(forced)
            return
        parts: list[tuple[Formula, bool]]
        match formula:
            case Not(operand):
                parts = [(operand, not truth)]
            case Comparison(left, _, right):
                less = Comparison(left, "<", right)
                parts = [(less if value(less) else Comparison(left, ">", right), True)]
            case And(operands) | Or(operands):
                parts = [(operand, truth) for operand in operands]
                if truth != isinstance(formula, And):
                    parts = [next(part for part in parts if value(part[0]) == truth)]
            case Implies(antecedent, consequent) if truth:
                parts = [(consequent, True) if value(consequent) else (antecedent, False)]
            case _:
                parts = [(part, value(part)) for part in children(formula)]
        for part, its_truth in parts:
            self._exis_conjunction(part, its_truth, model, literals)
