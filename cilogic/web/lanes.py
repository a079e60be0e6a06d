"""Worker processes that are kept warm, and killed when a job is late, too large or no longer wanted."""

from __future__ import annotations

import json
import os
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from threading import Event, Lock, Thread
from time import monotonic
from typing import Any

from cilogic.errors import InternalError, LimitError
from cilogic.workers import MemoryWatch

_POLL_SECONDS = 0.05


class _Worker:
    """One process. Jobs and answers are lines of JSON, and its first line is its pid, once it is ready."""

    def __init__(self, lane: str, mebibytes: int) -> None:
        # It imports from where this process does. -P adds no working directory, where any file could be a module.
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path)), "OPENBLAS_NUM_THREADS": "1"}
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "cilogic.web.worker", lane],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
            # Ctrl-C is for the server alone, which then ends its workers.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        self._input: Any = self.process.stdin
        self.ready = Event()
        self.memory: MemoryWatch | None = None
        self.answers: SimpleQueue[bytes] = SimpleQueue()
        Thread(target=self._listen, args=[self.process.stdout, mebibytes], daemon=True).start()

    def _listen(self, output: Any, mebibytes: int) -> None:
        with output:
            if (pid := output.readline().strip()).isdigit():
                self.memory = MemoryWatch(int(pid), mebibytes)
            self.ready.set()
            for line in output:
                self.answers.put(line)
        self.answers.put(b"")

    def send(self, job: dict[str, Any]) -> None:
        with suppress(OSError, ValueError):  # if it has died, its last answer says so
            self._input.write(json.dumps(job).encode() + b"\n")
            self._input.flush()

    def kill(self) -> None:
        if self.memory:
            self.memory.kill()
        self.process.kill()
        self.process.wait()
        with suppress(OSError):
            self._input.close()


class Lane:
    """Runs one job at a time. Work in one lane never waits for work in another."""

    def __init__(self, name: str, seconds: float, mebibytes: int) -> None:
        self.name, self.seconds, self.mebibytes = name, seconds, mebibytes
        self._turn = Lock()  # held for the length of a job
        self._change = Lock()  # held while the worker is replaced
        self._closed = False
        self._worker = _Worker(name, mebibytes)

    @property
    def pid(self) -> int:
        return self._worker.process.pid

    def run(self, job: dict[str, Any], abandoned: Callable[[], bool]) -> dict[str, Any]:
        end = monotonic() + self.seconds

        def keep_waiting() -> None:
            if self._closed or abandoned():
                raise LimitError("cancelled", "the work was cancelled")
            if monotonic() > end:
                hint = "`cilogic serve --timeout SECONDS` allows longer"
                raise LimitError("timeout", f"the work was cut off after {self.seconds:g} s", hint=hint)

        while not self._turn.acquire(timeout=_POLL_SECONDS):
            keep_waiting()
        try:
            if self._worker.process.poll() is not None:
                self._replace()
            while not self._worker.ready.wait(_POLL_SECONDS):
                keep_waiting()
            keep_waiting()
            end = monotonic() + self.seconds
            return self._ask(job, keep_waiting)
        finally:
            self._turn.release()

    def _ask(self, job: dict[str, Any], keep_waiting: Callable[[], None]) -> dict[str, Any]:
        worker = self._worker
        worker.send(job)
        try:
            while True:
                try:
                    line = worker.answers.get(timeout=_POLL_SECONDS)
                    break
                except Empty:
                    keep_waiting()
                    self._check_memory(worker)
            if not line.endswith(b"\n"):
                keep_waiting()
                raise InternalError("worker-died", "the work ended without an answer", hint="memory may have run out")
        except BaseException:
            self._replace()  # or its late answer would be taken for that of the next job
            raise
        if worker.memory and worker.memory.is_cluttered:
            self._replace()
        answer: dict[str, Any] = json.loads(line)
        return answer

    def _check_memory(self, worker: _Worker) -> None:
        if worker.memory and worker.memory.is_exceeded:
            message = f"the work was cut off as it needed more than {self.mebibytes:,} MiB"
            raise LimitError("out-of-memory", message, hint="`cilogic serve --memory MIB` allows more")

    def _replace(self) -> None:
        with self._change:
            self._worker.kill()
            if not self._closed:
                self._worker = _Worker(self.name, self.mebibytes)

    def close(self) -> None:
        self._closed = True
        self._replace()
