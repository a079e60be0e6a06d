"""Best strategies and likeliest assignments: an order of elimination, and the answer from the kernel's tables."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import cache
from itertools import compress, starmap
from math import prod
from typing import NamedTuple

from cilogic import systems
from cilogic.errors import LimitError
from cilogic.kernel import Context, Derivation, Proof
from cilogic.kernel.decisions.elimination import Values, interruption
from cilogic.kernel.decisions.explanations import likeliest, maximum
from cilogic.kernel.decisions.strategies import Choice, Induction, induction, valuation
from cilogic.logic.formulas import ONE, Comparison, Formula, Likelihood, conjunction, disjunction, literal
from cilogic.logic.influence import InfluenceDiagram
from cilogic.logic.network import Network
from cilogic.logic.numbers import decimal_text
from cilogic.logic.variables import Variable
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.graphs import Graph, linked, minimum_fill

MAX_ENTRIES = 30_000_000  # in all the tables of one elimination
MAX_ROWS = 50_000  # of a strategy


class StrategyRow(NamedTuple):
    """In this situation, these options are best. There are none if the situation cannot arise."""

    decision: Variable
    situation: dict[Variable, int]
    options: tuple[int, ...]


class BestStrategy(NamedTuple):
    no_better: Proof
    attained: Proof  # its premises are the rows that have options
    rows: list[StrategyRow]
    induction: Induction


class Explained(NamedTuple):
    proofs: list[Proof]  # for a likeliest assignment, and for a second one if there is a tie
    # For each variable in turn, with those before it at their best: how much each value leaves, in proportion.
    weights: dict[Variable, list[int]]


class StagedOrder:
    """An order of elimination, which grows a stage at a time. Fixed variables take no part, and come first."""

    def __init__(self, graph: Graph, cliques: Iterable[Iterable[Variable]], fixed: Collection[Variable]) -> None:
        self.graph, self.entries = graph, 0
        self._order = [graph.number[variable] for variable in fixed]
        self._sizes = [len(variable.values) for variable in graph.variables]
        self._cliques = [frozenset([graph.number[each] for each in clique if each not in fixed]) for clique in cliques]
        self.left = set(range(len(graph))).difference(self._order)

    @property
    def order(self) -> tuple[Variable, ...]:
        return tuple([self.graph.variables[node] for node in self._order])

    def eliminate(self, stage: set[int]) -> None:
        touched = [clique for clique in self._cliques if not clique.isdisjoint(stage)]
        self._cliques = [clique for clique in self._cliques if clique.isdisjoint(stage)]
        for node, around in minimum_fill(touched, self._sizes, frozenset().union(*touched) - stage):
            interruption.get()()
            self._order.append(node)
            self.entries += self._sizes[node] * prod([self._sizes[other] for other in around])
            if around.isdisjoint(stage):
                self._cliques.append(around)
        self.left -= stage
        if self.entries > MAX_ENTRIES:
            estimate = f"{self.entries:,}" if self.entries < 10**15 else decimal_text(self.entries, 2)
            message = f"the proof needs at least {estimate} table entries, past the limit of {MAX_ENTRIES:,}"
            raise LimitError("proof-too-large", message)

    def reached(self, start: int, walls: set[int]) -> set[int]:
        """The nodes that are joined to the start by a path that crosses no wall."""
        return linked([start], [clique - walls for clique in self._cliques]) - {start}


@contextmanager
def time_limit(timeout: float | None) -> Iterator[None]:
    """After so many seconds, planning, elimination and listing a strategy's rows each stop with a LimitError."""
    token = interruption.set(interruption.get() if timeout is None else Deadline.after(timeout).check)
    try:
        yield
    finally:
        interruption.reset(token)


def backward_plan(diagram: InfluenceDiagram, evidence: Values) -> StagedOrder:
    """From the last decision to the first: sum out what bears on it and is unknown to it, and then take it."""
    whole = Graph(diagram.parents)
    needed = whole.ancestral([*diagram.knows, *diagram.valued, *dict(evidence)])
    graph = Graph({each: diagram.parents[each] for node, each in enumerate(whole.variables) if node in needed})
    families = [(each,) if each in diagram.knows else (each, *diagram.parents[each]) for each in graph.variables]
    plan = StagedOrder(graph, [*families, *diagram.utility_scopes()], dict(evidence))
    for node in reversed(range(len(graph))):
        if graph.variables[node] in diagram.knows:
            plan.eliminate(plan.reached(node, set(graph.parents[node])))
            plan.eliminate({node})
    plan.eliminate(set(plan.left))
    return plan


