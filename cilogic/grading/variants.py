"""A sheet's variants, as exercises."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import product
from math import prod

from cilogic.grading.exercise import Exercise, load_exercise
from cilogic.grading.handout import choices_for
from cilogic.grading.lms.roster import id_key
from cilogic.script.loading import FileLoader


class Variants:
    """Each is read once. A sheet with no `vary` is its own only variant."""

    def __init__(self, sheet: Exercise) -> None:
        self.sheet = sheet
        self.count = prod(map(len, sheet.script.varied.values()))
        self._loader = FileLoader()
        self._read: dict[tuple[str, ...], Exercise] = {}

    def of(self, student: str | None) -> Exercise:
        """The sheet itself, if the student is not known."""
        return self._with(choices_for(id_key(student), self.sheet.script.varied)) if student else self.sheet

    def __iter__(self) -> Iterator[Exercise]:
        varied = self.sheet.script.varied
        return (self._with(dict(zip(varied, numbers, strict=True))) for numbers in product(*varied.values()))

    def _with(self, choices: Mapping[str, str]) -> Exercise:
        if not choices:
            return self.sheet
        if (key := tuple(choices.values())) not in self._read:
            self._read[key] = load_exercise(self.sheet.script.inputs[0], None, choices, self._loader)
        return self._read[key]
