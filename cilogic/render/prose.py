"""A script's comments, as paragraphs that stand where their author put them."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator

from cilogic.render.document import Remark
from cilogic.script.document import Script, Theorem
from cilogic.script.listing import comment
from cilogic.syntax.layout import split_statements
from cilogic.syntax.terminals import PIECE

_LONGEST_PARAGRAPH = 3000
_ITEM = re.compile(r"\s{2,}|\s?(?:[-*]|\(?[0-9a-z][.)])\s")  # what is indented or listed keeps its own line
_RULER = re.compile(r"[-=#*~_ ]*")


class Prose:
    """A comment is about the statement below it, unless it opens the file or follows a statement, above a gap."""

    def __init__(self, script: Script) -> None:
        self._about: dict[int, list[str]] = defaultdict(list)  # by the line of a theorem or a step, or 0 for the file
        self._beside: dict[int, list[str]] = defaultdict(list)  # on a step's own line
        if "#" not in script.text:
            return
        notices = set(map(comment, script.notices))  # a saved proof has them as comments, and they are shown anyway
        lines = ["" if line in notices else line for line in script.text.split("\n")]
        theorems = {theorem.source.line for theorem in script.theorems}
        steps = {line.source.line for theorem in script.theorems for line in theorem.lines or ()}
        theorem = owner = end = 0
        for source in split_statements(script.text):
            above = lines[end : source.line - 1]
            blank = next((at for at, line in enumerate(above) if not line.strip()), 0)
            self._about[owner] += _paragraphs(above[:blank])
            theorem = source.line if source.line in theorems else theorem
            owner, end = source.line if source.line in steps else theorem, source.line + source.text.count("\n")
            self._about[owner] += _paragraphs(above[blank:])
            own = lines[source.line - 1 : end]
            (self._beside if source.line in steps else self._about)[owner] += _paragraphs(own)
        self._about[theorem] += _paragraphs(lines[end:])

    def of_file(self) -> list[Remark]:
        return [Remark(words) for words in self.at(0)]

    def of_theorem(self, theorem: Theorem) -> list[Remark]:
        return [Remark(words) for words in self.at(theorem.source.line)]

    def beside(self, line: int) -> str:
        return " ".join(self._beside[line])

    def at(self, line: int) -> list[str]:
        return self._about[line]


def _paragraphs(lines: list[str]) -> Iterator[str]:
    paragraphs = [""]
    for text in map(_comment, lines):
        if _RULER.fullmatch(text):
            paragraphs.append("")
        elif _ITEM.match(text):
            paragraphs += [text, ""]
        else:
            paragraphs[-1] += " " + text
    return (" ".join(text.split())[:_LONGEST_PARAGRAPH] for text in paragraphs if text)


def _comment(line: str) -> str:
    """What follows the first `#` that is not in a quoted name."""
    if "#" not in line:
        return ""
    last = max((piece.end() for piece in PIECE.finditer(line) if piece.lastgroup), default=0)
    return line[last:].strip().lstrip("#")
