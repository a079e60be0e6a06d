"""`--trace` and `--detail`."""

from __future__ import annotations

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import TYPE_CHECKING

from cilogic.errors import InputError, Place

if TYPE_CHECKING:
    from cilogic.api.found import Found
    from cilogic.api.result import Result


def add_trace(parser: ArgumentParser) -> None:
    explanation = "show the proof step by step, or write that to a .html, .tex or .md file"
    parser.add_argument("--trace", metavar="FILE", nargs="?", const="", help=explanation)
    add_detail(parser)


def add_detail(parser: ArgumentParser) -> None:
    parser.add_argument("--detail", choices=["outline", "lines", "tables", "rules"], help="how far the trace unfolds")


def wants_trace(arguments: Namespace) -> bool:
    return arguments.trace is not None or arguments.detail is not None


def check_trace_file(arguments: Namespace) -> None:
    """To be called before the search, which may be long."""
    if arguments.trace:
        from cilogic.api.trace import format_of

        format_of(arguments.trace)
        if arguments.output and arguments.output.resolve() == Path(arguments.trace).resolve():
            raise InputError("usage", "the proof and its trace cannot go to one file", Place(arguments.trace))


def with_trace(result: Result, arguments: Namespace) -> Result:
    if not wants_trace(arguments):
        return result
    from cilogic.api.trace import AnswerWithTrace

    traced = AnswerWithTrace(result, arguments.detail)
    if arguments.trace:
        traced.save(arguments.trace)
    return traced


def saved_and_traced(result: Found, arguments: Namespace) -> Result:
    """As `-o` and `--trace` ask."""
    return with_trace(result.save_if_proved(arguments.output) if arguments.output else result, arguments)
