"""`vary prior in {0.01, 0.02}`: a name that stands for one of some numbers, in the statements below it."""

from __future__ import annotations

import re
from collections.abc import Mapping

from cilogic.syntax.source import Source
from cilogic.syntax.terminals import DIRECTIVES, HEAD, PIECE, SYMBOLS

_DECIMAL = re.compile(r"[0-9]*\.?[0-9]+%?")
_NAMES_A_PREMISE = re.compile(r"\s*:")
_BINDS_TIGHTLY = ("SIGN", "OPERATOR", "_POWER")


def with_numbers(source: Source, numbers: Mapping[str, str]) -> Source:
    """The statement with each number in place of its name. Premises' names, citations and comments are left alone."""
    if not numbers or source.keyword in DIRECTIVES:
        return source
    text, head = source.text, HEAD.match(source.text)
    pieces = [piece for piece in PIECE.finditer(text, head.end() if head else 0) if piece.lastgroup]
    parts, end = [], 0
    for before, piece, after in zip([None, *pieces], pieces, [*pieces[1:], None], strict=False):
        if piece["name"] == "by":
            break
        if piece["name"] in numbers and not _NAMES_A_PREMISE.match(text, piece.end()):
            parts += [text[end : piece.start("name")], _fitted(numbers[piece["name"]], before, after, numbers)]
            end = piece.end()
    return source._replace(text="".join(parts) + text[end:])


def _fitted(number: str, before: re.Match[str] | None, after: re.Match[str] | None, numbers: Mapping[str, str]) -> str:
    """In brackets where it would run into its neighbours: `2 prior` is `2 (0.01)`, and `1/prior` is `1/(1/3)`."""
    if before and (before["number"] or before["symbol"] == ")" or before["name"] in numbers):
        return f"({number})"
    if _DECIMAL.fullmatch(number):
        return number
    is_multiplied = after and (after["symbol"] == "(" or after["name"] not in (None, "by", "within", "and", "or"))
    symbols = [SYMBOLS[piece["symbol"]][0] for piece in (before, after) if piece and piece["symbol"]]
    return f"({number})" if is_multiplied or any(symbol in _BINDS_TIGHTLY for symbol in symbols) else number
