"""Linear forms in the likelihoods of atoms. A form also stands for the claim that it is at least 0."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping
from itertools import product
from math import gcd, prod
from typing import TypeAlias

from cilogic.errors import LimitError
from cilogic.logic import algebra
from cilogic.logic.formulas import TRUE, Likelihood
from cilogic.provers.credal.intervals import Cell, IntervalNetwork, IntervalRow
from cilogic.solvers.events import cubes
from cilogic.solvers.rationals import Exact, Rational, combination, dot, rational, whole_numbers

Form: TypeAlias = Mapping[Cell, Exact]  # the empty atom is the constant 1. No coefficient is 0
ClaimKey: TypeAlias = frozenset[tuple[Cell, int]]  # a form in coprime whole numbers
Costs: TypeAlias = dict[Cell, list[Exact]]  # for each atom without the row's node, the coefficient of each value
Message: TypeAlias = tuple[Exact, ...]  # a number for each value of one node

CERTAINTY: Form = {(): 1}
MAX_CELLS = 2**14


def normalised(form: Form) -> tuple[Exact, ClaimKey]:
    """The form is the positive number times the key."""
    scale, whole = whole_numbers(form)
    common = gcd(*whole.values()) or 1
    return Rational(common, scale), frozenset([(cell, number // common) for cell, number in whole.items()])


def is_nonnegative(form: Form) -> bool:
    return min(form.values(), default=0) >= 0


def last_node(form: Form) -> int:
    """-1 for a constant."""
    return max([cell[-1][0] for cell in form if cell], default=-1)


def costs_by_row(network: IntervalNetwork, form: Form) -> tuple[dict[IntervalRow, Costs], Form]:
    """The terms that mention the last node, refined to common variables and sorted by row; and the other terms."""
    node = last_node(form)
    own = [cell for cell in form if cell and cell[-1][0] == node]
    rest = {cell: coefficient for cell, coefficient in form.items() if not cell or cell[-1][0] != node}
    parents = network.parents[node]
    scope = sorted({*parents, *[other for cell in own for other, _ in cell[:-1]]})
    places, count = [scope.index(parent) for parent in parents], 0
    found: Costs = defaultdict(lambda: [0] * network.sizes[node])
    for cell in own:
        known = dict(cell)
        values = [[(at, known[at])] if at in known else [(at, v) for v in range(network.sizes[at])] for at in scope]
        count += prod(map(len, values))
        if count > MAX_CELLS:
            raise LimitError("too-many-atoms", f"the interval network needs a sum over more than {MAX_CELLS:,} atoms")
        for finer in product(*values):
            found[finer][cell[-1][1]] += form[cell]
    rows: dict[Cell, Costs] = defaultdict(dict)
    for cell in sorted(found):
        rows[tuple([cell[place] for place in places])][cell] = found[cell]
    return {network.row(node, given): rows[given] for given in sorted(rows)}, rest


def expectation(table: Costs, distribution: Iterable[Exact]) -> Form:
    """What the table's terms come to if its row is this distribution."""
    return {cell: total for cell, costs in table.items() if (total := dot(costs, distribution))}


def times(first: Form, second: Form) -> Form:
    """Each atom of the one joined to each of the other, as PROD does. No two may disagree."""
    rows: list[tuple[Exact, Form]] = [
        (factor, {tuple(sorted({*cell, *other})): number for other, number in second.items()})
        for cell, factor in first.items()
    ]
    return combination(*rows)


def within(form: Form, node: int, value: int) -> Form:
    """The form with this value joined to each of its atoms."""
    agreeing = {cell: number for cell, number in form.items() if dict(cell).get(node, value) == value}
    return times(agreeing, {((node, value),): 1})


def weighted(form: Form, node: int, weights: Iterable[Exact]) -> Form:
    """The sum over the node's values of the form within that value, times its weight."""
    return combination(*[(weight, within(form, node, value)) for value, weight in enumerate(weights)])


def form_of(network: IntervalNetwork, polynomial: algebra.Polynomial) -> Form:
    """A linear polynomial in unconditional likelihoods, as a form."""
    parts: list[tuple[Exact, Form]] = []
    for monomial, coefficient in polynomial.items():
        event = next((term.event for term, _ in monomial if isinstance(term, Likelihood)), TRUE)
        atoms = cubes(event, network.node.__getitem__)
        cells = [tuple(sorted((network.node[variable], value) for variable, value in each.items())) for each in atoms]
        parts.append((rational(coefficient), dict.fromkeys(cells, 1)))
    return combination(*parts)
