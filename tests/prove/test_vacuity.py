"""Answers that would be true and yet mislead: premises that defeat themselves, and events that are ignored."""

import pytest

import cilogic
from cilogic.errors import InputError
from cilogic.kernel import Proof
from cilogic.logic.formulas import FALSE
from cilogic.provers import linear, verdicts
from cilogic.provers.problem import OUT_OF_TIME
from cilogic.provers.verdicts.conditions import ruled_out
from cilogic.solvers.deadline import Deadline
from cilogic.syntax.parser import parse_formula
from cilogic.syntax.printer import show
from tests.prove.problems import bounds, is_range, listed, prove, sat

PERCENT = "P(Pos | Ill) = 90; P(Pos | ~Ill) = 0.05"


@pytest.mark.parametrize(
    ("ask", "subject", "premises", "named", "because"),
    [
        (bounds, "P(Ill | Pos)", PERCENT, "P(Pos | Ill) = 90", "P(Ill) = 0"),
        (bounds, "P(Ill)", PERCENT, "P(Pos | Ill) = 90", "P(Ill) = 0"),
        (bounds, "P(Pos | Ill)", PERCENT, "P(Pos | Ill) = 90", "P(Ill) = 0"),
        (prove, "P(Ill | Pos) <= 0.1", PERCENT, "P(Pos | Ill) = 90", "P(Ill) = 0"),
        (prove, "P(Ill | Pos) > 0.1", PERCENT, "P(Pos | Ill) = 90", "P(Ill) = 0"),
        (prove, "P(Pos) = 0.05", PERCENT, "P(Pos | Ill) = 90", "P(Ill) = 0"),
        (bounds, "P(A)", "P(A | B) = 0.9; P(C) = 1; P(~A | B) = 0.2", "P(A | B) = 0.9; P(~A | B) = 0.2", "P(B) = 0"),
        (bounds, "P(A)", "P(A | B) in [80, 90]", "P(A | B) in [80, 90]", "P(B) = 0"),
        (bounds, "P(A)", "P(A | B) = 80 or P(A | B) = 90", "P(A | B) = 80 or P(A | B) = 90", "P(B) = 0"),
        (bounds, "P(B)", "P(A) = 0; P(A | B) = 0.5", "P(A | B) = 0.5", "P(B) = 0"),
        (bounds, "P(D)", "P(D | B & C) = 0.5; P(A | B) = 2", "P(A | B) = 2", "P(B) = 0"),
        (
            bounds,
            "P(A)",
            "P(A | B & C) = 0.9; P(A | C & B) = 0.2",
            "P(A | B & C) = 0.9; P(A | C & B) = 0.2",
            "P(B & C) = 0",
        ),
        (prove, "P(B) < 1", "P(A)/P(B) = -1", "P(A)/P(B) = -1", "P(B) = 0"),
        (bounds, "K1(q)", "K1(p | q) = 90", "K1(p | q) = 90", "K1(q) = 0"),
        (bounds, "K1(K2(q) > 0)", "K1(K2(p | q) = 90) = 1", "K1(K2(p | q) = 90) = 1", "K1(K2(q) > 0) = 0"),
    ],
)
def test_premises_that_rule_out_their_own_condition_are_named(ask, subject, premises, named, because):
    result = ask(subject, premises)
    assert (result.verdict, result.exit_status, show(result.proof.goal)) == ("undefined", 1, because)
    assert result.finding.ruling_out == tuple(map(parse_formula, listed(named)))


@pytest.mark.parametrize("goal", ["P(Ill) = 0", "P(Ill) <= 0", "P(~Ill) = 1"])
def test_the_goal_may_be_that_the_condition_is_impossible(goal):
    assert prove(goal, PERCENT).verdict == "proved"


@pytest.mark.parametrize(
    "premises",
    [
        "P(B) = 0; P(A | B) = 90",
        "P(B) = 0 & P(A | B) = 90",
        "P(B) > 0 -> P(A | B) = 90",
        "P(C) = 0; P(A | C) = 1; P(D | ~C) = 0; P(B | ~D) = 0; P(B | D) = 1; P(A | B) = 0.5",
    ],
)
def test_a_condition_that_is_impossible_anyway_is_fine(premises):
    result = bounds("P(B)", premises)
    assert is_range(result, "0", "0") and not result.notes


def test_a_network_stated_as_premises_has_rows_that_never_apply():
    rows = "P(A) = 0.5; P(B | A) = 1; P(B | ~A) = 0; P(C | A & B) = 0.8; P(C | ~A & ~B) = 0.2"
    assert is_range(bounds("P(C)", f"{rows}; P(C | A & ~B) = 0.3; P(C | ~A & B) = 0.4"), "0.5", "0.5")


