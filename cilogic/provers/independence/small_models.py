"""Small models of independence statements: each variable is a function on a few equally likely points.

`I(X, Y | Z)` holds there when `count(x, y, z)*count(z) = count(x, z)*count(y, z)` for all values. On four points,
X = 0011, Y = 0101 and Z = 0110 are independent in pairs, and any two fix the third: that refutes composition.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import chain, combinations, combinations_with_replacement, groupby, islice, product
from operator import xor
from typing import TypeAlias

from cilogic.logic.formulas import Formula, Independence, Is, Not
from cilogic.logic.measure import Measure
from cilogic.logic.readings import value_of
from cilogic.logic.traversal import Syntax, children, variables_of
from cilogic.logic.variables import Variable, set_of
from cilogic.provers.independence.d_separation import open_walk, parents_along
from cilogic.provers.independence.triples import Triple
from cilogic.provers.problem import Cause, GaveUp
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.events import truth
from cilogic.solvers.graphs import Graph

Column: TypeAlias = tuple[int, ...]  # a variable's value at each point
Columns: TypeAlias = dict[int, Column]  # by the variable's index

NONE_FOUND = GaveUp(Cause.INCOMPLETE, "no small model was found")
MAX_COINS = 12
_MOST_SUBSETS, _MOST_PARITIES = 2**13, 40
_CHOICES = 6_000  # columns to try in one family


def find(required: Sequence[Formula], deadline: Deadline) -> Measure | None:
    """A model of Boolean combinations of independence statements. Those that constrain most should come first."""
    variables = variables_of(*required)
    families = [(2, _parities), (3, _functions), (4, _parities), (4, _functions), (8, _parities)]  # few worlds first
    families += [(9, _sums_of_thirds)] if any(len(variable.values) > 2 for variable in variables) else []
    families += [(5, _functions), (6, _functions), (16, _parities), (64, _parities)]
    for points, options in families:
        if (columns := _search(required, variables, partial(options, points), deadline)) is not None:
            return _measure(variables, columns, points)
    return None


def along_walk(graph: Graph, statement: Independence, variables: Sequence[Variable]) -> Iterator[Measure]:
    """A model that obeys the graph and not the statement: along an open walk, each node is its parents' parity."""
    walk = open_walk(graph, statement)
    if walk is None:
        return
    parents = dict(sorted(parents_along(walk).items(), key=lambda item: graph.number[item[0]]))
    sources = [node for node in parents if not parents[node]]
    coins: dict[Variable, int] = {}
    for node in parents:
        coins[node] = reduce(xor, map(coins.__getitem__, parents[node])) if parents[node] else 1 << sources.index(node)
    if len(sources) > MAX_COINS or any(len(each.values) < 2 and each in coins for each in variables):
        return
    points = 1 << len(sources)
    columns = {variable.index: _parity(points, coins.get(variable, 0)) for variable in variables}
    yield _measure(variables, columns, points)


def with_one_parity(premises: Sequence[Formula], goal: Formula) -> Iterator[Measure]:
    """Models of independences: some variables are coins of even parity, and the others constant.

    A product is 0 if one factor is, so the constants make all of the goal's literals true, or else all false.
    """
    variables = variables_of(goal, *premises)
    named = dict(reversed([pair for pair in map(value_of, _literals(goal)) if pair]))
    coins = [variable for variable in variables if len(variable.values) > 1]
    for chosen in islice(allowed_parities(premises, coins), _MOST_PARITIES):
        fair = max(1, len(chosen) - 1)
        if fair > MAX_COINS:
            return
        for shift in (0, 1):
            columns = {each.index: ((named.get(each, 0) + shift) % len(each.values),) * 2**fair for each in variables}
            for place, variable in enumerate(chosen):
                columns[variable.index] = _parity(2**fair, 1 << place if place < fair else 2**fair - 1)
            yield _measure(variables, columns, 2**fair)


def allowed_parities(required: Sequence[Formula], variables: Sequence[Variable]) -> Iterator[tuple[Variable, ...]]:
    """The sets of variables, small ones first, whose parity may be biased while these formulas about `I` hold."""
    subsets = chain.from_iterable(combinations(variables, size) for size in range(len(variables) + 1))
    for chosen in islice(subsets, _MOST_SUBSETS):
        valuation = partial(_survives_parity, set_of(chosen).mask)
        if all(truth(formula, valuation) for formula in required):
            yield chosen


