"""Asking Z3 within a deadline. Ctrl-C stops it, and is never taken for an answer."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cilogic.errors import LimitError
from cilogic.kernel.core.solver import ask
from cilogic.solvers.deadline import Deadline

if TYPE_CHECKING:
    from z3 import BoolRef, Solver


def z3_answer(solver: Solver, deadline: Deadline, *assumed: BoolRef) -> bool | None:
    """Whether the solver's formulas are satisfiable. None if Z3 does not know in time."""
    answer, reason = ask(solver, deadline.remaining + 0.001, *assumed) if deadline.remaining else (None, "")
    if "memory" in reason:
        raise MemoryError
    return answer


def is_satisfiable(solver: Solver, deadline: Deadline, *assumed: BoolRef) -> bool:
    """The same for a caller that cannot go on without knowing: it raises LimitError."""
    answer = z3_answer(solver, deadline, *assumed)
    if answer is None:
        deadline.check()
        raise LimitError("solver-unknown", f"the search over cases stopped ({solver.reason_unknown()})")
    return answer
