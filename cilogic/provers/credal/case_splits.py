"""The plan of a proof: replace each row by its vertices, last node first, until the claims left are easy.

A claim is a form `G >= 0`. For a row p = P(X | d) of its last node, and earlier atoms y, independence gives

    G  =  rest + Σ c[y][x]·P(x & y & d)  =  rest + Σ p[x]·cost[x],      where  cost[x] = Σ c[y][x]·P(y & d).

That is least at the vertex of the row that fills the cheapest values first. So there is one case for each vertex that
may be the cheapest, and its claim no longer mentions the row.

With `I(A, B)` and P(B) in [0.4, 0.5], the claim `P(A & B) + P(~A & ~B) >= 0.5` gives B the cost P(A), and ~B P(~A).
If P(A) <= P(~A), what is left is `0.5*P(A) + 0.5*P(~A) >= 0.5`. Otherwise it is `0.4*P(A) + 0.6*P(~A) >= 0.5`.
"""

from __future__ import annotations

from collections import defaultdict, deque
from dataclasses import dataclass, field
from itertools import permutations, product
from math import gcd
from typing import NamedTuple, TypeAlias

from cilogic.errors import LimitError
from cilogic.provers.credal.forms import (
    ClaimKey,
    Costs,
    Form,
    Message,
    costs_by_row,
    expectation,
    last_node,
    normalised,
)
from cilogic.provers.credal.intervals import Distribution, IntervalRow, MixtureRow, Vertex
from cilogic.provers.credal.relaxation import RowRelaxation, least
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.lp import Constraint, minimize
from cilogic.solvers.rationals import Exact, Rational, combination, rational

Choices: TypeAlias = dict[IntervalRow, Distribution]
Order: TypeAlias = set[tuple[int, int]]  # the first value provably costs no more than the second

_FEW_NODES = 5
_PATIENCE = 8  # linear programs in a row that drop no claim
_NARROW = 20  # different terms; among claims with no more, linear programs look for those that the others imply
_SEARCH_PER_TERM = 4  # terms that the search may visit for each that the proof may have


class Split(NamedTuple):
    """One row's cases: for each vertex that may be the cheapest, the claim that is left."""

    row: IntervalRow
    table: Costs
    order: Order
    cases: dict[Vertex, Form]


class Reduction(NamedTuple):
    """The claim follows from `rest`, with no cases. Each row is at one vertex, or relaxed at no loss."""

    fixed: list[Split]
    relaxed: dict[IntervalRow, Costs]
    rest: Form


class Combination(NamedTuple):
    """The claim is at least a positive combination of others."""

    parts: list[tuple[Rational, ClaimKey]]


class Signs(NamedTuple):
    """The claim is a message about the rows' node, divided by `scale`. `paths` explains the words."""

    base: Form
    rows: list[IntervalRow]  # one for each value of the only parent
    message: Message
    scale: Exact
    box: list[dict[bool, Exact]]  # in each row, the message's lower expectation, its upper one (True), or both
    corners: dict[Message, list[tuple[Exact, Message]]]  # each as a positive combination of messages about the parent


Argument: TypeAlias = Split | Reduction | Combination | Signs


@dataclass(slots=True)
class CasePlan:
    """A claim without a reason is proved by relaxation."""

    reasons: dict[ClaimKey, Argument] = field(default_factory=dict)
    terms: int = 0


