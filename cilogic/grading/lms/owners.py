"""Whose each submitted file is.

Moodle names a student's folder, or starts each file, `Ada Byron_4711_assignsubmission_file`. The number is the
worksheet's "Participant 4711". Canvas starts each file `byronada_LATE_4711_90210_`, with the gradebook's ID first.
"""

from __future__ import annotations

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from unicodedata import combining, normalize

from cilogic.errors import InputError, Place
from cilogic.files import read_text
from cilogic.grading.lms.downloads import ENDINGS, Submitted
from cilogic.grading.lms.roster import Roster, Student, id_key

_MOODLE = re.compile(r"(?P<name>.*?)_(?P<number>[0-9]+)_assignsubmission_")
_CANVAS = re.compile(
    r"(?P<name>[^\s.]*?)_(?:LATE_|late_)?(?P<number>[0-9]+)_(?:(?P<file>[0-9]{1,30})_(?P<rest>.+)|(?:text|link)\.html)"
)
_UPLOADED_AGAIN = re.compile(r"-[0-9]+(?=\.|$)")  # Canvas makes the second `answers.cil` into `answers-1.cil`
_MOST_NAME_WORDS = 12
_DEEPEST_OWNER = 12  # folders down, at which one may still be named after a student


@dataclass(slots=True, eq=False)
class Upload:
    """What one student handed in."""

    student: str
    files: list[Submitted] = field(default_factory=list)
    name: str = ""  # as the LMS gives it
    number: str = ""  # and the LMS's number for them, if the files came from one
    enrolled: Student | None = None
    variant: str | None = None  # the id that chooses their variant


def uploads_of(files: Sequence[Submitted], roster: Roster | None) -> list[Upload]:
    """With a roster, one for each of its students in order, and then any that are nobody's."""
    from_lms, others = _from_lms(files)
    scripts = [file for file in others if file.content is not None]
    if roster is None:
        return [*from_lms, *_one_each(scripts)]
    enrolled = {
        id_key(student.id): Upload(student.id, enrolled=student, variant=student.id) for student in roster.students
    }
    from_lms = _enrol(from_lms, enrolled, roster)
    strays = []
    for file in others:
        owner = next((enrolled[key] for key in _ids_in(file) if key in enrolled), None)
        if owner and not owner.number:
            owner.files.append(file)
        elif file.content is not None:
            strays.append(file)
    return [*enrolled.values(), *from_lms, *_one_each(strays)]


def _from_lms(files: Sequence[Submitted]) -> tuple[list[Upload], list[Submitted]]:
    """The outermost name decides, since a student chooses the rest."""
    marks = [next(filter(None, map(_lms_name, file.parts)), None) for file in files]
    canvas = {mark.string: mark["file"] for mark in marks if mark and mark.re is _CANVAS}
    # Names such as `week_1_2_ada.cil` look like Canvas's. Only there does each file have a number of its own.
    numbers = [number for number in canvas.values() if number]
    is_canvas = len(set(numbers)) == len(numbers) and 2 * sum(bool(mark) for mark in marks) > len(files)
    superseded = _superseded(filter(None, marks)) if is_canvas else set()
    uploads: dict[str, Upload] = {}
    others = []
    for file, mark in zip(files, marks, strict=True):
        if mark and mark.re is _CANVAS and not is_canvas:
            mark = next(filter(None, map(_MOODLE.match, file.parts)), None)
        if mark is None:
            others.append(file)
            continue
        label = f"{mark['name']}_{mark['number']}"
        upload = uploads.setdefault(label, Upload(label, [], mark["name"], mark["number"]))
        upload.files.append(file._replace(is_superseded=True) if mark.string in superseded else file)
    return list(uploads.values()), others


def _lms_name(part: str) -> re.Match[str] | None:
    """A student may put either system's form into their file's own name, which comes last."""
    found = filter(None, (_CANVAS.match(part), _MOODLE.match(part)))
    return min(found, key=lambda mark: mark.end("number"), default=None)


def _superseded(marks: Iterable[re.Match[str]]) -> set[str]:
    """The names of Canvas's files that their student has uploaded again. A later file has a higher number."""
    files = sorted((mark for mark in marks if mark.re is _CANVAS and mark["file"]), key=lambda mark: int(mark["file"]))
    keys = {mark: (mark["name"], mark["number"], _UPLOADED_AGAIN.sub("", mark["rest"])) for mark in files}
    latest = {key: mark["rest"] for mark, key in keys.items()}
    return {mark.string for mark, key in keys.items() if mark["rest"] != latest[key]}


