"""The prover for premises that amount to an interval network. docs/methods.md has the method."""

from __future__ import annotations

from dataclasses import replace

from cilogic.kernel import Proof
from cilogic.logic.formulas import ONE, Comparison, Formula, Term
from cilogic.logic.traversal import variables_of
from cilogic.provers import linear
from cilogic.provers.bound import Bound
from cilogic.provers.credal import deciding
from cilogic.provers.credal.bounds import CredalNarrowing
from cilogic.provers.credal.interval_question import IntervalQuestion
from cilogic.provers.credal.mixtures import mixed_rows
from cilogic.provers.networks.recognition import recognise
from cilogic.provers.problem import NOT_MINE, Answer, GaveUp, Problem


def decide(problem: Problem, goal: Formula, mixtures: bool = False) -> Answer:
    """A proof of the goal, or a network within the intervals in which it fails."""
    question = _question(problem, goal, mixtures)
    return deciding.decide(question, goal) if question else NOT_MINE


def bound(problem: Problem, term: Term, upper: bool, mixtures: bool = False) -> Bound | Proof | GaveUp:
    """One end of the term's range, or a proof that its condition has probability 0."""
    if not linear.is_linear(Comparison(term, ">=", ONE)) or not (question := _question(problem, term, mixtures)):
        return NOT_MINE
    end = CredalNarrowing(question, term, upper).run()
    # No other prover does better on a network and nothing more, so none need be asked.
    return replace(end, final=not question.others) if isinstance(end, Bound) and end.proof and end.model else end


def _question(problem: Problem, subject: Formula | Term, mixtures: bool) -> IntervalQuestion | None:
    """With `mixtures`, some row must be one, and the proof needs Poly."""
    recognised = recognise(problem, variables_of(subject), parametric=mixtures)
    # A network of single numbers has its own prover, whose proofs need no PROD.
    if recognised is None or all(family.numbers() for family in recognised.families.values()):
        return None
    mixed = mixed_rows(recognised, subject, problem.deadline)
    return None if mixtures and not mixed else IntervalQuestion(problem, recognised, subject, mixed or {})
