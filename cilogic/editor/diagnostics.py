"""A review, as what an editor underlines."""

from __future__ import annotations

from lsprotocol.types import Diagnostic, DiagnosticSeverity, Range

from cilogic.api.editor import Note, Review
from cilogic.editor.places import Text
from cilogic.errors import CilogicError


def diagnostics(review: Review, text: Text, file: str | None) -> list[Diagnostic]:
    found = [diagnostic(note, text, file) for note in review["notes"]]
    for mark in review["marks"]:
        if mark["status"] in _NOT_CHECKED:
            message = _NOT_CHECKED[mark["status"]]
            found.append(_remark(_whole(text, mark["first"]), message, DiagnosticSeverity.Hint, mark["status"]))
    return found + [_remark(_whole(text, 1), each, DiagnosticSeverity.Warning, "notice") for each in review["notices"]]


_NOT_CHECKED = {
    "pending": "this line waits for the prover",
    "unchecked": "this line is not checked, because of an error above it",
}


def diagnostic(note: Note, text: Text, file: str | None) -> Diagnostic:
    line, column, message = note["line"], note["column"], note["message"]
    if note["file"] != file:
        where, message = _whole(text, note["first"]), f"{note['file']}{f':{line}' if line else ''}: {message}"
    elif line and column:
        where = text.range(line, column, column + max(note["length"], 1))
    else:
        where = _whole(text, note["first"])
    advice = note.get("feedback")
    more = [advice["text"], *advice["insert"], *note.get("model", ())] if advice else []
    severity = DiagnosticSeverity.Information if note["open"] else DiagnosticSeverity.Error
    return _remark(where, "\n".join(filter(None, [message, note["hint"], *more])), severity, note["code"])


def failure(error: CilogicError, text: Text) -> Diagnostic:
    """So that a file which could not be checked never looks like one with nothing wrong."""
    message = f"this file was not checked to its end: {error.message}"
    return _remark(_whole(text, 1), message, DiagnosticSeverity.Warning, error.code)


def _whole(text: Text, line: int) -> Range:
    row = text.row(line)
    return text.range(line, len(row) - len(row.lstrip()) + 1, None)


def _remark(where: Range, message: str, severity: DiagnosticSeverity, code: str) -> Diagnostic:
    return Diagnostic(where, message, severity, code, source="cilogic")
