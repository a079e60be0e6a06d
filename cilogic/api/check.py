"""Checking scripts, and expanding them to strict ones."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from os import PathLike
from pathlib import Path, PurePath
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from cilogic.api.admissibility import doubt_about
from cilogic.api.result import Result
from cilogic.errors import CilogicError, InputError, Place
from cilogic.files import read_text, write_text
from cilogic.grading.allowed import held_to_exercise
from cilogic.kernel import Proof
from cilogic.render.claims import Claim, tally, theorem_claim
from cilogic.render.document import Block, Detail, Document, Json
from cilogic.render.messages import error_json, error_text, terminal_safe
from cilogic.render.phrases import counted
from cilogic.script.checker import check_script
from cilogic.script.document import Script
from cilogic.script.loading import FileLoader, find_script
from cilogic.script.questions import question_text
from cilogic.wording import option

if TYPE_CHECKING:
    from cilogic.feedback.advice import Advice


class Accepted(NamedTuple):
    file: str | None
    name: str
    claim: Claim


class Checked(Result):
    """`valid` only if there is a theorem, and the kernel has accepted every one."""

    text: str | None = None  # the strict script, from `expand`

    def __init__(self, scripts: Sequence[Script]) -> None:
        self.scripts = list(scripts)
        self.errors = list(dict.fromkeys(error for script in scripts for error in _errors(script)))
        statuses = {error.exit_status for error in self.errors}
        proved = scripts and all(each.proof or each.confirmed for script in scripts for each in script.theorems)
        if InputError.exit_status in statuses:
            self.verdict = "error"
        elif statuses == {3}:
            self.verdict = "unknown"
        else:
            self.verdict = "valid" if proved and not statuses else "invalid"
        self.notices = tuple(notice for script in scripts for notice in script.notices)
        self.cross_checks: dict[tuple[str | None, str], str] = {}
        self.advice: dict[CilogicError, Advice] = {}

    @cached_property
    def accepted(self) -> list[Accepted]:
        return [
            Accepted(script.file, theorem.name, claim)
            for script in self.scripts
            for theorem in script.theorems
            if (claim := theorem_claim(theorem, script))
        ]

    @property
    def proofs(self) -> Mapping[str, Proof]:
        """The accepted theorems, by name. Each names the script's system, or else the weakest that it needs."""
        return {name: claim.proofs[0] for _, name, claim in self.accepted}

    @cached_property
    def _notes(self) -> tuple[str, ...]:  # type: ignore[override]
        """Found only when they are shown, since an editor checks at every keystroke."""
        proofs = [claim.proofs[0] for _, _, claim in self.accepted]
        networks = {proof.context.network: None for proof in proofs if proof.uses_network and proof.context.network}
        return tuple(doubt.reason for doubt in map(doubt_about, networks) if doubt)

    def advise(self, hints: bool = False, strict: bool = False) -> None:
        """Say of each bad line whether it is false, wrongly justified or wrongly cited, within one time limit."""
        if any(error.exit_status == 1 and (hints or error.code != "gap") for error in self.errors):
            from cilogic.feedback.advice import DEFAULT_SECONDS, advise

            end = monotonic() + DEFAULT_SECONDS
            for script in self.scripts:
                self.advice |= advise(script, hints=hints, strict=strict, seconds=end - monotonic())
            for error, advice in self.advice.items():
                if str(advice) not in (error.hint or ""):
                    error.hint = f"{error.hint}\n{advice}" if error.hint else str(advice)

    def cross_check(self) -> str:
        """Evaluate each accepted line in exact models of its theorem's premises."""
        from cilogic.api.crosscheck import cross_check

        for file, name, claim in self.accepted:
            reason = cross_check(claim.proofs[0])
            self.cross_checks[file, name] = "skipped" if reason else "passed"
            if reason:
                self.notices += (f"the cross-check of {name} was skipped: {reason}",)
        return self._cross_check_summary()

    def inputs(self) -> list[Path]:
        return [file for script in self.scripts for file in script.inputs]

    def traced(self, detail: Detail) -> Document:
        """The theorems as their authors wrote them."""
        from cilogic.render.parts import with_scripts

        title = ", ".join(PurePath(script.file).name for script in self.scripts if script.file) or "A script"
        return with_scripts(replace(self.document(), title=title, answer=[]), self.scripts, self.errors, detail)

    def _cross_check_summary(self) -> str:
        return "passed" if set(self.cross_checks.values()) == {"passed"} else "skipped"

    def _confirmed(self) -> list[tuple[str | None, str, str]]:
        """The file, name and finding of each question that was answered rightly."""
        return [
            (script.file, theorem.name, question_text(theorem.question))
            for script in self.scripts
            for theorem in script.theorems
            if theorem.question and theorem.confirmed
        ]

    def _fields(self) -> Json:
        errors = [
            error_json(error) | ({"feedback": self.advice[error].to_json()} if error in self.advice else {})
            for error in self.errors
        ]
        theorems = [{"file": file, "name": name, **claim.to_json()} for file, name, claim in self.accepted]
        fields: Json = {"errors": errors, "theorems": theorems}
        if answers := self._confirmed():
            fields["answers"] = [{"file": file, "name": name, "text": text} for file, name, text in answers]
        return fields | {"cross_check": self._cross_check_summary()}

    def _answer(self) -> list[Block]:
        blocks: list[Block] = []
        for file, name, claim in self.accepted:
            outcome = self.cross_checks.get((file, name))
            blocks += claim.brief(self._placed(file, name), [f"cross-check {outcome}"] if outcome else [])
        answers = self._confirmed()
        blocks += [f"{self._placed(file, name)}: {text}" for file, name, text in answers]
        if self.verdict != "valid":
            return [*blocks, *map(error_text, self.errors), f"{self.verdict}: {counted(len(self.errors), 'problem')}"]
        done = [tally([claim for _, _, claim in self.accepted])] if self.accepted else []
        if answers:
            done.append(f"{counted(len(answers), 'answer')} confirmed")
        return [*blocks, f"valid: {' and '.join(done)}"]

    def _placed(self, file: str | None, name: str) -> str:
        return f"{file}: {name}" if len(self.scripts) > 1 else name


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
        result = Marked(read_text(path) if path else text or "", sheet_for(sheet, student), path and str(path))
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


def _errors(script: Script) -> list[CilogicError]:
    if script.theorems or script.errors:
        return script.all_errors()
    return [*script.all_errors(), InputError("no-theorems", "there is no theorem to check", Place(script.file))]
