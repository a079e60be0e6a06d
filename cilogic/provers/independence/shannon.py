"""The independences that Shannon's inequalities give. A linear program looks for weights of at least 0 with

    Σ a_i I(premise_i) = I(goal) + Σ c_j I(elemental_j)

as sums of entropies. The elemental terms are `I(A; B | Z)` for single A and B, and `I(A; A | all the rest)`: every
other Shannon inequality is a sum of theirs. For C5, I(A; B | C) + I(A; C | D) + I(A; D | B) is
I(A; B | D) + I(A; C | B) + I(A; D | C).
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from math import lcm
from typing import NamedTuple

from cilogic.elaborate.premises import Facts
from cilogic.elaborate.tactics import Tactics
from cilogic.logic.formulas import Independence, conjunction, number
from cilogic.logic.variables import members, union
from cilogic.provers.independence.triples import Triple, unmask
from cilogic.solvers import lp
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.graphs import bits, linked

MAX_VARIABLES = 10  # of which those that always stand together count as one
_FEW_VARIABLES = 7  # past that limit, only so many near the goal are tried, which leaves time for other searches


class Identity(NamedTuple):
    """Two weighted sums of mutual informations that are equal. The goal comes first in the second."""

    known: dict[Independence, Fraction]
    concluded: dict[Independence, Fraction]

    def write(self, tactics: Tactics, facts: Facts) -> int:
        """The line of the goal."""
        scale = lcm(*[weight.denominator for side in self for weight in side.values()])
        weights = [weight * scale for side in self for weight in side.values()]
        multipliers = None if set(weights) == {1} else tuple(map(number, weights))
        cited = [facts[fact](tactics) for fact in self.known]
        line = tactics.add(conjunction(self.concluded), "INFO", *cited, multipliers=multipliers)
        return line if len(self.concluded) == 1 else tactics.add(next(iter(self.concluded)), "Prop", line)


def find_identity(premises: Sequence[Independence], goal: Independence, deadline: Deadline) -> Identity | None:
    """None if Shannon's inequalities do not give the goal, or if there are too many variables to try."""
    triples, target = {each: Triple.of(each) for each in premises}, Triple.of(goal)
    triples = _relevant(triples, target)
    if len(_blocks([target, *triples.values()])) > MAX_VARIABLES:
        triples = _nearest(triples, target)
    if len(blocks := _blocks([target, *triples.values()])) > MAX_VARIABLES:
        return None
    # Every term on the right is implied, so one that fails in a simple model of the premises needs no column.
    copies = [each for each in _unions(blocks) if not any(triple.fails_for_copies(each) for triple in triples.values())]
    if any(map(target.fails_for_copies, copies)):
        return None
    copies.sort(key=int.bit_count)
    terms = [*triples.values(), *(term for term in _elemental(blocks) if not any(map(term.fails_for_copies, copies)))]
    rows: dict[int, dict[int, int]] = defaultdict(lambda: defaultdict(int))
    for column, term in enumerate(terms):
        for variables, sign in _entropies(term):
            rows[variables][column] += sign if column < len(triples) else -sign
    wanted: dict[int, int] = defaultdict(int)
    for variables, sign in _entropies(target):
        wanted[variables] += sign
    constraints = [lp.Constraint(rows[each], "=", wanted[each]) for each in dict.fromkeys([*rows, *wanted]) if each]
    solution = lp.minimize(dict.fromkeys(range(len(terms)), 1), constraints, deadline)
    if solution.status != "optimal":
        return None
    identity, stated = Identity({}, {goal: Fraction(1)}), list(triples)
    for column, weight in sorted(solution.primal.items()):
        if column < len(stated):
            identity.known[stated[column]] = weight
        else:
            fact = terms[column].formula
            identity.concluded[fact] = identity.concluded.get(fact, 0) + weight
    return identity


def _relevant(triples: dict[Independence, Triple], target: Triple) -> dict[Independence, Triple]:
    """The premises that a chain of shared variables links to the goal."""
    indices = {fact: set(bits(triple.variables)) for fact, triple in triples.items()}
    reached = linked(bits(target.variables), indices.values())
    return {fact: triple for fact, triple in triples.items() if indices[fact] <= reached and not triple.is_trivial}


def _nearest(triples: dict[Independence, Triple], target: Triple) -> dict[Independence, Triple]:
    """The premises within a few variables of the goal's. Those that bring the fewest new ones come in first."""
    covered = target.variables
    masks = [triple.variables for triple in triples.values()]
    while wider := [mask | covered for mask in masks if mask & covered and mask & ~covered]:
        if (least := min(wider, key=int.bit_count)).bit_count() > _FEW_VARIABLES:
            break
        covered = least
    return {fact: triple for fact, triple in triples.items() if triple.variables | covered == covered}


def _blocks(triples: Sequence[Triple]) -> list[int]:
    """The variables in groups that no statement tells apart. Each group can be taken as one variable."""
    groups: dict[tuple[bool, ...], int] = defaultdict(int)
    for variable in members(union(unmask(triple.variables) for triple in triples)):
        bit = 1 << variable.index
        groups[tuple(bool(side & bit) for triple in triples for side in triple)] |= bit
    return list(groups.values())


def _unions(blocks: Sequence[int]) -> list[int]:
    found = [0]
    for block in blocks:
        found += [each | block for each in found]
    return found


def _elemental(blocks: Sequence[int]) -> Iterator[Triple]:
    for one, other in combinations(blocks, 2):
        for given in _unions([block for block in blocks if block not in (one, other)]):
            yield Triple(one, other, given)
    for block in blocks:
        yield Triple(block, block, sum(blocks) - block)


def _entropies(triple: Triple) -> tuple[tuple[int, int], ...]:
    left, right, given = triple
    return (left | given, 1), (right | given, 1), (left | right | given, -1), (given, -1)
