"""The prover for premises that amount to an interval network. docs/credal.md has the method."""

from __future__ import annotations

from dataclasses import replace

from cilogic.errors import LimitError
from cilogic.kernel import Proof
from cilogic.logic.formulas import ONE, Comparison, Formula, Term
from cilogic.logic.traversal import variables_of
from cilogic.provers import linear
from cilogic.provers.bound import Bound
from cilogic.provers.credal import deciding
from cilogic.provers.credal.bounds import CredalNarrowing
from cilogic.provers.credal.setting import Setting
from cilogic.provers.models import Model
from cilogic.provers.networks.recognition import recognise
from cilogic.provers.problem import NOT_MINE, GaveUp, Problem

__all__ = ["bound", "decide"]


def decide(problem: Problem, goal: Formula) -> Proof | Model | GaveUp:
    """A proof of the goal, or a network within the intervals in which it fails."""
    try:
        setting = _setting(problem, goal)
        return deciding.decide(setting, goal) if setting else NOT_MINE
    except LimitError as error:
        return GaveUp.at(error)


def bound(problem: Problem, term: Term, upper: bool) -> Bound | Proof | GaveUp:
    """One end of the term's range, or a proof that its condition has probability 0."""
    try:
        if not linear.is_linear(Comparison(term, ">=", ONE)) or not (setting := _setting(problem, term)):
            return NOT_MINE
        end = CredalNarrowing(setting, term, upper).run()
    except LimitError as error:
        return GaveUp.at(error)
    # No other prover does better on a network and nothing more, so none need be asked.
    return replace(end, final=not setting.others) if isinstance(end, Bound) and end.proof and end.model else end


def _setting(problem: Problem, subject: Formula | Term) -> Setting | None:
    recognised = recognise(problem, variables_of(subject))
    # A network of single numbers has its own prover, whose proofs need no PROD.
    if recognised is None or all(family.numbers() for family in recognised.families.values()):
        return None
    return Setting(problem, recognised, subject)
