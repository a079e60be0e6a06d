"""Questions about a network. What it says of the question's terms is derived, and the other provers take over."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import prod

from cilogic.elaborate.tactics import Tactics
from cilogic.kernel import Context, Proof
from cilogic.logic.formulas import Formula, Independence, Likelihood, Term, atom, conjunction
from cilogic.logic.measure import Measure
from cilogic.logic.network import Network
from cilogic.logic.traversal import Syntax, variables_of, walk
from cilogic.logic.variables import Variable
from cilogic.provers import models
from cilogic.provers.bound import Bound
from cilogic.provers.networks.likelihoods import likelihoods
from cilogic.provers.networks.separation import OpenPath, network_of, separation
from cilogic.provers.problem import Cause, GaveUp, Problem, Prover
from cilogic.systems import system, weakest

MAX_LISTED_WORLDS = 4096
MAX_FACTS = 4096  # atoms of the nodes that a question mentions, or members of Ax(B)

_TOO_MANY = GaveUp(Cause.SIZE, f"the question needs more than {MAX_FACTS:,} entries of the network's distribution")


def decide(problem: Problem, goal: Formula, others: Prover) -> Proof | models.Model | GaveUp:
    for reduction in _reductions(problem, goal):
        answer = others.decide(reduction.problem(), goal)
        if isinstance(answer, Proof):
            return reduction.proof(answer)
        if reduction.is_complete:
            return reduction.model(answer) if isinstance(answer, Measure) else answer
    return _TOO_MANY


def bound(problem: Problem, term: Term, upper: bool, others: Prover) -> Bound | Proof | GaveUp:
    best: Bound | GaveUp = _TOO_MANY
    for reduction in _reductions(problem, term):
        answer = others.bound(reduction.problem(), term, upper)
        if isinstance(answer, Proof):
            return reduction.proof(answer)
        end = Bound(term, upper) if isinstance(answer, GaveUp) else answer
        best = Bound(term, upper, end.proof and reduction.proof(end.proof))
        if reduction.is_complete and end.is_empty:
            return answer
        if reduction.is_complete:
            return replace(end, proof=best.proof, model=end.model and reduction.model(end.model))
    return best


class _Reduction:
    """Facts that follow from the network. They are complete if every model of them extends to one of the network."""

    def __init__(self, problem: Problem, subject: Syntax) -> None:
        self._problem, self._tactics = problem, Tactics(problem.context)
        self._parts = (subject, *problem.context.premises)
        self.network = network_of(self._tactics)
        self._nodes = [variable for variable in variables_of(*self._parts) if variable in self.network.nodes]
        self._lines: list[int] = []
        self.is_complete = not self.network.parameters
        self._kept: Sequence[Variable] = ()  # the nodes whose joint distribution the facts fix

    def add_values(self) -> None:
        """The value of each likelihood, and each independence that the graph implies."""
        for node in dict.fromkeys(walk(*self._parts)):
            if not isinstance(node, Likelihood | Independence):
                continue
            inside = [variable in self.network.nodes for variable in variables_of(node)]
            if not all(inside):
                self.is_complete = False
            elif isinstance(node, Likelihood):
                (answer,) = likelihoods(self._tactics, [[node]], self._advance)
                self._lines += [line for line in (answer.line, answer.possible) if line is not None]
            else:
                self._add_separation(node)

    def add_distribution(self) -> bool:
        """The whole distribution of the nodes that the question mentions."""
        if prod(len(node.values) for node in self._nodes) > MAX_FACTS:
            return False
        assignments = product(*[range(len(node.values)) for node in self._nodes])
        terms = [Likelihood(atom(dict(zip(self._nodes, values, strict=True)))) for values in assignments]
        self._lines += [answer.line for answer in likelihoods(self._tactics, [terms], self._advance)]
        self._kept, self.is_complete = self._nodes, True
        return True

    def add_axioms(self) -> bool:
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
        if prod(len(each.values) for each in {*network.variables, *inner.variables}) <= MAX_LISTED_WORLDS:
            return _joined(network, inner, self._kept)
        facts = conjunction(self._facts)
        self._tactics.add(facts, "Prop", *self._facts.values())
        return models.NetworkDistribution(self._tactics.finish(facts), inner)

    def _add_separation(self, statement: Independence) -> None:
        tactics = Tactics(Context(system("graphoid"), (), self.network))
        found = separation(tactics, statement)
        proof = None if isinstance(found, OpenPath) else tactics.conclude(statement, found)
        if proof and weakest(proof).rules <= self._problem.context.system.rules:
            self._lines.append(self._tactics.include(proof))
        else:
            self.is_complete = False

    def _advance(self, _fraction: float) -> None:
        self._problem.deadline.check()


def _reductions(problem: Problem, subject: Syntax) -> Iterator[_Reduction]:
    """The cheap facts first, and then enough of them."""
    reduction = _Reduction(problem, subject)
    can_derive = "IND" in problem.context.system.rules
    if can_derive:
        reduction.add_values()
        yield reduction
    if reduction.add_distribution() if can_derive and not reduction.network.parameters else reduction.add_axioms():
        yield reduction


@lru_cache(maxsize=4)
def _worlds(network: Network) -> dict[tuple[int, ...], Fraction]:
    """The possible assignments to the nodes, taken parents first."""
    position = {variable: place for place, variable in enumerate(network.nodes)}
    worlds: dict[tuple[int, ...], Fraction] = {(): Fraction(1)}
    for node in network.nodes.values():
        worlds = {
            (*world, value): weight * Fraction(entry, node.scale)
            for world, weight in worlds.items()
            for value, entry in enumerate(node.entries[tuple(world[position[parent]] for parent in node.parents)])
            if entry
        }
    return worlds


def _joined(network: Network, inner: Measure, shared: Sequence[Variable]) -> Measure:
    """The network's distribution, with the other variables depending on the shared nodes as they do in `inner`."""
    nodes = list(network.nodes)
    others = [variable for variable in inner.variables if variable not in network.nodes]
    assignments = [dict(zip(inner.variables, world, strict=True)) for world in inner.worlds]
    given: dict[tuple[int, ...], dict[tuple[int, ...], Fraction]] = defaultdict(lambda: defaultdict(Fraction))
    for values, weight in zip(assignments, inner.weights, strict=True):
        if weight:
            given[tuple(map(values.__getitem__, shared))][tuple(map(values.__getitem__, others))] += weight
    weights = {}
    for world, weight in _worlds(network).items():
        rests = given[tuple(world[nodes.index(node)] for node in shared)]
        weights.update({world + rest: weight * part / sum(rests.values()) for rest, part in rests.items()})
    wanted = [(place, assignments[inner.actual].get(variable)) for place, variable in enumerate([*nodes, *others])]
    agreeing = (world for world in weights if all(value in (None, world[place]) for place, value in wanted))
    actual = next(agreeing, tuple(value or 0 for _, value in wanted))
    weights.setdefault(actual, Fraction(0))
    worlds = tuple(weights)
    return Measure((*nodes, *others), worlds, tuple(weights.values()), worlds.index(actual), inner.parameters)
