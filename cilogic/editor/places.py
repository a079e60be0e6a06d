"""Between our places and the protocol's.

We count characters from 1, in a text with its accents composed. An editor counts code units from 0, as a rule those
of UTF-16, in the text as it was typed.
"""

from __future__ import annotations

import re
from bisect import bisect_right

from lsprotocol.types import Position, Range, TextEdit
from pygls.workspace import PositionCodec

from cilogic.api.editor import tidy


class Text:
    """One version of an open file."""

    def __init__(self, typed: str, version: int, codec: PositionCodec) -> None:
        self.typed, self.version, self._codec = typed, version, codec
        self.rows = re.split(r"\r\n|\r|\n", typed)  # not `splitlines`, which also breaks at a form feed

    def row(self, line: int) -> str:
        return self.rows[line - 1] if 0 < line <= len(self.rows) else ""

    def place(self, position: Position) -> tuple[int, int]:
        """Its line and column."""
        row = self.row(position.line + 1)
        units = self._codec.client_num_units
        length = bisect_right(range(len(row) + 1), position.character, key=lambda end: units(row[:end])) - 1
        return position.line + 1, len(tidy(row[:length])) + 1

    def position(self, line: int, column: int | None = None) -> Position:
        """With no column, the end of the line."""
        row = self.row(line)
        if column is not None:
            row = row[: bisect_right(range(len(row) + 1), column - 1, key=lambda end: len(tidy(row[:end]))) - 1]
        return Position(line - 1, self._codec.client_num_units(row))

    def range(self, line: int, start: int, end: int | None) -> Range:
        return Range(self.position(line, start), self.position(line, end))

    def replacement(self, first: int, last: int, text: str) -> TextEdit:
        """Of whole lines."""
        ending = "\r\n" if "\r\n" in self.typed else "\n"
        return TextEdit(Range(Position(first - 1, 0), self.position(last)), text.replace("\n", ending))

    def edits_to(self, text: str) -> list[TextEdit]:
        """To a tidy text with as many lines."""
        pairs = enumerate(zip(tidy(self.typed).split("\n"), text.split("\n"), strict=True), 1)
        return [self.replacement(line, line, new) for line, (old, new) in pairs if old != new]
