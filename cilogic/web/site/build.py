"""Making a site from the page, cilogic itself, Python for the browser, and an instructor's sheets."""

from __future__ import annotations

import json
from collections.abc import Callable, Sequence
from pathlib import Path

from cilogic.api.playground.catalogue import catalogue
from cilogic.api.playground.jobs import JOBS
from cilogic.api.playground.published import Publication, publication, shipped_files
from cilogic.api.result import Done
from cilogic.errors import InputError, Place
from cilogic.web.page import assets, page
from cilogic.web.site.archives import archive
from cilogic.web.site.folder import INDEX, OFFLINE, install, part_name, require_free
from cilogic.web.site.runtime import LIBRARIES, Runtime

_HERE = Path(__file__).parent
_PACKAGE = _HERE.parents[1]
_RUNS_IN_BROWSER = ("web/__init__.py", "web/site/__init__.py", "web/site/inside.py")  # of the front ends
_SOURCES = (".py", ".lark", ".html", ".css", ".js", ".tex", ".cil")


def write_site(folder: Path, sheets: Sequence[Path], solutions: bool, tell: Callable[[str], None]) -> Done:
    try:
        require_free(folder, sheets)
        published = publication(sheets, solutions)
        require_free(folder, published.inputs)
        files = _site(published, solutions, Runtime(tell))
        install(folder, files)
    except OSError as error:
        place = Place(str(error.filename or folder))
        raise InputError("unwritable-file", f"cannot write the site: {error.strerror}", place) from None
    lines = [f"Wrote the site to {folder}, {sum(map(len, files.values())) / 1e6:.1f} MB. It starts at {INDEX}."]
    if published.inputs:
        lines += ["Anyone who can open it can read these files, comments and all:"]
        lines += [f"  {path}" for path in published.inputs]
    lines += [f'Copy the folder to any web space, or try it with: python -m http.server -b 127.0.0.1 -d "{folder}"']
    return Done("written", "\n".join(lines), folder=str(folder))


def _site(published: Publication, solutions: bool, runtime: Runtime) -> dict[str, bytes]:
    own = {f"cilogic/shipped/{name}": content for name, content in (shipped_files(solutions) | published.files).items()}
    parts = {
        "python": runtime.files(),
        "code": {"cilogic.zip": archive(runtime.compiled(_package()))},
        "page": {name: path.read_bytes() for name, path in assets().items()},
        "texts": {"texts.zip": archive(own)},
    }
    names = {kind: part_name(kind, files) for kind, files in parts.items()}
    files = {f"{names[kind]}/{name}": content for kind, part in parts.items() for name, content in part.items()}
    site = {
        "python": f"{names['python']}/",
        "archives": [f"{names['code']}/cilogic.zip", f"{names['texts']}/texts.zip"],
        "libraries": list(LIBRARIES),
        "lanes": {name: job.lane for name, job in JOBS.items()},
        "offline": OFFLINE,
    }
    html = page(catalogue(published.sheets, solutions), names["page"], site).html
    offline = f"const FILES = {json.dumps(list(files))};\nconst PAGE = {json.dumps(html)};\n\n"
    return files | {OFFLINE: offline.encode() + (_HERE / "offline.js").read_bytes(), INDEX: html.encode()}


def _package() -> dict[str, bytes]:
    """cilogic as it is installed here, so the browser runs the very kernel that grades."""
    paths = {path.relative_to(_PACKAGE).as_posix(): path for path in sorted(_PACKAGE.rglob("*"))}
    return {
        f"cilogic/{name}": path.read_bytes()
        for name, path in paths.items()
        if path.suffix in _SOURCES
        and (name in _RUNS_IN_BROWSER or not name.startswith(("cli/", "editor/", "shipped/", "web/")))
    }
