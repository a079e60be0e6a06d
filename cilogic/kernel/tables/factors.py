"""Variable elimination, in any order.

A factor is the product of some nodes' own tables, summed over some of those nodes. It is written `f(E | G)`: E has
its nodes that are not summed out, and G their other parents. It states nothing, and no other rule may cite it.

Once G is empty, the nodes include all their ancestors. By the chain rule and their Markov axioms the product is then
their joint likelihood, so the factor is the table `P(E)`. Summing early only takes a common factor out of a sum.
"""

from __future__ import annotations

from cilogic.kernel.core.context import Rejection, Step
from cilogic.kernel.core.rule import View
from cilogic.kernel.tables.steps import scope_of_step, summed_out
from cilogic.kernel.tables.table import Table


def eliminate(step: Step, cited: list[Table], view: View) -> Table:
    scope, (one, other) = scope_of_step(step), cited
    first, second = one.scope, other.scope
    if not one.nodes or not other.nodes:
        raise Rejection("eliminate-factor", "eliminate cites tables that were made by load, round or eliminate")
    if one.nodes & other.nodes:
        raise Rejection("eliminate-twice", "a node's table may be multiplied in only once")
    event, parents, nodes = first.event | second.event, first.given | second.given, one.nodes | other.nodes
    if not parents & nodes <= event:
        raise Rejection("eliminate-early", "a variable was summed out while the other table still depends on it")
    if not (scope.event <= event and scope.given == parents - event and scope.is_factor == bool(scope.given)):
        message = "eliminate keeps part of the two events, and states a factor just while they have other parents"
        raise Rejection("table-scope", message)
    return one.times(other, scope, summed_out(event, scope, first, second), nodes)
