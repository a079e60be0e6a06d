"""The search and the theory at work on one problem, and their findings as proofs and measures."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from cilogic.elaborate.tactics import Tactics, needed_steps, trimmed
from cilogic.errors import LimitError
from cilogic.kernel import Proof
from cilogic.kernel.core.abbreviations import same
from cilogic.logic.formulas import ZERO, Comparison, Formula, Is, Likelihood, Not, conjunction
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import is_event, leaves, variables_of, walk
from cilogic.provers.linear.certificates import refute
from cilogic.provers.linear.search import Core, Literals, Search, split_off
from cilogic.provers.linear.spaces import Weights
from cilogic.provers.linear.theory import Conflict, Theory
from cilogic.provers.problem import Problem
from cilogic.solvers.deadline import Deadline

Lemmas: TypeAlias = Mapping[Formula, Callable[[Tactics], int]]

EXHAUSTED = (LimitError, MemoryError, RecursionError)


class Found(NamedTuple):
    literals: Literals
    weights: Weights

    @property
    def comparisons(self) -> list[Comparison]:
        return [each for each in self.literals if isinstance(each, Comparison)]


def possible(condition: Formula) -> Comparison:
    return Comparison(Likelihood(condition), ">", ZERO)


class Engine:
    def __init__(self, problem: Problem, lemmas: Lemmas | None, premises: Sequence[Formula]) -> None:
        self.context = problem.context
        self.premises = list(premises)
        stated = set(premises)
        self.lemmas = {formula: derive for formula, derive in (lemmas or {}).items() if formula not in stated}
        self.search = Search(problem.deadline)
        self.theory = Theory(problem.deadline)
        self._conflicts: dict[Literals, Conflict] = {}

    def learn(self, conflict: Conflict) -> None:
        self._conflicts[tuple(conflict.multipliers)] = conflict
        self.search.forbid(conflict.multipliers)

    def find(self, *extra: Formula) -> Found | Core:
        """A model of the premises and the extra formulas, or why there is none."""
        while True:
            literals = self.search.branch([*extra, *self.premises, *self.lemmas])
            if isinstance(literals, Core):
                return literals
            outcome = self.theory.solve(Found(literals, []).comparisons)
            if not isinstance(outcome, Conflict):
                return Found(literals, outcome)
            self.learn(outcome)

    def polish(self, found: Found, *extra: Formula) -> Found:
        """A plainer model of what `find(*extra)` asked, in which conditions are possible where they can be."""
        nodes = walk(*extra, *self.premises)
        conditions = list(dict.fromkeys(node.given for node in nodes if isinstance(node, Likelihood) and node.given))
        wanted = [possible(condition) for condition in conditions]
        deadline = self.search.deadline
        self._limit(deadline.share(0.5))
        try:
            while not all(self._is_possible(each, found) for each in wanted):
                outcome = self.find(*extra, *wanted)
                if isinstance(outcome, Found):
                    found = outcome
                else:
                    wanted.remove(next(each for each in reversed(wanted) if each in outcome.formulas))
            comparisons = list(dict.fromkeys([*found.comparisons, *wanted]))
            return Found(found.literals, self.theory.simplest(comparisons, found.weights))
        except LimitError:
            return found  # it is a model all the same
        finally:
            self._limit(deadline)

    def measure(self, found: Found, *mentioned: Formula) -> Measure:
        events, formulas = self.theory.events, (*self.premises, *self.lemmas, *mentioned)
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
        positions = {letter: position for position, letter in enumerate(events.letters)}
        places = [positions.get(variable, -1) for variable in variables]
        defaults = [len(variable.values) - 1 for variable in variables]
        merged: dict[tuple[int, ...], Fraction] = {}
        candidates = []
        for world, weight in weights:
            values = tuple(map(world.get, places, defaults))
            merged[values] = merged.get(values, 0) + weight
            if events.holds(actual, world):
                candidates.append(values)
        worlds = tuple(sorted(merged))
        return Measure(variables, worlds, tuple(merged[world] for world in worlds), worlds.index(candidates[0]))

    def prove(self, goal: Formula, core: Core) -> Proof:
        """The proof that `find(Not(goal))` stands for."""
        tactics = Tactics(self.context)
        stated = set(self.premises)
        lines = {
            formula: self.lemmas[formula](tactics) if formula in self.lemmas else tactics.once(formula, "Premise")
            for formula in core.formulas
            if formula in stated or formula in self.lemmas
        }
        sources = {each: formula for formula in lines for each in split_off(formula)[0]}
        exact = {tactics.formula(line): line for line in lines.values()}
        clauses: list[int] = []
        for literals in core.forbidden:
            conflict = self._conflicts[literals]
            known = {
                each: exact[each] if each in exact else tactics.once(each, "Prop", lines[sources[each]])
                for each in conflict.multipliers
                if each in sources
            }
            clauses.append(refute(tactics, self.theory.events, conflict, known, goal=goal))
            if same(tactics.formula(clauses[-1]), goal):
                return _finish(tactics, goal, clauses[-1])
        if not clauses and goal in exact:
            return _finish(tactics, goal, exact[goal])
        # A clause has absorbed the comparisons that it cites, but Prop may need them for another reason.
        needed = self._still_needed(tactics, goal, list(lines.values()), clauses)
        return _finish(tactics, goal, tactics.add(goal, "Prop", *needed, *clauses))

    def _still_needed(self, tactics: Tactics, goal: Formula, premises: list[int], clauses: list[int]) -> list[int]:
        statements = [tactics.formula(line) for line in (*clauses, *premises)]
        core = Search(self.search.deadline).branch([Not(goal), *statements]) if premises and clauses else None
        return [line for line in premises if not isinstance(core, Core) or tactics.formula(line) in core.formulas]

    def _is_possible(self, wanted: Comparison, found: Found) -> bool:
        holds = self.theory.events.holds
        return any(holds(event, world) for event in self.theory.terms(wanted) for world, _ in found.weights)

    def _limit(self, deadline: Deadline) -> None:
        self.search.deadline = self.theory.events.deadline = deadline


def _finish(tactics: Tactics, goal: Formula, line: int) -> Proof:
    proof = tactics.conclude(goal, line)
    return proof if len(needed_steps(proof.steps)) == len(proof.steps) else trimmed(proof)
