"""Finding the submitted files in folders and archives, and reading their bytes. Nothing is unpacked to disk."""

from __future__ import annotations

import os
import stat
import zipfile
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from io import BytesIO
from itertools import chain
from pathlib import Path, PureWindowsPath
from typing import BinaryIO, NamedTuple
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from cilogic.errors import CilogicError, InputError, LimitError, Place
from cilogic.files import read_bytes
from cilogic.grading.reports import Reason

MAX_SUBMISSION_BYTES = 8 * 2**20
MAX_ARCHIVE_BYTES = 2 * 2**30  # unpacked
MAX_READ_BYTES = 256 * 2**20  # of an archive: its scripts, and the students' own archives
MAX_ARCHIVE_FILES = 50_000
MAX_UPLOAD_FILES = 1000  # in a student's own archive
ENDINGS = (".cil.txt", ".cil")  # Notepad adds the first

_LISTING_BYTES = 400  # for each file that an archive may hold; Moodle's take about 150
_UTF8_NAMES = 0x800
_DAMAGED = (BadZipFile, OSError, EOFError, ValueError, RuntimeError, zlib.error)


class Submitted(NamedTuple):
    name: str  # as reports show it
    parts: tuple[str, ...]  # its path below the folder or archive that was named
    content: bytes | Reason | None  # or why it was not read; None if it is no script
    on_disk: Path  # itself, or its archive
    is_superseded: bool = False  # the student has uploaded it again since


def find_submitted(sources: Iterable[Path], own_files: Sequence[Path]) -> list[Submitted]:
    """The exercise's own files are not taken from a folder. A bad archive is raised, unless it is a student's own."""
    own = {os.path.realpath(path) for path in own_files}
    found: dict[str, Submitted] = {}  # a file that is named twice is there once
    for source in sources:
        if os.path.isdir(source):
            files = _within_limits(_in_folder(source, own), source)
        elif source.suffix.lower() == ".zip":
            whole = Submitted(str(source), (), None, source)
            files = _within_limits(_members(source, whole, MAX_ARCHIVE_FILES, MAX_READ_BYTES), source)
        else:
            files = iter([Submitted(str(source), (source.name,), _content(source), source)])
        for file in files:
            found.setdefault(os.path.abspath(file.name), file)
    return list(found.values())


def _in_folder(folder: Path, own: set[str]) -> Iterator[Submitted]:
    for path in _below(folder):
        is_file = not (os.path.islink(path) or os.path.isdir(path))
        if not (is_file and os.path.realpath(path) in own):
            content = _content(path) if _is_read(path.name) or not is_file else None
            yield Submitted(str(path), path.relative_to(folder).parts, content, path)


def _within_limits(files: Iterable[Submitted], source: Path) -> Iterator[Submitted]:
    """The files, with the students' own archives opened. What those hold counts too."""
    size = 0
    for count, file in enumerate(chain.from_iterable(map(_opened, files)), 1):
        size += len(file.name) + (len(file.content) if isinstance(file.content, bytes) else 0)
        if count > MAX_ARCHIVE_FILES or size > MAX_READ_BYTES:
            message = f"this holds more than {MAX_ARCHIVE_FILES:,} files, or {MAX_READ_BYTES >> 20} MiB of scripts"
            raise LimitError("archive-too-large", message, Place(str(source)), f"the last one read was `{file.name}`")
        yield file


def _is_read(name: str) -> bool:
    return name.lower().endswith((*ENDINGS, ".zip"))


def _is_hidden(name: str) -> bool:
    """In Moodle, a student who has only one name may have `.` for the other."""
    return name.startswith((".", "__MACOSX")) and not name.startswith(". ")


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
            pending += [entry for entry in entries if not _is_hidden(entry.name)]


_LINK = Reason("link", "this is a link to another file, so it was not read", hint="submit the file itself")


def _content(path: Path) -> bytes | Reason:
    if os.path.islink(path):  # unpacking a student's archive can make one, to a solution or to any private file
        return _LINK
    if os.path.exists(path) and not os.path.isfile(path):
        return Reason("unreadable-file", "this is not a file that can be read")
    try:
        return read_bytes(path, MAX_SUBMISSION_BYTES)
    except CilogicError as error:
        return Reason.of(error)


