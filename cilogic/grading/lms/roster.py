"""A class list, as a spreadsheet saves it, or as Moodle's grading worksheet or Canvas's gradebook is downloaded."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from cilogic.errors import InputError, LimitError, Place
from cilogic.files import read_text

MAX_ROSTER_BYTES = 16 * 2**20
MAX_STUDENTS = 20_000
MAX_COLUMNS = 16_384  # as in a spreadsheet
MAX_CELLS = 2_000_000
ALIAS_COLUMNS = ("sisuserid", "sisloginid", "idnumber", "email", "emailaddress")
_MOST_ROWS_ABOVE = 20  # the header
_ID_COLUMNS = ("id", "identifier", "studentid", "idnumber", "studentnumber", "sid")
_NAME_COLUMNS = ("firstname lastname", "firstname surname", "name", "fullname", "studentname", "student")
_WHOLE_NUMBER = re.compile(r"([0-9]+|[1-9][0-9]{0,2}(?:[, ][0-9]{3})+)(?:[.,]00?)?")  # as a spreadsheet may format one
_ROUNDED = re.compile(r"[0-9](?:[.,][0-9]+)?E\+[0-9]+", re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r"""^'|^="|(?<=.)"$""")


class Student(NamedTuple):
    id: str
    name: str
    cells: dict[str, str]  # by the columns' keys

    @property
    def aliases(self) -> list[str]:
        """Other ids and addresses by which a system may know them."""
        return [*filter(None, map(self.cells.get, ALIAS_COLUMNS)), self.id]


@dataclass(frozen=True, slots=True)
class Roster:
    path: Path
    columns: dict[str, str]  # each column's heading, by its key
    id_column: str
    students: list[Student]

    @property
    def origin(self) -> Literal["moodle", "canvas"] | None:
        if {"identifier", "grade"} <= self.columns.keys():
            return "moodle"
        return "canvas" if _is_canvas(self.columns.keys()) else None


def _is_canvas(keys: Collection[str]) -> bool:
    """Its gradebook may have the name in two columns, and has no SIS ids for a teacher who may not see them."""
    return "id" in keys and "section" in keys and ("student" in keys or "sisloginid" in keys)


def id_key(text: str) -> str:
    """The same for the ways in which one id is typed and saved. A spreadsheet drops a number's leading zeros."""
    text = text.strip().casefold()
    return text.lstrip("0") if text.isdecimal() else text


def read_roster(path: Path) -> Roster:
    if path.suffix.lower() in (".xlsx", ".xls", ".ods", ".numbers"):
        raise InputError("roster-format", "a roster is a CSV file", Place(str(path)), "save the spreadsheet as CSV")
    header, rows = _table(read_text(path, MAX_ROSTER_BYTES), str(path))
    keys = list(map(_column_key, header))
    id_column = next(key for key in _ID_COLUMNS if key in keys)
    if keys.count(id_column) > 1:
        raise InputError("roster-format", "two columns hold the students' ids", Place(str(path)), "remove one")
    name_columns = next((columns for columns in map(str.split, _NAME_COLUMNS) if set(columns) <= set(keys)), [])
    students: dict[str, Student] = {}
    for number, (place, row) in enumerate(rows):
        if len(students) >= MAX_STUDENTS or number * len(keys) > MAX_CELLS:
            message = f"a roster has at most {MAX_STUDENTS:,} students and {MAX_CELLS:,} cells"
            raise LimitError("roster-too-large", message, place)
        cells = {key: cell for key, cell in zip(keys, [*row, *[""] * len(keys)], strict=False) if key}
        # Canvas has rows for the points possible and the posting policy, and a printed list repeats its header.
        if row == header or not any(row) or (not cells[id_column] and (_is_canvas(cells) or "sisloginid" in cells)):
            continue
        if any(row[len(keys) :]):
            hint = "put quotes round a cell that has a comma in it"
            raise InputError("roster-format", "this row has more cells than the header", place, hint)
        student = Student(_id(cells[id_column], place), " ".join(map(cells.__getitem__, name_columns)).strip(), cells)
        if students.setdefault(id_key(student.id), student) is not student:
            raise InputError("roster-id", f"the id `{student.id}` is there twice", place, "give each student one row")
    if not students:
        raise InputError("roster-format", "the roster has no students", Place(str(path)))
    columns = {key: title for key, title in zip(keys, header, strict=True) if key}
    return Roster(path, columns, id_column, list(students.values()))


def _column_key(heading: str) -> str:
    return re.sub(r"[\W_]+", "", heading.casefold())


def _table(text: str, file: str) -> tuple[list[str], Iterator[tuple[Place, list[str]]]]:
    """The header is the first row with a column of ids. The separator is the one that gives it the most columns."""
    found = []
    for separator in ",;\t|":
        rows = _rows(text, separator, file)
        with suppress(InputError):  # quotes make no sense with the wrong separator
            for _, row in islice(rows, _MOST_ROWS_ABOVE):
                if any(_column_key(cell) in _ID_COLUMNS for cell in row):
                    found.append((row, rows))
                    break
    if not found:
        hint = "put a header above the students, such as `id,name`"
        raise InputError("roster-format", "the roster has no column `id`", Place(file), hint)
    return max(found, key=lambda table: len(table[0]))


def _rows(text: str, separator: str, file: str) -> Iterator[tuple[Place, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
    try:
        for row in filter(any, reader):
            if len(row) > MAX_COLUMNS:
                raise LimitError(
                    "roster-too-large", f"a roster has at most {MAX_COLUMNS:,} columns", Place(file, reader.line_num)
                )
            yield Place(file, reader.line_num), [cell.replace("\u200b", "").strip() for cell in row]
    except csv.Error as error:
        raise InputError("roster-format", f"the roster cannot be read: {error}", Place(file, reader.line_num)) from None


def _id(cell: str, place: Place) -> str:
    text = " ".join(_KEPT_AS_TEXT.sub("", cell).removeprefix("Participant ").split())
    if not re.search(r"\w", text) or "\n" in cell:
        hint = "fill it in, or remove the row"
        raise InputError("roster-id", "this row has no id that can be read", place, hint)
    if _ROUNDED.fullmatch(text):
        hint = "format the column as text, and save it again from the original"
        raise InputError("roster-id", f"a spreadsheet has rounded the id to `{text}`", place, hint)
    number = _WHOLE_NUMBER.fullmatch(text)
    return re.sub("[, ]", "", number[1]) if number else text
