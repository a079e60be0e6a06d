"""Plans a proof that a weighted sum of likelihoods is at least 0, by rewriting it until nothing is left."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import Any, Literal, NamedTuple

from cilogic.errors import LimitError
from cilogic.logic.formulas import And, Formula, Not
from cilogic.solvers.deadline import Deadline

MAX_FACTS = 1_000_000


class Fact(NamedTuple):
    """`P(event) = P(other)`, `P(event) = P(event & other) + P(event & ~other)`, `P(event) >= 0` or `= 0`."""

    kind: Literal["equal", "split", "nonnegative", "impossible"]
    event: Formula
    other: Formula | None = None


def opposite(case: Formula) -> Formula:
    return case.operand if isinstance(case, Not) and not isinstance(case.operand, Not) else Not(case)


class Ledger:
    """What was added always equals the balances plus the weighted facts, each read as left side less right.

    A key stands for a set of worlds. Equivalent events must be proved equal, so a key keeps one spelling
    while it has a balance.
    """

    def __init__(self, deadline: Deadline) -> None:
        self.deadline = deadline
        self.balances: dict[Hashable, Any] = {}
        self.spellings: dict[Hashable, Formula] = {}
        self.facts: list[tuple[Fact, Any]] = []

    def add(self, key: Hashable, spelling: Formula, amount: Any) -> None:
        if key not in self.balances:
            self.spellings[key] = spelling
        elif self.spellings[key] != spelling:
            self._use(Fact("equal", spelling, self.spellings[key]), amount)
        self._change(key, amount)

    def split(self, key: Hashable, amount: Any, parts: Sequence[tuple[Formula, Hashable]]) -> None:
        """Move an amount to the parts of an event: each case in turn, and for the last, whatever remains."""
        rest = self.spellings[key]
        self._change(key, -amount)
        for case, part in parts[:-1]:
            self._use(Fact("split", rest, case), amount)
            self.add(part, And(rest, case), amount)
            rest = And(rest, opposite(case))
        self.add(parts[-1][1], rest, amount)

    def drop(self, key: Hashable, amount: Any) -> None:
        """Give up a positive amount, or any amount of the empty event."""
        self._use(Fact("nonnegative" if amount > 0 else "impossible", self.spellings[key]), amount)
        self._change(key, -amount)

    def lines(self) -> int:
        """About how long the proof will be."""
        return sum({"equal": 2, "impossible": 6}.get(fact.kind, 1) for fact, _ in self.facts)

    def _use(self, fact: Fact, amount: Any) -> None:
        self.deadline.check()
        if len(self.facts) >= MAX_FACTS:
            raise LimitError("proof-too-large", f"the proof would have more than {MAX_FACTS:,} steps")
        self.facts.append((fact, amount))

    def _change(self, key: Hashable, amount: Any) -> None:
        if balance := self.balances.get(key, 0) + amount:
            self.balances[key] = balance
        else:
            self.balances.pop(key, None)
