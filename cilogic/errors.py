"""Errors are data: a code, a message and a place. Only the front ends format them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Place:
    """Where something stands in a text. Lines and columns count from 1."""

    file: str | None = None
    line: int | None = None
    column: int | None = None
    text: str | None = None  # the whole line, to draw a caret under
    length: int = 0  # of what is at fault, on that line

    @staticmethod
    def at(text: str, offset: int, file: str | None = None, first_line: int = 1) -> Place:
        start = text.rfind("\n", 0, offset) + 1
        end = text.find("\n", offset)
        line = text[start : end if end >= 0 else len(text)].rstrip("\r")
        return Place(file, first_line + text.count("\n", 0, offset), offset - start + 1, line)


class CilogicError(Exception):
    """Base of every error that cilogic raises on purpose."""

    exit_status = 2

    def __init__(self, code: str, message: str, place: Place | None = None, hint: str | None = None) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.place = place or Place()
        self.hint = hint

    def __str__(self) -> str:
        place = self.place
        where = ":".join(str(part) for part in (place.file, place.line, place.column) if part is not None)
        return (f"{where}: " if where else "") + self.message + (f" ({self.hint})" if self.hint else "")


class InputError(CilogicError):
    """The input cannot be read, or asks for something meaningless."""


class LimitError(CilogicError):
    """The work is past a stated limit of size or time. Nothing is known about the answer."""

    exit_status = 3


class InternalError(CilogicError):
    """Two parts of cilogic disagree, so no answer can be trusted."""

    exit_status = 4


def as_cilogic_error(error: Exception, fault_hint: str) -> CilogicError:
    """What a front end reports of any exception. The hint goes with one that was not raised on purpose."""
    if isinstance(error, CilogicError):
        return error
    if isinstance(error, MemoryError):
        return LimitError("out-of-memory", "the work ran out of memory")
    return InternalError("internal", f"{type(error).__name__}: {error}", hint=fault_hint)


def nearest(name: str, known: Iterable[str]) -> str | None:
    """A hint that names the known spelling closest to `name`."""
    from difflib import get_close_matches

    spellings = {candidate.casefold(): candidate for candidate in known}
    matches = get_close_matches(name.casefold()[:100], spellings, n=1, cutoff=0.5)
    return f"did you mean `{spellings[matches[0]]}`?" if matches else None
