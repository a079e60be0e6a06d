"""What the editor is told, with no server and no worker."""

import json
import subprocess
import sys

import pytest

from cilogic.api.editor import full_review, quick_review
from cilogic.grading.answers import read_submission
from cilogic.grading.exercise import load_exercise
from cilogic.grading.marker import Marker
from tests.grading.classroom import theorem

GOAL = "P(A) >= 0"
FIRST = f"show {GOAL}\nallow QU1"


@pytest.mark.parametrize("terms", ["points 2", "allow QU1", "allow QU3", "allow first"])
@pytest.mark.parametrize("own", ["QU1", "auto."])
@pytest.mark.parametrize("reason", ["QU1", "QU1.", "auto", "auto.", "AUTO.", "first", "mine", "deeper."])
def test_the_editor_and_the_grader_agree(tmp_path, terms, own, reason):
    heading = f"show {GOAL}\n{terms}"
    (tmp_path / "sheet.cil").write_text(f"theorem first\n{FIRST}\ntheorem t\n{heading}\n")
    text = theorem("first", FIRST, f"1. {GOAL} by {own}") + theorem("mine", f"show {GOAL}", f"1. {GOAL} by {own}")
    text += theorem("deeper", f"show {GOAL}", f"1. {GOAL} by mine") + theorem("t", heading, f"1. {GOAL} by {reason}")
    exercise = load_exercise(tmp_path / "sheet.cil")
    mark = Marker(exercise, read_submission(text, "answers.cil", exercise)).mark("t")
    assert (full_review(text)["theorems"][-1]["status"] == "proved") == bool(mark.score)
    assert (quick_review(text)["theorems"][-1]["status"] == "proved") == bool(mark.score)
    if "auto" in reason.lower():
        assert quick_review(text)["notes"][-1]["message"] == mark.reasons[0].message == "`auto` earns no points"


def test_a_proved_theorem_is_shown_with_all_that_it_rests_on():
    text = "assume h: P(A) = 2\nassume unused: P(B) = 1\n" + theorem("t", "show P(A) > 1", "1. P(A) > 1 by Ineq h")
    review = quick_review(text)
    statement = review["theorems"][0]["statement"]
    assert "P(A) > 1" in statement and "P(A) = 2" in statement and "P(B)" not in statement
    text = "network\nP(A) = 0.5\nend\n" + theorem("t", "show P(A) = 0.5", "1. P(A) = 0.5 by Ax")
    assert "Ax(B)" in quick_review(text)["theorems"][0]["statement"]


def test_a_fix_keeps_any_comment():
    (note,) = full_review(theorem("t", f"show {GOAL}", f'1. {GOAL} by QU2  # the "first" axiom'))["notes"]
    assert note["fix"]["text"] == f'1. {GOAL} by QU1  # the "first" axiom'
    assert json.loads(json.dumps(note)) == note


def test_the_jobs_need_no_server_and_no_process():
    program = """
import sys
sys.modules.update(dict.fromkeys(["flask", "werkzeug", "waitress", "psutil", "cilogic.workers"]))
from cilogic.api.playground.catalogue import catalogue
from cilogic.api.playground.jobs import run_job
print(run_job("advice", {"text": catalogue()["scripts"][0]["text"]}, 30)["verdict"])
print(run_job("prove", {"goal": "P(A) <= 1"}, 30)["verdict"])
"""
    assert subprocess.check_output([sys.executable, "-c", program], text=True).split() == ["invalid", "proved"]


def test_a_quick_review_says_when_a_full_one_would_say_more():
    text = "param p\nnetwork\nP(A) = p^2 + 2\nend\n" + theorem("t", "show P(A) = p^2 + 2", "1. P(A) = p^2 + 2 by Ax")
    assert not quick_review(text)["complete"]
    assert "no parameter value is admissible" in full_review(text)["notices"][0]
    assert quick_review(theorem("t", f"show {GOAL}", f"1. {GOAL} by QU1"))["complete"]
