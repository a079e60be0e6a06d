"""Bounds `lo <= P(a | b) <= hi` that agree to some significant digits, from rounded tables or from exact values.

With `P(a & b)` between s and S, and `P(b)` between t and T, the likelihood is between s/T and S/t.
"""

from __future__ import annotations

from collections.abc import Sequence
from decimal import MAX_EMAX, MIN_EMIN, ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from typing import cast

from cilogic.elaborate.enclosures import weakened
from cilogic.elaborate.partitions import partition
from cilogic.elaborate.tactics import Tactics, Weight
from cilogic.logic.formulas import (
    ONE,
    TRUE,
    ZERO,
    And,
    Comparison,
    Formula,
    Likelihood,
    Not,
    Number,
    Relation,
    atom,
    joint_event,
)
from cilogic.logic.variables import Assignment
from cilogic.provers.networks.likelihoods import DerivedValue, UnderCondition
from cilogic.provers.networks.planning import Work

MAX_ROUNDED_DIGITS = 14
# Another machine's doubles may be off by the whole error the other way, and its kernel then allows for the error again.
_SLACK = 3
_SPARE_DIGITS = 3  # in the ends, so that they nearly always round alike
_WORKING_DIGITS = 18


class TooWide(Exception):
    """The doubles have been rounded too often to give the digits."""


class Ends:
    """Rounds outwards."""

    def __init__(self, digits: int) -> None:
        self._down, self._up = (Context(digits, way, MIN_EMIN, MAX_EMAX) for way in (ROUND_FLOOR, ROUND_CEILING))

    def __call__(self, low: Fraction, high: Fraction) -> tuple[Fraction, Fraction]:
        down, up = self._down.divide(low.numerator, low.denominator), self._up.divide(high.numerator, high.denominator)
        return Fraction(*down.as_integer_ratio()), Fraction(*up.as_integer_ratio())


def between(term: Likelihood, low: Fraction, high: Fraction) -> And:
    return And(Comparison(Number(low), "<=", term), Comparison(term, "<=", Number(high)))


def shortened(tactics: Tactics, answers: Sequence[DerivedValue], digits: int) -> list[DerivedValue]:
    """Bounds in place of exact values."""
    ends, found = Ends(digits + _SPARE_DIGITS), []
    for answer in answers:
        if isinstance(answer.value, Number):
            term = cast(Likelihood, tactics.comparison(answer.line).left)
            bounds = between(term, *ends(answer.value.value, answer.value.value))
            answer = answer._replace(line=weakened(tactics, bounds, answer.line))
        found.append(answer)
    return found


class Enclosing(UnderCondition):
    """Each answer's line is `lo <= term <= hi`, and its value is lo."""

    def __init__(self, tactics: Tactics, given: Formula | None, work: Work, digits: int) -> None:
        super().__init__(tactics, given, work._replace(is_rounded=True))
        self._ends, self._working_ends = Ends(digits + _SPARE_DIGITS), Ends(_WORKING_DIGITS)
        self._parts_in_one = 10**digits
        self._condition_mass: tuple[tuple[Fraction, int], tuple[Fraction, int]] | None = None

    def read(self, term: Likelihood, table: int, values: Assignment) -> DerivedValue:
        low, high = self._stated(*self.tactics.table(table).bounds(values, _SLACK))
        line = self.tactics.add(between(term, low, high), "entry", table)
        return DerivedValue(Number(low), line, self.possible)

    def reads_directly(self, groups: Sequence[Sequence[Likelihood]]) -> bool:
        return True

    def settle(self, table: int, given: Formula) -> int | None:
        is_possible = self.tactics.table(table).bounds(self.evidence)[0] > 0
        line = self.tactics.add(Comparison(Likelihood(given), ">" if is_possible else "=", ZERO), "entry", table)
        self.possible = line if is_possible else None
        return None if is_possible else line

    def answer(self, term: Likelihood) -> DerivedValue:
        tactics, given = self.tactics, self.given
        if given is not None and self._condition_mass is None:
            self._condition_mass = (least, above), (_, below) = self._mass_bounds(given)
            if not least:
                line = tactics.add(Comparison(Likelihood(given), "=", ZERO), "Prop", above, below)
                return DerivedValue(None, line, None)
            self.possible = tactics.add_up(Comparison(Likelihood(given), ">", ZERO), [(1, above)])
        (least, above), (most, below) = self._mass_bounds(joint_event(term))
        lower: list[tuple[Weight, int]] = [(1, above)]
        upper: list[tuple[Weight, int]] = [(1, below)]
        if self._condition_mass is None:
            low, high = self._stated(least, most)
        else:
            (smallest, over), (largest, under) = self._condition_mass
            low, high = self._stated(least / largest, most / smallest)
            lower.append((low, under))
            upper.append((high, over))
        if high > 1:
            high, upper = Fraction(1), self._at_most_one(term)
        bounds = between(term, low, high)
        lines = [tactics.add_up(part, weights) for part, weights in zip(bounds.operands, (lower, upper), strict=True)]
        return DerivedValue(Number(low), tactics.join(lines), self.possible)

    def _stated(self, least: Fraction, most: Fraction) -> tuple[Fraction, Fraction]:
        low, high = self._ends(least, most)
        if high.numerator * low.denominator * self._parts_in_one > (
            low.numerator * high.denominator * (self._parts_in_one + 1)
        ):
            raise TooWide
        return low, high

    def _mass_bounds(self, event: Formula) -> tuple[tuple[Fraction, int], tuple[Fraction, int]]:
        """c and the line `P(event) >= c`; then C and the line `P(event) <= C`."""
        tactics, atoms = self.tactics, self.cubes[event]
        parts = [event] if self.is_entry(event) else list(map(atom, atoms))
        entries = list(map(self._entry_bounds, atoms, parts))
        if parts == [event]:
            return entries[0]
        laws = partition(tactics, event, parts)

        def added(side: int, relation: Relation, sign: int) -> tuple[Fraction, int]:
            total = sum([entry[side][0] for entry in entries], Fraction(0))
            lines = [(sign * weight, line) for weight, line in laws] + [(1, entry[side][1]) for entry in entries]
            return total, tactics.add_up(Comparison(Likelihood(event), relation, Number(total)), lines)

        return added(0, ">=", 1), added(1, "<=", -1)

    def _entry_bounds(self, values: Assignment, event: Formula) -> tuple[tuple[Fraction, int], tuple[Fraction, int]]:
        tactics, term = self.tactics, Likelihood(event)
        if not values:
            above = tactics.add_up(Comparison(term, ">=", ONE), [(1, tactics.certain())])
            below = tactics.add_up(Comparison(term, "<=", ONE), [(-1, tactics.certain())])
            return (ONE.value, above), (ONE.value, below)
        table = self.table_for(values)
        low, high = self._working_ends(*tactics.table(table).bounds(values, _SLACK))
        above = tactics.add(Comparison(term, ">=", Number(low)), "entry", table)
        return (low, above), (high, tactics.add(Comparison(term, "<=", Number(high)), "entry", table))

    def _at_most_one(self, term: Likelihood) -> list[tuple[Weight, int]]:
        """Weighted lines that add up to `term <= 1`."""
        tactics, given = self.tactics, term.given
        parts = [term.event, Not(term.event)]
        parts = parts if given is None else [And(part, given) for part in parts]
        lines: list[tuple[Weight, int]] = [
            *partition(tactics, given or TRUE, parts),
            (1, tactics.nonnegative(parts[1])),
        ]
        return lines if given is not None else [*lines, (-1, tactics.certain())]
