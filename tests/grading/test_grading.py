"""Grading as an instructor runs it: files, processes, limits and outputs."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from fractions import Fraction
from multiprocessing import get_context
from pathlib import Path
from threading import Timer

import psutil
import pytest

from cilogic import grade
from cilogic.grading.bundle import bundle
from cilogic.grading.exercise import load_exercise
from cilogic.grading.marking_worker import Order, _mark, _worker
from cilogic.workers import Limits
from tests.grading.classroom import EXERCISE, HALF, PART, SOLUTION, codes, part, pigeonhole, rows, theorem, write

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs links, pipes, bash or names that Windows forbids")
pytestmark = pytest.mark.usefixtures("folder")
FULL = Fraction(15, 2)
BRIEF = 1.5  # seconds of processor time, which a busy machine does not use up


def test_a_folder_with_bad_files_in_it(command, folder):
    files = {
        "a.cil": SOLUTION,
        "b/answers.CIL": SOLUTION.replace("\n", "\r\n").encode("utf-16"),
        "binary.cil": bytes(range(256)),
        "deep.cil": part("1. " + "~" * 100_000 + "A by Prop") + HALF,
        "empty.cil": "",
        "huge.cil": "#" * 9 * 2**20,
        "notepad.cil.txt": part(),
        "essay.pdf": "",
        "__MACOSX/a.cil": "",
    }
    write(folder / "class", files)
    result = command("grade", "exercise.cil", "class", "absent.cil", "--csv", "marks.csv", "--json")
    assert (result.status, result.json["verdict"]) == (0, "graded")
    assert [(Path(each["file"]).name, each["score"]) for each in result.json["submissions"]] == [
        ("a.cil", 7.5),
        ("answers.CIL", 7.5),
        ("binary.cil", 0),
        ("deep.cil", 2.5),
        ("empty.cil", 0),
        ("huge.cil", 0),
        ("notepad.cil.txt", 5),
        ("absent.cil", 0),
    ]
    firsts = [each["questions"][0]["reasons"][0]["code"] for each in result.json["submissions"] if each["score"] < 5]
    assert firsts == ["not-text", "nesting-too-deep", "missing", "file-too-large", "unreadable-file"]
    assert "essay.pdf was not graded" in result.err
    header, first, *others = rows("marks.csv")
    assert (header, first[1:]) == (
        ["file", "score", "max_score", "part", "half", "reasons"],
        ["7.5", "7.5", "5", "2.5", ""],
    )
    assert all(row[-1] for row in others if row[1] != "7.5")


@pytest.mark.parametrize(
    ("arguments", "code"),
    [
        (["exercise.cil"], "no-submissions"),
        (["exercise.cil", "."], "no-submissions"),
        (["exercise.cil", "absent"], "no-submissions"),
        (["absent.cil", "exercise.cil"], "unreadable-file"),
        (["exercise.cil", "exercise.cil", "--timeout", "nan"], "usage"),
        (["exercise.cil", "exercise.cil", "--jobs", "0"], "usage"),
        (["exercise.cil", "exercise.cil", "--csv", "out", "--gradescope", "./out"], "usage"),
        (["exercise.cil", "exercise.cil", "--csv", "exercise.cil"], "overwrites-input"),
        (["exercise.cil", "--autograder", "exercise.cil"], "exists"),
    ],
)
def test_refusals(command, folder, arguments, code):
    result = command("grade", *arguments, "--json")
    assert (result.status, result.json["errors"][0]["code"]) == (2, code)
    assert (folder / "exercise.cil").read_text() == EXERCISE


def test_an_impossible_question_is_reported(command, folder):
    write(folder, {"exercise.cil": "theorem t\nshow P(A) = 1\n", "a.cil": "", "b.cil": ""})
    assert "nobody can prove `t`" in command("grade", "exercise.cil", "a.cil", "b.cil").err
    assert command("grade", "exercise.cil", "--autograder", "out", "--json").json["errors"][0]["code"] == "false-goal"
    assert not (folder / "out").exists()


@posix_only
def test_no_file_outside_the_assignment_is_read(command, folder):
    write(folder, {"private/key.cil": "SECRET\n" + SOLUTION, "class/z3.py": "raise SystemExit"})
    os.mkfifo(folder / "pipe.cil")  # opening it would never return
    os.mkfifo(folder / "class/pipe.cil")
    (folder / "class/link.cil").symlink_to(folder / "private/key.cil")
    (folder / "class/more").symlink_to(folder / "private")
    names = ["../private/key.cil", folder / "private/key.cil", "link.cil", "../pipe.cil"]
    write(folder, {"class/reader.cil": "".join(f'import "{name}"\nnetwork "{name}"\n' for name in names) + HALF})
    os.chdir("class")
    result = command("grade", "../exercise.cil", ".", "--json")
    found = {each["file"]: each["questions"][0]["reasons"][0]["code"] for each in result.json["submissions"]}
    assert found == {"link.cil": "link", "more": "link", "pipe.cil": "unreadable-file", "reader.cil": "missing"}
    assert [remark["code"] for remark in result.json["submissions"][-1]["remarks"]] == ["import-not-allowed"] * 4
    assert "SECRET" not in result.out + result.err


def test_the_exercises_own_files_are_used_not_the_students(folder):
    exercise = 'import "../notes/given.cil"\ntheorem t\nshow P(B & A) <= P(B)\nallow given\n'
    answer = 'import "given.cil"\n' + theorem("t", "show P(B & A) <= P(B)", "1. P(B & A) <= P(B) by given")
    write(
        folder, {"week/sheet.cil": exercise, "notes/given.cil": part(name="given"), "a.cil": answer, "given.cil": "?"}
    )
    assert grade("week/sheet.cil", "a.cil").submissions[0].score == 1


def test_a_question_stuck_in_z3_costs_only_its_own_points(folder):
    write(folder, {"class/a.cil": part(pigeonhole()) + HALF, "class/b.cil": SOLUTION})
    result = grade("exercise.cil", "class", timeout=BRIEF)
    stuck, other = result.submissions
    assert result.notices == (f"{stuck.file} lost points because its checking was stopped, so its answer may be right",)
    assert codes(stuck) == {"part": ["timeout"], "half": []}
    assert other.score == FULL


@posix_only
def test_time_that_a_worker_spends_waiting_costs_no_mark(folder):
    packed = bundle(exercise := load_exercise(folder / "exercise.cil"))
    order, limits = Order("a.cil", SOLUTION.encode(), exercise.points, False, {}, {}), Limits(0.3, 512)
    with _worker(packed, limits) as worker:
        _mark(worker, order, limits, bool)
        process = psutil.Process(worker.pid)
        process.suspend()  # as a busy machine would
        Timer(0.6, process.resume).start()
        assert _mark(worker, order, limits, bool).score == FULL


def test_an_autograder_that_may_exceed_gradescopes_defaults_says_what_to_raise(command):
    assert "raise" not in command("grade", "exercise.cil", "--autograder", "modest").err
    notices = command("grade", "exercise.cil", "--autograder", "greedy", "--memory", "900", "--timeout", "90").err
    assert "raise the container's memory" in notices and "timeout to 25 minutes" in notices


def test_arithmetic_without_end_is_stopped(folder):
    powers = [f"(P(A) + P(B) + {line})^40" for line in range(1, 2000)]
    lines = [f"{line}. {power} <= {power} + 1 by Ineq" for line, power in enumerate(powers, 1)]
    write(folder, {"class/a.cil": part(*lines), "class/b.cil": SOLUTION})
    stuck, other = grade("exercise.cil", "class", timeout=BRIEF).submissions
    assert (codes(stuck)["part"], other.score) == (["timeout"], FULL)


def test_memory_is_limited(folder):
    write(folder, {"class/a.cil": part("1. A" + " & A" * 1_500_000 + " by Prop"), "class/b.cil": SOLUTION})
    greedy, other = grade("exercise.cil", "class", memory=16).submissions
    assert (codes(greedy)["part"], other.score) == (["out-of-memory"], FULL)


def test_a_worker_that_dies_costs_one_question(folder):
    write(folder, {"class/a.cil": part(pigeonhole()) + HALF, "class/b.cil": SOLUTION})
    before = psutil.Process().children(recursive=True)
    with ThreadPoolExecutor(1) as pool:
        future = pool.submit(grade, "exercise.cil", "class")
        busy = None
        while busy is None and not future.done():
            time.sleep(0.05)
            started = [child for child in psutil.Process().children(recursive=True) if child not in before]
            busy = next((child for child in started if child.cpu_times().user > 2), None)
        busy.kill()
        killed, other = future.result().submissions
    assert (codes(killed), other.score) == ({"part": ["crash"], "half": []}, FULL)
    assert [child for child in psutil.Process().children(recursive=True) if child not in before] == []


def graded_through(executor, folder):
    write(folder / "class", {"a.cil": SOLUTION, "b.cil": part(pigeonhole()) + HALF, "c.cil": part()})
    return [report.score for report in grade("exercise.cil", ["class"], executor=executor, timeout=BRIEF).submissions]


def test_a_process_pool(folder):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert graded_through(pool, folder) == [FULL, 2.5, 5]
        assert pool.submit(abs, -1).result() == 1  # it is still the caller's to use


def test_a_dask_cluster(folder):
    distributed = pytest.importorskip("distributed")
    local = {"host": "127.0.0.1", "dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        distributed.LocalCluster(
            n_workers=1, scheduler_port=0, local_directory=str(folder / "dask"), **local
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        assert graded_through(client.get_executor(), folder) == [FULL, 2.5, 5]


@posix_only
def test_awkward_names_stay_text_in_every_output(command, folder):
    names = ["<b>x</b>", "100%s", "a_b_", "=1+1"]
    exercise = "".join(f'theorem "{name}"\nshow P("{name}") >= 0\n' for name in names)
    wrong = "".join(theorem(f'"{name}"', f'show P("{name}") >= 0', f'1. P("{name}") >= 1 by QU1') for name in names)
    files = ["=cmd<1>_%d.cil", "@x;=2.cil", "+\x1b[2J\n.cil", os.fsdecode(b"\xff.cil")][: 3 + (sys.platform == "linux")]
    write(folder, {"exercise.cil": exercise} | dict.fromkeys(files, wrong))

    text = command("grade", "exercise.cil", *files, "--csv", "marks.csv").out
    assert text.split("\n")[0].split() == ["submission", *names, "score"]
    assert files[0] in text and "\x1b" not in text

    header, *body = rows("marks.csv")
    assert header[3:7] == [*names[:3], "'=1+1"]
    assert [row[0] for row in body[:2]] == ["'" + files[0], "'@x;'=2.cil"]
    assert not any(cell.startswith(tuple("=+-@\t\r")) for row in (header, *body) for cell in row)

    (found,) = command("grade", "exercise.cil", files[0], "--gradescope", "results.json", "--json").json["submissions"]
    assert (found["file"], [question["name"] for question in found["questions"]]) == (files[0], names)
    results = json.loads((folder / "results.json").read_text())
    assert results["output_format"] == "text" and files[0] in results["output"]
    for name, test in zip(names, results["tests"], strict=True):
        assert (test["name"], test["name_format"], test["output_format"]) == (name, "text", "text")
        assert name in test["output"]


def gradescope(folder, files):
    write(folder / "upload", files)
    grade("exercise.cil", "upload", gradescope="results.json")
    return json.loads((folder / "results.json").read_text())


def test_gradescope_explains_each_lost_point(folder):
    results = gradescope(folder, {"mine.cil": part(PART.replace("by QU1", "by QU3")) + HALF, "scratch.cil": ""})
    lost, won = results["tests"]
    assert (results["score"], lost["score"], lost["max_score"], won["score"]) == (2.5, 0, 5, 2.5)
    assert "line 5: QU3 states" in lost["output"]
    assert "about line 5" in lost["output"] and "QU1" in lost["output"].partition("about line 5")[2]


@pytest.mark.parametrize("files", [{"a.cil": SOLUTION, "b.cil": part()}, {"essay.pdf": ""}], ids=["two", "none"])
def test_gradescope_takes_one_file(folder, files):
    results = gradescope(folder, files)
    assert results["score"] == 0
    assert "upload one file" in results["tests"][0]["output"]


@posix_only
def test_the_autograder_runs_from_its_own_copy(command, folder):
    write(folder, {"it's.cil": 'import "given.cil"\nimport "basics.cil"\n' + EXERCISE, "given.cil": part(name="given")})
    assert command("grade", "it's.cil", "--autograder", "autograder.zip").status == 0
    root = folder / "gradescope"
    with zipfile.ZipFile("autograder.zip") as archive:
        archive.extractall(root / "source")
    assert "z3-solver" in (root / "source/requirements.txt").read_text()
    subprocess.run(["bash", "-n", root / "source/setup.sh"], check=True)
    # In place of setup.sh: a Python with the dependencies. -S hides any editable install of cilogic itself.
    python = f'#!/bin/sh\nPYTHONPATH="$PYTHONPATH:{sysconfig.get_path("purelib")}" exec "{sys.executable}" -S "$@"\n'
    write(root, {"source/environment/bin/python": python, "submission/mine.cil": part(), "results/.keep": ""})
    (root / "source/environment/bin/python").chmod(0o755)
    shutil.copy(root / "source/run_autograder", root)
    (folder / "given.cil").unlink()
    subprocess.run(["bash", root / "run_autograder"], check=True, capture_output=True)
    assert json.loads((root / "results/results.json").read_text())["score"] == 5
