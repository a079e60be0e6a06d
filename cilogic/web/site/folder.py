"""Putting a site in its folder, whole or not at all, and leaving alone whatever else is there.

Each part is a folder named after its content. So a new site can stand beside the old one until `index.html`, which
names the parts, is replaced in one step. For the same reason no browser can mix the parts of two sites.
"""

from __future__ import annotations

import re
import shutil
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from cilogic.errors import InputError, Place
from cilogic.web.site.archives import DIGEST_LENGTH, digest, write_files

INDEX = "index.html"
OFFLINE = "cilogic-offline.js"  # a service worker's reach is its own folder, so it stands beside the index
_SIGNATURE = b'<meta name="generator" content="cilogic">'
_UNFINISHED = ".cilogic-unfinished-"
_OURS = re.compile(rf"cilogic-[a-z]+-[0-9a-f]{{{DIGEST_LENGTH}}}|{re.escape(OFFLINE)}|{re.escape(_UNFINISHED)}\w+")


def part_name(kind: str, files: Mapping[str, bytes]) -> str:
    return f"cilogic-{kind}-{digest(files)}"


def require_free(folder: Path, inputs: Iterable[Path]) -> None:
    """It must be new, or empty but for hidden files such as `.git`, or hold a site of ours."""
    if not folder.exists():
        return
    hint = "the first argument is the folder to write: name a new one"
    if not folder.is_dir():
        raise InputError("not-a-site", "this is a file, not a folder", Place(str(folder)), hint)
    if (folder / INDEX).is_file() and _SIGNATURE in (folder / INDEX).read_bytes():
        for path in inputs:
            if any(path.resolve().is_relative_to(entry.resolve()) for entry in _own_entries(folder)):
                raise InputError("overwrites-input", "this file would be removed with the old site", Place(str(path)))
    elif any(not entry.name.startswith(".") for entry in {*folder.iterdir()} - _own_entries(folder)):
        message = "the folder holds files that are not a cilogic site, so nothing was written"
        raise InputError("not-a-site", message, Place(str(folder)), hint)


def install(folder: Path, files: Mapping[str, bytes]) -> None:
    is_new = not folder.exists()
    folder.mkdir(parents=True, exist_ok=True)
    before = _own_entries(folder)
    entries = sorted({name.partition("/")[0] for name in files}, key=lambda name: (name == INDEX, name == OFFLINE))
    try:
        with TemporaryDirectory(prefix=_UNFINISHED, dir=folder) as scratch:
            write_files(Path(scratch), files)
            for entry in entries:
                # A part that is there already is the same one, unless it has been damaged.
                is_there = (folder / entry).is_dir()
                for path in [*Path(scratch, entry).iterdir()] if is_there else [Path(scratch, entry)]:
                    path.replace(folder / path.relative_to(scratch))
    except BaseException:
        if not (folder / INDEX).is_file() or (folder / INDEX).read_bytes() != files[INDEX]:
            _remove([folder] if is_new else _own_entries(folder) - before)
        raise
    _remove(entry for entry in before if entry.name not in entries)


def _own_entries(folder: Path) -> set[Path]:
    return {entry for entry in folder.iterdir() if _OURS.fullmatch(entry.name)}


def _remove(entries: Iterable[Path]) -> None:
    for entry in entries:
        with suppress(OSError):  # what is left over does no harm, and the next run tries again
            shutil.rmtree(entry) if entry.is_dir() else entry.unlink()
