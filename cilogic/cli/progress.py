"""A progress bar for long work, on a terminal only."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from time import monotonic
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.progress import Progress

_QUIET_SECONDS = 0.5  # quick work shows no bar, and does not pay for importing Rich


@contextmanager
def progress_bar(description: str) -> Iterator[Callable[[float], None] | None]:
    """Gives a function to call with the fraction of the work that each step was."""
    if not sys.stderr.isatty():
        yield None
        return
    started, done = monotonic(), 0.0
    bar: Progress | None = None

    def advance(fraction: float) -> None:
        nonlocal bar, done
        done += fraction
        if bar is None and monotonic() - started > _QUIET_SECONDS:
            from rich.console import Console
            from rich.progress import Progress

            bar = stack.enter_context(Progress(console=Console(stderr=True), transient=True))
            bar.add_task(description, total=1)
        if bar is not None:
            bar.update(bar.task_ids[0], completed=done)

    with ExitStack() as stack:
        yield advance
