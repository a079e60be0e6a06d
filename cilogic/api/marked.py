"""A student's script, checked as the grader will check it. It runs in this process, so a browser can do it too."""

from __future__ import annotations

from functools import lru_cache
from os import PathLike
from pathlib import Path

from cilogic.api.checked import Checked
from cilogic.files import read_bytes, tidy
from cilogic.grading import report_formats
from cilogic.grading.answers import read_submission
from cilogic.grading.exercise import Exercise, exercise_of, load_exercise
from cilogic.grading.marker import Marker
from cilogic.grading.reports import Reason, Report
from cilogic.grading.variants import Variants
from cilogic.render.document import Block, Json
from cilogic.script.loading import FileLoader, ShippedLoader, find_script


class Marked(Checked):
    """`valid` exactly when the grader gives full marks. `scripts[0]` has the sheet's questions with these answers."""

    def __init__(self, text: str, exercise: Exercise, file: str | None = None) -> None:
        submission = read_submission(tidy(text), file, exercise)
        marker = Marker(exercise, submission)
        remarks = tuple(map(Reason.of, submission.script.errors))
        self.report = Report(file or "", [marker.mark(name) for name in exercise.questions], remarks)
        super().__init__([marker.checked_script()])
        if self.report.score == self.report.max_score:
            self.verdict = "valid"
        elif self.verdict != "unknown":
            self.verdict = "invalid"
        self.notices += tuple(f"outside the theorems, at no cost: {remark}" for remark in remarks)

    def _fields(self) -> Json:
        marks = report_formats.report_json(self.report)
        return super()._fields() | {name: marks[name] for name in ("score", "max_score", "questions")}

    def _answer(self) -> list[Block]:
        *findings, last = super()._answer()
        return [*findings, report_formats.marks_text(self.report), last]


def marked(text: str, sheet: Path | str, loader: FileLoader | None = None, file: str | None = None) -> Marked:
    """`sheet` is a path, or the sheet's text. A mistake in the sheet is raised. It is read once for many calls."""
    content = read_bytes(sheet) if isinstance(sheet, Path) else b""
    return Marked(text, _exercise(sheet, content, loader), file)


@lru_cache(maxsize=4)
def _exercise(sheet: Path | str, content: bytes, loader: FileLoader | None) -> Exercise:
    """The `content` is only a key, so that a sheet which has been edited is read again."""
    loader = loader or ShippedLoader()
    return exercise_of(loader.read_file(sheet) if isinstance(sheet, Path) else loader.read_text(sheet))


def sheet_for(sheet: str | PathLike[str], student: str | None) -> Exercise:
    """The sheet, or this student's variant of it."""
    return Variants(load_exercise(find_script(sheet))).of(student)
