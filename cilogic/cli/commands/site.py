"""cilogic site"""

from __future__ import annotations

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from cilogic.api.result import Result


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", type=Path, help="a new folder, or a site to bring up to date")
    parser.add_argument("sheets", metavar="SHEET", type=Path, nargs="*", help="an exercise to put in the menu")
    summary = "publish the shipped solutions too, and take sheets that hold proofs or answers"
    parser.add_argument("--solutions", action="store_true", help=summary)


def run(arguments: Namespace) -> Result:
    from cilogic.web.site.build import write_site

    return write_site(
        arguments.folder, arguments.sheets, arguments.solutions, lambda step: print(step, file=sys.stderr)
    )
