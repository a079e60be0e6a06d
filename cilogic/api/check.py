"""Checking scripts, and expanding them to strict ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Any

from cilogic.api.result import Result
from cilogic.errors import CilogicError, InputError, Place
from cilogic.files import write_text
from cilogic.kernel import Proof
from cilogic.render.messages import error_json, error_text
from cilogic.script.checker import check_script
from cilogic.script.document import Script
from cilogic.script.loading import FileLoader, find_script
from cilogic.syntax.printer import show
from cilogic.systems import relabelled

if TYPE_CHECKING:
    from cilogic.feedback.advice import Advice

_LONGEST_SHOWN = 200


class Checked(Result):
    """`valid` only if there is a theorem, and the kernel has accepted every one."""

    def __init__(self, scripts: Sequence[Script]) -> None:
        self.scripts = list(scripts)
        for script in scripts:
            if not script.theorems and not script.errors:
                script.errors.append(InputError("no-theorems", "there is no theorem to check", Place(script.file)))
        self.errors = list(dict.fromkeys(error for script in scripts for error in script.all_errors()))
        statuses = {error.exit_status for error in self.errors}
        proved = scripts and all(each.proof or each.confirmed for script in scripts for each in script.theorems)
        if 2 in statuses:
            self.verdict = "error"
        elif statuses == {3}:
            self.verdict = "unknown"
        else:
            self.verdict = "valid" if proved and not statuses else "invalid"
        self.notices = tuple(notice for script in scripts for notice in script.notices)
        self.cross_checks: dict[tuple[str | None, str], str] = {}
        self.advice: dict[CilogicError, Advice] = {}
        self.text: str | None = None  # the strict script, from `expand`
        self._shows_text = False

    @property
    def proofs(self) -> dict[str, Proof]:
        """The accepted theorems, by name. Each names the script's system, or else the weakest that it needs."""
        return {name: proof for script in self.scripts for name, proof in _proofs(script).items()}

    def advise(self, hints: bool = False, strict: bool = False) -> None:
        """Say of each bad line whether it is false, wrongly justified or wrongly cited, within one time limit."""
        if any(error.exit_status == 1 and (hints or error.code != "gap") for error in self.errors):
            from cilogic.feedback.advice import DEFAULT_SECONDS, advise

            end = monotonic() + DEFAULT_SECONDS
            for script in self.scripts:
                self.advice |= advise(script, hints=hints, strict=strict, seconds=end - monotonic())

    def cross_check(self) -> str:
        """Evaluate each accepted line in exact models of its theorem's premises."""
        from cilogic.api.crosscheck import cross_check

        for script in self.scripts:
            for name, proof in _proofs(script).items():
                reason = cross_check(proof)
                self.cross_checks[script.file, name] = "skipped" if reason else "passed"
                if reason:
                    self.notices += (f"the cross-check of {name} was skipped: {reason}",)
        return self._cross_check_summary()

    def _cross_check_summary(self) -> str:
        return "passed" if set(self.cross_checks.values()) == {"passed"} else "skipped"

    def _answers(self) -> list[tuple[str | None, str, str]]:
        """The file, name and finding of each question that was answered rightly."""
        from cilogic.script.questions import question_text

        return [
            (script.file, theorem.name, question_text(theorem.question))
            for script in self.scripts
            for theorem in script.theorems
            if theorem.question and theorem.confirmed
        ]

    def to_json(self) -> dict[str, Any]:
        theorems = [
            {
                "file": script.file,
                "name": name,
                "goal": show(proof.goal),
                "system": proof.context.system.name,
                "steps": len(proof.steps),
                "rules": sorted(proof.rules_used),
                "premises": [show(premise) for premise in proof.premises_used],
            }
            for script in self.scripts
            for name, proof in _proofs(script).items()
        ]
        errors = [
            error_json(error) | ({"feedback": self.advice[error].to_json()} if error in self.advice else {})
            for error in self.errors
        ]
        fields = {"verdict": self.verdict, "errors": errors, "theorems": theorems}
        if answers := self._answers():
            fields["answers"] = [{"file": file, "name": name, "text": text} for file, name, text in answers]
        return (
            fields | {"cross_check": self._cross_check_summary()} | ({"script": self.text} if self._shows_text else {})
        )

    def __str__(self) -> str:
        if self._shows_text:
            return (self.text or "").rstrip("\n")
        lines = []
        for script in self.scripts:
            for name, proof in _proofs(script).items():
                goal = show(proof.goal)
                goal = goal if len(goal) <= _LONGEST_SHOWN else goal[:_LONGEST_SHOWN] + "..."
                facts = [proof.context.system.name, _count(len(proof.steps), "step")]
                facts += [_count(len(proof.premises_used), "premise")] * bool(proof.premises_used)
                facts += [f"cross-check {found}"] if (found := self.cross_checks.get((script.file, name))) else []
                where = f"{script.file}: " if len(self.scripts) > 1 else ""
                lines.append(f"{where}{name}: {goal}  [{', '.join(facts)}]")
        done = [f"{_count(len(lines), 'theorem')} checked by the kernel"] * bool(lines)
        if answers := self._answers():
            lines += [f"{f'{file}: ' * (len(self.scripts) > 1)}{name}: {text}" for file, name, text in answers]
            done.append(f"{_count(len(answers), 'answer')} confirmed")
        if self.verdict == "valid":
            return "\n".join([*lines, f"valid: {' and '.join(done)}"])
        return "\n".join(
            [*lines, *map(error_text, self.errors), f"{self.verdict}: {_count(len(self.errors), 'problem')}"]
        )


