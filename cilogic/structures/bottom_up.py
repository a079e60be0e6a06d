"""KBU and GBU: evaluate each subformula at all states at once, innermost first.

For each row of the agent, K(a | b) is `sum(weights * a * b) / sum(weights * b)`, where a and b are arrays of
bools: weights (2, 1, 1) and a = (1, 0, 1) give 3/4. Quotients are compared by cross-multiplying.

The two differ only in how an agent sums its weights: class by class in a knowledge structure (KBU), or
along the edges of a general one (GBU).
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import reduce
from operator import and_, or_

import numpy as np

from cilogic.logic.formulas import (
    DEFAULT_AGENT,
    And,
    Announcement,
    CommonBelief,
    Comparison,
    Constant,
    Formula,
    Iff,
    Implies,
    Independence,
    Is,
    Likelihood,
    Not,
    Or,
    Term,
)
from cilogic.structures.agents import Agent
from cilogic.structures.common_belief import evident_part
from cilogic.structures.independence import independent_rows
from cilogic.structures.integers import Array
from cilogic.structures.ratios import TermValue, compare, term_value
from cilogic.structures.structure import Structure

_MAX_PASSES = 100  # of a fixed point; going on state by state costs about as much again


class BottomUp:
    def __init__(self, structure: Structure, announced: Array | None = None) -> None:
        self.structure = structure
        self.announced = announced  # the states that the announcements so far have left
        self._likelihoods: dict[Likelihood, TermValue] = {}

    def truth(self, formula: Formula) -> Array:
        """Whether the formula holds, at each state."""
        truth = self._truth(formula)
        return truth if isinstance(truth, np.ndarray) else np.full(self.structure.size, truth)

    def holds_at(self, formula: Formula, state: int) -> bool:
        truth = self._truth(formula)
        return bool(truth[state] if isinstance(truth, np.ndarray) else truth)

    def holds_everywhere(self, formula: Formula) -> bool:
        return bool(self._truth(formula).all())

    def value(self, term: Term) -> TermValue:
        return term_value(term, self._likelihood, self.structure.parameters)

    def value_at(self, term: Term, state: int) -> Fraction | None:
        return self.value(term).at(state)

    def predicate(self, formula: Formula) -> Callable[[int], bool]:
        return self.truth(formula).item

    def remains(self, state: int) -> bool:
        return self.announced is None or bool(self.announced[state])

    def after(self, announcement: Formula) -> BottomUp:
        """The evaluator for when every agent has conditioned on the announcement."""
        return BottomUp(self.structure, self._restricted(self.truth(announcement)))

    def _truth(self, formula: Formula) -> Array | np.bool_:
        """An array, or one NumPy bool where the truth is plainly the same at all states."""
        match formula:
            case Is(variable, value):
                holds: Array = self.structure.column(variable) == value
                return holds
            case Comparison(left, relation, right):
                return np.bool_(compare(self.value(left), relation, self.value(right)))
            case And(operands=operands):
                return reduce(and_, map(self._truth, operands))
            case Not(operand):
                return ~self._truth(operand)
            case Or(operands=operands):
                return reduce(or_, map(self._truth, operands))
            case Implies(antecedent, consequent):
                return ~self._truth(antecedent) | self._truth(consequent)
            case Iff(left, right):
                return ~(self._truth(left) ^ self._truth(right))
            case Constant(value):
                return np.bool_(value)
            case Independence():
                return self._independence(formula)
            case Announcement(announced, body):
                said = self.truth(announced)
                return ~said | BottomUp(self.structure, self._restricted(said))._truth(body)
            case CommonBelief():
                return self._common_belief(formula)
        raise TypeError(f"expected a formula, found {type(formula).__name__}")

    def _restricted(self, event: Array) -> Array:
        return event if self.announced is None else event & self.announced

    def _likelihood(self, term: Likelihood) -> TermValue:
        ratio = self._likelihoods.get(term)
        if ratio is None:
            given = self.announced if term.given is None else self._restricted(self.truth(term.given))
            ratio = _conditional(self.structure.agent(term.agent), self.truth(term.event), given)
            self._likelihoods[term] = ratio
        return ratio

    def _independence(self, formula: Independence) -> Array | np.bool_:
        agent = self.structure.agent(DEFAULT_AGENT)
        rows, states = agent.entries()
        weights = agent.weights if self.announced is None else agent.weights * self.announced[states]
        holds = independent_rows(formula, rows, agent.rows, weights, lambda key: self.structure.column(key)[states])
        return np.bool_(holds[0]) if agent.rows == 1 else np.asarray(agent.spread(holds))

    def _common_belief(self, formula: CommonBelief) -> Array:
        """The largest event in which everyone p-believes the body, and p-believes that event itself."""
        threshold = TermValue(formula.threshold.numerator, formula.threshold.denominator)
        agents = [self.structure.agents[name] for name in self.structure.group(formula.agents)]

        def everyone_believes(event: Array) -> Array:
            believed = np.ones(self.structure.size, dtype=bool)
            for agent in agents:
                believed &= compare(_conditional(agent, event, self.announced), ">=", threshold)
            return believed

        evident = everyone_believes(self.truth(formula.body))
        for _ in range(_MAX_PASSES):
            if np.array_equal(smaller := evident & everyone_believes(evident), evident):
                return evident
            evident = smaller
        return evident_part(agents, evident, self.announced, formula.threshold)


def _conditional(agent: Agent, event: Array, given: Array | None) -> TermValue:
    if given is None:
        return TermValue(agent.mass(event), agent.totals, agent)
    return TermValue(agent.mass(event & given), agent.mass(given), agent)
