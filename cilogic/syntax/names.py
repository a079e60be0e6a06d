"""How names are spelt, bare and in quotes."""

from __future__ import annotations

import re
from functools import lru_cache

# The range adds the combining marks of the world's scripts to \w. A superscript c is not part of a
# name, because people write it for a complement.
NAME_CHARACTER = r"(?:(?!ᶜ)[\w\u0300-\u1fff\u3099\u309a])"
NAME = rf"(?!\d){NAME_CHARACTER}+"
_CONTROL = r"\x00-\x1f\x7f-\x9f"
QUOTED = rf"""(?:"(?:[^"{_CONTROL}]|"")+"|“[^”{_CONTROL}]+”|'[^'{_CONTROL}]+'|‘[^’{_CONTROL}]+’)"""
# What a search of a statement's text must pass over. Single quotes are not here, since they may be primes.
QUOTED_OR_COMMENT = r'"[^"\n]*"|“[^”\n]*”|(?P<comment>#.*)'
RESERVED = frozenset({"not", "and", "or", "true", "false"})
CONSTANTS = {"Ω": "⊤", "Ø": "∅"}  # letters that are symbols, unless a variable has that name

# The node that an intervention or soft evidence adds to a network has the change itself for a name.
CHANGE = re.compile(r'(?:do|soft)\s*\((?:"[^"]*"|[^()"#])*\)')

_IDLE_SPACE = re.compile(r'("[^"]*")|\s*([(),=])\s*|\s+')
_BARE_NAME = re.compile(NAME)
_BARE_VALUE = re.compile(f"{NAME_CHARACTER}+")


def unquote(text: str) -> str:
    return text[1:-1].replace('""', '"') if text[0] == '"' else text[1:-1]


def quote(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


@lru_cache(maxsize=4096)
def name_text(name: str) -> str:
    is_reserved = name.casefold() in RESERVED or name in CONSTANTS
    return name if _BARE_NAME.fullmatch(name) and not is_reserved else quote(name)


def change_name(written: str) -> str:
    """`do( CO = LOW )` is `do(CO=LOW)`."""
    return _IDLE_SPACE.sub(lambda match: match[1] or match[2] or " ", written)


@lru_cache(maxsize=4096)
def variable_text(name: str) -> str:
    """A variable's name in a formula, where a change needs no quotes."""
    return name if CHANGE.fullmatch(name) and change_name(name) == name else name_text(name)


def word_text(name: str) -> str:
    """The name of a theorem or a premise, as it may stand after `by`."""
    return quote(name) if name == "with" else name_text(name)


@lru_cache(maxsize=4096)
def value_text(value: str) -> str:
    return value if _BARE_VALUE.fullmatch(value) else quote(value)
