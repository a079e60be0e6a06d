"""A Gradescope autograder: the exercise, this very copy of cilogic, and the two scripts that Gradescope runs."""

from __future__ import annotations

import os
import shlex
import shutil
from collections.abc import Iterator
from importlib.metadata import requires
from math import ceil
from pathlib import Path

from cilogic.errors import InputError, Place
from cilogic.files import shipped
from cilogic.grading.bundle import Bundle
from cilogic.grading.exercise import load_exercise
from cilogic.grading.grader import MAX_FILES_OF_ONE_STUDENT
from cilogic.grading.lms.gradebook import csv_text
from cilogic.grading.lms.roster import ALIAS_COLUMNS, Roster
from cilogic.grading.marking_worker import resting_mebibytes
from cilogic.grading.output_folder import built_aside
from cilogic.workers import Limits

_DEFAULT_MEBIBYTES, _DEFAULT_MINUTES, _DEFAULT_CORES = 768, 10, 0.5  # of a Gradescope container
_SPARE_MEBIBYTES = 32  # what a worker may take between two looks at it
_WHOSE = " --roster source/roster.csv --metadata submission_metadata.json"

# The image's own Python may be older than cilogic needs, and uv then fetches one.
_SETUP = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
python3 -m pip install --target tools uv
tools/bin/uv venv --python ">=3.11,<3.14" environment
tools/bin/uv pip install --python environment --compile-bytecode -r requirements.txt
"""

# Gradescope runs a copy of this from /autograder, which also holds source/, submission/ and results/.
_RUN = """\
#!/usr/bin/env bash
set -euo pipefail
cd "$(dirname "$0")"
PYTHONPATH="$PWD/source" source/environment/bin/python -P -m cilogic grade {exercise} submission \\
  --gradescope results/results.json --timeout {seconds:g} --memory {mebibytes} --jobs 1{whose}
"""


def write_autograder(bundle: Bundle, target: Path, limits: Limits, roster: Roster | None) -> None:
    """Write a folder or, if the name ends in `.zip`, the archive to upload. Nothing is overwritten."""
    with built_aside(target) as built:
        if target.suffix.lower() == ".zip":
            _fill(folder := built.parent / "autograder", bundle, limits, roster)
            Path(shutil.make_archive(str(folder), "zip", folder)).rename(built)
        else:
            _fill(built, bundle, limits, roster)


def settings_to_raise(bundle: Bundle, limits: Limits) -> Iterator[str]:
    """Those of Gradescope's defaults that the worst upload could exceed."""
    # The command holds the exercise too, beside its one worker.
    mebibytes = 2 * resting_mebibytes(bundle, limits) + limits.mebibytes + _SPARE_MEBIBYTES
    if mebibytes > _DEFAULT_MEBIBYTES:
        yield f"raise the container's memory to {mebibytes:,} MB or more; Gradescope's default is {_DEFAULT_MEBIBYTES}"
    minutes = ceil(MAX_FILES_OF_ONE_STUDENT * limits.seconds / _DEFAULT_CORES / 60) + 1
    if minutes > _DEFAULT_MINUTES:
        yield f"raise the autograder's timeout to {minutes} minutes or more; Gradescope's default is {_DEFAULT_MINUTES}"


def _fill(folder: Path, bundle: Bundle, limits: Limits, roster: Roster | None) -> None:
    exercise = bundle.unpack(folder / "exercise")
    _require_portable(exercise, folder, bundle)
    # Neither the playground's assets nor the course's solutions are needed for marking.
    ignore = shutil.ignore_patterns("__pycache__", "shipped", "web", "solutions")
    shutil.copytree(Path(__file__).parents[2], folder / "cilogic", ignore=ignore)
    for name in ("axioms", "proofs"):
        shutil.copytree(shipped(name), folder / "cilogic" / "shipped" / name, ignore=ignore)
    needed = [line for line in requires("cilogic") or () if "extra ==" not in line]
    (folder / "requirements.txt").write_bytes("".join(f"{line}\n" for line in needed).encode())
    if roster:  # with no more of it than finds a student
        keys = [key for key in roster.columns if key in ALIAS_COLUMNS]
        rows = [[student.id, *(student.cells[key] for key in keys)] for student in roster.students]
        (folder / "roster.csv").write_bytes(csv_text([["id", *keys], *rows]).encode())
    path = shlex.quote(f"source/exercise/{bundle.main}")
    run = _RUN.format(exercise=path, seconds=limits.seconds, mebibytes=limits.mebibytes, whose=_WHOSE if roster else "")
    for name, text in (("setup.sh", _SETUP), ("run_autograder", run)):
        (folder / name).write_bytes(os.fsencode(text))  # bytes, since bash needs `\n` even if this is Windows
        (folder / name).chmod(0o755)


def _require_portable(exercise: Path, folder: Path, bundle: Bundle) -> None:
    for path in load_exercise(exercise, bundle.values).script.inputs:
        if not path.resolve().is_relative_to(folder.resolve()):
            hint = "name it by its path from the exercise's folder"
            raise InputError("absolute-path", "the autograder will not have this file", Place(str(path)), hint)
