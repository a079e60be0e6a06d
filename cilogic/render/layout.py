"""Placing the nodes of a graph: in layers, parents above their children, or around a circle."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations, pairwise
from math import sqrt

_SWEEPS = 12
_GAP = 14.0
_WIDEST_LAYER = 380.0
_LAYER_SHARE = 35.0  # a large graph is about as wide as it is high
_BEND_WIDTH = 2.0


def layered(
    parents: Sequence[Sequence[int]], widths: Sequence[float]
) -> tuple[list[tuple[float, int]], list[list[int]]]:
    """Each node's centre and layer, and each edge's nodes. Parents must be numbered before their children.

    An edge that crosses a layer bends there, at a point that is numbered after the nodes.
    """
    depth = _depths(parents, widths)
    sizes, routes = list(widths), []
    for child, own in enumerate(parents):
        for parent in own:
            crossed = range(depth[parent] + 1, depth[child])
            routes.append([parent, *range(len(depth), len(depth) + len(crossed)), child])
            depth += crossed
            sizes += [_BEND_WIDTH] * len(crossed)
    above: list[list[int]] = [[] for _ in depth]
    below: list[list[int]] = [[] for _ in depth]
    for upper, lower in (pair for route in routes for pair in pairwise(route)):
        above[lower].append(upper)
        below[upper].append(lower)
    layers: list[list[int]] = [[] for _ in range(max(depth) + 1)]
    for node, level in enumerate(depth):
        layers[level].append(node)

    centres = [0.0] * len(depth)

    def settle(layer: list[int], neighbours: list[list[int]], reorder: bool) -> None:
        wanted = {node: _mean([centres[other] for other in neighbours[node]] or [centres[node]]) for node in layer}
        if reorder:
            layer.sort(key=wanted.__getitem__)
        for node, centre in zip(layer, _spread([wanted[n] for n in layer], [sizes[n] for n in layer]), strict=True):
            centres[node] = centre

    best: tuple[int, list[list[int]], list[float]] | None = None
    for sweep in range(_SWEEPS):
        for layer in layers[:: -1 if sweep % 2 else 1]:
            settle(layer, below if sweep % 2 else above, True)
        crossings = sum(_crossings(layer, below, centres) for layer in layers)
        if best is None or crossings <= best[0]:
            best = crossings, [list(layer) for layer in layers], list(centres)
    if best:
        _, layers, centres = best
    both = [upper + lower for upper, lower in zip(above, below, strict=True)]
    for layer in layers * _SWEEPS:
        settle(layer, both, False)
    left = min(centre - size / 2 for centre, size in zip(centres, sizes, strict=True))
    return [(centre - left, level) for centre, level in zip(centres, depth, strict=True)], routes


def around_circle(count: int, edges: Sequence[tuple[int, int]]) -> list[int]:
    """Each node's place, swapping pairs for as long as that shortens the edges."""

    def length(places: list[int]) -> int:
        return sum(min(gap := abs(places[one] - places[other]), count - gap) for one, other in edges)

    places, improved = list(range(count)), True
    while improved:
        improved = False
        for one, other in combinations(range(count), 2):
            swapped = list(places)
            swapped[one], swapped[other] = places[other], places[one]
            if length(swapped) < length(places):
                places, improved = swapped, True
    return places


def _depths(parents: Sequence[Sequence[int]], widths: Sequence[float]) -> list[int]:
    """Below all its parents, and then as near to its children as shortens the edges.

    Nodes move up out of a layer that is too wide, so that the picture can stand beside a proof at its full size.
    """
    depth: list[int] = []
    children: list[list[int]] = [[] for _ in parents]
    for node, own in enumerate(parents):
        depth.append(max((depth[parent] + 1 for parent in own), default=0))
        for parent in own:
            children[parent].append(node)
    widest = max(_WIDEST_LAYER, sqrt(sum(widths) * _LAYER_SHARE))
    filled: dict[int, float] = defaultdict(float)
    for node in sorted(range(len(parents)), key=lambda node: (not parents[node], -depth[node])):
        lowest = min((depth[child] - 1 for child in children[node]), default=depth[node])
        depth[node] = lowest if len(children[node]) > len(parents[node]) else min(lowest, depth[node])
        while filled[depth[node]] and filled[depth[node]] + widths[node] > widest:
            depth[node] -= 1
        filled[depth[node]] += widths[node] + _GAP
    levels = {level: position for position, level in enumerate(sorted(set(depth)))}
    return [levels[level] for level in depth]


def _spread(wanted: list[float], sizes: list[float]) -> list[float]:
    """The nearest centres that keep this order and do not overlap, by pooling neighbours that would."""
    offsets = [0.0]
    for first, second in pairwise(sizes):
        offsets.append(offsets[-1] + (first + second) / 2 + _GAP)
    pools: list[tuple[float, int]] = []
    for centre, offset in zip(wanted, offsets, strict=False):
        total, count = centre - offset, 1
        while pools and pools[-1][0] / pools[-1][1] > total / count:
            more, extra = pools.pop()
            total, count = total + more, count + extra
        pools.append((total, count))
    bases = [total / count for total, count in pools for _ in range(count)]
    return [base + offset for base, offset in zip(bases, offsets, strict=False)]


def _crossings(layer: list[int], below: list[list[int]], centres: list[float]) -> int:
    seen: list[float] = []
    count = 0
    for end in (end for node in layer for end in sorted(centres[lower] for lower in below[node])):
        position = bisect_right(seen, end)
        count += len(seen) - position
        seen.insert(position, end)
    return count


def _mean(numbers: list[float]) -> float:
    return sum(numbers) / len(numbers)
