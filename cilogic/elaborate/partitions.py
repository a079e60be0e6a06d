"""QU3 over any partition: `P(E) = P(E₁) + ... + P(Eₙ)`, where the parts exclude each other and make up E.

For `A or B` with the parts `A` and `~A & B`, QU3 splits the event by A, and QUGen renames the two halves:
`P((A or B) & A) = P(A)` and `P((A or B) & ~A) = P(~A & B)`. The three equations add up to the partition.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from math import inf
from typing import TypeAlias

from cilogic.elaborate.ledger import Ledger
from cilogic.elaborate.tactics import Tactics
from cilogic.logic import algebra
from cilogic.logic.formulas import (
    DEFAULT_AGENT,
    Comparison,
    Formula,
    Likelihood,
    conjunction,
    conjuncts,
    literal,
    opposite,
)
from cilogic.logic.variables import Assignment
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.events import forced_values

_Group: TypeAlias = tuple[int, ...]  # the positions of some parts. In the ledger it is the key of their union


def partition(
    tactics: Tactics, whole: Formula, parts: Sequence[Formula], agent: str = DEFAULT_AGENT
) -> list[tuple[int, int]]:
    """Weighted lines that add up to `P(whole) = Σ P(part)`. The kernel rejects one if these are not its parts."""
    if not parts:
        return [(1, tactics.impossible(whole, agent))]
    ledger, everything = Ledger(Deadline(inf)), tuple(range(len(parts)))
    for position, part in enumerate(parts):
        ledger.add((position,), part, -1)
    ledger.add(everything, whole, 1)
    values = [forced_values(part) for part in parts]
    pending = [everything]
    while pending:
        if len(group := pending.pop()) > 1:
            cases = _by_variable(group, values) or _first_apart(group, parts[group[0]], whole)
            ledger.split(group, 1, cases)
            pending += [subgroup for _, subgroup in reversed(cases)]
    return ledger.write(tactics, agent)


def added_up(tactics: Tactics, whole: Formula, parts: Sequence[Formula], values: Sequence[int]) -> int:
    """The line `P(whole) = c`, from the line of each part's value."""
    mass = algebra.add(*[algebra.ratio(tactics.comparison(line).right).numerator for line in values])
    lines = partition(tactics, whole, parts) + [(1, line) for line in values]
    return tactics.add_up(Comparison(Likelihood(whole), "=", algebra.term_of(mass)), lines)


def _by_variable(group: _Group, values: Sequence[Assignment]) -> list[tuple[Formula, _Group]] | None:
    """The values of a variable that every part fixes, but not all alike. This keeps the events short."""
    for variable in values[group[0]]:
        taken = {values[position].get(variable) for position in group}
        if len(taken) > 1 and None not in taken:
            subgroups = defaultdict(list)
            for position in group:
                subgroups[values[position][variable]].append(position)
            return [(literal(variable, value), tuple(subgroup)) for value, subgroup in sorted(subgroups.items())]
    return None


def _first_apart(group: _Group, first: Formula, whole: Formula) -> list[tuple[Formula, _Group]]:
    case = conjunction(each for each in conjuncts(first) if each not in conjuncts(whole))
    return [(case, group[:1]), (opposite(case), group[1:])]
