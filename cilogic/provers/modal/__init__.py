"""The prover for `modal` and `knowledge`. docs/methods.md has the method."""

from __future__ import annotations

from cilogic.kernel import Proof
from cilogic.logic import algebra
from cilogic.logic.formulas import ZERO, Comparison, Formula, Term
from cilogic.provers.bound import Bound
from cilogic.provers.modal.deciding import ModalClimbing, ModalSearch
from cilogic.provers.problem import GaveUp, Problem
from cilogic.structures.structure import Structure

__all__ = ["bound", "decide"]


def decide(problem: Problem, goal: Formula, unfolds: bool = False) -> Proof | Structure | GaveUp:
    """A proof, or a structure of the system's class at whose actual state the premises hold and the goal fails."""
    return ModalSearch(problem, goal, unfolds).decide(goal)


def bound(problem: Problem, term: Term, upper: bool, unfolds: bool = False) -> Bound | Proof | GaveUp:
    """One end of the term's range, or a proof of `false` or that its condition has probability 0."""
    aim = Comparison(term, ">=", ZERO)
    search = ModalSearch(problem, aim, unfolds)
    return search.out_of_reach() if algebra.linear(aim) is None else ModalClimbing(search, term, upper).run()
