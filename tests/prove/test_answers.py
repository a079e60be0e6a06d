"""Known problems, and what each verdict tells the reader."""

from fractions import Fraction

import pytest

import cilogic
from cilogic.render.claims import SHOWN_STEPS
from cilogic.structures.crosscheck import holds, value
from cilogic.syntax.parser import parse_formula, parse_term
from cilogic.syntax.printer import show
from tests.prove.problems import CONSISTENT, RANGES, THEOREMS, bounds, is_range, prove, sat

INTERVALS = "P(A) in [0.4, 0.5]; P(B) in [0.4, 0.5]; I(A, B)"
PARENTS = {"x": "", "r": "x", "s": "r", "v": "", "u": "v", "t": "su", "y": "v", "w": "r", "p": "t", "q": "v"}


@pytest.mark.parametrize("name", THEOREMS)
def test_textbook_theorems_fit_on_a_page(name):
    result = prove(THEOREMS[name])
    assert (result.verdict, result.system) == ("proved", "meas") and len(result.proof.steps) <= SHOWN_STEPS


@pytest.mark.parametrize("name", RANGES)
def test_textbook_bounds_are_proved_and_attained(name):
    term, premises, lower, upper = RANGES[name]
    result = bounds(term, premises)
    assert is_range(result, lower, upper) and result.system == "meas" and list(result.proofs) == ["lower", "upper"]
    for end in result.finding.ends:
        assert value(end.model, result.term) == end.value and all(holds(end.model, each) for each in result.premises)


def test_consistency_exercise():
    assert sat(CONSISTENT).verdict == "satisfiable"


@pytest.mark.parametrize(
    ("goal", "premises", "system", "steps"),
    [
        ("I(A, B)", "I(A, B)", "meas", 1),
        ("I(B, A | D)", "I(A, {B, C} | D)", "bn", 3),
        ("I({W, X}, Y | Z)", "I(X, {W, Y} | Z); I(Y, W | Z)", "graphoid", 6),
        ("I(Heat, {Sun, Fan} | {Sun, Fan})", "", "graphoid", 1),
        ("I(A, B)", "I(A, A)", "graphoid", 5),
        ("I(A, B) -> I(B, A)", "", "graphoid", 1),
        ("I(A, B)", "I(A, {B, C}) or I({B, D}, A)", "graphoid", 8),
        ("~I(A, {B, C})", "~I(A, B)", "graphoid", 4),
        ("I(A, B) & I(A, C | B) -> I(C, A)", "", "graphoid", 6),
        ("P(A | B) = 0.5", "I(B, A); P(A) = 0.5", "bn", 4),
        ("P(A | B) >= 0.5", "I(A, B) & P(A) > 0.5", "bn", 6),
        ("P(A | B) = 0.5", "I(A, B); P(A & C) = 0.2; P(A & ~C) = 0.3", "bn", 15),
        ("P(A | B & C) = 0.3", "I(A, {B, C}); P(A | C) = 0.3", "graphoid", 4),
        ("I(A, B) & P(A) = 0.5 -> P(A | B) = 0.5", "", "graphoid", 1),
        ("P(A) >= 0.2", "P(A & B) = 0.2 & P(A)*P(B) >= 0.1", "meas", 8),
    ],
)
def test_the_weakest_system_and_a_short_proof(goal, premises, system, steps):
    result = prove(goal, premises)
    assert (result.verdict, result.system, result.notes) == ("proved", system, ())
    assert len(result.proof.steps) <= steps


@pytest.mark.parametrize(
    ("goal", "premises", "worlds"),
    [
        ("I(X, {Y, Z})", "I(X, Y | Z); I(X, Z | Y)", 2),
        ("I(X, {Y, Z})", "I(X, Y); I(X, Z)", 4),
        ("I(Rain, Bus)", "I(Rain, {Bus, Tram} | Season); I(Bus, Tram)", 2),
        ("I(Sun, Sun)", "", 2),
        ("I(A, {B, C, D})", "I(A, {B, C}); I(A, {B, D}); I(A, {C, D})", 8),
        ("I(X, Z) or I(Y, Z)", "I(X, Y); I(X, Y | Z); P(Z=a) >= 0", 6),
        ("I(A, B)", "P(A) = 0.5", 3),
        ("~I(A, B)", "P(A) = 0.5; P(B) = 0.25", 4),
        ("P(A & B) <= 0.2", INTERVALS, 4),
    ],
)
def test_small_countermodels(goal, premises, worlds):
    result = prove(goal, premises, variables=["Z in {a, b, c}"] if "Z=a" in premises else [])
    assert result.verdict == "refuted" and len(result.finding.model.worlds) <= worlds


@pytest.mark.parametrize(
    ("goal", "premises"),
    [
        ("I(A, B | D)", "I(A, B | C); I(A, C | D); I(A, D | B)"),
        ("I(C, D)", "I(A, B); I(A, C | D); I(C, D | A); I(C, D | B)"),
        ("I(C, D)", "I(A, B); I(A, B | C); I(C, D | A); I(C, D | B)"),
    ],
)
def test_valid_rules_beyond_the_semigraphoid_ones_are_never_refuted(goal, premises):
    result = prove(goal, premises, system="graphoid", timeout=0.7)
    assert (result.verdict, result.exit_status) == ("unknown", 3) and result.reason
    assert prove(goal, premises.rpartition(";")[0], system="graphoid").verdict == "refuted"


