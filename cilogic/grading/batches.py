"""Marking submissions in a worker, so that the limits hold whatever a student has written.

Only `mark_batch` runs in the caller's executor. It never reads a student's text, so no submission can stall or kill
a thread, a pool or a cluster.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic
from typing import NamedTuple

from cilogic.errors import CilogicError
from cilogic.files import decode
from cilogic.grading.bundle import Bundle
from cilogic.grading.exercise import Exercise, load_exercise
from cilogic.grading.marking import Marker
from cilogic.grading.marks import Mark, Reason, Report
from cilogic.grading.submission import read_submission
from cilogic.script.checker import check_script
from cilogic.script.document import Range
from cilogic.script.loading import ShippedLoader
from cilogic.workers import Handler, Limits, Worker

MAX_REMARKS = 10
ADVICE_SECONDS = 8.0  # for one submission
_TELL_INSTRUCTOR = "show this to your instructor"


class _Order(NamedTuple):
    file: str
    data: bytes
    points: dict[str, Fraction]  # of the questions to mark
    advise: bool


def mark_batch(
    bundle: Bundle,
    files: Sequence[tuple[str, bytes]],
    limits: Limits,
    advise: bool,
    cancelled: Callable[[], bool] = bool,
) -> list[Report]:
    reports: list[Report] = []
    with TemporaryDirectory(prefix="cilogic-", ignore_cleanup_errors=True) as folder:
        worker = Worker("grading", partial(_prepare, bundle.unpack(Path(folder)), bundle.values), limits.mebibytes)
        try:
            for file, data in files:
                order, is_used = _Order(file, data, bundle.points, advise), worker.pid is not None
                report = _mark(worker, order, limits, cancelled)
                if is_used and report.lost_to("out-of-memory"):  # what earlier students left must not cost a mark
                    worker.stop()
                    report = _mark(worker, order, limits, cancelled)
                reports.append(report)
        finally:
            worker.stop()
    return reports


def _mark(worker: Worker[_Order, Report], order: _Order, limits: Limits, cancelled: Callable[[], bool]) -> Report:
    """A question that is stopped loses its points, and a new process goes on with the others."""
    report, seconds = Report(order.file), limits.seconds
    while unmarked := report.unmarked(order.points):
        end = worker.send(order._replace(points=unmarked), seconds, cancelled)
        at_stake = unmarked  # until the file has been read
        try:
            report.add(worker.receive(end, cancelled))
            for name in report.unmarked(order.points):
                at_stake = {name: unmarked[name]}
                # A question may take half of the time left, so that one which is stuck does not cost the others.
                is_last = len(report.marks) == len(order.points) - 1
                report.add(worker.receive(end if is_last else (monotonic() + end) / 2, cancelled))
            at_stake = {}  # only the advice is still to come
            report.add(worker.receive(end, cancelled))
        except CilogicError as error:
            if error.code == "cancelled":
                raise
            if (seconds := end - monotonic()) <= 0:
                at_stake = report.unmarked(order.points)
            report.add(Report.refused(order.file, at_stake, _why_stopped(error, limits)))
    return report


def _why_stopped(error: CilogicError, limits: Limits) -> Reason:
    if error.code == "timeout":
        message = f"checking it was stopped, to keep within the {limits.seconds:g} s that a submission has"
        return Reason("timeout", message, hint="split the hardest line into smaller steps")
    if error.code == "out-of-memory":
        return Reason("out-of-memory", f"checking it needed more than {limits.mebibytes:,} MiB")
    return Reason("crash", "the checker stopped abruptly here", hint=_TELL_INSTRUCTOR)


def _prepare(path: Path, values: Mapping[str, Range]) -> Handler[_Order, Report]:
    # What the first use of the decoder and of Z3 takes must not count against the first student.
    check_script(ShippedLoader().read_text(decode(b"theorem t\nshow P(A) < 2\nproof\n1. P(A) < 2 by Ineq\nqed")))
    return partial(_replies, load_exercise(path, values))


def _replies(exercise: Exercise, order: _Order) -> Iterator[Report]:
    """The report in parts, so that killing the worker loses only one: the remarks, each mark, and the advice."""
    file, lost = order.file, []
    try:
        submission = read_submission(decode(order.data, file), file, exercise)
    except Exception as error:
        yield from (Report.refused(file, order.points, _why_failed(error)), Report(file))
        return
    yield Report(file, remarks=tuple(map(Reason.of, submission.script.errors[:MAX_REMARKS])))
    marker = Marker(exercise, submission, is_limited=True)
    for name, points in order.points.items():
        try:
            mark = marker.mark(name)
            if order.advise and mark.reasons and mark.attempted:
                lost.append(mark)
        except Exception as error:
            mark = Mark(name, points, (_why_failed(error),))
        yield Report(file, [mark])
    yield Report(file, list(marker.advised(ADVICE_SECONDS)) if lost else [])


def _why_failed(error: Exception) -> Reason:
    if isinstance(error, CilogicError):
        return Reason.of(error)
    if isinstance(error, MemoryError):
        return Reason("out-of-memory", "checking it ran out of memory")
    return Reason("internal", f"cilogic failed here with {type(error).__name__}", hint=_TELL_INSTRUCTOR)
