"""The prover against the model checker, on known and on random formulas."""

from collections import Counter
from fractions import Fraction
from random import Random

import numpy as np
import pytest

import cilogic
from cilogic.api.structures import read_structure
from cilogic.errors import InternalError
from cilogic.provers import modal
from cilogic.provers.modal import tableau
from cilogic.structures.bottom_up import BottomUp
from cilogic.syntax.parser import parse_term
from tests.modal.formulas import Formulas
from tests.modal.oracle import many_structures

SYSTEMS = ("modal", "knowledge")
INTRO = "K1(p) >= 1/2 -> K1(K1(p) >= 1/2) = 1"


@pytest.mark.parametrize(
    ("goal", "premises", "verdicts"),
    [
        (INTRO, [], "refuted proved"),
        ("K1(p) = 1 -> p", [], "refuted refuted"),
        ("K1(K1(p) = 1 -> p) = 1", [], "refuted proved"),
        ("K2(K1(p) = 1 -> p) = 1", [], "refuted refuted"),
        ("K1(K1(p) > 1/3) = 0 or K1(K1(p) > 1/3) = 1", [], "refuted proved"),
        ("K1(K2(p) = 1) = 1 -> K1(p) = 1", [], "refuted refuted"),
        ("K2(K1(p) = 1) <= K2(K1(K1(p) = 1) = 1)", [], "refuted proved"),
        ("K1(K2(K1(p & q) > 1/2) > 1/2) <= K1(K2(K1(p) > 1/3) >= 1/2)", [], "proved proved"),
        ("K1(K2(p) > 0) = 1", ["K2(p) > 0"], "refuted refuted"),
        ("K1(K2(p) > 0) = 1", ["K2(p) >= 0", "K1(K2(~p) < 1) = 1"], "proved proved"),
        ("K1(p) + K2(q) <= 2", [], "proved proved"),
        ("K1(p or q) > K2(p & q)", ["K1(p) > K2(p)"], "proved proved"),
        ("K1(K2(p) > 1) >= K2(K1(q) < 0)", [], "proved proved"),
        ("K1(K1(p) > K2(p)) = 1", ["K1(p) > K2(p)"], "refuted refuted"),
        ("K1(p) > 1/2", ["K1(K1(p) > K2(q) & K2(q) >= 1/2) > 0"], "refuted proved"),
        ("K1(p) > 2*K1(q)", ["K1(K1(p) >= K2(p) & 2*K1(q) < K2(p)) > 0"], "refuted proved"),
        ("K1(p | K2(q) < 0) = 1/2", [], "undefined undefined"),
        ("p", ["K1(K1(p) > 1/2) = 1/2"], "refuted inconsistent"),
        ("K1(1 > 2) = 0", [], "proved proved"),
        ("P(P(A) > 1/2) > 0 -> P(A) > 1/2", [], "refuted proved"),
        ("P(A) = K1(A)", [], "refuted refuted"),
    ],
)
def test_known_answers(goal, premises, verdicts):
    results = [cilogic.prove(goal, premises, system=system) for system in SYSTEMS]
    assert [result.verdict for result in results] == verdicts.split()
    assert all(result.model.size <= 4 for result in results if result.verdict == "refuted")


@pytest.mark.parametrize("system", SYSTEMS)
@pytest.mark.parametrize(("depth", "mixed", "count"), [(1, True, 20), (2, False, 24), (2, True, 16), (3, False, 12)])
def test_nothing_proved_fails_in_a_random_structure_and_each_countermodel_reads_back(system, depth, mixed, count):
    structure, verdicts = many_structures(system, depth), Counter()
    for seed in range(count):
        goal, premises = Formulas(Random(seed), mixed=mixed).entailment(depth, premises=seed % 3)
        claim = " & ".join(["true", *(f"({premise})" for premise in premises)]) + f" -> ({goal})"
        result = cilogic.prove(goal, premises, system=system)
        verdicts[result.verdict] += 1
        if result.verdict == "refuted":
            saved = read_structure(result.model_text())
            assert cilogic.evaluate(saved, claim, "s0", method="todo").verdict == "false", claim
            assert all(bool(saved.classes(agent)) == (system == "knowledge") for agent in saved.agent_names)
        elif result.verdict != "undefined":
            assert cilogic.evaluate(structure, claim).all(), claim
            assert cilogic.check(text=result.script()).verdict == "valid"
    assert verdicts["refuted"] and verdicts["proved"] + verdicts["inconsistent"] and not verdicts["unknown"]


@pytest.mark.parametrize("system", SYSTEMS)
def test_a_reason_at_the_deepest_level(system):
    for seed in range(3):
        premise, goal = Formulas(Random(seed)).monotone(3)
        assert cilogic.prove(f"{premise} -> {goal}", system=system).verdict == "proved"


