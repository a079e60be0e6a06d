"""The time that a search may take."""

from __future__ import annotations

from time import monotonic

from cilogic.errors import LimitError

DEFAULT_SECONDS = 60.0


class Deadline:
    def __init__(self, seconds: float = DEFAULT_SECONDS) -> None:
        self.seconds = seconds
        self._end = monotonic() + seconds

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - monotonic())

    def check(self) -> None:
        if not self.remaining:
            raise LimitError("timeout", f"the search ran out of time after {self.seconds:g} s")

    def share(self, fraction: float) -> Deadline:
        """An earlier deadline, for one method among several."""
        return Deadline(self.remaining * fraction)
