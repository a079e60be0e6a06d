"""The search and the linear theory at work on one problem, and their findings as measures."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from cilogic.elaborate.premises import Facts
from cilogic.errors import LimitError
from cilogic.logic.formulas import ZERO, Comparison, Formula, Is, Likelihood, conjunction
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import is_event, leaves, likelihoods_in, variables_of
from cilogic.provers.linear.theory import LinearTheory, WeightedLiterals
from cilogic.provers.problem import Problem
from cilogic.provers.refute import CaseSearch, Refutation, Refuter
from cilogic.solvers.boolean import comparisons_in
from cilogic.solvers.deadline import Deadline


class LinearSearch(CaseSearch[WeightedLiterals]):
    def __init__(self, problem: Problem, premises: Sequence[Formula], lemmas: Facts | None = None) -> None:
        super().__init__(problem, premises, lemmas)
        self.refuter, self.theory = Refuter(problem.deadline), LinearTheory(problem.deadline)

    def find(self, *extra: Formula) -> WeightedLiterals | Refutation:
        return self.refuter.find(self.theory, [*extra, *self.facts])

    def model(self, *extra: Formula) -> Measure | None:
        found = self.find(*extra)
        return None if isinstance(found, Refutation) else self.polished(found, *extra)

    def polished(self, found: WeightedLiterals, *extra: Formula) -> Measure:
        """A plainer model of what `find(*extra)` asked, in which conditions are possible where they can be."""
        conditions = dict.fromkeys(term.given for term in likelihoods_in(*extra, *self.premises) if term.given)
        wanted = [Comparison(Likelihood(condition), ">", ZERO) for condition in conditions]
        self._limit(self.problem.deadline.share(0.5))
        try:
            while not all(self._is_possible(each, found) for each in wanted):
                outcome = self.find(*extra, *wanted)
                if isinstance(outcome, WeightedLiterals):
                    found = outcome
                else:
                    wanted.remove(next(each for each in reversed(wanted) if each in outcome.formulas))
            comparisons = list(dict.fromkeys([*comparisons_in(found.literals), *wanted]))
            found = WeightedLiterals(found.literals, self.theory.simplest(comparisons, found.weights))
        except LimitError:
            pass  # it is a model all the same
        finally:
            self._limit(self.problem.deadline)
        return self.measure(found, *extra)

    def measure(self, found: WeightedLiterals, *mentioned: Formula) -> Measure:
        events, formulas = self.theory.events, (*self.facts, *mentioned)
        actual = events.of(conjunction(each for each in found.literals if is_event(each)))
        weights = list(found.weights)
        if not any(events.holds(actual, world) for world, _ in weights):
            # Letters that no likelihood mentions are free, so an old world may serve once they are set.
            cube = next(events.cubes(actual))
            weighed = set(variables_of(*[leaf for leaf in leaves(*formulas) if not isinstance(leaf, Is)]))
            free = {position: value for position, value in cube.items() if events.letters[position] not in weighed}
            weights = [({**world, **free}, weight) for world, weight in weights]
            if not any(events.holds(actual, world) for world, _ in weights):
                weights.append((cube, Fraction(0)))
        variables = tuple(variables_of(*formulas))
        last_values = [len(variable.values) - 1 for variable in variables]  # for those left open
        merged: dict[tuple[int, ...], Fraction] = {}
        candidates = []
        for world, weight in weights:
            assigned = {events.letters[position]: value for position, value in world.items()}
            values = tuple(map(assigned.get, variables, last_values))
            merged[values] = merged.get(values, 0) + weight
            if events.holds(actual, world):
                candidates.append(values)
        worlds = tuple(sorted(merged))
        return Measure(variables, worlds, tuple(merged[world] for world in worlds), worlds.index(candidates[0]))

    def _is_possible(self, wanted: Comparison, found: WeightedLiterals) -> bool:
        holds = self.theory.events.holds
        return any(holds(event, world) for event in self.theory.terms(wanted) for world, _ in found.weights)

    def _limit(self, deadline: Deadline) -> None:
        self.refuter.search.deadline = self.theory.events.deadline = deadline
