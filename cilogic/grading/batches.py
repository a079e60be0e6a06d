"""Marking submissions in a child process that is watched from outside, so that its limits hold whatever it is doing.

Only `mark_batch` runs in the caller's executor. It never reads a student's text, so no submission can stall or kill
a thread, a pool or a cluster.
"""

from __future__ import annotations

import os
import pickle
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import TemporaryDirectory
from threading import Event, Thread
from time import monotonic
from typing import Any

from cilogic.errors import InputError, InternalError
from cilogic.grading.bundle import Bundle
from cilogic.grading.marks import Mark, Reason, Report
from cilogic.grading.worker import Job
from cilogic.workers import MemoryWatch

_POLL_SECONDS = 0.01
_START_SECONDS = 600.0


@dataclass(frozen=True, slots=True)
class Limits:
    seconds: float  # for one submission
    mebibytes: int  # beyond what the worker needs for the exercise itself


def mark_batch(
    bundle: Bundle, files: Sequence[tuple[str, bytes]], limits: Limits, advise: bool, stop: Event | None = None
) -> list[Report]:
    with TemporaryDirectory(prefix="cilogic-", ignore_cleanup_errors=True) as folder:
        worker = _Worker(bundle, Path(folder), limits, stop or Event())
        try:
            return [_mark(worker, file, data, advise) for file, data in files]
        finally:
            worker.kill()


def _mark(worker: _Worker, file: str, data: bytes, advise: bool) -> Report:
    points, left = worker.bundle.points, worker.limits.seconds
    report, names = Report(file), list(points)
    while names:
        if left <= 0:
            report.marks += Report.refused(file, {name: points[name] for name in names}, worker.too_slow()).marks
            break
        worker.send(Job(file, data, names, left, advise))
        end = monotonic() + left
        remarks = worker.receive(end)
        if isinstance(remarks, Reason):
            report.marks += Report.refused(file, {name: points[name] for name in names}, remarks).marks
            break
        report.remarks = remarks
        while names:
            name, names = names[0], names[1:]
            # A question may take half of the time left, so that one which is stuck does not cost the others.
            mark = worker.receive((monotonic() + end) / 2 if names else end)
            report.marks.append(Mark(name, points[name], (mark,)) if isinstance(mark, Reason) else mark)
            if isinstance(mark, Reason):
                break
        else:
            if isinstance(advice := worker.receive(end), dict):
                report.marks = [replace(mark, advice=advice.get(mark.name, ())) for mark in report.marks]
        left = end - monotonic()
    return report


class _Worker:
    """A child process, started again when it has had to be killed."""

    def __init__(self, bundle: Bundle, folder: Path, limits: Limits, stop: Event) -> None:
        self.bundle, self.folder, self.limits, self.stop = bundle, folder, limits, stop
        self.exercise = bundle.unpack(folder / "exercise")
        self.child: subprocess.Popen[bytes] | None = None
        self.watched: MemoryWatch | None = None
        self.replies: SimpleQueue[Any] = SimpleQueue()

    def too_slow(self) -> Reason:
        message = f"checking it was stopped, to keep within the {self.limits.seconds:g} s that a submission has"
        return Reason("timeout", message, hint="split the hardest line into smaller steps")

    def send(self, job: Job) -> None:
        if self.child is None or self.child.poll() is not None or (self.watched and self.watched.is_cluttered):
            self._start()
        self._write(job)

    def receive(self, end: float) -> Any:
        """The next reply, or the reason why none will come."""
        while True:
            if self.stop.is_set():
                raise KeyboardInterrupt
            try:
                reply = self.replies.get(timeout=_POLL_SECONDS)
                if reply is not None:
                    return reply
                reason = Reason("crash", "the checker stopped abruptly here", hint="show this to your instructor")
            except Empty:
                if self.watched and self.watched.is_exceeded:
                    reason = Reason("out-of-memory", f"checking it needed more than {self.limits.mebibytes:,} MiB")
                elif monotonic() > end:
                    reason = self.too_slow()
                else:
                    continue
            self.kill()
            return reason

    def kill(self) -> None:
        child, watched, self.child, self.watched = self.child, self.watched, None, None
        if watched:
            watched.kill()
        if child:
            child.kill()
            with suppress(OSError):
                child.stdin.close()  # type: ignore[union-attr]
            child.wait()

    def _start(self) -> None:
        self.kill()
        # -P and the empty folder keep a student's `z3.py`, in the folder where grading was run, from being imported.
        command = [sys.executable, "-P", "-c", "from cilogic.grading.worker import main; main()"]
        paths = [*filter(os.path.isabs, sys.path), str(Path(__file__).parents[2])]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(paths), "OPENBLAS_NUM_THREADS": "1"}
        log = self.folder / "log"
        with log.open("wb") as errors:
            pipe = subprocess.PIPE
            self.child = subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=errors, cwd=self.folder, env=environment
            )
        self.replies = SimpleQueue()
        Thread(target=_forward, args=(self.child.stdout, self.replies), daemon=True).start()
        self._write((str(self.exercise), self.bundle.values))
        reply = self.receive(monotonic() + _START_SECONDS)
        if isinstance(reply, Reason):
            if reply.code != "crash":
                raise InputError(reply.code, f"a grading process could not load the exercise: {reply.message}")
            cause = log.read_text(errors="replace").strip().rpartition("\n")[2]
            raise InternalError("no-worker", f"a grading process could not start: {cause}")
        self.watched = MemoryWatch(reply, self.limits.mebibytes)

    def _write(self, message: Any) -> None:
        with suppress(OSError):  # if it has died, `receive` says so
            self.child.stdin.write(pickle.dumps(message))  # type: ignore[union-attr]
            self.child.stdin.flush()  # type: ignore[union-attr]


def _forward(stream: Any, replies: SimpleQueue[Any]) -> None:
    """Pipes cannot be read with a timeout on every platform, and queues can. None says that the process has ended."""
    with stream, suppress(EOFError, OSError, pickle.UnpicklingError):
        while True:
            replies.put(pickle.load(stream))
    replies.put(None)
