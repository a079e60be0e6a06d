"""Where one statement ends and the next begins. This needs no names, so an error in one spoils no other.

A line that starts with a label, or with most keywords, starts a statement. Any other goes on the one above only where
it cannot be meant alone: `- P(B)` goes on `P(A) = 1`, and `-0.2 <= P(B)` does not.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator

from cilogic.syntax.source import Source
from cilogic.syntax.terminals import DIRECTIVES, HEAD, PIECE, SPACE, SYMBOLS

_BLANK = re.compile(rf"{SPACE}\Z")
_KINDS = {symbol: kind for symbol, (kind, _) in SYMBOLS.items()}
_KINDS |= {"and": "_AND", "or": "_OR", "by": "_BY", "with": "_BY", "within": "_BY", "in": "_IN", ":": "_COLON"}
_CONNECTIVES = frozenset({"_AND", "_OR", "_IMPLIES", "_IFF"})
_ARITHMETIC = frozenset({"SIGN", "OPERATOR", "_POWER"})
_INFIX = _CONNECTIVES | _ARITHMETIC | {"RELATION", "_GIVEN", "_BY", "_WITHOUT", "_INDEPENDENT"}
_ONLY_IN_FORMULAS = _CONNECTIVES | {"RELATION", "_NOT"}
_ALSO_NAMES = ("change", "vary", "settle", "positive", "literal", "graph")  # below an unfinished line, they go on it


def split_statements(text: str, file: str | None = None) -> Iterator[Source]:
    lines = text.split("\n")
    filled = (index for index, line in enumerate(lines) if not _BLANK.match(line))
    if (first := next(filled, None)) is None:
        return
    last, above = first, None  # `above` outlines the statement so far; most statements need no outline
    for index in filled:
        head = HEAD.match(lines[index])
        below = None if head and (head["keyword"] or "").lower() not in _ALSO_NAMES else _Outline(lines[index])
        if below is not None:
            above = above or _Outline(lines[first])
            if above.goes_on_in(below):
                above.add(lines[index])
                last = index
                continue
        yield Source("\n".join(lines[first : last + 1]), file, first + 1)
        first, last, above = index, index, below
    yield Source("\n".join(lines[first : last + 1]), file, first + 1)


class _Outline:
    """The terminals of some lines, with each closed pair of brackets, name and number as one `OPERAND`."""

    def __init__(self, line: str) -> None:
        self.first_line = Source(line)
        self.kinds: list[str] = []
        self.unclosed: list[int] = []  # where the open brackets stand in `kinds`
        self.add(line)

    def add(self, line: str) -> None:
        for piece in PIECE.finditer(line):
            if piece.lastgroup is None:
                break
            kind = _KINDS.get(piece[piece.lastgroup], "OPERAND")
            if kind.startswith("_OPEN"):
                self.unclosed.append(len(self.kinds))
            elif kind == "_CLOSE" and self.unclosed:
                del self.kinds[self.unclosed.pop() :]
                kind = "OPERAND"
            self.kinds.append(kind)

    def goes_on_in(self, below: _Outline) -> bool:
        last, first, keyword = self.kinds[-1], below.kinds[0], self.first_line.keyword
        if self.unclosed:
            return True
        if keyword == "graph":
            return last in ("_COMMA", "_IMPLIES", "SIGN") or first in ("_COMMA", "_IMPLIES", "RELATION")
        if keyword in DIRECTIVES:  # a list of names
            return last == "_COMMA" and _ONLY_IN_FORMULAS.isdisjoint(below.kinds)
        if last in _INFIX or last in ("_COMMA", "_COLON"):
            return True
        if first in _ARITHMETIC and not self.first_line.label and _starts_by_comparing(below.kinds):
            return bool(keyword) and not _starts_by_comparing(reversed(self.kinds))
        return first in _INFIX or first == "_CLOSE"


def _starts_by_comparing(kinds: Iterable[str]) -> bool:
    """Whether a comparison comes before any connective."""
    for kind in kinds:
        if kind in _CONNECTIVES or kind in ("RELATION", "_IN"):
            return kind not in _CONNECTIVES
    return False
