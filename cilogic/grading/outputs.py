"""Marks as a table, a CSV file and Gradescope's results.json."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator, Sequence
from fractions import Fraction
from unicodedata import normalize

from cilogic.grading.marks import Mark, Reason, Report
from cilogic.logic.numbers import decimal_text
from cilogic.render.messages import terminal_safe

_MOST_COLUMNS = 8
_OUTSIDE = "Outside the theorems:"


def points_text(points: Fraction) -> str:
    """Points are written as short decimals, so this is exact."""
    return decimal_text(points, 30)


def points_json(points: Fraction) -> int | float:
    return int(points) if points.denominator == 1 else float(points)


def _one_line(text: str) -> str:
    return terminal_safe(text).replace("\n", "\\n").replace("\t", "\\t")


def _losses(report: Report) -> Iterator[str]:
    """The first reason for each lost question, with the questions that share one taken together."""
    names: dict[str, list[str]] = {}
    for mark in report.marks:
        if mark.reasons:
            names.setdefault(str(mark.reasons[0]), []).append(mark.name)
    return (f"{', '.join(lost)}: {reason}" for reason, lost in names.items())


def table(reports: Sequence[Report]) -> str:
    """A row for each submission, then why points were lost: in full if there is only one."""
    shown = len(reports[0].marks) if len(reports[0].marks) <= _MOST_COLUMNS else 0
    rows = [["submission", *(_one_line(mark.name) for mark in reports[0].marks[:shown]), "score"]]
    for report in reports:
        total = f"{points_text(report.score)}/{points_text(report.max_score)}"
        rows.append([_one_line(report.file), *(points_text(mark.score) for mark in report.marks[:shown]), total])
    first, *widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ["  ".join([row[0].ljust(first), *map(str.rjust, row[1:], widths)]) for row in rows]
    if len(reports) == 1:
        sections = [(mark.name, _explanation(mark)) for mark in reports[0].marks]
        sections.append((_OUTSIDE, _reason_lines(reports[0].remarks)))
    else:
        sections = [(report.file, list(map(_one_line, _losses(report)))) for report in reports]
    for heading, body in sections:
        if body:
            lines += ["", *_section(heading, body)]
    return "\n".join(lines)


def _section(heading: str, body: list[str]) -> list[str]:
    return [_one_line(heading), *(f"  {line}" for line in body)]


def _reason_lines(reasons: Sequence[Reason]) -> list[str]:
    lines = []
    for reason in reasons:
        lines.append(str(reason))
        if reason.text:
            lines.append("    " + reason.text.replace("\t", " "))
        if reason.hint:
            lines.append(f"    hint: {reason.hint}")
    return list(map(_one_line, lines))


def _explanation(mark: Mark) -> list[str]:
    advice = [terminal_safe(line) for text in mark.advice for line in text.split("\n")]
    return [*([_one_line(mark.note)] if mark.note else []), *_reason_lines(mark.reasons), *advice]


def _out_of(marked: Mark | Report) -> str:
    return f"{points_text(marked.score)} of {points_text(marked.max_score)}"


def marks_text(report: Report) -> str:
    """Each question's points, without the reasons."""
    lines = [f"{mark.name}: {_out_of(mark)}" + (f" ({mark.note})" if mark.note else "") for mark in report.marks]
    return "\n".join(_section(f"points: {_out_of(report)}", list(map(_one_line, lines))))


def csv_text(reports: Sequence[Report]) -> str:
    stream = io.StringIO()
    writer = csv.writer(stream)
    fixed = ("file", "score", "max_score", "reasons")
    names = [f"question {mark.name}" if mark.name in fixed else mark.name for mark in reports[0].marks]
    writer.writerow([*fixed[:3], *map(_inert, names), fixed[3]])
    for report in reports:
        scores = [report.score, report.max_score, *(mark.score for mark in report.marks)]
        writer.writerow([_inert(report.file), *map(points_text, scores), _inert(" / ".join(_losses(report)))])
    return stream.getvalue()


def _inert(text: str) -> str:
    """Text that no spreadsheet takes for a formula, even one that splits cells at semicolons."""
    parts = _one_line(text).split(";")
    starts = ("=", "+", "-", "@")
    return ";".join("'" + part if normalize("NFKC", part).lstrip(' "').startswith(starts) else part for part in parts)


def _reason_json(reason: Reason) -> dict[str, object]:
    return {"line": reason.line, "code": reason.code, "message": reason.message, "hint": reason.hint}


def report_json(report: Report) -> dict[str, object]:
    def scores(marked: Mark | Report) -> dict[str, object]:
        return {"score": points_json(marked.score), "max_score": points_json(marked.max_score)}

    questions = [
        {"name": mark.name, **scores(mark), "reasons": list(map(_reason_json, mark.reasons))} for mark in report.marks
    ]
    remarks = list(map(_reason_json, report.remarks))
    return {"file": report.file, **scores(report), "questions": questions, "remarks": remarks}


def gradescope_json(report: Report) -> dict[str, object]:
    """Every format is `text`, so that nothing a student writes is read as HTML or Markdown."""
    tests = [
        {
            "name": _one_line(mark.name),
            "name_format": "text",
            "score": points_json(mark.score),
            "max_score": points_json(mark.max_score),
            "status": "failed" if mark.reasons else "passed",
            "output": "\n".join(_explanation(mark)) or "Accepted.",
            "output_format": "text",
            "visibility": "visible",
        }
        for mark in report.marks
    ]
    summary = f"{_one_line(report.file)}: {points_text(report.score)} of {points_text(report.max_score)} points"
    remarks = _section(_OUTSIDE, _reason_lines(report.remarks)) if report.remarks else []
    output = "\n".join([summary, *remarks])
    return {"score": points_json(report.score), "output": output, "output_format": "text", "tests": tests}
