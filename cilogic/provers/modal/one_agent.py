"""A question about one agent with no nesting is a question about P, so the polynomial prover can take it."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from cilogic import systems
from cilogic.elaborate.tactics import Tactics
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import DEFAULT_AGENT, ZERO, Comparison, Formula, Likelihood, Term
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import children, rebuild
from cilogic.provers import models, polynomial
from cilogic.provers.bound import Bound
from cilogic.provers.modal.language import is_introspective
from cilogic.provers.modal.sketches import Node, Signature, structure_of
from cilogic.provers.problem import NOT_MINE, Cause, GaveUp, Problem
from cilogic.structures.structure import Structure
from cilogic.systems import is_nested


def decide(problem: Problem, goal: Formula) -> Proof | Structure | GaveUp:
    plain = _Plain(problem, goal)
    if not plain.applies:
        return NOT_MINE
    answer = polynomial.decide(plain.problem, _renamed(goal, DEFAULT_AGENT))
    if isinstance(answer, Measure):
        return plain.structure(answer) or GaveUp(Cause.INCOMPLETE, "the model found has irrational probabilities")
    return plain.proof(answer) if isinstance(answer, Proof) else answer


def bound(problem: Problem, term: Term, upper: bool) -> Bound | Proof | GaveUp:
    plain = _Plain(problem, Comparison(term, ">=", ZERO))
    if not plain.applies:
        return NOT_MINE
    end = polynomial.bound(plain.problem, _renamed(term, DEFAULT_AGENT), upper)
    if isinstance(end, Bound):
        proof, model = end.proof and plain.proof(end.proof), end.model and plain.structure(end.model)
        return replace(end, term=term, proof=proof, model=model) if model else Bound(term, upper, proof)
    return plain.proof(end) if isinstance(end, Proof) else end


class _Plain:
    def __init__(self, problem: Problem, subject: Formula) -> None:
        self._context = context = problem.context
        self._signature = Signature.of((subject, *context.premises), is_introspective(context.system))
        self._agent, *others = self._signature.agents
        self._formulas = tuple(_renamed(each, DEFAULT_AGENT) for each in (subject, *context.premises))
        self.applies = not (others or context.network or is_nested(*self._formulas))
        self.problem = replace(problem, context=Context(systems.system("poly"), self._formulas[1:]))

    def proof(self, proof: Proof) -> Proof:
        tactics, instance = Tactics(self._context), partial(_renamed, agent=self._agent)
        return tactics.conclude(instance(proof.goal), tactics.include(proof, instance=instance))

    def structure(self, found: Measure) -> Structure | None:
        """The agent has the measure at every state. A structure holds rational numbers only."""
        measure: Measure = models.covering(found, *self._formulas)
        if not all(isinstance(each, Fraction | int) for each in (*measure.weights, *measure.parameters.values())):
            return None
        row = {place: weight for place, weight in enumerate(measure.weights) if weight}
        sketch = {}
        for place in (measure.actual, *row):
            values = zip(measure.variables, measure.worlds[place], strict=True)
            sketch[place] = Node({variable: frozenset([value]) for variable, value in values}, {self._agent: row})
        return structure_of(sketch, self._signature._replace(parameters=measure.parameters))


def _renamed(node: Any, agent: str) -> Any:
    node = rebuild(node, [_renamed(child, agent) for child in children(node)])
    return replace(node, agent=agent) if isinstance(node, Likelihood) else node
