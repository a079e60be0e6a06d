"""A trace as Markdown, with tables and folds as GitHub and Jupyter read them."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from cilogic.render.document import Detail, Document, Grid, Part, Remark, TraceRow
from cilogic.render.drawing import html_text
from cilogic.render.messages import terminal_safe
from cilogic.render.notation import abridged, cell_text

_LONGEST_STATEMENT = 1000
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$#!@=]|:(?=\S)|(?<=www)\.|^[-+]|(?<=[0-9])[.)](?= )")


def markdown_text(document: Document, detail: Detail) -> str:
    blocks = [f"# {_formula(document.subject) or _text(document.title)}"]
    if document.verdict:
        blocks.append(f"**{document.verdict}**")
    blocks += [_fenced(text) for text in (document.summary, *document.errors) if text]
    blocks += map(_text, document.remarks)
    blocks += _remarks(document.introduction)
    for title, grid in document.models:
        blocks += [f"## {_text(title)}", *_grid(grid)]
    for part in document.parts:
        blocks += _part(part, detail)
    return "\n\n".join(blocks) + "\n"


def _part(part: Part, detail: Detail) -> Iterator[str]:
    yield f"## {_text(part.name)}"
    yield from _remarks(part.introduction)
    if part.premises:
        yield "\n".join(f"- Assume {_text(row.label)}: {_formula(row.statement)}" for row in part.premises)
    if part.goal:
        yield f"{part.verb.capitalize()} {_formula(part.goal)}"
    yield f"**{_text(part.outcome)}**"
    yield from map(_fenced, part.errors)
    for title, grid in part.models:
        yield from (f"{_text(title)}:", *_grid(grid))
    yield from _remarks(part.plan)
    if part.outline:
        yield "### Outline"
        yield "\n".join(
            f"{number}. {section.phrase(_text, _formula)}" + (f" ({_text(section.span)})" if section.rows else "")
            for number, section in enumerate(part.outline, 1)
        )
    for number, section in enumerate(part.sections, 1):
        if section.rows and section.shows_rows(detail):
            if section.title:
                yield f"### {number}. {section.phrase(_text, _formula, how=False)}"
            starts = [at for at, row in enumerate(section.rows) if row.prose or not at]  # prose parts a table
            for start, end in pairwise([*starts, len(section.rows)]):
                yield from map(_text, section.rows[start].prose)
                yield from _rows(section.rows[start:end], detail)


def _remarks(remarks: Iterable[Remark]) -> Iterator[str]:
    for words, formula in remarks:
        yield from filter(None, [_text(words), _formula(formula)])


def _in_words(row: TraceRow) -> str:
    working = "; ".join(_formula(line, in_table=True) for line in row.working)
    words = f"{_text(row.words)}{', as in' if row.is_table else ':'} " if working and row.words else _text(row.words)
    return f"**{row.mark}** {words}".rstrip() if row.mark else words + working + ("." if working else "")


def _rows(rows: Sequence[TraceRow], detail: Detail) -> Iterator[str]:
    cells = [
        [
            _text(row.label),
            _text(row.unread) or ("table " if row.is_table else "") + _formula(row.statement, in_table=True),
            _text(row.reason),
            _in_words(row),
        ]
        for row in rows
    ]
    yield _table(["Line", "Statement", "By", "In words"], cells)
    label = ""
    for row in rows:
        label = row.label or label  # a chain goes on below its first row
        if row.error:
            yield from (f"Line {_text(label)}, **{row.mark}**:", _fenced(row.error))
        if row.grid and detail >= Detail.TABLES:
            yield from (f"Line {_text(row.label)}, {_formula(row.statement)}:", *_grid(row.grid))
        if row.inner and detail >= Detail.RULES:
            yield f"<details><summary>Line {html_text(label)}: {html_text(row.inner_note)}</summary>"
            yield from (*_rows(row.inner, detail), "</details>")
        elif row.inner_note and detail >= Detail.RULES:
            yield f"Line {_text(label)}: {_text(row.inner_note)}"


def _grid(grid: Grid) -> Iterator[str]:
    rows = [[*map(_text, names), *[_text(cell_text(number)) for number in numbers]] for names, numbers in grid.rows]
    yield _table(list(map(_text, grid.variables + grid.columns)), rows)
    yield from map(_text, grid.notes)


def _table(head: list[str], rows: Iterable[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (head, ["---"] * len(head), *rows))


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", " ".join(terminal_safe(text).split()))


def _ticks(text: str, at_least: int) -> str:
    return "`" * max([at_least, *[len(run) + 1 for run in re.findall("`+", text)]])


def _formula(text: str, in_table: bool = False) -> str:
    # A backtick can only be inside a quoted name, so none touches the fence.
    text = terminal_safe(abridged(text, _LONGEST_STATEMENT))
    ticks = _ticks(text, 1) if text else ""
    return ticks + (text.replace("|", "\\|") if in_table else text) + ticks


def _fenced(text: str) -> str:
    return f"{_ticks(text, 3)}text\n{terminal_safe(text)}\n{_ticks(text, 3)}"
