"""The process that reads students' text. It sends each mark as it is made, so that killing it loses only one."""

from __future__ import annotations

import faulthandler
import os
import pickle
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from cilogic.errors import CilogicError
from cilogic.files import decode
from cilogic.grading.exercise import Exercise, load_exercise
from cilogic.grading.marking import Marker
from cilogic.grading.marks import Mark, Reason
from cilogic.grading.submission import read_submission

MAX_REMARKS = 10
ADVICE_SECONDS = 8.0  # for one submission


class Job(NamedTuple):
    file: str
    data: bytes
    names: list[str]  # the questions to mark
    seconds: float
    advise: bool


def main() -> None:
    requests, replies = sys.stdin.buffer, os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # a library that prints must not garble the replies

    def send(message: Any) -> None:
        pickle.dump(message, replies)
        replies.flush()

    path, values = pickle.load(requests)
    try:
        exercise = load_exercise(Path(path), values)
    except CilogicError as error:
        return send(Reason.of(error))
    import z3  # noqa: F401  (so that loading it is not counted against the first student)

    send(os.getpid())
    while True:
        job = pickle.load(requests)  # raises, and so ends the process, once the supervisor has gone
        # If the supervisor is killed, this ends a worker that is stuck outside Python.
        faulthandler.dump_traceback_later(job.seconds + 10, exit=True)
        for message in _replies(exercise, job):
            send(message)
        faulthandler.cancel_dump_traceback_later()


def _replies(exercise: Exercise, job: Job) -> Iterator[Any]:
    """The remarks, a mark for each question, and the advice. Or, for a file that cannot be read, one reason."""
    try:
        submission = read_submission(decode(job.data, job.file), job.file, exercise)
    except Exception as error:
        yield _reason(error)
        return
    yield tuple(map(Reason.of, submission.remarks[:MAX_REMARKS]))
    marker = Marker(exercise, submission)
    lost = []
    for name in job.names:
        try:
            mark = marker.mark(name)
            lost += [name] if mark.reasons and mark.attempted else []
        except Exception as error:
            mark = Mark(name, exercise.questions[name].points, (_reason(error),))
        yield mark
    yield {name: marker.advice(name, ADVICE_SECONDS / len(lost)) for name in lost} if job.advise else {}


def _reason(error: Exception) -> Reason:
    if isinstance(error, CilogicError):
        return Reason.of(error)
    if isinstance(error, MemoryError):
        return Reason("out-of-memory", "checking it ran out of memory")
    return Reason("internal", f"cilogic failed here with {type(error).__name__}", hint="show this to your instructor")
