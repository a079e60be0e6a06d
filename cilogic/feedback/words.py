"""What may be written at a place in a script, and what the word there means. The script need not be checked."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, takewhile
from typing import Literal, TypedDict

from cilogic.errors import InputError
from cilogic.feedback.proof_state import is_offered, lemmas_before
from cilogic.logic.formulas import Formula
from cilogic.logic.scopes import Scope
from cilogic.render.notation import abridged
from cilogic.script.allowance import read_allowance, usable_rules
from cilogic.script.document import Line, Script, Theorem
from cilogic.script.loading import library
from cilogic.script.resolver import rule_named
from cilogic.syntax.layout import split_statements
from cilogic.syntax.names import NAME, NAME_CHARACTER, QUOTED, quote, unquote, value_text, variable_text, word_text
from cilogic.syntax.printer import declaration_text, show
from cilogic.syntax.source import Source
from cilogic.syntax.terminals import KEYWORDS
from cilogic.systems import rule_descriptions, summary, system_names

_MOST_OPTIONS = 200
_MOST_CITED = 12
_LONGEST_FORMULA = 300

_TYPED = re.compile(rf'(?:"[^"]*|{NAME_CHARACTER}*)\Z')
_WORD = re.compile(rf'"(?:[^"]|"")+"|#.*|{NAME_CHARACTER}+')
_REASON = re.compile(r"\bby\b(?:(?!\bwith\b)[^=<>≤≥])+\Z", re.IGNORECASE)
_BEFORE_VALUE = re.compile(rf"({NAME}|{QUOTED})\s*(?:[!=]?=|≠|(?:\bin|∈)\s*\{{[^{{}}]*?)\s*\Z")
_AUTO = "asks the prover for steps, which the kernel then checks"

Kind = Literal["premise", "line", "rule", "lemma", "variable", "value", "keyword", "system", "file"]


class Option(TypedDict):
    label: str
    kind: Kind
    detail: str


class Completions(TypedDict):
    start: int  # the column from which an option replaces what was typed
    options: list[Option]


class Hover(TypedDict):
    line: int
    start: int
    end: int  # the column after the word
    text: str


class Cursor:
    """A place in a script's tidy text."""

    def __init__(self, script: Script, text: str, line: int, column: int) -> None:
        rows = text.split("\n")
        self.script, self.line = script, line
        self.row = rows[line - 1] if 0 < line <= len(rows) else ""
        self.index = min(max(column - 1, 0), len(self.row))
        *_, self.source = Source(""), *takewhile(lambda source: source.line <= line, split_statements(text))
        if not 0 <= line - self.source.line <= self.source.text.count("\n"):
            self.source = Source(self.row, None, line)
        self.above = "".join(row + "\n" for row in self.source.text.split("\n")[: line - self.source.line])
        self.theorem = next((each for each in reversed(script.theorems) if each.source.line <= line), None)
        self.vocabulary = script.within(self.theorem).vocabulary

    def completions(self) -> Completions:
        words = [word for word in _WORD.finditer(self.row) if word.start() < self.index]
        if words and words[-1][0][0] == "#":
            return {"start": self.index + 1, "options": []}
        closed = max((word.end() for word in words if word[0][0] == '"' and word.end() <= self.index), default=0)
        typed = _TYPED.search(self.row[: self.index], max(closed, self.index - 200))
        start = typed.start() if typed else self.index
        wanted = self.row[start : self.index].lstrip('"').casefold()
        options = (each for each in self._options(start) if each["label"].lstrip('"').casefold().startswith(wanted))
        found = sorted(islice(options, _MOST_OPTIONS), key=lambda each: each["label"].casefold() != wanted)
        return {"start": start + 1, "options": found}

    def hover(self) -> Hover | None:
        for line in self.theorem.lines or () if self.theorem else ():
            for citation in line.citations if line.source.line == self.source.line else ():
                start, end = (offset - len(self.above) for offset in citation.span)
                if start <= self.index < end and (cited := self._cited(citation.labels)):
                    return {"line": self.line, "start": start + 1, "end": end + 1, "text": cited}
        for word in _WORD.finditer(self.row):
            if word.start() <= self.index < word.end() and (meaning := self._meaning(word[0], word.start())):
                return {"line": self.line, "start": word.start() + 1, "end": word.end() + 1, "text": meaning}
        return None

    def _before(self, index: int) -> str:
        """The statement up to there, without its comments and with its quoted names blanked."""
        blanked = {"#": "", '"': '"_"'}
        return _WORD.sub(lambda word: blanked.get(word[0][0], word[0]), self.above + self.row[:index])

    def _options(self, start: int) -> Iterator[Option]:
        before, keyword = self._before(start), self.source.keyword
        if not before.strip():
            for word in KEYWORDS:
                yield {"label": "at most" if word == "at" else word, "kind": "keyword", "detail": ""}
        elif keyword == "system":
            yield from (Option(label=name, kind="system", detail=summary(name)) for name in system_names())
        elif keyword == "import":
            yield from (Option(label=quote(name), kind="file", detail="") for name in library() if "/" not in name)
        elif keyword == "allow":
            yield from self._reasons(None)
        elif keyword is None and _REASON.search(before):
            for name, formula in self._premises().items():
                yield {"label": word_text(name), "kind": "premise", "detail": _shown(formula)}
            for label, statement in reversed(self._earlier_lines().items()):
                yield {"label": label, "kind": "line", "detail": statement}
            yield from self._reasons(self.theorem.allowed if self.theorem else None)
        elif keyword not in ("theorem", "lemma", "question", "var", "param", "points", "network"):
            yield from self._names(self.row[max(0, start - 200) : start])

    def _names(self, before: str) -> Iterator[Option]:
        equation = _BEFORE_VALUE.search(before)
        if equation and (variable := self.vocabulary.variables.get(_name(equation[1]))):
            yield from (Option(label=value_text(value), kind="value", detail="") for value in variable.values)
        elif self.vocabulary.closed:  # or each half-typed name would be offered too
            for name, variable in self.vocabulary.variables.items():
                yield {"label": variable_text(name), "kind": "variable", "detail": declaration_text(variable)}

    def _reasons(self, allowed: tuple[str, ...] | None) -> Iterator[Option]:
        lemmas = lemmas_before(self.script, self.theorem)
        with suppress(InputError):
            allowance = read_allowance(allowed, self.script, lemmas, ())
            usable = usable_rules(allowance, self.script)
            for name, rule in rule_descriptions().items():
                if name in usable:
                    yield {"label": name, "kind": "rule", "detail": rule.statement}
            for name, lemma in lemmas.items():
                if is_offered(name, allowance) and lemma.goal:
                    yield {"label": word_text(name), "kind": "lemma", "detail": _shown(lemma.goal)}
        if allowed is None:
            yield {"label": "auto", "kind": "rule", "detail": _AUTO}

    def _premises(self) -> dict[str, Formula]:
        return {name: formula for name, formula in self.script.premises_of(self.theorem) if name}

    def _earlier_lines(self) -> dict[str, str]:
        lines = self.theorem.lines or () if self.theorem else ()
        return {line.label: _statement(line) for line in lines if line.source.line < self.source.line and line.label}

    def _cited(self, labels: tuple[str, ...]) -> str:
        known = {name: f"{name}: {_shown(formula)}" for name, formula in self._premises().items()}
        known |= {label: f"{label}. {statement}" for label, statement in self._earlier_lines().items()}
        found = [known[label] for label in labels if label in known]
        return "\n".join(found if len(found) <= _MOST_CITED else [*found[:_MOST_CITED], "..."])

    def _meaning(self, word: str, start: int) -> str | None:
        name, keyword = _name(word), self.source.keyword
        if keyword == "system" and name in system_names():
            return summary(name)
        if keyword != "allow" and not (keyword is None and _REASON.search(self._before(start))):
            variable = self.vocabulary.variables.get(name)
            return f"var {declaration_text(variable)}" if variable and not variable.is_letter else None
        if rule := rule_descriptions().get(rule_named(name) or ""):
            return "\n".join([f"{rule.name}: {rule.title}", rule.statement, *rule.conditions])
        if lemma := lemmas_before(self.script, self.theorem).get(name):
            return _lemma_text(lemma)
        return _AUTO if rule_named(name) == "auto" else self._cited((name,))


