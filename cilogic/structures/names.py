"""The names of states, agents, variables and values, as users give them."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TypeVar
from unicodedata import category, normalize

import numpy as np

from cilogic.errors import InputError, LimitError
from cilogic.logic.numbers import fraction_text
from cilogic.logic.variables import Variable
from cilogic.syntax.lexer import MAX_NAME_LENGTH

Key = TypeVar("Key")
Value = TypeVar("Value")


def by_name(given: Mapping[Key, Value] | None, what: str) -> dict[str, Value]:
    """The mapping with its keys as text, so that agent 1 and agent "1" are the same."""
    if given is None:
        return {}
    if not isinstance(given, Mapping):
        raise InputError("bad-structure", f"`{what}` must be a mapping from names, not {type(given).__name__}")
    keys = [key.name if isinstance(key, Variable) else str(key) for key in given]
    named = dict(zip([key and checked_name(key) for key in keys], given.values(), strict=True))
    if len(named) < len(given):
        raise InputError("bad-structure", f"`{what}` has the same name twice")
    return named


def checked_name(name: str) -> str:
    if len(name) > MAX_NAME_LENGTH:  # no formula could mention it
        raise LimitError("name-too-long", f"the name `{name[:20]}...` has more than {MAX_NAME_LENGTH:,} characters")
    if not name or (not name.isprintable() and any(category(each) in ("Cc", "Cs", "Zl", "Zp") for each in name)):
        raise InputError("bad-name", f"the name {name!r} is empty or has a control character")
    return normalize("NFC", name)


def value_name(value: object) -> str:
    if isinstance(value, bool | np.bool_):
        return str(value).lower()
    return checked_name(fraction_text(value) if type(value) is int else str(value))
