"""Files held by their relative paths: reading and writing them, packing them, and naming them after their content."""

from __future__ import annotations

from collections.abc import Mapping
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

DIGEST_LENGTH = 12


def files_in(folder: Path) -> dict[str, bytes]:
    paths = [path for path in sorted(folder.rglob("*")) if path.is_file() and path.parent.name != "__pycache__"]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)


def archive(files: Mapping[str, bytes]) -> bytes:
    """A zip file. It has no dates, so the same files give the same bytes, which a browser need not fetch again."""
    packed = BytesIO()
    with ZipFile(packed, "w") as writer:
        for name, content in files.items():
            writer.writestr(ZipInfo(name), content, ZIP_DEFLATED)
    return packed.getvalue()


def digest(files: Mapping[str, bytes]) -> str:
    listing = [(name, sha256(content).hexdigest()) for name, content in files.items()]
    return sha256(ascii(listing).encode()).hexdigest()[:DIGEST_LENGTH]