def without_other_proofs(text: str, line: int) -> str:
    """With blanks for the lines of each proof but the last to start by `line`. They are most of a long script."""
    rows, statements = text.split("\n"), list(split_statements(text))
    starts = [source.line for source in statements if source.keyword == "proof"]
    first = max((start for start in starts if start <= line), default=0)
    last = min((start for start in starts if start > line), default=len(rows))
    for source in statements:
        if source.label and not first <= source.line <= last:
            count = source.text.count("\n") + 1
            rows[source.line - 1 : source.line - 1 + count] = [""] * count
    return "\n".join(rows)


def _name(word: str) -> str:
    return unquote(word) if re.fullmatch(QUOTED, word) else word


def _shown(statement: Formula | Scope) -> str:
    return abridged(show(statement), _LONGEST_FORMULA)


def _statement(line: Line) -> str:
    if line.written is None or line.written.links:
        return abridged(" ".join(line.source.text.split()[1:]), _LONGEST_FORMULA)
    return abridged(" ".join(line.source.text[slice(*line.written.span)].split()), _LONGEST_FORMULA)


def _lemma_text(lemma: Theorem) -> str:
    """As its author stated it, which says nothing of whether it is proved."""
    premises = [f"  assume {_shown(premise.formula)}" for premise in lemma.premises[:_MOST_CITED]]
    return "\n".join([f"theorem {lemma.name}", *premises, *([f"  show {_shown(lemma.goal)}"] if lemma.goal else [])])
