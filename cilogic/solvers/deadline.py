"""The time that a search may take."""

from __future__ import annotations

from math import inf, isfinite
from time import monotonic

from cilogic.errors import InputError, LimitError

DEFAULT_SECONDS = 60.0


class Deadline:
    def __init__(self, seconds: float = DEFAULT_SECONDS) -> None:
        self.seconds = seconds
        self._end = monotonic() + seconds

    @staticmethod
    def after(timeout: float) -> Deadline:
        """From a user's timeout."""
        if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not isfinite(timeout) or timeout <= 0:
            raise InputError("bad-timeout", f"the timeout is a positive number of seconds, not {timeout!r}")
        return Deadline(timeout)

    @property
    def remaining(self) -> float:
        return max(0.0, self._end - monotonic())

    @property
    def is_spent(self) -> bool:
        """A solver that is given the time left tends to stop a moment early."""
        return self.remaining <= 0.02 * self.seconds

    def check(self) -> None:
        if not self.remaining:
            raise LimitError("timeout", f"the search ran out of time after {self.seconds:g} s")

    def share(self, fraction: float = 1, most_seconds: float = inf) -> Deadline:
        """An earlier deadline, for one method among several."""
        return Deadline(min(self.remaining * fraction, most_seconds))
