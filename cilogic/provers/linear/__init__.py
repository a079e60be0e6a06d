"""The complete prover for Boolean combinations of linear likelihood formulas. docs/linear.md has the method."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace

from cilogic.errors import LimitError
from cilogic.kernel import Proof
from cilogic.logic import algebra
from cilogic.logic.formulas import (
    DEFAULT_AGENT,
    ONE,
    Comparison,
    Constant,
    Formula,
    Independence,
    Is,
    Likelihood,
    Not,
    Parameter,
    Term,
)
from cilogic.logic.measure import Measure
from cilogic.logic.traversal import children, is_event, leaves, walk
from cilogic.provers.bound import Bound
from cilogic.provers.linear.bounds import Bounder
from cilogic.provers.linear.engine import EXHAUSTED, Engine, Found, Lemmas
from cilogic.provers.linear.nearby import SHARE, nearby
from cilogic.provers.problem import Cause, GaveUp, Problem

__all__ = ["bound", "decide", "is_linear"]


def is_linear(formula: Formula) -> bool:
    """Whether the formula joins only events, independences, and linear comparisons of P over events."""
    return all(
        _is_linear(leaf) if isinstance(leaf, Comparison) else isinstance(leaf, Is | Constant | Independence)
        for leaf in leaves(formula)
    )


def decide(problem: Problem, goal: Formula, lemmas: Lemmas | None = None) -> Proof | Measure | GaveUp:
    """A proof of the goal, or a model of the premises in which it fails. Independences count as opaque letters.

    Each lemma is a further true formula, with a function that derives it and is called only if it is used.
    """
    try:
        if not all(map(is_linear, (goal, *problem.context.premises, *(lemmas or ())))):
            return GaveUp(Cause.INCOMPLETE, "not every formula is linear")
        if near := nearby(goal, problem.context.premises):
            with suppress(LimitError):
                engine = Engine(replace(problem, deadline=problem.deadline.share(SHARE)), None, near)
                if not isinstance(core := engine.find(Not(goal)), Found):
                    return engine.prove(goal, core)
        engine = Engine(problem, lemmas, problem.context.premises)
        outcome = engine.find(Not(goal))
        if isinstance(outcome, Found):
            return engine.measure(engine.polish(outcome, Not(goal)), goal)
        return engine.prove(goal, outcome)
    except EXHAUSTED as error:
        return GaveUp.at(error)


def bound(problem: Problem, term: Term, upper: bool, lemmas: Lemmas | None = None) -> Bound | Proof | GaveUp:
    """One end of the term's range, or a proof of `false` or that its condition has probability 0.

    An end that is only approached has a strict proof, unless the condition can be impossible: the strict
    comparison is false there.
    """
    bounder = None
    try:
        formulas = (Comparison(term, ">=", ONE), *problem.context.premises)
        if not all(map(is_linear, (*formulas, *(lemmas or ())))):
            return GaveUp(Cause.INCOMPLETE, "not every formula is linear")
        bounder = Bounder(problem, lemmas, term, upper)
        return bounder.run()
    except EXHAUSTED as error:
        return bounder.best if bounder and bounder.best.proof else GaveUp.at(error)


def _is_linear(comparison: Comparison) -> bool:
    for node in walk(comparison):
        if isinstance(node, Parameter):
            return False
        if isinstance(node, Likelihood) and (node.agent != DEFAULT_AGENT or not all(map(is_event, children(node)))):
            return False
    return algebra.linear(comparison) is not None
