"""A worker's memory, watched from outside: no limit that a process sets on itself works on every platform."""

from __future__ import annotations

from contextlib import suppress

import psutil


class MemoryWatch:
    """The worker says its own `pid` when it is ready: on Windows, the process that was started may be a launcher."""

    def __init__(self, pid: int, mebibytes: int) -> None:
        self._limit, self._baseline = mebibytes, 0
        self._process: psutil.Process | None = None
        with suppress(psutil.Error):  # if it has died, its pipe says so
            self._process = psutil.Process(pid)
        self._baseline = self._growth()

    @property
    def is_exceeded(self) -> bool:
        return self._growth() > self._limit

    @property
    def is_cluttered(self) -> bool:
        """Whether earlier jobs have left so much behind that it would count against the next."""
        return self._growth() > self._limit / 4

    def kill(self) -> None:
        with suppress(psutil.Error):
            if self._process:
                self._process.kill()

    def _growth(self) -> int:
        with suppress(psutil.Error):
            return (self._process.memory_info().rss >> 20) - self._baseline if self._process else 0
        return 0
