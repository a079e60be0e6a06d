"""How a class did: which questions were hardest, and which mistakes were commonest."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from cilogic.grading.report_formats import one_line, points_json, points_text
from cilogic.grading.reports import Mark, Reason, Report

_MOST_MISTAKES = 3  # for one question


class Mistake(NamedTuple):
    students: int
    example: Reason  # the commonest wording, among the reasons with one code


class QuestionSummary(NamedTuple):
    name: str
    mean: Fraction
    max_score: Fraction
    full: int  # how many students earned all of its points
    partial: int
    none: int
    mistakes: list[Mistake]

    def to_json(self) -> dict[str, object]:
        mistakes = [{"code": each.code, "students": count, "example": each.message} for count, each in self.mistakes]
        scores = {"mean": points_json(self.mean), "max_score": points_json(self.max_score)}
        return self._asdict() | scores | {"mistakes": mistakes}


def summarise(reports: Sequence[Report]) -> list[QuestionSummary]:
    """Over those who handed something in, with the hardest question first."""
    by_question = zip(*(report.marks for report in reports if report.file), strict=True)
    return sorted(map(_question, by_question), key=lambda each: each.mean / each.max_score if each.max_score else 1)


def _question(marks: Sequence[Mark]) -> QuestionSummary:
    lost = [mark for mark in marks if not mark.is_full]
    firsts = [Reason(mark.reasons[0].code, mark.reasons[0].message) for mark in lost]  # the later may follow from it
    examples = {reason.code: reason for reason, _ in reversed(Counter(firsts).most_common())}
    commonest = Counter(reason.code for reason in firsts).most_common(_MOST_MISTAKES)
    mistakes = [Mistake(count, examples[code]) for code, count in commonest]
    mean = round(sum((mark.score for mark in marks), Fraction(0)) / len(marks), 2)
    partial = sum(bool(mark.score) for mark in lost)
    counts = len(marks) - len(lost), partial, len(lost) - partial
    return QuestionSummary(marks[0].name, mean, marks[0].max_score, *counts, mistakes)


def summary_text(questions: Sequence[QuestionSummary]) -> str:
    lines = ["The class, hardest question first:"]
    for each in questions:
        counts = f"{each.full} full, " + (f"{each.partial} partial, " if each.partial else "") + f"{each.none} none"
        lines.append(f"  {each.name}: mean {points_text(each.mean)} of {points_text(each.max_score)}; {counts}")
        lines += [f"    {count} x {reason.code}, as in: {reason.message}" for count, reason in each.mistakes]
    return "\n".join(map(one_line, lines))
