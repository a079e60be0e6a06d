"""The table steps. A step names its scope, and the kernel computes the numbers.

Any of them may take a part of what it cites, by fixing more variables.
"""

from __future__ import annotations

from typing import Any

from cilogic.kernel.core.context import Rejection, Step
from cilogic.kernel.core.premises import only_node, require_entry
from cilogic.kernel.core.rule import View
from cilogic.kernel.tables.table import Table
from cilogic.logic.formulas import Independence
from cilogic.logic.scopes import Scope


def load(step: Step, cited: list[Table], view: View) -> Table:
    """A node's own table, `P(X | Pa(X))`."""
    network, scope = view.network(), _scope(step)
    return fix(step, [Table.of_node(network, only_node(scope.event, network))], view)


def entry(step: Step, cited: list[Table], view: View) -> None:
    (table,) = cited
    require_entry(step, table.scope, table.entry)


def fix(step: Step, cited: list[Table], view: View) -> Table:
    scope, (table,) = _scope(step), cited
    if scope.event != table.scope.event or scope.given != table.scope.given:
        raise Rejection("table-scope", f"{step.rule} may fix values, and changes nothing else", table.scope)
    return table.selected(scope)


def sum_out(step: Step, cited: list[Table], view: View) -> Table:
    """`P(x & y | g)`, for every y, gives `P(x | g)`."""
    scope, (table,) = _scope(step), cited
    if not (scope.event <= table.scope.event and scope.given == table.scope.given):
        raise Rejection("table-scope", "sum drops variables from the event, and keeps the condition")
    dropped = table.scope.event - scope.event
    if len([variable for variable in table.axes if variable in dropped]) != len(dropped):
        raise Rejection("sum-fixed", "a variable that is fixed to one value cannot be summed out")
    return table.summed(scope, dropped)


def extend(step: Step, cited: list[Any], view: View) -> Table:
    """`P(x | z)` and `I(X, Y | Z)` give `P(x | y & z)`."""
    scope, (table, fact) = _scope(step), cited
    if not (scope.event == table.scope.event and table.scope.given <= scope.given):
        raise Rejection("table-scope", "extend adds variables to the condition, and keeps the event")
    x, y, z = scope.event, scope.given - table.scope.given, table.scope.given
    if isinstance(fact, Independence) and fact.given == z:
        for left, right in ((fact.left, fact.right), (fact.right, fact.left)):  # by SYM
            if x <= left and y <= right:  # by DEC
                return Table.selected(table, scope)
    message = "the cited independence does not cover the new variables"
    raise Rejection("extend-independence", message, Independence(x, y, z))


def chain(step: Step, cited: list[Table], view: View) -> Table:
    """`P(x | g & h)` and `P(g | h)` give `P(x & g | h)`."""
    scope = _scope(step)
    for later, earlier in (cited, cited[::-1]):
        if _is_chain(later.scope, earlier.scope, scope):
            return later.times(earlier, scope)
    raise Rejection("table-scope", "chain goes from P(X | G, H) and P(G | H) to P(X, G | H)")


def divide(step: Step, cited: list[Table], view: View) -> Table:
    """`P(x & g | h)` and `P(g | h)` give `P(x | g & h)`. Where g is impossible any number is right."""
    scope = _scope(step)
    for joint, marginal in (cited, cited[::-1]):
        if _is_chain(scope, marginal.scope, joint.scope):
            return joint.over(marginal, scope)
    raise Rejection("table-scope", "divide goes from P(X, G | H) and P(G | H) to P(X | G, H)")


def _is_chain(later: Scope, earlier: Scope, joint: Scope) -> bool:
    x, g, h = later.event, earlier.event, earlier.given
    return later.given == g | h and joint.event == x | g and joint.given == h


def _scope(step: Step) -> Scope:
    scope = step.statement
    if not isinstance(scope, Scope) or not scope.event or scope.event & scope.given:
        raise Rejection("table-scope", "a table's event has variables, and none of them is in its condition")
    return scope
