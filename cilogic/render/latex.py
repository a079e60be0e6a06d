"""A trace as a LaTeX article. It needs amsmath, amssymb, geometry, graphicx, iftex, lmodern, xcolor and TikZ."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence

from cilogic.render import template
from cilogic.render.document import Detail, Document, Grid, Part, Remark, TraceRow, clipped, tone
from cilogic.render.drawing import colour
from cilogic.render.messages import terminal_safe
from cilogic.render.notation import abridged, cell_text, greek, latex_of
from cilogic.render.pictures import Picture
from cilogic.systems import rule_descriptions

_LONGEST_STATEMENT = 700  # so that one line of a proof fits on a page
_LONGEST_CELL = 60
_LONGEST_TEXT = 3000
_MOST_COLUMNS = 24
_MOST_GRID_ROWS = 32
_LARGEST_PICTURE = 1800  # pixels; its names would be unreadable on a page
_IN_TEXT = {character: "\\" + character for character in "#$%&_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "`": r"\textasciigrave{}",
    "…": r"\dots{}",
    "\t": " ",
    "-": "-{}",
    # Braces keep these from joining into dashes and quotation marks, or from starting an optional argument.
    **{character: f"{{{character}}}" for character in "<>[]*"},
}
_NOT_ASCII = re.compile(r"[^\x00-\x7f]")


def latex_text(document: Document, detail: Detail) -> str:
    lines = [rf"\section*{{{_formula(document.subject) or _text(document.title)}}}"]
    if document.verdict:
        lines.append(rf"\verdict{{{_colour(document.verdict)}}}{{{document.verdict}}}\par")
    lines += [_quoted(text) for text in (document.summary, *document.errors) if text]
    lines += [rf"\aside{{{_text(remark)}}}\par" for remark in document.remarks]
    lines += _remarks(document.introduction)
    if document.picture and max(document.picture.bounds[2:]) <= _LARGEST_PICTURE:
        lines += _picture(document.picture)
    lines += _models(document.models)
    for part in document.parts:
        lines += _part(part, detail)
    lines += _rules(document)
    body = _NOT_ASCII.sub(lambda match: rf"\glyph{{{ord(match[0]):04X}}}{{{match[0]}}}", "\n".join(lines))
    return f"{template('preamble.tex')}\n\\begin{{document}}\n{body}\n\\end{{document}}\n"


def _part(part: Part, detail: Detail) -> Iterator[str]:
    yield rf"\subsection*{{{_text(part.name)}}}"
    yield from _remarks(part.introduction)
    for row in part.premises:
        yield rf"\claim{{Assume {_text(row.label)}}}{{{_formula(row.statement)}}}"
    if part.goal:
        yield rf"\claim{{{part.verb.capitalize()}}}{{{_formula(part.goal)}}}"
    yield rf"\smallskip\verdict{{{_colour(part.status)}}}{{{part.status}}} \aside{{{_text(part.summary)}}}\par\medskip"
    yield from map(_quoted, part.errors)
    yield from _models(part.models)
    yield from _remarks(part.plan)
    if part.status == "exercise":
        yield r"\answerspace"
    if part.outline:
        yield r"\subsubsection*{Outline}"
        for number, section in enumerate(part.outline, 1):
            yield rf"\outline{{{number}}}{{{section.phrase(_text, _formula)}}}{{{_text(section.span)}}}"
    for number, section in enumerate(part.sections, 1):
        if section.shows_rows(detail):
            if section.title:
                yield rf"\subsubsection*{{({number}) {section.phrase(_text, _formula, how=False)}}}"
            yield from _rows(section.rows, detail, 0)


def _models(models: Iterable[tuple[str, Grid]]) -> Iterator[str]:
    for title, grid in models:
        yield from (rf"\subsubsection*{{{_text(title)}}}", *_grid(grid, 0))


def _remarks(remarks: Iterable[Remark]) -> Iterator[str]:
    for words, formula in remarks:
        if words:
            yield rf"\prose{{{_text(words)}}}"
        if formula:
            yield rf"\displayed{{{_formula(formula)}}}"


def _rows(rows: Sequence[TraceRow], detail: Detail, depth: int) -> Iterator[str]:
    for row in rows:
        yield from _remarks(map(Remark, row.prose))
        if row.heading:
            yield rf"\remark{{{depth}}}{{for {_formula(row.heading)}:}}"
        statement = _text(row.unread) or (r"\aside{table} " if row.is_table else "") + _formula(row.statement)
        reason = rf"\textsf{{{_text(row.reason[:300])}}}\enspace\aside{{{_text(row.words)}}}"
        yield rf"\step{{{depth}}}{{{_text(row.label)}}}{{{statement}}}{{{reason}}}"
        if row.mark:
            yield rf"\remark{{{depth}}}{{\verdict{{no}}{{{row.mark}}}}}"
            yield rf"{{\color{{no}}{_quoted(row.error, '30pt')}}}"
        if row.grid and detail >= Detail.TABLES:
            yield from _grid(row.grid, depth)
        for line in row.working:
            yield rf"\working{{{depth}}}{{{'for example, ' if row.is_table else ''}}}{{{_formula(line)}}}"
        if row.inner_note and detail >= Detail.RULES:
            yield rf"\remark{{{depth}}}{{{_text(row.inner_note)}{':' if row.inner else ''}}}"
            yield from (r"{\small", *_rows(row.inner, detail, depth + 1), "}")


def _grid(grid: Grid, depth: int) -> Iterator[str]:
    kept = grid.variables[:_MOST_COLUMNS]
    head = [*[_text(name[:_LONGEST_CELL]) for name in kept], *map(_formula, grid.columns)]
    for start in range(0, len(grid.rows), _MOST_GRID_ROWS):
        yield rf"\numbers{{{depth}}}{{\begin{{tabular}}{{{'l' * len(head)}}}"
        yield " & ".join(head) + r" \\ \hline"
        for names, numbers in grid.rows[start : start + _MOST_GRID_ROWS]:
            cells = [_text(name[: 2 * _LONGEST_CELL]) for name in names[:_MOST_COLUMNS]]
            yield " & ".join(cells + [_formula(cell_text(number)) for number in numbers]) + r" \\"
        yield r"\end{tabular}}"
    notes = list(grid.notes)
    if hidden := len(grid.variables) - len(kept):
        notes.append(f"{hidden} more columns are not shown.")
    for note in notes:
        yield rf"\remark{{{depth}}}{{{_text(note)}}}"


def _rules(document: Document) -> Iterator[str]:
    used = {row.rule for row in document.rows()} - {"Premise"}
    rules = [rule for name, rule in rule_descriptions().items() if name in used]
    if rules or document.lemmas:
        yield r"\subsection*{Rules used}"
    for rule in rules:
        yield rf"\usedrule{{{rule.name}}}{{{_text(rule.title)}}}{{\fit{{$\displaystyle {rule.latex}$}}}}"
    for name, statement in document.lemmas.items():
        yield rf"\usedrule{{}}{{{_text(name)}}}{{\texttt{{\small {_text(statement[:_LONGEST_STATEMENT])}}}}}"


def _picture(picture: Picture) -> Iterator[str]:
    yield r"\begin{center}\fit{\begin{tikzpicture}[x=0.62pt, y=-0.62pt, font=\sffamily\footnotesize]"
    for edge in picture.edges:
        start, *rest = [f"({x:.1f},{y:.1f})" for x, y in edge.points]
        curves = "".join(" .. controls {} and {} .. {}".format(*rest[at : at + 3]) for at in range(0, len(rest), 3))
        yield rf"\definecolor{{edge}}{{HTML}}{{{colour(edge)[1:].upper()}}}"
        shade, tip = "!35" if picture.is_faint(edge) else "", ", -stealth" if edge.directed else ""
        stroke = {"open": "ultra thick", "blocked": "very thick, dashed"}.get(edge.kind, "semithick")
        yield rf"\draw[edge{shade}, {stroke}{tip}] {start}{curves};"
        if edge.label:
            where = f"({edge.label_box.x:.1f},{edge.label_box.y:.1f})"
            yield rf"\node[edge, fill=white, inner sep=1pt, scale=0.9] at {where} {{{_text(edge.label)}}};"
    for box in picture.boxes:
        style = {"": "fill=white", "unused": "black!40, fill=white"}.get(box.kind, "fill=black!12")
        style += ", draw=no, ultra thick" if box.blocks else ""
        size = f"minimum width={box.width * 0.62:.1f}pt, minimum height={box.height * 0.62:.1f}pt"
        label = r"\\".join(map(_text, box.lines))
        options = f"draw, rounded corners=6pt, align=center, inner sep=1pt, {style}, {size}"
        yield rf"\node[{options}] at ({box.x:.1f},{box.y:.1f}) {{{label}}};"
    yield rf"\end{{tikzpicture}}}}\par\smallskip\aside{{{_text(picture.caption)}}}\end{{center}}"


def _colour(verdict: str) -> str:
    return {"good": "yes", "bad": "no"}.get(tone(verdict), "aside")


def _formula(text: str) -> str:
    return f"${latex_of(abridged(text, _LONGEST_STATEMENT), in_document=True)}$" if text else ""


def _text(text: str) -> str:
    characters = terminal_safe(clipped(text, _LONGEST_TEXT)).replace("\n", " ")
    return "".join([_IN_TEXT.get(each) or (f"${letter}$" if (letter := greek(each)) else each) for each in characters])


def _quoted(text: str, indent: str = "1em") -> str:
    """Program output. Its columns stay aligned, and its long numbers may break anywhere."""
    lines = [re.sub(r"[0-9]{20}", r"\g<0>\\allowbreak{}", _text(line)) for line in text.splitlines()]
    spaced = [r"\mbox{}" + line.replace(" ", "\\ ") for line in lines]
    return "\n".join([rf"\begin{{answer}}{{{indent}}}", *[line + r"\par" for line in spaced], r"\end{answer}"])
