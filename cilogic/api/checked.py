"""The result of checking scripts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PurePath
from time import monotonic
from typing import TYPE_CHECKING, NamedTuple

from cilogic.api.admissibility import doubt_about
from cilogic.api.result import Result
from cilogic.errors import CilogicError, InputError, LimitError, Place
from cilogic.kernel import Proof, Rejection
from cilogic.render.claims import Claim, tally, theorem_claim
from cilogic.render.document import Block, Detail, Document, Json
from cilogic.render.messages import error_json, error_text
from cilogic.render.phrases import counted
from cilogic.script.document import Script
from cilogic.script.questions import question_text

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
        elif statuses == {LimitError.exit_status}:
            self.verdict = "unknown"
        else:
            self.verdict = "valid" if proved and not statuses else "invalid"
        self.notices = tuple(notice for script in scripts for notice in dict.fromkeys(script.notices))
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
        """The accepted theorems by name, or as `file: name` where two files use one name.

        Each names the script's system, or else the weakest that it needs.
        """
        uses = Counter(name for _, name, _ in self.accepted)
        return {f"{file}: {name}" if uses[name] > 1 else name: claim.proofs[0] for file, name, claim in self.accepted}

    @cached_property
    def _notes(self) -> tuple[str, ...]:  # type: ignore[override]
        """Found only when they are shown, since an editor checks at every keystroke."""
        proofs = [claim.proofs[0] for _, _, claim in self.accepted]
        networks = {proof.context.network: None for proof in proofs if proof.uses_network and proof.context.network}
        return tuple(doubt.reason for doubt in map(doubt_about, networks) if doubt)

    def advise(self, hints: bool = False, strict: bool = False) -> None:
        """Say of each bad line whether it is false, wrongly justified or wrongly cited, within one time limit."""
        if any(isinstance(error, Rejection) and (hints or error.code != "gap") for error in self.errors):
            from cilogic.feedback.advice import DEFAULT_SECONDS, advise

            end = monotonic() + DEFAULT_SECONDS
            for script in self.scripts:
                self.advice |= advise(script, hints=hints, strict=strict, seconds=end - monotonic())
            for error, advice in self.advice.items():
                if str(advice) not in (error.hint or ""):
                    error.hint = f"{error.hint}\n{advice}" if error.hint else str(advice)

    def cross_check(self) -> str:
        """Evaluate each accepted line in exact models of its theorem's premises."""
        from cilogic.provers.crosscheck import cross_check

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


def _errors(script: Script) -> list[CilogicError]:
    if script.theorems or script.errors:
        return script.all_errors()
    return [*script.all_errors(), InputError("no-theorems", "there is no theorem to check", Place(script.file))]
