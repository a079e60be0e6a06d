"""The semigraphoid rules up to symmetry, and on a part of what is cited.

`I(X, W | Y, Z) by WU` from `I({X, Y}, W | Z)` is SYM, then WU, then SYM again.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING

from cilogic.elaborate.premises import Justification
from cilogic.elaborate.sight import Fact
from cilogic.elaborate.tactics import Tactics
from cilogic.logic.formulas import Independence, swapped
from cilogic.logic.variables import Variable, VariableSet

if TYPE_CHECKING:
    from cilogic.logic.network import Network

MAX_CONTRACTIONS = 3  # one inside another
MAX_SUBGOALS = 2000


def markov_axioms(network: Network, variables: Iterable[Variable]) -> Iterator[Fact]:
    for variable in variables:
        if variable in network.nodes:
            yield _step(network.markov_axiom(variable), "Ax")


def narrowed(fact: Fact, wanted: Independence, rules: frozenset[str]) -> Justification | None:
    """`wanted` from one independence, by those of SYM, DEC and WU that are among the rules."""
    if not isinstance(known := fact.formula, Independence) or not known.given <= wanted.given:
        return None
    mirrored = swapped(wanted)
    plans = [
        _plan(known, [wanted]),
        _plan(known, [None, wanted]),
        _plan(known, [mirrored, None]),
        _plan(known, [None, mirrored, None]),
        _plan(known, [mirrored, None, wanted]),
        _plan(known, [wanted, None, mirrored, None]),
        _plan(known, [None, mirrored, None, wanted]),
    ]
    for plan in plans:
        if (plan[-1][0] if plan else known) == wanted and all(rule in rules for _, rule in plan):
            for statement, rule in plan:
                fact = _step(statement, rule, fact)
            return fact.write
    return None


def _plan(known: Independence, moves: Sequence[Independence | None]) -> list[tuple[Independence, str]]:
    """Each move swaps the sets (None), or brings the second set and the condition as near as it can to its own."""
    steps = []
    for move in moves:
        if move is None:
            steps.append((known := swapped(known), "SYM"))
            continue
        moved = known.right & (move.given - known.given)
        kept = known.right & (move.right | moved)
        if kept != known.right:
            steps.append((known := Independence(known.left, kept, known.given), "DEC"))
        if moved:
            steps.append((known := Independence(known.left, kept & move.right, known.given | moved), "WU"))
    return steps


def derived(wanted: Independence, facts: Sequence[Fact], rules: frozenset[str]) -> Justification | None:
    """`wanted` from the facts by these rules, with as few contractions as will do."""
    search = _Search([fact for fact in facts if isinstance(fact.formula, Independence)], rules)
    depths = range(MAX_CONTRACTIONS + 1 if "CON" in rules else 1)
    return next(filter(None, (search.find(wanted, depth) for depth in depths)), None)


class _Search:
    def __init__(self, facts: list[Fact], rules: frozenset[str]) -> None:
        self.facts, self.rules = facts, rules
        self.known = [fact.formula for fact in facts if isinstance(fact.formula, Independence)]
        self.found: dict[tuple[Independence, int], Justification | None] = {}

    def find(self, wanted: Independence, depth: int) -> Justification | None:
        if (wanted, depth) not in self.found and len(self.found) < MAX_SUBGOALS:
            self.found[wanted, depth] = None
            ways = (narrowed(fact, wanted, self.rules) for fact in self._candidates(wanted, depth))
            self.found[wanted, depth] = next(filter(None, ways), None)
        return self.found.get((wanted, depth))

    def _candidates(self, wanted: Independence, depth: int) -> Iterator[Fact]:
        yield from self.facts
        for side in (wanted, swapped(wanted)):
            if "TRIV" in self.rules:
                yield _step(Independence(side.left, side.given, side.given), "TRIV")
            for first, second in self._halves(side) if depth else ():
                if (one := self.find(first, depth - 1)) and (other := self.find(second, depth - 1)):
                    whole = Independence(first.left, first.right | second.right, first.given)
                    yield _step(whole, "CON", Fact(first, one), Fact(second, other))

    def _halves(self, wanted: Independence) -> Iterator[tuple[Independence, Independence]]:
        """`I(X, Y | Z)` and `I(X, W | Y ∪ Z)`, cut where some known independence suggests."""
        smaller = [fact.given for fact in self.known if fact.given <= wanted.given and "WU" in self.rules]
        for given in dict.fromkeys([wanted.given, *smaller]):
            right = wanted.right | (wanted.given - given)
            cuts: list[VariableSet] = [fact.given - given - wanted.left for fact in self.known]
            cuts += [side & right for fact in self.known for side in (fact.left, fact.right)]
            for cut in dict.fromkeys(cuts):
                if cut and right - cut:
                    yield Independence(wanted.left, cut, given), Independence(wanted.left, right - cut, given | cut)


def _step(statement: Independence, rule: str, *cited: Fact) -> Fact:
    def write(tactics: Tactics) -> int:
        return tactics.add(statement, rule, *[fact.write(tactics) for fact in cited])

    return Fact(statement, write)
