"""Choosing the facts from which a formula follows by arithmetic, and writing that one step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence
from fractions import Fraction
from functools import reduce
from operator import and_
from typing import TypeVar

from cilogic.elaborate.sight import Fact, Sight
from cilogic.elaborate.tactics import Tactics
from cilogic.kernel.core.inequalities import assumptions
from cilogic.kernel.core.solver import SmtText
from cilogic.kernel.extensions.polynomial import suits_solver
from cilogic.logic import algebra
from cilogic.logic.formulas import And, Comparison, Constant, Formula, Implies, Not, Or, number
from cilogic.logic.traversal import is_event, leaves
from cilogic.solvers.refutations import NumberedSum, Row, absurd_sum, spanning, unsatisfiable_core

MAX_SOLVER_FACTS = 48
MAX_CELLS = 64

_Source = TypeVar("_Source")


def is_arithmetic(formula: Formula) -> bool:
    return all(isinstance(leaf, Comparison | Constant) for leaf in leaves(formula))


def is_linear(formula: Formula) -> bool:
    """Whether Ineq can state or cite it."""
    return all(
        algebra.is_linear(algebra.difference(leaf)) if isinstance(leaf, Comparison) else isinstance(leaf, Constant)
        for leaf in leaves(formula)
    )


def by_sums(sight: Sight, goal: Formula, facts: Sequence[Fact]) -> list[Fact] | None:
    """Facts of which the goal is a weighted sum. For an equation, it is enough that a factor of it is one."""
    facts = _connected(sight, goal, facts)
    rows = [(fact, row) for fact in facts for row in _rows(sight, fact.formula, True) if row.relation != "!="]
    denial = _rows(sight, goal, False)
    cancelled = [Row(_cancelled(row.value), "!=") if row.relation == "!=" else row for row in denial]
    used = None if cancelled == denial else _refuting(cancelled, rows)
    return _refuting(denial, rows) if used is None else used


def _cancelled(value: NumberedSum) -> NumberedSum:
    """`x*y - x*z` as `y - z`. Multiplying out the condition of `P(A | B)*P(B)` leaves such a factor."""
    common = reduce(and_, map(Counter, value)) if value else Counter()
    rest = {tuple(sorted((Counter(key) - common).elements())): coefficient for key, coefficient in value.items()}
    return rest if any(rest) else value


def _refuting(denial: list[Row], rows: list[tuple[_Source, Row]]) -> list[_Source] | None:
    """Where the rows come from that contradict the denial."""
    cases = [[row for row in denial if row.relation != "!="]]
    if target := next((row.value for row in denial if row.relation == "!="), None):
        equations = [(fact, row.value) for fact, row in rows if row.relation == "="]
        if (chosen := spanning(target, [value for _, value in equations])) is not None:
            return list(dict.fromkeys(equations[index][0] for index in chosen))
        if len(equations) == len(rows) and len(denial) == 1:
            return None
        cases = [[*cases[0], Row(side, ">")] for side in (target, {key: -value for key, value in target.items()})]
    elif target is not None:
        return []
    used: list[_Source] = []
    for case in cases:
        if (chosen := absurd_sum([*[row for _, row in rows], *case])) is None:
            return None
        used += [rows[index][0] for index in chosen if index < len(rows)]
    return list(dict.fromkeys(used))


def has_countermodel(sight: Sight, goal: Formula, known: Sequence[Formula]) -> bool:
    """Whether some probabilities make the goal false and the known formulas true, if one linear program shows it."""
    if not is_for_sums(goal, known):
        return False
    terms = sight.distinct([goal, *known])
    if not all(term.agent == terms[0].agent and is_event(term.event) for term in terms):
        return False
    events = sight.events
    if (cells := events.cells([sight.worlds(term.event) for term in terms], MAX_CELLS)) is None:
        return False
    # Each likelihood is the sum of its cells, which are the unknowns -1, -2 and so on.
    masses = {(-1 - index,): cell for index, cell in enumerate(cells)}
    rows = [Row({(): -1, **dict.fromkeys(masses, 1)}, "="), *[Row({mass: 1}, ">=") for mass in masses]]
    for term in terms:
        inside = [mass for mass, cell in masses.items() if events.both(cell, sight.worlds(term.event))]
        rows.append(Row({(sight.number(term),): -1, **dict.fromkeys(inside, 1)}, "="))
    rows += [row for formula in known for row in _rows(sight, formula, True)]
    return _refuting(_rows(sight, goal, False), [(None, row) for row in rows]) is None


def by_solver(sight: Sight, goal: Formula, facts: Sequence[Fact]) -> list[Fact] | None:
    """Facts that give the goal where weighted sums are not enough: there are products, ratios or cases."""
    facts = [fact for fact in _connected(sight, goal, facts) if _suits_solver(fact.formula)][:MAX_SOLVER_FACTS]
    if is_for_sums(goal, [fact.formula for fact in facts]) or not _suits_solver(goal):
        return None
    text = _Text(sight)
    required, *optional = [text.formula(each, text.comparison) for each in (Not(goal), *[f.formula for f in facts])]
    chosen = unsatisfiable_core(len(text.names), required, tuple(optional))
    return None if chosen is None else [facts[index] for index in chosen]


def conclude(tactics: Tactics, sight: Sight, goal: Formula, used: Sequence[Fact]) -> int:
    lines = [fact.write(tactics) for fact in used]
    formulas = [goal, *map(tactics.formula, lines)]
    lines = list(dict.fromkeys([*lines, *sight.equations(tactics, formulas)]))
    stating = next((line for line in lines if tactics.formula(line) == goal), None)
    if stating is not None:
        return stating
    return sum_of(tactics, goal, lines) if all(map(is_linear, formulas)) else tactics.add(goal, "Poly", *lines)


def sum_of(tactics: Tactics, goal: Formula, lines: Sequence[int]) -> int:
    """An Ineq step, with multipliers where one weighted sum shows it, so that checking it needs no solver."""
    formulas = [*map(tactics.formula, lines), Not(goal)]
    comparisons = [leaf for leaf in leaves(*formulas) if isinstance(leaf, Comparison)]
    if any(algebra.linear(each) is None for each in comparisons):
        return tactics.add(goal, "Ineq", *lines)
    sight = Sight(renames=False)
    rows = [row for formula in formulas for row in _rows(sight, formula, True)]
    if rows and rows[-1].relation == "!=":
        weights = spanning(rows[-1].value, [row.value if row.relation == "=" else {} for row in rows[:-1]])
        weights = None if weights is None else weights | {len(rows) - 1: Fraction(-1)}
    else:
        weights = absurd_sum([Row({}, "=") if row.relation == "!=" else row for row in rows])
    multipliers = None if weights is None else tuple([number(weights.get(at, 0)) for at in range(len(rows))])
    return tactics.add(goal, "Ineq", *lines, multipliers=multipliers)


def is_identity(sight: Sight, formula: Formula) -> bool:
    """Whether an equation only restates an abbreviation or renames an event, as Bayes' theorem does."""
    return isinstance(formula, Comparison) and formula.relation == "=" and not value_of(sight, formula)


