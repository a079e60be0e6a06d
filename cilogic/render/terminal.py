"""A trace as plain text."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from textwrap import wrap

from cilogic.render.document import Detail, Document, Grid, Part, Remark, TraceRow
from cilogic.render.messages import terminal_safe
from cilogic.render.notation import abridged, cell_text
from cilogic.render.text import grid_lines

_ALIGNED_WIDTH = 52
_PROSE_WIDTH = 100
_LEAST_BROKEN = 45  # characters before a break
_LONGEST_STATEMENT = 400


def terminal_text(document: Document, detail: Detail) -> str:
    opening = [document.summary, *document.remarks] if document.summary else document.remarks
    blocks = [opening] if opening else []
    blocks += [list(_remarks(document.introduction, ""))] if document.introduction else []
    blocks += [[f"{title}:", *_grid(grid, "  ")] for title, grid in document.models]
    blocks += [[f"error: {error}"] for error in document.errors]
    blocks += [list(_part(part, detail)) for part in document.parts]
    if not document.summary and document.verdict not in ("proved", ""):
        blocks.append([f"verdict: {document.verdict}"])
    return terminal_safe("\n\n".join("\n".join(line.rstrip() for line in block) for block in blocks))


def _part(part: Part, detail: Detail) -> Iterator[str]:
    verb = "" if part.verb == "show" and part.status != "exercise" else f"{part.verb} "
    yield f"{part.name}: {verb}{abridged(part.goal, _LONGEST_STATEMENT)}".rstrip(": ")
    yield f"  {part.outcome}"
    yield from _remarks(part.introduction, "  ")
    yield from (f"  error: {error}" for error in part.errors)
    for row in part.premises:
        yield f"  assume {row.label + ': ' if row.label else ''}{abridged(row.statement, _LONGEST_STATEMENT)}"
    for title, grid in part.models:
        yield from (f"  {title}:", *_grid(grid, "    "))
    if part.plan:
        yield from ("", *_remarks(part.plan, ""))
    if part.outline:
        yield from ("", "Outline")
        digits = len(str(len(part.outline)))
        for number, section in enumerate(part.outline, 1):
            yield f"  {f'({number})':>{digits + 2}} {section.phrase()}" + (
                f"  [{section.span}]" if section.rows else ""
            )
    for number, section in enumerate(part.sections, 1):
        if section.shows_rows(detail):
            yield from ("", f"({number}) {section.phrase(how=False)}") if section.title else ("",)
            yield from _rows(section.rows, detail, "  ")


def _remarks(remarks: Iterable[Remark], indent: str) -> Iterator[str]:
    for words, formula in remarks:
        yield from wrap(words, _PROSE_WIDTH, initial_indent=indent, subsequent_indent=indent, break_long_words=False)
        yield from (f"{indent}  {line}" for line in _broken(formula))


def _broken(formula: str) -> list[str]:
    """A long formula goes on in the next line at its last `=` that fits, or else at a `+` or a `*`."""
    lines = []
    while len(formula) > _PROSE_WIDTH:
        cuts = (formula.rfind(sign, _LEAST_BROKEN, _PROSE_WIDTH) for sign in (" = ", " + ", "*"))
        if (cut := next((cut for cut in cuts if cut > 0), None)) is None:
            break
        lines.append(formula[:cut])
        formula = ("  " if formula.startswith(" = ", cut) else "    ") + formula[cut:].lstrip()
    return [*lines, formula] if formula else []


def _rows(rows: Sequence[TraceRow], detail: Detail, indent: str) -> Iterator[str]:
    statements = list(map(_statement, rows))
    label_width = max((len(row.label) for row in rows), default=0)
    width = max((len(text) for text in statements if len(text) <= _ALIGNED_WIDTH), default=0)
    reason_width = max((len(row.reason) for row in rows if len(row.reason) <= 20), default=0)
    below = indent + " " * (label_width + 2)
    for row, statement in zip(rows, statements, strict=True):
        yield from _remarks(map(Remark, row.prose), below)
        if row.heading:
            yield f"{indent}for {abridged(row.heading, _LONGEST_STATEMENT)}:"
        head = f"{indent}{row.label:>{label_width}}{'.' if row.label else ' '} "
        if len(statement) > width and row.rule:
            yield head + statement
            head, statement = below, ""
        reason = f"{statement:<{width}}  by {row.reason:<{reason_width}}  " if row.rule else statement
        yield head + reason + row.words
        if row.mark:
            yield f"{below}^ {row.mark.upper()}: {row.error}".rstrip(": ").replace("\n", f"\n{below}  ")
        if row.grid and detail >= Detail.TABLES:
            yield from _grid(row.grid, below + "  ")
        for line in row.working:
            yield f"{below}  {'for example, ' if row.is_table else ''}{abridged(line, _LONGEST_STATEMENT)}"
        if row.inner_note and detail >= Detail.RULES:
            yield f"{below}{row.inner_note}{':' if row.inner else ''}"
            yield from _rows(row.inner, detail, below + "  ")


def _statement(row: TraceRow) -> str:
    statement = abridged(row.statement, _LONGEST_STATEMENT)
    return row.unread or (f"table {statement}" if row.is_table else statement)


def _grid(grid: Grid, indent: str) -> list[str]:
    rows = [(values, list(map(cell_text, numbers))) for values, numbers in grid.rows]
    return [indent + line for line in grid_lines(replace(grid, rows=rows), ruled=True)]
