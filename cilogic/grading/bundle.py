"""An exercise with the files that it reads, to be unpacked on another machine or in an autograder."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from cilogic.errors import InputError, Place
from cilogic.files import relative_names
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
    try:
        files = {name: path.read_bytes() for path, name in relative_names(exercise.script.inputs).items()}
    except (OSError, ValueError) as error:
        message = f"the exercise's files cannot be gathered: {error}"
        raise InputError("unreadable-file", message, Place(exercise.script.file)) from None
    return Bundle(next(iter(files)), files, exercise.values)
