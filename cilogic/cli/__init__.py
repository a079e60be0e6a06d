"""The `cilogic` command: a thin front end over the public API."""

from __future__ import annotations

import argparse
import atexit
import gc
import io
import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from typing import TYPE_CHECKING, NoReturn, TextIO

from cilogic import __version__
from cilogic.errors import CilogicError, InputError, LimitError, as_cilogic_error
from cilogic.wording import speaking

if TYPE_CHECKING:
    from cilogic.api.result import Result

COMMANDS = {
    "derive": "derive a likelihood or an independence from a Bayesian network",
    "mpe": "find the likeliest assignment to a network's variables",
    "decide": "find the best strategy of an influence diagram",
    "check": "check proof scripts",
    "expand": "rewrite a script as a strict proof",
    "renumber": "number the lines of each proof from 1",
    "prove": "find a proof of a goal, or a countermodel",
    "bounds": "find the tight bounds on a likelihood",
    "sat": "find a model of the premises, or show that they conflict",
    "eval": "evaluate a formula in a Kripke structure",
    "holdem": "evaluate a formula about a hand of Texas Hold'em",
    "trace": "show a proof in the terminal, or as HTML, LaTeX or Markdown",
    "variants": "write a variant of a sheet for each student",
    "grade": "grade submissions against an exercise",
    "rules": "explain the axiom systems and their rules",
    "lsp": "serve an editor, over standard input and output",
    "serve": "open the playground in a browser",
    "site": "write the playground as static files, for any web space",
}
_SHARED_MODULES = dict.fromkeys(["prove", "bounds", "sat"], "search")
_INTERRUPTED, _CLOSED_PIPE = 130, 141  # as a shell reports these two signals


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        hint = f"see `{self.prog} --help`"
        if ("required" in message and "--" not in message) or "expected one argument" in message:
            hint += "; put brackets round a formula that starts with a minus sign"
        elif message.startswith("unrecognized") and "=" in message and " -" not in message:
            hint += '; a formula or a list is one argument in quotes, as in "xray=yes, dysp=yes"'
        raise InputError("usage", message, hint=hint)

    def _print_message(self, message: str, file: object = None) -> None:
        """For `--help` and `--version`. The base class ignores a failure to write."""
        if status := _print(message.removesuffix("\n"), "", 0):
            self.exit(status)


@speaking("command")
def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    as_json = "--json" in arguments
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting its threads takes longer than our small matrices
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # A file must hold every name whole, whatever the code page. A terminal shows what it can.
            stream.reconfigure(encoding=stream.encoding if stream.isatty() else "utf-8", errors="backslashreplace")
    gc.set_threshold(50_000)  # a proof is millions of objects with no cycles, which the default keeps rescanning
    atexit.register(gc.freeze)  # or Python scans them all again as it exits, for a sixth of a short command's time
    try:
        result = _run(arguments)
        return _print(
            json.dumps(result.to_json()) if as_json else result.output(), result.messages(), result.exit_status
        )
    except KeyboardInterrupt:
        _fail(LimitError("interrupted", "stopped by Ctrl-C"), as_json)
        return _INTERRUPTED
    except Exception as error:
        reported = as_cilogic_error(error, "this is a fault in cilogic; set CILOGIC_TRACEBACK=1 to see where")
        if reported.code == "internal" and os.environ.get("CILOGIC_TRACEBACK"):
            raise
        return _fail(reported, as_json)


def _run(arguments: list[str]) -> Result:
    parser = _Parser(prog="cilogic", description="Exact, kernel-checked proofs about probability and independence.")
    parser.add_argument("--version", action="version", version=f"cilogic {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    chosen = next((argument for argument in arguments if not argument.startswith("-")), None)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary[0].upper() + summary[1:] + ".")
        if name == chosen:  # only the chosen command's libraries are imported
            module = import_module(f"cilogic.cli.commands.{_SHARED_MODULES.get(name, name)}")
            command.set_defaults(command=name, run=module.run)
            module.add_arguments(command)
            command.add_argument("--json", action="store_true", help="print one JSON object")
    # Mixed parsing lets an option stand before an optional argument, but it loses `--`.
    if chosen in COMMANDS and arguments[0] == chosen and "--" not in arguments:
        options = commands.choices[chosen].parse_intermixed_args(arguments[1:])
    else:
        options = parser.parse_args(arguments)
    result: Result = options.run(options)
    return result


def _fail(error: CilogicError, as_json: bool) -> int:
    from cilogic.api.result import Failed

    failed = Failed(error)
    if as_json:
        return _print(json.dumps(failed.to_json()), "", failed.exit_status)
    return _print("", str(failed), failed.exit_status)


def _print(output: str, messages: str, status: int) -> int:
    """The status of a verdict is given only once the verdict has been written."""
    for stream, text in ((sys.stderr, messages), (sys.stdout, output)):
        if text and (error := _write(stream, text)):
            _write(sys.stderr, f"error [unwritable-output]: cannot write the output: {error.strerror}")
            return _CLOSED_PIPE if isinstance(error, BrokenPipeError) else InputError.exit_status
    return status


def _write(stream: TextIO | None, text: str) -> OSError | None:
    if stream is None or stream.closed:
        return OSError(None, "it is closed")
    try:
        print(text, file=stream, flush=True)
    except OSError as error:
        with suppress(OSError):  # or Python would try again as it exits, complain, and change the status
            stream.close()
        return error
    return None
