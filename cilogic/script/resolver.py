"""What the words after `by` mean. Only this file knows of letter case, full stops, ranges and names spelt out."""

from __future__ import annotations

import re
from collections.abc import Container, Iterable, Sequence
from dataclasses import replace
from itertools import accumulate

from cilogic.errors import LimitError
from cilogic.kernel import RULES
from cilogic.logic.formulas import Comparison, Formula
from cilogic.logic.scopes import Scope
from cilogic.logic.traversal import leaves
from cilogic.script.document import Citation, Line, Link, Script, Theorem
from cilogic.syntax.source import Source, Span
from cilogic.syntax.statements import Word

MAX_LINES_IN_RANGES = 1_000_000  # cited as in `3-9`, in one script

_RULE_NAMES = {name.casefold(): name for name in (*RULES, "auto", "?")} | {
    "assume": "Premise",
    "assumption": "Premise",
}
_SPELT_OUT = {
    "nonnegativity": "QU1",
    "normalisation": "QU2",
    "normalization": "QU2",
    "additivity": "QU3",
    "arithmetic": "Ineq",
    "algebra": "Poly",
    "modusponens": "MP",
    "independence": "IND",
    "symmetry": "SYM",
    "decomposition": "DEC",
    "weakunion": "WU",
    "contraction": "CON",
    "intersection": "INT",
    "introspection": "Intro",
}
_MOST_WORDS = 3  # in a name that is spelt out
_FILLERS = ("and", "the", "of", "law", "rule", "theorem", "inequality", "line", "lines")  # `by Bayes' rule and line 3`
_PUNCTUATION = re.compile(r"['’]s?\Z|[-–_]|\.\Z")
_RANGE = re.compile(r"([0-9]{1,7}[a-z]?)(?:-|–|\.\.)([0-9]{1,7}[a-z]?)")


def rule_named(name: str) -> str | None:
    """The rule's own spelling, whatever the case of `name`."""
    return _RULE_NAMES.get(name.casefold())


def unnamed_rule(statement: Formula | Scope) -> str:
    """What a line that only cites, as in `by prior, 3`, is taken to be by."""
    is_arithmetic = isinstance(statement, Scope) or all(isinstance(leaf, Comparison) for leaf in leaves(statement))
    return "Ineq" if is_arithmetic else "Prop"


def is_spelt_by(name: str, words: Sequence[str]) -> bool:
    """Whether the name is the first of these words, or the first few."""
    return _letters(name) in accumulate(map(_letters, words))


def _letters(name: str) -> str:
    """What `Inclusion-exclusion` and `inclusion_exclusion` have in common."""
    return _PUNCTUATION.sub("", name.casefold())


class Resolver:
    """For a script's theorems in order: each may name the given lemmas, and the theorems resolved before it."""

    def __init__(self, script: Script, lemmas: Iterable[str]) -> None:
        self._file_premises = {name for name, _ in script.premises if name}
        self._lemmas = set(lemmas)
        self._by_letters = _SPELT_OUT | {_letters(name): name for name in sorted(self._lemmas)}
        self._lines_in_ranges = 0

    def resolve(self, theorem: Theorem) -> Theorem:
        """The theorem with each line's rule and citations, read afresh from its words."""
        if theorem.lines:
            premises = self._file_premises | {name for name, _ in theorem.premises if name}
            labels = [line.label for line in theorem.lines]
            lines = tuple([self._line(line, premises, labels) for line in theorem.lines])
            theorem = replace(theorem, lines=lines)
        self._lemmas.add(theorem.name)
        self._by_letters[_letters(theorem.name)] = theorem.name
        return theorem

    def _line(self, line: Line, premises: Container[str], labels: list[str]) -> Line:
        source, written = line.source, line.written
        if written is None:
            return line
        as_written = written.links or [(written.statement, (written.rule, *written.citations))]
        parts = [(statement, self._plain(words, premises)) for statement, words in as_written]
        name = self._name(parts[0][1][0], premises)
        rule = self._rule(name, written.statement, premises)
        try:
            links = tuple([self._link(statement, words, source, premises, labels) for statement, words in parts])
        except LimitError as error:
            return Line(source, written, rule or name, status="rejected", error=error.with_traceback(None))
        if rule is None and name in premises and not written.citations and not written.links:
            return Line(source, written, "Premise", premise=name, links=links)
        citations = tuple([citation for link in links for citation in link.citations])
        if not links[0].named:
            return Line(source, written, unnamed_rule(written.statement), citations, links=links)
        by_lemma = rule is None and name in self._lemmas and name in links[0].named
        return Line(source, written, rule or name, citations, by_lemma=by_lemma, links=links)

    def _plain(self, words: Sequence[Word], premises: Container[str]) -> list[Word]:
        """`the law of total probability and 3` as `total_probability 3`. A name that has a meaning keeps it."""
        names = [self._name(word, premises) for word in words]
        known = [name in premises or name in self._lemmas or name[:1].isdigit() or rule_named(name) for name in names]
        found, start = [], 0
        while start < len(words):
            for end in range(min(start + _MOST_WORDS, len(words)), start, -1):
                meant = not all(known[start:end]) and self._by_letters.get("".join(map(_letters, names[start:end])))
                if meant and meant not in premises:
                    found.append(Word(meant, Span(words[start].span.start, words[end - 1].span.end)))
                    break
            else:
                if known[start] or names[start].casefold() not in _FILLERS:
                    found.append(words[start])
            start = end
        return found or list(words)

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
            else:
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
