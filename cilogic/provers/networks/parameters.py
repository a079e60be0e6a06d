"""Questions about a network with parameters, turned into questions about the parameters alone.

With `P(smoke) = p`, each likelihood is a polynomial in p, or a ratio of two. So `P(lung | xray) >= 1/2` is a condition
on p, and so is that no entry is negative. The other provers bound p under those conditions, and Poly carries their
proof back.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import cast

from cilogic.elaborate.tactics import Tactics
from cilogic.kernel import Proof
from cilogic.logic.assignments import assignments, count_assignments
from cilogic.logic.formulas import (
    FALSE,
    ZERO,
    And,
    Comparison,
    Formula,
    Likelihood,
    Not,
    Number,
    Quotient,
    Term,
    atom,
    conjunction,
)
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import Syntax, SyntaxT, children, is_event, leaves, likelihoods_in, rebuild, variables_of
from cilogic.provers import models
from cilogic.provers.bound import Bound
from cilogic.provers.networks.likelihoods import likelihoods
from cilogic.provers.networks.separation import network_of
from cilogic.provers.networks.symbolic import nonnegative_entries
from cilogic.provers.networks.worlds import listed_at
from cilogic.provers.problem import GaveUp, Problem, Prover

_MOST_SYMBOLIC_ENTRIES = 64
_MOST_LISTED_WORLDS = 64
_SHARE = 0.6  # of the time


def decide(problem: Problem, goal: Formula, others: Prover) -> Proof | models.Model | None:
    """None if this is not such a question, or if it stays open."""
    if not _applies(problem, goal):
        return None
    reduced = _Reduced(problem, goal, others)
    answer = others.decide(reduced.problem, reduced.in_parameters(goal))
    return reduced.proof(answer, goal) if isinstance(answer, Proof) else reduced.model(answer)


def bound(problem: Problem, term: Term, upper: bool, others: Prover) -> Bound | Proof | None:
    if not _applies(problem, term):
        return None
    reduced = _Reduced(problem, term, others)
    end = others.bound(reduced.problem, reduced.in_parameters(term), upper)
    if isinstance(end, Proof) and end.goal == FALSE:
        return reduced.proof(end, FALSE)
    if not isinstance(end, Bound):
        return None
    model = reduced.model(end.model)
    if model is None and (reduced.is_small or end.proof is None):  # Ax(B) itself may give an irrational model
        return None
    if end.proof is None or end.value is None:
        return replace(end, term=term, proof=None, model=model)
    claim = Bound(term, upper).claim(end.value, end.strict)
    return replace(end, term=term, proof=reduced.proof(end.proof, claim), model=model)


def _applies(problem: Problem, subject: Syntax) -> bool:
    context = problem.context
    network, formulas = network_of(context), [*context.premises, *([subject] if isinstance(subject, Formula) else [])]
    terms = likelihoods_in(subject, *context.premises)
    return (
        {"IND", "Poly"} <= context.system.rules
        and all(isinstance(leaf, Comparison) or leaf == FALSE for leaf in leaves(*formulas))
        and all(not term.agent and all(map(is_event, children(term))) for term in terms)
        and all(variable in network.nodes for variable in variables_of(*terms))
        and len(list(_symbolic_families(problem))) <= _MOST_SYMBOLIC_ENTRIES
    )


def _symbolic_families(problem: Problem) -> Iterator[Likelihood]:
    """`P(x & u)` for each entry `P(x | u)` that has a parameter. Ax(B) has a model unless one is negative."""
    for variable, node in network_of(problem.context).nodes.items():
        if not isinstance(node.entries.flat[0], int):
            for values, entry in zip(
                assignments((*node.parents, variable)), node.entries.ravel().tolist(), strict=True
            ):
                if not entry.is_ground:
                    yield Likelihood(atom(values))


class _Reduced:
    def __init__(self, problem: Problem, subject: Syntax, others: Prover) -> None:
        self._outer, self._others, self._tactics = problem, others, Tactics(problem.context)
        self._network, premises = network_of(problem.context), problem.context.premises
        self.is_small = count_assignments(self._network.nodes) <= _MOST_LISTED_WORLDS
        self._values: dict[Likelihood, int] = {}  # the line that gives each its polynomial
        self._conditionals: dict[tuple[Formula, Formula], None] = {}
        self._premises = {self.in_parameters(premise): premise for premise in premises}
        self.in_parameters(subject)
        self._asked = dict(self._values)
        self._signs: dict[Formula, Likelihood] = {
            Comparison(self._value(each), ">=", ZERO): each for each in _symbolic_families(problem)
        }
        inner = replace(problem.context, premises=tuple({**self._premises, **self._signs}), network=None)
        self.problem = Problem(inner, problem.deadline.share(_SHARE))

    def in_parameters(self, node: SyntaxT) -> SyntaxT:
        """A divisor of 0 has the same effect on a comparison as an impossible condition."""
        if not isinstance(node, Likelihood):
            return rebuild(node, list(map(self.in_parameters, children(node))))
        if node.given is None:
            return cast(SyntaxT, self._value(node))
        self._conditionals[node.event, node.given] = None
        top, bottom = self._value(Likelihood(And(node.event, node.given))), self._value(Likelihood(node.given))
        return cast(SyntaxT, Quotient(top, bottom))

    def proof(self, inner: Proof, goal: Formula) -> Proof:
        tactics, lines = self._tactics, {}
        for used in inner.premises_used:
            if used in self._signs:
                term = self._signs[used]
                lines[used] = tactics.add(used, "Poly", tactics.nonnegative(term.event), self._values[term])
            else:
                lines[used] = self._carried(tactics.add(self._premises[used], "Premise"), used)
        return tactics.conclude(goal, self._carried(tactics.include(inner, lines), goal))

    def model(self, inner: models.Model | GaveUp | None) -> models.Model | None:
        """The network's distribution at the inner model's parameters."""
        network = self._network
        if not isinstance(inner, Measure):
            return None
        point = models.covering(inner, *network.parameters)
        signs = [Comparison(entry, ">=", ZERO) for entry in nonnegative_entries(network)]
        is_rational = all(isinstance(each, Fraction) for each in point.parameters.values())
        if not is_rational or not models.satisfies(point, signs):
            return None
        if self.is_small:
            return listed_at(network, point.parameters)
        numbers = [Comparison(term, "=", Number(models.value(point, self._value(term)))) for term in self._asked]
        stand_in = self._others.decide(self.problem.with_premises(numbers), FALSE)
        if not isinstance(stand_in, Measure):
            return None
        facts = conjunction(map(self._tactics.formula, self._asked.values()))
        self._tactics.add(facts, "Prop", *self._asked.values())
        return models.NetworkDistribution(self._tactics.finish(facts), replace(stand_in, parameters=point.parameters))

    def _value(self, term: Likelihood) -> Term:
        if term not in self._values:
            (derived,) = likelihoods(self._tactics, [[term]], lambda _: self._outer.deadline.check())
            self._values[term] = derived.line
        return self._tactics.comparison(self._values[term]).right

    def _carried(self, line: int, formula: Formula) -> int:
        """The formula, from a line that says the same with or without the likelihoods' polynomials put in."""
        if self._tactics.formula(line) == formula:
            return line
        return self._tactics.add(formula, "Poly", line, *self._asked.values(), *self._proper_ratios)

    @cached_property
    def _proper_ratios(self) -> list[int]:
        """Lines that put `P(a & b)` between 0 and `P(b)`. Without them `P(a | b)` need not behave as a quotient."""
        tactics, lines = self._tactics, []
        for event, given in self._conditionals:
            joint = And(event, given)
            lines += [tactics.split(given, event, Not(event)), tactics.equal(And(given, event), joint)]
            lines += map(tactics.nonnegative, (joint, And(given, Not(event))))
        return lines
