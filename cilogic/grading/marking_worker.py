"""Marking submissions in a worker, so that the limits hold whatever a student has written.

Only `mark_batch` runs in the caller's executor. It never reads a student's text, so no submission can stall or kill
a thread, a pool or a cluster.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from fractions import Fraction
from functools import lru_cache, partial
from math import inf
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from cilogic.errors import CilogicError, LimitError
from cilogic.files import decode
from cilogic.grading.answers import read_submission
from cilogic.grading.bundle import Bundle
from cilogic.grading.exercise import Exercise, load_exercise
from cilogic.grading.handout import variant_label
from cilogic.grading.marker import Marker
from cilogic.grading.reports import Mark, Reason, Report
from cilogic.script.checker import check_script
from cilogic.script.document import Range
from cilogic.script.loading import FileLoader, ShippedLoader
from cilogic.wording import speaking
from cilogic.workers import Handler, Limits, Worker, never

MAX_REMARKS = 10
ADVICE_SECONDS = 8.0  # for one submission
_SLOWEST = 100  # a worker that takes this many times its limit by the clock has hung, and ends itself
_TELL_INSTRUCTOR = "show this to your instructor"


class Order(NamedTuple):
    file: str
    data: bytes
    points: dict[str, Fraction]  # of the questions to mark
    advise: bool
    choices: Mapping[str, str]  # the student's variant
    values: Mapping[str, Range]  # of its `find` questions


def mark_batch(
    bundle: Bundle, orders: Sequence[Order], limits: Limits, cancelled: Callable[[], bool] = never
) -> list[Report]:
    reports: list[Report] = []
    with _worker(bundle, limits) as worker:
        for order in orders:
            is_used = worker.pid is not None
            report = _mark(worker, order, limits, cancelled)
            if is_used and report.lost_to("out-of-memory"):  # what earlier students left must not cost a mark
                worker.stop()
                report = _mark(worker, order, limits, cancelled)
            reports.append(report)
    return reports


def resting_mebibytes(bundle: Bundle, limits: Limits) -> int:
    """The memory that a worker needs for the exercise itself."""
    with _worker(bundle, limits) as worker:
        worker.send(Order("", b"", {}, False, {}, bundle.values), limits.seconds, never)
        return worker.baseline


@contextmanager
def _worker(bundle: Bundle, limits: Limits) -> Iterator[Worker[Order, Report]]:
    with TemporaryDirectory(prefix="cilogic-", ignore_cleanup_errors=True) as folder:
        worker = Worker("grading", partial(_prepare, bundle.unpack(Path(folder)), bundle.values), limits.mebibytes)
        try:
            yield worker
        finally:
            worker.stop()


class _Meter:
    """Counts a worker's processor time, which unlike the time by the clock is the same on a busy machine."""

    def __init__(self, worker: Worker[Order, Report], seconds: float, cancelled: Callable[[], bool]) -> None:
        self.worker, self.left, self.cancelled = worker, seconds, cancelled
        self._read_at = worker.cpu_seconds()

    def receive(self, share: float = 1) -> Report:
        """The next reply, if it takes no more than this share of the time that is left."""
        kept = self.left * (1 - share)

        def is_stopped() -> bool:
            if self._read() <= kept:
                raise LimitError("timeout", "the work ran out of time")
            return self.cancelled()

        reply = self.worker.receive(inf, is_stopped)
        self._read()
        return reply

    def _read(self) -> float:
        before, self._read_at = self._read_at, max(self._read_at, self.worker.cpu_seconds())
        self.left -= self._read_at - before
        return self.left


def _mark(worker: Worker[Order, Report], order: Order, limits: Limits, cancelled: Callable[[], bool]) -> Report:
    """A question that is stopped loses its points, and a new process goes on with the others."""
    report, seconds = Report(order.file), limits.seconds
    while unmarked := report.unmarked(order.points):
        worker.send(order._replace(points=unmarked), seconds * _SLOWEST, cancelled)
        meter = _Meter(worker, seconds, cancelled)
        at_stake = unmarked  # until the file has been read
        try:
            report.add(meter.receive())
            for name in report.unmarked(order.points):
                at_stake = {name: unmarked[name]}
                # A question may take half of the time left, so that one which is stuck does not cost the others.
                report.add(meter.receive(1 if len(report.marks) == len(order.points) - 1 else 0.5))
            at_stake = {}  # only the advice is still to come
            report.add(meter.receive())
        except CilogicError as error:
            if error.code == "cancelled":
                raise
            if (seconds := meter.left) <= 0:
                at_stake = report.unmarked(order.points)
            report.add(Report.refused(order.file, at_stake, _why_stopped(error, limits)))
    return report


def _why_stopped(error: CilogicError, limits: Limits) -> Reason:
    if error.code == "timeout":
        message = f"checking it was stopped, to keep within the {limits.seconds:g} s of work that a submission has"
        return Reason("timeout", message, hint="split the hardest line into smaller steps")
    if error.code == "out-of-memory":
        return Reason("out-of-memory", f"checking it needed more than {limits.mebibytes:,} MiB")
    return Reason("crash", "the checker stopped abruptly here", hint=_TELL_INSTRUCTOR)


def _prepare(path: Path, values: Mapping[str, Range]) -> Handler[Order, Report]:
    # What the first use of the decoder and of Z3 takes must not count against the first student.
    check_script(ShippedLoader().read_text(decode(b"theorem t\nshow P(A) < 2\nproof\n1. P(A) < 2 by Ineq\nqed")))
    loader = FileLoader()
    sheet = load_exercise(path, values, loader=loader)

    @lru_cache(maxsize=1)
    def variant(choices: tuple[tuple[str, str], ...], values: tuple[tuple[str, Range], ...]) -> Exercise:
        return load_exercise(path, dict(values), dict(choices), loader) if choices else sheet

    def handle(order: Order) -> Iterator[Report]:
        with speaking("command"):
            yield from _replies(variant(tuple(order.choices.items()), tuple(order.values.items())), order)

    return handle


def _replies(exercise: Exercise, order: Order) -> Iterator[Report]:
    """The report in parts, so that killing the worker loses only one: the remarks, each mark, and the advice."""
    file, lost = order.file, []
    try:
        submission = read_submission(text := decode(order.data, file), file, exercise)
    except Exception as error:
        yield from (Report.refused(file, order.points, _why_failed(error)), Report(file))
        return
    remarks = tuple(map(Reason.of, submission.script.errors[:MAX_REMARKS]))
    yield Report(file, remarks=remarks, variant=variant_label(text))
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
