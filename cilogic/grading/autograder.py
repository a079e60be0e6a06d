"""A Gradescope autograder: the exercise, this very copy of cilogic, and the two scripts that Gradescope runs."""

from __future__ import annotations

import os
import shlex
import shutil
from importlib.metadata import requires
from pathlib import Path
from tempfile import TemporaryDirectory

from cilogic.errors import InputError, Place
from cilogic.files import shipped
from cilogic.grading.bundle import Bundle
from cilogic.grading.exercise import load_exercise
from cilogic.workers import Limits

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
  --gradescope results/results.json --timeout {seconds:g} --memory {mebibytes}
"""


def write_autograder(bundle: Bundle, target: Path, limits: Limits) -> None:
    """Write a folder or, if the name ends in `.zip`, the archive to upload. Nothing is overwritten."""
    place = Place(str(target))
    if os.path.lexists(target):
        raise InputError("exists", "this exists already, so it was not overwritten", place, "remove it first")
    try:
        with TemporaryDirectory(dir=target.parent, prefix=".cilogic-") as scratch:
            built = folder = Path(scratch, "autograder")
            _fill(folder, bundle, limits)
            if target.suffix.lower() == ".zip":
                built = Path(shutil.make_archive(str(folder), "zip", folder))
            built.rename(target)
    except OSError as error:
        raise InputError("unwritable-file", f"cannot write the autograder: {error.strerror}", place) from None


def _fill(folder: Path, bundle: Bundle, limits: Limits) -> None:
    exercise = bundle.unpack(folder / "exercise")
    _require_portable(exercise, folder, bundle)
    # Neither the playground's assets nor the course's solutions are needed for marking.
    ignore = shutil.ignore_patterns("__pycache__", "shipped", "web", "solutions")
    shutil.copytree(Path(__file__).parents[1], folder / "cilogic", ignore=ignore)
    for name in ("axioms", "proofs"):
        shutil.copytree(shipped(name), folder / "cilogic" / "shipped" / name, ignore=ignore)
    needed = [line for line in requires("cilogic") or () if "extra ==" not in line]
    (folder / "requirements.txt").write_bytes("".join(f"{line}\n" for line in needed).encode())
    path = shlex.quote(f"source/exercise/{bundle.main}")
    run = _RUN.format(exercise=path, seconds=limits.seconds, mebibytes=limits.mebibytes)
    for name, text in (("setup.sh", _SETUP), ("run_autograder", run)):
        (folder / name).write_bytes(os.fsencode(text))  # bytes, since bash needs `\n` even if this is Windows
        (folder / name).chmod(0o755)


def _require_portable(exercise: Path, folder: Path, bundle: Bundle) -> None:
    for path in load_exercise(exercise, bundle.values).script.inputs:
        if not path.resolve().is_relative_to(folder.resolve()):
            hint = "name it by its path from the exercise's folder"
            raise InputError("absolute-path", "the autograder will not have this file", Place(str(path)), hint)
