"""ToDo and BEST: evaluate from one state, visiting only the states that the formula reaches.

Both of the paper's savings are made. A likelihood is computed once for all the states at which its agent has
the same view, and the operand with the fewest nested likelihoods goes first.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Sequence
from fractions import Fraction
from functools import cache
from typing import TypeAlias, TypeVar

import numpy as np

from cilogic.errors import InputError, LimitError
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
from cilogic.logic.traversal import Syntax, children, outer_likelihoods
from cilogic.logic.variables import Variable
from cilogic.structures.bottom_up import BottomUp
from cilogic.structures.implicit import MAX_LISTED_EDGES, MAX_LISTED_ROWS, SAMPLING_HINT
from cilogic.structures.independence import independent_rows
from cilogic.structures.integers import Array
from cilogic.structures.ratios import TermValue, compare, term_value
from cilogic.structures.structure import State, StateSpace, Structure
from cilogic.structures.vacuity import vacuous_parts

Predicate: TypeAlias = Callable[[State], bool]
Outcome = TypeVar("Outcome")


def modal_depth(node: Syntax) -> int:
    """How many likelihoods are nested."""
    inner = max(map(modal_depth, children(node)), default=0)
    return inner + 1 if isinstance(node, Likelihood | Independence | CommonBelief) else inner


class TopDown:
    def __init__(self, space: StateSpace, memoise: bool = True) -> None:
        self.space = space
        self.memoise = memoise  # without it, this is the paper's Figure 2, exponential in the nesting
        self._announcements: tuple[Formula, ...] = ()
        # These two are shared with the evaluators for after announcements.
        self.vacuous: dict[Syntax, list[State]] = defaultdict(list)  # undefined terms and false announcements met
        self._listed: Counter[str] = Counter()
        self._remains: Predicate | None = None
        self._predicates: dict[Formula, Predicate] = {}
        self._likelihoods: dict[Likelihood, Callable[[State], TermValue]] = {}

    def holds_at(self, formula: Formula, state: State) -> bool:
        return self.predicate(formula)(state)

    def value_at(self, term: Term, state: State) -> Fraction | None:
        """BEST: the value of the term."""
        return self._term(term)(state).at()

    def remains(self, state: State) -> bool:
        return self._remains is None or self._remains(state)

    def after(self, announcement: Formula) -> TopDown:
        """The evaluator for when every agent has conditioned on the announcement."""
        later, said = TopDown(self.space, self.memoise), self.predicate(announcement)
        later._announcements = (*self._announcements, announcement)
        later.vacuous, later._listed = self.vacuous, self._listed
        later._remains = cache(lambda state: self.remains(state) and said(state))
        return later

    def predicate(self, formula: Formula) -> Predicate:
        """The formula as a function of the state. Equal subformulas share one, and so share what it remembers."""
        if formula not in self._predicates:
            self._predicates[formula] = self._compile(formula)
        return self._predicates[formula]

    def _compile(self, formula: Formula) -> Predicate:
        match formula:
            case Constant(value):
                return lambda state: value
            case Is(variable, position):
                value_at = self.space.value_at
                return lambda state: value_at(state, variable) == position
            case Not(operand):
                inner = self.predicate(operand)
                return lambda state: not inner(state)
            case And(operands=operands) | Or(operands=operands):
                return self._junction(operands, decisive=isinstance(formula, Or))
            case Implies(antecedent, consequent):
                return self._junction((Not(antecedent), consequent), decisive=True)
            case Iff(left, right):
                first, second = self.predicate(left), self.predicate(right)
                return lambda state: first(state) == second(state)
            case Comparison():
                return self._comparison(formula)
            case Independence():
                return self._independence(formula)
            case Announcement(announced, body):
                said, afterwards = self.predicate(announced), self.after(announced).predicate(body)
                return lambda state: afterwards(state) if said(state) else self._vacuously(announced, state)
            case CommonBelief():
                return self._common_belief(formula)

    def _junction(self, operands: tuple[Formula, ...], decisive: bool) -> Predicate:
        parts = list(map(self.predicate, sorted(operands, key=modal_depth)))

        def holds(state: State) -> bool:
            for part in parts:
                if part(state) == decisive:
                    return decisive
            return not decisive

        return holds

    def _comparison(self, formula: Comparison) -> Predicate:
        left, right = self._term(formula.left), self._term(formula.right)
        agents = {self.space.agent_name(term.agent) for term in outer_likelihoods(formula)}

        def holds(state: State) -> bool:
            first, second = left(state), right(state)
            if not first.denominator or not second.denominator:
                self._vacuously(formula.right if first.denominator else formula.left, state)
            return bool(compare(first, formula.relation, second))

        return self._remembered(holds, agents)

    def _vacuously(self, part: Syntax, state: State) -> bool:
        self.vacuous[part].append(state)
        return True

    def _term(self, term: Term) -> Callable[[State], TermValue]:
        functions = {id(part): self._likelihood(part) for part in outer_likelihoods(term)}
        if isinstance(term, Likelihood):
            return functions[id(term)]
        return lambda state: term_value(term, lambda part: functions[id(part)](state), self.space.parameters)

    def _likelihood(self, term: Likelihood) -> Callable[[State], TermValue]:
        if term in self._likelihoods:
            return self._likelihoods[term]
        agent, event = self.space.agent_name(term.agent), self.predicate(term.event)
        given = None if term.given is None else self.predicate(term.given)

        def ratio(state: State) -> TermValue:
            mass = total = 0
            for successor, weight in self._successors(agent, state):
                if given is None or given(successor):
                    total += weight
                    if event(successor):
                        mass += weight
            return TermValue(mass, total)

        return self._likelihoods.setdefault(term, self._remembered(ratio, {agent}))

    def _successors(self, agent: str, state: State) -> Sequence[tuple[State, int]]:
        successors = self.space.successors(agent, state)
        self._listed["edges"] += len(successors)
        self._listed["rows"] += 1
        too_many = self._listed["edges"] > MAX_LISTED_EDGES or self._listed["rows"] > MAX_LISTED_ROWS
        if too_many and not isinstance(self.space, Structure):
            message = f"the formula reaches more than {MAX_LISTED_EDGES:,} edges or {MAX_LISTED_ROWS:,} distributions"
            raise LimitError("structure-too-large", message, hint=SAMPLING_HINT)
        return successors if self._remains is None else [pair for pair in successors if self._remains(pair[0])]

    def _independence(self, formula: Independence) -> Predicate:
        agent = self.space.agent_name(DEFAULT_AGENT)

        def holds(state: State) -> bool:
            pairs = self._successors(agent, state)
            weights = np.array([weight for _, weight in pairs], dtype=object)

            def column(variable: Variable) -> Array:
                return np.array([self.space.value_at(successor, variable) for successor, _ in pairs], dtype=np.int64)

            return bool(independent_rows(formula, np.zeros(len(pairs), dtype=np.int64), 1, weights, column)[0])

        return self._remembered(holds, {agent})

    def _common_belief(self, formula: CommonBelief) -> Predicate:
        """A fixed point has no depth to stop at, so it is found bottom-up, the first time that it is needed."""
        structure = self.space
        if not isinstance(structure, Structure):
            raise InputError("method-unsuitable", "common belief needs a structure whose states are all listed")

        @cache
        def everywhere() -> Predicate:
            evaluator = BottomUp(structure)
            for announcement in self._announcements:
                evaluator = evaluator.after(announcement)
            for part, states in vacuous_parts(evaluator, formula, lambda: np.ones(structure.size, dtype=bool)):
                self.vacuous[part] += states.tolist()
            return evaluator.predicate(formula)

        return lambda state: everywhere()(state)

    def _remembered(self, function: Callable[[State], Outcome], agents: set[str]) -> Callable[[State], Outcome]:
        """The function, computed once for each combination of these agents' views."""
        if not self.memoise:
            return function
        view, known = self.space.view, dict[Hashable, Outcome]()
        only = next(iter(agents)) if len(agents) == 1 else None

        def remembered(state: State) -> Outcome:
            key = tuple([view(agent, state) for agent in agents]) if only is None else view(only, state)
            if key not in known:
                known[key] = function(state)
            return known[key]

        return remembered
