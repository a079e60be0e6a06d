"""What a proof may start from: its premises, and the members of a network's Ax(B)."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from cilogic.kernel.core.context import Rejection, Step
from cilogic.kernel.core.rule import View
from cilogic.logic import algebra
from cilogic.logic.formulas import DEFAULT_AGENT, Comparison, Formula, Independence, Likelihood, Term
from cilogic.logic.readings import Conditional, conditional, values_of
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import EMPTY, Assignment, Variable, VariableSet, set_of, variables_at

if TYPE_CHECKING:
    from cilogic.logic.influence import InfluenceDiagram
    from cilogic.logic.network import Network


def premise(step: Step, cited: list[Formula], view: View) -> None:
    """The derivation itself finds the statement among the premises, and records which it is."""


def network_axiom(step: Step, cited: list[Formula], view: View) -> None:
    """`I(X, ND(X) | Pa(X))`, or `P(x | pa) = c` for an entry c of X's table."""
    if isinstance(statement := step.statement, Independence):
        graph = view.graph()
        expected = graph.markov_axiom(only_node(statement.left, graph))
        if statement is not expected and statement != expected:
            raise Rejection("ax-markov", "the Markov axiom is `I(X, ND(X) | Pa(X))`; DEC can cut it down", expected)
    else:
        network = view.network()
        event, _ = _atoms(step, _equation(step).likelihood)
        node = only_node(set_of(event), network)
        require_entry(step, network.scopes[node], lambda values: network.table_axiom(node, values).right)


def only_node(variables: VariableSet, network: Network | InfluenceDiagram) -> Variable:
    found = variables_at(variables.mask)
    if len(found) != 1 or found[0] not in network.nodes:
        raise Rejection("ax-not-a-node", "a member of Ax(B) is about one node of the network")
    return found[0]


def require_entry(step: Step, scope: Scope, entry: Callable[[Assignment], Term]) -> None:
    """The step must state `P(x | g) = entry(x, g)`, for a member of the scope."""
    claim = _equation(step)
    value = entry(read_entry(step, claim.likelihood, scope))
    if claim.bound != value and algebra.ratio(claim.bound) != algebra.ratio(value):
        expected = Comparison(claim.likelihood, "=", value)
        raise Rejection(f"{step.rule.lower()}-value", "the table holds another number", expected)


def read_entry(step: Step, likelihood: Likelihood, scope: Scope) -> Assignment:
    """The values in `P(x | g)`, which must be a member of the scope."""
    event, given = _atoms(step, likelihood, scope)
    values = event | given
    agrees = all(scope.fixed.get(variable, value) == value for variable, value in values.items())
    if set_of(event) != scope.event or set_of(given) != scope.given or not agrees:
        raise Rejection(f"{step.rule.lower()}-scope", "the likelihood is not a member of its table", scope)
    return values


def _equation(step: Step) -> Conditional:
    claim = conditional(step.statement)
    if claim is None or claim.relation != "=":
        raise _not_an_entry(step)
    return claim


def _atoms(
    step: Step, likelihood: Likelihood, scope: Scope | None = None
) -> tuple[dict[Variable, int], dict[Variable, int]]:
    variables = scope.variables if scope else EMPTY
    event, given = values_of(likelihood.event, variables), values_of(likelihood.given, variables)
    if event is None or given is None or len(set(event + given)) != len(dict(event + given)):
        raise _not_an_entry(step)
    if likelihood.agent != DEFAULT_AGENT:
        raise _not_an_entry(step)
    return dict(event), dict(given)


def _not_an_entry(step: Step) -> Rejection:
    return Rejection(f"{step.rule.lower()}-form", "an entry reads `P(x | g) = c`, with one value for each variable")
