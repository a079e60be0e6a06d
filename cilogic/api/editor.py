"""What an editor shows about a script's text, as data that JSON can hold. It reads none of the user's files.

`first` and `last` are lines of the text, and count from 1, as columns do.
"""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import cache
from typing import TypedDict

from cilogic.api.check import Checked
from cilogic.errors import CilogicError
from cilogic.feedback.advice import Advice, advise
from cilogic.files import tidy
from cilogic.grading.allowed import held_to_exercise
from cilogic.render.claims import theorem_claim
from cilogic.render.document import Json
from cilogic.render.messages import error_json
from cilogic.render.notation import abridged
from cilogic.script.checker import check_script
from cilogic.script.document import Line, Script, Theorem
from cilogic.script.loading import ShippedLoader
from cilogic.syntax.layout import split_statements
from cilogic.syntax.names import name_text
from cilogic.syntax.printer import show
from cilogic.syntax.source import Source

_MOST_NOTES = 100
_MOST_NAMES = 500
_LONGEST_FORMULA = 300
_OPEN = ("gap", "no-proof", "no-answer", "no-theorems", "goal-mismatch")  # unfinished, rather than wrong
_PENDING = ("auto-skipped", "lemma-unproved")
_COMMENT = re.compile(r"\s*#[^\n]*\Z")


class Extent(TypedDict):
    first: int
    last: int


class Standing(Extent):
    status: str  # a proof line's own, `pending` while it waits for the prover, or `proved` for a whole theorem


class Fix(Extent):
    label: str
    text: str  # to put in place of those lines


class Review(TypedDict):
    verdict: str
    complete: bool  # a full review would say no more
    marks: list[Standing]
    notes: list[Json]  # the first errors, each with its extent, and any advice and fix
    problems: int  # how many errors are more than unfinished work
    notices: list[str]
    theorems: list[Json]
    lemmas: dict[str, str]


def checked(text: str, auto: bool = True) -> Script:
    return held_to_exercise(check_script(ShippedLoader().read_text(text), auto=auto))


def quick_review(text: str) -> Review:
    """No prover runs: a line `by auto` is left pending, so that the others are marked at once."""
    return _review(checked(text, auto=False), text, None)


def full_review(text: str, hints: bool = False) -> Review:
    """With advice for each bad line, and with `hints` for each gap too."""
    script = checked(text)
    return _review(script, text, advise(script, hints=hints))


def _review(script: Script, text: str, advice: Mapping[CilogicError, Advice] | None) -> Review:
    result = Checked([script])
    # The errors with these codes may go away once the prover has run.
    pending = _PENDING if any(error.code == "auto-skipped" for error in result.errors) else ()
    errors = [error for error in result.errors if error.code not in pending]
    lines = [line for theorem in script.theorems for line in theorem.lines or ()]
    marks: dict[int, Standing] = {}
    for line in lines:
        status = "pending" if line.error and line.error.code in pending else line.status
        marks[line.source.line] = {**_extent(line.source), "status": status}
    for theorem in filter(_is_done, script.theorems):
        marks[theorem.source.line] = {**_extent(theorem.source), "status": "proved"}

    line_of = {line.error: line for line in lines if line.error}
    starts = _starts(script, text)
    notes: list[Json] = []
    for error in sorted(errors, key=lambda error: error.code == "goal-mismatch"):
        bad, is_open = line_of.get(error), error.code in _OPEN
        number = (error.place.line or 1) if error.place.file is None else 1  # or it is in an imported file
        extent = _extent(bad.source if bad else Source("", None, number))
        if not (is_open and extent["first"] in marks):
            marks[extent["first"]] = {**extent, "status": "gap" if is_open else "rejected"}
        if len(notes) < _MOST_NOTES:
            notes.append({**error_json(error), **extent, "length": error.place.length, "open": is_open})
            if bad and advice and (found := advice.get(error)):
                notes[-1] |= {"feedback": found.to_json(), "model": found.model_lines(), "fix": _fix(bad, found)}
            elif error.code == "no-proof" and (start := starts.get(number)):
                notes[-1] |= {"fix": start, "last": start["last"]}  # where the proof will go

    statements = {theorem: _statement(theorem, script) for theorem in script.theorems[:_MOST_NAMES]}
    lemmas = {name: stated for other in script.imported() for name, stated in _shipped_lemmas(other).items()}
    lemmas |= {name_text(theorem.name): stated for theorem, stated in statements.items() if theorem.proof}
    # Whether a network's parameters can have values at all takes a search, and so waits for the full review.
    is_waiting = advice is None and bool(script.network and script.network.parameters)
    return {
        "verdict": result.verdict,
        "complete": advice is not None or not (result.errors or is_waiting),
        "marks": list(marks.values()),
        "notes": notes,
        "problems": sum(error.code not in _OPEN for error in errors),
        "notices": list(result.notices if is_waiting else result.notes),
        "theorems": [_summary(theorem, stated, pending) for theorem, stated in statements.items()],
        "lemmas": lemmas,
    }


@cache
def _shipped_lemmas(script: Script) -> dict[str, str]:
    return {name_text(theorem.name): _statement(theorem, script) for theorem in script.theorems if theorem.proof}


def _is_done(theorem: Theorem) -> bool:
    return bool(theorem.proof or theorem.confirmed)


def _summary(theorem: Theorem, statement: str, pending: tuple[str, ...]) -> Json:
    is_wrong = any(error.code not in _OPEN + pending for error in theorem.all_errors())
    status = "proved" if _is_done(theorem) else "rejected" if is_wrong else "gap"
    return {"name": theorem.name, "line": theorem.source.line, "status": status, "statement": statement}


def _statement(theorem: Theorem, script: Script) -> str:
    """What the kernel has checked, with all that it rests on, or else what is still to be shown."""
    if claim := theorem_claim(theorem, script):
        return "\n".join(abridged(line, _LONGEST_FORMULA) for line in claim.lines(spelt_out=True))
    return "" if theorem.goal is None else abridged(show(theorem.goal), _LONGEST_FORMULA)


def _extent(source: Source) -> Extent:
    return {"first": source.line, "last": source.line + source.text.count("\n")}


def _fix(line: Line, advice: Advice) -> Fix | None:
    if line.written is None or not (advice.insert or advice.reason):
        return None
    text, words = line.source.text, (line.written.rule, *line.written.citations)
    indent = text[: len(text) - len(text.lstrip())]
    if advice.reason:
        comment = _COMMENT.search(text, words[-1].span.end)
        text = text[: words[0].span.start] + advice.reason.removeprefix("by ") + (comment[0] if comment else "")
    text = "\n".join([*(indent + new for new in advice.insert), text])
    return {**_extent(line.source), "label": "Apply" if advice.reason else "Insert this line", "text": text}


def _starts(script: Script, text: str) -> dict[int, Fix]:
    """For each theorem with no proof, by its line: a proof that is one gap, put after its last statement."""
    goals = {each.source.line: each.goal for each in script.theorems if each.goal and each.lines is None}
    starts: dict[int, Fix] = {}
    heading = None
    for source in split_statements(tidy(text)) if goals else ():
        if source.keyword not in ("assume", "show", "allow", "points"):
            heading = source.line
        if heading in goals:
            started = f"{source.text}\nproof\n  1. {show(goals[heading])}  by ?\nqed"
            starts[heading] = {**_extent(source), "label": "Start the proof", "text": started}
    return starts
