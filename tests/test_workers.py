"""The worker that grading and the playground share."""

import os
from time import sleep

import pytest

from cilogic import CilogicError, InputError, workers
from cilogic.workers import Worker


def prepare():
    return lambda steps: (step(argument) for step, argument in steps)


def refuse():
    raise InputError("syntax", "no such exercise")


def hold_briefly(mebibytes):
    return len(b"x" * (mebibytes << 20)) >> 20


@pytest.fixture
def worker():
    started = Worker("test", prepare, 40)
    yield started
    started.stop()


def replies(worker, *steps, seconds=60, cancelled=bool):
    """What comes back, ending with the code of the error if there is one."""
    end, found = worker.send(steps, seconds, bool), []
    try:
        for _ in steps:
            found.append(worker.receive(end, cancelled))
    except CilogicError as error:
        found.append(error.code)
    return found


def test_a_peak_counts_even_if_it_is_over_before_anybody_looks(worker, monkeypatch):
    monkeypatch.setattr(workers, "_POLL_SECONDS", 60)
    assert replies(worker, (hold_briefly, 30), (hold_briefly, 30), (hold_briefly, 50)) == [30, 30, "out-of-memory"]
    assert replies(worker, (hold_briefly, 30)) == [30]


def test_replies_before_a_stop_are_kept_and_none_comes_late(worker):
    assert replies(worker, (print, "noise"), (abs, -1), (sleep, 60), seconds=2) == [None, 1, "timeout"]
    assert replies(worker, (sleep, 60), cancelled=lambda: True) == ["cancelled"]
    assert replies(worker, (abs, -2), (os._exit, 1)) == [2, "worker-died"]
    assert replies(worker, (abs, -3)) == [3]


def test_the_reason_why_it_cannot_start_is_raised():
    worker = Worker("test", refuse, 40)
    with pytest.raises(InputError, match="no such exercise"):
        worker.send((), 60, bool)
    worker.stop()
