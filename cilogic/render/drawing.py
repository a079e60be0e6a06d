"""A picture as SVG, or as DOT for Graphviz."""

from __future__ import annotations

import re
from html import escape

from cilogic.render.messages import terminal_safe
from cilogic.render.pictures import LINE_HEIGHT, Box, Edge, Picture

AGENT_COLOURS = ("#1f63b5", "#c2410c", "#15803d", "#8b3fc6", "#a16207", "#be185d")
_EDGE_COLOURS = {"": "#6b7686", "open": "#c2410c", "blocked": "#1f63b5"}
_STROKES = {"": '"1.3"', "open": '"3"', "blocked": '"2.2" stroke-dasharray="6 4"'}
_BLOCKING = "#b91c1c"
_ITALIC = ' font-style="italic"'
_NOT_XML = re.compile("[\ufffe\uffff]")


def html_text(text: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", terminal_safe(text)))


def colour(edge: Edge) -> str:
    return _EDGE_COLOURS[edge.kind] if edge.agent is None else AGENT_COLOURS[edge.agent % len(AGENT_COLOURS)]


def svg(picture: Picture) -> str:
    """A complete image, which may also stand inline in a page."""
    left, top, width, height = picture.bounds
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="{left:.0f} {top:.0f} {width:.0f} {height:.0f}"'
        f' width="{width:.0f}" height="{height:.0f}" role="img" aria-label="{picture.title}"'
        ' font-family="system-ui, Helvetica, Arial, sans-serif" font-size="13" text-anchor="middle">'
    ]
    for edge in picture.edges:
        lines.append(f'<g opacity="0.35">{_edge(edge)}</g>' if picture.is_faint(edge) else _edge(edge))
    for edge in picture.edges:
        if edge.label:
            box = edge.label_box
            text = f'<text x="{box.x:.1f}" y="{box.y + 4:.1f}" font-size="11" fill="{colour(edge)}">'
            lines.append(f'<rect {_extent(box)} rx="4" fill="#fff"/>{text}{html_text(edge.label)}</text>')
    return "\n".join([*lines, *map(_box, picture.boxes), "</svg>"])


def _edge(edge: Edge) -> str:
    start, *rest = [f"{x:.1f} {y:.1f}" for x, y in edge.points]
    path = (
        f'<path d="M{start}C{" ".join(rest)}" fill="none" stroke="{colour(edge)}" stroke-width={_STROKES[edge.kind]}/>'
    )
    if not edge.directed:
        return path
    # No <marker>: its id would clash when one page holds several pictures.
    before, tip = (complex(*point) for point in edge.points[-2:])
    back = (before - tip) / abs(before - tip)
    corners = " ".join(f"{z.real:.1f},{z.imag:.1f}" for z in (tip, tip + back * (8 + 3.4j), tip + back * (8 - 3.4j)))
    return f'{path}<polygon points="{corners}" fill="{colour(edge)}"/>'


def _box(box: Box) -> str:
    fill = "#dde3ec" if box.kind in ("observed", "actual") else "#fff"
    stroke, ink = ("#c5cbd4", "#8a93a0") if box.kind == "unused" else ("#3d4858", "#1b2330")
    stroke, thickness = (_BLOCKING, 3) if box.blocks else (stroke, 1.2)
    top = box.y - box.height / 2
    texts = "".join(
        f'<text x="{box.x:.1f}" y="{top + 2.5 + LINE_HEIGHT * number:.1f}" fill="{ink}"'
        f"{_ITALIC if number > 1 else ''}>{html_text(line)}</text>"
        for number, line in enumerate(box.lines, 1)
    )
    return (
        f'<g data-name="{html_text(box.name)}"><title>{html_text(box.name)}</title>'
        f'<rect {_extent(box)} rx="11" fill="{fill}" stroke="{stroke}" stroke-width="{thickness}"/>{texts}</g>'
    )


def _extent(box: Box) -> str:
    corner = f'x="{box.x - box.width / 2:.1f}" y="{box.y - box.height / 2:.1f}"'
    return f'{corner} width="{box.width:.1f}" height="{box.height:.1f}"'


def dot(picture: Picture) -> str:
    lines = ["digraph {", "  node [shape=box, style=rounded];"]
    for index, box in enumerate(picture.boxes):
        style = ', style="rounded,filled"' if box.kind in ("observed", "actual") else ""
        style += f', color="{_BLOCKING}", penwidth=3' if box.blocks else ""
        lines.append(f"  n{index} [label={_quoted([box.name, *box.lines[1:]])}{style}];")
    for edge in picture.edges:
        options = [f"label={_quoted([edge.label])}", f'color="{colour(edge)}"'] if edge.label else []
        if edge.kind:
            options += [f'color="{colour(edge)}"', "style=bold" if edge.kind == "open" else "style=dashed"]
        if not edge.directed:
            options.append("dir=none")
        lines.append(f"  n{edge.source} -> n{edge.target}" + (f" [{', '.join(options)}];" if options else ";"))
    return "\n".join([*lines, "}", ""])


def _quoted(lines: list[str]) -> str:
    escaped = [terminal_safe(line).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for line in lines]
    return '"' + "\\n".join(escaped) + '"'
