"""Reading and writing users' files, and finding the ones that cilogic ships."""

from __future__ import annotations

import os
import zlib
from collections.abc import Iterable, Sequence
from io import BytesIO
from pathlib import Path
from unicodedata import normalize

from cilogic.errors import InputError, LimitError, Place

MAX_FILE_BYTES = 256 * 2**20


def shipped(folder: str) -> Path:
    """The `axioms` or `proofs` folder: inside the package in a wheel, beside it in a checkout."""
    package = Path(__file__).parent
    installed = package / "shipped" / folder
    return installed if installed.is_dir() else package.parent / folder


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES, uploaded: bytes | None = None) -> bytes:
    """The file's content, unpacked if its name ends in `.gz`. Of an `uploaded` file, `path` is only the name."""
    import gzip

    place = Place(str(path))
    try:
        with path.open("rb") if uploaded is None else BytesIO(uploaded) as stream:
            data = (gzip.open(stream) if path.suffix.lower() == ".gz" else stream).read(limit + 1)  # noqa: SIM115
    except (OSError, EOFError, ValueError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError("unreadable-file", f"cannot read the file: {cause}", place) from None
    if len(data) > limit:
        raise LimitError("file-too-large", f"the file holds more than {limit >> 20} MiB", place)
    return data


def decode(data: bytes, file: str | None = None, encodings: Sequence[str] = ("UTF-8", "UTF-16", "Windows-1252")) -> str:
    """The tidied text in `data`, in the first of the encodings that fits. UTF-16 needs a byte order mark."""
    from charset_normalizer import from_bytes

    # Only the encodings' own rules are to decide. Given more than one character to judge by, the library
    # takes the symbols of formulas for noise, and reads the UTF-8 for `½` as the Windows-1252 for `Â½`.
    found = from_bytes(
        data, steps=1, chunk_size=1, threshold=100, cp_isolation=[*encodings], preemptive_behaviour=False
    )
    if (match := found.best()) is None or "\0" in str(match):
        message = f"the file is not text in {' or '.join(encodings)}"
        raise InputError("not-text", message, Place(file), "save it as UTF-8")
    return tidy(str(match))


def tidy(text: str) -> str:
    """The text without a byte order mark, with `\\n` ending each line and accents composed."""
    return normalize("NFC", text.removeprefix("\ufeff")).replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path, limit: int = MAX_FILE_BYTES) -> str:
    return decode(read_bytes(path, limit), str(path))


def absolute(path: Path) -> Path:
    """Links are not followed, since a script finds its files from where it was named."""
    return Path(os.path.abspath(path))


def relative_names(paths: Iterable[Path]) -> dict[Path, str]:
    """For each file's absolute path, its path from the folder that holds them all. On two drives, a ValueError."""
    whole = list(map(absolute, paths))
    root = os.path.commonpath([path.parent for path in whole]) if whole else ""
    return {path: path.relative_to(root).as_posix() for path in whole}


def write_text(path: Path, text: str, inputs: Iterable[Path] = ()) -> None:
    """Write the whole file or nothing, and never over one of the `inputs`."""
    place = Place(str(path))
    try:
        if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
            raise InputError("overwrites-input", "this file is an input, so it was not overwritten", place)
        if path.exists() and not path.is_file():  # such as /dev/stdout, which must not be replaced
            path.write_text(text, encoding="utf-8")
            return
        target = path.resolve()
        partial = target.with_name(f".{target.name}.{os.urandom(4).hex()}.partial")
        try:
            with partial.open("x", encoding="utf-8", newline="") as stream:
                if target.exists():  # a private file stays private
                    partial.chmod(target.stat().st_mode)
                stream.write(text)
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise InputError("unwritable-file", f"cannot write the file: {error.strerror}", place) from None
