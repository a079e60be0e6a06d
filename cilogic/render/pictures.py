"""Pictures of networks and of small Kripke structures: where each box and each arrow goes."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Container, Iterator, Mapping
from dataclasses import dataclass
from itertools import pairwise
from math import comb, cos, hypot, pi, sin
from operator import mul
from textwrap import wrap
from typing import TYPE_CHECKING, NamedTuple
from unicodedata import east_asian_width

from cilogic.logic.numbers import fraction_text
from cilogic.logic.variables import Variable
from cilogic.render.layout import around_circle, layered
from cilogic.render.notation import short_number
from cilogic.render.phrases import facts_at
from cilogic.syntax.printer import agent_text

if TYPE_CHECKING:
    from cilogic.logic.influence import InfluenceDiagram
    from cilogic.logic.network import Network
    from cilogic.structures.structure import Structure

MAX_NODES = 400
MAX_EDGES = 1200
MAX_STATES = 16
MAX_STATE_EDGES = 60
LINE_HEIGHT = 15
_LONGEST_LABEL = 28
_LAYER_HEIGHT = 64
_CLOSE_LAYER_HEIGHT = 52
_MANY_LAYERS = 8
_MARGIN = 8
_DETOURS = (0, 20, -20, 45, -45, 70, -70)
_LABEL_PLACES = (0.36, 0.5, 0.64, 0.24, 0.76)  # not the middle first, since that is where chords cross

Point = tuple[float, float]


class Box(NamedTuple):
    name: str
    lines: list[str]
    x: float
    y: float
    width: float
    height: float
    kind: str = ""  # observed, unused or actual
    blocks: bool = False  # a path


class Edge(NamedTuple):
    source: int
    target: int
    points: list[Point]  # the start, and then three points for each cubic curve
    label: str = ""
    agent: int | None = None
    directed: bool = True
    along: float = 0.5  # where its label stands
    kind: str = ""  # open or blocked, on a path that is

    @property
    def label_box(self) -> Box:
        x, y = _along(self.points, self.along)
        return Box(self.label, [self.label], x, y, 0.85 * sum(map(_character_width, self.label)) + 6, LINE_HEIGHT)


@dataclass(slots=True)
class Picture:
    title: str
    boxes: list[Box]
    edges: list[Edge]
    caption: str = ""

    def mark(self, kind: str, links: Container[frozenset[str]], blockers: Container[str]) -> None:
        """Draw some paths, given by the names at the ends of their edges, as open or blocked."""
        ends = [frozenset((self.boxes[edge.source].name, self.boxes[edge.target].name)) for edge in self.edges]
        self.edges = [
            edge._replace(kind=kind) if at in links else edge for edge, at in zip(self.edges, ends, strict=True)
        ]
        self.boxes = [box._replace(blocks=box.name in blockers) for box in self.boxes]

    def is_faint(self, edge: Edge) -> bool:
        return "unused" in (self.boxes[edge.source].kind, self.boxes[edge.target].kind)

    @property
    def bounds(self) -> tuple[float, float, float, float]:
        """Left, top, width and height."""
        boxes = self.boxes + [edge.label_box for edge in self.edges if edge.label]
        points = [(box.x + at * box.width, box.y + at * box.height) for box in boxes for at in (-0.6, 0.6)]
        points += [point for edge in self.edges for point in edge.points[::3]]
        xs, ys = zip(*points, strict=True)
        return min(xs) - _MARGIN, min(ys) - _MARGIN, max(xs) - min(xs) + 2 * _MARGIN, max(ys) - min(ys) + 2 * _MARGIN


def network_picture(
    network: Network,
    evidence: Mapping[Variable, int | None] | None = None,
    used: Collection[Variable] = (),
    user: str = "the proof",
    draws_added: bool = False,
) -> Picture | None:
    """None if it is too large to draw. Nodes that are not `used` are faint, or in a large network left out."""
    evidence, shown = evidence or {}, [each for each, node in network.nodes.items() if draws_added or not node.is_added]
    used = [variable for variable in shown if variable in used] if len(shown) < len(network.nodes) else used
    notes = ["Shaded nodes are observed."] if evidence else []
    if 0 < len(used) < len(shown):
        if len(shown) > 60:
            notes.append(f"Only the {len(used):,} of its {len(shown):,} nodes that play a part in {user} are drawn.")
            shown = [variable for variable in shown if variable in used]
        else:
            notes.append(f"Faint nodes play no part in {user}.")
    position = {variable: index for index, variable in enumerate(shown)}
    arcs = [network.nodes[node].parents if draws_added else network.own_parents(node) for node in shown]
    parents = [[position[other] for other in each if other in position] for each in arcs]
    if len(shown) > MAX_NODES or sum(map(len, parents)) > MAX_EDGES:
        return None
    values = {node: [f"= {node.values[value]}"] for node, value in evidence.items() if value is not None}
    labels = [[node.name, *values.get(node, ())] for node in shown]
    kinds = ["observed" if node in evidence else "unused" if used and node not in used else "" for node in shown]
    boxes = [_box(node.name, lines, kind) for node, lines, kind in zip(shown, labels, kinds, strict=True)]
    return _in_layers("The network", boxes, parents, " ".join(notes))


def diagram_picture(diagram: InfluenceDiagram) -> Picture | None:
    """None if it is too large to draw. What a decision only remembers from an earlier one has no arrow."""
    position = {variable: index for index, variable in enumerate(diagram.parents)}
    boxes = [
        _box(each.name, [each.name, "decision"] if each in diagram.knows else [each.name], "") for each in position
    ]
    remembered = {later: diagram.knows[earlier] for earlier, later in pairwise(diagram.knows)}
    arcs = [[each for each in own if each not in remembered.get(node, ())] for node, own in diagram.parents.items()]
    scopes = [frozenset(scope) for scope in diagram.utility_scopes()]
    if len(position) + len(scopes) > MAX_NODES or sum(map(len, [*arcs, *scopes])) > MAX_EDGES:
        return None
    widest = [scope for scope in scopes if scope and not any(scope < other for other in scopes)]
    boxes += [_box("utility", ["utility"], "") for _ in widest]
    parents = [sorted(map(position.__getitem__, own)) for own in (*arcs, *widest)]
    caption = "An arrow into a decision is what it knows." + (" It also remembers the past." if remembered else "")
    return _in_layers("The influence diagram", boxes, parents, caption)


def _in_layers(title: str, boxes: list[Box], parents: list[list[int]], caption: str) -> Picture:
    places, routes = layered(parents, [box.width for box in boxes])
    height = _LAYER_HEIGHT if max(layer for _, layer in places) < _MANY_LAYERS else _CLOSE_LAYER_HEIGHT
    points = [(x, layer * height) for x, layer in places]
    boxes = [box._replace(x=x, y=y) for box, (x, y) in zip(boxes, points, strict=False)]
    edges = [Edge(route[0], route[-1], _route(boxes, route, [points[at] for at in route])) for route in routes]
    return Picture(title, boxes, edges, caption)


def structure_picture(structure: Structure) -> Picture | None:
    """None if it is too large to draw."""
    if structure.size > MAX_STATES:
        return None
    links = list(_links(structure))
    if len(links) > MAX_STATE_EDGES:
        return None
    boxes = []
    for state in range(structure.size):
        name = structure.state_name(state)
        facts = wrap(", ".join(facts_at(structure, state)), 16, break_long_words=False, max_lines=4, placeholder=" …")
        boxes.append(_box(name, [name, *facts], "actual" if state == structure.actual else ""))
    gap = 130 if any(link.directed for link in links) else 75
    extents = max(box.width for box in boxes), max(box.height for box in boxes)
    across, down = ((extent + gap) / 2 / sin(pi / max(len(boxes), 2)) for extent in extents)
    places = around_circle(len(boxes), [(link.source, link.target) for link in links])
    angles = [pi + (2 * place + (len(boxes) > 2)) * pi / len(boxes) for place in places]
    boxes = [box._replace(x=across * cos(at), y=down * sin(at)) for box, at in zip(boxes, angles, strict=True)]
    total = Counter(frozenset(link[:2]) for link in links)
    seen: Counter[frozenset[int]] = Counter()
    edges: list[Edge] = []
    for link in links:
        pair, source, target = frozenset(link[:2]), boxes[link.source], boxes[link.target]
        if link.source == link.target:
            points = _loop(source, angles[link.source] + (seen[pair] - (total[pair] - 1) / 2) * 1.1)
        else:
            bend = (seen[pair] - (total[pair] - 1) / 2) * 40
            others = [box for state, box in enumerate(boxes) if state not in pair]
            arcs = [_arc(source, target, (bend if link.source < link.target else -bend) + more) for more in _DETOURS]
            points = min(arcs, key=lambda arc: _hidden(arc, others))
        seen[pair] += 1
        taken = boxes + [edge.label_box for edge in edges]
        along_it = _LABEL_PLACES[1:] if link.source == link.target else _LABEL_PLACES  # on a loop, its middle first
        choices = [link._replace(points=points, along=along) for along in along_it]
        edges.append(min(choices, key=lambda edge: sum(_overlap(edge.label_box, box) for box in taken)))
    notes = []
    if not all(edge.directed for edge in edges):
        notes.append("An agent cannot tell apart the states that its lines connect.")
    if any(edge.directed for edge in edges):
        notes.append("An arrow has the probability that an agent at one state gives to another.")
    if structure.actual is not None:
        notes.append("The actual state is shaded.")
    return Picture("The Kripke structure", boxes, edges, " ".join(notes))


def _links(structure: Structure) -> Iterator[Edge]:
    for index, agent in enumerate(structure.agent_names):
        name = agent_text(agent)
        if (classes := structure.classes(agent)) is not None:
            yield from (Edge(*pair, [], name, index, False) for states in classes for pair in pairwise(sorted(states)))
            continue
        for state in range(structure.size):
            for target, mass in structure.distribution(agent, state).items():
                label = (f"{name}: " if len(structure.agent_names) > 1 else "") + short_number(fraction_text(mass), 9)
                yield Edge(state, target, [], label, index)


def _along(curve: list[Point], share: float) -> Point:
    weights = [comb(3, power) * share**power * (1 - share) ** (3 - power) for power in range(4)]
    x, y = (sum(map(mul, weights, axis)) for axis in zip(*curve[:4], strict=True))
    return x, y


def _hidden(curve: list[Point], boxes: list[Box]) -> int:
    """How much of it runs behind or beside these boxes, where it would seem to end."""
    dots = [Box("", [], *_along(curve, step / 30), 12, 12) for step in range(31)]
    return sum(_overlap(dot, box) for dot in dots for box in boxes)


def _overlap(one: Box, other: Box) -> bool:
    return abs(one.x - other.x) * 2 < one.width + other.width and abs(one.y - other.y) * 2 < one.height + other.height


def _box(name: str, lines: list[str], kind: str) -> Box:
    lines = [line if len(line) <= _LONGEST_LABEL else line[: _LONGEST_LABEL - 1] + "…" for line in lines]
    width = max(sum(map(_character_width, line)) for line in lines)
    return Box(name, lines, 0, 0, max(width + 18, 32), 11 + LINE_HEIGHT * len(lines), kind)


def _character_width(character: str) -> float:
    return 13 if east_asian_width(character) in "WF" or character in "MWmw" else 9.2 if character.isupper() else 7.4


def _route(boxes: list[Box], route: list[int], points: list[Point]) -> list[Point]:
    """Straight between neighbouring layers, and otherwise a smooth curve through the bends."""
    source, target = boxes[route[0]], boxes[route[-1]]
    through = [_port(source, points[1], 1), *points[1:-1], _port(target, points[-2], -1)]
    padded = [through[0], *through, through[-1]]
    curve = [through[0]]
    for before, start, end, after in zip(padded, padded[1:], padded[2:], padded[3:], strict=False):
        curve += [_moved(start, before, end, 1 / 6), _moved(end, after, start, 1 / 6), end]
    return curve


def _port(box: Box, towards: Point, side: int) -> Point:
    """On the top or the bottom, so that no arrow passes through a box of the same layer."""
    reach = box.width / 2 - 8
    return box.x + max(-reach, min(reach, (towards[0] - box.x) / 4)), box.y + side * (box.height / 2 + 1)


def _moved(point: Point, start: Point, end: Point, share: float) -> Point:
    return point[0] + (end[0] - start[0]) * share, point[1] + (end[1] - start[1]) * share


def _rim(box: Box, dx: float, dy: float) -> Point:
    """Where a ray from the box's centre leaves it."""
    scale = 1 / max(abs(dx) / (box.width / 2 + 1), abs(dy) / (box.height / 2 + 1))
    return box.x + dx * scale, box.y + dy * scale


def _arc(source: Box, target: Box, bend: float) -> list[Point]:
    dx, dy = target.x - source.x, target.y - source.y
    share = 1.5 * bend / hypot(dx, dy)
    peak = source.x + dx / 2 - dy * share, source.y + dy / 2 + dx * share
    start, end = (_rim(box, peak[0] - box.x, peak[1] - box.y) for box in (source, target))
    return [start, _moved(start, start, peak, 2 / 3), _moved(end, end, peak, 2 / 3), end]


def _loop(box: Box, angle: float) -> list[Point]:
    rays = [(cos(angle + turn), sin(angle + turn)) for turn in (-0.35, 0.35)]
    start, end = (_rim(box, *ray) for ray in rays)
    return [start, _moved(start, (0, 0), rays[0], 55), _moved(end, (0, 0), rays[1], 55), end]
