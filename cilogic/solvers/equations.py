"""Square systems of linear equations, solved exactly."""

from __future__ import annotations

from collections import defaultdict
from heapq import heapify, heappop, heappush
from typing import Any

from gmpy2 import gcd, lcm, mpq, mpz

from cilogic.solvers.deadline import Deadline

RIGHT = -1  # the column of the right-hand side


def solve(equations: list[dict[int, Any]], deadline: Deadline) -> dict[int, Any]:
    """Sparse Gaussian elimination in whole numbers. If the system is singular, the caller's checks fail."""
    rows: dict[int, dict[int, Any]] = {}
    holders: dict[int, set[int]] = defaultdict(set)
    for index, equation in enumerate(equations):
        scale = lcm(*[value.denominator for value in equation.values()])
        rows[index] = {column: mpz(value * scale) for column, value in equation.items() if value}
        for column in rows[index]:
            holders[column].add(index)
    queue = [(len(row), index) for index, row in rows.items()]
    heapify(queue)
    pivots = []
    while queue:
        length, index = heappop(queue)
        if index not in rows or len(rows[index]) != length:
            continue
        deadline.check()
        pivot = rows.pop(index)
        for column in pivot:
            holders[column].discard(index)
        if not pivot.keys() - {RIGHT}:
            continue
        chosen = min(pivot.keys() - {RIGHT}, key=lambda column: len(holders[column]))
        pivots.append((chosen, pivot))
        for other in list(holders[chosen]):
            before = rows[other]
            after = rows[other] = _combine(before, pivot, chosen)
            for column in before.keys() - after.keys():
                holders[column].discard(other)
            for column in after.keys() - before.keys():
                holders[column].add(other)
            heappush(queue, (len(after), other))
    solution: dict[int, Any] = {}
    for chosen, pivot in reversed(pivots):
        known = sum(value * solution[column] for column, value in pivot.items() if column in solution)
        if rest := pivot.get(RIGHT, 0) - known:
            solution[chosen] = mpq(rest) / pivot[chosen]
    return solution


def _combine(row: dict[int, Any], pivot: dict[int, Any], chosen: int) -> dict[int, Any]:
    common = gcd(row[chosen], pivot[chosen])
    keep, take = pivot[chosen] // common, row[chosen] // common
    result = {column: value * keep for column, value in row.items()}
    for column, value in pivot.items():
        result[column] = result.get(column, 0) - take * value
    common = gcd(*result.values())
    return {column: value // common for column, value in result.items() if value}
