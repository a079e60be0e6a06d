"""Checking happens in other processes, so that the server always hears the next keystroke."""

from __future__ import annotations

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar, cast

from cilogic.api.editor import loader_for, quick_review
from cilogic.errors import CilogicError, as_cilogic_error
from cilogic.wording import speaking
from cilogic.workers import Handler, Lane, Limits

_PATIENCE_SECONDS = 0.4  # with work that is no longer wanted: about what a new process takes to start

_Answer = TypeVar("_Answer")
_Job = tuple[Callable[..., object], str | None]  # a function of `api/editor.py` with its arguments, and the file


class AsyncLane:
    """Runs one job at a time, in a process of its own."""

    def __init__(self, name: str, limits: Limits) -> None:
        self._lane = Lane(name, _prepare, limits)
        self._thread = ThreadPoolExecutor(1)

    async def run(self, job: partial[_Answer], file: str | None, abandoned: Callable[[], bool]) -> _Answer | None:
        """None if it was given up."""
        work = self._thread.submit(self._lane.run, (job, file), abandoned, _PATIENCE_SECONDS)
        try:
            reply = await asyncio.wrap_future(work)
        except CilogicError as error:
            if error.code == "cancelled":
                return None
            raise
        if isinstance(reply, CilogicError):
            raise reply
        return cast(_Answer, reply)

    def close(self) -> None:
        self._lane.close()
        self._thread.shutdown()


def _prepare() -> Handler[_Job, object]:
    quick_review("theorem t\nshow P(A) > -1\nproof\n1. P(A) >= 0 by QU1\n2. P(A) > -1 by Ineq 1\nqed")
    return _handle


def _handle(job: _Job) -> list[object]:
    function, file = job
    try:
        with speaking("command"):
            return [function(loader=loader_for(file), file=file)]
    except Exception as error:  # the process stays, for the next keystroke
        return [as_cilogic_error(error, "this is a fault in cilogic")]
