"""cilogic bounds"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from cilogic.api.prove import bounds
from cilogic.api.result import Result
from cilogic.cli.search_options import add_options, answer


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("term", metavar="TERM", help='such as "P(B | A)" or "P(A) - P(B)"')
    add_options(parser, has_model=False)


def run(arguments: Namespace) -> Result:
    return answer(arguments, bounds, arguments.term)
