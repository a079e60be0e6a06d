"""cilogic serve"""

from __future__ import annotations

import signal
import sys
import time
import webbrowser
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from threading import Thread

from cilogic.api.result import Done, Result
from cilogic.errors import InputError

# A browser keeps a page's storage by its port, so another port would not show the work that was left here.
DEFAULT_PORT = 8417
DEFAULT_SECONDS = 30.0
DEFAULT_MEBIBYTES = 1024


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("--port", type=int, default=DEFAULT_PORT, help="default %(default)s; 0 takes any free one")
    parser.add_argument("--no-browser", action="store_true", help="print the address without opening it")
    summary = "when to cut off a slow request (default %(default)g)"
    parser.add_argument("--timeout", type=float, default=DEFAULT_SECONDS, metavar="SECONDS", help=summary)
    summary = "when to cut off a request that takes too much memory (default %(default)s)"
    parser.add_argument("--memory", type=int, default=DEFAULT_MEBIBYTES, metavar="MIB", help=summary)


def run(arguments: Namespace) -> Result:
    if not 0 <= arguments.port < 2**16:
        raise InputError("usage", "a port is a number from 0 to 65535")
    from cilogic.web.server import Playground

    with suppress(KeyboardInterrupt), Playground(arguments.port, arguments.timeout, arguments.memory) as playground:
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        stream = sys.stderr if arguments.json else sys.stdout
        print(f"The playground is at {playground.url} (Ctrl-C stops it)", file=stream, flush=True)
        if not arguments.no_browser:  # some browsers do not return until they are closed
            Thread(target=webbrowser.open, args=[playground.url], daemon=True).start()
        while True:
            time.sleep(3600)
    return Done("stopped", "The playground has stopped.")
