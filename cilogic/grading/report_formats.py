"""Marks as a table, each student's feedback, JSON, and Gradescope's results.json."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction

from cilogic.grading.output_folder import file_name
from cilogic.grading.reports import Mark, Reason, Report
from cilogic.logic.numbers import decimal_text
from cilogic.render.messages import terminal_safe

_MOST_COLUMNS = 8
_OUTSIDE = "Outside the theorems:"


def points_text(points: Fraction) -> str:
    """Points are written as short decimals, so this is exact."""
    return decimal_text(points, 30)


def points_json(points: Fraction) -> int | float:
    return int(points) if points.denominator == 1 else float(points)


def one_line(text: str) -> str:
    return terminal_safe(text).replace("\n", "\\n").replace("\t", "\\t")


def losses(report: Report) -> Iterator[str]:
    """The first reason for each lost question, with the questions that share one taken together."""
    names: dict[str, list[str]] = {}
    for mark in report.marks:
        if not mark.is_full:
            names.setdefault(str(mark.reasons[0]), []).append(mark.name)
    return (f"{', '.join(lost)}: {reason}" for reason, lost in names.items())


def table(reports: Sequence[Report], by_student: bool) -> str:
    """A row for each submission, then why points were lost: in full if there is only one."""
    shown = len(reports[0].marks) if len(reports[0].marks) <= _MOST_COLUMNS else 0
    labels = [report.student if by_student else report.file for report in reports]
    rows = [
        [
            "student" if by_student else "submission",
            *(one_line(mark.name) for mark in reports[0].marks[:shown]),
            "score",
        ]
    ]
    for label, report in zip(labels, reports, strict=True):
        total = f"{points_text(report.score)}/{points_text(report.max_score)}"
        rows.append([one_line(label), *(points_text(mark.score) for mark in report.marks[:shown]), total])
    first, *widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows]
    if len(reports) == 1:
        sections = [(mark.name, _explanation(mark)) for mark in reports[0].marks]
        sections.append((_OUTSIDE, _reason_lines(reports[0].remarks)))
    else:
        sections = [(label, [*map(one_line, losses(each))]) for label, each in zip(labels, reports, strict=True)]
    for heading, body in sections:
        if body:
            lines += ["", *_section(heading, body)]
    return "\n".join(lines)


def _section(heading: str, body: list[str]) -> list[str]:
    return [one_line(heading), *(f"  {line}" for line in body)]


def _reason_lines(reasons: Sequence[Reason]) -> list[str]:
    lines = []
    for reason in reasons:
        lines.append(str(reason))
        if reason.text:
            lines.append("    " + reason.text.replace("\t", " "))
        if reason.hint:
            lines.append(f"    hint: {reason.hint}")
    return list(map(one_line, lines))


def _explanation(mark: Mark) -> list[str]:
    if mark.is_full:
        return [one_line(mark.note)] if mark.note else []
    advice = [terminal_safe(line) for text in mark.advice for line in text.split("\n")]
    return [*([one_line(mark.note)] if mark.note else []), *_reason_lines(mark.reasons), *advice]


def out_of(marked: Mark | Report) -> str:
    return f"{points_text(marked.score)} of {points_text(marked.max_score)}"


def marks_text(report: Report) -> str:
    """Each question's points, without the reasons."""
    lines = [f"{mark.name}: {out_of(mark)}" + (f" ({mark.note})" if mark.note else "") for mark in report.marks]
    return "\n".join(_section(f"points: {out_of(report)}", list(map(one_line, lines))))


def feedback_text(report: Report) -> str:
    lines = [one_line(f"{report.student}: {out_of(report)} points")]
    for mark in report.marks:
        lines += ["", *_section(f"{mark.name}: {out_of(mark)}", _explanation(mark))]
    return "\n".join(
        [*lines, *(["", *_section(_OUTSIDE, _reason_lines(report.remarks))] if report.remarks else []), ""]
    )


def feedback_files(reports: Sequence[Report]) -> dict[str, bytes]:
    files: dict[str, bytes] = {}
    taken: Counter[str] = Counter()
    for report in (report for report in reports if report.file):
        name = file_name(report.student)
        taken[name.casefold()] += 1
        while taken[name.casefold()] > 1:  # where letter case is ignored, two names may be one file
            name += f"~{taken[name.casefold()]}"
            taken[name.casefold()] += 1
        files[f"{name}.txt"] = feedback_text(report).encode()
    return files


def _reason_json(reason: Reason) -> dict[str, object]:
    return {"line": reason.line, "code": reason.code, "message": reason.message, "hint": reason.hint}


def report_json(report: Report) -> dict[str, object]:
    def scores(marked: Mark | Report) -> dict[str, object]:
        return {"score": points_json(marked.score), "max_score": points_json(marked.max_score)}

    questions = [
        {"name": mark.name, **scores(mark), "reasons": list(map(_reason_json, mark.reasons)), "note": mark.note}
        for mark in report.marks
    ]
    remarks = list(map(_reason_json, report.remarks))
    return {
        "student": report.student,
        "file": report.file or None,
        **scores(report),
        "questions": questions,
        "remarks": remarks,
    }


def gradescope_json(report: Report) -> dict[str, object]:
    """Every format is `text`, so that nothing a student writes is read as HTML or Markdown."""
    tests = [
        {
            "name": one_line(mark.name),
            "name_format": "text",
            "score": points_json(mark.score),
            "max_score": points_json(mark.max_score),
            "status": "passed" if mark.is_full else "failed",
            "output": "\n".join(_explanation(mark)) or "Accepted.",
            "output_format": "text",
            "visibility": "visible",
        }
        for mark in report.marks
    ]
    summary = f"{one_line(report.file)}: {out_of(report)} points"
    remarks = _section(_OUTSIDE, _reason_lines(report.remarks)) if report.remarks else []
    output = "\n".join([summary, *remarks])
    return {"score": points_json(report.score), "output": output, "output_format": "text", "tests": tests}
