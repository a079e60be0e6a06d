"""Loading a script with the networks and scripts that it names."""

from __future__ import annotations

from functools import cache
from os import PathLike
from os.path import lexists
from pathlib import Path
from typing import TYPE_CHECKING

from cilogic.errors import InputError, LimitError, nearest
from cilogic.files import read_text, shipped, tidy
from cilogic.script.checker import check_script
from cilogic.script.document import Script
from cilogic.script.reader import Reader

if TYPE_CHECKING:
    from cilogic.logic.influence import InfluenceDiagram
    from cilogic.logic.network import Network

MAX_IMPORT_DEPTH = 32


class FileLoader:
    """Finds a name beside the script that uses it, or else among the files that cilogic ships."""

    def __init__(self) -> None:
        self._checked: dict[Path, Script] = {}
        self._open: list[Path] = []

    def read_file(self, path: Path) -> Script:
        """The script, with its imports checked and its own theorems not yet."""
        return self._read(read_text(path), Script(str(path), inputs=[path]))

    def read_text(self, text: str, file: str | None = None) -> Script:
        return self._read(tidy(text), Script(file))

    def _read(self, text: str, script: Script) -> Script:
        depth = len(self._open)
        if script.file:
            self._open.append(Path(script.file).resolve())
        try:
            return Reader(script, self).read_all(text)
        finally:
            del self._open[depth:]

    def local(self, name: str, script: Script) -> Path | None:
        """The user's file of this name, if there is one. Subclasses narrow what a script may read."""
        path = (Path(script.file).parent if script.file else Path()) / name
        try:
            return path if path.is_file() else None
        except (OSError, ValueError):
            return None

    def network(self, name: str, script: Script) -> Network | InfluenceDiagram:
        from cilogic.formats import example_networks, load_example, load_network_or_diagram

        path = self.local(name, script)
        if path is not None:
            script.inputs.append(path)
            try:  # a proof cites the axioms of the file's own nodes, so they stay whole if they can
                return load_network_or_diagram(path, may_split=False)
            except LimitError:
                return load_network_or_diagram(path)
        if name not in example_networks():
            hint = nearest(name, example_networks()) or "the path is read from the script's folder"
            raise InputError("missing-network", f"there is no network `{name}`", hint=hint)
        return load_example(name)

    def imported(self, name: str, script: Script) -> Script:
        names = [name] if name.lower().endswith(".cil") else [name, name + ".cil"]
        for candidate in names:
            # A student's own basics.cil may import the shipped one.
            if (path := self.local(candidate, script)) and path.resolve() not in self._open[-1:]:
                imported = self._check_once(path)
                script.inputs.extend(set(imported.inputs))
                return imported
        if names[-1] in library():
            return _shipped_script(names[-1])
        if any(self.local(candidate, script) for candidate in names):
            raise InputError("import-cycle", f"`{name}` imports itself")
        hint = nearest(names[-1], library())
        raise InputError("missing-import", f"there is no `{name}` beside this script or in the library", hint=hint)

    def _check_once(self, path: Path) -> Script:
        key = path.resolve()
        if key in self._open:
            raise InputError("import-cycle", f"`{path.name}` imports this script in turn")
        if len(self._open) > MAX_IMPORT_DEPTH:
            raise LimitError("imports-too-deep", f"imports are nested more than {MAX_IMPORT_DEPTH} deep")
        if key not in self._checked:
            self._checked[key] = check_script(self.read_file(path))
        return self._checked[key]


class ShippedLoader(FileLoader):
    """For text that must not reach the user's files."""

    def local(self, name: str, script: Script) -> Path | None:
        return None


class WatchingLoader(FileLoader):
    """For a script that is read at each keystroke: what it loads is kept until one of those files changes."""

    def __init__(self) -> None:
        super().__init__()
        self._networks: dict[Path, Network | InfluenceDiagram] = {}
        self._stamps: dict[Path, tuple[int, int] | None] = {}  # also of the files that were sought in vain

    def read_text(self, text: str, file: str | None = None) -> Script:
        if any(_stamp(path) != stamp for path, stamp in self._stamps.items()):
            self._checked, self._networks, self._stamps = {}, {}, {}
        return super().read_text(text, file)

    def local(self, name: str, script: Script) -> Path | None:
        path = Path(script.file or "").parent / name
        self._stamps.setdefault(path, _stamp(path))
        return super().local(name, script)

    def network(self, name: str, script: Script) -> Network | InfluenceDiagram:
        if (path := self.local(name, script)) is None:
            return super().network(name, script)
        if path not in self._networks:
            self._networks[path] = super().network(name, script)
        return self._networks[path]


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except (OSError, ValueError):
        return None
    return status.st_mtime_ns, status.st_size


def find_script(name: str | PathLike[str]) -> Path:
    """The user's file of this name, or else the shipped script that `import` would find."""
    path = Path(name)
    return path if lexists(path) else library().get(path.as_posix(), path)


@cache
def library() -> dict[str, Path]:
    """The shipped scripts, by the names under which they are imported."""
    folder = shipped("proofs")
    return {path.relative_to(folder).as_posix(): path for path in sorted(folder.rglob("*.cil"))}


@cache
def _shipped_script(name: str) -> Script:
    """Checked once in each process. Every use of one of its lemmas is replayed in the kernel regardless."""
    return check_script(ShippedLoader().read_file(library()[name]))