def _enrol(uploads: list[Upload], enrolled: dict[str, Upload], roster: Roster) -> list[Upload]:
    """Give each upload to its student, by the surest evidence first. Returns those that are left."""
    by_name: dict[str, list[str]] = defaultdict(list)
    for student in roster.students:
        for spelling in _spellings(student.name):
            by_name[spelling].append(id_key(student.id))

    groups = {student.cells.get("group") for student in roster.students} - {""}  # Moodle numbers these separately

    def named(upload: Upload) -> list[str]:
        return by_name.get("".join(_words(upload.name)), [])

    def numbered(upload: Upload) -> list[str]:
        return [key for key in [id_key(upload.number)] if key in enrolled and upload.name not in groups]

    def on_files(upload: Upload) -> list[str]:
        return list({key for file in upload.files for key in _ids_in(file) if key in enrolled})

    # The LMS's number means nothing in a list of one's own, unless that list was made from it.
    ways: list[Callable[[Upload], Iterable[str]]] = [numbered]
    if roster.origin is None:
        ways = [
            lambda upload: set(named(upload)) & set(numbered(upload)),
            named,
            lambda upload: set(named(upload)) & set(on_files(upload)),
            lambda upload: [key for key in numbered(upload) if not _is_someone_else(upload, enrolled[key])],
            on_files,
        ]
    for way in ways:
        keys = {upload: found[0] for upload in uploads if len(found := list(way(upload))) == 1}
        claims = Counter(keys.values())
        placed = {
            upload: enrolled[key] for upload, key in keys.items() if claims[key] == 1 and not enrolled[key].number
        }
        for upload, owner in placed.items():
            owner.files, owner.number = upload.files, upload.number
        uploads = [upload for upload in uploads if upload not in placed]
    return uploads


def _is_someone_else(upload: Upload, other: Upload) -> bool:
    """Whether the two names share no word."""
    words = _words(other.enrolled.name) if other.enrolled else []
    return bool(words) and not any(word in "".join(_words(upload.name)) for word in words)


def _words(name: str) -> list[str]:
    plain = "".join(character for character in normalize("NFKD", name.casefold()) if not combining(character))
    return re.findall(r"[^\W_]+", plain)


def _spellings(name: str) -> set[str]:
    """`Ada King Byron`, `Byron, Ada King` and `byronadaking` are one name."""
    words = _words(name)[:_MOST_NAME_WORDS]
    return {"".join(words[start:] + words[:start]) for start in range(len(words))}


def _stem(name: str) -> str:
    return next((name[: -len(ending)] for ending in (*ENDINGS, ".zip") if name.lower().endswith(ending)), name)


def _ids_in(file: Submitted) -> Iterator[str]:
    """A folder or file may be named after an id, or start with one, as in `s123_week2.cil` and `s123 (1).cil`."""
    parts = [re.sub(r"^.*?_assignsubmission_[a-z]+_?", "", _stem(part)) for part in file.parts]
    parts = [(mark["rest"] or "") if (mark := _CANVAS.match(part)) else part for part in parts]
    yield from map(id_key, filter(None, parts))
    yield from (id_key(start) for part in parts if (start := re.split(r"[\s_-]", part)[0]))


def _one_each(files: Sequence[Submitted]) -> list[Upload]:
    """A file goes by the outermost folder that holds no other, or else by its own name."""
    paths = [file.parts[:_DEEPEST_OWNER] for file in files]
    sharing = Counter(path[:depth] for path in paths for depth in range(1, len(path) + 1))
    own = [next((part for depth, part in enumerate(path, 1) if sharing[path[:depth]] == 1), "") for path in paths]
    labels = Counter(map(_stem, own))
    names = [part if part and labels[_stem(part)] == 1 else file.name for part, file in zip(own, files, strict=True)]
    return [Upload(_stem(name), [file]) for name, file in zip(names, files, strict=True)]


def uploader(metadata: Path, roster: Roster) -> str | None:
    """The roster's id for the student in Gradescope's submission_metadata.json, found by id or by email address."""
    try:
        user = json.loads(read_text(metadata))["users"][0]
        known = [id_key(str(user[key])) for key in ("sid", "email") if user.get(key)]
    except (ValueError, LookupError, TypeError, AttributeError):
        raise InputError("metadata", "this file names no student", Place(str(metadata))) from None
    keys = ((student, id_key(text)) for student in roster.students for text in student.aliases)
    by_key = {key: student.id for student, key in keys}
    return next((by_key[key] for key in known if key in by_key), None)