def check(
    *files: str | PathLike[str],
    text: str | None = None,
    strict: bool = False,
    feedback: bool = True,
    hints: bool = False,
) -> Checked:
    """Check script files, or a script given as `text`. Every bad line is reported, and none is raised.

    `feedback` searches for what is wrong with each bad line, and `hints` also for the next step at each `?`.
    """
    if not files and text is None:
        raise InputError("usage", "give a file to check, or `text=`")
    loader = FileLoader()
    scripts = [_read(loader, file) for file in files] + ([] if text is None else [loader.read_text(text)])
    result = Checked([check_script(script, strict) for script in scripts])
    if feedback or hints:
        result.advise(hints, strict)
    return result


def expand(
    file: str | PathLike[str] | None = None, output: str | PathLike[str] | None = None, *, text: str | None = None
) -> Checked:
    """Check a script and, if it is valid, rewrite it with no abbreviations. The result's `text` is the new script."""
    from cilogic.elaborate.strict import strict_proof
    from cilogic.script.writer import script_text

    result = check(*([] if file is None else [file]), text=text)
    if result.verdict == "valid":
        script, path = result.scripts[0], None if output is None else Path(output)
        if not result.proofs:
            raise InputError("no-theorems", "there is no proof to expand, only answers", Place(script.file))
        if questions := [theorem.name for theorem in script.theorems if theorem.question]:
            result.notices += (f"the strict script leaves out what has no proof: {', '.join(questions)}",)
        script.theorems = [replace(each, proof=each.proof and strict_proof(each.proof)) for each in script.theorems]
        premises = [*script.premises, *(premise for theorem in script.theorems for premise in theorem.premises)]
        names = {formula: name for name, formula in premises if name}
        result.text = script_text(_proofs(script), path, script.vocabulary, names)
        result._shows_text = path is None
        if path:
            write_text(path, result.text, script.inputs)
    return result


def _read(loader: FileLoader, file: str | PathLike[str]) -> Script:
    if isinstance(file, str) and "\n" in file:
        raise InputError("usage", "this looks like a script, not the name of a file", hint="pass it as `text=`")
    try:
        return loader.read_file(find_script(file))
    except CilogicError as error:
        return Script(str(file), errors=[error])


def _proofs(script: Script) -> dict[str, Proof]:
    return {
        theorem.name: theorem.proof if script.declared_system else relabelled(theorem.proof)
        for theorem in script.theorems
        if theorem.proof
    }


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"
