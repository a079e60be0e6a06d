"""Checking scripts, and expanding them to strict ones."""

from __future__ import annotations

from os import PathLike
from pathlib import Path

from cilogic.api.checked import Accepted, Checked
from cilogic.api.result import Result
from cilogic.errors import CilogicError, InputError, Place
from cilogic.files import read_text, write_text
from cilogic.grading.demands import held_to_exercise
from cilogic.render.document import Detail, Document, Json
from cilogic.render.messages import terminal_safe
from cilogic.script.checker import check_script
from cilogic.script.document import Script
from cilogic.script.loading import FileLoader, find_script
from cilogic.wording import option


class Expanded(Checked):
    """A valid script, with its proofs made strict. It prints as the new script unless that has a `path`."""

    text: str

    def __init__(self, script: Script, path: Path | None) -> None:
        from cilogic.elaborate.strict import strict_proof
        from cilogic.script.writer import script_text

        super().__init__([script])
        if not self.accepted:
            raise InputError("no-theorems", "there is no proof to expand, only answers", Place(script.file))
        if questions := [theorem.name for theorem in script.theorems if theorem.question]:
            self.notices += (f"the strict script leaves out what has no proof: {', '.join(questions)}",)
        self.accepted = [
            Accepted(file, name, claim.with_proof(strict_proof(claim.proofs[0]))) for file, name, claim in self.accepted
        ]
        premises = [*script.premises, *(premise for theorem in script.theorems for premise in theorem.premises)]
        names = {formula: name for name, formula in premises if name}
        self.text, self._path = script_text(self.proofs, path, script.vocabulary, names, notices=self.notes), path

    def output(self) -> str:
        return super().output() if self._path else terminal_safe(self.text.rstrip("\n"))

    def __str__(self) -> str:
        return super().__str__() if self._path else self.output()  # the script has its notes, as comments

    def traced(self, detail: Detail) -> Document:
        """The strict proofs, which have replaced the authors' lines."""
        return Result.traced(self, detail)

    def _fields(self) -> Json:
        return super()._fields() | ({} if self._path else {"script": self.text})


def check(
    *files: str | PathLike[str],
    text: str | None = None,
    strict: bool = False,
    feedback: bool = True,
    hints: bool = False,
    sheet: str | PathLike[str] | None = None,
    student: str | None = None,
) -> Checked:
    """Check script files, or a script given as `text`. Every bad line is reported, and none is raised.

    `feedback` searches for what is wrong with each bad line, and `hints` also for the next step at each `?`.
    With a `sheet`, the script is checked as the grader will check it, against this `student`'s variant if it varies.
    """
    if not files and text is None:
        raise InputError("usage", "give a file to check, or `text=`")
    result: Checked
    if sheet is not None:
        from cilogic.api.marked import Marked, sheet_for

        if strict or len(files) + (text is not None) > 1:
            raise InputError("usage", "against a sheet, one script is checked, and as strictly as the sheet says")
        path = find_script(files[0]) if files else None
        result = Marked(read_text(path) if path else text or "", sheet_for(sheet, student), str(path) if path else None)
    elif student is not None:
        raise InputError("usage", f"a student has a variant of a sheet: give {option('sheet', 'SHEET.cil')} too")
    else:
        loader = FileLoader()
        scripts = [_read(loader, file) for file in files] + ([] if text is None else [loader.read_text(text)])
        result = Checked([held_to_exercise(check_script(script, strict)) for script in scripts])
    if feedback or hints:
        result.advise(hints, strict)
    return result


def expand(
    file: str | PathLike[str] | None = None, output: str | PathLike[str] | None = None, *, text: str | None = None
) -> Checked:
    """Check a script and, if it is valid, rewrite it with no abbreviations. The result's `text` is the new script."""
    checked = check(text=text) if file is None else check(file, text=text)
    if not checked:
        return checked
    expanded = Expanded(checked.scripts[0], None if output is None else Path(output))
    if output is not None:
        write_text(Path(output), expanded.text, expanded.inputs())
    return expanded


def _read(loader: FileLoader, file: str | PathLike[str]) -> Script:
    if isinstance(file, str) and "\n" in file:
        raise InputError("usage", "this looks like a script, not the name of a file", hint="pass it as `text=`")
    try:
        return loader.read_file(find_script(file))
    except CilogicError as error:
        return Script(str(file), errors=[error])