@pytest.mark.parametrize("system", SYSTEMS)
def test_random_bounds_are_tight_and_no_state_lies_outside_them(system):
    structure, proved = many_structures(system, 0), 0
    for seed in range(8):
        formulas = Formulas(Random(seed), mixed=True)
        premise, term = (
            formulas.formula(2, 1),
            f"{formulas.likelihood('1', 2)} - {formulas.likelihood('12'[seed % 2], 1)}",
        )
        result = cilogic.bounds(term, [premise], system=system)
        states = np.flatnonzero(cilogic.evaluate(structure, premise))
        if result.verdict == "inconsistent":
            assert not len(states)
            continue
        assert result.verdict == "proved" and result.tight
        values = BottomUp(structure).value(parse_term(term))
        assert all(result.lower <= values.at(state) <= result.upper for state in states)
        for end, closer in ((result.lower, ">= {} + 1e-9"), (result.upper, "<= {} - 1e-9")):
            assert cilogic.prove(f"{term} {closer.format(end)}", [premise], system=system).verdict == "refuted"
        proved += 1
    assert proved >= 4


def test_bounds_depend_on_the_system():
    premises = ["K1(K1(p) > 1/2) > 0"]
    general, introspective = (cilogic.bounds("K1(p)", premises, system=system) for system in SYSTEMS)
    assert (general.lower, general.ends[0].witnessed) == (0, 0)
    assert introspective.lower == Fraction(1, 2) != introspective.ends[0].witnessed and introspective.tight
    conditional = cilogic.bounds("K1(K2(p) > 0 | q)", ["K1(K2(p & r) > 0) >= 0.9", "K1(q) >= 1/2"])
    assert (conditional.lower, conditional.upper, conditional.system) == (Fraction(4, 5), 1, "modal")
    assert cilogic.bounds("K1(p | K2(q) > 1)").verdict == "undefined"


def test_many_valued_variables():
    options = {"variables": ["Sky in {sunny, cloudy, wet}"]}
    premise = "K1(K2(Sky=sunny) + K2(Sky=cloudy) < 1) = 1"
    assert cilogic.prove("K1(K2(Sky=wet) > 0) = 1", [premise], **options).verdict == "proved"
    model = cilogic.sat(["Sky!=wet", "Sky!=sunny", "K1(Sky=sunny) = 1"], **options).model
    assert model.valuation(model.actual) == {"Sky": "cloudy"}


@pytest.mark.parametrize(
    ("goal", "premises", "verdict"),
    [
        ("K1(C(p) & q) <= K1(C(p))", [], "proved"),
        ("C(p) -> p", [], "refuted"),
        ("C(p) -> K1(p) = 1", [], "proved"),
        ("[p] C(p)", [], "unknown"),
        ("[q] K1(p) = 1", [], "refuted"),
        ("[p] K1(p) = 1", [], "proved"),
        ("K1(I(A, B)) = 1", [], "refuted"),
        ("K1(I(A, B) -> I(B, A)) = 1", [], "unknown"),
        ("K1(p | q) > K1(p) -> K1(q | p) > K1(q)", [], "proved"),
        ("K1(p)*K1(q) <= K1(p & q)", [], "refuted"),
        ("K1(p)*K2(p) <= 1/2", [], "refuted"),
        ("K1(p)*K2(p) <= 1", [], "unknown"),
        ("P(A & B) = 1/4", ["I(A, B)", "P(A) = 1/2", "P(B) = 1/2", "K1(A) = 1"], "proved"),
    ],
)
def test_beyond_the_complete_part_the_answer_is_right_or_unknown(goal, premises, verdict):
    result = cilogic.prove(goal, premises)
    assert result.verdict == verdict
    assert ("does not see into" in (result.reason or "")) == (verdict == "unknown")


def test_a_structure_is_no_model_of_a_network():
    result = cilogic.prove("K1(lung) > 0", source="asia")
    assert result.verdict == "unknown" and "network" in result.reason
    assert cilogic.prove("P(smoke) = 1/2", ["K1(lung) = 1"], source="asia").verdict == "proved"


def test_running_out_of_time_or_guesses_is_unknown(monkeypatch):
    premise, goal = Formulas(Random(0)).monotone(6)
    assert cilogic.prove(goal, [premise], timeout=0.01).verdict == "unknown"
    monkeypatch.setattr(tableau, "MAX_GUESSES", 0)
    result = cilogic.prove("K1(p) > 1/2", ["K1(K1(p) > K2(q) & K2(q) >= 1/2) > 0"], system="knowledge")
    assert result.verdict == "unknown" and "not complete" in result.reason


@pytest.mark.parametrize(("goal", "system"), [(INTRO, "knowledge"), ("K1(p) >= 0", "modal")])
def test_a_wrong_structure_never_refutes(goal, system, monkeypatch):
    general = cilogic.prove(INTRO).model
    monkeypatch.setattr(modal, "decide", lambda problem, goal: general)
    with pytest.raises(InternalError) as caught:
        cilogic.prove(goal, system=system)
    assert caught.value.code == "model-rejected"
