"""Marking a class: one report for each student, from the files that they handed in and their variant of the sheet."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass, replace
from math import ceil
from pathlib import PurePath
from threading import Event

from cilogic.errors import InputError
from cilogic.grading.bundle import bundle
from cilogic.grading.exercise import Exercise
from cilogic.grading.lms.downloads import Submitted
from cilogic.grading.lms.owners import Upload
from cilogic.grading.lms.roster import id_key
from cilogic.grading.marking_worker import Order, mark_batch
from cilogic.grading.reports import Reason, Report
from cilogic.grading.solvability import unanswerable
from cilogic.grading.variants import Variants
from cilogic.render.phrases import counted
from cilogic.workers import Limits, never

MAX_FILES_OF_ONE_STUDENT = 8
_SMALLEST_BATCH, _LARGEST_BATCH = 4, 150  # each batch starts a process
_MOST_NAMED = 10  # students, in one notice


@dataclass(frozen=True, slots=True)
class Grader:
    exercise: Exercise
    limits: Limits
    executor: Executor | None
    jobs: int

    def mark(self, uploads: Sequence[Upload], advise: bool, inspect: bool) -> tuple[list[Report], list[str]]:
        """The reports, and if the exercise is to be inspected meanwhile, what is wrong with it."""
        variants = Variants(self.exercise)
        orders: list[Order] = []
        slots: list[list[Report | int]] = [[] for _ in uploads]  # for each file, its report or its order's number
        for upload, slot in zip(uploads, slots, strict=True):
            asked = variants.of(upload.variant)
            for file in _scripts(upload, self.exercise):
                if isinstance(file.content, bytes):
                    slot.append(len(orders))
                    orders.append(Order(file.name, file.content, asked.points, advise, asked.choices, asked.values))
                elif file.content:
                    slot.append(Report.refused(file.name, asked.points, file.content))
        marked, notices = self._run(orders, inspect)
        found = [[marked[each] if isinstance(each, int) else each for each in slot] for slot in slots]
        return [self._report(upload, reports) for upload, reports in zip(uploads, found, strict=True)], notices

    def _report(self, upload: Upload, reports: list[Report]) -> Report:
        if not upload.files:
            report = Report.refused("", self.exercise.points, Reason("not-submitted", "nothing was handed in"))
        else:
            report = report_with_answers(reports, upload.student, self.exercise, upload.files[0].name)
        return replace(report, student=upload.student)

    def _run(self, orders: Sequence[Order], inspect: bool) -> tuple[dict[int, Report], list[str]]:
        count = max(min(self.jobs, ceil(len(orders) / _SMALLEST_BATCH)), ceil(len(orders) / _LARGEST_BATCH))
        # A worker reads a variant once for all the students who have it.
        ranked = sorted(range(len(orders)), key=lambda number: tuple(orders[number].choices.values()))
        batches = [ranked[start::count] for start in range(count)]
        packed, stop = bundle(self.exercise), Event()
        pool = self.executor or ThreadPoolExecutor(self.jobs)
        # An Event cannot be sent to another process, so only our own threads are told of a Ctrl-C.
        cancelled = never if self.executor else stop.is_set
        futures = [
            pool.submit(mark_batch, packed, [orders[n] for n in each], self.limits, cancelled) for each in batches
        ]
        try:
            notices = _notices_about(self.exercise) if inspect else []
            done = zip(batches, (future.result() for future in futures), strict=True)
            return {number: report for each in done for number, report in zip(*each, strict=True)}, notices
        finally:
            stop.set()
            for future in futures:
                future.cancel()
            if self.executor is None:
                pool.shutdown()


def _scripts(upload: Upload, exercise: Exercise) -> list[Submitted]:
    """The files to mark. Two copies of one, as from two downloads, are one."""
    current = [file for file in upload.files if file.content is not None and not file.is_superseded]
    scripts = list({file.content: file for file in current}.values())
    if len(scripts) > MAX_FILES_OF_ONE_STUDENT:
        scripts = [file for file in scripts if _has_sheets_name(file.name, upload.student, exercise)]
    return scripts[:MAX_FILES_OF_ONE_STUDENT]


def _notices_about(exercise: Exercise) -> list[str]:
    try:
        return list(map(str, unanswerable(exercise)))
    except Exception as error:  # no mark depends on this search, so a fault in it must not lose them all
        return [f"the search for impossible questions failed: {error}"]


def _has_sheets_name(file: str, student: str, exercise: Exercise) -> bool:
    """Whether the file has the name under which the sheet was handed out, perhaps after an LMS's prefix."""
    names = (PurePath(exercise.script.file or "").name, f"{student}.cil")
    return any(f"_{PurePath(file).name}".endswith(f"_{name}") for name in names)


def report_with_answers(reports: Sequence[Report], student: str, exercise: Exercise, upload: str) -> Report:
    """Of a student's files, the one with the answers. If the best were taken, each guess could be a file."""
    answering = [report for report in reports if any(mark.attempted for mark in report.marks)]
    named = [report for report in answering if _has_sheets_name(report.file, student, exercise)]
    for candidates in (reports, answering, named):
        if len(candidates) == 1:
            return candidates[0]
    if reports and not answering:
        return reports[0]
    problem = (
        f"{len(answering)} files have answers"
        if answering
        else f"the upload has no `.cil` file, or more than {MAX_FILES_OF_ONE_STUDENT}"
    )
    hint = f"upload one file, `{PurePath(exercise.script.file or '').name}`, with all your answers"
    return Report.refused(upload, exercise.points, Reason("one-file", problem, hint=hint))


def require_right_variants(uploads: Sequence[Upload], reports: Sequence[Report]) -> None:
    """Marks against the wrong variants would look like a class that had done badly."""
    if not any(upload.variant for upload in uploads):
        for reason in (mark.reasons[0] for report in reports for mark in report.marks if mark.reasons):
            if reason.code == "unknown-variant":
                raise InputError(reason.code, reason.message, hint=reason.hint)
    ids = {id_key(upload.variant) for upload in uploads if upload.variant}
    labels = [id_key(report.variant) for report in reports if report.variant]
    if len(labels) > 1 and ids and ids.isdisjoint(labels):
        message = "the variants were made for other ids than this roster has"
        raise InputError("other-roster", message, hint="grade with the roster that the variants were made from")


def class_notices(uploads: Sequence[Upload], reports: Sequence[Report], has_roster: bool) -> Iterator[str]:
    """What the instructor should look at before the marks are final."""
    for upload, report in zip(uploads, reports, strict=True):
        if report.lost_to("timeout", "solver-unknown", "out-of-memory", "crash", "internal"):
            yield f"{report.file} lost points because its checking was stopped, so its answer may be right"
        if report.lost_to("one-file"):
            yield f"{report.student} has 0, since {report.marks[0].reasons[0].message}"
        for file in upload.files:
            if file.is_superseded and file.content is not None:
                yield f"{file.name} was not graded: its student uploaded a later one"
        if has_roster and not upload.enrolled:
            yield f"{report.file} could not be matched with one student of the roster"
        elif upload.variant and report.variant and id_key(report.variant) != id_key(upload.variant):
            yield f"{report.student} handed in the variant for {report.variant}, and was marked on their own"
    if absent := [upload.student for upload in uploads if not upload.files]:
        names = ", ".join(absent[:_MOST_NAMED]) + (", ..." if len(absent) > _MOST_NAMED else "")
        yield f"{counted(len(absent), 'student')} handed in nothing: {names}"
