"""Adding up a product of tables one variable at a time, in whole numbers.

By the Markov axioms, the probability of an assignment is the product of one entry of each node's table. A sum over X
needs only the factors that mention X:  Σx Σy f(x) g(x, y) h(y)  =  Σy h(y) (Σx f(x) g(x, y)).  So does a maximum.

A factor may also carry a worth, which is its mass times a utility. Masses multiply and utilities add, so the product
of (p, v) and (q, w) is (p q, p w + q v). A worth is kept as a few terms: f(x) and g(y) are smaller than their sum.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from contextvars import ContextVar
from functools import reduce
from itertools import chain
from math import prod
from operator import add, itemgetter, methodcaller
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from cilogic.errors import LimitError
from cilogic.kernel.core.context import Rejection
from cilogic.kernel.tables.table import MAX_AXES, MAX_TABLE_BYTES
from cilogic.logic.formulas import Formula, Independence
from cilogic.logic.readings import assignment_of
from cilogic.logic.variables import Assignment, Variable

if TYPE_CHECKING:
    from cilogic.logic.influence import InfluenceDiagram
    from cilogic.logic.network import Entries, Network, Node

MAX_BYTES = MAX_TABLE_BYTES  # for all the products of one elimination
_MOST_TERMS = 6  # of one worth, which bounds its memory

# Called before each variable goes. A prover that is out of time raises its error there.
interruption: ContextVar[Callable[[], None]] = ContextVar("interruption", default=lambda: None)

Values: TypeAlias = tuple[tuple[Variable, int], ...]  # an assignment that can be hashed


class Factor(NamedTuple):
    """Each array has a dimension for each axis. One of length 1 stands for the same entries at every value."""

    axes: Sequence[Variable]
    mass: Entries
    terms: Sequence[Entries] = ()  # of the worth

    def mapped(self, axes: Sequence[Variable], change: Callable[[Entries], Entries]) -> Factor:
        return Factor(axes, change(self.mass), list(map(change, self.terms)))


# From the product of all the factors that mention a variable, which is its first axis, to one of length 1 there.
Removal: TypeAlias = Callable[[Factor], Factor]


def summed(product: Factor) -> Factor:
    count = len(product.axes[0].values)
    return product.mapped(product.axes, lambda array: array.sum(0, keepdims=True) if len(array) > 1 else array * count)


def narrowed(array: Entries) -> Entries:
    """With length 1 along each axis on which it does not depend."""
    for axis, length in enumerate(array.shape):
        if length > 1:
            layers = array.swapaxes(0, axis)
            if layers.item(0) == layers[1:].item(0) and (layers == layers[:1]).all():  # the first test only saves time
                array = layers[:1].swapaxes(0, axis)
    return array


def eliminate(
    nodes: Collection[Node],
    fixed: Assignment,
    order: Sequence[Variable],
    remove: Removal = summed,
    others: Iterable[Factor] = (),
) -> tuple[int, int, int]:
    """The mass and the worth that are left of the nodes' tables and the other factors, and their denominator."""
    rank = {variable: position for position, variable in enumerate(order)}
    waiting: list[list[Factor]] = [[] for _ in range(len(order) + 1)]  # by the rank of their first axis
    bits, room = [0] * len(waiting), MAX_BYTES  # how long the entries of each product will be

    def put(factor: Factor, length: int) -> None:
        position = rank[factor.axes[0]] if factor.axes else len(order)
        waiting[position].append(factor)
        bits[position] += length

    for node in nodes:
        put(_arranged(Factor((*node.parents, node.variable), node.entries), fixed, rank), node.scale.bit_length())
    for factor in others:
        put((part := _arranged(factor, fixed, rank)).mapped(part.axes, narrowed), 0)
    for position in range(len(order)):
        interruption.get()()
        factors, waiting[position] = waiting[position], []
        axes = sorted({axis for factor in factors for axis in factor.axes}, key=rank.__getitem__)
        entry_bytes = 80 + bits[position] // 4  # a mass and a worth
        room -= entry_bytes * entries_within(axes, room // entry_bytes)
        put(remove(_product(factors, axes)).mapped(axes[1:], itemgetter((0, ...))), bits[position])
    total_mass, total_worth = 1, 0
    for _, mass, terms in waiting[-1]:
        total_worth = total_worth * mass.item() + total_mass * sum([term.item() for term in terms])
        total_mass *= mass.item()
    return total_mass, total_worth, prod([node.scale for node in nodes])


def entries_within(axes: Collection[Variable], room: int) -> int:
    entries = prod([len(axis.values) for axis in axes])
    if entries > room or len(axes) > MAX_AXES:
        message = f"the proof's exact numbers would take more than the limit of {MAX_BYTES >> 30} GiB"
        raise LimitError("proof-too-large", message)
    return entries


def _arranged(factor: Factor, fixed: Assignment, rank: dict[Variable, int]) -> Factor:
    """The part at the fixed values, with its axes in the order in which they go."""
    free = [axis for axis in factor.axes if axis not in fixed]
    if len(free) < len(factor.axes):
        factor = factor.mapped(free, itemgetter((*[fixed.get(axis, slice(None)) for axis in factor.axes], ...)))
    if (ordered := sorted(free, key=rank.__getitem__)) != free:
        factor = factor.mapped(ordered, methodcaller("transpose", [free.index(axis) for axis in ordered]))
    return factor


def _product(factors: list[Factor], axes: list[Variable]) -> Factor:
    factors.sort(key=lambda factor: (bool(factor.terms), factor.mass.size))  # this order takes fewer multiplications
    (_, mass, terms), *rest = [_widened(factor, axes) for factor in factors]
    for _, other_mass, other_terms in rest:
        if terms or other_terms:
            terms = _gathered(chain(map(other_mass.__mul__, terms), map(mass.__mul__, other_terms)))
        mass = mass * other_mass
    return Factor(axes, mass, terms)


def _widened(factor: Factor, axes: list[Variable]) -> Factor:
    if len(factor.axes) == len(axes):
        return factor
    return factor.mapped(axes, itemgetter(tuple([slice(None) if axis in factor.axes else None for axis in axes])))


def _gathered(terms: Iterable[Entries]) -> list[Entries]:
    """Fewer terms with the same sum: those of one shape are added, and all of them if they are still too many."""
    sums: dict[tuple[int, ...], Entries] = {}
    for term in terms:
        sums[term.shape] = sums[term.shape] + term if term.shape in sums else term
    return list(sums.values()) if len(sums) <= _MOST_TERMS else [reduce(add, sums.values())]


def cited_order(
    cited: Iterable[Formula], graph: Network | InfluenceDiagram, needed: Iterable[Variable]
) -> tuple[Variable, ...]:
    """The nodes whose Markov axioms are cited, in that order. They must hold the needed ones, and all their parents."""
    owners = {graph.markov_axiom(node).left.mask: node for node in graph.nodes}
    order: dict[Variable, None] = {}
    parents = covered = 0
    for fact in cited:
        node = owners.get(fact.left.mask) if isinstance(fact, Independence) else None
        if node is None or node in order or fact != (axiom := graph.markov_axiom(node)):
            raise Rejection("order-citation", "the step cites whole Markov axioms, each of them once")
        order[node] = None
        parents, covered = parents | axiom.given.mask, covered | axiom.left.mask
    if parents & ~covered or not all(variable in order for variable in needed):
        message = "the step cites the Markov axiom of each node that it is about, and of all their ancestors"
        raise Rejection("order-incomplete", message)
    return tuple(order)


def assigned(event: Formula | None) -> Values:
    if (values := assignment_of(event)) is None:
        raise Rejection("not-an-assignment", "this must be a conjunction that gives some variables one value each")
    return tuple([(variable, int(value)) for variable, value in values.items()])
