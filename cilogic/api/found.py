"""Results whose proofs cilogic found, and can save."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Self

from cilogic.api.result import Result
from cilogic.errors import InputError
from cilogic.files import write_text
from cilogic.render.claims import Claim
from cilogic.render.document import Json

if TYPE_CHECKING:
    from cilogic.syntax.vocabulary import Vocabulary

QUICK_STATES = 4096  # a cross-check within so many is made unasked


class Found(Result):
    _vocabulary: Vocabulary | None = None  # what the question declared

    def script(self, path: str | PathLike[str] | None = None) -> str:
        """The proofs as a script, to be kept at `path`. It opens with the notes, as comments."""
        from cilogic.script.writer import script_text

        if not self.proofs:
            raise InputError("no-proof", "there is no proof to write")
        return script_text(self.proofs, None if path is None else Path(path), self._vocabulary, notices=self.notes)

    def save(self, path: str | PathLike[str]) -> None:
        write_text(Path(path), self.script(path), self.inputs())

    def save_if_proved(self, path: Path) -> Self:
        """Save the proofs; or if there are none, leave the file alone and give the result with a notice of that."""
        if not self.proofs:
            return self.with_notices(f"there is no proof, so {path} was not written")
        self.save(path)
        return self

    def to_json(self) -> Json:
        theorems = [{"name": name, **Claim(proof).to_json()} for name, proof in self.proofs.items()]
        return super().to_json() | {"theorems": theorems}


class CrossChecked(Found):
    """Its proofs are about a network, so the model checker can evaluate them."""

    _cross_check = "skipped", "it was not asked for"  # the outcome, and why

    def cross_check(self, max_states: int | None = None) -> str:
        """Evaluate every line in the network's Kripke structure: `passed`, or `skipped` if that is too large."""
        from cilogic.provers.crosscheck import MAX_STATES, cross_check

        reasons = [cross_check(proof, max_states or MAX_STATES) for proof in self.proofs.values()]
        reason = next(filter(None, reasons or ["there is no proof"]), None)
        self._cross_check = ("skipped", reason) if reason else ("passed", "every line holds in the Kripke structure")
        return self._cross_check[0]

    def _cross_check_line(self) -> str:
        outcome, detail = self._cross_check
        return f"cross-check {outcome}: {detail}"
