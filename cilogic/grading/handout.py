"""The text that students get: a sheet with one variant's numbers in it."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from hashlib import sha256

from cilogic.script.variation import with_numbers
from cilogic.syntax.layout import split_statements

_LABEL = "# Variant for "


def choices_for(student: str, varied: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """They depend on the student and the `vary` lines alone, so a changed roster or a mended sheet changes none."""
    digests = {name: sha256(f"{student}\n{name}".encode()).digest() for name in varied}
    return {name: numbers[int.from_bytes(digests[name]) % len(numbers)] for name, numbers in varied.items()}


def variant_text(text: str, choices: Mapping[str, str], student: str = "") -> str:
    """The sheet with no `vary` in it. Each statement stays on its line, so that messages fit both texts."""
    lines, label = text.split("\n"), f"{_LABEL}{student}"
    pending = iter(choices.items())
    numbers: dict[str, str] = {}
    for source in split_statements(text):
        if source.keyword == "vary":
            numbers.update([next(pending)])
            new, label = label + "\n" * source.text.count("\n"), ""
        else:
            new = with_numbers(source, numbers).text
        lines[source.line - 1 : source.line + source.text.count("\n")] = new.split("\n")
    return "\n".join(lines)


def variant_label(text: str) -> str | None:
    """Whose variant a text says that it is."""
    found = re.search(rf"^{_LABEL}(\S.{{0,200}})$", text, re.MULTILINE)
    return found[1].strip() if found else None
