"""cilogic renumber"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from cilogic.api.result import Result


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    add_destination(parser)


def add_destination(parser: ArgumentParser) -> None:
    where = parser.add_mutually_exclusive_group()
    where.add_argument(
        "-o", "--output", metavar="NEW.cil", help="where to save the new script; by default it is printed"
    )
    where.add_argument("--in-place", action="store_true", help="save the new script over the old one")


def run(arguments: Namespace) -> Result:
    from cilogic.api.fixing import renumber

    return renumber(arguments.file, arguments.output, in_place=arguments.in_place)
