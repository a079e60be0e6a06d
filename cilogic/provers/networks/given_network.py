"""Questions about a network. What it says of the question's terms is derived, and the other provers take over.

For `P(lung | xray) > P(lung)`, the two values are derived and handed on as premises in place of the network. If the
question also has variables of its own, it may need the joint distribution of all the nodes that it mentions.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from cilogic.elaborate.tactics import Tactics
from cilogic.kernel import Proof
from cilogic.logic.assignments import assignments, count_assignments
from cilogic.logic.formulas import Formula, Independence, Likelihood, Term, atom, conjunction
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import Syntax, variables_of, walk
from cilogic.logic.variables import Variable
from cilogic.provers import models
from cilogic.provers.bound import Bound
from cilogic.provers.networks.likelihoods import likelihoods
from cilogic.provers.networks.separation import network_of, separation
from cilogic.provers.networks.worlds import MAX_LISTED_WORLDS, joined
from cilogic.provers.problem import Answer, Cause, GaveUp, Problem, Prover

MAX_FACTS = 4096  # atoms of the nodes that a question mentions, or members of Ax(B)

_TOO_MANY = GaveUp(Cause.SIZE, f"the question needs more than {MAX_FACTS:,} entries of the network's distribution")


def decide(problem: Problem, goal: Formula, others: Prover) -> Answer:
    if network_of(problem.context).parameters:
        from cilogic.provers.networks import parameters

        if found := parameters.decide(problem, goal, others):
            return found
    for derived in _consequences(problem, goal):
        answer = others.decide(derived.problem(), goal)
        if isinstance(answer, Proof):
            return derived.proof(answer)
        if derived.is_complete:
            return derived.model(answer) if isinstance(answer, Measure) else answer
    return _TOO_MANY


def bound(problem: Problem, term: Term, upper: bool, others: Prover) -> Bound | Proof | GaveUp:
    if network_of(problem.context).parameters:
        from cilogic.provers.networks import parameters

        if found := parameters.bound(problem, term, upper, others):
            return found
    best: Bound | GaveUp = _TOO_MANY
    for derived in _consequences(problem, term):
        answer = others.bound(derived.problem(), term, upper)
        if isinstance(answer, Proof):
            return derived.proof(answer)
        end = Bound(term, upper) if isinstance(answer, GaveUp) else answer
        best = Bound(term, upper, end.proof and derived.proof(end.proof))
        if derived.is_complete:
            model = derived.model(end.model) if isinstance(end.model, Measure) else None
            return answer if end.is_empty else replace(end, proof=best.proof, model=model)
    return best


class _Consequences:
    """Facts that follow from the network. They are complete if every model of them extends to one of the network."""

    def __init__(self, problem: Problem, subject: Syntax) -> None:
        self._problem, self._tactics = problem, Tactics(problem.context)
        self._parts = (subject, *problem.context.premises)
        self.network = network_of(problem.context)
        self._nodes = [variable for variable in variables_of(*self._parts) if variable in self.network.nodes]
        self._lines: list[int] = []
        self.is_complete = not self.network.parameters
        self._kept: Sequence[Variable] = ()  # the nodes whose joint distribution the facts fix

    def add_values(self) -> None:
        """The value of each likelihood, and each independence that the graph implies."""
        system = self._problem.context.system
        for node in dict.fromkeys(walk(*self._parts)):
            if not isinstance(node, Likelihood | Independence):
                continue
            if not all(variable in self.network.nodes for variable in variables_of(node)):
                self.is_complete = False
            elif isinstance(node, Likelihood):
                (answer,) = likelihoods(self._tactics, [[node]], self._advance)
                self._lines += [line for line in (answer.line, answer.possible) if line is not None]
            elif isinstance(proof := separation(self.network, node), Proof) and system.includes(proof.needs):
                self._lines.append(self._tactics.include(proof))
            else:
                self.is_complete = False

    def add_distribution(self) -> bool:
        """The whole distribution of the nodes that the question mentions. False if it is too large."""
        if count_assignments(self._nodes) > MAX_FACTS:
            return False
        terms = [Likelihood(atom(values)) for values in assignments(self._nodes)]
        self._lines += [answer.line for answer in likelihoods(self._tactics, [terms], self._advance)]
        self._kept, self.is_complete = self._nodes, True
        return True

    def add_axioms(self) -> bool:
        """All of Ax(B). False if it is too large."""
        if sum(node.entries.size for node in self.network.nodes.values()) > MAX_FACTS:
            return False
        self._lines += [self._tactics.add(axiom, "Ax") for axiom in self.network.axioms()]
        self._kept, self.is_complete = self.network.variables, True
        return True

    @property
    def _facts(self) -> dict[Formula, int]:
        return {self._tactics.formula(line): line for line in self._lines}

    def problem(self) -> Problem:
        context, deadline = self._problem.context, self._problem.deadline
        inner = replace(context, premises=tuple(dict.fromkeys((*context.premises, *self._facts))), network=None)
        return Problem(inner, deadline if self.is_complete else deadline.share(0.2))

    def proof(self, inner: Proof) -> Proof:
        return self._tactics.conclude(inner.goal, self._tactics.include(inner, self._facts))

    def model(self, inner: Measure) -> models.Model:
        network = self.network
        if len(self._kept) == len(network.variables):
            return inner
        if count_assignments({*network.variables, *inner.variables}) <= MAX_LISTED_WORLDS:
            return joined(network, inner, self._kept)
        facts = conjunction(self._facts)
        self._tactics.add(facts, "Prop", *self._facts.values())
        return models.NetworkDistribution(self._tactics.finish(facts), inner)

    def _advance(self, _fraction: float) -> None:
        self._problem.deadline.check()


def _consequences(problem: Problem, subject: Syntax) -> Iterator[_Consequences]:
    """The cheap facts first, and then enough of them."""
    derived = _Consequences(problem, subject)
    can_derive = "IND" in problem.context.system.rules
    if can_derive:
        derived.add_values()
        yield derived
    add_enough = derived.add_distribution if can_derive and not derived.network.parameters else derived.add_axioms
    if add_enough():
        yield derived
