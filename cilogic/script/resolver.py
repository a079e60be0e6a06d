"""What the words after `by` mean. Only this file knows of letter case, full stops and ranges."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace

from cilogic.errors import LimitError
from cilogic.kernel import RULES
from cilogic.logic.formulas import Formula
from cilogic.logic.scopes import Scope
from cilogic.script.document import Citation, Line, Link, Script, Theorem
from cilogic.syntax.source import Source
from cilogic.syntax.statements import Word

MAX_LINES_IN_RANGES = 1_000_000  # cited as in `3-9`, in one script

_RULE_NAMES = {name.casefold(): name for name in (*RULES, "auto", "?")} | {
    "assume": "Premise",
    "assumption": "Premise",
}
_FILLERS = ("and",)  # as in `by bayes and 3`
_RANGE = re.compile(r"([0-9]{1,7}[a-z]?)(?:-|–|\.\.)([0-9]{1,7}[a-z]?)")


def rule_named(name: str) -> str | None:
    """The rule's own spelling, whatever the case of `name`."""
    return _RULE_NAMES.get(name.casefold())


class Resolver:
    """For a script's theorems in order: each may name the given lemmas, and the theorems resolved before it."""

    def __init__(self, script: Script, lemmas: Iterable[str]) -> None:
        self._file_premises = {name for name, _ in script.premises if name}
        self._lemmas = set(lemmas)
        self._lines_in_ranges = 0

    def resolve(self, theorem: Theorem) -> Theorem:
        """The theorem with each line's rule and citations, read afresh from its words."""
        if theorem.lines:
            premises = self._file_premises | {name for name, _ in theorem.premises if name}
            labels = [line.label for line in theorem.lines]
            lines = tuple([self._line(line, premises, labels) for line in theorem.lines])
            theorem = replace(theorem, lines=lines)
        self._lemmas.add(theorem.name)
        return theorem

    def _line(self, line: Line, premises: Container[str], labels: list[str]) -> Line:
        source, written = line.source, line.written
        if written is None:
            return line
        name = self._name(written.rule, premises)
        rule = self._rule(name, written.statement, premises)
        parts = written.links or [(written.statement, (written.rule, *written.citations))]
        try:
            links = tuple([self._link(statement, words, source, premises, labels) for statement, words in parts])
        except LimitError as error:
            return Line(source, written, rule or name, status="rejected", error=error.with_traceback(None))
        if rule is None and name in premises and not written.citations and not written.links:
            return Line(source, written, "Premise", premise=name, links=links)
        citations = tuple([citation for link in links for citation in link.citations])
        if not links[0].named:  # as in `by prior, 3`
            return Line(source, written, "Ineq", citations, links=links)
        by_lemma = rule is None and name in self._lemmas and name in links[0].named
        return Line(source, written, rule or name, citations, by_lemma=by_lemma, links=links)

    def _link(
        self,
        statement: Formula | Scope,
        words: Sequence[Word],
        source: Source,
        premises: Container[str],
        labels: list[str],
    ) -> Link:
        named, citations = [], []
        for word in words:
            name, is_first = self._name(word, premises), word is words[0]
            rule = self._rule(name, statement, premises)
            # A name with two meanings is a reason where a rule stands, and a premise where a citation does.
            could_be_rule = rule is not None and not (rule in RULES and RULES[rule].formulas and name != rule)
            is_premise = name in premises and (not is_first or (len(words) == 1 and not could_be_rule))
            if not is_premise and (rule or name in self._lemmas):
                named.append(rule or name)
            elif is_first and name not in premises and not name[:1].isdigit():
                named.append(name)
            elif name not in _FILLERS or name in premises:
                cited = _range(word, labels)
                self._lines_in_ranges += len(cited[1:])
                if cited and self._lines_in_ranges > MAX_LINES_IN_RANGES:
                    message = f"the script's ranges cite more than {MAX_LINES_IN_RANGES:,} lines"
                    raise LimitError("too-many-citations", message, source.place(word.span))
                citations.append(Citation(word.text, word.span, cited or (name,)))
        return Link(statement, tuple(named), tuple(citations), words[0].span)

    def _rule(self, name: str, statement: Formula | Scope, premises: Container[str]) -> str | None:
        rule = rule_named(name)
        # A theorem may be called `chain` or `sum`, since those rules never state a formula.
        if rule in RULES and RULES[rule].makes_table and not isinstance(statement, Scope):
            return None if name in self._lemmas or name in premises else rule
        return rule

    def _name(self, word: Word, premises: Container[str]) -> str:
        """The word without a full stop, unless that is part of a name."""
        return word.text if word.text in self._lemmas or word.text in premises else word.text.removesuffix(".")


def _range(word: Word, labels: list[str]) -> tuple[str, ...]:
    """`3-6` is 3, 4, 5 and 6, and `1-2a` is the lines from 1 to 2a as they stand. Empty for any other word."""
    if (ends := _RANGE.fullmatch(word.text)) is None:
        return ()
    first, last = ends.groups()
    if first.isdigit() and last.isdigit():
        return tuple(map(str, range(int(first), int(last) + 1))) if 0 < int(last) - int(first) < len(labels) else ()
    return tuple(labels[labels.index(first) : labels.index(last) + 1]) if first in labels and last in labels else ()
