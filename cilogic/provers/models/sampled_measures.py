"""Varied exact models of some premises, in which to evaluate the lines of a proof."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from random import Random

from cilogic.kernel import Context
from cilogic.logic.assignments import count_assignments, value_tuples
from cilogic.logic.formulas import FALSE, ZERO, Comparison, Formula, Likelihood, Parameter, atom, number
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import variables_of
from cilogic.logic.variables import Variable
from cilogic.provers import models
from cilogic.provers.independence.reasoner import Reasoner
from cilogic.provers.problem import Problem
from cilogic.provers.schedule import decide
from cilogic.solvers.deadline import Deadline

FIRST_SECONDS = 20.0  # to find any model at all
VARIETY_SECONDS = 3.0  # to find all the others
_MAX_WORLDS = 256
_TRIES_PER_MODEL = 3


def sample_models(
    context: Context, count: int, seed: int, variables: Iterable[Variable | Parameter] = ()
) -> list[Measure]:
    """Up to `count` varied and confirmed models of the premises, some with zeros, that also assign `variables`."""
    return Sampler(context, seed, variables).models(count)


class Sampler:
    def __init__(
        self,
        context: Context,
        seed: int,
        variables: Iterable[Variable | Parameter],
    ) -> None:
        self._context, self._random = context, Random(seed)
        symbols = dict.fromkeys(variables)
        self._variables = [symbol for symbol in symbols if isinstance(symbol, Variable)]
        self._parameters = [symbol.name for symbol in symbols if isinstance(symbol, Parameter)]
        self._constrained = variables_of(*context.premises)

    def models(self, count: int) -> list[Measure]:
        first = self._solve(Deadline(FIRST_SECONDS))
        if first is None:
            return []
        found, deadline = [first], Deadline(VARIETY_SECONDS)
        for attempt in range(_TRIES_PER_MODEL * count if self._constrained else 0):
            if len(found) >= count or not deadline.remaining:
                break
            model = next(models.satisfying(self._candidates(attempt, found, deadline), self._context.premises), None)
            if model and model not in found:
                found.append(model)
        varied = [self._extended(found[place % len(found)], zeros=place % 2 == 1) for place in range(count)]
        for model in varied:
            models.confirmed(model, self._context, FALSE)
        return [model for place, model in enumerate(varied) if model not in varied[:place]]

    def _candidates(self, attempt: int, found: list[Measure], deadline: Deadline) -> Iterator[Measure]:
        """Cheap guesses first, and then a search. No guess would meet a network's axioms."""
        zeros = attempt % 2 == 1
        if not self._context.network:
            if factored := self._factored(zeros):
                yield factored
            if attempt % 3 == 2 and (mixed := self._mixed(found)):
                yield mixed
        if solved := self._solve(deadline.share(0.2), *self._demands(zeros)):
            yield solved

    def _solve(self, deadline: Deadline, *demands: Formula) -> Measure | None:
        if not self._context.premises and not self._context.network:
            return Measure((), ((),), (Fraction(1),))
        answer = decide(Problem(self._context, deadline).assuming(*demands), FALSE)
        return answer if isinstance(answer, Measure) else None

    def _demands(self, zeros: bool) -> list[Formula]:
        """Random constraints, which push the search to another model."""
        random = self._random
        demands: list[Formula] = []
        for place in range(2):
            chosen = random.sample(self._constrained, random.randint(1, min(3, len(self._constrained))))
            term = Likelihood(atom({variable: random.randrange(len(variable.values)) for variable in chosen}))
            share = number(Fraction(random.randint(1, 8), 8 * 2 ** len(chosen)))
            demands.append(Comparison(term, "=", ZERO) if zeros and place else Comparison(term, ">=", share))
        return demands

    def _factored(self, zeros: bool) -> Measure | None:
        """Random tables on a graph that the independence premises describe."""
        if count_assignments(self._constrained) > _MAX_WORLDS:
            return None
        graph = Reasoner.of(Problem(self._context)).graph
        variables = graph.variables
        weights: dict[tuple[int, ...], Fraction] = {(): Fraction(1)}
        for variable, places in zip(variables, graph.parents, strict=True):
            keys = {world: tuple(world[place] for place in places) for world in weights}
            rows = {key: self._shares(len(variable.values), zeros) for key in dict.fromkeys(keys.values())}
            weights = {
                (*world, value): weights[world] * share
                for world, key in keys.items()
                for value, share in enumerate(rows[key])
            }
        actual = self._random.randrange(len(weights))
        return Measure(tuple(variables), tuple(weights), tuple(weights.values()), actual)

    def _mixed(self, found: list[Measure]) -> Measure | None:
        """A point between the models so far, which has fewer zeros than any of them."""
        if not all(isinstance(weight, Fraction) for model in found for weight in model.weights):
            return None
        first, weights = found[0], Counter[tuple[int, ...]]()
        for model, share in zip(found, self._shares(len(found), zeros=False), strict=True):
            places = [model.variables.index(variable) for variable in first.variables]
            for world, weight in zip(model.worlds, model.weights, strict=True):
                weights[tuple(world[place] for place in places)] += share * weight
        return replace(first, worlds=tuple(weights), weights=tuple(weights.values()))

    def _extended(self, model: Measure, zeros: bool) -> Measure:
        """Each world is split at random over the variables that the premises leave free."""
        free = [variable for variable in self._variables if variable not in model.variables]
        room = max(2, _MAX_WORLDS // len(model.worlds))
        worlds: list[tuple[int, ...]] = []
        weights, actual = [], 0
        for place, (world, weight) in enumerate(zip(model.worlds, model.weights, strict=True)):
            if count_assignments(free) <= room:
                rests = list(value_tuples(free))
            else:
                rests = sorted({tuple(self._random.randrange(len(each.values)) for each in free) for _ in range(room)})
            actual = len(worlds) + self._random.randrange(len(rests)) if place == model.actual else actual
            worlds += [world + rest for rest in rests]
            weights += [weight * share for share in self._shares(len(rests), zeros)]
        numbers = {name: Fraction(self._random.randint(-8, 16), 8) for name in self._parameters} | model.parameters
        return Measure((*model.variables, *free), tuple(worlds), tuple(weights), actual, numbers)

    def _shares(self, count: int, zeros: bool) -> list[Fraction]:
        weights = [0 if zeros and self._random.random() < 0.5 else self._random.randint(1, 5) for _ in range(count)]
        if not any(weights):
            weights[self._random.randrange(count)] = 1
        return [Fraction(weight, sum(weights)) for weight in weights]
