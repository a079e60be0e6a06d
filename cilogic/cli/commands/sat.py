"""cilogic sat"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from cilogic.api.prove import sat
from cilogic.api.result import Result
from cilogic.cli.search_options import add_options, answer


def add_arguments(parser: ArgumentParser) -> None:
    add_options(parser)


def run(arguments: Namespace) -> Result:
    return answer(arguments, sat)
