"""The change to a script's text that answers an error. An editor offers it, and `check --fix` makes it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from functools import cached_property
from itertools import count
from typing import TypedDict

from cilogic.errors import CilogicError
from cilogic.feedback.advice import Advice
from cilogic.feedback.numbering import relabelled, renumbered
from cilogic.feedback.proof_state import labels_in_use, unused_labels
from cilogic.logic.formulas import TRUE
from cilogic.script.document import Line, Script, Theorem
from cilogic.syntax.layout import split_statements
from cilogic.syntax.names import QUOTED_OR_COMMENT
from cilogic.syntax.printer import show
from cilogic.syntax.slips import Misspelt
from cilogic.syntax.source import Source, Span

_NAME_OR_COMMENT = re.compile(rf"[ \t]*(?:{QUOTED_OR_COMMENT})")
_PLAIN_GOAL = re.compile(r"""\s*show\b:?([^#:"'“‘\n]+)(?:#.*)?""")
_BEFORE_THE_PROOF = ("assume", "show", "allow", "points", "at", "literal", "change", "graph", "positive", "proof")


class Extent(TypedDict):
    """Lines of the text, counted from 1."""

    first: int
    last: int


class Fix(Extent):
    label: str
    text: str  # to put in place of those lines


def extent(source: Source) -> Extent:
    return {"first": source.line, "last": source.line + source.text.count("\n")}


def fix_of(source: Source, label: str, text: str) -> Fix:
    return {**extent(source), "label": label, "text": text}


def applied(text: str, fixes: Iterable[Fix]) -> str:
    """No two of the fixes may share a line."""
    rows = text.split("\n")
    for fix in sorted(fixes, key=lambda fix: -fix["first"]):
        rows[fix["first"] - 1 : fix["last"]] = [fix["text"]]
    return "\n".join(rows)


def renumbered_text(script: Script, text: str) -> str:
    """The tidy text that the script was read from, with each proof's lines numbered from 1."""
    if script.errors:  # its proofs may not all have been read
        raise script.errors[0]
    changes = (change for theorem in script.theorems for change in renumbered(script, theorem).items())
    return applied(text, [fix_of(source, "Renumber", new) for source, new in changes])


class Fixer:
    """For a checked script, and the tidy text that it was read from."""

    def __init__(self, script: Script, text: str, advice: Mapping[CilogicError, Advice]) -> None:
        self.script, self.text, self.advice = script, text, advice
        self.lines = {line.error: (each, line) for each in script.theorems for line in each.lines or () if line.error}
        self._relabelled: set[Theorem] = set()

    def fix(self, error: CilogicError) -> Fix | None:
        if error.place.file != self.script.file:
            return None
        if isinstance(error, Misspelt):
            return fix_of(error.source, "Correct the spelling", error.corrected)
        if error.code == "no-proof":
            return self._starts.get(error.place.line or 0)
        if error.code == "goal-mismatch":
            return self._goal_as_gap(error)
        if error not in self.lines:
            return None
        theorem, line = self.lines[error]
        if error.code == "repeated-label":
            return self._new_labels(theorem, line)
        return _advised(line, self.advice[error]) if error in self.advice else None

    def _new_labels(self, theorem: Theorem, first: Line) -> Fix | None:
        """One fix, at the first repeat, serves all of a proof's."""
        if theorem in self._relabelled:
            return None
        self._relabelled.add(theorem)
        taken, labels = labels_in_use(self.script, theorem), []
        for line in theorem.lines or ():
            is_repeat = line.error is not None and line.error.code == "repeated-label"
            labels.append(next(unused_labels(line.label, taken)) if is_repeat else line.label)
            taken.add(labels[-1])
        changes = [fix_of(source, "", text) for source, text in relabelled(self.script, theorem, labels).items()]
        start, end, rows = changes[0]["first"], changes[-1]["last"], applied(self.text, changes).split("\n")
        label = f"Call this line {labels[(theorem.lines or ()).index(first)]}"
        return {"first": start, "last": end, "label": label, "text": "\n".join(rows[start - 1 : end])}

    def _goal_as_gap(self, error: CilogicError) -> Fix | None:
        theorem = next(each for each in self.script.theorems if error in each.errors)
        source = (theorem.lines or ())[-1].source
        return fix_of(source, "Add the goal", f"{source.text}\n{_indent(source.text)}{self._gap(theorem)}")

    def _gap(self, theorem: Theorem) -> str:
        taken = labels_in_use(self.script, theorem)
        label = next(label for label in map(str, count(len(theorem.lines or ()) + 1)) if label not in taken)
        return f"{label}. {self._goals.get(theorem.source.line) or show(theorem.goal or TRUE)}  by ?"

    @cached_property
    def _goals(self) -> dict[int, str]:
        """Each goal in its author's spelling, by the line of its theorem."""
        goals: dict[int, str] = {}
        for source in split_statements(self.text):
            if source.keyword in ("theorem", "lemma", "question"):
                goals[source.line] = ""
            elif goals and (goal := _PLAIN_GOAL.fullmatch(source.text)):
                heading = next(reversed(goals))
                goals[heading] = goals[heading] or goal[1].strip()
        return goals

    @cached_property
    def _starts(self) -> dict[int, Fix]:
        """For each theorem with no proof, by its line: a proof that is one gap, put after its last statement."""
        theorems = {each.source.line: each for each in self.script.theorems if not each.lines}
        starts: dict[int, Fix] = {}
        heading, in_network = None, False
        for source in split_statements(self.text):
            theorem = theorems.get(heading or 0)
            in_network |= bool(theorem and theorem.own_network and source.keyword == "network")
            if source.keyword not in _BEFORE_THE_PROOF and not in_network:
                heading, theorem = source.line, theorems.get(source.line)
            if source.keyword == "end" or (source.keyword == "network" and source.text.split("#")[0].split()[1:]):
                in_network = False
            if theorem and theorem.goal:
                line = f"  {self._gap(theorem)}"
                new = f"proof\n{line}\nqed" if theorem.lines is None else line
                starts[theorem.source.line] = fix_of(source, "Start the proof", f"{source.text}\n{new}")
        return starts


def _indent(text: str) -> str:
    return text[: len(text) - len(text.lstrip())]


def _advised(line: Line, advice: Advice) -> Fix | None:
    if line.written is None or not (advice.insert or advice.reason):
        return None
    text = line.source.text
    if advice.reason:
        text = _with_reason(text, _reason_span(line, advice.link), advice.reason.removeprefix("by "))
    text = "\n".join([*(_indent(text) + new for new in advice.insert), text])
    return fix_of(line.source, f"Apply `{advice.reason}`" if advice.reason else "Insert this line", text)


def _reason_span(line: Line, link: int) -> Span:
    """The words after a `by`. Those of an ordinary line run to its end, with any multipliers."""
    if line.written and line.written.links:
        words = line.written.links[link].words
        return Span(words[0].span.start, words[-1].span.end)
    return Span(line.links[0].span.start, len(line.source.text))


def _with_reason(text: str, old: Span, reason: str) -> str:
    """Comments among the old words are kept."""
    replaced = text[old.start : old.end]
    comments = [match[0] for match in _NAME_OR_COMMENT.finditer(replaced) if match["comment"]]
    if not replaced:  # the last link of a chain had no `by`
        reason = f"  by {reason}"
    elif text[: old.start].rstrip().endswith("("):
        reason += ")" if old.end == len(text) else ""
    after = text[old.end :]
    return text[: old.start] + reason + "\n".join(comments) + ("\n" if comments and after else "") + after