def test_a_condition_inside_a_belief_must_be_possible_somewhere_in_it():
    result = prove("K1(K2(p | q) = 0.7) = 1", "K1(K2(q) = 0) = 1")
    assert (result.verdict, show(result.proof.goal)) == ("undefined", "K1(K2(q) > 0) = 0")
    assert prove("K1(K2(p | q) <= 1) = 1", "K1(K2(q) = 0) = 0.9").verdict == "proved"
    assert prove("K1(K2(p | q) <= 1) = 1", "K3(r) = 1").verdict == "proved"
    assert prove("K1(K2(p | q & ~q) = 0.7) = 1").verdict == "undefined"


def test_a_proof_is_no_success_without_a_model_of_the_premises_that_it_uses(monkeypatch):
    honest = linear.decide

    def no_model_of_b(problem, goal, lemmas):
        answer = honest(problem, goal)
        return answer if isinstance(answer, Proof) or "B" not in str(problem.context.premises) else OUT_OF_TIME

    monkeypatch.setattr(linear, "decide", no_model_of_b)
    result = prove("P(B) >= 0.2", "P(A) = 0.5; P(B) = 0.5")
    assert (result.verdict, result.exit_status, list(result.proofs)) == ("unknown", 3, ["goal"])
    assert "may hold vacuously" in result.reason
    result = prove("P(A) >= 0.2", "P(A) = 0.5; P(B) = 0.5")
    assert result.verdict == "proved" and "those that the proof uses have a model" in result.notes[0]


@pytest.mark.parametrize(
    ("ask", "subject", "premises", "source", "offer"),
    [
        (bounds, "P(lung)", "xray", "asia", "`P(lung | xray)`"),
        (bounds, "P(lung | smoke)", "xray=yes; ~dysp", "asia", "`P(lung | smoke & xray & ~dysp)`"),
        (bounds, "P(A) - P(C)", "P(A) = 0.3 & B", None, "`P(A | B) - P(C | B)`; to make it certain, assume `P(B) = 1`"),
        (bounds, "P(A)", "B; C -> P(A) = 1", None, "`P(A | B)`"),
        (bounds, "K1(p)", "q", None, "`K1(q) = 1`"),
        (prove, "P(lung) <= 0.06", "xray", "asia", "`P(lung | xray) <= 0.06`"),
        (prove, "I(tub, lung)", "either", "asia", "`I(tub, lung | either)`"),
    ],
)
def test_evidence_given_as_a_premise_is_refused(ask, subject, premises, source, offer):
    with pytest.raises(InputError) as caught:
        ask(subject, premises, source=source)
    assert caught.value.code == "bare-event" and offer in caught.value.hint


def test_a_bare_event_that_another_premise_reads_counts():
    assert is_range(bounds("P(A)", "B; B -> C; C -> P(A) = 0.3"), "0.3", "0.3")


def test_a_proof_that_ignores_a_bare_event_says_so():
    result = prove("P(Ill) <= 0.1", "P(Ill) = 0.01; Pos")
    assert result.verdict == "proved" and "`P(Ill | Pos) <= 0.1`" in result.notes[0]


def test_no_hint_rests_on_premises_that_clash():
    result = prove("P(A) = 1", "P(B) = 0.5; B")
    assert result.verdict == "refuted" and not result.notes


@pytest.mark.parametrize(
    ("goal", "premises", "words", "assumed"),
    [
        ("P(A) = P(B)", "A <-> B", "follows with `P(A <-> B) = 1`", "P(A <-> B) = 1"),
        ("P(A) > 0", "P(A | B) = 0.5", "follows with `P(B) > 0`", "P(A | B) = 0.5; P(B) > 0"),
        ("K1(K1(p) = 1) = 1", "K1(p) = 1", "the goal is proved", "K1(p) = 1"),
    ],
)
def test_what_a_note_says_follows_has_a_proof(goal, premises, words, assumed):
    result = cilogic.prove(goal, [premises])
    ((note,), (proof,)) = result.notes, result.finding.supporting
    assert result.verdict == "refuted" and words in note
    assert (proof.goal, proof.premises_used) == (result.goal, tuple(map(parse_formula, listed(assumed))))


def test_conditions_that_no_model_has_together():
    result = sat("1/P(A | B) = 0; P(B) <= 1/2 or P(false)/P(true) = 2/3")
    assert result.verdict == "satisfiable" and "no model makes every condition possible" in result.notes[0]
    assert [proof.goal for proof in result.finding.supporting] == [FALSE]
    assert cilogic.sat(result.finding.supporting[0].premises_used).verdict == "inconsistent"


@pytest.mark.parametrize(("ask", "subject"), [(prove, "P(Ill) <= 0.1"), (bounds, "P(Ill)")])
def test_running_out_of_time_does_not_turn_undefined_into_proved(ask, subject, monkeypatch):
    def too_late(problem, known):
        monkeypatch.setattr(Deadline, "remaining", 0)
        return ruled_out(problem, known)

    monkeypatch.setattr(verdicts, "ruled_out", too_late)
    result = ask(subject, PERCENT)
    assert result.verdict == "unknown" and "rule out their own conditions: P(Ill) = 0" in str(result)
