"""Why a graph implies an independence, or does not: its blocked paths or an open one, in words and in the picture."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from heapq import heappop, heappush
from itertools import count, islice, pairwise
from typing import TYPE_CHECKING

from cilogic.logic.formulas import Independence
from cilogic.logic.variables import Variable, members
from cilogic.provers.independence.d_separation import open_walk
from cilogic.render.document import Document, Remark
from cilogic.render.narration import listed
from cilogic.render.pictures import network_picture
from cilogic.solvers.graphs import Graph
from cilogic.syntax.names import variable_text

if TYPE_CHECKING:
    from cilogic.logic.network import Network

_MOST_PATHS = 6
_MOST_TRIES = 5000

Trail = tuple[Variable, ...]


def with_graph(document: Document, graph: Network, subject: object) -> Document:
    """The document with the graph's picture and, if it is about an independence, with that one's paths."""
    document = replace(document, picture=network_picture(graph))
    return with_paths(document, graph, subject) if isinstance(subject, Independence) else document


def with_paths(document: Document, network: Network, statement: Independence) -> Document:
    """The document with the open path between the statement's two sides or, if there is none, the blocked ones."""
    named = members(statement.left | statement.right | statement.given)
    if not set(named) <= network.nodes.keys() or statement.left & statement.right - statement.given:
        return document
    paths = _Paths(network, statement)
    graph = Graph.of(network, named)
    if walk := open_walk(graph, statement, is_path=True):
        shown, blockers = [tuple(node for node, _ in walk)], []
        remarks, caption = [paths.why_open(shown[0])], "The thick path is open."
    else:
        shown = list(islice(paths.shortest(), _MOST_PATHS))
        blockers = [paths.blocker(path) for path in shown]
        remarks = [paths.summary(len(shown)), *map(paths.why_blocked, shown, blockers)]
        caption = "The dashed paths are blocked at the nodes with a red rim." if shown else ""
    used = {*named, *(node for path in shown for node in path)}
    picture = network_picture(network, dict.fromkeys(members(statement.given)), used, "the paths", draws_added=True)
    if picture:
        links = {frozenset((one.name, other.name)) for path in shown for one, other in pairwise(path)}
        picture.mark("open" if walk else "blocked", links, {node.name for node in blockers})
        picture.caption = f"{caption} {picture.caption}".strip()
    return replace(document, introduction=[*document.introduction, *remarks], picture=picture)


class _Paths:
    def __init__(self, network: Network, statement: Independence) -> None:
        self.network, self.given = network, statement.given
        self.starts, self.ends = statement.left - self.given, statement.right - self.given
        self.opened = set(network.ancestral(members(self.given)))  # arrows may meet at these
        self.is_complete = False  # whether `shortest` has given every path

    def shortest(self) -> Iterator[Trail]:
        """The paths between the two sides, whichever way their arrows point, shortest first."""
        distance, pending = dict.fromkeys(members(self.ends), 0), deque(members(self.ends))
        while pending:
            for other in self._neighbours(node := pending.popleft()):
                if other not in distance:
                    distance[other] = distance[node] + 1
                    pending.append(other)
        order = count()
        heap: list[tuple[int, int, Trail]] = []
        for start in filter(distance.__contains__, members(self.starts)):
            heappush(heap, (distance[start], next(order), (start,)))
        for _ in range(_MOST_TRIES):
            if not heap:
                self.is_complete = True
                return
            path = heappop(heap)[2]
            if path[-1] in self.ends:
                yield path
                continue
            for other in self._neighbours(path[-1]):
                if other not in path and other not in self.starts:
                    heappush(heap, (len(path) + distance[other], next(order), (*path, other)))

    def blocker(self, path: Trail) -> Variable:
        meetings = self._meetings(path)
        return next(
            node for node in path[1:-1] if (node not in self.opened if node in meetings else node in self.given)
        )

    def summary(self, shown: int) -> Remark:
        sides = f"{listed(self.starts)} to {listed(self.ends)}"
        if not shown and self.is_complete:
            return Remark(f"No path leads from {sides}.")
        return Remark(f"Every path from {sides} is blocked.{'' if self.is_complete else ' These are the shortest.'}")

    def why_blocked(self, path: Trail, node: Variable) -> Remark:
        cause = "which is given"
        if node in self._meetings(path):
            cause = "where two arrows meet, and neither it nor any of its descendants is given"
        return Remark(f"Blocked at {variable_text(node.name)}, {cause}:", self._text(path))

    def why_open(self, path: Trail) -> Remark:
        causes = [
            f"arrows meet at {variable_text(node.name)}, "
            + ("which is given" if node in self.given else "which has a descendant that is given")
            for node in self._meetings(path)
        ]
        causes.append(f"no {'other ' if causes else ''}node on it is given")
        return Remark(f"This path is open, because {'; '.join(causes)}:", self._text(path))

    def _meetings(self, path: Trail) -> list[Variable]:
        triples = zip(path, path[1:], path[2:], strict=False)
        return [node for before, node, after in triples if {before, after} <= {*self.network.nodes[node].parents}]

    def _neighbours(self, node: Variable) -> Sequence[Variable]:
        return (*self.network.nodes[node].parents, *self.network.children[node])

    def _text(self, path: Trail) -> str:
        hops = [
            f" {'->' if before in self.network.nodes[node].parents else '<-'} {variable_text(node.name)}"
            for before, node in pairwise(path)
        ]
        return variable_text(path[0].name) + "".join(hops)
