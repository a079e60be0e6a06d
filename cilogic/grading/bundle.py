"""An exercise with the files that it reads, to be unpacked on another machine or in an autograder."""

from __future__ import annotations

import os
from dataclasses import dataclass
from pathlib import Path

from cilogic.errors import InputError, Place
from cilogic.grading.exercise import Exercise
from cilogic.grading.output_folder import fill
from cilogic.script.document import Range


@dataclass(frozen=True, slots=True)
class Bundle:
    main: str
    files: dict[str, bytes]  # by their paths below the folder that holds them all
    values: dict[str, Range]

    def unpack(self, folder: Path) -> Path:
        fill(folder, self.files)
        return folder / self.main


def bundle(exercise: Exercise) -> Bundle:
    paths = [Path(os.path.abspath(path)) for path in exercise.script.inputs]
    try:
        root = os.path.commonpath([path.parent for path in paths])
        files = {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}
    except (OSError, ValueError) as error:
        message = f"the exercise's files cannot be gathered: {error}"
        raise InputError("unreadable-file", message, Place(exercise.script.file)) from None
    return Bundle(next(iter(files)), files, exercise.values)
