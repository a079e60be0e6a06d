"""Verdicts and bounds on random problems equal those of Z3 over all worlds, in each formulation."""

from collections import Counter
from fractions import Fraction

import pytest

from cilogic.elaborate.tactics import needed_steps
from cilogic.kernel import Proof
from cilogic.logic import algebra
from cilogic.logic.formulas import FALSE, ZERO, Comparison, Not, number
from cilogic.logic.measure import Measure
from cilogic.provers.bound import Bound
from cilogic.provers.linear import bound, certificates, decide, pricing, spaces, theory
from cilogic.solvers import lp
from cilogic.structures.crosscheck import holds, value
from tests.linear.instances import Generator, check_by_z3, problem
from tests.linear.worlds import satisfiable

# Lower limits send small problems down the paths of large ones.
BRANCHING = [(certificates, "_FEW_TERMS", 0), (certificates, "_MAX_CITED", 4)]
BAGS = [(spaces, "MAX_CELLS", 0), *BRANCHING]
COLUMNS = [(spaces, "MAX_CELLS", 0), (theory, "_ENTRIES", 0), (theory, "_ENTRIES_PER_EVENT", 0)]
METHODS = {
    "listed": [],
    "bags": BAGS,
    "guided": [*BAGS, (lp, "_MAX_UNGUIDED_WORK", 0)],
    "flows": [(spaces, "MAX_CELLS", 0), (theory, "decompose", lambda *_: None)],
    "columns": COLUMNS,
    "columns priced by Z3": [*COLUMNS, (pricing, "MAX_ENTRIES", 0), (pricing, "_MAX_CUBES", 1)],
}


@pytest.fixture(params=METHODS)
def seeds(request, monkeypatch):
    for setting in METHODS[request.param]:
        monkeypatch.setattr(*setting)
    start = 1000 * list(METHODS).index(request.param)
    return range(start, start + (80 if request.param == "listed" else 20))


def compare_verdict(seed):
    generator = Generator(seed)
    premises, goal = generator.premises(), generator.formula()
    outcome = decide(problem(premises), goal)
    if satisfiable([*premises, Not(goal)]):
        assert isinstance(outcome, Measure), seed
        assert all(holds(outcome, formula) for formula in (*premises, Not(goal))), seed
        return "refuted"
    assert isinstance(outcome, Proof), seed
    assert check_by_z3(outcome).goal == goal
    assert len(needed_steps(outcome.steps)) == len(outcome.steps)
    return "proved"


def compare_bound(seed):
    generator = Generator(seed)
    premises, term, upper = generator.premises(), generator.term(), bool(seed % 2)
    conditions = algebra.ratio(term).conditions
    defined = [*premises, *[Comparison(condition, ">", ZERO) for condition in conditions]]
    end = bound(problem(premises), term, upper)
    if not satisfiable(defined):
        consistent = satisfiable(premises)
        assert check_by_z3(end).goal == (Comparison(conditions[0], "=", ZERO) if consistent else FALSE), seed
        return "undefined" if consistent else "inconsistent"
    assert isinstance(end, Bound) and end.tight, seed
    beyond, within, near = (">", "<", -1) if upper else ("<", ">", 1)
    assert not satisfiable([*defined, Comparison(term, beyond, number(end.value))]), seed
    assert satisfiable([*defined, Comparison(term, beyond, number(end.value + Fraction(near, 10**12)))]), seed
    assert all(holds(end.model, formula) for formula in defined), seed
    assert value(end.model, term) == end.witnessed
    reached = Comparison(term, "=", number(end.value))
    assert (end.witnessed == end.value) == satisfiable([*defined, reached]), seed
    relation = within + "=" * satisfiable([*premises, reached])
    assert check_by_z3(end.proof).goal == Comparison(term, relation, number(end.value)), seed
    return "attained" if end.witnessed == end.value else "approached"


def test_verdicts(seeds):
    assert Counter(map(compare_verdict, seeds)).keys() == {"proved", "refuted"}


def test_bounds(seeds):
    assert Counter(map(compare_bound, seeds)).keys() >= {"attained", "approached", "inconsistent"}
