"""Writing a script anew: with its advice taken, or with its lines renumbered."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from os import PathLike
from pathlib import Path
from time import monotonic

from cilogic.api.checked import Checked
from cilogic.api.result import Result
from cilogic.errors import InputError, Place
from cilogic.feedback.fixes import Fix, Fixer, applied, renumbered_text
from cilogic.files import decode, read_bytes, tidy, write_text
from cilogic.grading.demands import held_to_exercise
from cilogic.render.document import Block, Json
from cilogic.render.messages import terminal_safe
from cilogic.render.phrases import counted
from cilogic.script.checker import check_script
from cilogic.script.loading import FileLoader, find_script
from cilogic.wording import option

FIX_SECONDS = 60.0

_File = str | PathLike[str] | None


class Rewritten(Result):
    """A script's new `text`. It prints as that, unless it was saved. The verdict is that of the new text."""

    def __init__(self, text: str, changes: list[str], path: Path | None, checked: Checked | None = None) -> None:
        self.text, self.changes, self.path, self.checked = text, changes, path, checked
        self.verdict = checked.verdict if checked is not None else "renumbered"

    def output(self) -> str:
        return super().output() if self.path else terminal_safe(self.text.removesuffix("\n"))

    def messages(self) -> str:
        return "" if self.path else super().output()

    def _fields(self) -> Json:
        fields = self.checked.to_json() if self.checked is not None else {}
        return fields | {"changes": self.changes} | ({"file": str(self.path)} if self.path else {"script": self.text})

    def _answer(self) -> list[Block]:
        saved = f", saved in {self.path}" if self.path else ""
        blocks: list[Block] = [*self.changes, counted(len(self.changes), "change") + saved]
        return blocks if self.checked is None else [*blocks, *str(self.checked).split("\n")]

    @property
    def notes(self) -> tuple[str, ...]:
        return () if self.checked is None else self.checked.notes


class _Original:
    """The script that is rewritten, and where its new text goes."""

    def __init__(self, file: _File, text: str | None, output: _File, in_place: bool) -> None:
        if (file is None) == (text is None) or (in_place and (file is None or output is not None)):
            message = f"give one script, and at most one of {option('output', 'FILE')} and {option('in-place')}"
            raise InputError("usage", message)
        self.path = None if file is None else Path(file) if in_place else find_script(file)
        self.file, self.in_place = None if self.path is None else str(self.path), in_place
        self.target = self.path if in_place else None if output is None else Path(output)
        if self.target and self.target.suffix.lower() == ".gz":
            raise InputError("usage", "a script cannot be saved compressed", Place(str(self.target)))
        self.data = b"" if self.path is None else read_bytes(self.path)
        self.text = decode(self.data, self.file) if text is None else tidy(text)

    def save(self, text: str, inputs: list[Path]) -> None:
        if self.target is None or (self.in_place and text == self.text):
            return
        if self.path and self.in_place and read_bytes(self.path) != self.data:
            raise InputError("changed-meanwhile", "the file was changed meanwhile, so it is left", Place(self.file))
        inputs = [*inputs, *([self.path] if self.path and not self.in_place else [])]
        write_text(self.target, text.replace("\n", "\r\n") if b"\r" in self.data else text, inputs)


def fix(
    file: _File = None,
    output: _File = None,
    *,
    text: str | None = None,
    in_place: bool = False,
    strict: bool = False,
    hints: bool = False,
) -> Rewritten:
    """Mend each line for which the advice has a whole repair. With `hints`, also follow the hints at each gap."""
    original, loader = _Original(file, text, output, in_place), FileLoader()
    text, changes, end = original.text, [], monotonic() + FIX_SECONDS
    while True:
        script = held_to_exercise(check_script(loader.read_text(text, original.file), strict))
        checked = Checked([script])
        checked.advise(hints, strict)
        fixes = list(_apart(checked, Fixer(script, text, checked.advice), hints)) if monotonic() < end else []
        if not fixes:
            break
        changes += [_described(each, text) for each in fixes]
        text = applied(text, fixes)
    original.save(text, script.inputs)
    for error in checked.errors:
        if original.target and error.place.file == original.file:  # its lines are those of the new text
            error.place = replace(error.place, file=str(original.target))
    return Rewritten(text, changes, original.target, checked)


def _apart(checked: Checked, fixer: Fixer, hints: bool) -> Iterator[Fix]:
    """Fixes that share no line. Without `hints`, none that only starts on a longer way."""
    last = 0
    for error in checked.errors:
        advice, is_start = checked.advice.get(error), error.code in ("no-proof", "goal-mismatch")
        if is_start and last:  # what is above is finished first, since this proof may cite it
            continue
        is_hint = is_start or (advice is not None and advice.insert and not advice.reason)
        if (hints or not is_hint) and (found := fixer.fix(error)) and found["first"] > last:
            last = found["last"]
            yield found


def _described(fix: Fix, text: str) -> str:
    old = text.split("\n")[fix["first"] - 1 : fix["last"]]
    new = fix["text"].split("\n")
    rows = [f"- {row.strip()}" for row in old if row not in new] + [f"+ {row.strip()}" for row in new if row not in old]
    return "\n".join(rows)


def renumber(file: _File = None, output: _File = None, *, text: str | None = None, in_place: bool = False) -> Rewritten:
    """Number the lines of each proof from 1. Citations follow, and comments and layout stay."""
    original = _Original(file, text, output, in_place)
    script = FileLoader().read_text(original.text, original.file)
    new = renumbered_text(script, original.text)
    original.save(new, script.inputs)
    pairs = zip(original.text.split("\n"), new.split("\n"), strict=True)
    return Rewritten(new, [f"- {old.strip()}\n+ {row.strip()}" for old, row in pairs if old != row], original.target)
