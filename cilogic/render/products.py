"""A network's likelihoods as a textbook writes them: sums of products of the entries in its tables."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from fractions import Fraction
from itertools import islice
from math import prod
from typing import TYPE_CHECKING

from cilogic.kernel import Proof, Table
from cilogic.logic.assignments import assignments, count_assignments
from cilogic.logic.formulas import ZERO, And, Comparison, Formula, Likelihood, Number, Term, atom, conjuncts, literal
from cilogic.logic.readings import assignment_of
from cilogic.logic.traversal import is_event, variables_of, walk
from cilogic.logic.variables import Assignment, members, set_of, union
from cilogic.render.arithmetic import numeral, working
from cilogic.render.document import Remark
from cilogic.render.narration import listed
from cilogic.render.notation import abridged
from cilogic.syntax.names import variable_text
from cilogic.syntax.printer import show

if TYPE_CHECKING:
    from cilogic.logic.network import Network, Node

_MOST_CASES = 64  # that are looked at
_MOST_SUMMANDS = 8  # that are written out
_ENTRIES_TRIED = 8
_LONGEST_FORMULA = 1500


def opening(proof: Proof) -> list[Remark]:
    """What a derivation by tables sets out to compute, for the first likelihood in its goal."""
    network, asked = proof.context.network, next((node for node in walk(proof.goal) if type(node) is Likelihood), None)
    if network is None or asked is None or not proof.rules_used & {"load", "round"}:
        return []
    joint = asked.event if asked.given is None else And(asked.event, asked.given)
    if not is_event(joint) or not (named := variables_of(joint)) or not set(named) <= network.nodes.keys():
        return []
    stated = _stated_values(proof, {frozenset(conjuncts(joint)), frozenset(conjuncts(asked.given or joint))})
    remarks = []
    if asked.given is not None:
        ratio = f"{show(asked)} = {show(Likelihood(joint))}/{show(Likelihood(asked.given))}"
        worked = [line for part in conjuncts(proof.goal)[:1] for line in working(part, list(stated.values()))]
        remarks.append(Remark("A conditional likelihood is a ratio:", worked[-1] if worked else ratio))
    value = stated.get(frozenset(conjuncts(joint)))
    remarks += _sum_of_products(network, joint, value.right if value else None)
    return [Remark(words, abridged(formula, _LONGEST_FORMULA)) for words, formula in remarks]


def _stated_values(proof: Proof, events: set[frozenset[Formula]]) -> dict[frozenset[Formula], Comparison]:
    """The steps that give these conjunctions their likelihoods."""
    found = {}
    for step in proof.steps:
        match step.statement:
            case Comparison(Likelihood(event, None), "=", Number()) if frozenset(conjuncts(event)) in events:
                found[frozenset(conjuncts(event))] = step.statement
    return found


def _sum_of_products(network: Network, event: Formula, stated: Term | None) -> list[Remark]:
    values = assignment_of(event)
    is_atom, fixed = values is not None, values or {}
    nodes = [network.nodes[variable] for variable in network.ancestral(variables_of(event))]
    free = [node.variable for node in nodes if node.variable not in fixed]
    formula = f"{show(Likelihood(event))} = {'∑ ' if free else ''}{'*'.join(_factor(node, fixed) for node in nodes)}"
    worked = []
    if is_atom and isinstance(stated, Number) and not network.parameters:
        cases = (fixed | case for case in islice(assignments(free), _MOST_CASES))
        entries = ([_entry(node, case) for node in nodes] for case in cases)
        numbers = _written_out(entries, stated.value)
        worked.append(Remark("", " ".join(f"= {text}" for text in (numbers, numeral(stated.value)) if text)))
    words = "By the Markov conditions, a joint likelihood is a product with one entry from each table"
    if free:
        words += f", summed over all values of {listed(set_of(free))}{'' if is_atom else ' at which the event holds'}"
    return [Remark(words + ":", formula), *worked]


def _factor(node: Node, fixed: Assignment) -> str:
    own, *given = [
        show(literal(each, fixed[each])) if each in fixed else variable_text(each.name)
        for each in (node.variable, *node.parents)
    ]
    return f"P({own} | {', '.join(given)})" if given else f"P({own})"


def _entry(node: Node, case: Assignment) -> Fraction:
    return Fraction(node.entries[tuple(case[each] for each in (*node.parents, node.variable))], node.scale)


def telling_entry(table: Table) -> Assignment:
    """One of its first entries, to stand as an example. An entry of 0 teaches least."""
    return max(islice(table.scope.assignments(), _ENTRIES_TRIED), key=lambda at: table.entry(at) != ZERO)


def table_working(table: Table, cited: Sequence[Table], is_division: bool) -> list[str]:
    """How one of a table's entries comes from the tables that its step cites."""
    scope = table.scope
    if table.is_rounded or scope.is_factor:
        return []
    at = telling_entry(table)
    summed = members(union(each.scope.variables for each in cited) - scope.variables)
    fixed = {
        variable: each.scope.fixed[variable] for each in cited for variable in summed if variable in each.scope.fixed
    }
    free = [variable for variable in summed if variable not in fixed]
    if not isinstance(stated := table.entry(at), Number) or count_assignments(free) > _MOST_CASES:
        return []
    terms = [[each.entry({**at, **fixed, **case}) for each in cited] for case in assignments(free)]
    entries = [[term.value for term in row if isinstance(term, Number)] for row in terms]
    if is_division:
        top, bottom = entries[0] if len(entries[0]) == 2 else [Fraction(0)] * 2
        numbers = f"{_operand(top)}/{_operand(bottom)}" if bottom and top == stated.value * bottom else ""
    else:
        numbers = _written_out(entries, stated.value, keeps_zeros=len(cited) == 1)
    event, given = ({each: at[each] for each in members(side)} for side in (scope.event, scope.given))
    likelihood = show(Likelihood(atom(event), atom(given) if given else None))
    return [f"{likelihood} = {numbers} = {numeral(stated.value)}"] if numbers else []


def _written_out(rows: Iterable[list[Fraction]], stated: Fraction, keeps_zeros: bool = False) -> str:
    """The sum of the rows' products, if it is short and comes to the number that the kernel has."""
    summands = [row for row in rows if keeps_zeros or all(row)]
    if not 0 < len(summands) <= _MOST_SUMMANDS or sum(map(prod, summands)) != stated:
        return ""
    if len(summands) == 1 == len(summands[0]):
        return ""
    return " + ".join("*".join(map(_operand if len(row) > 1 else numeral, row)) for row in summands)


def _operand(value: Fraction) -> str:
    text = numeral(value)
    return f"({text})" if "/" in text else text
