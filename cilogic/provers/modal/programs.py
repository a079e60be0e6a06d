"""The linear comparisons of some agents at one state, as one problem for the linear prover's theory.

Agent i of n has the worlds in which a new variable W is i, so   Ki(a) = n · P(W=i & a)   and   P(W=i) = 1/n.
`K1(p) > K2(K1(q) = 1)` becomes `2*P(W=1 & p) > 2*P(W=2 & r)`, in which the letter r stands for `K1(q) = 1`.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from operator import attrgetter
from typing import NamedTuple, TypeAlias

from cilogic.elaborate.sums import linear_form, signed_terms
from cilogic.errors import InternalError
from cilogic.logic import algebra
from cilogic.logic.formulas import (
    ZERO,
    And,
    Comparison,
    Constant,
    Formula,
    Is,
    Likelihood,
    Not,
    conjunction,
    number,
    scaled,
    total,
)
from cilogic.logic.traversal import leaves
from cilogic.logic.variables import Variable
from cilogic.provers.linear.certificates import Farkas
from cilogic.provers.linear.spaces import Weights
from cilogic.provers.linear.theory import LinearTheory
from cilogic.provers.modal.language import certain, owners
from cilogic.provers.refute import Refutation
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.diagrams import Terms, World
from cilogic.solvers.events import simplified

_WHOSE = "\0agent"  # a name that no text can spell
_Reading: TypeAlias = Callable[[Likelihood], Formula]  # the event that stands for a likelihood's


class Demand(NamedTuple):
    """What must hold at a state to which the agent gives some probability."""

    agent: str
    formulas: tuple[Formula, ...]


class Exclusion(NamedTuple):
    """The likelihood of an event that holds at no state, and why."""

    term: Likelihood
    refutation: Refutation


class Program:
    """Nested comparisons are letters here, so a solution may weigh worlds that no state can be.

    With introspection, an own comparison of which the agent is certain is no letter but a constant.
    """

    def __init__(
        self, agents: Sequence[str], comparisons: Iterable[Comparison], introspective: bool, deadline: Deadline
    ) -> None:
        self.agents, self.theory = agents, LinearTheory(deadline)
        self.exclusions: dict[Comparison, Exclusion] = {}  # by the row `K(event) = 0`
        self._parts = [Is(Variable(_WHOSE, agents), place) for place in range(len(agents))] if len(agents) > 1 else []
        self._comparisons: list[Comparison] = []
        self._constants: dict[str, dict[Formula, bool]] = {agent: {} for agent in agents}
        self._events: dict[Likelihood, Formula] = {}
        for comparison in comparisons:
            if introspective and (certainty := _own_certainty(comparison)):
                agent, inner, truth = certainty
                if self._constants[agent].setdefault(inner, truth) == truth:
                    continue
            self._comparisons.append(comparison)

    def exclude(self, demand: Demand, refutation: Refutation) -> None:
        """Give probability 0 to the part of the demand that was refuted."""
        event = conjunction(each for each in demand.formulas if each in refutation.formulas)
        term = Likelihood(event, None, demand.agent)
        self.exclusions[Comparison(term, "=", ZERO)] = Exclusion(term, refutation)

    def solve(self) -> Weights | Farkas:
        rows = self._rows([*self._comparisons, *self.exclusions], self._event)
        outcome = self.theory.solve(list(rows))
        if not isinstance(outcome, Farkas):
            return self.theory.simplest(list(rows), outcome)
        conflicting = [stated for row in outcome.multipliers if (stated := rows[row])]
        if certainties := self._certainties(term for each in conflicting for term in signed_terms(each)):
            # The proof needs multipliers for the comparisons as they were written.
            rows = self._rows([*conflicting, *certainties], attrgetter("event"))
            if not isinstance(outcome := self.theory.solve(list(rows)), Farkas):
                raise InternalError("lost-conflict", "the modal prover lost a conflict that it had found")
        multipliers = {stated: value for row, value in outcome.multipliers.items() if (stated := rows[row])}
        return Farkas(multipliers, outcome.margin)

    def lowest(self, aim: Comparison, condition: Likelihood) -> tuple[Fraction, Weights]:
        """The infimum of the aim's greater side less its other, over the condition. Strict rows count as weak."""
        rows = self._rows([*self._comparisons, *self.exclusions], self._event)
        weights, value, _ = self.theory.lowest(list(rows), self._sum(aim), self._sum(Comparison(condition, ">=", ZERO)))
        return value, weights or []

    def value(self, term: Likelihood, weights: Weights) -> Fraction:
        return self.theory.events.weight(self._sum(Comparison(term, ">=", ZERO)), weights)

    def demands(self, weights: Weights, aim: Sequence[Likelihood] = ()) -> list[tuple[Demand, Fraction]]:
        """Each world's agent and probability, and only those of its facts that some comparison relies on."""
        wanted: dict[Likelihood, set[bool]] = {term: {True, False} for term in aim}
        for comparison in self._comparisons:
            for term, value in signed_terms(comparison).items():
                wanted.setdefault(term, set()).update((True, False) if comparison.relation == "=" else (value > 0,))
        found = []
        for world, weight in weights:
            agent = self.agents[next((place for place, part in enumerate(self._parts) if self._holds(part, world)), 0)]
            formulas: list[Formula] = [
                event if truth else Not(event)
                for term, truths in wanted.items()
                if term.agent == agent
                and not isinstance(event := self._event(term), Constant)
                and (truth := self._holds(event, world)) in truths
            ]
            formulas += self._inherited(agent, formulas)
            found.append((Demand(agent, tuple(dict.fromkeys(formulas))), weight * len(self.agents)))
        return found

    def _inherited(self, agent: str, formulas: list[Formula]) -> list[Formula]:
        """What the agent is certain of about those of its likelihoods that the formulas compare with another's."""
        terms = {term for leaf in leaves(*formulas) for term in _terms(leaf)} if self._constants[agent] else set()
        constants = self._constants[agent].items() if terms else ()
        return [inner if truth else Not(inner) for inner, truth in constants if terms.intersection(_terms(inner))]

    def _certainties(self, terms: Iterable[Likelihood]) -> list[Comparison]:
        """The comparisons that made constants of parts of these likelihoods."""
        parts = dict.fromkeys((term.agent, leaf) for term in terms for leaf in leaves(term.event))
        truths = [(agent, leaf, self._constants[agent].get(leaf)) for agent, leaf in parts]
        return [certain(leaf if truth else Not(leaf), agent) for agent, leaf, truth in truths if truth is not None]

    def _event(self, term: Likelihood) -> Formula:
        if not (constants := self._constants[term.agent]):
            return term.event
        if term not in self._events:
            self._events[term] = simplified(term.event, constants.get)
        return self._events[term]

    def _holds(self, event: Formula, world: World) -> bool:
        return self.theory.events.holds(self.theory.events.of(event), world)

    def _sum(self, comparison: Comparison) -> Terms:
        return self.theory.terms(self._row(comparison, self._event))

    def _rows(self, comparisons: list[Comparison], event: _Reading) -> dict[Comparison, Comparison | None]:
        """What the theory is asked, with the comparison that each row stands for."""
        shares = [Comparison(Likelihood(part), "=", number(Fraction(1, len(self.agents)))) for part in self._parts]
        return dict.fromkeys(shares) | {self._row(each, event): each for each in comparisons}

    def _row(self, comparison: Comparison, event: _Reading) -> Comparison:
        form, terms = linear_form(comparison), []
        for term, value in form.coefficients.items():
            part = And(self._parts[self.agents.index(term.agent)], event(term)) if self._parts else event(term)
            terms.append(scaled(value * len(self.agents), Likelihood(part)))
        return Comparison(total(terms), form.relation, number(form.bound))


def _own_certainty(comparison: Comparison) -> tuple[str, Formula, bool] | None:
    """The agent, f and its truth, if this is `K(f) = 1` or `K(~f) = 1` for a comparison f of the agent's own."""
    term = comparison.left
    if isinstance(term, Likelihood) and comparison == certain(term.event, term.agent):
        inner = term.event.operand if isinstance(term.event, Not) else term.event
        if isinstance(inner, Comparison) and owners(inner) == {term.agent}:
            return term.agent, inner, inner is term.event
    return None


def _terms(leaf: Formula) -> Iterable[Likelihood]:
    form = algebra.linear(leaf) if isinstance(leaf, Comparison) else None
    return form.coefficients if form else ()
