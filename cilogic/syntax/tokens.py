"""What the lexer hands to the grammar, and how that is refused."""

from __future__ import annotations

from typing import Generic, TypeVar

_Value_co = TypeVar("_Value_co", covariant=True)


class Token(Generic[_Value_co]):
    __slots__ = ("offset", "type", "value")
    start_pos = line = column = end_line = end_column = end_pos = None  # Lark reads these; `offset` is ours

    def __init__(self, kind: str, value: _Value_co, offset: int) -> None:
        self.type = kind
        self.value = value
        self.offset = offset


class BuildError(Exception):
    """Tokens that mean nothing together. The parser adds the place."""

    def __init__(self, offset: int | None, message: str, hint: str | None = None, code: str = "syntax") -> None:
        self.offset, self.message, self.hint, self.code = offset, message, hint, code
