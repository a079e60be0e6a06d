"""One question about nested beliefs: its proofs, its structures and its bounds."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import islice

from cilogic.errors import InternalError
from cilogic.kernel import Proof
from cilogic.logic import algebra
from cilogic.logic.conditions import guards
from cilogic.logic.formulas import FALSE, ZERO, Comparison, Formula, Not, Or, Relation, Term, conjunction, number
from cilogic.provers.bound import Bound
from cilogic.provers.linear.search import Core, Literals
from cilogic.provers.modal.language import is_introspective, opaque_kinds, owners
from cilogic.provers.modal.proofs import Writer
from cilogic.provers.modal.random_structures import random_sketches
from cilogic.provers.modal.sketches import Signature, Sketch, shrunk, sketch_of, structure_of
from cilogic.provers.modal.tableau import State, Tableau
from cilogic.provers.problem import Cause, GaveUp, Problem
from cilogic.structures.bottom_up import BottomUp
from cilogic.structures.structure import Structure

_RANDOM_STRUCTURES = 1000
_MAX_CREEPS = 3


class Prover:
    def __init__(self, problem: Problem, subject: Formula) -> None:
        self.context, self.deadline = problem.context, problem.deadline
        self.premises = problem.context.premises
        self.signature = Signature.of((subject, *self.premises), is_introspective(self.context.system))
        self.tableau = Tableau(self.signature.agents, self.signature.introspective, self.deadline)
        self.opaque = opaque_kinds(subject, *self.premises)

    def decide(self, goal: Formula) -> Proof | Structure | GaveUp:
        found = self._find(Not(goal))
        if isinstance(found, Core):
            return Writer(self.tableau, self.context).prove(goal, found)
        return self._structure(found, Not(goal)) or self._beyond()

    def model(self, *extra: Formula) -> Structure | None:
        """A structure of the premises and the extra formulas, if one is found."""
        found = self._find(*extra)
        return None if isinstance(found, Core) else self._structure(found, *extra) or self.by_chance(*extra)

    def bound(self, term: Term, upper: bool) -> Bound | Proof | GaveUp:
        """Optimize within the branch of a state, then ask for a state that does better."""
        aim, defined = _claim(term, upper, Fraction(0)), guards(term)
        if algebra.linear(aim) is None:
            return self._beyond()
        condition = next(iter(algebra.ratio(term).conditions), None)
        # Either way the branch mentions the term, so that Intro settles the comparisons inside it.
        found = self._find(*defined, Or(aim, Not(aim)))
        if isinstance(found, Core):
            null = FALSE if condition is None or isinstance(self._find(), Core) else Comparison(condition, "=", ZERO)
            return self._prove(null)
        agent = min(owners(aim), default=self.signature.agents[0])

        def best(literals: Literals) -> Fraction:
            group = next(group for group in self.tableau.groups(literals) if agent in group[0])
            return self.tableau.lowest(group, aim, condition) * (-1 if upper else 1)

        creeps = 0
        while isinstance(found, State):
            value = best(found.literals)
            # With a guessed value the bound might creep on for ever. Without it, no state need come near.
            if found.unguessed and (outer := best(found.unguessed)) != value:
                is_reached = isinstance(self._find(*defined, Comparison(term, "=", number(outer))), State)
                creeps += not is_reached
                value = outer if is_reached or creeps > _MAX_CREEPS else value
            found = self._find(Not(_claim(term, upper, value)))
        claim, attaining = _claim(term, upper, value), [*defined, Comparison(term, "=", number(value))]
        if isinstance(self._find(*attaining), State):
            model = self.model(*attaining)
            return Bound(term, upper, self._prove(claim), model)
        if isinstance(self._find(Not(strict := _claim(term, upper, value, strict=True))), Core):
            claim = strict
        model = self.model(*defined)
        is_near = not self.opaque and creeps <= _MAX_CREEPS
        return Bound(term, upper, self._prove(claim), model, said_to_approach=value if is_near else None)

    def by_chance(self, *extra: Formula) -> Structure | None:
        """The same as `model`, from random structures."""
        wanted = conjunction((*extra, *self.premises))
        tries = 0 if self.context.network else _RANDOM_STRUCTURES
        for sketch, signature in islice(random_sketches(self.signature), tries):
            self.deadline.check()
            if (truth := BottomUp(structure_of(sketch, signature)).truth(wanted)).any():
                actual = int(truth.argmax())
                return self._small({actual: sketch[actual]} | sketch, signature, extra)
        return None

    def _find(self, *extra: Formula) -> State | Core:
        return self.tableau.find(*extra, *self.premises)

    def _prove(self, goal: Formula) -> Proof:
        core = self._find(Not(goal))
        if not isinstance(core, Core):
            raise InternalError("lost-bound", "the modal prover found a state beyond its own bound")
        return Writer(self.tableau, self.context).prove(goal, core)

    def _structure(self, state: State, *extra: Formula) -> Structure | None:
        """The state's structure, unless something that the search took for a letter fails there."""
        model = self._small(sketch_of(state, self.signature.introspective), self.signature, extra)
        if model is None and not self.opaque and not self.context.network:
            raise InternalError("model-rejected", "the modal prover's structure fails in the model checker")
        return model

    def _small(self, sketch: Sketch, signature: Signature, extra: Sequence[Formula]) -> Structure | None:
        wanted = conjunction((*extra, *self.premises))

        def serves(structure: Structure) -> bool:
            return BottomUp(structure).holds_at(wanted, 0)

        if self.context.network or not serves(structure_of(sketch, signature)):
            return None
        return structure_of(shrunk(sketch, signature, serves, self.deadline.share(0.5)), signature)

    def _beyond(self) -> GaveUp:
        if self.context.network:
            return GaveUp(Cause.INCOMPLETE, "a question with agents or nesting makes no use of a network's axioms")
        return GaveUp(
            Cause.INCOMPLETE, f"with agents or nesting, the prover does not see into {' or '.join(self.opaque)}"
        )


def _claim(term: Term, upper: bool, value: Fraction, strict: bool = False) -> Comparison:
    relation: Relation = ("<" if strict else "<=") if upper else (">" if strict else ">=")
    return Comparison(term, relation, number(value))