def best_strategy(diagram: InfluenceDiagram, evidence: Values) -> BestStrategy | None:
    """None if the evidence is impossible. Each decision must know all that the earlier ones knew and chose."""
    order = backward_plan(diagram, evidence).order
    best = induction(diagram, evidence, order)
    if best.value is None:
        return None
    rows: list[StrategyRow] = []
    for decision in diagram.knows:
        for row in _rows(best.choices[decision], diagram.knows[decision]):
            interruption.get()()
            rows.append(row)
            if len(rows) > MAX_ROWS:
                raise LimitError("strategy-too-large", f"the best strategy has more than {MAX_ROWS:,} rows")

    def proved(goal: Formula, premises: tuple[Formula, ...]) -> Proof:
        derivation = Derivation(Context(systems.system("decision"), premises, diagram=diagram))
        stated = [derivation.add(premise, "Premise") for premise in premises]
        axioms = [derivation.add(diagram.markov_axiom(variable), "Ax") for variable in order]
        derivation.add(goal, "MEU", *axioms, *stated)
        return derivation.finish(goal)

    no_better = proved(valuation(diagram, evidence, False, best.value), ())
    attained = proved(valuation(diagram, evidence, True, best.value), tuple(_premises(rows)))
    return BestStrategy(no_better, attained, rows, best)


def _premises(rows: Iterable[StrategyRow]) -> Iterator[Formula]:
    """`P(Take | Forecast) = 1`, for each row that has options."""
    shared_literal = cache(literal)  # thousands of rows have the same few
    for decision, situation, options in rows:
        if options:
            chosen = disjunction([shared_literal(decision, option) for option in options])
            given = conjunction(starmap(shared_literal, situation.items())) if situation else None
            yield Comparison(Likelihood(chosen, given), "=", ONE)


def _rows(choice: Choice, known: Sequence[Variable]) -> Iterator[StrategyRow]:
    """A decision tree, which asks about a variable only if the best options depend on it."""
    decision, asked = choice.axes[0], sorted(choice.axes[1:], key=known.index)
    is_best = (choice.is_best & (choice.mass != 0)).transpose([*map(choice.axes.index, asked), 0])
    options = range(len(decision.values))
    patterns = list(map(tuple, is_best.reshape(-1, len(options)).tolist()))
    best = {pattern: tuple(compress(options, pattern)) for pattern in set(patterns)}

    def branches(cells: list[tuple[int, ...]], depth: int, situation: dict[Variable, int]) -> Iterator[StrategyRow]:
        """A cell has the best options of one situation. An empty one cannot arise, so it goes along with any other."""
        if len(different := set(cells) - {()}) < 2:
            yield StrategyRow(decision, situation, next(iter(different), ()))
            return
        width = len(cells) // len(asked[depth].values)
        parts = [cells[start : start + width] for start in range(0, len(cells), width)]
        if all(len(set(column) - {()}) < 2 for column in zip(*parts, strict=True)):
            yield from branches(list(map(max, zip(*parts, strict=True))), depth + 1, situation)
        else:
            for value, part in enumerate(parts):
                yield from branches(part, depth + 1, situation | {asked[depth]: value})

    return branches([best[pattern] for pattern in patterns], 0, {})


def best_value(diagram: InfluenceDiagram, evidence: Values, max_entries: int) -> tuple[Fraction | None, int]:
    """With no proof, and how many entries it took. There is no value if it would take more than so many."""
    try:
        plan = backward_plan(diagram, evidence)
        if plan.entries <= max_entries:
            return induction(diagram, evidence, plan.order).value, plan.entries
    except LimitError:
        pass
    return None, 0


def likeliest_assignments(network: Network, evidence: Values, explained: Sequence[Variable]) -> Explained | None:
    """None if the evidence is impossible."""
    fixed = dict(evidence)
    graph = Graph.of(network, [*fixed, *explained])
    plan = StagedOrder(graph, [(each, *network.nodes[each].parents) for each in graph.variables], fixed)
    plan.eliminate(plan.left - {graph.number[variable] for variable in explained})
    plan.eliminate(set(plan.left))
    order = plan.order
    best = maximum(network, evidence, frozenset(explained), order)
    if not best.evidence:
        return None

    def retraced(turn_at: Variable | None) -> tuple[Values, dict[Variable, list[int]]]:
        """Back through the maxima, taking the first best value of each variable, but the second of one."""
        values, weights = dict[Variable, int](), {}
        for variable, (axes, mass, _) in reversed(list(best.products.items())):
            index = tuple([values.get(axis, slice(None)) for axis in axes])
            weights[variable] = column = mass[index].tolist()
            first = column.index(greatest := max(column))
            values[variable] = column.index(greatest, first + 1) if variable is turn_at else first
        return tuple([(variable, values[variable]) for variable in explained]), weights

    def proved(values: Values) -> Proof:
        derivation = Derivation(Context(systems.system("decision"), (), network))
        axioms = [derivation.add(network.markov_axiom(variable), "Ax") for variable in order]
        derivation.add(goal := likeliest(network, values, evidence, best.joint / best.evidence), "MPE", *axioms)
        return derivation.finish(goal)

    values, weights = retraced(None)
    tied = [variable for variable, column in weights.items() if column.count(max(column)) > 1]
    return Explained([proved(values), *[proved(retraced(variable)[0]) for variable in tied[-1:]]], weights)
