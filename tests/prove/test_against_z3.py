"""Whole verdicts on seeded random problems, against Z3 over all worlds, and the exported text read back by Z3."""

from fractions import Fraction
from pathlib import Path
from random import Random

import pytest
import z3

import cilogic
from cilogic.api.prove import smtlib
from cilogic.errors import LimitError
from cilogic.logic.formulas import Not
from cilogic.syntax.parser import parse_formula
from cilogic.syntax.printer import show
from tests.linear.worlds import satisfiable
from tests.prove.linear_problems import formula, independence, possible, term, vacuity
from tests.prove.problems import bounds, prove


def solved(text):
    solver = z3.Solver()
    solver.set(timeout=2000)
    solver.from_string(text)
    return str(solver.check())


@pytest.mark.parametrize("seed", range(4))
def test_verdicts(seed):
    random, seen = Random(seed), set()
    for _ in range(30):
        result = prove(formula(random), ";".join(formula(random) for _ in range(random.randint(1, 4))))
        fails = satisfiable([*result.premises, Not(result.goal)])
        assert result.verdict == (vacuity(result, result.goal) or ("refuted" if fails else "proved")), result
        assert solved(smtlib(result.goal, result.premises)) == ("sat" if fails else "unsat")
        seen.add(result.verdict)
    assert len(seen) >= 3


@pytest.mark.parametrize("seed", range(3))
def test_bounds(seed):
    random = Random(seed)
    for _ in range(20):
        result = bounds(term(random), ";".join(formula(random) for _ in range(random.randint(1, 3))))
        assert result.verdict == (vacuity(result, result.term) or "proved"), result
        if result.verdict == "proved":
            assert result.tight
            for end, relation, step in zip(result.ends, "<>", (Fraction(1, 10**9), -Fraction(1, 10**9)), strict=True):
                claims = [f"{relation} {end.value}", f"{relation} {end.value + step}", f"= {end.value}"]
                asked = [parse_formula(f"{show(result.term)} {claim}") for claim in claims]
                found = [satisfiable([*result.premises, *possible(result.term), claim]) for claim in asked]
                assert found == [False, True, end.witnessed == end.value], result


@pytest.mark.parametrize("seed", range(2))
def test_verdicts_with_independence(seed):
    random, compared = Random(seed), 0
    for _ in range(15):
        premises = [independence(random), *[random.choice([independence, formula])(random) for _ in range(2)]]
        result = prove(random.choice([independence, formula])(random), ";".join(premises))
        assert result.verdict != "unknown", result
        answer = solved(smtlib(result.goal, result.premises))
        if result.verdict != "undefined" and answer != "unknown":
            assert answer == ("sat" if result.verdict == "refuted" else "unsat"), result
            compared += 1
    assert compared >= 12  # Z3 may give up, and `undefined` says nothing of the goal


@pytest.mark.parametrize(
    ("arguments", "more", "expected"),
    [
        (("sat", "-a", "Sky=fog & P(Sky=fog) = 0", "--var", "Sky in {sun, fog, rain}"), "", "sat"),
        (("sat", "-a", "Sky!=fog & Sky!=sun", "--var", "Sky in {sun, fog}"), "", "unsat"),
        (("sat", "-a", 'P("x) (assert false) ;|") = 1'), "", "sat"),
        (("prove", "I(A, A)", "-a", "P(A) = 1"), "", "unsat"),
        (("prove", "I(A, A)"), "", "sat"),
        (("prove", "P(A)/P(B) > 0", "-a", "P(A) = 1"), "", "sat"),
        (("prove", "P(A)/(0 - P(B)) <= -1", "-a", "P(A) = 1"), "", "unsat"),
        (("bounds", "P(A | B)", "-a", "P(B) = 0.5", "-a", "P(A) = 0.1"), "(assert (= term 0.2))", "sat"),
        (("bounds", "P(A | B)", "-a", "P(A | B) = 0.1"), "(assert (> term 0.1))", "unsat"),
    ],
)
def test_export(command, arguments, more, expected):
    assert command(*arguments, "--smtlib", "out.smt2").status == 0
    assert solved(Path("out.smt2").read_text("utf-8").split("(check-sat)")[0] + more) == expected


def test_export_lists_a_network_and_has_a_limit():
    assert smtlib(source="sprinkler").count("; premise") == len(list(cilogic.load_network("sprinkler").axioms()))
    with pytest.raises(LimitError) as caught:
        smtlib(premises=[f"P(X{at}) > 0" for at in range(17)])
    assert caught.value.code == "export-too-large"
