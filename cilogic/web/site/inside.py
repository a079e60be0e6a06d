"""What runs inside a browser's worker. It needs nothing but the standard library until `start` has returned."""

from __future__ import annotations

import gc
import json
import sys
from collections.abc import Callable, Iterable
from importlib import import_module, invalidate_caches

# A search must not spend its time limit on loading these. Marks have no limit, and load only what a line needs.
_FOR_SEARCHES = ("flint", "z3")


class _OnFirstImport:
    """An import finder that has a library unpacked, and leaves it to the usual finders."""

    def __init__(self, libraries: Iterable[str], unpack: Callable[[str], None]) -> None:
        self._packed, self._unpack = set(libraries), unpack

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in self._packed:
            self._unpack(name)
            self._packed.remove(name)
            invalidate_caches()


def start(libraries: Iterable[str], unpack: Callable[[str], None], searches: bool) -> Callable[[str, str, float], str]:
    """The function that answers a job. Its fields and its answer are JSON."""
    sys.meta_path.insert(0, _OnFirstImport(libraries, unpack))
    from cilogic.api.playground.jobs import run_job

    for name in _FOR_SEARCHES if searches else ():
        import_module(name)
    gc.freeze()
    return lambda job, fields, seconds: json.dumps(run_job(job, json.loads(fields), seconds))
