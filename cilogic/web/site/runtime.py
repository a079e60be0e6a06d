"""Python for the browser: Pyodide and the libraries, fetched with npm and pip as the user has set those up."""

from __future__ import annotations

import re
import shutil
import subprocess
import sys
import tarfile
import zlib
from collections.abc import Callable, Sequence
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from platformdirs import user_cache_path

from cilogic.errors import InputError
from cilogic.web.site.archives import archive, digest, files_in, write_files

# The versions that are tested together. Pyodide's decides the two lines below it.
PYODIDE = "pyodide@314.0.8"
_PYTHON = "3.14"
_PLATFORM = "pyemscripten_2026_0_wasm32"
LIBRARIES = {  # by the names under which they are imported
    "charset_normalizer": "charset-normalizer==3.5.3",
    "flint": "python-flint==0.9.0",
    "jinja2": "jinja2==3.1.6",
    "lark": "lark==1.3.1",
    "markupsafe": "markupsafe==3.0.4",
    "mpmath": "mpmath==1.3.0",
    "numpy": "numpy==2.6.0",
    "sympy": "sympy==1.14.0",
    "z3": "z3-solver==5.3.3.0",
}
# It has no wheel for the browser, but its compiled part is optional, so we take another platform's and drop that.
_BORROWED = {"markupsafe": "win_amd64"}
_NOT_NEEDED = re.compile(r"/(tests|benchmarks|include)/|\.(pyd|pyi|pxd|pyx|a|c|h)$|\.data/|libz3\.so\.")
# Web spaces differ on what `.mjs` is, and a browser runs only what is served as JavaScript.
_INTERPRETER = {
    "pyodide.mjs": "pyodide.js",
    "pyodide.asm.mjs": "pyodide.asm.js",
    "pyodide-lock.json": "pyodide-lock.json",
}
_BINARY = "pyodide.asm.wasm"  # it is published deflated, since few web spaces would compress it
_STANDARD_LIBRARY = "python_stdlib"
_NOTICE = (
    "Pyodide is under the Mozilla Public License 2.0, and Python under the PSF License.\n"
    "Each library's archive holds its licence, in its .dist-info folder. Their sources are published as:\n"
)
_CLIENTS = {"npm": "install Node.js, which comes with it", "node": "install Node.js", "pip": "install pip"}
_PATIENCE_SECONDS = 1800
_PRECOMPILE = Path(__file__).with_name("precompile.mjs")


class Runtime:
    """It is made once, and kept in the user's cache. `tell` hears of each slow step."""

    def __init__(self, tell: Callable[[str], None]) -> None:
        recipe = repr((PYODIDE, LIBRARIES, _NOT_NEEDED.pattern, _INTERPRETER, _NOTICE))
        self._folder = user_cache_path("cilogic") / f"python-{digest({recipe: _PRECOMPILE.read_bytes()})}"
        self._node = _program("node")
        if not self._folder.is_dir():
            self._make(tell)

    def files(self) -> dict[str, bytes]:
        """What a site holds of it."""
        return files_in(self._folder / "site")

    def compiled(self, files: dict[str, bytes]) -> dict[str, bytes]:
        """The files, with each module as the bytecode of the browser's Python."""
        with TemporaryDirectory() as scratch:
            write_files(Path(scratch), files)
            self._compile(self._folder / "package", [Path(scratch)])
            return files_in(Path(scratch))

    def _compile(self, pyodide: Path, folders: Sequence[Path]) -> None:
        _run("compile-failed", "compile for the browser", [self._node, _PRECOMPILE, pyodide, *folders], pyodide)

    def _make(self, tell: Callable[[str], None]) -> None:
        npm, pip = _program("npm"), [sys.executable, "-m", "pip"] if find_spec("pip") else [_program("pip")]
        self._folder.parent.mkdir(parents=True, exist_ok=True)
        with TemporaryDirectory(dir=self._folder.parent) as scratch:
            work, made = Path(scratch), Path(scratch, "made")
            tell("Fetching Python for the browser, about 35 MB. This is done once.")
            _fetch_pyodide(npm, work, made / "package")
            archives = {_STANDARD_LIBRARY: made / "package" / f"{_STANDARD_LIBRARY}.zip", **_fetch_wheels(pip, work)}
            for name, path in archives.items():
                with ZipFile(path) as packed:
                    packed.extractall(work / name, [each for each in packed.namelist() if not _NOT_NEEDED.search(each)])
            tell("Compiling it.")
            self._compile(made / "package", [work / name for name in archives])
            (made / "site").mkdir()
            for name in archives:
                (made / "site" / f"{name}.zip").write_bytes(archive(files_in(work / name)))
            for name, published in _INTERPRETER.items():
                shutil.copyfile(made / "package" / name, made / "site" / published)
            (made / "site" / "pyodide.deflated").write_bytes(zlib.compress((made / "package" / _BINARY).read_bytes()))
            (made / "site" / "NOTICE.txt").write_text(_NOTICE + "\n".join([PYODIDE, *LIBRARIES.values(), ""]))
            try:
                made.rename(self._folder)  # so the cache has all of it or none
            except OSError:
                if not self._folder.is_dir():  # or else another run has just made it
                    raise


def _fetch_pyodide(npm: str, work: Path, target: Path) -> None:
    _run("fetch-failed", "fetch Pyodide with npm", [npm, "pack", PYODIDE], work)
    target.mkdir(parents=True)
    with tarfile.open(next(work.glob("*.tgz"))) as packed:
        for name in (*_INTERPRETER, _BINARY, f"{_STANDARD_LIBRARY}.zip"):
            if content := packed.extractfile(f"package/{name}"):
                (target / name).write_bytes(content.read())


def _fetch_wheels(pip: list[str], work: Path) -> dict[str, Path]:
    download = [*pip, "download", "--no-deps", "--only-binary=:all:", "--no-input", f"--python-version={_PYTHON}"]
    for platform in (_PLATFORM, *_BORROWED.values()):
        wanted = [wheel for name, wheel in LIBRARIES.items() if _BORROWED.get(name, _PLATFORM) == platform]
        _run(
            "fetch-failed",
            "fetch the libraries with pip",
            [*download, f"--platform={platform}", "--dest=.", *wanted],
            work,
        )
    wheels = {path.name.split("-")[0].lower(): path for path in work.glob("*.whl")}
    return {name: wheels[wheel.split("==")[0].replace("-", "_")] for name, wheel in LIBRARIES.items()}


def _program(name: str) -> str:
    if found := shutil.which(name):
        return found
    raise InputError("missing-program", f"making a site needs `{name}`, which is not on the PATH", hint=_CLIENTS[name])


def _run(code: str, purpose: str, command: Sequence[str | Path], folder: Path) -> None:
    try:
        done = subprocess.run(
            command, cwd=folder, stdin=subprocess.DEVNULL, capture_output=True, timeout=_PATIENCE_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise InputError(code, f"could not {purpose}: it did not finish in half an hour") from None
    if done.returncode:
        said = "\n".join(done.stderr.decode(errors="replace").strip().splitlines()[-8:])
        raise InputError(code, f"could not {purpose}", hint=f"it said:\n{said}" if said else None)