def value_of(sight: Sight, comparison: Comparison) -> NumberedSum:
    """Left minus right, with its conditions and divisors multiplied out."""
    sight.numbers(comparison)
    return sight.numbered(algebra.difference(comparison).numerator)


def _rows(sight: Sight, formula: Formula, truth: bool) -> list[Row]:
    sight.numbers(formula)
    return [Row(sight.numbered(value), relation) for value, relation in assumptions(formula, truth)]


def is_for_sums(goal: Formula, known: Sequence[Formula]) -> bool:
    """Whether weighted sums decide that the goal follows, so that no solver could do more."""
    is_equation = isinstance(goal, Comparison) and algebra.linear(goal) is not None
    return (is_equation or _has_one_case(goal, False)) and all(_has_one_case(each, True) for each in known)


def _has_one_case(formula: Formula, truth: bool) -> bool:
    match formula:
        case Comparison(relation=relation):
            return relation != ("!=" if truth else "=") and algebra.linear(formula) is not None
        case Not(operand):
            return _has_one_case(operand, not truth)
        case And(operands) | Or(operands) if truth == isinstance(formula, And):
            return all(_has_one_case(operand, truth) for operand in operands)
        case Implies(antecedent, consequent) if not truth:
            return _has_one_case(antecedent, True) and _has_one_case(consequent, False)
    return False


def _suits_solver(formula: Formula) -> bool:
    return all(suits_solver(leaf) for leaf in leaves(formula) if isinstance(leaf, Comparison))


def _connected(sight: Sight, goal: Formula, facts: Sequence[Fact]) -> list[Fact]:
    """Without the linear facts that have an unknown all to themselves, since some value of it satisfies them."""
    wanted = sight.numbers(goal)
    kept = [(fact, sight.numbers(fact.formula)) for fact in facts]
    while True:
        uses = Counter([*wanted, *[unknown for _, numbers in kept for unknown in numbers]])
        rest = [(fact, numbers) for fact, numbers in kept if not _is_loose(sight, fact.formula, numbers, uses)]
        if len(rest) == len(kept):
            return [fact for fact, _ in kept]
        kept = rest


def _is_loose(sight: Sight, formula: Formula, numbers: list[int], uses: Counter[int]) -> bool:
    alone = [unknown for unknown in numbers if uses[unknown] == 1]
    if not alone or not isinstance(formula, Comparison) or not _has_one_case(formula, True):
        return False
    value = value_of(sight, formula)
    return any((unknown,) in value for unknown in alone)


class _Text(SmtText):
    """With one constant for equivalent events, and the factors of each product in a fixed order."""

    def __init__(self, sight: Sight) -> None:
        super().__init__()
        self.sight = sight
        self.names: dict[Hashable, str] = {}

    def _polynomial(self, polynomial: algebra.Polynomial) -> str:
        terms = ["0.0"]
        for numbers, coefficient in self.sight.numbered(polynomial).items():
            factors = [self.names.setdefault(unknown, f"x{len(self.names)}") for unknown in numbers]
            size = f"(/ {abs(coefficient.numerator)}.0 {coefficient.denominator}.0)"
            terms.append(f"(* {size if coefficient > 0 else f'(- {size})'} {' '.join(factors) or '1.0'})")
        return f"(+ {' '.join(terms)})"
