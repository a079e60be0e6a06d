"""A worker process: answers one job after another, and ends when the server does."""

from __future__ import annotations

import json
import os
import sys
from queue import SimpleQueue
from threading import Thread
from typing import BinaryIO


def main(lane: str) -> None:
    # The pipes move off the standard streams: a library may print, and on Windows a pending read of standard
    # input blocks the loading of extension modules.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nowhere = os.open(os.devnull, os.O_RDWR)
    os.dup2(nowhere, 0)
    os.dup2(nowhere, 1)
    pending: SimpleQueue[bytes] = SimpleQueue()
    Thread(target=_listen, args=[requests, pending], daemon=True).start()

    from cilogic.api.playground.jobs import answer, warm_up

    warm_up(lane)
    line = str(os.getpid())
    while True:
        try:
            answers.write(line.encode() + b"\n")
            answers.flush()
        except OSError:
            os._exit(0)
        line = json.dumps(answer(json.loads(pending.get())))


def _listen(requests: BinaryIO, pending: SimpleQueue[bytes]) -> None:
    for line in requests:
        if line.endswith(b"\n"):
            pending.put(line)
    os._exit(0)  # the server is gone, however it ended, so even a running job stops


if __name__ == "__main__":
    main(sys.argv[1])
