"""Rewriting a weighted sum of likelihoods by the laws of probability, while keeping account of the laws used.

At all times,   what was added  =  Σ balance·P(event)  +  Σ weight·law,   with each law read as left minus right.
So once no balance is left, the laws add up to what was added. For `P(A) - P(A & B)`: split A by B, and drop `A & ~B`.
That leaves `P(A) = P(A & B) + P(A & ~B)` and `P(A & ~B) >= 0`, each with weight 1.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from itertools import pairwise
from typing import TypeAlias

from cilogic.elaborate.tactics import Tactics
from cilogic.errors import LimitError
from cilogic.logic.formulas import DEFAULT_AGENT, And, Formula, opposite
from cilogic.logic.readings import value_of
from cilogic.solvers.deadline import Deadline

MAX_LAWS = 1_000_000

_Tactic: TypeAlias = Callable[..., int]
Law: TypeAlias = tuple[_Tactic, tuple[Formula, ...]]  # a planned line: the tactic that will write it, and its events
_LINES: dict[_Tactic, int] = {Tactics.equal: 2, Tactics.impossible: 6}  # the other laws take one


class Ledger:
    """Nothing reaches the kernel before `write`, so a prover may try several plans and keep the shortest.

    A key is the caller's name for a set of worlds. Equivalent events must be proved equal, so a key keeps one
    spelling while it has a balance.
    """

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.balances: dict[Hashable, int] = {}
        self.spellings: dict[Hashable, Formula] = {}
        self.laws: list[tuple[int, Law]] = []

    def add(self, key: Hashable, spelling: Formula, amount: int) -> None:
        if key not in self.balances:
            self.spellings[key] = spelling
        elif self.spellings[key] != spelling:
            self._use(amount, Tactics.equal, spelling, self.spellings[key])
        self._change(key, amount)

    def split(self, key: Hashable, amount: int, parts: Sequence[tuple[Formula, Hashable]]) -> None:
        """Move an amount to the parts of an event, each a case with its key. The last takes whatever remains."""
        rest = self.spellings[key]
        self._change(key, -amount)
        for (case, part), (following, _) in pairwise(parts):
            otherwise = following if _are_the_two_values(case, following) else opposite(case)
            self._use(amount, Tactics.split, rest, case, otherwise)
            self.add(part, And(rest, case), amount)
            rest = And(rest, otherwise)
        self.add(parts[-1][1], rest, amount)

    def drop(self, key: Hashable, amount: int) -> None:
        """Give up a positive amount, or any amount of the empty event."""
        self._use(amount, Tactics.nonnegative if amount > 0 else Tactics.impossible, self.spellings[key])
        self._change(key, -amount)

    def lines(self) -> int:
        """About how long the proof will be."""
        return sum(_LINES.get(tactic, 1) for _, (tactic, _) in self.laws)

    def write(self, tactics: Tactics, agent: str = DEFAULT_AGENT) -> list[tuple[int, int]]:
        """State the laws, and give the weight and the line of each."""
        weights: dict[Law, int] = defaultdict(int)
        for weight, law in self.laws:
            weights[law] += weight
        written = []
        for (tactic, events), weight in weights.items():
            self.deadline.check()
            if weight:
                written.append((weight, tactic(tactics, *events, agent)))
        return written

    def _use(self, amount: int, tactic: _Tactic, *events: Formula) -> None:
        self.deadline.check()
        if len(self.laws) >= MAX_LAWS:
            raise LimitError("proof-too-large", f"the proof would have more than {MAX_LAWS:,} steps")
        self.laws.append((amount, (tactic, events)))

    def _change(self, key: Hashable, amount: int) -> None:
        if balance := self.balances.get(key, 0) + amount:
            self.balances[key] = balance
        else:
            self.balances.pop(key, None)


def _are_the_two_values(case: Formula, other: Formula) -> bool:
    """Such as `X=yes` and `X=no`, which QU3 takes as they stand."""
    value = value_of(case)
    return value is not None and len(value[0].values) == 2 and value_of(other) == (value[0], 1 - value[1])
