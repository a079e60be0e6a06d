"""Which of some comparisons of real numbers cannot hold together. Work is counted, never timed.

`x - 1 >= 0`, `y >= 0` and `-x > 0` are refuted by the first and the last, which add up to `-1 > 0`.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import inf
from typing import NamedTuple, TypeAlias

from cilogic.solvers.deadline import Deadline

NumberedSum: TypeAlias = dict[tuple[int, ...], int | Fraction]  # for each product of numbered unknowns, its coefficient
Weights: TypeAlias = dict[int, Fraction]  # by position; what is left out is 0

MAX_SOLVER_WORK = 150_000  # in Z3's own units; a few tenths of a second


class Row(NamedTuple):
    """`value  relation  0`."""

    value: NumberedSum
    relation: str  # `=`, `>=` or `>`


def spanning(target: NumberedSum, equations: Sequence[NumberedSum]) -> Weights | None:
    """The weights with which the equations, earlier ones preferred, add up to the target."""
    if not target:
        return {}
    from cilogic.solvers.equations import LinearSpan
    from cilogic.solvers.rationals import fraction, rational

    span = LinearSpan[tuple[int, ...], int](equations)
    for index, equation in enumerate(equations):
        span.add({key: rational(value) for key, value in equation.items()}, index)
    weights = span.express({key: rational(value) for key, value in target.items()})
    return None if weights is None else {index: fraction(weights[index]) for index in sorted(weights)}


def absurd_sum(rows: Sequence[Row]) -> Weights | None:
    """Weights that give the rows an absurd sum (Farkas' lemma). Each product is taken as an unknown of its own."""
    from cilogic.solvers.lp import Constraint, minimize

    columns = [(index, sign) for index, row in enumerate(rows) for sign in ((1, -1) if row.relation == "=" else (1,))]
    totals: dict[tuple[int, ...], dict[int, int | Fraction]] = defaultdict(dict)
    for column, (index, sign) in enumerate(columns):
        for key, coefficient in rows[index].value.items():
            totals[key][column] = sign * coefficient
    constant = totals.pop((), {})
    shortfall = {at: (rows[index].relation == ">") - constant.get(at, 0) for at, (index, _) in enumerate(columns)}
    constraints = [Constraint(total, "=", 0) for total in totals.values()]
    constraints += [Constraint(constant, "<=", 0), Constraint(shortfall, "=", 1)]
    solution = minimize(dict.fromkeys(range(len(columns)), 1), constraints, Deadline(inf))
    if solution.status != "optimal":
        return None
    return {columns[column][0]: columns[column][1] * weight for column, weight in sorted(solution.primal.items())}


@lru_cache(maxsize=1024)
def unsatisfiable_core(unknowns: int, required: str, optional: tuple[str, ...]) -> list[int] | None:
    """Some optional formulas that contradict the required one. All are SMT-LIB text about the reals x0, x1 and so on.

    Each question gets a new context, so the answer does not depend on earlier ones.
    """
    import z3

    context = z3.Context()
    text = "".join(f"(declare-const x{number} Real)" for number in range(unknowns)) + f"(assert {required})"
    text += "".join(f"(declare-const b{at} Bool)(assert (=> b{at} {each}))" for at, each in enumerate(optional))
    solver = z3.Then("simplify", "propagate-values", "solve-eqs", "simplify", "qfnra-nlsat", ctx=context).solver()
    solver.set(rlimit=MAX_SOLVER_WORK, unsat_core=True)
    solver.from_string(text)
    if solver.check(*[z3.Bool(f"b{at}", context) for at in range(len(optional))]) != z3.unsat:
        if "keyboard" in solver.reason_unknown():  # Z3 catches Ctrl-C itself
            raise KeyboardInterrupt
        return None
    return sorted(int(each.decl().name()[1:]) for each in solver.unsat_core())
