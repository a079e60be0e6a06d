"""Running Z3 and HiGHS within a deadline, so that Ctrl-C stops them and is never taken for an answer."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from cilogic.solvers.deadline import Deadline

_LONGEST_MILLISECONDS = 2**31
_TIMER_SLACK = 0.05  # seconds; more than a tick of the clock on Windows


def z3_answer(solver: Any, deadline: Deadline, *assumed: Any) -> bool | None:
    """Whether the solver's formulas are satisfiable. None if Z3 does not know in time."""
    import z3

    milliseconds = round(min(deadline.remaining * 1000 + 1, _LONGEST_MILLISECONDS))  # to Z3, 0 would mean no limit
    end = monotonic() + milliseconds / 1000
    solver.set(timeout=milliseconds)
    try:
        answer = solver.check(*assumed)
    except z3.Z3Exception as error:
        if "memory" in str(error):
            raise MemoryError from None
        answer, reason = z3.unknown, str(error)
    else:
        reason = solver.reason_unknown() if answer == z3.unknown else ""
    # Z3 catches Ctrl-C itself. Its SAT core then says "canceled", as it does when the time is up.
    if "keyboard" in reason or ("canceled" in reason and monotonic() < end - _TIMER_SLACK):
        raise KeyboardInterrupt
    return None if answer == z3.unknown else bool(answer == z3.sat)


def new_highs() -> Any:
    import highspy

    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    return solver


def highs_optimum(solver: Any, deadline: Deadline) -> bool:
    """Whether HiGHS reports an optimum in time. Even that only suggests one, and no other status tells us anything."""
    import highspy

    solver.setOptionValue("time_limit", solver.getRunTime() + deadline.remaining)  # its clock spans all runs
    with _stopped_by_interrupt(solver):
        solver.run()
    return bool(solver.getModelStatus() == highspy.HighsModelStatus.kOptimal)


@contextmanager
def _stopped_by_interrupt(solver: Any) -> Iterator[None]:
    """Python sees Ctrl-C only in HiGHS's callbacks, where an exception would be lost. So it is raised afterwards."""
    is_main = threading.current_thread() is threading.main_thread()
    if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        yield
        return
    interrupts: list[int] = []

    def note(number: int, frame: object) -> None:
        interrupts.append(number)
        solver.cancelSolve()

    signal.signal(signal.SIGINT, note)
    try:
        solver.HandleUserInterrupt = True
        yield
    finally:
        solver.HandleUserInterrupt = False
        signal.signal(signal.SIGINT, signal.default_int_handler)
    if interrupts:
        raise KeyboardInterrupt
