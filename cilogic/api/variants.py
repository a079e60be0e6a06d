"""Writing a variant of a sheet for each student."""

from __future__ import annotations

from os import PathLike
from pathlib import Path

from cilogic.api.result import Result
from cilogic.errors import InputError, Place
from cilogic.files import read_text
from cilogic.grading.bundle import bundle
from cilogic.grading.exercise import load_exercise
from cilogic.grading.handout import variant_text
from cilogic.grading.lms.roster import read_roster
from cilogic.grading.output_folder import built_aside, file_name, fill, require_new
from cilogic.grading.solvability import require_solvable
from cilogic.grading.variants import Variants
from cilogic.render.document import Block, Json
from cilogic.render.phrases import counted
from cilogic.script.loading import find_script


class HandedOut(Result):
    verdict = "written"

    def __init__(self, folder: Path, numbers: dict[str, dict[str, str]], checked: int) -> None:
        self.folder, self.checked = folder, checked
        self.numbers = numbers  # for each student's id, the number that each name stands for

    def _fields(self) -> Json:
        files = {student: str(self.folder / f"{student}.cil") for student in self.numbers}
        variants = [{"student": each, "file": files[each], "numbers": self.numbers[each]} for each in self.numbers]
        return {"folder": str(self.folder), "checked": self.checked, "variants": variants}

    def _answer(self) -> list[Block]:
        sheets, variants = counted(len(self.numbers), "sheet"), counted(self.checked, "variant")
        return [f"wrote {sheets} to {self.folder}; every question has an answer in {variants}"]


def variants(
    sheet: str | PathLike[str],
    roster: str | PathLike[str],
    output: str | PathLike[str],
    *,
    solution: str | PathLike[str] | None = None,
) -> HandedOut:
    """Write `<id>.cil` for each student into a new folder, with the files that the sheet reads.

    Nothing is written if a question has no answer in some variant, or if the `solution` would lose a point in one.
    """
    require_new(folder := Path(output))
    students = [student.id for student in read_roster(Path(roster)).students]
    exercise = load_exercise(path := find_script(sheet))
    packed = bundle(exercise)
    if "/" in packed.main:
        message = "the sheet reads a file outside its own folder, which its variants would not find"
        raise InputError("outside-folder", message, Place(str(path)), "move that file beside the sheet")
    files = {name: data for name, data in packed.files.items() if name != packed.main}
    taken = {name.casefold() for name in files}
    for student in students:
        if file_name(student) != student or f"{student}.cil".casefold() in taken:
            raise InputError("roster-id", f"the id `{student}` cannot be a file's name", Place(str(roster)))
    each = Variants(exercise)
    checked = require_solvable(each, students, None if solution is None else find_script(solution))
    text, numbers = read_text(path), {student: dict(each.of(student).choices) for student in students}
    files |= {f"{student}.cil": variant_text(text, numbers[student], student).encode() for student in students}
    with built_aside(folder) as built:
        fill(built, files)
    result = HandedOut(folder, numbers, checked)
    return result if exercise.script.varied else result.with_notices("the sheet has no `vary`, so all get the same")
