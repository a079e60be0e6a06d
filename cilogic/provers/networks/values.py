"""Exact values or enclosures: which are proved, and by which kind of table."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cilogic.elaborate.tactics import Tactics
from cilogic.errors import LimitError
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import Likelihood
from cilogic.provers.networks.enclosures import MAX_ROUNDED_DIGITS, Enclosing, TooWide, shortened
from cilogic.provers.networks.likelihoods import DerivedValue, UnderCondition
from cilogic.provers.networks.planning import Work
from cilogic.wording import option

USUAL_DIGITS = 9
_TOO_LARGE = ("proof-too-large", "table-too-large", "number-too-large")


class ProvedValues(NamedTuple):
    """The goal has each term's value or bounds, and then that the condition is possible. Or else that it is not."""

    proof: Proof
    is_defined: bool
    digits: int | None  # None if the values are exact
    refusal: LimitError | None = None  # of the exact values, if these bounds stand in for them


def exact_values(context: Context, groups: Sequence[Sequence[Likelihood]], work: Work) -> ProvedValues:
    tactics = Tactics(context)
    return _concluded(tactics, UnderCondition(tactics, groups[0][0].given, work).answers(groups), None)


def best_values(context: Context, groups: Sequence[Sequence[Likelihood]], work: Work) -> ProvedValues:
    """Exact, unless that is refused as too large."""
    try:
        return exact_values(context, groups, work)
    except LimitError as error:
        if error.code not in _TOO_LARGE or context.require_network().parameters:
            raise
        refusal = error.with_traceback(None)  # which would keep the tables so far
    try:
        return _from_doubles(context, groups, work, USUAL_DIGITS)._replace(refusal=refusal)
    except TooWide:
        refusal.hint = f"ask for fewer digits, as with {option('digits', 6)}"
        raise refusal from None


def enclosed_values(context: Context, groups: Sequence[Sequence[Likelihood]], work: Work, digits: int) -> ProvedValues:
    """From doubles where they can give the digits, and otherwise from the exact values."""
    if digits <= MAX_ROUNDED_DIGITS and not work.is_stepwise:
        try:
            return _from_doubles(context, groups, work, digits)
        except TooWide:
            pass
    tactics = Tactics(context)
    try:
        answers = UnderCondition(tactics, groups[0][0].given, work).answers(groups)
    except LimitError as error:
        if error.code in _TOO_LARGE and not work.is_stepwise:
            error.hint = f"{digits} digits need exact numbers here; floating point can usually give {USUAL_DIGITS}"
        raise
    return _concluded(tactics, shortened(tactics, answers, digits), digits)


def _from_doubles(context: Context, groups: Sequence[Sequence[Likelihood]], work: Work, digits: int) -> ProvedValues:
    tactics = Tactics(context)
    return _concluded(tactics, Enclosing(tactics, groups[0][0].given, work, digits).answers(groups), digits)


def _concluded(tactics: Tactics, answers: list[DerivedValue], digits: int | None) -> ProvedValues:
    lines = [answer.line for answer in answers]
    if answers[0].possible is not None:
        lines.append(answers[0].possible)
    last = tactics.join(lines)
    return ProvedValues(tactics.conclude(tactics.formula(last), last), answers[0].value is not None, digits)
