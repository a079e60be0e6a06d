"""Messages name what their reader can type: Python's arguments, the command's options, or on the page neither.

No message spells an option or a command itself. It asks here, and a front end says who is reading with `speaking`.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal, TypeAlias

FrontEnd: TypeAlias = Literal["python", "command", "page"]

_front_end: ContextVar[FrontEnd] = ContextVar("front_end", default="python")
_ARGUMENTS = {"from": "source", "assume": "premises"}  # where Python's name is not the option's


@contextmanager
def speaking(front_end: FrontEnd) -> Iterator[None]:
    token = _front_end.set(front_end)
    try:
        yield
    finally:
        _front_end.reset(token)


def worded(*, python: str, command: str, page: str) -> str:
    return {"python": python, "command": command, "page": page}[_front_end.get()]


def option(name: str, value: str | int | None = None) -> str:
    """`--system modal`, `system="modal"`, or "the system modal". With no value it is a switch, such as `--strict`."""
    argument, words = _ARGUMENTS.get(name, name.replace("-", "_")), name.replace("-", " ")
    if value is None:
        return worded(python=f"`{argument}=True`", command=f"`--{name}`", page=f"the setting {words}")
    literal = f'"{value}"' if isinstance(value, str) else value
    return worded(python=f"`{argument}={literal}`", command=f"`--{name} {value}`", page=f"the {words} {value}")


def tool(name: str) -> str:
    """`cilogic bounds`, `cilogic.bounds`, or the page's Bounds."""
    return worded(python=f"`cilogic.{name}`", command=f"`cilogic {name}`", page=name.capitalize())


def in_full(verb: str = "lists") -> str:
    """Ends a sentence about something that is shown only in part."""
    return worded(python=f", which `.to_json()` {verb}", command=f", which --json {verb}", page="")


def how_to_expand() -> str:
    return worded(
        python="`cilogic.expand` writes every rule application",
        command="`cilogic expand` writes every rule application",
        page="a strict proof has every rule application",
    )


def where_rules_are() -> str:
    return worded(python="the manual", command="`cilogic rules`", page="Rules")
