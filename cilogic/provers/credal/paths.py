"""The recursion along a path, from the evidence up to where it meets the rest of the question.

Write S(x) for the claim without its evidence, within the atom x: for `P(a | e) >= t` it is `P(a & x) - t*P(x)`.
A message m about a node Y is the claim Σ m[y]·S(y) >= 0. If X is the only parent of Y, independence gives

    Σ m[y]·S(y)  =  Σ E[m | x]·S(x)  >=  Σ (the lower E[m | x] if S(x) >= 0, and otherwise the upper)·S(x).

So a message follows from those at the corners of a box, one for each choice of signs. With m = (1, 0), P(Y | X) in
[0.7, 0.9] and P(Y | ~X) in [0.1, 0.3], they are (0.7, 0.1), (0.7, 0.3), (0.9, 0.1) and (0.9, 0.3).

A true message has only true corners, so nothing is lost, but they multiply. At each node they are therefore replaced
by a few messages of which all are positive combinations. These lie further out, part of the way to where a sample of
networks makes them false. If one proves false all the same, that network joins the sample and the next try is shyer.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from cilogic.provers.credal.case_splits import CasePlan, Choices, Signs
from cilogic.provers.credal.cones import as_floats, enclosing, to_unit_sum
from cilogic.provers.credal.forms import Form, Message, normalised, weighted, within
from cilogic.provers.credal.intervals import IntervalNetwork, IntervalRow
from cilogic.provers.credal.points import Point
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.minima import Floats
from cilogic.solvers.rationals import Exact, Rational, dot, rational

_MAX_VALUES = 6  # of a parent; each doubles the cases
_PROBES, _EXACT_PROBES = 600, 24  # random messages, for each of which the sample keeps its worst network
_BOLDNESS, _SHYER = 0.2, 0.7  # the share of the way that a message is moved, and what a failure multiplies that by


class Path(NamedTuple):
    """The claim is `weighted(base, nodes[0], message)`, and each node is the only parent of the one before it."""

    base: Form
    message: Message
    nodes: list[int]


def path_of(network: IntervalNetwork, form: Form) -> Path | None:
    """The longest one that starts at a node which has one value throughout the form, as evidence does."""
    paths = []
    for start, value in sorted(set.intersection(*map(set, form))):
        base = {tuple(pair for pair in cell if pair[0] != start): number for cell, number in form.items()}
        above = {node for cell in base for node, _ in cell}
        for node in reversed(range(len(network.sizes))):
            above.update(network.parents[node] if node in above else ())
        nodes = [start]
        while nodes[-1] not in above and len(parents := network.parents[nodes[-1]]) == 1:
            if network.sizes[parents[0]] > _MAX_VALUES:
                break
            nodes += parents
        if len(nodes) > 1:
            paths.append(Path(base, tuple(int(each == value) for each in range(network.sizes[start])), nodes))
    return max(paths, key=lambda path: len(path.nodes), default=None)


class PathPlanner:
    """A sample of a network is the list of its S(x), for the values x of one node."""

    def __init__(self, network: IntervalNetwork, path: Path, deadline: Deadline) -> None:
        self._network, self._path, self._deadline = network, path, deadline
        self._rows = [
            [network.row(node, ((parent, value),)) for value in range(network.sizes[parent])]
            for node, parent in zip(path.nodes, path.nodes[1:], strict=False)
        ]
        self._probes = self._random_messages()  # for each node of the path
        self._sent: list[list[Message]] = [[] for _ in self._rows]  # the latest messages about each but the last
        self._tops: list[tuple[list[Exact], Choices]] = []  # samples at the last node, with their vertices
        for probe in self._probes[-1][:_EXACT_PROBES]:
            start = Point(network, {}, deadline)
            claim = weighted(path.base, path.nodes[-1], [Rational(int(each * 2**40)) for each in probe])
            self._add_top(start.lowered(claim) or start)

    def run(self, plan_top: Callable[[Form], CasePlan | Choices]) -> CasePlan | Choices:
        """`plan_top` takes the messages about the last node, which have no evidence from the path left in them."""
        boldness = _BOLDNESS
        while True:
            samples, plan, messages = self._samples(), CasePlan(), [self._path.message]
            for place in range(len(self._rows)):
                messages = self._step(place, messages, samples[place + 1], boldness, plan)
            known = len(self._tops)
            for message in messages:
                outcome = plan_top(weighted(self._path.base, self._path.nodes[-1], message))
                if isinstance(outcome, CasePlan):
                    plan.reasons = outcome.reasons | plan.reasons
                    plan.terms += outcome.terms
                else:
                    self._add_top(Point(self._network, outcome, self._deadline))
            if len(self._tops) == known:
                return plan
            for top in self._tops[known:]:
                if (refuting := self._followed(*top)) is not None:
                    return refuting
            boldness *= _SHYER

    def _step(
        self, place: int, messages: list[Message], samples: Floats, boldness: float, plan: CasePlan
    ) -> list[Message]:
        """Give these messages their reasons, and return those about the parent that they rest on."""
        base, node, rows = self._path.base, self._path.nodes[place], self._rows[place]
        boxes = {message: [_ends(base, row, message) for row in rows] for message in messages}
        corners = list(dict.fromkeys(corner for box in boxes.values() for corner in _corners(box) if any(corner)))
        cone = enclosing(corners, samples, boldness, self._deadline)
        self._sent[place] = messages
        self._probes[place + 1] = np.vstack([self._probes[place + 1], as_floats(cone.vectors)])
        for message, box in boxes.items():
            scale, key = normalised(weighted(base, node, message))
            cases = {corner: cone.weights(corner) or [] for corner in _corners(box)}
            plan.reasons[key] = Signs(base, rows, message, scale, box, cases)
            plan.terms += len(key) * len(cases)
        return cone.vectors

    def _add_top(self, point: Point) -> None:
        node = self._path.nodes[-1]
        values = [point.value(within(self._path.base, node, value)) for value in range(self._network.sizes[node])]
        self._tops.append((list(values), point.choices))

    def _followed(self, sample: list[Exact], choices: Choices) -> Choices | None:
        """Go down the path, at each node against the message that fails most. The vertices, if the claim fails too."""
        choices = dict(choices)
        for rows, messages in zip(reversed(self._rows), reversed(self._sent), strict=True):
            options = []
            for message in messages:
                worst = [_worst(row, message, part < 0) for row, part in zip(rows, sample, strict=True)]
                below = [dot(sample, column) for column in zip(*worst, strict=True)]
                options.append((rational(dot(below, message)) / sum(message), below, worst))
            _, sample, worst = min(options)
            choices.update(zip(rows, worst, strict=True))
        return choices if dot(sample, self._path.message) < 0 else None

    def _random_messages(self) -> list[Floats]:
        """Those of random networks, moved about as the plan's will be."""
        random = np.random.default_rng(0)
        messages = np.repeat(as_floats([self._path.message]), _PROBES, axis=0)
        found = [messages[:1]]
        for rows in self._rows:
            ends = [np.sum(messages * each, axis=2) for each in _extremes(rows, messages)]
            messages = to_unit_sum(np.where(random.random(ends[0].shape) < 0.5, *ends).T)
            first, second = (messages - random.permutation(messages) for _ in range(2))
            found.append(messages + 2 ** random.uniform(-3, 5, (_PROBES, 1)) * (first + second))
        return found

    def _samples(self) -> list[Floats]:
        """For each node of the path, the samples that are worst for some probe."""
        found = [as_floats([sample for sample, _ in self._tops])]
        for rows, probes in zip(reversed(self._rows), reversed(self._probes[:-1]), strict=True):
            above, (lows, highs) = found[-1], _extremes(rows, probes)
            low, high = (np.sum(probes * each, axis=2) for each in (lows, highs))
            worst = above[np.argmin(np.maximum(above, 0) @ low + np.minimum(above, 0) @ high, axis=0)].T[:, :, None]
            found.append(np.unique(np.sum(worst * np.where(worst < 0, highs, lows), axis=0), axis=0))
        return found[::-1]


def _worst(row: IntervalRow, message: Sequence[Exact], upper: bool) -> Message:
    """The row's distribution under which the message's expectation is least, or greatest."""
    return row.cheapest([-each for each in message] if upper else message).distribution


def _ends(base: Form, row: IntervalRow, message: Message) -> dict[bool, Exact]:
    """The lower expectation and the upper one. One will do if the sign of S is evident."""
    ends = {upper: dot(message, _worst(row, message, upper)) for upper in (False, True)}
    signs = {number < 0 for number in within(base, *row.given[0]).values()} or {False}
    return {upper: ends[upper] for upper in sorted(signs)}


def _corners(box: list[dict[bool, Exact]]) -> Iterator[Message]:
    return product(*[ends.values() for ends in box])


def _extremes(rows: list[IntervalRow], messages: Floats) -> tuple[Floats, Floats]:
    """For each row and message, the distribution of least expectation; and likewise that of greatest."""
    lows, highs = (
        np.array([[row.cheapest(costs).floats for costs in side.tolist()] for row in rows])
        for side in (messages, -messages)
    )
    return lows, highs
