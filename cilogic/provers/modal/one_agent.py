"""A question about one agent with no nesting is a question about P, so the polynomial prover can take it."""

from __future__ import annotations

from dataclasses import replace
from fractions import Fraction
from functools import partial

from cilogic import systems
from cilogic.elaborate.tactics import Tactics
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import DEFAULT_AGENT, ZERO, Comparison, Formula, Likelihood, Term
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import SyntaxT, children, rebuild
from cilogic.provers import models, polynomial
from cilogic.provers.bound import Bound
from cilogic.provers.modal.language import is_introspective
from cilogic.provers.modal.sketches import Signature, SketchedState, structure_of
from cilogic.provers.problem import NOT_MINE, Cause, GaveUp, Problem
from cilogic.structures.structure import Structure
from cilogic.systems import is_nested


def decide(problem: Problem, goal: Formula) -> Proof | Structure | GaveUp:
    as_p = _AsP(problem, goal)
    if not as_p.applies:
        return NOT_MINE
    answer = polynomial.decide(as_p.problem, _renamed(goal, DEFAULT_AGENT))
    if isinstance(answer, Measure):
        return as_p.structure(answer) or GaveUp(Cause.INCOMPLETE, "the model found has irrational probabilities")
    return as_p.proof(answer) if isinstance(answer, Proof) else answer


def bound(problem: Problem, term: Term, upper: bool) -> Bound | Proof | GaveUp:
    as_p = _AsP(problem, Comparison(term, ">=", ZERO))
    if not as_p.applies:
        return NOT_MINE
    end = polynomial.bound(as_p.problem, _renamed(term, DEFAULT_AGENT), upper)
    if isinstance(end, Bound):
        proof = end.proof and as_p.proof(end.proof)
        model = as_p.structure(end.model) if isinstance(end.model, Measure) else None
        return replace(end, term=term, proof=proof, model=model)
    return as_p.proof(end) if isinstance(end, Proof) else end


class _AsP:
    """The question with P for the agent, and its answers with the agent for P."""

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
        measure = models.covering(found, *self._formulas)
        if not all(isinstance(each, Fraction | int) for each in (*measure.weights, *measure.parameters.values())):
            return None
        row = {place: weight for place, weight in enumerate(measure.weights) if weight}
        sketch = {}
        for place in (measure.actual, *row):
            values = zip(measure.variables, measure.worlds[place], strict=True)
            sketch[place] = SketchedState(
                {variable: frozenset([value]) for variable, value in values}, {self._agent: row}
            )
        return structure_of(sketch, self._signature._replace(parameters=measure.parameters))


def _renamed(node: SyntaxT, agent: str) -> SyntaxT:
    node = rebuild(node, [_renamed(child, agent) for child in children(node)])
    return replace(node, agent=agent) if isinstance(node, Likelihood) else node
