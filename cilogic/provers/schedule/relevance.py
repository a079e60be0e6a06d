"""Premises in groups that share no variable and no parameter, each of which is a question of its own.

Only the group of the goal can bear on it, unless another contradicts itself. Models of the groups make one of all.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Hashable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import accumulate

from cilogic.elaborate.premises import transplant
from cilogic.elaborate.tactics import Tactics
from cilogic.kernel import Proof
from cilogic.logic.formulas import FALSE, Formula, Term
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import Syntax, parameters_in, variables_of
from cilogic.provers import models
from cilogic.provers.bound import Bound
from cilogic.provers.problem import NOT_MINE, Answer, GaveUp, Problem, Prover
from cilogic.solvers.graphs import linked


def decide(problem: Problem, goal: Formula, others: Prover) -> Answer:
    own, *rest = linked_groups(goal, problem.context.premises)
    if len(rest) < (1 if _names(goal) else 2):
        return NOT_MINE
    answer = others.decide(problem.with_premises(own), goal)
    if isinstance(answer, Proof):
        return _restored(problem, answer)
    if isinstance(answer, GaveUp):
        return answer
    whole = _extended(problem, models.covering(answer, goal), rest, others)
    if not isinstance(whole, Proof) or goal == FALSE:
        return whole
    tactics = Tactics(whole.context)
    return tactics.conclude(goal, tactics.add(goal, "Prop", tactics.include(whole)))


def bound(problem: Problem, term: Term, upper: bool, others: Prover) -> Bound | Proof | GaveUp:
    own, *rest = linked_groups(term, problem.context.premises)
    if not rest:
        return NOT_MINE
    end = others.bound(problem.with_premises(own), term, upper)
    if not isinstance(end, Bound):
        return _restored(problem, end) if isinstance(end, Proof) else end
    proof = end.proof and _restored(problem, end.proof)
    whole = _extended(problem, models.covering(end.model, term), rest, others) if end.model else NOT_MINE
    if isinstance(whole, GaveUp):
        return Bound(term, upper, proof)
    return whole if isinstance(whole, Proof) else replace(end, proof=proof, model=whole)


def _names(node: Syntax) -> set[Hashable]:
    return {*variables_of(node), *parameters_in(node)}


def linked_groups(subject: Syntax, premises: Sequence[Formula]) -> list[list[Formula]]:
    """The subject's group comes first. It also has the premises that name nothing."""
    names = {premise: _names(premise) for premise in premises}
    groups: list[list[Formula]] = []
    start = _names(subject)
    while names or not groups:
        reached = linked(start, names.values())
        groups.append([premise for premise, each in names.items() if each <= reached])
        names = {premise: each for premise, each in names.items() if not each <= reached}
        start = next(iter(names.values()), set())
    return groups


def _restored(problem: Problem, proof: Proof) -> Proof:
    return transplant(proof, replace(problem.context, system=proof.context.system))


def _extended(problem: Problem, model: models.Model, groups: list[list[Formula]], others: Prover) -> Answer:
    """The model with the other groups' variables too, or the proof that one of these contradicts itself."""
    for group in groups:
        other = others.decide(problem.with_premises(group), FALSE)
        if isinstance(other, Proof | GaveUp):
            return _restored(problem, other) if isinstance(other, Proof) else other
        if not (isinstance(model, Measure) and isinstance(other, Measure)):
            return NOT_MINE
        if not all(isinstance(weight, Fraction | int) for weight in (*model.weights, *other.weights)):
            return NOT_MINE
        model = _side_by_side(model, other)
    return model


def _side_by_side(first: Measure, second: Measure) -> Measure:
    """Lay both along [0, 1]. Each stretch between two ends is a world, so there are far fewer than in a product."""
    ends = [list(accumulate(each.weights)) for each in (first, second)]
    weights: dict[tuple[int, ...], Fraction] = {}
    start = Fraction(0)
    for end in sorted({*ends[0], *ends[1]} - {0}):
        one, other = (bisect_left(each, end) for each in ends)
        world = first.worlds[one] + second.worlds[other]
        weights[world], start = weights.get(world, 0) + end - start, end
    actual = first.worlds[first.actual] + second.worlds[second.actual]
    return Measure.of(first.variables + second.variables, weights, actual, first.parameters | second.parameters)
