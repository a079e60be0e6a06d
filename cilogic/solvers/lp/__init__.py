"""Linear programs in exact numbers, with primal and dual solutions. HiGHS only makes large ones quicker."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from importlib.util import find_spec
from typing import TypeVar

from cilogic.errors import LimitError
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.lp.programs import Constraint, Solution, Vector
from cilogic.solvers.lp.simplex import Simplex
from cilogic.solvers.rationals import Exact, approximate, fraction

__all__ = ["Constraint", "Solution", "likely_columns", "minimize"]

Key = TypeVar("Key", bound=Hashable)

_MAX_UNGUIDED_WORK = 1_500_000  # rows ** 3 * columns; past this, importing HiGHS pays
_SECONDS_FOR_A_GUESS = 0.5  # in exact numbers, which would spend the time that other methods need


def minimize(objective: Vector, constraints: Sequence[Constraint], deadline: Deadline) -> Solution:
    """Raises LimitError at the deadline."""
    width = 1 + max(max(row, default=-1) for row in (objective, *[each.coefficients for each in constraints]))
    preferred: frozenset[int] = frozenset()
    if len(constraints) ** 3 * width > _MAX_UNGUIDED_WORK and find_spec("highspy"):
        from cilogic.solvers.lp.refinement import guess

        outcome = guess(objective, constraints, width, deadline)
        if isinstance(outcome, Solution):
            return outcome
        preferred = outcome
    return Simplex(constraints, width, preferred, deadline).solve(objective)


def likely_columns(
    costs: Sequence[float], columns: Sequence[Mapping[Key, Exact]], unit: Key, deadline: Deadline
) -> list[int]:
    """The columns, heaviest first, of the cheapest positive combination that is 1 at `unit` and 0 elsewhere.

    It is a guess, quick to say that there is none. The caller must find the weights, and check them.
    """
    rows = {key: row for row, key in enumerate(dict.fromkeys([unit, *[key for each in columns for key in each]]))}
    weights: dict[int, float | Fraction] = {}
    if find_spec("highspy"):
        from cilogic.solvers.lp.highs import FloatProgram

        program = FloatProgram([("=", float(key == unit)) for key in rows], is_precise=False)
        program.add_columns(costs, [{rows[key]: approximate(value) for key, value in each.items()} for each in columns])
        if program.optimize(deadline):
            weights.update(enumerate(program.solution().primal))
    else:
        entries: dict[Key, dict[int, Fraction]] = defaultdict(dict)
        for index, column in enumerate(columns):
            for key, value in column.items():
                entries[key][index] = fraction(value)
        constraints = [Constraint(entries[key], "=", int(key == unit)) for key in rows]
        soon = deadline.share(most_seconds=_SECONDS_FOR_A_GUESS)
        with suppress(LimitError):
            weights.update(minimize(dict(enumerate(map(Fraction, costs))), constraints, soon).primal)
    return [index for weight, index in sorted(zip(weights.values(), weights, strict=True), reverse=True) if weight > 0]
