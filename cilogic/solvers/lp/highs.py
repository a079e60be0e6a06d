"""HiGHS, run within a deadline so that Ctrl-C stops it. It works in floats, so whatever it says is a suggestion."""

from __future__ import annotations

import signal
import threading
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import accumulate, chain
from math import inf
from typing import NamedTuple

import highspy

from cilogic.solvers.deadline import Deadline
from cilogic.solvers.lp.programs import Sense

_PRECISE = {"solver": "simplex", "primal_feasibility_tolerance": 1e-9, "dual_feasibility_tolerance": 1e-9}
_GROWING = {"simplex_strategy": 4, "presolve": "off"}  # the primal method: new columns leave its basis feasible


class FloatSolution(NamedTuple):
    value: float
    primal: list[float]
    reduced_costs: list[float]
    dual: list[float]


class FloatProgram:
    """A program that can be changed and solved again from its last basis. An unknown starts as at least 0."""

    def __init__(self, rows: Sequence[tuple[Sense, float]], is_precise: bool = True, is_growing: bool = False) -> None:
        self._solver = highspy.Highs()
        options = {"output_flag": False, **(_PRECISE if is_precise else {}), **(_GROWING if is_growing else {})}
        for name, value in options.items():
            self._solver.setOptionValue(name, value)
        lowers = [-inf if relation == "<=" else bound for relation, bound in rows]
        uppers = [inf if relation == ">=" else bound for relation, bound in rows]
        self._solver.addRows(len(rows), lowers, uppers, 0, [0] * len(rows), [], [])

    def add_columns(self, costs: Sequence[float], columns: Sequence[Mapping[int, float]]) -> None:
        """HiGHS ignores them all if an entry is 1e15 or more."""
        count, starts = len(columns), list(accumulate(map(len, columns), initial=0))
        rows, values = list(chain(*columns)), [value for column in columns for value in column.values()]
        self._solver.addCols(count, costs, [0.0] * count, [inf] * count, len(rows), starts[:-1], rows, values)

    def retire_columns(self, count: int) -> None:
        """Hold the latest unknowns at 0."""
        end = self._solver.getNumCol()
        self._solver.changeColsBounds(count, range(end - count, end), [0.0] * count, [0.0] * count)

    def set_costs(self, costs: Sequence[float]) -> None:
        self._solver.changeColsCost(len(costs), range(len(costs)), costs)

    def set_ranges(self, lowers: Sequence[float], upper: float = inf) -> None:
        """Of the first unknowns."""
        self._solver.changeColsBounds(len(lowers), range(len(lowers)), lowers, [upper] * len(lowers))

    def set_equations(self, bounds: Iterable[float]) -> None:
        for row, bound in enumerate(bounds):
            self._solver.changeRowBounds(row, bound, bound)

    def optimize(self, deadline: Deadline) -> bool:
        """Whether HiGHS reports an optimum in time."""
        self._solver.setOptionValue("time_limit", self._solver.getRunTime() + deadline.remaining)  # it spans all runs
        with self._stopped_by_interrupt():
            self._solver.run()
        return self.status == "kOptimal"

    @property
    def status(self) -> str:
        """HiGHS's name for how the last run ended."""
        return str(self._solver.getModelStatus().name)

    def solution(self) -> FloatSolution:
        found = self._solver.getSolution()
        return FloatSolution(self._solver.getObjectiveValue(), found.col_value, found.col_dual, found.row_dual)

    def basis(self) -> tuple[list[int], list[int]] | None:
        """The columns of the last basis, and the rows that hold it tight."""
        basis, basic = self._solver.getBasis(), highspy.HighsBasisStatus.kBasic
        columns = [column for column, status in enumerate(basis.col_status) if status == basic]
        rows = [row for row, status in enumerate(basis.row_status) if status != basic]
        return (columns, rows) if basis.valid else None

    @contextmanager
    def _stopped_by_interrupt(self) -> Iterator[None]:
        """Python sees Ctrl-C only in HiGHS's callbacks, where an exception would be lost. So it is raised later."""
        is_main = threading.current_thread() is threading.main_thread()
        if not is_main or signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
            yield
            return
        interrupts: list[int] = []

        def note(number: int, frame: object) -> None:
            interrupts.append(number)
            self._solver.cancelSolve()

        signal.signal(signal.SIGINT, note)
        try:
            self._solver.HandleUserInterrupt = True
            yield
        finally:
            self._solver.HandleUserInterrupt = False
            signal.signal(signal.SIGINT, signal.default_int_handler)
        if interrupts:
            raise KeyboardInterrupt
