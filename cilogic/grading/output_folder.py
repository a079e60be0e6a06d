"""Writing a new folder or archive, whole or not at all."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from cilogic.errors import InputError, Place
from cilogic.files import absolute

_UNSAFE = re.compile(
    r'[\x00-\x1f\x7f\ud800-\udfff/\\:*?"<>|]|^\.|^(?=(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$))', re.IGNORECASE
)
_LONGEST_NAME = 200  # bytes


def file_name(text: str) -> str:
    """The text, changed if need be into a name that a file may have on any system."""
    return _UNSAFE.sub("_", text).encode()[-_LONGEST_NAME:].decode(errors="ignore") or "_"


def require_new(target: Path) -> None:
    """An empty folder will do."""
    if os.path.lexists(target) and (target.is_symlink() or not target.is_dir() or os.listdir(target)):
        message = "this exists already, so it was not overwritten"
        raise InputError("exists", message, Place(str(target)), "remove it first, or give a new name")


@contextmanager
def built_aside(target: Path) -> Iterator[Path]:
    """A path at which to build, which becomes the target if all goes well."""
    try:
        require_new(target)
        whole = absolute(target)
        whole.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=whole.parent, prefix=".cilogic-") as scratch:
            yield (built := Path(scratch, whole.name))
            if whole.is_dir():  # Windows renames nothing over a folder
                whole.rmdir()
            built.rename(whole)
    except OSError as error:
        raise InputError("unwritable-file", f"cannot write this: {error.strerror}", Place(str(target))) from None


def fill(folder: Path, files: Mapping[str, bytes]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)
