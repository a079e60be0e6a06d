"""Queues of the page's requests, each for a worker that is kept warm."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from threading import Lock

from cilogic.api.playground.jobs import PageData, run_job, warm_up
from cilogic.errors import LimitError
from cilogic.workers import Handler, Worker

_Order = tuple[str, Mapping[str, str], float]  # the arguments of `run_job`
_POLL_SECONDS = 0.05
_HINTS = {
    "timeout": "`cilogic serve --timeout SECONDS` allows longer",
    "out-of-memory": "`cilogic serve --memory MIB` allows more",
}


class Lane:
    """Runs one job at a time. Work in one lane never waits for work in another."""

    def __init__(self, name: str, seconds: float, mebibytes: int) -> None:
        self.seconds = seconds
        self._turn = Lock()
        self._closed = False
        self.worker = Worker(name, partial(_prepare, name), mebibytes)
        self.worker.start()

    def run(self, job: str, fields: Mapping[str, str], abandoned: Callable[[], bool]) -> PageData:
        def cancelled() -> bool:
            return self._closed or abandoned()

        while not cancelled():
            if self._turn.acquire(timeout=_POLL_SECONDS):
                try:
                    end = self.worker.send((job, fields, self.seconds), self.seconds, cancelled)
                    return self.worker.receive(end, cancelled)
                except LimitError as error:
                    error.hint = _HINTS.get(error.code)
                    raise
                finally:
                    with suppress(OSError):  # the next job will try again, and report it
                        self.worker.start()  # if it needs replacing, that is done before the next job comes
                    self._turn.release()
        raise LimitError("cancelled", "the work was cancelled")

    def close(self) -> None:
        self._closed = True
        with self._turn:
            self.worker.stop()


def _prepare(lane: str) -> Handler[_Order, PageData]:
    warm_up(lane)
    return lambda order: [run_job(*order)]
