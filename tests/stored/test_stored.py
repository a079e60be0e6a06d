"""What users stored with a release opens whole in every later one. These files are never edited."""

from fractions import Fraction
from pathlib import Path

import pytest

import cilogic

HERE = Path(__file__).parent
FIRST, SECOND = HERE / "0.1.0", HERE / "0.2.0"


@pytest.mark.parametrize("path", sorted(HERE.glob("*/*.cil")), ids=lambda path: f"{path.parent.name}/{path.name}")
def test_scripts(path):
    assert cilogic.check(path, strict=path.stem == "strict").verdict == "valid"


def test_an_exercise_and_its_submission():
    graded = cilogic.grade(FIRST / "course" / "exercise.cil", FIRST / "course" / "submission.cil")
    assert [(entry["score"], entry["max_score"]) for entry in graded.to_json()["submissions"]] == [(14, 14)]


def test_structures():
    assert cilogic.evaluate(cilogic.load_structure(FIRST / "knowledge.toml"), "K2(A)", "a").value == Fraction(1, 3)
    countermodel = cilogic.load_structure(FIRST / "countermodel.toml")
    assert not cilogic.evaluate(countermodel, "K1(p) >= 1/2 -> K1(K1(p) >= 1/2) = 1")[countermodel.actual]


@pytest.mark.parametrize(("name", "points"), [("graphs", 16), ("beliefs", 15), ("revision", 13)])
def test_a_sheet_and_its_solution(name, points):
    checked = cilogic.check(SECOND / "course" / f"{name}_solution.cil", sheet=SECOND / "course" / f"{name}.cil")
    assert (checked.report.score, checked.report.max_score) == (points, points)


def test_an_enclosure_by_factors():
    proof = cilogic.check(SECOND / "enclosure.cil").proofs["derived"]
    assert proof.rules_used >= {"round", "eliminate"}


def test_a_student_keeps_the_variant_that_was_handed_out():
    course = SECOND / "course"
    (report,) = cilogic.grade(course / "sheet.cil", course / "s1.cil", roster=course / "class.csv").submissions
    assert (report.student, report.score, report.max_score) == ("s1", 4, 4)
