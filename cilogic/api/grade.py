"""Grading submissions against an exercise."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from fractions import Fraction
from math import ceil
from os import PathLike
from pathlib import Path
from threading import Event
from typing import TypeAlias

from cilogic.api.result import Result
from cilogic.errors import CilogicError, InputError
from cilogic.files import write_text
from cilogic.grading import outputs
from cilogic.grading.batches import mark_batch
from cilogic.grading.bundle import bundle
from cilogic.grading.exercise import Exercise, load_exercise
from cilogic.grading.flaws import flaws
from cilogic.grading.marks import Reason, Report
from cilogic.grading.submitted_files import find_submissions, read_submitted
from cilogic.render.document import Block, Json
from cilogic.script.loading import find_script
from cilogic.workers import Limits

DEFAULT_SECONDS = 30.0
DEFAULT_MEBIBYTES = 512
_SMALLEST_BATCH, _LARGEST_BATCH = 4, 150  # each batch starts a process
_LARGEST_UPLOAD = 5  # files; advice takes a search, so it is for one student at a time

File: TypeAlias = str | PathLike[str]


class Graded(Result):
    verdict = "graded"

    def __init__(self, exercise: Exercise, submissions: list[Report], notices: Iterable[str] = ()) -> None:
        self.submissions, self.notices = submissions, tuple(notices)
        self._exercise = exercise

    def write_csv(self, path: File) -> None:
        self._write(path, outputs.csv_text(self.submissions))

    def write_gradescope(self, path: File) -> None:
        """Write results.json, taking the submissions as the files that one student uploaded."""
        self._write(path, json.dumps(outputs.gradescope_json(self._upload()), indent=2) + "\n")

    def _upload(self) -> Report:
        answering = [report for report in self.submissions if any(mark.attempted for mark in report.marks)]
        name = Path(self._exercise.script.file or "").name
        named = [report for report in answering if Path(report.file).name == name]
        for candidates in (self.submissions, answering, named):
            if len(candidates) == 1:
                return candidates[0]
        if self.submissions and not answering:
            return self.submissions[0]
        # The best of several is not taken, or a student could upload a file for every guess.
        problem = f"{len(answering)} files have answers" if answering else "no `.cil` file was found"
        self.notices += (f"the Gradescope results are for one student, but {problem}; they give 0",)
        reason = Reason("one-file", problem, hint=f"upload one file, `{name}`, with all your answers")
        return Report.refused("the upload", self._exercise.points, reason)

    def _write(self, path: File, text: str) -> None:
        inputs = [*self._exercise.script.inputs, *(Path(report.file) for report in self.submissions)]
        write_text(Path(path), text, inputs)

    def _fields(self) -> Json:
        return {"submissions": list(map(outputs.report_json, self.submissions))}

    def _answer(self) -> list[Block]:
        return [outputs.table(self.submissions)] if self.submissions else []


def grade(
    exercise: File,
    *submissions: File | Iterable[File],
    csv: File | None = None,
    gradescope: File | None = None,
    executor: Executor | None = None,
    jobs: int | None = None,
    timeout: float = DEFAULT_SECONDS,
    memory: int = DEFAULT_MEBIBYTES,
) -> Graded:
    """Grade files, and the `.cil` files in folders. A mistake in the exercise is raised; one in a submission never is.

    Each submission has `timeout` seconds and `memory` MiB. The work is split for `jobs` processes, and run through
    `executor` if one is given, whose machines need cilogic but none of the files.
    """
    limits = Limits(timeout, memory).checked()
    if jobs is not None and jobs < 1:
        raise InputError("usage", "the number of jobs is at least 1")
    if csv and gradescope and os.path.realpath(csv) == os.path.realpath(gradescope):
        raise InputError("usage", "the CSV and the Gradescope results cannot go to one file")
    loaded = load_exercise(find_script(exercise))
    sources = [Path(one) for each in submissions for one in ([each] if isinstance(each, str | PathLike) else each)]
    paths, skipped = find_submissions(sources, loaded.script.inputs)
    if not any(map(os.path.lexists, paths)) and not (gradescope and sources and not paths):
        where = f"in {', '.join(map(str, sources[:3]))}" if sources else "among the arguments"
        raise InputError("no-submissions", f"there is no submission {where}", hint="give `.cil` files or their folder")
    advise = len(paths) <= (_LARGEST_UPLOAD if gradescope else 1)
    marked, notices = _mark_all(loaded, paths, limits, advise, executor, jobs or os.cpu_count() or 1)
    notices += [
        f"{report.file} lost points because its checking was stopped, so its answer may be right"
        for report in marked
        if report.lost_to("timeout", "solver-unknown", "out-of-memory", "crash", "internal")
    ]
    written = {os.path.abspath(path) for path in (csv, gradescope) if path}
    notices += [
        f"{path} was not graded: it is no `.cil` file" for path in skipped if os.path.abspath(path) not in written
    ]
    result = Graded(loaded, marked, [*(loaded.script.network.notices if loaded.script.network else ()), *notices])
    if csv and marked:
        result.write_csv(csv)
    if gradescope:
        result.write_gradescope(gradescope)
    return result


def autograder(
    exercise: File, target: File, *, timeout: float = DEFAULT_SECONDS, memory: int = DEFAULT_MEBIBYTES
) -> Graded:
    """Write a Gradescope autograder, as a folder or a `.zip`. An exercise that is found to be impossible is refused."""
    from cilogic.grading.autograder import write_autograder

    limits, loaded = Limits(timeout, memory).checked(), load_exercise(find_script(exercise))
    for flaw in flaws(loaded):
        raise flaw
    write_autograder(bundle(loaded), Path(target), limits)
    worth = outputs.points_text(sum(loaded.points.values(), Fraction(0)))
    return Graded(loaded, [], [f"wrote {target}; set the assignment's autograder points to {worth}"])


def _flaws(exercise: Exercise) -> list[str]:
    try:
        return list(map(str, flaws(exercise)))
    except Exception as error:  # no mark depends on the provers, so a fault in one must not lose them all
        return [f"the search for impossible questions failed: {error}"]


def _mark_all(
    exercise: Exercise, paths: Sequence[Path], limits: Limits, advise: bool, executor: Executor | None, jobs: int
) -> tuple[list[Report], list[str]]:
    marked: dict[str, Report] = {}
    files: list[tuple[str, bytes]] = []
    for path in paths:
        try:
            files.append((str(path), read_submitted(path)))
        except CilogicError as error:
            marked[str(path)] = Report.refused(str(path), exercise.points, Reason.of(error))
    count = max(min(jobs, ceil(len(files) / _SMALLEST_BATCH)), ceil(len(files) / _LARGEST_BATCH))
    packed, stop = bundle(exercise), Event()
    pool = executor or ThreadPoolExecutor(jobs)
    # An Event cannot be sent to another process, so only our own threads are told of a Ctrl-C.
    futures = [
        pool.submit(mark_batch, packed, files[start::count], limits, advise, bool if executor else stop.is_set)
        for start in range(count)
    ]
    try:
        notices = [] if advise else _flaws(exercise)  # a whole class is worth a look at the exercise itself
        marked |= {report.file: report for future in futures for report in future.result()}
    finally:
        stop.set()
        for future in futures:
            future.cancel()
        if executor is None:
            pool.shutdown()
    return [marked[str(path)] for path in paths], notices
