"""Nothing that goes wrong in Z3 is a yes, now or later."""

from dataclasses import replace

import pytest
import z3

from cilogic.errors import LimitError
from cilogic.kernel import Context, Derivation
from cilogic.kernel.core import solver
from cilogic.systems import system
from tests.kernel.steps import formula, outcome

VALID, INVALID = "P(A) >= 1 -> P(A) >= 0", "P(A) = 7"


@pytest.fixture(autouse=True)
def _no_remembered_answers():
    solver._is_unsatisfiable.cache_clear()


def _raising(error):
    def method(*arguments):
        raise error

    return method


@pytest.mark.parametrize("method", ["check", "pop"])
def test_an_interrupted_question_leaves_nothing_behind(method, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(z3.Solver, method, _raising(KeyboardInterrupt))
        outcome("Ineq", VALID)
    assert outcome("Ineq", INVALID) == "ineq-invalid"


def test_an_answered_question_leaves_nothing_behind(monkeypatch):
    monkeypatch.setattr(solver, "_idle", [])
    assert [outcome("Ineq", text) for text in (VALID, INVALID)] == ["accepted", "ineq-invalid"]
    assert len(solver._idle) == 1 and not solver._idle[0].assertions()
    assert solver._idle[0].ctx is not z3.main_ctx()  # the provers use that one, perhaps in another thread


@pytest.mark.parametrize("reason", ["timeout", "max. memory exceeded", "(incomplete (theory arithmetic))"])
def test_unknown_is_a_limit_and_is_not_remembered(reason, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(z3.Solver, "check", lambda self: z3.unknown)
        patch.setattr(z3.Solver, "reason_unknown", lambda self: reason)
        assert outcome("Ineq", VALID) == "solver-unknown"
    assert outcome("Ineq", VALID) == "accepted"


@pytest.mark.parametrize("reason", ["interrupted from keyboard", "canceled"])
def test_ctrl_c_inside_z3_stops_the_run(reason, monkeypatch):
    monkeypatch.setattr(z3.Solver, "check", lambda self: z3.unknown)
    monkeypatch.setattr(z3.Solver, "reason_unknown", lambda self: reason)
    with pytest.raises(KeyboardInterrupt):
        outcome("Ineq", VALID)


def test_z3_says_canceled_at_its_time_limit_too(monkeypatch):
    monkeypatch.setattr(z3.Solver, "check", lambda self: z3.unknown)
    monkeypatch.setattr(z3.Solver, "reason_unknown", lambda self: "canceled")
    monkeypatch.setattr(solver, "perf_counter", iter([100, 119.99]).__next__)
    assert outcome("Ineq", VALID) == "solver-unknown"


def test_an_error_in_z3_is_a_limit(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(z3.Solver, "check", _raising(z3.Z3Exception("out of memory")))
        assert solver.ask(z3.Solver(), 1) == (None, "out of memory")
    with pytest.raises(LimitError, match="unknown constant"):
        solver.SmtText().is_valid("undeclared", 1)


@pytest.mark.parametrize(("seconds", "expected"), [(2.5, 2500), (0, 1), (-1, 1), (float("inf"), 2**31)])
def test_z3_always_has_a_time_limit(seconds, expected, monkeypatch):
    limits = []
    monkeypatch.setattr(z3.Solver, "set", lambda self, timeout: limits.append(timeout))
    Derivation(replace(Context(system("meas")), solver_seconds=seconds)).add(formula(VALID), "Ineq")
    assert limits == [expected]


@pytest.mark.parametrize(
    ("text", "logics"),
    [
        (VALID, []),
        ("x*y = y*x + x*x - x^2 or x*y > 0", ["QF_NRA"]),
        ("1/x > 0 or true", ["QF_NRA"]),
        ("1/x = 0 or true", []),
    ],
)
def test_only_products_go_to_the_slower_procedure(text, logics, monkeypatch):
    asked, solver_for = [], z3.SolverFor
    monkeypatch.setattr(z3, "SolverFor", lambda logic, ctx: asked.append(ctx and logic) or solver_for(logic, ctx=ctx))
    assert (outcome("Poly", text), asked) == ("accepted", logics)