@pytest.mark.parametrize(
    ("goal", "separated"),
    [("x, y", 1), ("x, t", 0), ("x, y | {r, v}", 1), ("s, y | {r, p}", 0), ("x, u | {r, p}", 1), ("x, y | p", 0)],
)
def test_separation_from_markov_premises(goal, separated):
    def below(node):
        return {node}.union(*[below(child) for child in PARENTS if node in PARENTS[child]])

    markov = [f"I({n}, {{{', '.join(set(PARENTS) - below(n))}}} | {{{', '.join(PARENTS[n])}}})" for n in PARENTS]
    assert prove(f"I({goal})", ";".join(markov)).verdict == ("proved" if separated else "refuted")


def test_a_forced_system_limits_proofs_but_not_models():
    result = prove("I(A, B) -> I(B, A)", system="bn")
    assert result.verdict == "unknown" and "needs system graphoid" in result.reason and not result.proofs
    assert prove("P(A) >= 0", system="graphoid").system == "graphoid"
    assert prove("P(A | B) > P(A)", "P(B) > 0", system="meas").verdict == "refuted"


def test_ind_alone_gives_outer_bounds():
    result = bounds("P(A <-> B)", INTERVALS, system="bn")
    found = result.verdict, result.lower, result.upper, result.tight
    assert found == ("proved", Fraction(5, 11), Fraction(5, 9), False)
    assert [end.witnessed for end in result.ends] == [Fraction(1, 2), Fraction(13, 25)]
    assert "not known to be tight" in str(result)


def test_an_end_that_is_only_approached():
    result = bounds("P(A)", "P(A) > 0.3")
    assert is_range(result, "0.3", "1") and "0.3 < P(A) <= 1" in str(result)
    assert (result.to_json()["lower_attained"], result.to_json()["upper_attained"]) == (False, True)


@pytest.mark.parametrize(
    ("ask", "subject", "premises", "because"),
    [
        (prove, "P(A | B) = 0.5", "P(B) = 0", "P(B) = 0"),
        (prove, "P(A | B) > 0.5", "P(B) = 0", "P(B) = 0"),
        (prove, "P(A | B) = 0.3", "P(A | B) = 0.3; P(A | B) = 0.7", "P(B) = 0"),
        (prove, "P(A | C) >= 0 & P(A | B & ~B) >= 1", "", "P(B & ~B) = 0"),
        (prove, "P(A | B) = 0.7", "P(A) = 0.3; I(A, B); P(A | B) = 0.7", "P(B) = 0"),
        (prove, "P(A)/P(B) >= 2", "P(B) = 0", "P(B) = 0"),
        (bounds, "P(A | B)", "P(A | B) = 0.3; P(A | B) = 0.7", "P(B) = 0"),
    ],
)
def test_an_impossible_condition_is_no_success(ask, subject, premises, because):
    result = ask(subject, premises)
    assert (result.verdict, result.exit_status, show(result.proof.goal)) == ("undefined", 1, because)
    assert list(result.proofs) == ["undefined"] and getattr(result, "lower", None) is None


def test_a_forced_system_does_not_hide_vacuity():
    premises = "P(A) = 0.3; I(A, B); P(A | B) = 0.7"
    assert prove("P(A | B) = 0.7", premises, system="meas").verdict == "undefined"
    assert prove("P(A) = 0.3", f"{premises}; P(B) > 0", system="meas").verdict == "inconsistent"
    assert bounds("P(A)", f"{premises}; P(B) > 0", system="meas").verdict == "inconsistent"


def test_conditions_of_separate_comparisons_need_not_be_possible_together():
    assert prove("P(A | B) >= 0 & P(A | ~B) >= 0", "P(B) = 0 or P(B) = 1").verdict == "proved"


@pytest.mark.parametrize("subject", [None, "P(C) >= 0", "P(C) = 0.9", "P(A | C) = 1", "false", "P(C)", "P(C | D)"])
def test_a_minimal_conflict(subject):
    premises = "P(C) = 0.5; P(A) >= 0.6; P(A) >= 0.7 or P(B) >= 2; P(A -> B) = 1; P(D) > 0; P(B) <= 0.5"
    ask = bounds if subject in ("P(C)", "P(C | D)") else prove
    result = ask(subject, premises) if subject else sat(premises)
    assert (result.verdict, result.exit_status, show(result.proof.goal)) == ("inconsistent", 1, "false")
    assert len(result.conflict) == 3 and result.to_json()["minimal"]
    for dropped in result.conflict:
        assert cilogic.sat([premise for premise in result.conflict if premise != dropped]).verdict == "satisfiable"


def test_a_goal_that_fails_only_at_an_impossible_condition():
    result = prove("P(A | B) > 0.5", "P(A | B) >= 0.6")
    assert result.verdict == "refuted" and "holds whenever the condition is possible" in str(result)
    assert result.proof is None and result.proofs["when_possible"].goal == parse_formula("P(B) > 0 -> P(A | B) > 0.5")


def test_countermodels_keep_conditions_possible_when_they_can():
    result = prove("P(A | B) > 0.5", "P(C | D) = 0.5; P(A | E) = 0.3; P(A | E) = 0.7; P(E) = 0")
    assert [value(result.finding.model, parse_term(f"P({name})")) > 0 for name in "BDE"] == [True, True, False]
    assert not result.notes
    assert "vacuously here, as P(E) = 0" in str(sat("P(C | D) = 0.5; P(A | E) = 0.3; P(A | E) = 0.7"))


def test_the_hint_about_bare_events_comes_only_when_they_are_the_cause():
    result = prove("P(A) = P(B)", "A <-> B; C")
    assert result.verdict == "refuted" and result.notes[0].endswith("with `P(A <-> B) = 1` for `A <-> B`")
    assert [row["world"]["C"] for row in result.to_json()["model"] if row.get("actual")] == [True]
    assert not prove("P(A) = P(C)", "A <-> B").notes
