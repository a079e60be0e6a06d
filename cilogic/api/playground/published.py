"""An instructor's sheets, and the files that they read. A site carries these beside the files that cilogic ships."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple

from cilogic.errors import CilogicError, InputError, LimitError, Place
from cilogic.files import absolute, read_bytes, read_text, relative_names, shipped
from cilogic.script.allowance import is_exercise
from cilogic.script.document import Script
from cilogic.script.loading import FileLoader, WatchingLoader, find_script, library

MAX_PUBLISHED_BYTES = 32 * 2**20
SOLUTIONS = "course/solutions"  # among the shipped scripts
NOT_AN_EXERCISE = ("already-answered", "no-questions")  # the codes with which the grader says so
_INDEX = "published/sheets.json"
_ASK = "give the sheet as students are to get it, or add --solutions to publish it as it is"


class Publication(NamedTuple):
    sheets: dict[str, str]  # their texts, by their names
    files: dict[str, bytes]  # by their paths among the shipped files
    inputs: list[Path]


def publication(paths: Sequence[Path], solutions: bool) -> Publication:
    """The sheets with their imports and networks, laid out as they are now, so that each finds the others."""
    scripts = [_read(path, solutions) for path in dict.fromkeys(absolute(find_script(path)) for path in paths)]
    inputs = list(dict.fromkeys(absolute(path) for script in scripts for path in script.inputs))
    if sum(path.stat().st_size for path in inputs) > MAX_PUBLISHED_BYTES:
        message = f"the sheets and the files that they read hold more than {MAX_PUBLISHED_BYTES >> 20} MiB"
        raise LimitError("file-too-large", message)
    try:
        names = relative_names(inputs)
    except ValueError:
        raise InputError("usage", "the sheets must be on one drive") from None
    places = {path: f"published/files/{name}" for path, name in names.items()}
    sheets = [absolute(script.inputs[0]) for script in scripts]
    distinct = len({path.name for path in sheets}) == len(sheets)
    named = {f"sheets/{path.name if distinct else names[path]}": path for path in sheets}
    files = {place: path.read_bytes() for path, place in places.items()}
    files[_INDEX] = json.dumps({name: places[path] for name, path in named.items()}).encode()
    return Publication({name: read_text(path) for name, path in named.items()}, files, inputs)


def shipped_files(solutions: bool) -> dict[str, bytes]:
    paths = [path for folder in ("axioms", "proofs") for path in sorted(shipped(folder).rglob("*")) if path.is_file()]
    files = {path.relative_to(shipped("proofs").parent).as_posix(): path.read_bytes() for path in paths}
    return {name: content for name, content in files.items() if solutions or "solutions" not in name.split("/")}


@cache
def published_sheets() -> dict[str, Path]:
    """Those of the site in which this runs. Anywhere else there are none."""
    folder = shipped("proofs").parent
    places = json.loads(read_bytes(folder / _INDEX)) if (folder / _INDEX).is_file() else {}
    return {name: folder / place for name, place in places.items()}


def sheet_path(name: str) -> Path | None:
    """Of a text in the menu, if it is one of the site's sheets or of the shipped course's."""
    return library().get(name) if name.rpartition("/")[0] == "course" else published_sheets().get(name)


@lru_cache(maxsize=16)
def page_loader(sheet: str) -> FileLoader:
    """It is kept, so that a sheet's lemmas and networks are not read again at each keystroke."""
    return _PublishedLoader(sheet)


class _PublishedLoader(WatchingLoader):
    """Finds the site's files and the shipped ones, and never any other."""

    def __init__(self, sheet: str) -> None:
        """A text that is in no file finds what its `sheet` does, or failing that, what another sheet does."""
        super().__init__()
        sheets = published_sheets()
        self._folders = [sheets[name].parent for name in sorted(sheets, key=lambda name: name != sheet)]

    def local(self, name: str, script: Script) -> Path | None:
        for folder in [Path(script.file).parent] if script.file else self._folders:
            path = absolute(folder / name)
            if self._folders and path.is_relative_to(shipped("published")) and os.path.isfile(path):
                return path
        return None


class _RelativeLoader(FileLoader):
    def local(self, name: str, script: Script) -> Path | None:
        if Path(name).anchor or "\\" in name:
            hint = "write the path from the sheet's folder, with `/` between its parts"
            raise InputError("unportable-path", f"a student's browser cannot find `{name}`", hint=hint)
        return super().local(name, script)


def _read(path: Path, solutions: bool) -> Script:
    script = _RelativeLoader().read_file(path)
    for error in script.all_errors():
        raise error
    if script.varied:
        hint = "hand out the files that `cilogic variants` writes: each student can open theirs on the site"
        raise InputError("varied-sheet", "this sheet is different for each student", Place(script.file), hint)
    if not solutions:
        _refuse_solutions(path, script)
    return script


def _refuse_solutions(path: Path, script: Script) -> None:
    from cilogic.grading.exercise import exercise_of

    try:
        asked = exercise_of(script).questions
    except CilogicError as error:
        error.hint = _ASK if error.code in NOT_AN_EXERCISE else error.hint
        raise
    for other in script.imported():
        for theorem in other.theorems:
            is_asked = theorem.name in asked and theorem.goal == asked[theorem.name].theorem.goal
            if theorem.attempted and (theorem.question or is_exercise(theorem) or is_asked):
                message = f"{path.name} imports the solution of `{theorem.name}`"
                raise InputError("already-answered", message, Place(other.file, theorem.source.line), _ASK)
