"""Marks, as plain data that passes between processes."""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction

from cilogic.errors import CilogicError

_LONGEST_TEXT = 1000


@dataclass(frozen=True, slots=True)
class Reason:
    code: str
    message: str
    line: int | None = None  # in the submission
    text: str | None = None  # that line
    hint: str | None = None

    @staticmethod
    def of(error: CilogicError) -> Reason:
        text, hint = error.place.text, error.hint
        return Reason(
            error.code, _cut(error.message), error.place.line, text and _cut(text.strip()), hint and _cut(hint)
        )

    def __str__(self) -> str:
        return (f"line {self.line}: " if self.line else "") + self.message


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_TEXT else text[:_LONGEST_TEXT] + "..."


@dataclass(frozen=True, slots=True)
class Mark:
    """One question's points: all of them, unless there is a reason. Then they are those `earned` as partial credit."""

    name: str
    max_score: Fraction
    reasons: tuple[Reason, ...]
    attempted: bool = True
    advice: tuple[str, ...] = ()
    earned: Fraction = Fraction(0)
    note: str | None = None  # how the partial credit was counted

    @property
    def score(self) -> Fraction:
        return self.earned if self.reasons else self.max_score

    @property
    def is_full(self) -> bool:
        return not self.reasons or 0 < self.earned == self.max_score


@dataclass(slots=True)
class Report:
    """One submission's marks, in the exercise's order."""

    file: str  # empty if the student handed in nothing
    marks: list[Mark] = field(default_factory=list)
    remarks: tuple[Reason, ...] = ()  # about the file as a whole
    student: str = ""
    variant: str | None = None  # whose variant the file says that it is

    @property
    def score(self) -> Fraction:
        return sum((mark.score for mark in self.marks), Fraction(0))

    @property
    def max_score(self) -> Fraction:
        return sum((mark.max_score for mark in self.marks), Fraction(0))

    def add(self, part: Report) -> None:
        """Take in more of the report. A second mark for a question replaces the first."""
        self.marks = list({mark.name: mark for mark in (*self.marks, *part.marks)}.values())
        self.remarks = self.remarks or part.remarks
        self.variant = self.variant or part.variant

    def unmarked(self, points: dict[str, Fraction]) -> dict[str, Fraction]:
        return dict(list(points.items())[len(self.marks) :])

    def lost_to(self, *codes: str) -> bool:
        return any(reason.code in codes for mark in self.marks for reason in mark.reasons)

    @staticmethod
    def refused(file: str, points: dict[str, Fraction], reason: Reason) -> Report:
        return Report(file, [Mark(name, worth, (reason,), attempted=False) for name, worth in points.items()])
