"""One question about nested beliefs: its proofs, its structures and its bounds."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from cilogic.errors import InternalError
from cilogic.kernel import Proof
from cilogic.logic.formulas import Comparison, Formula, Not, Or, Term, conjunction, number
from cilogic.provers.modal import random_structures
from cilogic.provers.modal.language import is_introspective, opaque_kinds, owners
from cilogic.provers.modal.sketches import Signature, Sketch, shrunk, sketch_of, structure_of
from cilogic.provers.modal.tableau import State, Tableau
from cilogic.provers.narrowing import Climbing
from cilogic.provers.problem import Cause, GaveUp, Problem
from cilogic.provers.refute import CaseSearch, Refutation
from cilogic.solvers.boolean import Literals
from cilogic.structures.bottom_up import BottomUp
from cilogic.structures.structure import Structure
from cilogic.structures.top_down import modal_depth

_MAX_CREEPS = 3


class ModalSearch(CaseSearch[State]):
    def __init__(self, problem: Problem, subject: Formula, unfolds: bool = False) -> None:
        """With `unfolds` the search uses the rules of common belief, and otherwise takes `C(f)` for a letter."""
        super().__init__(problem, problem.context.premises)
        levels = max(map(modal_depth, (subject, *self.premises))) + 1 if unfolds else 0
        self.context, self.deadline = problem.context, problem.deadline
        self.signature = Signature.of((subject, *self.premises), is_introspective(self.context.system))
        self.tableau = Tableau(self.signature.agents, self.signature.introspective, self.deadline, levels)
        self.opaque = opaque_kinds(subject, *self.premises)

    def decide(self, goal: Formula) -> Proof | Structure | GaveUp:
        found = self.find(Not(goal))
        if isinstance(found, Refutation):
            return self.prove(goal, found)
        return self._structure(found, Not(goal)) or self.out_of_reach()

    def find(self, *extra: Formula) -> State | Refutation:
        return self.tableau.find(*extra, *self.premises)

    def model(self, *extra: Formula) -> Structure | None:
        found = self.find(*extra)
        if isinstance(found, Refutation):
            return None
        problem, goal = Problem(self.context, self.deadline), Not(conjunction(extra))
        model = self._structure(found, *extra) or random_structures.decide(problem, goal, self.signature)
        return None if isinstance(model, GaveUp) else model

    def _structure(self, state: State, *extra: Formula) -> Structure | None:
        """The state's structure, unless something that the search took for a letter fails there."""
        model = self._small(sketch_of(state, self.signature.introspective), extra)
        if model is None and not self.opaque and not self.context.network:
            raise InternalError("model-rejected", "the modal prover's structure fails in the model checker")
        return model

    def _small(self, sketch: Sketch, extra: Sequence[Formula]) -> Structure | None:
        wanted = conjunction((*extra, *self.premises))

        def serves(structure: Structure) -> bool:
            return BottomUp(structure).holds_at(wanted, 0)

        if self.context.network or not serves(structure_of(sketch, self.signature)):
            return None
        return structure_of(shrunk(sketch, self.signature, serves, self.deadline.share(0.5)), self.signature)

    def out_of_reach(self) -> GaveUp:
        reason = f"with agents or nesting, the prover does not see into {' or '.join(self.opaque)}"
        if self.context.network:
            reason = "a question with agents or nesting makes no use of a network's axioms"
        return GaveUp(Cause.INCOMPLETE, reason)


class ModalClimbing(Climbing[State]):
    def __init__(self, search: ModalSearch, term: Term, upper: bool) -> None:
        super().__init__(search, term, upper)
        self._tableau = search.tableau
        self._aim = self.best.claim(Fraction(0))
        self._creeps = 0
        self.is_exact = not search.opaque

    def start(self) -> State | Refutation:
        # Either way the branch mentions the term, so that Intro settles the comparisons inside it.
        return self.search.find(*self.defined, Or(self._aim, Not(self._aim)))

    def extreme(self, branch: State) -> Fraction:
        value = self._extreme_of(branch.literals)
        # With a guessed value the bound might creep on for ever. Without it, no state need come near.
        if not branch.unguessed or (outer := self._extreme_of(branch.unguessed)) == value:
            return value
        if isinstance(self.search.find(*self.defined, Comparison(self.best.term, "=", number(outer))), State):
            return outer
        self._creeps += 1
        if self._creeps <= _MAX_CREEPS:
            return value
        self.is_exact = False
        return outer

    def _extreme_of(self, literals: Literals) -> Fraction:
        agent = min(owners(self._aim), default=self._tableau.agents[0])
        group = next(group for group in self._tableau.groups(literals) if agent in group[0])
        return -self.best.sign * self._tableau.lowest(group, self._aim, next(iter(self.ratio.conditions), None))
