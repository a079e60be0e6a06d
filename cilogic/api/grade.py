"""Grading submissions against an exercise."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from concurrent.futures import Executor
from fractions import Fraction
from os import PathLike
from pathlib import Path
from typing import TypeAlias

from cilogic.api.result import Result
from cilogic.errors import InputError, Place
from cilogic.files import write_text
from cilogic.grading import report_formats
from cilogic.grading.bundle import bundle
from cilogic.grading.exercise import Exercise, load_exercise
from cilogic.grading.grader import Grader, class_notices, report_with_answers, require_right_variants
from cilogic.grading.lms.downloads import find_submitted
from cilogic.grading.lms.gradebook import gradebook
from cilogic.grading.lms.owners import Upload, uploader, uploads_of
from cilogic.grading.lms.roster import Roster, read_roster
from cilogic.grading.output_folder import built_aside, fill, require_new
from cilogic.grading.reports import Reason, Report
from cilogic.grading.solvability import require_solvable, unanswerable
from cilogic.grading.summary import summarise, summary_text
from cilogic.grading.variants import Variants
from cilogic.render.document import Block, Json
from cilogic.script.loading import find_script
from cilogic.wording import option
from cilogic.workers import Limits

DEFAULT_SECONDS = 30.0
DEFAULT_MEBIBYTES = 512
_NOT_ENROLLED = Reason("not-enrolled", "your email address is not in the roster", hint="show this to your instructor")

File: TypeAlias = str | PathLike[str]


class Graded(Result):
    verdict = "graded"

    def __init__(
        self,
        exercise: Exercise,
        submissions: list[Report],
        notices: Iterable[str] = (),
        uploads: Iterable[Upload] = (),
        roster: Roster | None = None,
    ) -> None:
        self.submissions, self.notices = submissions, tuple(notices)
        self.summary = summarise(submissions)
        self._exercise, self._uploads, self._roster = exercise, list(uploads), roster

    def inputs(self) -> list[Path]:
        files = [file.on_disk for upload in self._uploads for file in upload.files]
        return [*self._exercise.script.inputs, *dict.fromkeys(files), *([self._roster.path] if self._roster else [])]

    def write_csv(self, path: File) -> None:
        """If the roster came from Moodle or Canvas, this is the file to import there."""
        assignment, by_student = Path(self._exercise.script.file or "").stem, any(each.number for each in self._uploads)
        write_text(Path(path), gradebook(self.submissions, self._roster, assignment, by_student), self.inputs())

    def write_feedback(self, folder: File) -> None:
        """Write `<student>.txt` into a new folder, for each student who handed something in."""
        with built_aside(Path(folder)) as built:
            fill(built, report_formats.feedback_files(self.submissions))

    def write_gradescope(self, path: File) -> None:
        """Write results.json, taking the submissions as the files that one student uploaded."""
        report = report_with_answers(self.submissions, "", self._exercise, "the upload")
        if report not in self.submissions:
            problem = report.marks[0].reasons[0].message
            self.notices += (f"the Gradescope results are for one student, but {problem}; they give 0",)
        write_text(Path(path), json.dumps(report_formats.gradescope_json(report), indent=2) + "\n", self.inputs())

    def _fields(self) -> Json:
        submissions = list(map(report_formats.report_json, self.submissions))
        return {"submissions": submissions, "summary": [question.to_json() for question in self.summary]}

    def _answer(self) -> list[Block]:
        if not self.submissions:
            return []
        by_student = any(upload.number or upload.enrolled for upload in self._uploads)
        table = report_formats.table(self.submissions, by_student)
        return [table if len(self.submissions) == 1 else f"{table}\n\n{summary_text(self.summary)}"]


def grade(
    exercise: File,
    *submissions: File | Iterable[File],
    roster: File | None = None,
    student: str | None = None,
    csv: File | None = None,
    feedback: File | None = None,
    gradescope: File | None = None,
    metadata: File | None = None,
    executor: Executor | None = None,
    jobs: int | None = None,
    timeout: float = DEFAULT_SECONDS,
    memory: int = DEFAULT_MEBIBYTES,
) -> Graded:
    """Grade files, folders and zip archives. A mistake in the exercise is raised; one in a submission never is.

    The `roster` says who the students are. All the files are one student's if a `student`'s id or Gradescope's
    `metadata` is given. Each file has `timeout` seconds of processor time and `memory` MiB. The work is split for
    `jobs` processes, and run through `executor` if one is given, whose machines need cilogic but none of the files.
    """
    limits = Limits(timeout, memory).checked()
    if jobs is not None and jobs < 1:
        raise InputError("usage", "the number of jobs is at least 1")
    targets = [os.path.realpath(path) for path in (csv, gradescope, feedback) if path]
    if len(set(targets)) < len(targets):
        raise InputError("usage", "two outputs cannot go to one file")
    if feedback:
        require_new(Path(feedback))
    loaded = load_exercise(find_script(exercise))
    enrolled = None if roster is None else read_roster(Path(roster))
    sources = [Path(one) for each in submissions for one in ([each] if isinstance(each, str | PathLike) else each)]
    files = find_submitted(sources, [*loaded.script.inputs, *([enrolled.path] if enrolled else [])])
    is_there = any(file.content is not None and os.path.lexists(file.on_disk) for file in files)
    if not is_there and not (gradescope and sources and all(map(os.path.lexists, sources))):
        where = f"in {', '.join(map(str, sources[:3]))}" if sources else "among the arguments"
        hint = "give `.cil` files, their folder or a zip archive"
        raise InputError("no-submissions", f"there is no submission {where}", hint=hint)
    if metadata is not None:
        if enrolled is None:
            raise InputError("usage", f"the metadata's student is looked up in {option('roster', 'CLASS.csv')}")
        if (student := uploader(Path(metadata), enrolled)) is None:
            files = [file._replace(content=_NOT_ENROLLED) for file in files[:1]]
    if gradescope or student or metadata:
        enrolled, uploads = None, [Upload(student or "the upload", files, variant=student)]
    else:
        uploads = uploads_of(files, enrolled)
    grader = Grader(loaded, limits, executor, jobs or os.cpu_count() or 1)
    reports, notices = grader.mark(uploads, advise=bool(feedback) or len(uploads) == 1, inspect=not gradescope)
    if not gradescope:
        require_right_variants(uploads, reports)
    notices += class_notices(uploads, reports, enrolled is not None)
    owned = {file.name for upload in uploads if upload.number or upload.enrolled for file in upload.files}
    skipped = [file for file in files if file.content is None and file.name not in owned]
    notices += [
        f"{file.name} was not graded: it is no `.cil` file"
        for file in skipped
        if os.path.realpath(file.on_disk) not in targets
    ]
    result = Graded(loaded, reports, [*dict.fromkeys(loaded.script.notices), *notices], uploads, enrolled)
    _write(result, csv, feedback, gradescope)
    return result


def _write(result: Graded, csv: File | None, feedback: File | None, gradescope: File | None) -> None:
    if gradescope:
        result.write_gradescope(gradescope)
    # The CSV may be meant for the feedback's folder. If not it goes first, so that its failure leaves no folder.
    is_inside = csv and feedback and Path(csv).resolve().is_relative_to(Path(feedback).resolve())
    if csv and not is_inside:
        result.write_csv(csv)
    if feedback:
        result.write_feedback(feedback)
    if csv and is_inside:
        result.write_csv(csv)


def autograder(
    exercise: File,
    target: File,
    *,
    roster: File | None = None,
    timeout: float = DEFAULT_SECONDS,
    memory: int = DEFAULT_MEBIBYTES,
) -> Graded:
    """Write a Gradescope autograder, as a folder or a `.zip`. An exercise that is found to be impossible is refused."""
    from cilogic.grading.lms.autograder import settings_to_raise, write_autograder

    limits, loaded = Limits(timeout, memory).checked(), load_exercise(find_script(exercise))
    enrolled = read_roster(Path(roster)) if roster and loaded.script.varied else None
    if enrolled:
        if missing := [each.id for each in enrolled.students if not any("@" in alias for alias in each.aliases)]:
            message = f"Gradescope knows a student by email address, and the roster has none for `{missing[0]}`"
            raise InputError("roster-format", message, Place(str(enrolled.path)), "add a column `email`")
        require_solvable(Variants(loaded), [student.id for student in enrolled.students])
    elif loaded.script.varied:
        raise InputError("usage", f"the sheet has a variant for each student: give {option('roster', 'CLASS.csv')}")
    for error in unanswerable(loaded):
        raise error
    packed = bundle(loaded)
    write_autograder(packed, Path(target), limits, enrolled)
    worth = report_formats.points_text(sum(loaded.points.values(), Fraction(0)))
    wrote = f"wrote {target}; set the assignment's autograder points to {worth}"
    return Graded(loaded, [], [wrote, *settings_to_raise(packed, limits)])
