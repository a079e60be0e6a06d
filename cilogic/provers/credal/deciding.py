"""Goals: each comparison is proved for the whole interval network or fails at a point, and linear logic joins them."""

from __future__ import annotations

from contextlib import suppress

from cilogic.elaborate.premises import Justification
from cilogic.errors import LimitError
from cilogic.kernel import Proof
from cilogic.logic import algebra
from cilogic.logic.formulas import (
    ZERO,
    Comparison,
    Formula,
    Independence,
    Likelihood,
    Not,
    Relation,
    atom,
    negation,
    orientation,
)
from cilogic.logic.traversal import leaves, variables_of
from cilogic.provers import linear
from cilogic.provers.credal.case_splits import CasePlan
from cilogic.provers.credal.forms import CERTAINTY, Form, form_of
from cilogic.provers.credal.interval_question import IntervalQuestion
from cilogic.provers.credal.points import Point, crossing
from cilogic.provers.models import Model
from cilogic.provers.problem import NOT_MINE, GaveUp
from cilogic.solvers.boolean import polarities
from cilogic.solvers.rationals import combination

_SIDES: dict[Relation, tuple[Relation, ...]] = {"=": (">=", "<="), "!=": (">", "<")}


def decide(question: IntervalQuestion, goal: Formula) -> Proof | Model | GaveUp:
    gave_up = NOT_MINE
    with suppress(LimitError):
        if model := question.model(question.point(), Not(goal)):
            return model
    lemmas: dict[Formula, Justification] = {}
    for wanted in _wanted(question, goal):
        points = []
        for relation in _SIDES.get(wanted.relation, (wanted.relation,)):
            side = Comparison(wanted.left, relation, wanted.right)
            try:
                outcome = _settle(question, side)
            except LimitError as error:
                gave_up = GaveUp.at(error)
                continue
            if isinstance(outcome, Point):
                points.append(outcome)
            elif side == goal:
                return question.tactics.conclude(goal, outcome(question.tactics))
            else:
                lemmas[side] = outcome
        if wanted.relation == "!=" and len(points) == 2:
            form = _form(question, wanted)
            if points[0].value(form) < 0:
                points.append(crossing(points[0], points[1], form))
        for point in points:
            if model := question.model(point, Not(goal)):
                return model
    return _joined(question, goal, lemmas) or gave_up


def _settle(question: IntervalQuestion, comparison: Comparison) -> Justification | Point:
    """A proof of an inequality, or a point at which it fails."""
    form, strict, start = _form(question, comparison), comparison.relation in ("<", ">"), None
    while found := question.lowest(form, CERTAINTY, start):
        value, point = found
        if value < 0 or (strict and not value):
            return point
        # A strict inequality is proved with a margin.
        claim = combination((1, form), (-value / 2 if strict else 0, CERTAINTY))
        if isinstance(outcome := question.plan(claim), CasePlan):
            plan = outcome
            return lambda _: question.writer.prove(comparison, claim, plan)
        start = outcome
    raise LimitError("too-many-atoms", "the comparison could not be evaluated")


def _form(question: IntervalQuestion, comparison: Comparison) -> Form:
    form = form_of(question.network, algebra.difference(comparison).numerator)
    return combination((orientation(comparison), form))


def _wanted(question: IntervalQuestion, goal: Formula) -> list[Comparison]:
    """Comparisons that would help to prove the goal, or to contradict a premise that is no part of the network."""
    parts = polarities([goal, *map(Not, question.others)])
    found = [part if truth else negation(part) for part, truth in parts if isinstance(part, Comparison)]
    for row in question.empty_rows:
        given = atom({question.network.variables[node]: value for node, value in row.given})
        found.append(Comparison(Likelihood(given), ">", ZERO))
    nodes = question.network.node.keys()
    return [each for each in dict.fromkeys(found) if linear.is_linear(each) and nodes >= set(variables_of(each))]


def _joined(question: IntervalQuestion, goal: Formula, lemmas: dict[Formula, Justification]) -> Proof | None:
    for leaf in leaves(goal, *question.others):
        if isinstance(leaf, Independence) and (justify := question.recognised.separation(leaf)):
            lemmas[leaf] = justify
    if not lemmas:
        return None
    facts = {other: question.recognised.facts[other] for other in question.others if linear.is_linear(other)} | lemmas
    proof = linear.decide(question.problem.with_premises(facts), goal)
    if not isinstance(proof, Proof):
        return None
    tactics, used = question.tactics, {step.statement for step in proof.steps}
    lines = {fact: justify(tactics) for fact, justify in facts.items() if fact in used}
    return tactics.conclude(goal, tactics.include(proof, lines))
