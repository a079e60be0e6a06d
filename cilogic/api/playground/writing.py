"""What the editor asks for. `sheet` is the name in the menu of the text that is being edited."""

from __future__ import annotations

import re
from base64 import b64decode
from pathlib import Path

from cilogic.api import editor
from cilogic.api.marked import marked
from cilogic.api.playground.published import NOT_AN_EXERCISE, page_loader, sheet_path
from cilogic.errors import InputError
from cilogic.files import read_bytes
from cilogic.formats import decode_file
from cilogic.grading.report_formats import out_of
from cilogic.render.document import Json

MAX_OPENED_BYTES = 3 * 2**20  # the browser has to keep the text, and a request has to hold it


def marks(text: str, sheet: str) -> editor.Review:
    return editor.quick_review(text, page_loader(sheet))


def advice(text: str, sheet: str, hints: str) -> editor.Review:
    return editor.full_review(text, bool(hints), page_loader(sheet))


def grade(text: str, sheet: str) -> Json:
    """The grader's points, which it gives by the sheet's own questions. There are none if that is no exercise."""
    try:
        report = marked(text, path, page_loader(sheet)).report if (path := sheet_path(sheet)) else None
    except InputError as error:
        if error.code not in NOT_AN_EXERCISE:
            raise
        report = None
    if report is None:
        return {}
    losses = [
        {"name": mark.name, "points": out_of(mark), "reason": mark.reasons[0].message}
        for mark in report.marks
        if not mark.is_full
    ]
    return {"points": out_of(report), "losses": losses}


def complete(text: str, sheet: str, line: str, column: str) -> Json:
    return {**editor.completions(text, *_position(line, column), page_loader(sheet))}


def hover(text: str, sheet: str, line: str, column: str) -> Json:
    return {**(editor.hover(text, *_position(line, column), page_loader(sheet)) or {})}


def renumber(text: str, sheet: str) -> Json:
    return {"text": editor.renumber(text, page_loader(sheet))}


def decode(name: str, data: str) -> Json:
    try:
        content = b64decode(data, validate=True)
    except ValueError:
        raise InputError("bad-request", "the file's content must be in base64") from None
    return {"text": decode_file(read_bytes(Path(name), MAX_OPENED_BYTES, content))}


def whole_number(text: str, what: str) -> int:
    if not re.fullmatch("[1-9][0-9]{0,8}", text.strip()):
        raise InputError("bad-request", f"{what} is a whole number from 1, such as 9")
    return int(text)


def _position(line: str, column: str) -> tuple[int, int]:
    return whole_number(line, "a line"), whole_number(column, "a column")
