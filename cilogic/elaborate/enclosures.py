"""Rounded tables and factors as exact table steps, which `tables` can then expand.

A rounded table encloses the exact table of the same steps, so each bound that was read from it follows from an exact
entry. The table that variable elimination ends in is derived again, one node at a time.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import cast

from cilogic.elaborate.tactics import Tactics, Weight
from cilogic.kernel import Context, Step
from cilogic.logic.formulas import Comparison, Formula, Number, conjuncts
from cilogic.logic.frozen import Frozen
from cilogic.logic.network import Network
from cilogic.logic.readings import Conditional, conditional, values_of
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import EMPTY, Variable, members, set_of


def exact_steps(context: Context, steps: Sequence[Step], count: Callable[[Scope], None]) -> list[Step]:
    """The same derivation without `round` and `eliminate`. `count` sees each table before it is computed."""
    tactics, lines, rounded = Tactics(context), dict[int, int](), set[int]()
    for number, step in enumerate(steps):
        statement = step.statement
        if step.rule == "round" or (isinstance(statement, Scope) and rounded.intersection(step.cited)):
            rounded.add(number)
        if not isinstance(statement, Scope):
            cited = [lines[line] for line in step.cited]
            is_bound = rounded.intersection(step.cited)
            lines[number] = _read(tactics, statement, *cited) if is_bound else tactics.repeat(step, cited)
        elif step.rule != "eliminate":
            count(statement)
            rule = "load" if step.rule == "round" else step.rule
            lines[number] = tactics.repeat(step._replace(rule=rule), [lines[line] for line in step.cited])
        elif not statement.is_factor:
            lines[number] = _node_by_node(tactics, statement, count)
    return list(map(tactics.step, range(lines[len(steps) - 1] + 1)))


def weakened(tactics: Tactics, bounds: Formula, line: int) -> int:
    """A conjunction of bounds on a likelihood, from the line `likelihood = c`."""
    value, parts = cast(Number, tactics.comparison(line).right).value, []
    for part in conjuncts(bounds):
        likelihood, relation, bound = cast(Conditional, conditional(part))
        sign = -1 if relation == "<=" or (relation == "=" and cast(Comparison, part).right is likelihood) else 1
        lines: list[tuple[Weight, int]] = [(sign, line)]
        gap: Fraction = abs(value - cast(Number, bound).value)
        if likelihood.given is not None and gap:
            lines.append((gap, tactics.nonnegative(likelihood.given)))
        parts.append(tactics.add_up(part, lines))
    return tactics.join(parts)


def _read(tactics: Tactics, bounds: Formula, table: int) -> int:
    term = cast(Conditional, conditional(conjuncts(bounds)[0])).likelihood
    values = dict([*(values_of(term.event) or ()), *(values_of(term.given) or ())])
    return weakened(
        tactics, bounds, tactics.add(Comparison(term, "=", tactics.table(table).entry(values)), "entry", table)
    )


def _node_by_node(tactics: Tactics, goal: Scope, count: Callable[[Scope], None]) -> int:
    """Hold the joint table of the nodes so far, and sum each out after its last child."""
    network = tactics.context.require_network()
    fixed = Frozen({variable: value for variable, value in goal.fixed.items() if variable in goal.event})
    order = list(_depth_first(network, members(goal.event)))
    waiting = Counter(parent for variable in order for parent in network.nodes[variable].parents)
    held, line = EMPTY, None
    for variable in order:
        own = network.scopes[variable]
        count(Scope(held | own.event, EMPTY, fixed))
        table = tactics.add(Scope(own.event, own.given, fixed), "load")
        waiting.subtract(own.given)
        held = (held | own.event) - (set_of(parent for parent in own.given if not waiting[parent]) - goal.event)
        if line is not None:
            axiom = tactics.once(network.markov_axiom(variable), "Ax")
            table = tactics.add(Scope(held, EMPTY, fixed), "combine", table, line, axiom)
        line = table
    return cast(int, line)


def _depth_first(network: Network, variables: list[Variable]) -> Iterator[Variable]:
    """The variables and their ancestors, each soon after its parents, which keeps the joint table small."""
    pending, done = sorted(variables, key=network.rank.__getitem__, reverse=True), set[Variable]()
    while pending:
        if missing := [parent for parent in network.nodes[pending[-1]].parents if parent not in done]:
            pending += missing
        elif (variable := pending.pop()) not in done:
            done.add(variable)
            yield variable
