"""Varied structures in which to evaluate the lines of a proof."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice
from random import Random

from cilogic.errors import LimitError
from cilogic.kernel import Context, System
from cilogic.logic.formulas import FALSE, Comparison, Formula, Not, conjunction
from cilogic.logic.traversal import leaves
from cilogic.provers.modal.deciding import ModalSearch
from cilogic.provers.modal.language import is_introspective
from cilogic.provers.modal.random_structures import random_sketches
from cilogic.provers.modal.sketches import Signature, structure_of
from cilogic.provers.models.sampled_measures import FIRST_SECONDS, VARIETY_SECONDS
from cilogic.provers.problem import Problem
from cilogic.solvers.deadline import Deadline
from cilogic.structures.structure import Structure

_VARIANTS = 4


def sample_structures(
    system: System, premises: Sequence[Formula], formulas: Sequence[Formula], count: int
) -> Iterator[Structure]:
    """Random structures of the system's class that interpret the formulas, then the prover's models of the premises.

    A random structure seldom satisfies an equation, so the premises need the prover.
    """
    signature = Signature.of(formulas, is_introspective(system))
    for sketch, chosen in islice(random_sketches(signature), count):
        yield structure_of(sketch, chosen)
    if not premises:
        return
    # Denying a comparison of the proof, or its opposite, pushes the search to another model.
    comparisons = list(dict.fromkeys(leaf for leaf in leaves(*formulas) if isinstance(leaf, Comparison)))
    picked = Random(0).sample(comparisons, min(_VARIANTS, len(comparisons)))
    goals: list[Formula] = [FALSE, *picked, *map(Not, picked)]
    problem = Problem(Context(system, tuple(premises)), Deadline(FIRST_SECONDS))
    for goal in goals:
        try:
            model = ModalSearch(problem, conjunction(formulas)).model(Not(goal))
        except LimitError:
            return
        if model is not None:
            yield model
        if goal is FALSE:
            if model is None:
                return
            problem = Problem(problem.context, Deadline(VARIETY_SECONDS))
