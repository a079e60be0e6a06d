"""Errors as text and as JSON."""

from __future__ import annotations

import re
from unicodedata import combining, east_asian_width

from cilogic.errors import CilogicError

_CONTROLS = "\x00-\x08\x0b-\x1f\x7f-\x9f"
_WIDE_CONTROLS = "\u202a-\u202e\u2066-\u2069\ud800-\udfff"  # slow to compile, and most text has no need of them
_EXCERPT = 50  # characters on each side of the caret


def terminal_safe(text: str) -> str:
    """The text with control characters spelt out, so that none of them reaches a terminal."""
    controls = _CONTROLS if text.isascii() else _CONTROLS + _WIDE_CONTROLS
    return re.sub(f"[{controls}]", lambda match: match[0].encode("unicode_escape").decode(), text)


def error_text(error: CilogicError) -> str:
    place = error.place
    numbers = [place.line, place.column] if place.file or place.line != 1 else []
    where = ":".join(str(part) for part in (place.file, *numbers) if part is not None)
    lines = [f"{where + ': ' if where else ''}error [{error.code}]: {error.message}"]
    if place.text is not None and place.column is not None:
        text = place.text.replace("\t", " ")
        before, after = text[: place.column - 1], text[place.column - 1 :]
        before = terminal_safe("..." + before[-_EXCERPT:] if len(before) > 2 * _EXCERPT else before)
        after = after[:_EXCERPT] + "..." if len(after) > 2 * _EXCERPT else after
        width = sum(0 if combining(character) else 1 + (east_asian_width(character) in "WF") for character in before)
        lines += [f"  {before}{after}", f"  {' ' * width}^"]
    if error.hint:
        lines.append("  hint: " + error.hint.replace("\n", "\n        "))
    return "\n".join(lines)


def error_json(error: CilogicError) -> dict[str, object]:
    place = error.place
    fields: dict[str, object] = {"file": place.file, "line": place.line, "column": place.column}
    return fields | {"code": error.code, "message": error.message, "hint": error.hint}
