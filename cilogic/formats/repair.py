"""From tables as people and programs write them to a network whose rows sum to exactly 1.

Nothing here is trusted: `Network` checks the outcome, and its notices tell the user what was changed.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from math import gcd

import numpy as np

from cilogic.errors import LimitError
from cilogic.logic.network import Network, Node, check_digits, common_scale
from cilogic.logic.numbers import decimal_text

ROW_TOLERANCE = Fraction(1, 100)
NOISE = Fraction(1, 10**6)  # of a row's sum; single precision leaves about 1e-7 in `1 - rest`
_KEPT_DIGITS = 17
_LONGEST_CANCELLED = 4096  # bits; longer denominators take too long


def repaired_network(
    nodes: Sequence[Node], source: str | None = None, notices: Sequence[str] = (), weights: bool = False
) -> Network:
    """Divide each row of numbers by its sum. Unless the rows are `weights`, that sum must be close to 1."""
    cleared = list(map(_without_noise, nodes))
    if noisy := sum(int((old.rows < 0).sum()) for old, new in zip(nodes, cleared, strict=True) if new is not old):
        entries = "1 entry is" if noisy == 1 else f"{noisy:,} entries are"
        notices = [*notices, f"{entries} below 0 by no more than rounding noise; each was read as 0"]
    tables = [(node, _checked_sums(node, weights)) for node in cleared]
    remedy = "each was divided by its sum"
    try:
        scales = [common_scale(set(sums), node.entries.size) for node, sums in tables]
        check_digits(sum(node.entries.size * scale.bit_length() for node, scale in zip(nodes, scales, strict=True)))
    except LimitError:
        scales = [_rounding_scale(node, sums) for node, sums in tables]
        check_digits(sum(node.entries.size * scale.bit_length() for node, scale in zip(nodes, scales, strict=True)))
        remedy += f" and rounded to {_KEPT_DIGITS} digits or more, since the exact quotients are too long"
    if changed := sum(len(sums) - sums.count(node.scale) for node, sums in tables):
        ends = {(total, node.scale) for node, sums in tables for total in (min(sums), max(sums))}
        error = max(abs(Fraction(total - scale, scale)) for total, scale in ends)
        rows = "1 row does" if changed == 1 else f"{changed:,} rows do"
        if error > ROW_TOLERANCE:
            notices = [*notices, f"{rows} not sum to 1, which Hugin takes for weights or percentages; {remedy}"]
        else:
            notices = [*notices, f"{rows} not sum to 1 (off by at most {decimal_text(error, 3)}); {remedy}"]
    divided = [_divided(node, sums, scale) for (node, sums), scale in zip(tables, scales, strict=True)]
    return Network(divided, source=source, notices=notices)


def first_stray_sum(sums: list[int], scale: int) -> int | None:
    """The position of the first of the sums over `scale` that is not close to 1."""
    slack = scale * ROW_TOLERANCE.numerator // ROW_TOLERANCE.denominator
    return next((sums.index(total) for total in dict.fromkeys(sums) if abs(total - scale) > slack), None)


def _without_noise(node: Node) -> Node:
    if min(node.entries.ravel().tolist()) >= 0:
        return node
    negative = -node.rows.min(axis=1) * NOISE.denominator > node.rows.sum(axis=1) * NOISE.numerator
    if negative.any():
        raise node.refusal("negative-entry", int(negative.argmax()), "has a negative entry")
    return replace(node, entries=np.maximum(node.entries, 0))


def _checked_sums(node: Node, weights: bool) -> list[int]:
    sums: list[int] = node.rows.sum(axis=1).tolist()
    if 0 in sums:
        raise node.refusal("row-sum", sums.index(0), "sums to 0, not 1", "the row was left without probabilities")
    if not weights and (row := first_stray_sum(sums, node.scale)) is not None:
        problem = f"sums to {decimal_text(Fraction(sums[row], node.scale))}, not 1"
        raise node.refusal("row-sum", row, problem, "only a row within 0.01 of 1 is rescaled")
    return sums


def _rounding_scale(node: Node, sums: list[int]) -> int:
    """A denominator that keeps the leading digits of the smallest entry, and all of a row that sums to 1."""
    if len(set(sums)) == 1:
        return sums[0]
    scale, smallest, bound = node.scale, min(filter(None, node.entries.ravel().tolist())), 10**_KEPT_DIGITS * max(sums)
    while smallest * scale < bound:
        scale *= 10
    return scale


def _divided(node: Node, sums: list[int], scale: int) -> Node:
    """Each row over its sum, as whole numbers over `scale`. What rounding takes away goes to its largest entry."""
    rows, totals = node.rows, set(sums)
    if any(scale % total for total in totals):
        rows = rows * scale // np.array(sums, dtype=object)[:, None]
        rows[np.arange(len(rows)), rows.argmax(axis=1)] += scale - rows.sum(axis=1)
    elif totals != {scale}:
        factors = {total: scale // total for total in totals}
        rows = rows * np.fromiter(map(factors.__getitem__, sums), object, len(sums))[:, None]
    common = gcd(*rows.ravel().tolist()) if scale.bit_length() < _LONGEST_CANCELLED else 1
    entries = (rows // common if common > 1 else rows).reshape(node.entries.shape)
    return Node(node.variable, node.parents, entries, scale // common, node.place, node.is_added)
