"""cilogic lsp"""

from __future__ import annotations

from argparse import SUPPRESS, ArgumentParser, Namespace

from cilogic.api.result import Done, Result

DEFAULT_SECONDS = 60.0
DEFAULT_MEBIBYTES = 2048


def add_arguments(parser: ArgumentParser) -> None:
    summary = "when to cut off a slow check (default %(default)g)"
    parser.add_argument("--timeout", type=float, default=DEFAULT_SECONDS, metavar="SECONDS", help=summary)
    summary = "when to cut off a check that takes too much memory (default %(default)s)"
    parser.add_argument("--memory", type=int, default=DEFAULT_MEBIBYTES, metavar="MIB", help=summary)
    parser.add_argument("--stdio", action="store_true", help=SUPPRESS)  # many editors add it


def run(arguments: Namespace) -> Result:
    from cilogic.editor.server import serve

    serve(arguments.timeout, arguments.memory)
    return Done("stopped")
