"""Using the premises' structure before any solver: factoring, irrelevant premises, and conflicts in a network."""

from fractions import Fraction
from random import Random

import pytest

import cilogic
from cilogic.provers import verdicts
from cilogic.provers.problem import OUT_OF_TIME
from tests.independence.instances import at_least_one, independent_events, product_rule
from tests.prove.problems import bounds, is_range, prove, sat

MUTUAL = "I(B, A); I(C, {A, B})"


@pytest.mark.parametrize("claim", [product_rule, at_least_one])
@pytest.mark.parametrize("seed", range(3))
def test_ten_independent_events(claim, seed):
    events, premises = independent_events(Random(seed), 10)
    result = cilogic.prove(claim(events), premises)
    assert result.verdict == "proved" and not result.proof.used_solver
    assert cilogic.check(text=result.script()).verdict == "valid"


@pytest.mark.parametrize(
    ("goal", "premises"),
    [
        ("P(A & B or C) = P(A)*P(B) + P(C) - P(A)*P(B)*P(C)", MUTUAL),
        ("P(C & ~A & B) = P(B)*P(C)*(1 - P(A))", MUTUAL),
        ("P(A or B or C) = 1 - (1 - P(A))^3", f"{MUTUAL}; P(B) = P(A); P(C) = P(A)"),
        ("P(A & B & C | Z) = P(A | Z)*P(B | Z)*P(C | Z)", "I(B, A | Z); I(C, {A, B} | Z)"),
        ("P(A or B or C | ~Z) = 1 - P(~A | ~Z)*P(~B | ~Z)*P(~C | ~Z)", "I(B, A | Z); I(C, {A, B} | Z)"),
        ("P((A or B) & (C or D)) = P(A or B)*P(C or D)", "I({A, B}, {C, D})"),
        ("P(Die!=3 & A) = P(A)*(1 - P(Die=3))", "I(Die, A)"),
    ],
)
def test_other_events_factor_too(goal, premises):
    result = prove(goal, premises, variables="Die in {1, 2, 3}")
    assert result.verdict == "proved" and not result.proof.used_solver


@pytest.mark.parametrize("claim", [product_rule, at_least_one])
def test_without_one_premise_there_is_a_small_countermodel(claim):
    events = [f"A{at}" for at in range(10)]
    premises = [f"I(A{at}, {{{', '.join(events[:at])}}})" for at in range(1, 10) if at != 4]
    result = prove(claim(events), ";".join(premises))
    assert (result.verdict, len(result.model)) == ("refuted", 2)


def test_pairwise_independence_does_not_factor():
    assert prove("P(A & B & C) = P(A)*P(B)*P(C)", "I(A, B); I(A, C); I(B, C)").verdict == "refuted"


def irrelevant(count):
    return ";".join(f"I(U{at}, V{at}); P(U{at})*P(V{at}) = 1/{at + 2}; P(U{at}) > 1/2; U{at}" for at in range(count))


def test_irrelevant_premises_are_set_apart():
    own = "P(A)*P(B) >= 1/4"
    proved = prove("P(A) + P(B) >= 1", f"{irrelevant(3)}; {own}")
    assert proved.verdict == "proved" and list(map(cilogic.show, proved.proof.premises_used)) == [own]
    assert prove("P(A) >= 1/2", f"{irrelevant(3)}; {own}").verdict == "refuted"
    assert is_range(bounds("P(A)", irrelevant(2).replace("; U", "; P(true) = 1 or U") + f"; {own}"), Fraction(1, 4), 1)


def test_irrelevant_premises_may_still_conflict():
    premises = f"{irrelevant(3)}; P(A)*P(B) >= 1/4; P(C)*P(D) > 1"
    for result in (prove("P(A) >= 1/2", premises), prove("P(A) > 0", premises), sat(premises)):
        assert result.verdict == "inconsistent" and list(map(cilogic.show, result.conflict)) == ["P(C)*P(D) > 1"]


def test_a_parameter_links_premises(tmp_path):
    (path := tmp_path / "linked.cil").write_text("param p\nassume P(A)*P(B) = p\nassume P(C)*P(D)*P(E) = p + 1/2\n")
    assert prove("P(A)*P(B) <= 1/2", source=path).verdict == "proved"


def test_minimizing_a_conflict_stops_at_the_first_hard_question(monkeypatch):
    premises = ["P(X0) = 0.3", "P(X15) > 0.9"]
    for at in range(1, 16):
        premises += [f"P(X{at} | X{at - 1}) = 0.8", f"P(X{at} | ~X{at - 1}) = 0.1"]
        premises += [f"I(X{at}, {{{', '.join(f'X{each}' for each in range(at - 1))}}} | X{at - 1})"] if at > 1 else []
    allowed = []
    monkeypatch.setattr(verdicts, "decide_aside", lambda problem, goal: allowed.append(problem.deadline) or OUT_OF_TIME)
    result = cilogic.sat(premises, timeout=1000)
    assert (result.verdict, result.finding.minimal) == ("inconsistent", False)
    assert len(allowed) == 1 and allowed[0].seconds < 100
