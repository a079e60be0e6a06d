"""cilogic prove"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from cilogic.api.prove import prove
from cilogic.api.result import Result
from cilogic.cli.search_options import add_options, answer


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("goal", metavar="GOAL", help='such as "P(B) >= 0.6" or "I(A, B | C)"')
    add_options(parser)


def run(arguments: Namespace) -> Result:
    return answer(arguments, prove, arguments.goal)
