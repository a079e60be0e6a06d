"""The last resort: a countermodel among random structures, which the model checker reads in the whole language."""

from __future__ import annotations

from cilogic.logic.formulas import Formula, Not
from cilogic.provers.modal.deciding import ModalSearch
from cilogic.provers.problem import NOT_MINE, GaveUp, Problem
from cilogic.structures.structure import Structure


def decide(problem: Problem, goal: Formula) -> Structure | GaveUp:
    return ModalSearch(problem, goal).by_chance(Not(goal)) or NOT_MINE
