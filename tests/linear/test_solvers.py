"""What Z3 and HiGHS do when time is up or Ctrl-C is pressed."""

import os
import signal
import sys
from contextlib import contextmanager
from fractions import Fraction
from itertools import combinations, pairwise
from threading import Timer

import numpy as np
import pytest
import z3
from scipy import sparse

import cilogic
from cilogic.solvers.boolean import BooleanSearch, Core
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.lp.highs import FloatProgram
from cilogic.solvers.smt import z3_answer
from cilogic.syntax.parser import parse_formula

posix = pytest.mark.skipif(sys.platform == "win32", reason="a process cannot send itself Ctrl-C")


def pigeonhole(holes=16):
    sits = [[f"p{pigeon}_{hole}" for hole in range(holes)] for pigeon in range(holes + 1)]
    text = [f"(declare-const {name} Bool)" for row in sits for name in row]
    text += [f"(assert (or {' '.join(row)}))" for row in sits]
    text += [f"(assert (not (and {a} {b})))" for hole in zip(*sits, strict=True) for a, b in combinations(hole, 2)]
    solver = z3.SimpleSolver(ctx=z3.Context())
    solver.from_string("".join(text))
    return solver


def long_program(rows=2500, columns=6000):
    random = np.random.default_rng(0)
    places = random.integers(rows, size=150_000), random.integers(columns, size=150_000)
    matrix = sparse.csc_array((random.random(150_000), places), shape=(rows, columns))
    program = FloatProgram([("=", bound) for bound in matrix @ random.random(columns)], is_precise=False)
    entries = list(zip(matrix.indices.tolist(), matrix.data.tolist(), strict=True))
    program.add_columns(random.random(columns), [dict(entries[start:end]) for start, end in pairwise(matrix.indptr)])
    return program


@contextmanager
def interrupted():
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    timer = Timer(0.5, os.kill, [os.getpid(), signal.SIGINT])
    try:
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            yield
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        timer.cancel()
        signal.signal(signal.SIGINT, before)


@pytest.mark.parametrize("seconds", [0, 0.2])
def test_time_that_runs_out_is_no_answer(seconds):
    assert z3_answer(pigeonhole(), Deadline(seconds)) is None
    assert long_program().optimize(Deadline(seconds)) is False


@posix
def test_ctrl_c_in_z3_is_not_taken_for_a_timeout():
    solver = pigeonhole()
    with interrupted():
        z3_answer(solver, Deadline(30))


@posix
def test_ctrl_c_stops_highs():
    program = long_program()
    with interrupted():
        program.optimize(Deadline(30))
    assert program.status == "kInterrupt"


def test_z3_out_of_memory_is_a_limit(monkeypatch):
    def exhausted(*assumed):
        raise z3.Z3Exception(b"out of memory")

    monkeypatch.setattr(z3.Solver, "check", exhausted)
    result = cilogic.sat(["P(A) = 0.3 or P(B) = 0.4"])
    assert result.verdict == "unknown" and "memory" in result.reason


@pytest.mark.parametrize("denial", ["P(A) < 1/2", "1/2 > P(A)", "~(P(A) >= 1/2)"])
def test_a_comparison_and_its_denial_are_a_core(denial):
    formulas = list(map(parse_formula, ["P(A) = 1/2", "P(B) > 0", denial]))
    assert BooleanSearch(Deadline()).branch(formulas) == Core(formulas[::2], [])
    assert BooleanSearch(Deadline()).branch(formulas[:2]) == tuple(formulas[:2])


def test_differences_below_every_tolerance_decide():
    """Enough premises for HiGHS to guide the program, and a goal that it cannot tell from the bound."""
    premises = ["P(A0) = 1", *(f"P(A{at} -> A{at + 1}) = 1 - 1e-30" for at in range(40))]
    assert cilogic.bounds("P(A40)", premises).lower == 1 - Fraction(40, 10**30)
    assert cilogic.prove("P(A40) >= 1 - 39e-30", premises).verdict == "refuted"
