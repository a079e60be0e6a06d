"""A document's answer as the commands print it."""

from __future__ import annotations

from cilogic.render.document import Document, Grid, Passage


def answer_text(document: Document) -> str:
    """The answer, and then the question as it was read, without the notes."""
    lines: list[str] = []
    for block in document.answer:
        if not isinstance(block, Passage):
            lines.append(block)
        elif block.grid:
            lines += [*block.lines, *(f"  {line}" for line in grid_lines(block.grid))]
        else:
            lines += ["\n".join(block.lines) + (":" if block.listing else ""), *block.listing]
    return "\n".join([*lines, "", *document.question] if document.question else lines)


def grid_lines(grid: Grid, ruled: bool = False) -> list[str]:
    table = [[*grid.variables, *grid.columns], *([*values, *numbers] for values, numbers in grid.rows)]
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    if ruled:
        table.insert(1, ["-" * width for width in widths])
    return [*("  ".join(map(str.ljust, cells, widths)).rstrip() for cells in table), *grid.notes]
