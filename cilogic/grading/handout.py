"""The text that students get: a sheet with one variant's numbers in it, or without its answers."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from hashlib import sha256

from cilogic.script.variation import with_numbers
from cilogic.syntax.layout import split_statements
from cilogic.syntax.source import Source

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
        lines[_extent(source)] = new.split("\n")
    return "\n".join(lines)


def variant_label(text: str) -> str | None:
    """Whose variant a text says that it is."""
    found = re.search(rf"^{_LABEL}(\S.{{0,200}})$", text, re.MULTILINE)
    return found[1].strip() if found else None


def handout(text: str) -> str:
    """The text without its answers, countermodels, and finished proofs of exercises. Lemmas and skeletons stay."""
    lines: list[str | None] = list(text.split("\n"))
    is_asked, block = False, list[Source]()
    for source in [*split_statements(text), Source("theorem", None, len(lines) + 1)]:
        opens_theorem = source.keyword in ("theorem", "lemma", "question")
        if not opens_theorem and (block or source.keyword in ("proof", "countermodel", "answer")):
            block.append(source)
        if block and (opens_theorem or source.keyword in ("qed", "end", "answer")):
            is_skeleton = any(re.search(r"\bby\s*\?", statement.text.partition("#")[0]) for statement in block)
            if block[0].keyword != "proof" or (is_asked and not is_skeleton):
                whole = slice(block[0].line - 1, _extent(block[-1]).stop)
                lines[whole] = [None] * len(lines[whole])
            block = []
        is_asked = not opens_theorem and (is_asked or source.keyword in ("points", "allow", "at", "settle"))
    return "\n".join(line for line in lines if line is not None)


def _extent(source: Source) -> slice:
    return slice(source.line - 1, source.line + source.text.count("\n"))
