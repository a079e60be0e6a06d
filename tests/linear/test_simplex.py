from fractions import Fraction
from random import Random

import pytest

from cilogic.errors import LimitError
from cilogic.solvers import lp
from cilogic.solvers.deadline import Deadline
from cilogic.solvers.lp import Constraint, minimize


@pytest.fixture(params=["alone", "guided"], autouse=True)
def method(request, monkeypatch):
    monkeypatch.setattr(lp, "_MAX_UNGUIDED_WORK", 0 if request.param == "guided" else 10**18)


def dot(row, values):
    return sum(value * values.get(column, 0) for column, value in row.items())


def certified(objective, constraints, width):
    """The solution, once its primal and dual have been checked against each other."""
    solution = minimize(objective, constraints, Deadline())
    if solution.status == "unbounded":
        return solution
    pairs = list(zip(constraints, solution.dual, strict=True))
    assert all({"=": True, ">=": dual >= 0, "<=": dual <= 0}[row.relation] for row, dual in pairs)
    costs = objective if solution.status == "optimal" else {}
    for column in range(width):
        assert sum(row.coefficients.get(column, 0) * dual for row, dual in pairs) <= costs.get(column, 0)
    proved = sum(row.bound * dual for row, dual in pairs)
    if solution.status == "infeasible":
        assert proved > 0
        return solution
    assert proved == solution.value == dot(objective, solution.primal)
    assert all(value > 0 for value in solution.primal.values())
    for row, relation, bound in constraints:
        excess = dot(row, solution.primal) - bound
        assert {"=": excess == 0, ">=": excess >= 0, "<=": excess <= 0}[relation]
    return solution


def test_random_programs_come_with_certificates():
    statuses = set()
    for seed in range(200):
        random = Random(seed)
        rows = [{column: random.randint(-2, 2) for column in range(5)} for _ in range(random.randint(1, 7))]
        constraints = [Constraint(row, random.choice(["=", ">=", "<="]), random.randint(-1, 2)) for row in rows[1:]]
        status = certified(rows[0], constraints, 5).status
        if status == "unbounded":
            box = Constraint(dict.fromkeys(range(5), 1), "<=", 10**9)
            assert certified(rows[0], [*constraints, box], 5).value < -(10**4)
        statuses.add(status)
    assert statuses == {"optimal", "infeasible", "unbounded"}


@pytest.mark.parametrize(("gap", "status"), [(1, "infeasible"), (0, "optimal"), (-1, "optimal")])
def test_a_gap_too_small_for_floats_decides(gap, status):
    constraints = [Constraint({0: 1, 1: 1}, "<=", 1), Constraint({0: 1, 1: 1}, ">=", 1 + Fraction(gap, 10**40))]
    assert certified({0: 1}, constraints, 2).status == status


def test_numbers_too_large_for_floats():
    assert certified({0: 10**500}, [Constraint({0: Fraction(1, 10**400)}, ">=", 3)], 1).value == 3 * 10**900


def test_a_program_on_which_the_steepest_rule_cycles():
    quarter, half = Fraction(1, 4), Fraction(1, 2)
    constraints = [
        Constraint({0: quarter, 1: -8, 2: -1, 3: 9}, "<=", 0),
        Constraint({0: half, 1: -12, 2: -half, 3: 3}, "<=", 0),
        Constraint({2: 1}, "<=", 1),
    ]
    assert certified({0: -3 * quarter, 1: 20, 2: -half, 3: 6}, constraints, 4).value == -5 * quarter


def test_the_deadline_stops_it():
    with pytest.raises(LimitError, match="out of time"):
        minimize({0: 1}, [Constraint({0: 1}, ">=", 1)], Deadline(0))
