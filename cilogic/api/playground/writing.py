"""What the editor asks for. `sheet` is the name in the menu of the text that is being edited."""

from __future__ import annotations

from base64 import b64decode
from pathlib import Path

from cilogic.api import editor
from cilogic.api.playground.published import page_loader
from cilogic.errors import InputError
from cilogic.files import read_bytes
from cilogic.formats import decode_file
from cilogic.render.document import Json

MAX_OPENED_BYTES = 3 * 2**20  # the browser has to keep the text, and a request has to hold it


def marks(text: str, sheet: str) -> editor.Review:
    return editor.quick_review(text, page_loader(sheet))


def advice(text: str, sheet: str, hints: str) -> editor.Review:
    return editor.full_review(text, bool(hints), page_loader(sheet))


def complete(text: str, sheet: str, line: str, column: str) -> Json:
    return {**editor.completions(text, _number(line), _number(column), page_loader(sheet))}


def hover(text: str, sheet: str, line: str, column: str) -> Json:
    return {**(editor.hover(text, _number(line), _number(column), page_loader(sheet)) or {})}


def renumber(text: str, sheet: str) -> Json:
    return {"text": editor.renumber(text, page_loader(sheet))}


def decode(name: str, data: str) -> Json:
    try:
        content = b64decode(data, validate=True)
    except ValueError:
        raise InputError("bad-request", "the file's content must be in base64") from None
    return {"text": decode_file(read_bytes(Path(name), MAX_OPENED_BYTES, content))}


def _number(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10 and int(text)):
        raise InputError("bad-request", "lines and columns are whole numbers from 1")
    return int(text)
