"""A statement's text, and places in it."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import NamedTuple

from cilogic.errors import Place
from cilogic.syntax.terminals import HEAD


class Span(NamedTuple):
    """The characters `text[start:end]` of a Source."""

    start: int
    end: int


NOWHERE = Span(0, 0)


class Source(NamedTuple):
    """The text of one statement or formula, which may run over several lines."""

    text: str
    file: str | None = None
    line: int = 1

    def place(self, span: Span | None = None) -> Place:
        """Where the span, or else the whole text, starts. One that runs over several lines ends with the first."""
        start, end = span or (len(self.text) - len(self.text.lstrip()), len(self.text))
        place = Place.at(self.text, start, self.file, self.line)
        shown = self.text[start:end].partition("\n")[0].rstrip()
        return replace(place, length=len(shown))

    @property
    def label(self) -> str | None:
        head = HEAD.match(self.text)
        return head["label"] if head else None

    @property
    def meant_label(self) -> str:
        """The number at its start, even if that is not written as a label."""
        start = re.match(r"(?i:\s*(?:step|line)?\s*)[(\[]?([0-9]+[a-z]?)(?=[\s.,:)\]])", self.text)
        return start[1] if start else ""

    @property
    def keyword(self) -> str | None:
        head = HEAD.match(self.text)
        return head["keyword"].lower() if head and head["keyword"] else None
