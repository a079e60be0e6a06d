"""The Boolean search: ways to make formulas true that avoid every conflict learnt so far.

It knows what Prop knows and no more, so when no way is left, one Prop step says so. Only the literals that matter are
given: for `a & (b or c)` they are `a, b` or `a, c`. A conjunction of comparisons, the commonest case, needs no Z3.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Hashable, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import product
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from cilogic.kernel.core.abbreviations import unfold
from cilogic.logic.formulas import (
    NEGATED,
    WEAK,
    And,
    Comparison,
    Constant,
    Formula,
    Iff,
    Implies,
    Is,
    Not,
    Or,
    conjunction,
)
from cilogic.logic.traversal import CONNECTIVES, children
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.smt import is_satisfiable

if TYPE_CHECKING:
    import z3

Literals: TypeAlias = tuple[Formula, ...]  # comparisons not by `!=`; other leaves, perhaps under one Not

_MAX_MINIMIZED = 100
# A context is never used again, so that no answer depends on earlier questions. But were the last one freed at once,
# its memory would go back to the system, and fetching that again takes longer than a small question.
_latest: deque[z3.Context] = deque(maxlen=1)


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


def polarities(formulas: Iterable[Formula]) -> Iterator[tuple[Formula, bool]]:
    """Each part that the connectives join, with each truth value of it that can help to make the formulas true."""
    pending = [(formula, True) for formula in reversed(list(formulas))]
    seen = set()
    while pending:
        formula, truth = item = pending.pop()
        if item in seen:
            continue
        seen.add(item)
        if isinstance(formula, Not):
            pending.append((formula.operand, not truth))
        elif isinstance(formula, Implies):
            pending += [(formula.consequent, truth), (formula.antecedent, not truth)]
        elif isinstance(formula, CONNECTIVES):
            pending += product(reversed(children(formula)), (True, False) if isinstance(formula, Iff) else (truth,))
        else:
            yield item


class BooleanSearch:
    def __init__(self, deadline: Deadline, encoding: Encoding | None = None) -> None:
        self.deadline, self.encoding = deadline, encoding or Encoding()
        self._switches: dict[Formula | Literals, z3.BoolRef] = {}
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
        core = self._core([*formulas, *forbidden])
        if core is None:
            model, chosen = self._solver.model(), list[Formula]()
            for formula in formulas:
                self.encoding.explain(formula, True, model, chosen)
            return tuple(dict.fromkeys(chosen))
        for spare in reversed(list(core)) if len(core) <= _MAX_MINIMIZED else ():
            if spare in core:
                core = self._core([each for each in core if each != spare]) or core
        conflicts = [each for each in core if isinstance(each, tuple)]
        return Core([each for each in core if not isinstance(each, tuple)], conflicts)

    @cached_property
    def _solver(self) -> z3.Solver:
        import z3

        return z3.SimpleSolver(ctx=self.encoding.context)

    def _core(self, items: list[Formula | Literals]) -> list[Formula | Literals] | None:
        """Those that Z3 needs for a contradiction, or None if there is none. Each has a switch that turns it on."""
        import z3

        for item in items:
            if item not in self._switches:
                self.deadline.check()
                self._switches[item] = z3.FreshBool(ctx=self.encoding.context)
                claim = Not(conjunction(item)) if isinstance(item, tuple) else item
                self._solver.add(z3.Implies(self._switches[item], self.encoding.term(claim)))
        if is_satisfiable(self._solver, self.deadline, *[self._switches[item] for item in items]):
            return None
        used = {switch.get_id() for switch in self._solver.unsat_core()}
        return [item for item in dict.fromkeys(items) if self._switches[item].get_id() in used]

    def _clash(self, comparisons: list[Comparison]) -> list[Comparison]:
        """A strict comparison and a weak one that Prop reads as its denial, in their order. Or none."""
        denied = {basic: each for each in comparisons if each.relation not in WEAK for basic in self._basics(each)}
        for weak in comparisons if denied else ():
            for basic in self._basics(weak) if weak.relation in WEAK else ():
                if basic in denied:
                    return [each for each in comparisons if each in (weak, denied[basic])]
        return []


class Encoding:
    """Formulas in Z3's terms. Searches for one question share one, as starting Z3 costs more than a small search."""

    def __init__(self) -> None:
        self._letters: dict[Hashable, z3.BoolRef] = {}
        self._terms: dict[Formula, z3.BoolRef] = {}

    @cached_property
    def context(self) -> z3.Context:
        import z3

        context = z3.Context()
        _latest.append(context)
        return context

    def term(self, formula: Formula) -> z3.BoolRef:
        if formula not in self._terms:
            self._terms[formula] = self._translate(formula)
        return self._terms[formula]

    def _letter(self, key: Hashable) -> z3.BoolRef:
        if key not in self._letters:
            import z3

            self._letters[key] = z3.FreshBool(ctx=self.context)
        return self._letters[key]

    def _translate(self, formula: Formula) -> z3.BoolRef:
        import z3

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
                return self.term(left) == self.term(right)
            case Not() | And() | Or() | Implies():
                return getattr(z3, type(formula).__name__)(*map(self.term, children(formula)))
        return self._letter(formula)

    def explain(self, formula: Formula, truth: bool, model: z3.ModelRef, literals: list[Formula]) -> None:
        """Collect only the literals that the formula needs for its truth value in the model."""
        import z3

        def value(part: Formula) -> bool:
            return bool(z3.is_true(model.eval(self.term(part), model_completion=True)))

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
            self.explain(part, its_truth, model, literals)
