"""The likelihoods that a line mentions, and which of them are one number.

`P(B | A) = 0.5` has `P(B & A)` and `P(A)` in sight. Where Prop and QUGen may be used, `P(A & B)` is the same
unknown as `P(B & A)`.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from functools import lru_cache, reduce
from math import inf
from typing import NamedTuple, cast

from cilogic.elaborate.premises import Justification
from cilogic.elaborate.tactics import Tactics
from cilogic.kernel.core.abbreviations import unfold
from cilogic.logic.algebra import Polynomial, Unknown
from cilogic.logic.formulas import And, Comparison, Constant, Formula, Iff, Implies, Is, Likelihood, Not, Or
from cilogic.logic.traversal import Syntax, children
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.diagrams import ALWAYS, Event, Events
from cilogic.solvers.refutations import NumberedSum


class Fact(NamedTuple):
    """A formula that a line may use. It costs no step unless it turns out to be needed."""

    formula: Formula
    write: Justification


@lru_cache(maxsize=4096)
def terms_of(formula: Formula) -> tuple[Likelihood, ...]:
    """The likelihoods without a condition that a formula abbreviates, not looking inside them."""
    found: dict[Likelihood, None] = {}
    pending: list[Syntax] = [formula]
    while pending:
        node = pending.pop()
        if not isinstance(node, Likelihood):
            pending += reversed(children(node))
        elif node.given is None:
            found[node] = None
        else:
            found[Likelihood(And(node.event, node.given), None, node.agent)] = None
            found[Likelihood(node.given, None, node.agent)] = None
    return tuple(found)


class Sight:
    def __init__(self, renames: bool, theorems: Iterable[Fact] = ()) -> None:
        """Without `renames`, each spelling is its own unknown. The `theorems` hold at every state."""
        self.renames, self.theorems = renames, list(theorems)
        self.events = Events(Deadline(inf))
        self._numbers: dict[Unknown, int] = {}
        self._by_meaning: dict[Hashable, int] = {}
        self.everything = ALWAYS
        self.everything = self._all(self._worlds(theorem.formula, {}) for theorem in self.theorems)

    def worlds(self, event: Formula, letters: Mapping[Formula, Event] | None = None) -> Event:
        """Where the event holds, with these sets of worlds for some of its letters."""
        return self.events.both(self._worlds(event, letters or {}), self.everything)

    def number(self, symbol: Unknown) -> int:
        """Unknowns are numbered as they come, so that no search depends on the order of a set."""
        if symbol not in self._numbers:
            meaning: Hashable = symbol
            if self.renames and isinstance(symbol, Likelihood):
                meaning = symbol.agent, self.worlds(symbol.event)
            self._numbers[symbol] = self._by_meaning.setdefault(meaning, len(self._by_meaning))
        return self._numbers[symbol]

    def numbers(self, formula: Formula) -> list[int]:
        return list(dict.fromkeys(map(self.number, terms_of(formula))))

    def distinct(self, formulas: Iterable[Formula]) -> list[Likelihood]:
        """One spelling of each likelihood in these formulas."""
        found: dict[int, Likelihood] = {}
        for formula in formulas:
            for term in terms_of(formula):
                found.setdefault(self.number(term), term)
        return list(found.values())

    def numbered(self, polynomial: Polynomial) -> NumberedSum:
        total: NumberedSum = {}
        for monomial, coefficient in polynomial.items():
            factors = sorted(monomial, key=repr) if any(each not in self._numbers for each, _ in monomial) else monomial
            key = tuple(sorted(self.number(symbol) for symbol, power in factors for _ in range(power)))
            total[key] = total.get(key, 0) + coefficient
        return {key: coefficient for key, coefficient in total.items() if coefficient}

    def equations(self, tactics: Tactics, formulas: Iterable[Formula]) -> list[int]:
        """The lines that equate the spellings of each unknown in these formulas."""
        spellings: dict[int, Likelihood] = {}
        lines = []
        for term in dict.fromkeys(term for formula in formulas for term in terms_of(formula)):
            first = spellings.setdefault(self.number(term), term)
            if first is term:
                continue
            if self._worlds(first.event, {}) == self._worlds(term.event, {}):
                lines.append(tactics.equal(first.event, term.event, term.agent))
            else:
                cited = [theorem.write(tactics) for theorem in self.theorems]
                equivalence = tactics.add(Iff(first.event, term.event), "Prop", *cited)
                lines.append(tactics.add(Comparison(first, "=", term), "QUGen", equivalence))
        return lines

    def _worlds(self, event: Formula, letters: Mapping[Formula, Event]) -> Event:
        if type(event) is Is:  # the commonest case by far
            return letters[event] if event in letters else self.events.of(event)
        events = self.events
        match event:
            case And(operands):
                return self._all([self._worlds(operand, letters) for operand in reversed(operands)])
            case Not(operand):
                return events.complement(self._worlds(operand, letters))
            case Or(operands):
                return events.complement(self._all(self._worlds(Not(each), letters) for each in reversed(operands)))
            case Implies(antecedent, consequent):
                return self._worlds(Or(Not(antecedent), consequent), letters)
            case Iff(left, right):
                one, other = self._worlds(left, letters), self._worlds(right, letters)
                return events.without(events.complement(events.without(one, other)), events.without(other, one))
            case Constant(value):
                return int(value)
            case Comparison():  # as Prop reads it: `x < 1` is the negation of `x >= 1`
                basics, asserted = unfold(event)
                holds = self._all(events.of(cast(Formula, basic)) for basic in basics)
                return holds if asserted else events.complement(holds)
        return events.of(event)

    def _all(self, events: Iterable[Event]) -> Event:
        return reduce(self.events.both, events, ALWAYS)
