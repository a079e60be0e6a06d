"""Marks as a CSV file: a plain one, or the LMS's own list with the grades filled in."""

from __future__ import annotations

import csv
import html
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from unicodedata import normalize

from cilogic.grading.lms.roster import Roster
from cilogic.grading.report_formats import losses, one_line, out_of, points_text
from cilogic.grading.reports import Report
from cilogic.render.messages import terminal_safe

_CANVAS_COLUMNS = (
    "student",
    "lastname",
    "firstname",
    "id",
    "sisuserid",
    "sisloginid",
    "integrationid",
    "rootaccount",
    "section",
)
_FORMULA_STARTS = ("=", "+", "-", "@")
_SIGNS_IN_HTML = {ord(sign): f"&#{ord(sign)};" for sign in _FORMULA_STARTS}
_PLAIN_COLUMNS = ("student", "file", "score", "max_score", "reasons")


def gradebook(reports: Sequence[Report], roster: Roster | None, assignment: str, by_student: bool) -> str:
    """With a roster, the reports are those of its students in order, and then any others."""
    if roster and roster.origin == "moodle":
        return csv_text(_moodle(reports, roster))
    if roster and roster.origin == "canvas":
        return csv_text(_canvas(reports, roster, assignment))
    if roster:
        keys = [key for key in roster.columns if key != roster.id_column and roster.columns[key] not in _PLAIN_COLUMNS]
        people = [[student.id, *(student.cells[key] for key in keys)] for student in roster.students]
        people += [[""] * (len(keys) + 1)] * (len(reports) - len(people))
        return csv_text(_plain(reports, ["id", *(roster.columns[key] for key in keys)], people))
    people = [[report.student] if by_student else [] for report in reports]
    return csv_text(_plain(reports, ["student"] if by_student else [], people))


def _plain(reports: Sequence[Report], headings: list[str], people: list[list[str]]) -> Iterator[list[str]]:
    names = [
        f"question {mark.name}" if mark.name in (*_PLAIN_COLUMNS, *headings) else mark.name for mark in reports[0].marks
    ]
    yield list(map(one_line, [*headings, "file", "score", "max_score", *names, "reasons"]))
    for person, report in zip(people, reports, strict=True):
        scores = map(points_text, [report.score, report.max_score, *(mark.score for mark in report.marks)])
        yield list(map(one_line, [*person, report.file, *scores, " / ".join(losses(report))]))


def _moodle(reports: Sequence[Report], roster: Roster) -> Iterator[list[str]]:
    """A grade is a share of the worksheet's maximum. Whoever handed in nothing keeps the cells that they had."""
    columns = roster.columns | {"feedbackcomments": roster.columns.get("feedbackcomments", "Feedback comments")}
    yield list(columns.values())
    for student, report in zip(roster.students, reports, strict=False):
        cells = {key: "" if cell == "-" else cell for key, cell in student.cells.items()}  # Moodle's "never"
        if report.file:
            most, grade = cells.get("maximumgrade", ""), report.score
            if re.fullmatch(r"[0-9]{1,9}([.,][0-9]{1,9})?", most) and report.max_score:
                grade = round(grade / report.max_score * Fraction(most.replace(",", ".")), 2)
            cells["grade"] = points_text(grade).replace(".", "," if "," in most else ".")
            lines = [f"{out_of(report)} points", *losses(report)]
            cells["feedbackcomments"] = "<br>".join(map(_html, lines))
        yield [cells.get(key, "") for key in columns]


def _html(text: str) -> str:
    """A sign after a semicolon, as in `&lt;=`, is escaped too. Otherwise it would be taken for a cell's formula."""
    escaped = html.escape(one_line(text), quote=False)
    return re.sub(r';[ "=+@-]+', lambda found: found[0].translate(_SIGNS_IN_HTML), escaped)


def _canvas(reports: Sequence[Report], roster: Roster, assignment: str) -> Iterator[list[str]]:
    """The other assignments' columns are left out, so that importing it changes none of them."""
    keys = [key for key in roster.columns if key in _CANVAS_COLUMNS]
    # If the assignment is there already, as `week2 (901)`, whoever handed in nothing keeps their cell.
    titles = {re.sub(r" \([0-9]+\)$", "", heading): key for key, heading in roster.columns.items() if key not in keys}
    column = titles.get(assignment, "")
    yield [*(roster.columns[key] for key in keys), roster.columns.get(column, assignment)]
    yield ["Points Possible", *[""] * (len(keys) - 1), points_text(reports[0].max_score)]
    for student, report in zip(roster.students, reports, strict=False):
        grade = points_text(report.score) if report.file else student.cells.get(column, "")
        yield [*(student.cells[key] for key in keys), grade]


def csv_text(rows: Iterable[Iterable[str]]) -> str:
    stream = io.StringIO()
    csv.writer(stream).writerows(map(_inert, row) for row in rows)
    return stream.getvalue()


def _inert(text: str) -> str:
    """Text that no spreadsheet takes for a formula, even one that splits cells at semicolons."""
    parts = terminal_safe(text).split(";")
    return ";".join(
        "'" + part if normalize("NFKC", part).lstrip(' "\t\n').startswith(_FORMULA_STARTS) else part for part in parts
    )
