"""Checking happens in other processes, so that the server always hears the next keystroke."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from time import monotonic
from typing import TypeVar, cast

from cilogic.errors import CilogicError, InternalError
from cilogic.wording import speaking
from cilogic.workers import Handler, Limits, Worker

_PATIENCE_SECONDS = 1.0

_Answer = TypeVar("_Answer")
_Job = tuple[
    Callable[..., object], str | None
]  # a function of `api/editor.py` with its arguments, and the script's file


class Lane:
    """Runs one job at a time. Work in one lane never waits for work in another."""

    def __init__(self, name: str, limits: Limits) -> None:
        self._seconds = limits.seconds
        self._worker: Worker[_Job, object] = Worker(name, _prepare, limits.mebibytes)
        self._turns = ThreadPoolExecutor(1)
        self._closed = False

    def warm_up(self) -> None:
        self._turns.submit(self._worker.start)

    async def run(self, job: partial[_Answer], file: str | None, is_wanted: Callable[[], bool]) -> _Answer | None:
        """None if the job is no longer wanted. One that has begun is given a moment to end, as a restart is slow."""
        answer = await asyncio.wrap_future(self._turns.submit(self._run, (job, file), is_wanted))
        return cast("_Answer | None", answer)

    def _run(self, job: _Job, is_wanted: Callable[[], bool]) -> object:
        if self._closed or not is_wanted():
            return None
        end = self._worker.send(job, self._seconds, lambda: self._closed)
        patience = monotonic() + _PATIENCE_SECONDS
        try:
            reply = self._worker.receive(end, lambda: self._closed or (monotonic() > patience and not is_wanted()))
        except CilogicError as error:
            if error.code != "cancelled":
                raise
            reply = None
        finally:
            if not self._closed:
                self._worker.start()
        if isinstance(reply, CilogicError):
            raise reply
        return reply

    def close(self) -> None:
        self._closed = True
        self._turns.shutdown()
        self._worker.stop()


def _prepare() -> Handler[_Job, object]:
    from cilogic.api.editor import loader_for, quick_review

    def handle(job: _Job) -> list[object]:
        function, file = job
        try:
            with speaking("command"):
                return [function(loader=loader_for(file), file=file)]
        except CilogicError as error:
            return [error]
        except Exception as error:  # the process stays, for the next keystroke
            return [InternalError("internal", f"{type(error).__name__}: {error}", hint="this is a fault in cilogic")]

    quick_review("theorem t\nshow P(A) > -1\nproof\n1. P(A) >= 0 by QU1\n2. P(A) > -1 by Ineq 1\nqed")
    return handle