class CasePlanner:
    """Breadth first, so that all claims about the same nodes can be compared before any is split."""

    def __init__(self, relaxation: RowRelaxation, budget: int, deadline: Deadline) -> None:
        """The budget is in terms of the proof. The deadline leaves time to write it, or a weaker one."""
        self._deadline = deadline
        self._relaxation, self._budget, self._start = relaxation, budget, relaxation.work
        self._plan = CasePlan()
        self._origins: dict[
            ClaimKey, tuple[ClaimKey | None, Choices]
        ] = {}  # the claim that each came from, at which vertices
        self._fresh: dict[int, list[ClaimKey]] = defaultdict(list)  # by last node
        self._counted: set[ClaimKey] = set()
        self._is_large = True

    def run(self, form: Form) -> CasePlan | Choices:
        """A plan to prove `form >= 0`, or vertices at which it fails whatever the other rows are."""
        self._is_large = last_node(form) > _FEW_NODES  # a small search is likely to end, so it may use all its time
        self._add(form, None, {})
        while self._fresh:
            node = max(self._fresh)
            if node < 0:
                return self._choices(self._fresh[node][0])
            layer = self._extreme(self._fresh.pop(node))
            # Claims seldom get fewer, so a long way to go with many of them is given up early.
            self._check_budget(self._plan.terms + sum(map(len, layer)) * max(0, node - _FEW_NODES))
            for key in layer:
                self._expand(key)
        return self._plan

    def _add(self, form: Form, parent: ClaimKey | None, choices: Choices) -> None:
        _, key = normalised(form)
        if key not in self._origins:
            self._origins[key] = parent, choices
            if self._relaxation.cost(key) is None:
                self._fresh[last_node(form)].append(key)
            else:
                self._count(key)

    def _count(self, key: ClaimKey) -> None:
        """The claim will be in the proof."""
        if key not in self._counted:
            self._counted.add(key)
            self._plan.terms += self._relaxation.cost(key) or len(key)
        self._check_budget(self._plan.terms)

    def _check_budget(self, terms: int = 0) -> None:
        searched = (self._relaxation.work - self._start) // _SEARCH_PER_TERM if self._is_large else 0
        if max(terms, searched) > self._budget or not self._deadline.remaining:
            raise LimitError("too-many-cases", "the interval network needs too many cases for the time allowed")

    def _expand(self, key: ClaimKey) -> None:
        """Give the claim its reason. Rows that need no cases go first, all at once; failing those, one is split."""
        self._count(key)
        rows, rest = costs_by_row(self._relaxation.network, dict(key))
        fixed, relaxed, open_rows, parts = [], {}, [], [rest]
        choices: Choices = {}
        for row, table in rows.items():
            vertex = row.cheapest([sum(column) for column in zip(*table.values(), strict=True)])
            if (lowest := least(row, table)) == expectation(table, vertex.distribution):
                relaxed[row], choices[row] = table, vertex.distribution
                parts.append(lowest)
                continue
            if isinstance(row, MixtureRow):
                raise LimitError("too-many-cases", "a row that is a mixture is split into cases only along a path")
            order = self._order(row, table)
            cases = {vertex: expectation(table, vertex.distribution) for vertex in self._vertices(row, order)}
            if len(cases) == 1 and not any(open_signs(row, order, vertex) for vertex in cases):
                fixed.append(Split(row, table, order, cases))
                choices[row] = next(iter(cases)).distribution
                parts += cases.values()
            else:
                open_rows.append(Split(row, table, order, cases))
        if choices:
            left = combination(*[(1, part) for part in (*parts, *map(_terms, open_rows))])
            self._plan.reasons[key] = Reduction(fixed, relaxed, left)
            return self._add(left, key, choices)
        split = open_rows[0]
        others = combination((1, rest), *[(1, _terms(other)) for other in open_rows[1:]])
        cases = {vertex: combination((1, others), (1, part)) for vertex, part in split.cases.items()}
        self._plan.reasons[key] = split._replace(cases=cases)
        for vertex, claim in cases.items():
            self._add(claim, key, {split.row: vertex.distribution})

    def _order(self, row: IntervalRow, table: Costs) -> Order:
        """What the relaxation proves of the order of the costs."""
        order = set()
        for cheap, dear in permutations(row.free, 2):
            _, key = normalised(excess(table, cheap, dear))
            if self._relaxation.cost(key) is not None:
                order.add((cheap, dear))
                self._count(key)
            self._check_budget()
        return order

    def _vertices(self, row: IntervalRow, order: Order) -> list[Vertex]:
        """Those that are cheapest under some ranking of the values that agrees with the known order."""
        known = set(order)
        for middle, cheap, dear in product(row.free, repeat=3):
            if (cheap, middle) in known and (middle, dear) in known:
                known.add((cheap, dear))
        before = {(cheap, dear) for cheap, dear in known if (dear, cheap) not in known or cheap < dear}
        vertices, pending = [], deque([frozenset[int]()])  # sets of values that are filled to their upper ends
        seen = set(pending)
        while pending:
            high = pending.popleft()
            self._relaxation.work += len(row.free) ** 2
            self._check_budget()
            spare = row.spare - sum(row.room[value] for value in high)
            waiting = [value for value in row.free if value not in high]
            for value in waiting:
                if any((other, value) in before for other in waiting):
                    continue
                if row.room[value] >= spare:
                    vertices.append(row.vertex(high, value))
                elif high | {value} not in seen:
                    seen.add(high | {value})
                    pending.append(high | {value})
        return vertices

    def _extreme(self, keys: list[ClaimKey]) -> list[ClaimKey]:
        """Those that are no positive combination of the others. This keeps a chain at two claims a node."""
        if len(keys) < 2:
            return keys
        forms = [dict(key) for key in keys]
        cells = sorted({cell for form in forms for cell in form})
        # Atoms whose coefficients are proportional throughout give one constraint.
        distinct = list(dict.fromkeys(_coprime([form.get(cell, 0) for form in forms]) for cell in cells))
        if len(distinct) > _NARROW:
            alike = defaultdict(list)
            for key, form in zip(keys, forms, strict=True):
                alike[frozenset(form)].append(key)
            return keys if len(alike) == 1 else [key for group in alike.values() for key in self._extreme(group)]
        kept, latest = list(range(len(keys))), 0
        for place, key in enumerate(keys):
            if place - latest > _PATIENCE:
                break
            others = [other for other in kept if other != place]
            self._relaxation.work += len(distinct) * len(others) // 2
            constraints = [
                Constraint({at: row[other] for at, other in enumerate(others)}, "<=", row[place]) for row in distinct
            ]
            solution = minimize({}, constraints, self._deadline)
            self._count(key)
            if solution.status == "optimal":
                parts = [(rational(weight), keys[others[at]]) for at, weight in solution.primal.items()]
                self._plan.reasons[key], kept, latest = Combination(parts), others, place
        return [keys[place] for place in kept]

    def _choices(self, key: ClaimKey | None) -> Choices:
        """The vertices on the way from the first claim to this one."""
        found: Choices = {}
        while key is not None:
            key, choices = self._origins[key]
            found |= choices
        return found


def excess(table: Costs, cheap: int, dear: int) -> Form:
    """How much more one value costs than another."""
    return {cell: costs[dear] - costs[cheap] for cell, costs in table.items() if costs[dear] != costs[cheap]}


def ranking(vertex: Vertex, value: int) -> tuple[int, int]:
    """A value and the pivot, the cheaper first, where the vertex is the cheapest."""
    return (value, vertex.pivot) if value in vertex.high else (vertex.pivot, value)


def open_signs(row: IntervalRow, order: Order, vertex: Vertex) -> list[tuple[int, int]]:
    """What must be supposed for the vertex to be the cheapest."""
    return [pair for value in row.free if value != vertex.pivot and (pair := ranking(vertex, value)) not in order]


def _coprime(numbers: list[int]) -> tuple[int, ...]:
    common = gcd(*numbers)
    return tuple(number // common for number in numbers)


def _terms(split: Split) -> Form:
    node = split.row.node
    return {(*cell, (node, value)): cost for cell, costs in split.table.items() for value, cost in enumerate(costs)}
