"""The table steps. A step names its scope, and the kernel computes the numbers.

Any of them may take a part of what it cites, by fixing more variables.
"""

from __future__ import annotations

from typing import Any

from cilogic.kernel.core.context import Rejection, Step
from cilogic.kernel.core.premises import only_node, read_entry, require_entry
from cilogic.kernel.core.rule import View
from cilogic.kernel.tables.table import Table
from cilogic.logic.formulas import Formula, Independence, Number, conjuncts
from cilogic.logic.readings import conditional
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import VariableSet, members


def load(step: Step, cited: list[Table], view: View, is_rounded: bool = False) -> Table:
    """A node's own table, `P(X | Pa(X))`; or an event's truth table, `P([e] | G)`."""
    network, scope = view.network(), scope_of_step(step)
    variable, *others = scope.event
    if variable.event and not others:
        from cilogic.kernel.tables.events import truth_table

        node = truth_table(variable, variable.event, members(scope.given), network)
    else:
        node = network.nodes[only_node(scope.event, network)]
        _require_same_variables(step, scope, network.scopes[node.variable])
    if is_rounded and network.parameters:
        raise Rejection("round-symbolic", "round needs numbers, and the network has parameters")
    return Table.of_node(network, node, scope, is_rounded)


def load_rounded(step: Step, cited: list[Table], view: View) -> Table:
    return load(step, cited, view, is_rounded=True)


def entry(step: Step, cited: list[Any], view: View) -> None:
    """An entry of an exact table, or a conjunction of bounds on an entry of a rounded one."""
    table, statement = cited[0], step.statement
    if not table.is_rounded or isinstance(statement, Scope):
        return require_entry(step, table.scope, table.entry)
    likelihood = None
    for claim in map(conditional, conjuncts(statement)):
        if claim is None or not isinstance(claim.bound, Number) or likelihood not in (None, claim.likelihood):
            raise Rejection("entry-form", "an entry of a rounded table reads `lo <= P(x | g) <= hi`, with numbers")
        if likelihood is None:
            likelihood = claim.likelihood
            low, high = table.bounds(read_entry(step, likelihood, table.scope))
        relation, bound = claim.relation, claim.bound.value
        if not (
            (relation == ">=" and bound <= low)
            or (relation == "<=" and high <= bound)
            or (relation == "=" and low == bound == high)
            or (relation == ">" and bound < low and not table.scope.given)  # it would say that g is possible
        ):
            raise Rejection("entry-bound", "the rounded table does not guarantee this bound")
    return None


def fix(step: Step, cited: list[Table], view: View) -> Table:
    scope, (table,) = scope_of_step(step), cited
    _require_same_variables(step, scope, table.scope)
    return table.selected(scope)


def sum_out(step: Step, cited: list[Table], view: View) -> Table:
    """`P(x & y | g)`, for every y, gives `P(x | g)`."""
    scope, (table,) = scope_of_step(step), cited
    if not (scope.event <= table.scope.event and scope.given == table.scope.given):
        raise Rejection("table-scope", "sum drops variables from the event, and keeps the condition")
    return table.summed(scope, summed_out(table.scope.event, scope, table.scope))


def extend(step: Step, cited: list[Any], view: View) -> Table:
    """`P(x | z)` and `I(X, Y | Z)` give `P(x | y & z)`."""
    scope, (table, *facts) = scope_of_step(step), cited
    if not (scope.event == table.scope.event and table.scope.given <= scope.given):
        raise Rejection("table-scope", "extend adds variables to the condition, and keeps the event")
    _require_independence(table.scope, scope.given, facts)
    return Table.selected(table, scope)


def chain(step: Step, cited: list[Table], view: View) -> Table:
    """`P(x | g & h)` and `P(g | h)` give `P(x & g | h)`."""
    scope = scope_of_step(step)
    for later, earlier in (cited, cited[::-1]):
        if _is_chain(later.scope, earlier.scope, scope):
            return later.times(earlier, scope)
    raise Rejection("table-scope", "chain goes from P(X | G, H) and P(G | H) to P(X, G | H)")


def combine(step: Step, cited: list[Any], view: View) -> Table:
    """Extend the first table to `P(X | G, H)` and the second to `P(G | H)`, chain them, and sum."""
    scope, (later, earlier, *facts) = scope_of_step(step), cited
    first, second = later.scope, earlier.scope
    joint, condition = first.event | second.event, second.event | scope.given
    is_chain = first.given <= condition and second.given <= scope.given and scope.event <= joint
    if not is_chain or first.event & condition or second.event & scope.given:
        message = (
            "combine goes from P(X | G, H) and then P(G | H), or parts of their conditions, to part of P(X, G | H)"
        )
        raise Rejection("table-scope", message)
    for table, given in ((first, condition), (second, scope.given)):
        if table.given != given:
            _require_independence(table, given, facts)
    return Table.times(later, earlier, scope, summed_out(joint, scope, first, second))


def divide(step: Step, cited: list[Table], view: View) -> Table:
    """`P(x & g | h)` and `P(g | h)` give `P(x | g & h)`. Where g is impossible any number is right."""
    scope = scope_of_step(step)
    for joint, marginal in (cited, cited[::-1]):
        if _is_chain(scope, marginal.scope, joint.scope):
            return joint.over(marginal, scope)
    raise Rejection("table-scope", "divide goes from P(X, G | H) and P(G | H) to P(X | G, H)")


def scope_of_step(step: Step) -> Scope:
    scope = step.statement
    if not isinstance(scope, Scope) or not scope.event or scope.event & scope.given:
        raise Rejection("table-scope", "a table's event has variables, and none of them is in its condition")
    return scope


def summed_out(event: VariableSet, scope: Scope, *cited: Scope) -> VariableSet:
    """What `scope` drops from the event. Each cited table must have all the values of these variables."""
    dropped = event - scope.event
    for variable in dropped:
        for each in cited:
            if variable in each.fixed and variable in each.variables:
                raise Rejection("sum-fixed", "a variable that is fixed to one value cannot be summed out")
    return dropped


def covers(fact: Formula, table: Scope, added: VariableSet) -> bool:
    """Whether, by SYM and DEC, the fact lets these variables be added to the table's condition."""
    if not isinstance(fact, Independence) or fact.given != table.given:
        return False
    return (table.event <= fact.left and added <= fact.right) or (table.event <= fact.right and added <= fact.left)


def _require_independence(table: Scope, given: VariableSet, facts: list[Formula]) -> None:
    added = given - table.given
    for fact in facts:
        if covers(fact, table, added):
            return
    message = "the cited independence does not cover the new variables"
    raise Rejection("extend-independence", message, Independence(table.event, added, table.given))


def _require_same_variables(step: Step, scope: Scope, cited: Scope) -> None:
    if scope.event != cited.event or scope.given != cited.given:
        raise Rejection("table-scope", f"{step.rule} may fix values, and changes nothing else", cited)


def _is_chain(later: Scope, earlier: Scope, joint: Scope) -> bool:
    x, g, h = later.event, earlier.event, earlier.given
    return later.given == g | h and joint.event == x | g and joint.given == h
