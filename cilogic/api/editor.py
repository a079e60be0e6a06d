"""A script's text, checked and described line by line for the editor."""

from __future__ import annotations

import re
from dataclasses import replace
from functools import cache
from typing import Any, TypeAlias

from cilogic.api.check import Checked
from cilogic.errors import CilogicError
from cilogic.feedback.advice import Advice
from cilogic.files import tidy
from cilogic.grading.allowed import hold_to_allow
from cilogic.render.messages import error_json
from cilogic.script.checker import check_script
from cilogic.script.document import Line, Theorem
from cilogic.script.loading import ShippedLoader
from cilogic.syntax.layout import split_statements
from cilogic.syntax.names import name_text
from cilogic.syntax.printer import show
from cilogic.syntax.source import Source

Json: TypeAlias = dict[str, Any]

_MOST_NOTES = 100
_MOST_NAMES = 500
_OPEN = ("gap", "no-proof", "no-answer", "no-theorems", "goal-mismatch")  # unfinished, rather than wrong
_COMMENT = re.compile(r"\s+#[^\n\"]*\Z")


def quick_marks(text: str) -> dict[str, Any]:
    """No prover runs: a line `by auto` is left pending, so that the others are marked at once."""
    script = hold_to_allow(check_script(ShippedLoader().read_text(text), auto=False))
    lines = [line for theorem in script.theorems for line in theorem.lines or ()]
    deferred = [line for line in lines if line.rule == "auto"]
    if deferred:
        deferred += [line for line in lines if line.error and line.error.code == "lemma-unproved"]
    pending = {line.source: line._replace(status="unchecked", error=None) for line in deferred}
    script.theorems = [
        replace(theorem, lines=theorem.lines and tuple(pending.get(line.source, line) for line in theorem.lines))
        for theorem in script.theorems
    ]
    return _described(Checked([script]), text, {}) | {"pending": [line.source.line for line in deferred]}


def full_marks(text: str, hints: bool) -> dict[str, Any]:
    result = Checked([hold_to_allow(check_script(ShippedLoader().read_text(text)))])
    plain_hints = {error: error.hint for error in result.errors}
    result.advise(hints)
    return _described(result, text, plain_hints) | {"pending": []}


def _described(result: Checked, text: str, plain_hints: dict[CilogicError, str | None]) -> dict[str, Any]:
    (script,) = result.scripts
    lines = [line for theorem in script.theorems for line in theorem.lines or ()]
    line_of = {line.error: line for line in lines if line.error}
    theorem_of = {error: theorem for theorem in script.theorems for error in theorem.errors}
    marks: dict[int, str] = {line.source.line: line.status for line in lines}
    marks |= {theorem.source.line: "proved" for theorem in script.theorems if _is_done(theorem)}
    sources = cache(lambda: list(split_statements(tidy(text))))
    notes: list[dict[str, Any]] = []
    for error in sorted(result.errors, key=lambda error: error.code == "goal-mismatch"):
        line, advice = line_of.get(error), result.advice.get(error)
        first = line.source.line if line else (error.place.file is None and error.place.line) or 1
        is_open = error.code in _OPEN
        if not (is_open and first in marks):
            marks[first] = "gap" if is_open else "rejected"
        if len(notes) == _MOST_NOTES:
            continue
        note = error_json(error) | {"hint": plain_hints.get(error, error.hint), "open": is_open, "first": first}
        note["last"] = _last_line(line.source) if line else first
        if line and advice:
            note |= {"feedback": advice.to_json(), "model": advice.model_lines(), "fix": _fix(line, advice)}
        elif error.code == "no-proof" and error in theorem_of:
            note["fix"] = start = _start(theorem_of[error], sources())
            note["last"] = start["last"] if start else first  # where the proof will go
        notes.append(note)
    lemmas = [theorem for other in (*script.imported(), script) for theorem in other.theorems if theorem.proof]
    return {
        "verdict": result.verdict,
        "marks": list(marks.items()),
        "notes": notes,
        "problems": len(result.errors),
        "notices": result.notices,
        "theorems": [_summary(theorem) for theorem in script.theorems[:_MOST_NAMES]],
        "lemmas": {name_text(lemma.name): _statement(lemma) for lemma in lemmas[:_MOST_NAMES]},
    }


def _is_done(theorem: Theorem) -> bool:
    return bool(theorem.proof or theorem.confirmed)


def _summary(theorem: Theorem) -> dict[str, Any]:
    wrong = any(error.code not in _OPEN for error in theorem.all_errors())
    status = "proved" if _is_done(theorem) else "rejected" if wrong else "gap"
    goal = "" if theorem.goal is None else show(theorem.goal)[:300]
    return {"name": theorem.name, "line": theorem.source.line, "status": status, "statement": goal}


def _statement(lemma: Theorem) -> str:
    premises = " and ".join(show(premise.formula) for premise in lemma.premises[:8])
    return ((f"from {premises} infer " if premises else "") + (show(lemma.goal) if lemma.goal else ""))[:300]


def _last_line(source: Source) -> int:
    return source.line + source.text.count("\n")


def _fix(line: Line, advice: Advice) -> dict[str, Any] | None:
    """The text to put in place of some lines."""
    if line.written is None or not (advice.insert or advice.reason):
        return None
    text = line.source.text
    indent = text[: len(text) - len(text.lstrip())]
    if advice.reason:
        comment = _COMMENT.search(text, line.written.rule.span.start)
        text = (
            text[: line.written.rule.span.start] + advice.reason.removeprefix("by ") + (comment[0] if comment else "")
        )
    text = "\n".join([*(indent + new for new in advice.insert), text])
    label = "Apply" if advice.reason else "Insert this line"
    return {"label": label, "first": line.source.line, "last": _last_line(line.source), "text": text}


def _start(theorem: Theorem, sources: list[Source]) -> dict[str, Any] | None:
    """An exercise's theorem with a proof that is one gap."""
    if theorem.goal is None or theorem.lines is not None:
        return None
    last = theorem.source
    for source in sources:
        if source.line > theorem.source.line:
            if source.keyword not in ("assume", "show", "allow", "points"):
                break
            last = source
    started = f"{last.text}\nproof\n  1. {show(theorem.goal)}  by ?\nqed"
    return {"label": "Start the proof", "first": last.line, "last": _last_line(last), "text": started}
