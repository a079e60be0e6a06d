"""Finding the submissions, and reading their bytes."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from cilogic.errors import InputError
from cilogic.files import read_bytes

MAX_SUBMISSION_BYTES = 8 * 2**20
_ENDINGS = (".cil", ".cil.txt")  # Notepad adds the second


def find_submissions(sources: Iterable[Path], own_files: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The files to grade, and the other files in the folders. The exercise's own are not taken from a folder."""
    own = {os.path.realpath(path) for path in own_files}
    found: dict[str, Path] = {}
    skipped = []
    for source in sources:
        is_folder = os.path.isdir(source)
        for path in _below(source) if is_folder else [source]:
            if not is_folder or os.path.islink(path) or os.path.isdir(path):
                found.setdefault(os.path.abspath(path), path)
            elif os.path.realpath(path) not in own:
                if path.name.lower().endswith(_ENDINGS):
                    found.setdefault(os.path.abspath(path), path)
                else:
                    skipped.append(path)
    return list(found.values()), skipped


def _below(folder: Path) -> Iterator[Path]:
    """Its files at any depth, with the links and unreadable folders, so that they are reported too."""
    pending = [folder]
    while pending:
        path = pending.pop()
        if path is not folder and (os.path.islink(path) or not os.path.isdir(path)):
            yield path
            continue
        try:
            entries = sorted(path.iterdir(), reverse=True)
        except OSError:
            yield path
        else:
            pending += [entry for entry in entries if not entry.name.startswith((".", "__MACOSX"))]


def read_submitted(path: Path) -> bytes:
    if os.path.islink(path):  # unpacking a student's archive can make one, to a solution or to any private file
        raise InputError("link", "this is a link to another file, so it was not read", hint="submit the file itself")
    if os.path.exists(path) and not os.path.isfile(path):
        raise InputError("unreadable-file", "this is not a file that can be read")
    return read_bytes(path, MAX_SUBMISSION_BYTES)
