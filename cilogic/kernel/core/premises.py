"""What a proof may start from: its premises, and the members of a network's Ax(B)."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from cilogic.kernel.core.context import Rejection, Step
from cilogic.kernel.core.rule import View
from cilogic.logic import algebra
from cilogic.logic.formulas import DEFAULT_AGENT, Comparison, Formula, Independence, Term
from cilogic.logic.readings import Conditional, conditional, values_of
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import Assignment, Variable, VariableSet, members, set_of

if TYPE_CHECKING:
    from cilogic.logic.network import Network


def premise(step: Step, cited: list[Formula], view: View) -> None:
    """The derivation itself finds the statement among the premises, and records which it is."""


def network_axiom(step: Step, cited: list[Formula], view: View) -> None:
    """`I(X, ND(X) | Pa(X))`, or `P(x | pa) = c` for an entry c of X's table."""
    network, statement = view.network(), step.statement
    if isinstance(statement, Independence):
        expected = network.markov_axiom(only_node(statement.left, network))
        if statement != expected:
            raise Rejection("ax-markov", "the Markov axiom is `I(X, ND(X) | Pa(X))`; DEC can cut it down", expected)
    else:
        _, event, _ = _read_entry(step)
        node = only_node(set_of(event), network)
        require_entry(step, network.scopes[node], lambda values: network.table_axiom(node, values).right)


def only_node(variables: VariableSet, network: Network) -> Variable:
    if len(variables) != 1 or (variable := members(variables)[0]) not in network.nodes:
        raise Rejection("ax-not-a-node", "a member of Ax(B) is about one node of the network")
    return variable


def require_entry(step: Step, scope: Scope, entry: Callable[[Assignment], Term]) -> None:
    """The step must state `P(x | g) = entry(x, g)`, for a member of the scope."""
    claim, event, given = _read_entry(step)
    values = event | given
    agrees = all(scope.fixed.get(variable, value) == value for variable, value in values.items())
    if set_of(event) != scope.event or set_of(given) != scope.given or not agrees:
        raise Rejection(f"{step.rule.lower()}-scope", "the likelihood is not a member of its table", scope)
    value = entry(values)
    if claim.bound != value and algebra.ratio(claim.bound) != algebra.ratio(value):
        expected = Comparison(claim.likelihood, "=", value)
        raise Rejection(f"{step.rule.lower()}-value", "the table holds another number", expected)


def _read_entry(step: Step) -> tuple[Conditional, dict[Variable, int], dict[Variable, int]]:
    claim = conditional(step.statement)
    if claim and claim.relation == "=" and claim.likelihood.agent == DEFAULT_AGENT:
        event, given = values_of(claim.likelihood.event), values_of(claim.likelihood.given)
        if event is not None and given is not None and len(set(event + given)) == len(dict(event + given)):
            return claim, dict(event), dict(given)
    raise Rejection(f"{step.rule.lower()}-form", "an entry reads `P(x | g) = c`, with one value for each variable")
