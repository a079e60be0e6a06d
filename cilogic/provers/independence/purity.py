"""Questions about independence alone, perhaps with the premise that every assignment is possible."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from cilogic.logic.formulas import ZERO, And, Comparison, Constant, Formula, Independence, conjuncts
from cilogic.logic.positivity import positive_variables, with_positives
from cilogic.logic.traversal import CONNECTIVES, Syntax, children, leaves, variables_of
from cilogic.logic.variables import VariableSet, set_of


def is_pure(*formulas: Formula) -> bool:
    """Whether the formulas speak of independence alone."""
    return all(isinstance(leaf, Independence | Constant) for leaf in leaves(*formulas))


def is_pure_or_positive(*formulas: Formula) -> bool:
    """Whether they speak of independence and `positive` alone."""
    return all(isinstance(node, (Independence, Constant, *CONNECTIVES)) for node in outside_positive(formulas))


def outside_positive(parts: Iterable[Syntax]) -> Iterator[Syntax]:
    """Every node that is no part of a `positive(...)`."""
    pending = list(parts)
    while pending:
        yield (node := pending.pop())
        inside = with_positives(node.operands) if isinstance(node, And) else children(node)
        pending += [part for part in inside if not isinstance(part, VariableSet)]


class Positive(NamedTuple):
    variables: VariableSet
    premises: tuple[Formula, ...]  # their `positive(...)`, whole or in pieces


def asserted_positive(premises: Iterable[Formula]) -> list[Positive]:
    found: list[Positive] = []
    pieces: dict[VariableSet, list[Formula]] = defaultdict(list)
    for premise in premises:
        first, *rest = with_positives(conjuncts(premise), fewest=2)
        if isinstance(first, VariableSet) and not rest:
            found.append(Positive(first, (premise,)))
        elif all(
            isinstance(part, Comparison) and (part.relation, part.right) == (">", ZERO) for part in conjuncts(premise)
        ):
            pieces[set_of(variables_of(premise))].append(premise)
    for group in pieces.values():
        variables = positive_variables([part for each in group for part in conjuncts(each)])
        if variables and len(variables) > 1:
            found.append(Positive(variables, tuple(group)))
    return found


def other_premises(premises: Iterable[Formula], positive: Iterable[Positive]) -> list[Formula]:
    taken = {premise for each in positive for premise in each.premises}
    return [premise for premise in premises if premise not in taken]
