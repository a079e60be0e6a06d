"""Rounded tables and factors as exact table steps, which `tables` can then expand.

A rounded table encloses the exact table of the same steps, so each bound that was read from it follows from an exact
entry. The table that variable elimination ends in is derived again, one node at a time. If it multiplied
in truth tables, each entry that was read from it is derived as a sum over the event's disjoint cases.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from typing import cast

from cilogic.elaborate.partitions import added_up
from cilogic.elaborate.tactics import Tactics, Weight
from cilogic.kernel import Context, Step
from cilogic.logic import algebra
from cilogic.logic.formulas import (
    ZERO,
    Comparison,
    Formula,
    Likelihood,
    Number,
    atom,
    conjuncts,
    joint_event,
    negative,
    quotient,
)
from cilogic.logic.frozen import Frozen
from cilogic.logic.network import Network
from cilogic.logic.readings import Conditional, conditional, values_of
from cilogic.logic.scopes import Scope
from cilogic.logic.variables import EMPTY, Variable, members, set_of
from cilogic.solvers.events import cubes


def exact_steps(context: Context, steps: Sequence[Step], count: Callable[[Scope], None]) -> list[Step]:
    """The same derivation without `round` and `eliminate`. `count` sees each table before it is computed."""
    tactics, lines, rounded = Tactics(context), dict[int, int](), set[int]()
    with_events = set[int]()
    for number, step in enumerate(steps):
        statement = step.statement
        from_rounded, from_events = not rounded.isdisjoint(step.cited), not with_events.isdisjoint(step.cited)
        if not isinstance(statement, Scope):
            if from_events:
                lines[number] = _by_cases(tactics, statement, from_rounded, count)
            elif from_rounded:
                lines[number] = _read(tactics, statement, lines[step.cited[0]])
            else:
                lines[number] = tactics.repeat(step, [lines[line] for line in step.cited])
            continue
        if from_rounded or step.rule == "round":
            rounded.add(number)
        if from_events or _eliminates_events(step, steps):
            with_events.add(number)  # it is never computed, since each entry that is read from it goes by cases
        elif step.rule != "eliminate":
            count(statement)
            rule = "load" if step.rule == "round" else step.rule
            lines[number] = tactics.repeat(step._replace(rule=rule), [lines[line] for line in step.cited])
        elif not statement.is_factor:
            lines[number] = _node_by_node(tactics, statement, count)
    return list(map(tactics.step, range(lines[len(steps) - 1] + 1)))


def _eliminates_events(step: Step, steps: Sequence[Step]) -> bool:
    return step.rule == "eliminate" and any(cast(Scope, steps[line].statement).has_events for line in step.cited)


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
    values = dict(values_of(joint_event(term), tactics.scope(table).variables) or ())
    return weakened(tactics, bounds, tactics.entry(term, table, values))


def _by_cases(tactics: Tactics, statement: Formula, is_bounds: bool, count: Callable[[Scope], None]) -> int:
    """An entry `P(a | b) = c`, or bounds on it, from the values of `P(a & b)` and `P(b)`."""
    claims = [cast(Conditional, conditional(part)) for part in conjuncts(statement)]
    term, value = claims[0].likelihood, claims[0].bound
    joint = joint_event(term)
    line = _mass(tactics, joint, count)
    if term.given is not None:
        condition = _mass(tactics, term.given, count)
        if is_bounds and (mass := tactics.comparison(condition).right) != ZERO:
            value = quotient(tactics.comparison(line).right, mass)
        elif is_bounds:  # any value is right, so take one that meets the bounds
            lower_ends = [cast(Number, each.bound if each.relation != "<=" else ZERO).value for each in claims]
            value = Number(max(lower_ends))
        line = tactics.add_up(Comparison(term, "=", value), [(1, line), (negative(value), condition)])
    return weakened(tactics, statement, line) if is_bounds else restated(tactics, statement, joint, [(1, line)])


def restated(tactics: Tactics, equation: Formula, joint: Formula, lines: list[tuple[Weight, int]]) -> int:
    """The equation that these lines add up to, whichever side it has `P(joint)` on."""
    (unknown,) = algebra.unknown(Likelihood(joint))
    sign = algebra.difference(cast(Comparison, equation)).numerator[unknown]
    return tactics.add_up(equation, lines, [-sign])


def _mass(tactics: Tactics, event: Formula, count: Callable[[Scope], None]) -> int:
    """The line `P(event) = c`."""
    parts, entries = [], []
    for values in cubes(event):
        parts.append(atom(values))
        if values:
            table = _node_by_node(tactics, Scope(set_of(values), EMPTY, values), count)
            entries.append(tactics.entry(Likelihood(parts[-1]), table, values))
        else:
            entries.append(tactics.certain())
    return added_up(tactics, event, parts, entries)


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
