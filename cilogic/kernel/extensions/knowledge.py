"""Intro, the one rule that holds only in knowledge structures."""

from __future__ import annotations

from typing import Any

from cilogic.kernel.core.abbreviations import same
from cilogic.kernel.core.context import Rejection, Step
from cilogic.kernel.core.probability import likelihoods
from cilogic.kernel.core.rule import View
from cilogic.logic.formulas import ONE, Comparison, Formula, Implies, Likelihood, Not
from cilogic.logic.traversal import children


def introspection(step: Step, cited: list[Formula], view: View) -> None:
    match step.statement:
        case Implies(belief, Comparison() as certainty):
            comparison = belief.operand if isinstance(belief, Not) else belief
            for term in likelihoods(certainty):
                if same(term.event, belief) and same(certainty, Comparison(term, "=", ONE)):
                    if isinstance(comparison, Comparison) and _agents(comparison) <= {term.agent}:
                        return view.require_nesting()
                    message = "an agent is certain only of comparisons of its own likelihoods"
                    raise Rejection("intro-not-own-belief", message)
    raise Rejection("intro-form", "Intro states `f -> Ki(f) = 1`")


def _agents(node: Any) -> set[str]:
    """Whose likelihoods a comparison compares, not looking inside them."""
    if isinstance(node, Likelihood):
        return {node.agent}
    return set().union(*map(_agents, children(node)))
