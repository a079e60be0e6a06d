"""cilogic trace"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from cilogic.api.result import Result
from cilogic.cli.trace_options import add_detail


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="a script; or a network or a structure, to draw it")
    explanation = "a .html, .tex, .md or .txt file, or .svg or .dot for the picture; by default it is printed"
    parser.add_argument("-o", "--output", metavar="OUT", help=explanation)
    add_detail(parser)


def run(arguments: Namespace) -> Result:
    from cilogic.api.trace import trace

    return trace(arguments.file, arguments.output, detail=arguments.detail)