def _survives_parity(variables: int, statement: Formula) -> bool:
    return isinstance(statement, Independence) and not Triple.of(statement).fails_for_parity(variables)


def _literals(node: Syntax) -> Iterator[Formula]:
    if isinstance(node, Is | Not) and value_of(node):
        yield node
    else:
        for child in children(node):
            yield from _literals(child)


def _measure(variables: Sequence[Variable], columns: Columns, points: int) -> Measure:
    counts = Counter(tuple(columns[variable.index][point] for variable in variables) for point in range(points))
    worlds = tuple(sorted(counts))
    return Measure(tuple(variables), worlds, tuple(Fraction(counts[world], points) for world in worlds))


def _search(
    required: Sequence[Formula],
    variables: list[Variable],
    options: Callable[[Columns, int], Iterator[Column]],
    deadline: Deadline,
) -> Columns | None:
    """Depth first, one variable at a time, going back as soon as a formula is false."""
    watching: dict[int, list[Formula]] = {variable.index: [] for variable in variables}
    for formula in required:
        for variable in variables_of(formula):
            watching[variable.index].append(formula)
    columns: Columns = {}
    if not variables:
        return columns if all(_truth(formula, columns) for formula in required) else None
    stack = [options({}, len(variables[0].values))]
    for _ in range(_CHOICES):
        deadline.check()
        index = variables[len(stack) - 1].index
        column = next(stack[-1], None)
        if column is None:
            columns.pop(index, None)
            stack.pop()
            if not stack:
                break
            continue
        columns[index] = column
        if all(_truth(formula, columns) is not False for formula in watching[index]):
            if len(stack) == len(variables):
                return columns if all(_truth(formula, columns) for formula in required) else None
            stack.append(options(dict(columns), len(variables[len(stack)].values)))
    return None


def _parity(points: int, coins: int) -> Column:
    return tuple((point & coins).bit_count() & 1 for point in range(points))


def _parities(points: int, columns: Columns, size: int) -> Iterator[Column]:
    """A constant, a parity of the coins in use, or the next coin."""
    used = sum(any(column[1 << coin] for column in columns.values()) for coin in range(points.bit_length() - 1))
    return (_parity(points, coins) for coins in range(min(points, (1 << used) + 1) if size > 1 else 1))


def _sums_of_thirds(points: int, columns: Columns, size: int) -> Iterator[Column]:
    """A constant, or one of the four sums modulo 3 of two three-sided dice, any two of which fix the others."""
    sums = [(0, 0), (1, 0), (0, 1), (1, 1), (1, 2)] if size > 2 else [(0, 0)]
    return (tuple((first * point + second * (point // 3)) % 3 for point in range(points)) for first, second in sums)


def _functions(points: int, columns: Columns, size: int) -> Iterator[Column]:
    """Every function, up to the order of points that no earlier variable tells apart."""
    blocks = [len(list(block)) for _, block in groupby(zip(*columns.values(), strict=True))] or [points]
    for parts in product(*[combinations_with_replacement(range(min(size, 4)), block) for block in blocks]):
        if parts[0][0] == 0:  # the names of the values do not matter
            yield tuple(chain(*parts))


def _truth(formula: Formula, columns: Columns) -> bool | None:
    """None while it depends on variables that have no column yet."""

    def of_statement(statement: Formula) -> bool | None:
        if not isinstance(statement, Independence):
            raise TypeError("only independence statements are expected here")
        left, right, given = statement.left, statement.right, statement.given
        if not all(variable.index in columns for variable in given):
            return None
        sides = [[columns[each.index] for each in side if each.index in columns] for side in (left, right, given)]
        if sides[0] and sides[1] and not _independent(*sides):
            return False
        return True if len(sides[0]) + len(sides[1]) == len(left) + len(right) else None

    return truth(formula, of_statement)


def _independent(left: list[Column], right: list[Column], given: list[Column]) -> bool:
    xs, ys = list(zip(*left, strict=True)), list(zip(*right, strict=True))
    zs = list(zip(*given, strict=True)) or [()] * len(xs)
    points = list(zip(xs, ys, zs, strict=True))
    with_x, with_y = list(zip(xs, zs, strict=True)), list(zip(ys, zs, strict=True))
    # The equations of the points that occur add up to the whole, so those of the others hold too.
    return all(
        points.count(point) * zs.count(point[2]) == with_x.count(point[::2]) * with_y.count(point[1:])
        for point in set(points)
    )
