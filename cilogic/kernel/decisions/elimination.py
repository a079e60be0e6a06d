"""Adding up a product of tables one variable at a time, in whole numbers.

By the Markov axioms, the probability of an assignment is the product of one entry of each node's table. A sum over X
needs only the factors that mention X:  Σx Σy f(x) g(x, y) h(y)  =  Σy h(y) (Σx f(x) g(x, y)).  So does a maximum.

A factor may also carry a worth, which is its mass times a utility. Masses multiply and utilities add, so the product
of (p, v) and (q, w) is (p q, p w + q v).
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Sequence
from contextvars import ContextVar
from math import prod
from typing import TYPE_CHECKING, NamedTuple, TypeAlias

from cilogic.errors import LimitError
from cilogic.kernel.core.context import Rejection
from cilogic.logic.formulas import Formula, Independence
from cilogic.logic.readings import assignment_of
from cilogic.logic.variables import Assignment, Variable

if TYPE_CHECKING:
    from cilogic.logic.influence import InfluenceDiagram
    from cilogic.logic.network import Entries, Network, Node

MAX_BYTES = 2**31  # of all the products of one elimination
MAX_AXES = 30

# Called before each variable goes. A prover that is out of time raises its error there.
interruption: ContextVar[Callable[[], None]] = ContextVar("interruption", default=lambda: None)

Values: TypeAlias = tuple[tuple[Variable, int], ...]  # an assignment that can be hashed


class Factor(NamedTuple):
    """Each array has a dimension for each axis."""

    axes: Sequence[Variable]
    mass: Entries
    worth: Entries | None = None  # None stands for 0


# From the product of all the factors that mention a variable, which is its first axis, to one that does not.
Removal: TypeAlias = Callable[[Factor], Factor]


def summed(product: Factor) -> Factor:
    axes, mass, worth = product
    return Factor(axes, mass.sum(0, keepdims=True), None if worth is None else worth.sum(0, keepdims=True))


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
        put(_arranged(factor, fixed, rank), 0)
    for position in range(len(order)):
        interruption.get()()
        factors, waiting[position] = waiting[position], []
        axes = sorted({axis for factor in factors for axis in factor.axes}, key=rank.__getitem__)
        entry_bytes = 80 + bits[position] // 4  # a mass and a worth
        room -= entry_bytes * entries_within(axes, room // entry_bytes)
        _, mass, worth = remove(_product(factors, axes))
        put(Factor(axes[1:], mass[0, ...], None if worth is None else worth[0, ...]), bits[position])
    total_mass, total_worth = 1, 0
    for _, mass, worth in waiting[-1]:
        total_worth = total_worth * mass.item() + (0 if worth is None else total_mass * worth.item())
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
    axes, mass, worth = factor
    free = [axis for axis in axes if axis not in fixed]
    if len(free) < len(axes):
        index = (*[fixed.get(axis, slice(None)) for axis in axes], ...)
        mass, worth = mass[index], None if worth is None else worth[index]
    ordered = sorted(free, key=rank.__getitem__)
    if ordered != free:
        moves = [free.index(axis) for axis in ordered]
        mass, worth = mass.transpose(moves), None if worth is None else worth.transpose(moves)
    return Factor(ordered, mass, worth)


def _product(factors: list[Factor], axes: list[Variable]) -> Factor:
    factors.sort(key=lambda factor: len(factor.axes))  # small ones first, which takes fewer multiplications
    (_, mass, worth), *rest = [_widened(factor, axes) for factor in factors]
    for _, other_mass, other_worth in rest:
        if worth is not None:
            worth = worth * other_mass
        if other_worth is not None:
            worth = mass * other_worth if worth is None else mass * other_worth + worth
        mass = mass * other_mass
    return Factor(axes, mass, worth)


def _widened(factor: Factor, axes: list[Variable]) -> Factor:
    own, mass, worth = factor
    if len(own) == len(axes):
        return factor
    index = tuple([slice(None) if axis in own else None for axis in axes])
    return Factor(axes, mass[index], None if worth is None else worth[index])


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
