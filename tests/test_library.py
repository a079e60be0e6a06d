"""Every shipped script is right, and the course can be solved."""

import re

import pytest

from cilogic import check, expand, grade
from cilogic.grading.exercise import load_exercise
from cilogic.grading.solvability import unanswerable
from cilogic.script.loading import library

SHEETS = [name for name in library() if re.fullmatch(r"course/[^/]+", name)]
PROVED = [name for name in library() if name not in SHEETS]
LEMMA_FILES = [name for name in library() if "/" not in name]


def solution(sheet):
    return library()[sheet.replace("course/", "course/solutions/")]


@pytest.mark.parametrize("name", PROVED)
def test_a_script_is_valid_and_so_is_its_strict_form(name, tmp_path):
    result = check(library()[name])
    assert result.verdict == "valid", result
    assert expand(library()[name], tmp_path / "strict.cil").verdict == "valid"
    strict = check(tmp_path / "strict.cil", strict=True)
    assert strict.verdict == "valid", strict
    goals = [{name: proof.goal for name, proof in each.proofs.items()} for each in (result, strict)]
    assert goals[0] == goals[1]


@pytest.mark.parametrize("sheet", SHEETS)
def test_a_solution_earns_every_point_and_the_blank_sheet_none(sheet):
    result = grade(sheet, solution(sheet), sheet_path := library()[sheet])
    solved, blank = result.submissions
    assert solved.score == solved.max_score > 0, result
    assert blank.score == 0
    assert check(sheet_path).verdict == "invalid"
    assert list(unanswerable(load_exercise(sheet_path))) == []


@pytest.mark.parametrize("sheet", SHEETS)
def test_a_solution_is_its_sheet_filled_in(sheet):
    answers = r"(?ms)^proof\n.*?^qed\n|^countermodel\n.*?^end\n|^  answer [^\n]*\n"
    assert re.sub(answers, "", solution(sheet).read_text("utf-8")) == library()[sheet].read_text("utf-8")


def test_the_size_of_the_library_and_the_course():
    names = [theorem.name for name in LEMMA_FILES for theorem in check(library()[name]).scripts[0].theorems]
    assert len(names) == len(set(names)) >= 25
    assert sum(len(load_exercise(library()[sheet]).questions) for sheet in SHEETS) >= 20


@pytest.mark.parametrize(
    ("premises", "line"),
    [
        ([], "P(~(Rain & Wind)) = 1 - P(Rain & Wind) by complement"),
        ([], "P(Rain) + P(~Rain) = 1 by complement"),
        ([], "P(Rain) = 1 - P(~Rain) by complement"),
        ([], "P(Rain) >= P(Rain & ~Wind) by conjunction_left"),
        ([], "P(A or B) + P(A & B) = P(A) + P(B) by inclusion_exclusion"),
        ([], "P(A or B or C or D) <= P(A or B) + P(C or D) by boole"),
        ([], "P(~Wet | Rain & Wind) = 1 - P(Wet | Rain & Wind) by conditional_complement"),
        ([], "P(Flu | Cough) = P(Cough | Flu)*P(Flu)/P(Cough) by bayes"),
        (["P(Rain -> Wet) = 1"], "P(Rain) <= P(Wet) by monotonicity h0"),
        (["P(T | D) = 0.9", "P(D) = 0.1"], "P(T & D) = 0.9*0.1 by product_rule h0, h1"),
        (["P(T | D) = 0.9", "P(D) = 0.1"], "P(T & D) = 0.09 by product_rule h0, h1"),
        (["P(T | D) = 0.9", "P(T | ~D) = 0.2", "P(D) = 0.1"], "P(T) = 0.27 by total_probability h0, h1, h2"),
        (["I({A, B, C}, D)"], "I({A, C}, D) by decomposition_left h0"),
        (["I({A, B}, {C, D} | E)"], "I(B, {C, D} | {A, E}) by weak_union_left h0"),
        (["I(A, B)", "I(A, C | B)"], "I(A, C) & I(A, B | C) by exchange h0, h1"),
    ],
)
def test_a_lemma_applies_as_a_person_would_write_it(premises, line):
    imports = [f'import "{name}"' for name in LEMMA_FILES]
    assumed = [f"assume h{index}: {premise}" for index, premise in enumerate(premises)]
    goal = line.rpartition(" by ")[0]
    result = check(text="\n".join([*imports, "theorem t", *assumed, f"show {goal}", "proof", f"1. {line}", "qed"]))
    assert result.verdict == "valid", result
