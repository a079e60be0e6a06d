"""Prop and MP."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from functools import lru_cache, partial, reduce
from operator import and_, or_
from typing import Any

from cilogic.kernel.core.abbreviations import same, unfold
from cilogic.kernel.core.context import Rejection, Step
from cilogic.kernel.core.rule import View
from cilogic.kernel.core.solver import SmtText, Solver
from cilogic.logic.formulas import And, Comparison, Constant, Formula, Iff, Implies, Is, Not, Or, conjunction
from cilogic.logic.traversal import leaves

_MAX_TABLE_ROWS = 2**14  # past this, Z3 is quicker than a truth table


def modus_ponens(step: Step, cited: list[Formula], view: View) -> None:
    readings = [(minor, major) for minor, major in (cited, cited[::-1]) if isinstance(major, Implies)]
    for minor, major in readings:
        if same(major.antecedent, minor):
            if same(major.consequent, step.statement):
                return
            raise Rejection("mp-conclusion", "MP gives the consequent of the implication", major.consequent)
    if readings:
        raise Rejection("mp-antecedent", "the other cited line must be the antecedent", readings[0][1].antecedent)
    raise Rejection("mp-no-implication", "MP cites a formula `f` and an implication `f -> g`")


def instance(step: Step, cited: list[Formula]) -> Formula:
    """The one axiom instance that a step with citations abbreviates."""
    statement: Any = step.statement
    return Implies(conjunction(cited), statement) if cited else statement


def prop(step: Step, cited: list[Formula], view: View) -> None:
    if cited and step.statement == conjunction(cited):  # the commonest instance, and often the longest
        return
    if not is_tautology(instance(step, cited), view.solver):
        problem = "does not follow from the cited lines by propositional logic" if cited else "is not a tautology"
        raise Rejection("prop-not-tautology", f"the formula {problem}")


def is_tautology(formula: Formula, solver: Callable[[], Solver]) -> bool:
    """True whenever each variable takes exactly one value, whatever the truth of its other parts."""
    sizes: dict[Hashable, int] = {}  # a variable and its number of values, or an opaque part and 2
    for leaf in leaves(formula):
        if type(leaf) is Is:
            sizes[leaf.variable] = len(leaf.variable.values)
        elif type(leaf) is not Constant:
            sizes.update(dict.fromkeys(_opaque(leaf)[0], 2))
    runs, rows = {}, 1
    for key, size in sizes.items():
        runs[key], rows = (rows, size), rows * size
        if rows > _MAX_TABLE_ROWS:
            return solver().is_valid(formula, partial(_for_solver, sizes))
    return ~_truths(formula, rows, runs) & ((1 << rows) - 1) == 0  # false in no row


def _opaque(leaf: Formula) -> tuple[frozenset[Hashable], bool]:
    return unfold(leaf) if isinstance(leaf, Comparison) else (frozenset([leaf]), True)


def _truths(formula: Formula, rows: int, runs: dict[Hashable, tuple[int, int]]) -> int:
    """The formula's column of the truth table, one bit for each row. Higher bits mean nothing."""
    if type(formula) is Is:
        return _column(rows, *runs[formula.variable], formula.value)
    match formula:
        case And(operands):
            return reduce(and_, [_truths(operand, rows, runs) for operand in operands])
        case Not(operand):
            return ~_truths(operand, rows, runs)
        case Iff(left, right):
            return ~(_truths(left, rows, runs) ^ _truths(right, rows, runs))
        case Or(operands):
            return reduce(or_, [_truths(operand, rows, runs) for operand in operands])
        case Implies(antecedent, consequent):
            return ~_truths(antecedent, rows, runs) | _truths(consequent, rows, runs)
        case Constant(value):
            return -1 if value else 0
    keys, asserted = _opaque(formula)
    column = reduce(and_, [_column(rows, *runs[key], 0) for key in keys])
    return column if asserted else ~column


@lru_cache(maxsize=4096)
def _column(rows: int, run: int, size: int, value: int) -> int:
    """The rows r in which `r // run % size` is `value`."""
    period = "0" * (run * (size - 1 - value)) + "1" * run + "0" * (run * value)
    return int(period * (rows // (run * size)), 2)


def _for_solver(sizes: dict[Hashable, int], text: SmtText, leaf: Formula) -> str:
    def takes(key: Hashable, value: int) -> str:
        # One Boolean for each value but the last; the variable takes the first value whose Boolean is true.
        earlier = [f"(not {text.constant((key, other), 'Bool')})" for other in range(value)]
        own = text.constant((key, value), "Bool") if value < sizes[key] - 1 else "true"
        return f"(and {own} {' '.join(earlier)})"

    if isinstance(leaf, Is):
        return takes(leaf.variable, leaf.value)
    keys, asserted = _opaque(leaf)
    conjoined = f"(and {' '.join(takes(key, 0) for key in keys)})"
    return conjoined if asserted else f"(not {conjoined})"
