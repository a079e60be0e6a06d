"""A cursor over the formats that are made of tokens, and how a piece of a file is shown.

The readers' patterns match a text in one way only, so backtracking stays linear. Python 3.11.2 gets
possessive quantifiers wrong, and each repeat of a plain group takes memory, so groups repeat `MANY` times at most.
"""

from __future__ import annotations

import re

from cilogic.errors import InputError, LimitError, Place

MANY = "{0,100000}"
STRING = rf'"[^"\\\n]*(?:\\.[^"\\\n]*){MANY}"'
MAX_TOKENS = 2_000_000  # A table's numbers and rows are taken whole, so they do not count.
_LONGEST_SHOWN_LINE = 300


def shown(text: str) -> str:
    """A piece of a user's file, short and printable enough for a message."""
    printable = "".join(letter if letter.isprintable() else ascii(letter)[1:-1] for letter in text[:40])
    return f"`{printable}{'...' if len(text) > 40 else ''}`"


def unquote(token: str) -> str:
    if not token.startswith('"'):
        return token
    return re.sub(r'\\(["\\])', r"\1", token[1:-1]) if "\\" in token else token[1:-1]


class Scanner:
    """`token` is the next token, or "" at the end, and it stands from `start` to `end`."""

    def __init__(self, text: str, file: str | None, pattern: re.Pattern[str]) -> None:
        """`pattern` matches everywhere: it skips blanks, and then skips a comment or captures a token."""
        self.text, self._file, self._match = text, file, pattern.match
        self._moves = 0
        self._last = (0, 1, 0)  # an offset, its line and that line's start: counting on from it keeps reading linear
        self.move(0)

    def move(self, offset: int) -> None:
        while (match := self._match(self.text, offset)) and self._moves < MAX_TOKENS:
            self._moves += 1
            if match.lastindex:
                self.token: str = match[1]
                self.start, self.end = match.span(1)
                return
            offset = match.end()
        message = f"the file has more than {MAX_TOKENS:,} words, symbols and comments outside its tables"
        raise LimitError("network-too-large", message, self.place(offset))

    def take(self) -> str:
        token = self.token
        self.move(self.end)
        return token

    def span(self, pattern: re.Pattern[str]) -> str:
        """Take as much as `pattern` matches from the start of the next token."""
        match = pattern.match(self.text, self.start)
        self.move(match.end() if match else self.start)
        return match[0] if match else ""

    def accept(self, token: str) -> bool:
        found = self.token.lower() == token
        if found:
            self.move(self.end)
        return found

    def expect(self, token: str) -> None:
        if not self.accept(token):
            raise self.unexpected(f"`{token}`")

    def place(self, offset: int | None = None) -> Place:
        """Of an offset in the text, or else of the next token."""
        text, offset = self.text, self.start if offset is None else offset
        known, line, start = self._last if offset >= self._last[0] else (0, 1, 0)
        line += text.count("\n", known, offset)
        start = text.rfind("\n", known, offset) + 1 or start
        self._last = offset, line, start
        whole = text[start : start + _LONGEST_SHOWN_LINE + 1].partition("\n")[0]
        return Place(self._file, line, offset - start + 1, whole if len(whole) <= _LONGEST_SHOWN_LINE else None)

    def unexpected(self, expected: str, hint: str | None = None) -> InputError:
        found = shown(self.token) if self.token else "the end of the file"
        if self.token in ('"', "/*"):
            found = f"a {found} that is never closed"
        return InputError("network-syntax", f"expected {expected}, but found {found}", self.place(), hint)
