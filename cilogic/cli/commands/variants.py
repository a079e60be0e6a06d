"""cilogic variants"""

from __future__ import annotations

from argparse import ArgumentParser, Namespace

from cilogic.api.result import Result
from cilogic.api.variants import variants


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("sheet", metavar="SHEET", help="an exercise with `vary` in it, or the name of a shipped one")
    add("--roster", metavar="CLASS.csv", required=True, help="a list with a column `id`, or the LMS's own")
    add("-o", "--output", metavar="FOLDER", required=True, help="a new folder, for each student's <id>.cil")
    add("--solution", metavar="FILE", help="the sheet filled in, which must earn full marks in every variant")


def run(arguments: Namespace) -> Result:
    return variants(arguments.sheet, arguments.roster, arguments.output, solution=arguments.solution)
