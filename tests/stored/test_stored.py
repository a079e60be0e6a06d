"""What users stored with a release opens whole in every later one. These files are never edited."""

from fractions import Fraction
from pathlib import Path

import pytest

import cilogic

FIRST = Path(__file__).parent / "0.1.0"


@pytest.mark.parametrize("path", sorted(FIRST.glob("*.cil")), ids=lambda path: path.name)
def test_scripts(path):
    assert cilogic.check(path, strict=path.stem == "strict").verdict == "valid"


def test_an_exercise_and_its_submission():
    graded = cilogic.grade(FIRST / "course" / "exercise.cil", FIRST / "course" / "submission.cil")
    assert [(entry["score"], entry["max_score"]) for entry in graded.to_json()["submissions"]] == [(14, 14)]


def test_structures():
    assert cilogic.evaluate(cilogic.load_structure(FIRST / "knowledge.toml"), "K2(A)", "a").value == Fraction(1, 3)
    countermodel = cilogic.load_structure(FIRST / "countermodel.toml")
    assert not cilogic.evaluate(countermodel, "K1(p) >= 1/2 -> K1(K1(p) >= 1/2) = 1")[countermodel.actual]


def test_a_graph_and_the_information_rules():
    assert cilogic.check(FIRST.parent / "0.2.0" / "graph.cil").verdict == "valid"


def test_an_enclosure_by_factors():
    proof = cilogic.check(FIRST.parent / "0.2.0" / "enclosure.cil").proofs["derived"]
    assert proof.rules_used >= {"round", "eliminate"}


def test_a_student_keeps_the_variant_that_was_handed_out():
    course = FIRST.parent / "0.2.0" / "course"
    (report,) = cilogic.grade(course / "sheet.cil", course / "s1.cil", roster=course / "class.csv").submissions
    assert (report.student, report.score, report.max_score) == ("s1", 4, 4)
