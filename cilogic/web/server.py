"""Running the playground on the loopback interface."""

from __future__ import annotations

import logging
import os
import socket
from contextlib import AbstractContextManager
from functools import partial
from threading import Thread
from typing import Any

from waitress import wasyncore
from waitress.server import create_server

from cilogic.api.playground.jobs import warmed_up
from cilogic.errors import InputError
from cilogic.web.app import MAX_REQUEST_BYTES, create_app
from cilogic.workers import Lane, Limits

_ADDRESS = "127.0.0.1"


class Playground(AbstractContextManager["Playground"]):
    """Serves from its creation until its `with` ends. Port 0 takes any free one. A job may use these limits."""

    def __init__(self, port: int, seconds: float, mebibytes: int) -> None:
        limits = Limits(seconds, mebibytes).checked()
        try:
            listener = socket.create_server((_ADDRESS, port))
        except OSError as error:
            hint = f"if a playground is running, open http://{_ADDRESS}:{port}/; if not, choose another --port"
            cause = os.strerror(error.errno) if error.errno else error
            raise InputError("port-unavailable", f"cannot listen on port {port}: {cause}", hint=hint) from None
        self.url = f"http://{_ADDRESS}:{listener.getsockname()[1]}/"
        self.lanes = {name: Lane(name, partial(warmed_up, name), limits) for name in ("marks", "advice", "tools")}
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        self._channels: dict[int, Any] = {}
        self._server: Any = create_server(
            create_app(self.lanes),
            self._channels,
            sockets=[listener],
            threads=16,
            channel_request_lookahead=1,  # so that a job can tell when its page has hung up
            # The application refuses with a message that the page can show. This only bounds what is buffered.
            max_request_body_size=16 * MAX_REQUEST_BYTES,
        )
        self._thread = Thread(target=self._server.run, daemon=True)
        self._thread.start()

    def __exit__(self, *error: object) -> None:
        for lane in self.lanes.values():
            lane.close()
        self._server.task_dispatcher.shutdown()
        self._server.trigger.pull_trigger(lambda: wasyncore.close_all(self._channels))
        self._thread.join(timeout=2)
