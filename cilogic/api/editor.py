"""What an editor shows about a script's text, as data that JSON can hold.

It reads none of the user's files, unless it is given a `loader` that does. Those are then found beside `file`.
`first` and `last` are lines of the text, and count from 1, as columns do.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache
from typing import NotRequired, TypedDict, cast

from cilogic.api.checked import Checked
from cilogic.errors import CilogicError
from cilogic.feedback.advice import Advice, AdviceData, advise
from cilogic.feedback.fixes import Extent, Fix, Fixer, extent, renumbered_text
from cilogic.feedback.words import Completions, Cursor, Hover, without_other_proofs
from cilogic.files import tidy as tidy  # columns are counted in the tidy text
from cilogic.grading.demands import held_to_exercise
from cilogic.render.claims import theorem_claim
from cilogic.render.document import UNFINISHED, Json
from cilogic.render.messages import error_json
from cilogic.render.notation import abridged
from cilogic.script.checker import check_script
from cilogic.script.document import Script, Theorem
from cilogic.script.loading import FileLoader, ShippedLoader, WatchingLoader
from cilogic.syntax.printer import show
from cilogic.syntax.source import Source

_MOST_NOTES = 100
_MOST_NAMES = 500
_LONGEST_FORMULA = 300
_PENDING = ("auto-skipped", "lemma-unproved")


class Standing(Extent):
    status: str  # a proof line's own, `pending` while it waits for the prover, or `proved` for a whole theorem


class Note(Extent):
    """An error, with the extent of its statement."""

    file: str | None
    line: int | None
    column: int | None
    length: int
    code: str
    message: str
    hint: str | None
    open: bool
    feedback: NotRequired[AdviceData]
    model: NotRequired[list[str]]
    fix: NotRequired[Fix]


class Review(TypedDict):
    verdict: str
    complete: bool  # a full review would say no more
    unfinished: bool  # there is work left, and nothing wrong
    marks: list[Standing]
    notes: list[Note]  # the first errors
    problems: int  # how many errors are more than unfinished work
    notices: list[str]
    theorems: list[Json]


@lru_cache(maxsize=16)
def loader_for(file: str | None) -> FileLoader:
    """For a file that is open in an editor. One that was never saved has no folder to import from."""
    return WatchingLoader() if file else ShippedLoader()


def is_open(error: CilogicError) -> bool:
    """Whether it only says that the work is unfinished."""
    return error.code in UNFINISHED


def checked(text: str, auto: bool = True, loader: FileLoader | None = None, file: str | None = None) -> Script:
    return held_to_exercise(check_script(_read(text, loader, file), auto=auto))


def quick_review(text: str, loader: FileLoader | None = None, file: str | None = None) -> Review:
    """No prover runs: a line `by auto` is left pending, so that the others are marked at once."""
    return _review(checked(text, False, loader, file), text, None)


def full_review(text: str, hints: bool = False, loader: FileLoader | None = None, file: str | None = None) -> Review:
    """With advice for each bad line, and with `hints` for each gap too."""
    script = checked(text, True, loader, file)
    return _review(script, text, advise(script, hints=hints))


def completions(
    text: str, line: int, column: int, loader: FileLoader | None = None, file: str | None = None
) -> Completions:
    """What may stand there and starts with what has been typed. A name that is already whole comes first."""
    return _cursor(text, line, column, loader, file).completions()


def hover(text: str, line: int, column: int, loader: FileLoader | None = None, file: str | None = None) -> Hover | None:
    """What the rule, lemma, citation or variable there stands for."""
    return _cursor(text, line, column, loader, file).hover()


def renumber(text: str, loader: FileLoader | None = None, file: str | None = None) -> str:
    """The text with each proof's lines numbered from 1. It has as many lines as before."""
    return renumbered_text(_read(text, loader, file), tidy(text))


def _read(text: str, loader: FileLoader | None, file: str | None) -> Script:
    return (loader or ShippedLoader()).read_text(text, file)


def _cursor(text: str, line: int, column: int, loader: FileLoader | None, file: str | None) -> Cursor:
    text = without_other_proofs(tidy(text), line)
    return Cursor(_read(text, loader, file), text, line, column)


def _review(script: Script, text: str, advice: Mapping[CilogicError, Advice] | None) -> Review:
    result = Checked([script])
    # The errors with these codes may go away once the prover has run.
    pending = _PENDING if any(error.code == "auto-skipped" for error in result.errors) else ()
    errors = [error for error in result.errors if error.code not in pending]
    lines = [line for theorem in script.theorems for line in theorem.lines or ()]
    marks: dict[int, Standing] = {}
    for line in lines:
        status = "pending" if line.error and line.error.code in pending else line.status
        marks[line.source.line] = {**extent(line.source), "status": status}
    for theorem in filter(_is_done, script.theorems):
        marks[theorem.source.line] = {**extent(theorem.source), "status": "proved"}

    line_of = {line.error: line for line in lines if line.error}
    fixer = Fixer(script, tidy(text), advice or {})
    notes: list[Note] = []
    for error in sorted(errors, key=lambda error: error.code == "goal-mismatch"):
        bad = line_of.get(error)
        number = (error.place.line or 1) if error.place.file == script.file else 1  # or it is in an imported file
        where = extent(bad.source if bad else Source("", None, number))
        if not (is_open(error) and where["first"] in marks):
            marks[where["first"]] = {**where, "status": "gap" if is_open(error) else "rejected"}
        if len(notes) < _MOST_NOTES:
            note = cast(Note, {**error_json(error), **where, "length": error.place.length, "open": is_open(error)})
            if advice and (found := advice.get(error)):
                note["feedback"], note["model"] = found.to_json(), found.model_lines()
            if fix := fixer.fix(error):
                note["fix"], note["last"] = fix, (where if bad else fix)["last"]  # such as where a proof will go
            notes.append(note)

    statements = {theorem: _statement(theorem, script) for theorem in script.theorems[:_MOST_NAMES]}
    # Whether a network's parameters can have values at all takes a search, and so waits for the full review.
    is_waiting = advice is None and bool(script.network and script.network.parameters)
    return {
        "verdict": result.verdict,
        "complete": advice is not None or not (result.errors or is_waiting),
        "unfinished": bool(errors) and all(map(is_open, errors)),
        "marks": list(marks.values()),
        "notes": notes,
        "problems": sum(error.code not in UNFINISHED for error in errors),
        "notices": list(result.notices if is_waiting else result.notes),
        "theorems": [_summary(theorem, stated, pending) for theorem, stated in statements.items()],
    }


def _is_done(theorem: Theorem) -> bool:
    return bool(theorem.proof or theorem.confirmed)


def _summary(theorem: Theorem, statement: str, pending: tuple[str, ...]) -> Json:
    is_wrong = any(error.code not in UNFINISHED + pending for error in theorem.all_errors())
    status = "proved" if _is_done(theorem) else "rejected" if is_wrong else "gap"
    return {"name": theorem.name, "line": theorem.source.line, "status": status, "statement": statement}


def _statement(theorem: Theorem, script: Script) -> str:
    """What the kernel has checked, with all that it rests on, or else what is still to be shown."""
    if claim := theorem_claim(theorem, script):
        return "\n".join(abridged(line, _LONGEST_FORMULA) for line in claim.lines(spelt_out=True))
    return "" if theorem.goal is None else abridged(show(theorem.goal), _LONGEST_FORMULA)