def _opened(file: Submitted) -> list[Submitted]:
    """The file or, if a student zipped their work, the files in it."""
    if not (file.name.lower().endswith(".zip") and isinstance(file.content, bytes)):
        return [file]
    try:
        members = list(_members(BytesIO(file.content), file, MAX_UPLOAD_FILES, MAX_SUBMISSION_BYTES))
    except CilogicError as error:
        return [file._replace(content=Reason.of(error))]
    members = [each if each.name.lower().endswith(ENDINGS) else each._replace(content=None) for each in members]
    return members or [file._replace(content=None)]


def _members(source: Path | BytesIO, whole: Submitted, most_files: int, most_read: int) -> Iterator[Submitted]:
    """The sizes that an archive declares can be relied on, since no more than that is unpacked."""
    place = Place(whole.name)
    with ExitStack() as stack:
        too_many = LimitError(
            "archive-too-large", f"the archive holds more than {most_files:,} files, or very long names", place
        )
        try:
            stream = stack.enter_context(source.open("rb")) if isinstance(source, Path) else source
            if _listing_bytes(stream) > most_files * _LISTING_BYTES:
                raise too_many
            archive = stack.enter_context(ZipFile(stream))
        except _DAMAGED as error:
            cause = getattr(error, "strerror", None) or "it is damaged, or no zip file"
            raise InputError("unreadable-archive", f"cannot read the archive: {cause}", place) from None
        if len(members := archive.infolist()) > most_files:
            raise too_many
        for counted, most in ((members, MAX_ARCHIVE_BYTES), ([m for m in members if _is_read(m.filename)], most_read)):
            if sum(member.file_size for member in counted) > most:
                largest = max(counted, key=lambda member: member.file_size).filename
                message = f"the archive unpacks to more than {most >> 20:,} MiB; its largest file is `{largest}`"
                raise LimitError("archive-too-large", message, place)
        paths = [PureWindowsPath(_name(member)) for member in members]  # which takes either slash
        if outside := next((path for path in paths if path.anchor or ".." in path.parts), None):
            raise InputError(
                "unsafe-archive", f"the archive names a path outside itself: `{outside.as_posix()}`", place
            )
        for path, member in sorted(zip(paths, members, strict=True), key=lambda pair: pair[0].parts):
            if path.parts and not member.filename.endswith(("/", "\\")) and not any(map(_is_hidden, path.parts)):
                content = _unpacked(archive, member) if _is_read(path.name) else None
                yield Submitted(f"{whole.name}/{path.as_posix()}", whole.parts + path.parts, content, whole.on_disk)


def _listing_bytes(stream: BinaryIO) -> int:
    """The size of the archive's list of files. ZipFile reads all of it at once, and has no public way to ask first."""
    end = zipfile._EndRecData(stream)  # type: ignore[attr-defined]
    return int(end[zipfile._ECD_SIZE]) if end else 0  # type: ignore[attr-defined]


def _name(member: ZipInfo) -> str:
    """Many programs write names in UTF-8 without saying so."""
    with suppress(UnicodeError):
        if not member.flag_bits & _UTF8_NAMES:
            return member.filename.encode("cp437").decode()
    return member.filename


def _unpacked(archive: ZipFile, member: ZipInfo) -> bytes | Reason:
    if stat.S_ISLNK(member.external_attr >> 16):
        return _LINK
    if member.file_size > MAX_SUBMISSION_BYTES:
        return Reason("file-too-large", f"the file holds more than {MAX_SUBMISSION_BYTES >> 20} MiB")
    with suppress(*_DAMAGED):
        if member.compress_type in (ZIP_STORED, ZIP_DEFLATED):  # Python unpacks the other kinds with no limit
            with archive.open(member) as stream:
                return stream.read(member.file_size + 1)
    return Reason("unreadable-file", "the file is damaged, encrypted, or compressed in an unusual way")
