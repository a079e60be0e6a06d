"""RED, which reduces announcements, and CFix and CInd, which say that common belief is a greatest fixed point."""

from __future__ import annotations

from cilogic.kernel.core.abbreviations import same
from cilogic.kernel.core.context import Rejection, Step
from cilogic.kernel.core.propositional import instance
from cilogic.kernel.core.rule import View
from cilogic.logic.announcements import reduced
from cilogic.logic.formulas import (
    DEFAULT_AGENT,
    CommonBelief,
    Comparison,
    Formula,
    Iff,
    Implies,
    Independence,
    Likelihood,
    Number,
    conjunction,
    conjuncts,
)
from cilogic.logic.traversal import Syntax, walk


def reduction(step: Step, cited: list[Formula], view: View) -> None:
    view.require_nesting()
    if not isinstance(step.statement, Iff):
        raise Rejection("red-form", "RED states `f <-> g`, where g is f with its announcements reduced")
    original, written = step.statement.left, step.statement.right
    if not same(expected := reduced(original), written):
        raise Rejection("red-conclusion", "after `[a]`, each likelihood is conditional on a", Iff(original, expected))


def fixed_point(step: Step, cited: list[Formula], view: View) -> None:
    """`C(f) -> Ki(f) >= p & Ki(C(f)) >= p`, or any such conjuncts."""
    view.require_nesting()
    match instance(step, cited):
        case Implies(CommonBelief() as common, consequent):
            agents, events = common.agents or mentioned_agents(consequent), (common.body, common)
            for part in conjuncts(consequent):
                if not any(_believes(part, agent, event, common) for agent in agents for event in events):
                    message = "each member believes the body, and the common belief itself, to its threshold"
                    raise Rejection("cfix-conclusion", message)
        case _:
            raise Rejection("cfix-form", "CFix states `C[p](f) -> Ki(f) >= p & Ki(C[p](f)) >= p`")


def induction(step: Step, cited: list[Formula], view: View) -> None:
    """From the theorem `e -> Ki(f) >= p & Ki(e) >= p`, for every agent i, `e -> C(f)`."""
    view.require_nesting()
    match step.statement, cited:
        case Implies(evident, CommonBelief() as common), [Implies(antecedent, beliefs)] if same(antecedent, evident):
            parts, events = conjuncts(beliefs), (common.body, evident)
        case _:
            raise Rejection("cind-form", "CInd goes from `e -> Ki(f) >= p & Ki(e) >= p` to `e -> C[p](f)`")

    def is_shown_for(agent: str) -> bool:
        return all(any(_believes(part, agent, event, common) for part in parts) for event in events)

    if common.agents and not all(map(is_shown_for, common.agents)):
        needed = [belief(agent, event, common) for agent in common.agents for event in events]
        message = "every member must believe both the body and the antecedent"
        raise Rejection("cind-member", message, Implies(evident, conjunction(needed)))
    # A structure may have agents that no line names. What holds of an agent about whom nothing is said holds of all.
    if not common.agents and not any(map(is_shown_for, mentioned_agents(beliefs) - mentioned_agents(*events))):
        message = "`C` is about all agents, so cite the beliefs of one that the conclusion does not mention"
        raise Rejection("cind-everyone", message, hint="or name the agents, as in `C{1, 2}(f)`")


def belief(agent: str, event: Formula, common: CommonBelief) -> Comparison:
    return Comparison(Likelihood(event, None, agent), ">=", Number(common.threshold))


def _believes(formula: Formula, agent: str, event: Formula, common: CommonBelief) -> bool:
    """No likelihood is above 1, so `= 1` may stand for `>= 1`."""
    stated = belief(agent, event, common)
    return same(formula, stated) or (
        common.threshold == 1 and same(formula, Comparison(stated.left, "=", stated.right))
    )


def mentioned_agents(*parts: Syntax) -> set[str]:
    agents: set[str] = set()
    for node in walk(*parts):
        if isinstance(node, Likelihood):
            agents.add(node.agent)
        elif isinstance(node, Independence):
            agents.add(DEFAULT_AGENT)
        elif isinstance(node, CommonBelief):
            agents.update(node.agents)
    return agents
